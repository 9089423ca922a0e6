#include "host/render/render_session.h"

#include "host/distribute/messages.h"
#include "host/image/job_ranges.h"
#include "host/render/job_blocks.h"
#include "host/system/concurrently.h"

namespace warpath {
namespace {

WorkCounts counts_of(const SliceResult& slice) {
  const Counters& counters = slice.counters;
  return {slice.jobs, counters.rays, counters.faults.lost, counters.faults.capped, 1, slice.seconds};
}

}  // namespace

void WorkCounts::add_concurrent(const WorkCounts& other) {
  for (const auto count :
       {&WorkCounts::jobs, &WorkCounts::rays, &WorkCounts::lost, &WorkCounts::capped, &WorkCounts::launches})
    this->*count += other.*count;
  longest_launch_seconds = std::max(longest_launch_seconds, other.longest_launch_seconds);
  seconds = std::max(seconds, other.seconds);
}

RenderSession::RenderSession(std::span<const ChosenLaunch> launches, std::vector<ResidentScene*> scenes,
                             TreeManager& trees, Film::State& film, ChooseLaunch choose)
    : scenes_(std::move(scenes)),
      trees_(trees),
      film_(film),
      choose_(std::move(choose)),
      device_throughputs_(scenes_.size()),
      rank_throughputs_(team() == nullptr ? 1 : team()->size()),
      jobs_by_device_(device_throughputs_.size()),
      jobs_by_rank_(rank_throughputs_.size()) {
  std::deque<DeviceFilm> films;
  for (std::size_t at = 0; at < scenes_.size(); ++at) {
    films.emplace_back(scenes_[at]->device(), film.views, scenes_[at]->compiled());
    launchers_.emplace_back(scenes_[at]->device(), launches[at]);
  }
  film.devices.swap(films);
}

void RenderSession::choose_again(const ChooseLaunch& choose) {
  launchers_.clear();
  for (const ResidentScene* scene : scenes_) launchers_.emplace_back(scene->device(), choose(scene->device()));
}

std::uint64_t RenderSession::warm_up(JobRange planned) {
  const JobBlock block = first_block(planned, film_.pixels(), UINT64_MAX, largest_group);
  std::uint64_t own_jobs = 0;
  std::uint64_t warming_jobs = block.size();
  for (const Launcher& launcher : launchers_) {
    own_jobs += launcher.benchmark_jobs();
    warming_jobs = std::min(warming_jobs, launcher.benchmark_jobs() / 4);
  }
  run_concurrently(launchers_.size(), [&](std::size_t device) {
    launchers_[device].trace(scenes_[device]->view(), film_.devices[device], block, {0, warming_jobs}, std::nullopt);
    film_.devices[device].clear();
  });
  std::uint64_t round_jobs = 0;
  for (const std::string& jobs : share(team(), std::to_string(own_jobs))) round_jobs += std::stoull(jobs);
  return round_jobs;
}

void RenderSession::load(const Image* checkpoint) {
  Provenance& provenance = film_.provenance;
  if (checkpoint != nullptr && leads(team())) {
    film_.devices.front().load(*checkpoint);
    provenance.jobs = checkpoint->provenance->jobs;
    provenance.render_seconds += checkpoint->provenance->render_seconds;
  }
  provenance.jobs = unpack<JobRange>(share(team(), pack<JobRange>(provenance.jobs)).front());
}

void RenderSession::begin_block(const JobBlock& block) {
  block_ = block;
  left_ = {{0, block.size()}};
  end_of_traced_ = 0;
}

void RenderSession::trace(std::optional<double> seconds, std::uint64_t max_jobs) {
  trace_round(part_of(left_, 0, max_jobs), seconds);
}

bool RenderSession::close_gaps(double seconds) {
  const std::vector<JobRange> gaps =
      intersect(left_, std::array{JobRange{0, round_up_to_group(block_, end_of_traced_)}});
  if (!gaps.empty()) trace_round(gaps, seconds);
  return !gaps.empty();
}

void RenderSession::swap_in_kernels(double seconds_left) {
  for (std::size_t at = 0; at < launchers_.size(); ++at) {
    if (!launchers_[at].launch().kernel.better_is_ready(seconds_left)) continue;
    Device& device = scenes_[at]->device();
    const ChosenLaunch launch = choose_(device);
    if (Launcher::bytes(launch) <= device.free_bytes()) launchers_[at] = Launcher(device, launch);
  }
}

double RenderSession::jobs_per_second() const {
  double total = 0;
  for (const Throughput& rank : rank_throughputs_) total += rank.jobs_per_second();
  return total;
}

LaunchReport RenderSession::launch_report() const {
  LaunchReport report = launchers_.front().launch().report;
  report.builder = scenes_.front()->tree()->builder;
  return report;
}

WorkCounts RenderSession::trace_on_devices(std::vector<JobRange>& jobs, std::optional<double> seconds) {
  WorkCounts total;
  for (std::size_t device = 0; device < launchers_.size(); ++device) {
    device_throughputs_[device].set_resident_threads(launchers_[device].resident_threads());
    total.resident_threads += launchers_[device].resident_threads();
  }
  LoadBalancer balancer(jobs, device_throughputs_, seconds);
  std::vector<JobRange> taken(launchers_.size());
  for (std::size_t device = 0; device < taken.size(); ++device) taken[device] = balancer.take(device, 0);
  std::vector<WorkCounts> by_device(launchers_.size());
  run_concurrently(launchers_.size(), [&](std::size_t device) {
    trees_.swap_in_sbvh(*scenes_[device]);
    WorkCounts& counts = by_device[device];
    for (JobRange next = taken[device]; next.begin < next.end; next = balancer.take(device, counts.seconds)) {
      const std::optional<double> left = seconds ? std::optional(*seconds - counts.seconds) : seconds;
      const SliceResult slice =
          launchers_[device].trace(scenes_[device]->view(), film_.devices[device], block_, next, left);
      balancer.report(device, next, slice.jobs, slice.seconds);
      counts.add_concurrent(counts_of(slice));
      counts.seconds += slice.seconds;
      if (seconds && counts.seconds >= *seconds) break;
    }
    jobs_by_device_[device] += counts.jobs;
  });
  jobs = subtract(jobs, balancer.left());
  for (const WorkCounts& counts : by_device) total.add_concurrent(counts);
  total.untraced = count_jobs(balancer.left());
  return total;
}

void RenderSession::trace_round(const std::vector<JobRange>& jobs, std::optional<double> seconds) {
  std::vector<JobRange> own = jobs_of_rank(jobs, rank_throughputs_, team() == nullptr ? 0 : team()->rank(), seconds);
  const WorkCounts own_counts = trace_on_devices(own, seconds);
  const std::vector<std::string> reports = share(team(), pack<WorkCounts>({&own_counts, 1}) + pack<JobRange>(own));

  WorkCounts round;
  std::vector<JobRange> traced;
  for (std::size_t rank = 0; rank < reports.size(); ++rank) {
    const std::string_view report = reports[rank];
    const WorkCounts counts = unpack<WorkCounts>(report.substr(0, sizeof(WorkCounts))).front();
    round.add_concurrent(counts);
    rank_throughputs_[rank].set_resident_threads(counts.resident_threads);
    rank_throughputs_[rank].record(counts.jobs, counts.seconds, counts.untraced > 0 ? seconds : std::nullopt);
    jobs_by_rank_[rank] += counts.jobs;
    for (const JobRange& range : unpack<JobRange>(report.substr(sizeof(WorkCounts)))) {
      traced.push_back(range);
      end_of_traced_ = std::max(end_of_traced_, range.end);
    }
  }
  left_ = subtract(left_, traced);
  film_.provenance.jobs = unite(done(), film_jobs_of(block_, traced, film_.pixels()));
  film_.provenance.render_seconds += round.seconds;
  round.seconds += counts_.seconds;
  counts_.add_concurrent(round);
}

}  // namespace warpath
