#include "test/import/inputs.h"

#include <algorithm>
#include <numbers>

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>
#include <png.h>
#include <zlib.h>

#include <warpath/error.h>

#include "host/import/textures/bake.h"
#include "host/scene/transform.h"
#include "test/support/scratch_folder.h"

namespace warpath::test {

Scene load(const Files& files, const LoadOptions& options) { return load_with_setup(files, options).scene; }

SceneFile load_with_setup(const Files& files, const LoadOptions& options) {
  const ScratchFolder folder;
  for (const auto& [name, contents] : files) folder.write(name, contents);
  return load_scene_file(folder / files.at(0).first, options);
}

std::string refusal(const Files& files, const LoadOptions& options) {
  try {
    load(files, options);
  } catch (const Error& error) {
    const std::string message = error.what();
    CHECK(error.kind() == Error::Kind::input);
    CHECK_THAT(message, says(files[0].first + ": ") && !says("\n") && says("; "));
    return message.substr(message.find(": "));
  }
  return "it was loaded";
}

std::string warnings_of(const Scene& scene) {
  std::string text;
  for (const std::string& line : scene.warnings) text.append(line).append("\n");
  return text;
}

std::string corrections_of(const Scene& scene) { return fmt::to_string(fmt::join(scene.corrections, "\n")); }

std::vector<Corners> triangles_of(const Scene& scene) {
  std::vector<Corners> all;
  for (const Instance& instance : scene.instances) {
    for (const Primitive& primitive : scene.meshes.at(instance.mesh).primitives) {
      const auto at = [&](std::uint32_t i) { return map_point(instance.to_world, widen(primitive.positions.at(i))); };
      for (const auto& [a, b, c] : primitive.triangles) all.push_back({at(a), at(b), at(c)});
    }
  }
  return all;
}

Double3 area_of(const Scene& scene) {
  Double3 sum{};
  for (const auto& [a, b, c] : triangles_of(scene)) sum = sum + cross(b - a, c - a) * 0.5;
  return sum;
}

std::size_t vertex_at(const Scene& scene, const Float3& position) {
  const std::vector<Float3>& positions = first_primitive(scene).positions;
  return std::ranges::find(positions, position) - positions.begin();
}

double share_of_width(const Camera& camera, const Double3& point) {
  const Double3 ray = point - camera.eye;
  const double half_width = std::tan(camera.fov * std::numbers::pi / 360) * camera.aspect;
  return 0.5 + 0.5 * dot(ray, cross(camera.forward, camera.up)) / dot(ray, camera.forward) / half_width;
}

std::string grey_pfm(std::uint32_t width, const std::vector<float>& texels) {
  std::string file = fmt::format("PF\n{} {}\n-1\n", width, texels.size() / width);
  for (std::size_t row = texels.size() / width; row-- > 0;) {
    for (const float value : std::span(texels).subspan(row * width, width)) file += bytes_of({value, value, value});
  }
  return file;
}

namespace {

Float4 texel_near(const Bitmap& bitmap, double u, double v) {
  return import::texel_at(bitmap, static_cast<std::uint32_t>((u - std::floor(u)) * bitmap.width),
                          static_cast<std::uint32_t>((v - std::floor(v)) * bitmap.height));
}

}  // namespace

double sky_toward(const Lighting& lighting, const Double3& direction) {
  REQUIRE(lighting.sky_map);
  const auto [x, y, z] = unit(direction);
  return texel_near(*lighting.sky_map, std::atan2(x, -z) / (2 * std::numbers::pi), std::acos(y) / std::numbers::pi)[0];
}

Float4 texel_of(const Scene& scene, const std::optional<Texture>& texture, float u, float v) {
  REQUIRE(texture);
  const std::array<float, 6>& m = texture->uv_transform;
  return texel_near(scene.bitmaps.at(texture->bitmap), m[0] * u + m[1] * v + m[2], m[3] * u + m[4] * v + m[5]);
}

std::string deflated(const std::string& bytes, bool as_gzip) {
  z_stream stream{};
  deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, MAX_WBITS + (as_gzip ? 16 : 0), 8, Z_DEFAULT_STRATEGY);
  std::string packed(deflateBound(&stream, bytes.size()), '\0');
  stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(bytes.data()));
  stream.avail_in = bytes.size();
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = packed.size();
  REQUIRE(deflate(&stream, Z_FINISH) == Z_STREAM_END);
  packed.resize(stream.total_out);
  deflateEnd(&stream);
  return packed;
}

std::string replaced(std::string text, const std::string& old_part, const std::string& new_part) {
  REQUIRE_THAT(text, says(old_part));
  for (std::size_t at = 0; (at = text.find(old_part, at)) != std::string::npos; at += new_part.size()) {
    text.replace(at, old_part.size(), new_part);
  }
  return text;
}

std::string utf16(const std::string& ascii) {
  std::string text = "\xFF\xFE";
  for (const char letter : ascii) text.append({letter, '\0'});
  return text;
}

std::string png(const std::string& rows, const PngLayout& layout) {
  std::string file;
  png_structp writer = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, nullptr, nullptr);
  png_infop info = png_create_info_struct(writer);
  const auto write = [](png_structp state, png_bytep data, std::size_t size) {
    static_cast<std::string*>(png_get_io_ptr(state))->append(data, data + size);
  };
  png_set_write_fn(writer, &file, write, [](png_structp) {});
  png_set_IHDR(writer, info, layout.width, layout.height, layout.bits, layout.color_type, layout.interlaced ? 1 : 0, 0,
               0);
  png_set_gAMA(writer, info, 1);
  if (!layout.palette.empty()) {
    png_set_PLTE(writer, info, reinterpret_cast<png_const_colorp>(layout.palette.data()), layout.palette.size() / 3);
    const png_byte clear = 0;
    png_set_tRNS(writer, info, &clear, 1, nullptr);
  }
  png_write_info(writer, info);
  for (int passes = png_set_interlace_handling(writer); passes > 0; --passes) {
    for (std::size_t y = 0; y < layout.height; ++y) {
      png_write_row(writer, reinterpret_cast<png_const_bytep>(&rows[y * rows.size() / layout.height]));
    }
  }
  png_write_end(writer, info);
  png_destroy_write_struct(&writer, &info);
  return file;
}

std::string texels_of(const Scene& scene, const std::optional<Texture>& texture) {
  REQUIRE(texture);
  const auto& channels = std::get<std::vector<std::uint8_t>>(scene.bitmaps.at(texture->bitmap).texels);
  return {channels.begin(), channels.end()};
}

Gltf::Gltf() : json_(std::make_shared<nlohmann::json>()) {
  set("", R"({"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}], "materials": [{}],
              "meshes": [{"primitives": [{"material": 0}]}]})");
  set("@/attributes/POSITION", floats("VEC3", {0, 0, 0, 1, 0, 0, 0, 1, 0}));
}

Gltf& Gltf::set(const std::string& pointer, const std::string& json) {
  const std::string place = pointer.starts_with('@') ? "/meshes/0/primitives/0" + pointer.substr(1) : pointer;
  (*json_)[nlohmann::json::json_pointer(place)] = nlohmann::json::parse(json);
  return *this;
}

std::string Gltf::append(const char* list, nlohmann::json item) {
  (*json_)[list].push_back(std::move(item));
  return std::to_string((*json_)[list].size() - 1);
}

std::string Gltf::view(const std::string& contents) {
  const std::size_t offset = buffer_.size();
  buffer_.append(contents).append(-contents.size() % 4, '\0');
  (*json_)["buffers"][0]["byteLength"] = buffer_.size();
  return append("bufferViews", {{"buffer", 0}, {"byteOffset", offset}, {"byteLength", contents.size()}});
}

std::string Gltf::accessor(const std::string& type, Component component, const std::string& contents, bool normalized) {
  const std::size_t components = type == "SCALAR" ? 1 : type == "MAT4" ? 16 : type.back() - '0';
  const std::size_t size = component == float32 ? 4 : component >= int16 ? 2 : 1;
  return append("accessors", {{"bufferView", std::stoi(view(contents))},
                              {"type", type},
                              {"componentType", component},
                              {"count", contents.size() / size / components},
                              {"normalized", normalized}});
}

std::string Gltf::floats(const std::string& type, std::initializer_list<float> numbers) {
  return accessor(type, float32, bytes_of(numbers));
}

std::string Gltf::texture(const std::string& image) {
  return append("textures", {{"source", std::stoi(append("images", {{"bufferView", std::stoi(view(image))}}))}});
}

Files Gltf::glb() const {
  std::string json = json_->dump();
  json.append(-json.size() % 4, ' ');
  const auto word = [](std::size_t number) { return bytes_of({static_cast<std::uint32_t>(number)}); };
  const std::string chunks = word(json.size()) + "JSON" + json + word(buffer_.size()) + "BIN" + '\0' + buffer_;
  return {{"model.glb", "glTF" + word(2) + word(12 + chunks.size()) + chunks}};
}

std::string Gltf::text(const std::string& uri) const {
  nlohmann::json copy = *json_;
  copy["buffers"][0]["uri"] = uri;
  return copy.dump(1);
}

}  // namespace warpath::test
