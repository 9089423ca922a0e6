#include <numbers>

#include <catch2/catch_test_macros.hpp>

#include "bvh/math/policy.h"

namespace warpath {
namespace {

constexpr double turn = 2 * std::numbers::pi;

// The largest `error` over evenly spaced arguments, both ends included. NaN counts as infinite.
template <typename Error>
double worst(double from, double to, const Error& error) {
  constexpr int steps = 400'000;
  double largest = 0;
  for (int i = 0; i <= steps; ++i) {
    const double size = std::abs(error(static_cast<float>(std::lerp(from, to, static_cast<double>(i) / steps))));
    largest = std::isnan(size) ? HUGE_VAL : std::max(largest, size);
  }
  return largest;
}

}  // namespace

TEST_CASE("on_circle is within 2e-7 of the cosine and sine, and exact on the axes") {
  CHECK(worst(-1, 1, [](float turns) { return ExactMath::on_circle(turns).x - std::cos(turn * turns); }) < 2e-7);
  CHECK(worst(-1, 1, [](float turns) { return ExactMath::on_circle(turns).y - std::sin(turn * turns); }) < 2e-7);
  CHECK(ExactMath::on_circle(0.5F).x == -1);
  CHECK(ExactMath::on_circle(0.5F).y == 0);
  CHECK(ExactMath::on_circle(-0.25F).y == -1);
}

TEST_CASE("exp2 has a relative error below 3e-7, and underflows to zero") {
  const auto error = [](float x) { return ExactMath::exp2(x) / std::exp2(double{x}) - 1; };
  CHECK(worst(-1, 1, error) < 3e-7);
  CHECK(worst(-125.99, 127, error) < 3e-7);
  CHECK(ExactMath::exp2(10) == 1024);
  CHECK(ExactMath::exp2(-127) == 0);
  CHECK(ExactMath::exp2(-infinity) == 0);
}

TEST_CASE("log2 has a relative error below 4e-7") {
  const auto error = [](float x) {
    return x == 1 ? ExactMath::log2(x) : ExactMath::log2(x) / std::log2(double{x}) - 1;
  };
  CHECK(worst(0.5, 2, error) < 4e-7);
  CHECK(worst(-126, 127.99, [&](float exponent) { return error(std::exp2(exponent)); }) < 4e-7);
  CHECK(ExactMath::log2(0.125F) == -3);
}

TEST_CASE("turns_of is within 1e-7 of a turn of atan2 at any radius") {
  for (const double radius : {1e-20, 1.0, 1e20}) {
    const auto error = [&](float turns) {
      const auto x = static_cast<float>(radius * std::cos(turn * turns));
      const auto y = static_cast<float>(radius * std::sin(turn * turns));
      return std::remainder(turns_of<ExactMath>(x, y) - std::atan2(double{y}, double{x}) / turn, 1.0);
    };
    CHECK(worst(-0.5, 0.5, error) < 1e-7);
  }
  CHECK(turns_of<ExactMath>(0, 0) == 0);
}

TEST_CASE("roots and quotients are within two roundings") {
  CHECK(worst(0.01, 100, [](float x) { return ExactMath::reciprocal_sqrt(x) * std::sqrt(double{x}) - 1; }) < 0x1p-23);
  CHECK(worst(0.01, 100, [](float x) { return ExactMath::sqrt(x) / std::sqrt(double{x}) - 1; }) < 0x1p-23);
  CHECK(worst(0.01, 100, [](float x) { return ExactMath::divide(3, x) * double{x} / 3 - 1; }) < 0x1p-23);
  CHECK(safe_sqrt<ExactMath>(-1e-9F) == 0);
}

TEST_CASE("a difference of products survives cancellation") {
  const auto error = [](float x) {
    const float above = std::nextafter(x, infinity);
    const float below = std::nextafter(x, 0.0F);
    return difference_of_products(x, x, above, below) / (double{x} * x - double{above} * below) - 1;
  };
  CHECK(worst(1.001, 1.999, error) < 0x1p-23);
}

}  // namespace warpath
