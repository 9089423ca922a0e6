// Textures as the scene compiler stores them and software filtering reads them, and packed directions.
#include <catch2/catch_test_macros.hpp>

#include "test/shade/fixtures.h"

namespace warpath::test {
namespace {

// One bitmap, in a slot that is sRGB and in one that is linear.
class Textured {
 public:
  Textured(const Bitmap& bitmap, const Texture& texture) {
    const Material material{.base_color_texture = texture, .metallic = 0, .normal_texture = texture, .specular = 0};
    compiled_ = compile_scene(scene_of({material}, {bitmap}), {});
  }

  Vec4 color(Vec2 uv) const { return read(compiled_.materials.records[0].base_color_texture, {uv}); }
  Vec4 data(Vec2 uv, Vec2 second = {}) const {
    return read(compiled_.materials.records[0].normal_texture, {uv, second});
  }

 private:
  Vec4 read(std::uint32_t index, const TextureCoordinates& at) const {
    return read_texture<General>(compiled_.host_view().textures, index, at);
  }

  CompiledScene compiled_;
};

// Four columns by two rows. Red is 1 plus the column, and green 1 plus the row.
Textured ramp(const Texture& texture) {
  std::vector<float> texels;
  for (const float row : {1, 2}) {
    for (const float column : {1, 2, 3, 4}) texels.insert(texels.end(), {column, row, 0, 1});
  }
  return {{"ramp", 4, 2, texels}, texture};
}

}  // namespace

TEST_CASE("bilinear and nearest filtering follow each wrap mode") {
  struct Case {
    Wrap wrap;
    float u, bilinear, nearest;
  };
  const Case cases[] = {
      {Wrap::repeat, 0.125F, 1, 1},      {Wrap::repeat, 0.5625F, 2.75F, 3},  {Wrap::repeat, 0, 2.5F, 1},
      {Wrap::repeat, 0.9375F, 3.25F, 4}, {Wrap::repeat, -0.0625F, 3.25F, 4}, {Wrap::repeat, 1000.375F, 2, 2},
      {Wrap::clamp, 0.0625F, 1, 1},      {Wrap::clamp, -3.5F, 1, 1},         {Wrap::clamp, 1, 4, 4},
      {Wrap::clamp, 7.25F, 4, 4},        {Wrap::mirror, -0.0625F, 1, 1},     {Wrap::mirror, 1.0625F, 4, 4},
      {Wrap::mirror, 1.3125F, 3.25F, 3}, {Wrap::mirror, -0.3125F, 1.75F, 2}, {Wrap::mirror, -1.3125F, 3.25F, 3},
      {Wrap::mirror, 2.3125F, 1.75F, 2}};
  for (const auto& [wrap, u, bilinear, nearest] : cases) {
    CAPTURE(wrap, u);
    CHECK(ramp({.wrap_u = wrap}).data({u, 0.3F}).x == bilinear);
    CHECK(ramp({.wrap_u = wrap, .nearest = true}).data({u, 0.3F}).x == nearest);
  }
}

TEST_CASE("rows run from the top, and wrap by a mode of their own") {
  CHECK(ramp({}).data({0.3F, 0.25F}).y == 1);
  CHECK(ramp({}).data({0.3F, 0.625F}).y == 1.75F);
  CHECK(ramp({.wrap_u = Wrap::clamp}).data({0.3F, 1.25F}).y == 1);
  CHECK(ramp({.wrap_v = Wrap::clamp}).data({0.3F, 1.75F}).y == 2);
  CHECK(ramp({.wrap_v = Wrap::mirror}).data({0.3F, 1.375F}).y == 1.75F);
}

TEST_CASE("any coordinate reads within the texture") {
  for (const Wrap wrap : {Wrap::repeat, Wrap::clamp, Wrap::mirror}) {
    for (const bool nearest : {false, true}) {
      const Textured textured = ramp({.wrap_u = wrap, .wrap_v = wrap, .nearest = nearest});
      const Textured single({"single", 1, 1, std::vector{5.0F, 6.0F, 7.0F, 8.0F}}, {0, wrap, wrap, nearest});
      for (const float u : {-1e-30F, 1.0F, 2.0F, just_below_one, 3e9F, -3e38F, infinity, NAN}) {
        CAPTURE(wrap, nearest, u);
        const Vec4 texel = textured.data({u, u});
        CHECK((texel.x >= 1 && texel.x <= 4 && texel.y >= 1 && texel.y <= 2));
        CHECK(single.data({u, u}).w == 8);
      }
    }
  }
}

TEST_CASE("a texture's transform applies to the set of coordinates that it names") {
  const Vec4 texel = ramp({.uv_set = 1, .uv_transform = {0, 2, 0.125F, -1, 0, 1}}).data({0.9F, 0.9F}, {0.25F, 0.25F});
  CHECK(texel.x == 3);
  CHECK(texel.y == 2);
}

TEST_CASE("integer texels are sRGB in colour slots, apart from alpha, and are decoded before filtering") {
  const std::vector<std::uint8_t> bytes{128, 10, 255, 128, 0, 0, 0, 0};
  std::vector<std::uint16_t> words(bytes.begin(), bytes.end());
  for (std::uint16_t& word : words) word *= 257;
  for (const Bitmap& bitmap : {Bitmap{"bytes", 2, 1, bytes}, Bitmap{"words", 2, 1, words}}) {
    CAPTURE(bitmap.name);
    const Textured textured(bitmap, {});
    const Vec3 decoded{0.215861F, 0.003035F, 1};
    CHECK(close(textured.color({0.25F, 0}).xyz(), decoded, 2e-5F));
    CHECK(close(textured.color({0.25F, 0}).w, 128.0F / 255, 1e-6F));
    CHECK(close(textured.color({0.5F, 0}).xyz(), decoded * 0.5F, 2e-5F));
    CHECK(close(textured.data({0.25F, 0}).xyz(), Vec3{128, 10, 255} * (1.0F / 255), 1e-6F));
  }
  CHECK(ramp({}).color({0.625F, 0.25F}).x == 3);
}

TEST_CASE("a packed direction is within 1e-4 of itself, and exact on the axes") {
  const auto restored = [](Vec3 direction, std::uint32_t mask) {
    return unpack_direction<ExactMath>(pack_direction(direction) & mask);
  };
  constexpr std::uint32_t as_normal = ~0U;
  constexpr std::uint32_t as_tangent = ~1U;
  Random random;
  int wrong = 0;
  for (int i = 0; i < 200'000; ++i) {
    // Half of them lie next to the octahedron's edges, where the map folds.
    const Vec3 squash =
        i % 2 == 0 ? splat(1) : Vec3{i % 3 == 0 ? 1e-5F : 1, i % 3 == 1 ? 1e-5F : 1, i % 3 == 2 ? 1e-5F : 1};
    const Vec3 direction = unit(random.direction() * squash);
    wrong += !close(restored(direction, as_normal), direction, 1e-4F) ||
             !close(restored(direction, as_tangent), direction, 2e-4F);
  }
  CHECK(wrong == 0);
  for (const Vec3 axis : {Vec3{1, 0, 0}, {0, 1, 0}, zenith}) {
    for (const Vec3 direction : {axis, -axis}) CHECK(length(restored(direction, as_tangent) - direction) == 0);
  }
}

}  // namespace warpath::test
