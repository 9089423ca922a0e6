// The statistical harnesses pass right answers and fail wrong ones.
#include "test/support/statistics.h"

#include <catch2/catch_test_macros.hpp>

#include "test/shade/fixtures.h"

namespace warpath::test {

TEST_CASE("the test of directions fails a wrong shape, a wrong total, a stray draw and a NaN") {
  Random random;
  const auto draw = [&] { return sample_cosine_hemisphere<ExactMath>(random.two()); };
  const auto cosine = [](Vec3 in) { return max(in.z, 0.0F) / pi; };
  CHECK_FALSE(fit_directions(draw, [&](Vec3 in) { return cosine(in) * (1 + 0.05F * in.x); }));
  CHECK_FALSE(fit_directions(draw, [&](Vec3 in) { return cosine(in) * 1.005F; }));
  CHECK_FALSE(fit_directions([&] { return random.one() < 3e-4F ? -zenith : draw(); }, cosine));
  CHECK_FALSE(fit_directions([&] { return random.one() < 1e-4F ? splat(NAN) : draw(); }, cosine));
  CHECK_FALSE(fit_directions(draw, [&](Vec3 in) { return in.z < -0.9F ? NAN : cosine(in); }));
}

TEST_CASE("the test of choices fails pmfs that are 1% off") {
  Random random;
  const auto draw = [&]() -> std::optional<std::size_t> {
    const auto quarter = static_cast<std::size_t>(4 * random.one());
    return quarter < 3 ? std::optional(quarter) : std::nullopt;
  };
  CHECK(fit_choices(draw, std::array{0.25, 0.25, 0.25}));
  CHECK_FALSE(fit_choices(draw, std::array{0.2525, 0.2475, 0.25}));
}

TEST_CASE("a mean agrees with its true value, and neither with one 1% off nor after a NaN") {
  Random random;
  Moments moments;
  for (int i = 0; i < 300'000; ++i) moments.add(random.one());
  CHECK(moments.agrees_with(0.5));
  CHECK(std::abs(12 * moments.variance() - 1) < 0.01);
  CHECK_FALSE(moments.agrees_with(0.505));
  moments.add(NAN);
  CHECK_FALSE(moments.agrees_with(0.5));
}

}  // namespace warpath::test
