#include "host/render/film_bands.h"

#include <algorithm>
#include <future>

#include <nvtx3/nvtx3.hpp>

#include "host/backend/device.h"
#include "host/image/job_ranges.h"
#include "host/image/planes.h"

namespace warpath {
namespace {

// Large enough to hide the fixed cost of a copy or a reduction, and small enough that developing starts early.
constexpr std::uint64_t band_words = std::uint64_t{1} << 21;

void develop_band(Band& band, const std::vector<std::string>& channels, Image& image) {
  // A band's pixels have consecutive ranks, so it can be developed as an image of its own.
  const std::vector<JobRange> jobs =
      jobs_of_pixels(image.provenance->jobs, count_pixels(image), std::uint64_t{band.top} * image.width,
                     std::uint64_t{band.rows} * image.width);
  Image part{.width = image.width,
             .height = band.rows,
             .provenance = Provenance{.jobs = jobs},
             .sums = FilmSums{channels, std::move(band.words)}};
  develop(part);
  band.words = std::move(part.sums->words);
  if (band.top == 0) {
    for (const Channel& channel : part.channels) image.channels.push_back({channel.name});
  }
  // Appending writes each page once, where resizing would first clear it.
  const std::size_t planes = image.sums ? film_planes : 0;
  for_each_index(planes + part.channels.size(), [&](std::size_t at) {
    if (at < planes) {
      const std::size_t count = band.words.size() / planes;
      const std::size_t first = (at * count_pixels(image) + std::size_t{band.top} * image.width) * channels.size();
      std::copy_n(&band.words[at * count], count, &image.sums->words[first]);
    } else {
      const std::vector<float>& developed = part.channels[at - planes].values;
      std::vector<float>& values = image.channels[at - planes].values;
      values.reserve(count_pixels(image));
      values.insert(values.end(), developed.begin(), developed.end());
    }
  });
}

}  // namespace

void add_bands(std::span<const Band> others, Band& band) {
  const std::size_t count = band.words.size() / (film_planes * band.rows);
  for_each_index(film_planes * band.rows, [&](std::size_t row) {
    std::uint64_t* words = &band.words[row * count];
    for (const Band& other : others)
      std::transform(words, words + count, &other.words[row * count], words, std::plus());
  });
}

void for_each_band(const Image& blank, std::size_t channels, const BandReader& read,
                   const std::function<void(Band&)>& use) {
  const std::uint64_t row_words = film_planes * channels * blank.width;
  const auto rows =
      static_cast<std::uint32_t>(std::max<std::uint64_t>(band_words / row_words / band_rows, 1)) * band_rows;
  std::array<Band, 2> bands;
  std::future<void> using_last;
  for (std::uint32_t top = 0; top < blank.height; top += rows) {
    Band& band = bands[top / rows % 2];
    band.top = top;
    band.rows = std::min(rows, blank.height - top);
    band.words.resize(band.rows * row_words);
    read(band);
    if (using_last.valid()) using_last.get();
    using_last = std::async(std::launch::async, use, std::ref(band));
  }
  using_last.get();
}

Image develop_bands(const Image& blank, const std::vector<std::string>& channels, bool keep_sums,
                    const BandReader& read) {
  const nvtx3::scoped_range range("develop");
  Image image = blank;
  if (keep_sums)
    image.sums = {channels, std::vector<std::uint64_t>(film_planes * count_pixels(blank) * channels.size())};
  for_each_band(blank, channels.size(), read, [&](Band& band) { develop_band(band, channels, image); });
  return image;
}

double noise_of_bands(const Image& blank, std::size_t channels, std::uint64_t samples, const BandReader& read) {
  const std::unique_ptr<Device> cpu = open_cpu(1);
  std::uint64_t total = 0;
  for_each_band(blank, channels, read, [&](Band& band) {
    const FilmView film{band.words.data(), band.rows * blank.width, static_cast<std::uint32_t>(channels)};
    total += cpu->sum({film, FilmSummary::Kind::noise, static_cast<std::uint32_t>(samples / 2)});
  });
  return noise_of(total, count_pixels(blank));
}

double noise_of(std::uint64_t total, std::uint64_t pixels) {
  return std::sqrt(static_cast<double>(total) * FilmSummary::noise_unit / (3.0 * static_cast<double>(pixels)));
}

}  // namespace warpath
