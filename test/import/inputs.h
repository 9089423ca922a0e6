// Files made in memory for the import tests, and helpers that inspect the scenes loaded from them.
#pragma once

#include <cmath>
#include <initializer_list>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <nlohmann/json_fwd.hpp>

#include <warpath/scene_file.h>

namespace warpath::test {

// Names and contents. The first is the model.
using Files = std::vector<std::pair<std::string, std::string>>;

Scene load(const Files& files, const LoadOptions& options = {});
SceneFile load_with_setup(const Files& files, const LoadOptions& options = {});

// The message of the input error that loading throws, once it is seen to be one line that names the model.
std::string refusal(const Files& files, const LoadOptions& options = {});

inline auto says(const std::string& words) { return Catch::Matchers::ContainsSubstring(words); }
std::string warnings_of(const Scene& scene);
std::string corrections_of(const Scene& scene);

// In world space, in the order of instances and primitives.
using Corners = std::array<Double3, 3>;
std::vector<Corners> triangles_of(const Scene& scene);

// The sum of the triangles' areas, each along its normal.
Double3 area_of(const Scene& scene);

inline const Primitive& first_primitive(const Scene& scene) { return scene.meshes.at(0).primitives.at(0); }

// The index of the first primitive's vertex at that position.
std::size_t vertex_at(const Scene& scene, const Float3& position);

// How far across the image the camera sees a point, from 0 at the left to 1.
double share_of_width(const Camera& camera, const Double3& point);

inline bool near(double value, double expected, double margin = 1e-4) { return std::abs(value - expected) <= margin; }

template <typename Number, std::size_t Size>
bool near(const std::array<Number, Size>& values, const std::type_identity_t<std::array<double, Size>>& expected,
          double margin = 1e-4) {
  for (std::size_t i = 0; i < Size; ++i) {
    if (near(values[i], expected[i], margin)) continue;
    UNSCOPED_INFO("component " << i << " is " << values[i]);
    return false;
  }
  return true;
}

template <typename Number>
std::string bytes_of(std::initializer_list<Number> numbers) {
  return {reinterpret_cast<const char*>(numbers.begin()), numbers.size() * sizeof(Number)};
}
inline std::string bytes(std::initializer_list<std::uint8_t> numbers) { return bytes_of(numbers); }

std::string replaced(std::string text, const std::string& old_part, const std::string& new_part);
std::string utf16(const std::string& ascii);

// A colour PFM of grey texels, which are given from the top.
std::string grey_pfm(std::uint32_t width, const std::vector<float>& texels);

// The red of the sky towards a direction.
double sky_toward(const Lighting& lighting, const Double3& direction);

// The texel, from 0 to 1 and not decoded, that a texture has at the mesh's coordinates.
Float4 texel_of(const Scene& scene, const std::optional<Texture>& texture, float u, float v);

// With gzip's header, or else zlib's.
std::string deflated(const std::string& bytes, bool as_gzip);

struct PngLayout {
  std::uint32_t width = 1;
  std::uint32_t height = 1;
  int color_type = 6;  // RGBA
  int bits = 8;
  std::string palette;  // RGB; its first entry is clear
  bool interlaced = false;
};

// With a gamma of 1, which a reader must not act on.
std::string png(const std::string& rows, const PngLayout& layout = {});

// The 8-bit channels of the bitmap that a texture uses.
std::string texels_of(const Scene& scene, const std::optional<Texture>& texture);

// A glTF document that starts as one node with the triangle (0, 0, 0), (1, 0, 0), (0, 1, 0) and an empty material.
class Gltf {
 public:
  enum Component { int8 = 5120, uint8 = 5121, int16 = 5122, uint16 = 5123, float32 = 5126 };

  Gltf();

  // Sets the value at a JSON pointer, in which "@" stands for the primitive. `null` counts as absent.
  Gltf& set(const std::string& pointer, const std::string& json);

  // Each returns the new index, as text.
  std::string view(const std::string& contents);
  std::string accessor(const std::string& type, Component component, const std::string& contents,
                       bool normalized = false);
  std::string floats(const std::string& type, std::initializer_list<float> numbers);
  std::string texture(const std::string& image);

  // As a GLB file, and as a glTF file with its buffer at `uri`.
  Files glb() const;
  std::string text(const std::string& uri) const;
  const std::string& buffer() const { return buffer_; }

 private:
  std::string append(const char* list, nlohmann::json item);

  std::shared_ptr<nlohmann::json> json_;
  std::string buffer_;
};

}  // namespace warpath::test
