// Samples of the two shading versions are never mixed where their pictures differ.
#include <catch2/matchers/catch_matchers_string.hpp>

#include <warpath/compare.h>
#include <warpath/merge.h>

#include "test/render/studio.h"

namespace warpath::test {

using Catch::Matchers::ContainsSubstring;

TEST_CASE("A checkpoint of shading version 1 goes on with it, and the next render does not") {
  const Shot today = layered_shot();
  Shot old = today;
  old.settings.shading_version = 1;
  const Image checkpoint = old.render(cpu(), {.samples = 2, .keep_sums = true}).image;
  Renderer renderer(today.scene, today.lighting, cpu());
  const Rendering resumed = renderer.render(today.settings, {.samples = 4, .resume = &checkpoint});
  CHECK(pixel_hash(resumed.image) == pixel_hash(old.image(cpu(), 4)));
  CHECK_THAT(resumed.warnings.at(0), ContainsSubstring("`Settings::shading_version` 1") && ContainsSubstring("decals"));

  const Image fresh = renderer.render(today.settings, {.samples = 4, .keep_sums = true}).image;
  CHECK(pixel_hash(fresh) != pixel_hash(resumed.image));
  CHECK_THROWS_WITH(require_same_render(checkpoint, fresh, "old", "new"), ContainsSubstring("shading-version"));
}

TEST_CASE("A scene that version 2 does not change has the same bits and settings in both") {
  Shot shot = matte_shot();
  const Image today = shot.image(cpu(), 2);
  shot.settings.shading_version = 1;
  const Image old = shot.image(cpu(), 2);
  CHECK(pixel_hash(old) == pixel_hash(today));
  CHECK(old.provenance->settings == today.provenance->settings);
}

TEST_CASE("A checkpoint from before huge triangles were split is refused by name") {
  Shot shot = matte_shot();
  shot.add(level_square(1e6F, -1), lambert(0.5F));
  Image checkpoint = shot.render(cpu(), {.samples = 2, .keep_sums = true}).image;
  checkpoint.provenance->settings.erase("corrections");
  CHECK_THROWS_WITH(shot.render(cpu(), {.samples = 4, .resume = &checkpoint}), ContainsSubstring("huge triangles"));
}

}  // namespace warpath::test
