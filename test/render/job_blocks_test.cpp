// The order in which jobs are traced, against the order that images record.
#include "host/render/job_blocks.h"

#include <catch2/generators/catch_generators.hpp>

#include "host/image/job_ranges.h"
#include "test/render/studio.h"

namespace warpath::test {

TEST_CASE("Any range of a block is recorded as exactly the jobs that the kernel derives from it") {
  constexpr std::uint32_t width = 5;
  constexpr std::uint32_t height = 7;
  constexpr std::uint64_t view_pixels = width * height;
  constexpr std::uint64_t pixels = 3 * view_pixels;
  const JobRange wanted = GENERATE_COPY(JobRange{3 * pixels, 103 * pixels}, JobRange{2 * pixels + 17, 9 * pixels},
                                        JobRange{pixels, pixels + 40});
  const JobBlock block = first_block(wanted, pixels, 1000, GENERATE(1U, 4U, 32U));
  for (std::uint64_t begin = 0; begin < block.size(); begin += 1 + block.size() / 11) {
    for (const std::uint64_t end : {begin + 1, (begin + block.size() + 1) / 2, block.size()}) {
      const auto count = static_cast<std::uint32_t>(end - begin);
      const JobSlice slice = JobSlice::of(block, begin, count, width, height);
      std::vector<JobRange> traced;
      for (std::uint32_t index = 0; index < count; ++index) {
        const Job job = slice.part(index / 2, count - index / 2)[index - index / 2];
        const std::uint64_t number =
            job.sample * pixels + job.view * view_pixels + rank_of_pixel(job.x, job.y, width, height);
        traced.push_back({number, number + 1});
      }
      const std::vector<JobRange> recorded = film_jobs_of(block, std::array{JobRange{begin, end}}, pixels);
      REQUIRE(recorded == unite(traced, {}));
      REQUIRE(count_jobs(recorded) == count);
    }
  }
  CHECK(film_jobs_of(block, std::array{JobRange{0, block.size()}}, pixels) ==
        std::vector<JobRange>{{wanted.begin, wanted.begin + block.size()}});
}

TEST_CASE("In the largest group, a batch of 32 jobs is 32 samples of one pixel") {
  const JobBlock block = first_block({0, 64 * 12}, 12, 64, largest_group);
  const JobSlice slice = JobSlice::of(block, 32 * 14, 32, 4, 3);
  for (std::uint32_t lane = 0; lane < 32; ++lane) {
    CHECK(slice[lane].sample == 32 + lane);
    CHECK(rank_of_pixel(slice[lane].x, slice[lane].y, 4, 3) == 2);
  }
}

DEVICE_TEST_CASE("A checkpoint that stopped inside a group develops each pixel by its own count, and resumes") {
  Shot shot = furnace();
  const std::uint64_t pixels = std::uint64_t{shot.settings.width} * shot.settings.height;
  Image checkpoint = shot.render(device, {.samples = 1, .keep_sums = true}).image;

  // Under a sky of 1 every sample is 1, so the sums of any set of jobs are its counts.
  const JobBlock block = first_block({0, 8 * pixels}, pixels, 8, 4);
  checkpoint.provenance->jobs = film_jobs_of(block, std::array{JobRange{0, 5 * pixels + 2}}, pixels);
  for (std::uint32_t pixel = 0; pixel < pixels; ++pixel) {
    const std::uint32_t rank =
        rank_of_pixel(pixel % checkpoint.width, pixel / checkpoint.width, checkpoint.width, checkpoint.height);
    const auto counts = count_halves(checkpoint.provenance->jobs, pixels, rank);
    for (std::size_t half = 0; half < 2; ++half)
      std::fill_n(&checkpoint.sums->words[((2 * half + 1) * pixels + pixel) * 3], 3, counts[half]);
  }
  const Rendering stopped =
      shot.render(device, {.samples = 8, .resume = &checkpoint, .cancelled = [] { return true; }});
  CHECK(stopped.image.find("G")->values == std::vector<float>(pixels, 1));
  const Rendering rest = shot.render(device, {.samples = 8, .resume = &checkpoint});
  CHECK(rest.samples == 3 * pixels - 2);
  CHECK(rest.image.sums->words == shot.render(device, {.samples = 8, .keep_sums = true}).image.sums->words);
}

}  // namespace warpath::test
