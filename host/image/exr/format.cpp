#include "host/image/exr/format.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <limits>
#include <mutex>
#include <ranges>

#include <ImfChannelList.h>
#include <ImfDoubleAttribute.h>
#include <ImfFloatAttribute.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfIntAttribute.h>
#include <ImfMatrixAttribute.h>
#include <ImfStringAttribute.h>
#include <ImfStringVectorAttribute.h>
#include <ImfThreading.h>
#include <fmt/format.h>
#include <tbb/info.h>
#include <xxhash.h>

#include <warpath/error.h>

#include "host/image/job_ranges.h"
#include "host/image/planes.h"

namespace warpath {
namespace {

constexpr std::string_view setting_prefix = "warpath:settings:";

constexpr std::array<std::pair<const char*, std::string Provenance::*>, 5> text_attributes = {{
    {"warpath:build", &Provenance::build},
    {"warpath:device", &Provenance::device},
    {"warpath:arithmetic", &Provenance::arithmetic},
    {"warpath:launch", &Provenance::launch},
    {"warpath:sceneHash", &Provenance::scene_hash},
}};

// OpenEXR has no 64-bit integer attribute, so such numbers are decimal text.
constexpr std::array<std::pair<const char*, std::uint64_t Provenance::*>, 2> number_attributes = {{
    {"warpath:seed", &Provenance::seed},
    {"warpath:plannedSamples", &Provenance::planned_samples},
}};

// A header whose missing or malformed attributes are errors that name the file.
struct Attributes {
  const Imf::Header& header;
  const std::string& file;

  [[noreturn]] void refuse(std::string_view attribute) const {
    throw Error(
        fmt::format("{}: its header's {} is missing or damaged; use the file as warpath wrote it", file, attribute));
  }

  template <typename T>
  const T& get(const char* attribute) const {
    const auto* found = header.findTypedAttribute<Imf::TypedAttribute<T>>(attribute);
    if (!found) refuse(attribute);
    return found->value();
  }

  std::vector<std::uint64_t> numbers(const char* attribute) const {
    std::vector<std::uint64_t> values;
    for (const auto word : std::views::split(get<std::string>(attribute), ' ')) {
      const char* end = word.data() + word.size();
      const std::from_chars_result result = std::from_chars(word.data(), end, values.emplace_back());
      if (result.ec != std::errc() || result.ptr != end) refuse(attribute);
    }
    return values;
  }
};

void write_jobs(std::span<const JobRange> jobs, Imf::Header& header) {
  std::string text;
  for (const JobRange& range : jobs) text += fmt::format("{}{} {}", text.empty() ? "" : " ", range.begin, range.end);
  header.insert("warpath:jobRanges", Imf::StringAttribute(text));
}

std::vector<JobRange> read_jobs(const Attributes& attributes) {
  const std::vector<std::uint64_t> bounds = attributes.numbers("warpath:jobRanges");
  if (bounds.size() % 2 != 0 || std::ranges::adjacent_find(bounds, std::greater_equal()) != bounds.end()) {
    attributes.refuse("warpath:jobRanges");
  }
  std::vector<JobRange> jobs;
  for (std::size_t at = 0; at < bounds.size(); at += 2) jobs.push_back({bounds[at], bounds[at + 1]});
  return jobs;
}

std::string hash_of(const FilmSums& sums) {
  return fmt::format("{:016x}", XXH3_64bits(sums.words.data(), sums.words.size() * sizeof(std::uint64_t)));
}

}  // namespace

int exr_threads() {
  static std::once_flag started;
  std::call_once(started, [] {
    if (Imf::globalThreadCount() == 0) Imf::setGlobalThreadCount(std::min(tbb::info::default_concurrency(), 32));
  });
  return Imf::globalThreadCount();
}

void write_provenance(const Image& image, Imf::Header& header) {
  if (!image.provenance) return;
  const Provenance& provenance = *image.provenance;
  header.insert("warpath:formatVersion", Imf::IntAttribute(exr_format_version));
  for (const auto& [name, member] : text_attributes) header.insert(name, Imf::StringAttribute(provenance.*member));
  for (const auto& [name, member] : number_attributes) {
    header.insert(name, Imf::StringAttribute(std::to_string(provenance.*member)));
  }
  for (const auto& [name, value] : provenance.settings) {
    header.insert(std::string(setting_prefix) + name, Imf::StringAttribute(value));
  }
  const std::vector<JobRange> jobs = unite(provenance.jobs, {});
  write_jobs(jobs, header);
  header.insert("warpath:sampleRanges", Imf::StringAttribute(describe_samples(jobs, count_pixels(image))));
  header.insert("warpath:renderSeconds", Imf::DoubleAttribute(provenance.render_seconds));
  if (provenance.is_unlit) header.insert("warpath:unlit", Imf::IntAttribute(1));

  const auto samples = std::min<std::uint64_t>(count_jobs(jobs) / count_pixels(image), std::numeric_limits<int>::max());
  header.insert("samplesPerPixel", Imf::IntAttribute(static_cast<int>(samples)));
  header.insert("renderTimeSeconds", Imf::FloatAttribute(static_cast<float>(provenance.render_seconds)));
  Imath::M44f matrix;  // for row vectors, and so transposed
  for (int at = 0; at < 16; ++at) matrix[at % 4][at / 4] = provenance.world_to_camera[at];
  header.insert("worldToCamera", Imf::M44fAttribute(matrix));
}

void read_provenance(const Imf::Header& header, const std::string& name, Image& image) {
  if (header.find("warpath:formatVersion") == header.end()) return;
  const Attributes attributes{header, name};
  const int version = attributes.get<int>("warpath:formatVersion");
  if (version < 1) attributes.refuse("warpath:formatVersion");
  image.format_version = version;
  if (image.format_version > exr_format_version) return;

  Provenance& provenance = image.provenance.emplace();
  for (const auto& [attribute, member] : text_attributes) {
    // Some programs drop empty text when they copy a header.
    if (header.find(attribute) != header.end()) provenance.*member = attributes.get<std::string>(attribute);
  }
  for (const auto& [attribute, member] : number_attributes) {
    const std::vector<std::uint64_t> values = attributes.numbers(attribute);
    if (values.size() != 1) attributes.refuse(attribute);
    provenance.*member = values[0];
  }
  for (auto entry = header.begin(); entry != header.end(); ++entry) {
    const std::string attribute = entry.name();
    if (!attribute.starts_with(setting_prefix)) continue;
    provenance.settings[attribute.substr(setting_prefix.size())] = attributes.get<std::string>(entry.name());
  }
  provenance.jobs = read_jobs(attributes);
  provenance.render_seconds = attributes.get<double>("warpath:renderSeconds");
  provenance.is_unlit = header.find("warpath:unlit") != header.end() && attributes.get<int>("warpath:unlit") != 0;
  const auto& matrix = attributes.get<Imath::M44f>("worldToCamera");
  for (int at = 0; at < 16; ++at) provenance.world_to_camera[at] = matrix[at % 4][at / 4];
}

void describe_sums(const Image& image, Imf::Header& header) {
  const Imf::FrameBuffer buffer = sums_buffer(*image.sums, header);
  for (auto slice = buffer.begin(); slice != buffer.end(); ++slice) {
    header.channels().insert(slice.name(), Imf::Channel(Imf::UINT));
  }
  header.insert("warpath:sumChannels", Imf::StringVectorAttribute(image.sums->channels));
  header.insert("warpath:sumHash", Imf::StringAttribute(hash_of(*image.sums)));
  write_jobs(unite(image.provenance->jobs, {}), header);
}

FilmSums read_sums_description(const Imf::Header& header, const std::string& name) {
  const Attributes attributes{header, name};
  FilmSums sums{.channels = attributes.get<Imf::StringVector>("warpath:sumChannels")};
  const auto is_stored_once = [&](const std::string& channel) {
    return header.channels().findChannel("even.integer.low." + channel) != nullptr &&
           std::ranges::count(sums.channels, channel) == 1;
  };
  if (!std::ranges::equal(sums.channels | std::views::take(3), colour_names) ||
      !std::ranges::all_of(sums.channels, is_stored_once)) {
    attributes.refuse("warpath:sumChannels");
  }
  return sums;
}

void verify_sums(const Imf::Header& header, const std::string& name, const FilmSums& sums) {
  if (Attributes{header, name}.get<std::string>("warpath:sumHash") == hash_of(sums)) return;
  throw Error(fmt::format("{}: its sums do not match their checksum; copy or render it again", name));
}

Imf::FrameBuffer sums_buffer(const FilmSums& sums, const Imf::Header& header) {
  static_assert(std::endian::native == std::endian::little);
  constexpr std::array<const char*, 4> planes = {"even.fraction", "even.integer", "odd.fraction", "odd.integer"};
  const std::size_t stride = sums.channels.size() * sizeof(std::uint64_t);
  Imf::FrameBuffer buffer;
  for (std::size_t plane = 0; plane < planes.size(); ++plane) {
    for (std::size_t channel = 0; channel < sums.channels.size(); ++channel) {
      const auto* first = reinterpret_cast<const char*>(&sums.words[plane * (sums.words.size() / 4) + channel]);
      for (const int byte : {0, 4}) {
        buffer.insert(fmt::format("{}.{}.{}", planes[plane], byte == 0 ? "low" : "high", sums.channels[channel]),
                      Imf::Slice::Make(Imf::UINT, first + byte, header.dataWindow(), stride));
      }
    }
  }
  return buffer;
}

}  // namespace warpath
