// Developing the sum of several devices' films on the host, a band of rows at a time, so that it never holds all sums.
#pragma once

#include <functional>
#include <span>

#include <warpath/image.h>

namespace warpath {

// Two halves, each with a fraction and an integer.
inline constexpr std::size_t film_planes = 4;

struct Band {
  std::uint32_t top = 0;
  std::uint32_t rows = 0;
  std::vector<std::uint64_t> words;  // as in FilmSums, for these rows alone
};

// Fills the band's words, which the caller has sized.
using BandReader = std::function<void(Band&)>;

// Adds the words of the same rows of other films.
void add_bands(std::span<const Band> others, Band& band);

// Reads the bands from the top on the calling thread, while another thread uses the one before. `blank` gives the size.
void for_each_band(const Image& blank, std::size_t channels, const BandReader& read,
                   const std::function<void(Band&)>& use);

// `blank` has its size and provenance, but no channels.
Image develop_bands(const Image& blank, const std::vector<std::string>& channels, bool keep_sums,
                    const BandReader& read);

// The root of the estimated relMSE. Every pixel must hold exactly that even number of samples.
double noise_of_bands(const Image& blank, std::size_t channels, std::uint64_t samples, const BandReader& read);

// The same, from the total of FilmSummary::Kind::noise.
double noise_of(std::uint64_t total, std::uint64_t pixels);

}  // namespace warpath
