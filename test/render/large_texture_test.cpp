// Textures that are compiled in several steps, and freed as they are copied.
#include <numeric>

#include <warpath/context.h>

#include "host/compile/stages.h"
#include "test/render/studio.h"

namespace warpath::test {
namespace {

// One 16-bit bitmap of 69 MiB, which is stored twice: decoded from sRGB, and as it is.
Shot large_texture_shot() {
  constexpr std::uint32_t side = 3000;
  std::vector<std::uint16_t> texels(std::size_t{4} * side * side);
  std::iota(texels.begin(), texels.end(), 0);
  Shot shot = furnace();
  shot.look({0, 0, 5}, {0, 0, 0}, 22);
  const Texture texture = shot.add(Bitmap{"", side, side, std::move(texels)});
  shot.add(square(), {.base_color_texture = texture, .metallic_roughness_texture = texture});
  return shot;
}

}  // namespace

TEST_CASE("The parts of a large texture are given up once each, after their last copy") {
  const Shot shot = large_texture_shot();
  const auto& source = std::get<std::vector<std::uint16_t>>(shot.scene.bitmaps[0].texels);
  const std::span<const std::byte> bytes = std::as_bytes(std::span(source));
  std::size_t given_up = 0;
  const CompiledMaterials compiled = compile_materials(shot.scene, [&](std::span<const std::byte> part) {
    if (part.data() == bytes.data() + given_up) given_up += part.size();
  });
  CHECK(given_up > bytes.size() / 2);
  REQUIRE(compiled.texels.size() == 2 * bytes.size());
  const std::span<const std::byte> stored = std::as_bytes(std::span(compiled.texels));
  CHECK(std::ranges::equal(stored.first(bytes.size()), bytes) != std::ranges::equal(stored.last(bytes.size()), bytes));
}

TEST_CASE("A scene whose texels are freed while it is compiled keeps its pixels and its hash") {
  Shot shot = large_texture_shot();
  Context context(cpu());
  const auto render = [&](DeviceScene scene) {
    Film film(context, {shot.settings});
    context.render(scene, film, {.samples = 4});
    return film.image();
  };
  const Image kept = render({context, shot.scene, shot.lighting});
  const Image freed = render({context, std::move(shot.scene), shot.lighting});
  CHECK(pixel_hash(freed) == pixel_hash(kept));
  CHECK(freed.provenance->scene_hash == kept.provenance->scene_hash);
}

}  // namespace warpath::test
