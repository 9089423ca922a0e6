// The camera, film and integrator of an export.
#include "test/export/fixture.h"

namespace warpath {
namespace {

TEST_CASE_METHOD(Export, "the camera, the depth and the sample count are stated in each peer's terms") {
  settings.camera = {.eye = {1, 2, 3}, .forward = {2, 0, 0}, .up = {1, 1, 0}, .fov = 60};
  settings.max_bounces = 3;
  settings.crop = {1, 2, 10, 20};
  to(Peer::mitsuba);
  // The columns are left, up, forward and the eye.
  CHECK(numbers("<matrix value=\"") == Numbers{0, 0, 1, 1, 0, 1, 0, 2, -1, 0, 0, 3, 0, 0, 0, 1});
  CHECK(numbers(R"("fov" value=")") == Numbers{60});
  CHECK(count(R"("fov_axis" value="y")") == 1);
  CHECK(numbers(R"("max_depth" value=")") == Numbers{4});
  CHECK(numbers(R"("sample_count" value=")") == Numbers{7});
  CHECK(numbers(R"("crop_offset_y" value=")") == Numbers{2});
  CHECK(warnings.empty());

  to(Peer::pbrt);
  CHECK(numbers("Scale -1 1 1\nLookAt") == Numbers{0, 0, 0, 1, 0, 0, 0, 1, 0});
  CHECK(numbers("Translate") == Numbers{-1, -2, -3});
  CHECK(numbers("screenwindow\" [") == Numbers{-0.5, 0.5, -1, 1});
  CHECK(numbers("maxdepth\"") == Numbers{3});
  CHECK(numbers("pixelsamples\"") == Numbers{7});
  CHECK(numbers("pixelbounds\" [") == Numbers{1, 11, 2, 22});
}

TEST_CASE_METHOD(Export, "clipping planes reach Mitsuba, and are warned of for pbrt") {
  CHECK_THAT(to(Peer::pbrt).warnings, !ContainsSubstring("clipping"));
  settings.camera.znear = 0.5;
  settings.camera.zfar = 40;
  CHECK(to(Peer::mitsuba).numbers(R"("near_clip" value=")") == Numbers{0.5});
  CHECK(numbers(R"("far_clip" value=")") == Numbers{40});
  CHECK_THAT(to(Peer::pbrt).warnings, ContainsSubstring("clipping planes are left out"));
}

}  // namespace
}  // namespace warpath
