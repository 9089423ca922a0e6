// OBJ and MTL.
#include <algorithm>

#include "host/import/textures/bitmap_queue.h"
#include "host/scene/transform.h"
#include "test/import/inputs.h"
#include "test/support/scratch_folder.h"

namespace warpath::test {
namespace {

const std::string quad =
    "mtllib a.mtl\nv 0 0 0\nv 0.5 0 0\nv 0.5 0.5 0\nv 0 0.5 0\nvt 0.25 0.25\nvn 0 0 1\nusemtl paint\n"
    "f 1/1/1 2/1/1 3/1/1 4/1/1\n";

Scene with_material(const std::string& statements, Files textures = {}) {
  textures.insert(textures.begin(), {{"a.obj", quad}, {"a.mtl", "newmtl paint\n" + statements}});
  return load(textures);
}

Material mtl_material(const std::string& statements) { return with_material(statements).materials.at(0); }

bool is_lambertian(const Material& material) {
  return material.metallic == 0 && material.specular == 0 && material.transmission == 0 && material.clearcoat == 0;
}

std::string grey_png(const std::string& row) {
  return png(row, {.width = static_cast<std::uint32_t>(row.size()), .color_type = 0});
}

TEST_CASE("A warped polygon and its reversed copy are cut into the same triangles") {
  const std::string points = "v 0 0 0\nv 1 0 0.1\nv 1 1 0\nv 0 1 0.1\nv -0.5 0.5 0\n";
  for (const char* faces :
       {"f 1 2 3 4\nusemtl back\nf 4 3 2 1\n", "f 2 1 5 4 3\nusemtl back\nf 4 5 1 2 3\n", "f 1 2 3 4\nf 2 1 4 3\n"}) {
    INFO(faces);
    const Scene scene = load({{"a.obj", points + faces}});
    const std::vector<Corners> triangles = triangles_of(scene);
    CHECK(triangles.size() >= 4);
    CHECK(near(area_of(scene), {0, 0, 0}));
    for (const Corners& triangle : triangles) {
      const auto is_same = [&](const Corners& other) { return std::ranges::is_permutation(triangle, other); };
      CHECK(std::ranges::count_if(triangles, is_same) == 2);
    }
    CHECK_THAT(corrections_of(scene), says("doubled polygons"));
  }
  CHECK(load({{"a.obj", points + "f 1 2 3 4\n"}}).corrections.empty());
}

TEST_CASE("An OBJ and its MTL give one scene however they were saved") {
  const std::string library = "newmtl paint\nKd 0.5 0.5 0.5\nmap_Kd a.png\n";
  const auto check = [](const std::string& model, const std::string& materials, const std::string& name = "a.obj") {
    INFO(model);
    const Scene scene = load({{name, model}, {"a.mtl", materials}, {"a.png", png("rgba")}});
    CHECK(area_of(scene) == Double3{0, 0, 0.25});
    CHECK(first_primitive(scene).uvs[0] == std::vector<Float2>(4, {0.25, 0.75}));
    CHECK(first_primitive(scene).normals == std::vector<Float3>(4, {0, 0, 1}));
    CHECK(scene.materials.at(0).base_color == Float3{0.5, 0.5, 0.5});
    CHECK(scene.warnings.empty());
  };
  for (const auto& [from, to] : {std::pair{"\n", "\r\n"},
                                 {"\n", "\r"},
                                 {"\n", " \n\n  "},
                                 {" ", "\t"},
                                 {" ", "   "},
                                 {" ", "\u00A0"},
                                 {" ", "\xA0"},
                                 {"\n", "\u00A0\n"},
                                 {"0.5", ".5"},
                                 {"0.5", "+5E-1"},
                                 {"\n", " # note\n"}}) {
    check(replaced(quad, from, to), replaced(library, from, to));
  }
  check("\xEF\xBB\xBF" + quad, "\xEF\xBB\xBF" + library, "A.OBJ");
  check(quad + '\0', library + '\0');
  check(quad.substr(0, quad.size() - 1), library.substr(0, library.size() - 1));
  check(replaced(quad, "1/1/1 2/1/1 3/1/1 4/1/1", "-4/-1/-1 -3/-1/-1 \\\n-2/-1/-1 -1/-1/-1"), library);
  check(replaced(quad, "paint", "Material #25"), replaced(library, "paint", "Material #25"));
  check(replaced(quad, "a.mtl", "C:\\Users\\A.MTL"), replaced(library, "Kd 0.5 0.5 0.5", "kd 0.5"));
}

TEST_CASE("OBJ polygons may be concave or tiny, and stand beside points and lines") {
  const Scene scene =
      load({{"a.obj", "v 0 0 0\nv 3e-6 0 0\nv 3e-6 3e-6 0\nv 2e-6 1e-6 0\nv 0 3e-6 0\nf 1 2 3 4 5\nl 1 2\np 1\n"}});
  for (const auto& [a, b, c] : triangles_of(scene))
    CHECK((b[0] - a[0]) * (c[1] - a[1]) > (b[1] - a[1]) * (c[0] - a[0]));
  CHECK(near(area_of(scene), {0, 0, 6e-12}, 1e-16));
  CHECK(first_primitive(scene).normals.empty());
  CHECK(scene.warnings == std::vector<std::string>{"points or lines ignored: 2"});
}

TEST_CASE("OBJ faces keep their materials, and vertex colours are sRGB") {
  const std::string model =
      "mtllib a.mtl b.mtl\nv 0 0 0 0.5 1 0\nv 1 0 0 1 1 1\nv 0 1 0 1 1 1\nf 1 2 3\n"
      "usemtl red\ng part\nf 1 2 3\nusemtl blue\nf 1 2 3\nusemtl absent\nf 1 2 3\n";
  const Scene scene = load({{"a.obj", model}, {"a.mtl", "newmtl red\nKd 1 0 0"}, {"b.mtl", "newmtl blue\nKd 0 0 1"}});
  std::vector<Float3> colors;
  for (const Primitive& part : scene.meshes.at(0).primitives)
    colors.push_back(scene.materials[part.material].base_color);
  CHECK(colors == std::vector<Float3>{{1, 1, 1}, {1, 0, 0}, {0, 0, 1}, {1, 1, 1}});
  CHECK(near(first_primitive(scene).colors.at(vertex_at(scene, {})), {0.21404, 1, 0, 1}));
  CHECK_THAT(warnings_of(scene), says("drawn grey: absent"));
}

TEST_CASE("Among OBJ vertex colours from 0 to 255, 1 is nearly black") {
  const Scene scene = load({{"a.obj", "v 0 0 0 1 1 0\nv 1 0 0 255 0 0\nv 0 1 0 0 0 0\nf 1 2 3\n"}});
  CHECK(near(first_primitive(scene).colors.at(vertex_at(scene, {})), {0.0003, 0.0003, 0, 1}));
  CHECK(near(first_primitive(scene).colors.at(vertex_at(scene, {1, 0, 0})), {1, 0, 0, 1}));
}

TEST_CASE("The backslash that ends a Windows folder does not continue a line of MTL") {
  const Scene scene = load({{"a.obj", "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl red\nf 1 2\\\n3\n"},
                            {"a.mtl", "newmtl plain\nmap_Kd C:\\maps\\\nnewmtl red\nKd 1 \\\n0 0\n"}});
  CHECK(scene.materials.at(0).base_color == Float3{1, 0, 0});
}

TEST_CASE("OBJ vertices without a colour, beside others with one, keep their material's colour") {
  const std::string model = "mtllib a.mtl\nv 0 0 0 1 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\nusemtl paint\nf 1 2 3\n";
  const Scene scene = load({{"a.obj", model}, {"a.mtl", "newmtl paint\nKd 0 0 1"}});
  CHECK(first_primitive(scene).colors.at(1) == Float4{0.6F, 0.6F, 0.6F, 1});
  CHECK(scene.meshes.at(0).primitives.at(1).colors.at(1) == Float4{1, 1, 1, 1});
  CHECK_THAT(corrections_of(scene), says("without a colour"));
}

TEST_CASE("OBJ faces of one smoothing group share their normals") {
  const auto roof = [](const std::string& left, const std::string& right) {
    return load({{"a.obj", "v -1 0 -1\nv 0 0 0\nv 0 1 0\nv -1 1 -1\nv 1 0 -1\nv 1 1 -1\n" + left + "\nf 1 2 3 4\n" +
                               right + "\nf 2 5 6 3\n"}});
  };
  for (const char* right : {"", "usemtl other"}) {
    const Scene scene = roof("s 1", right);
    CHECK(near(first_primitive(scene).normals.at(vertex_at(scene, {})), {0, 0, 1}));
    CHECK(near(first_primitive(scene).normals.at(vertex_at(scene, {-1, 0, -1})), {-0.70711, 0, 0.70711}));
    CHECK_THAT(corrections_of(scene), says("smoothing groups"));
  }
  for (const char* right : {"s 2", "s off", "s 0"}) {
    const Scene scene = roof("s 1", right);
    CHECK((first_primitive(scene).normals.empty() && scene.corrections.empty()));
  }
  CHECK(roof("s 1", "f 2 5 6 3\ns off").warnings.empty());
}

TEST_CASE("A smoothing group's normals depend neither on winding nor on doubled faces") {
  // A tetrahedron about the origin. Neighbouring normals are 109 degrees apart, so their signs cannot be guessed.
  const std::string start = "v 1 1 1\nv 1 -1 -1\nv -1 1 -1\nv -1 -1 1\ns 1\n";
  const std::string outward = "f 1 2 3\nf 1 3 4\nf 1 4 2\nf 2 4 3\n";
  for (const std::string& faces : {outward,
                                   outward + "f 3 2 1\nf 4 3 1\nf 2 4 1\nf 3 4 2\n",
                                   outward + "f 1 3 2\n",
                                   outward + "usemtl b\nf 1 2 3\n",
                                   {"f 3 2 1\nf 1 3 4\nf 2 4 1\nf 2 4 3\n"}}) {
    INFO(faces);
    const Scene scene = load({{"a.obj", start + faces}});
    for (const Primitive& part : scene.meshes.at(0).primitives) {
      for (const auto& corners : part.triangles) {
        const auto at = [&](int k) { return widen(part.positions[corners[k]]); };
        const double side = dot(cross(at(1) - at(0), at(2) - at(0)), at(0)) > 0 ? 1 : -1;
        for (int k = 0; k < 3; ++k) CHECK(near(part.normals.at(corners[k]), unit(at(k)) * side));
      }
    }
  }

  // A roof whose back is split along the other diagonals.
  const Scene roof = load({{"a.obj",
                            "v -2 0 -1\nv 0 0 0\nv 0 1 0\nv -2 1 -1\nv 2 0 -1\nv 2 1 -1\ns 1\n"
                            "f 1 2 3\nf 1 3 4\nf 2 5 6\nf 2 6 3\nf 4 2 1\nf 4 3 2\nf 3 5 2\nf 3 6 5\n"}});
  const Primitive& part = first_primitive(roof);
  for (std::size_t i = 0; i < part.positions.size(); ++i) {
    if (part.positions[i][0] == 0) CHECK(near(std::abs(part.normals.at(i)[2]), 1));
  }
}

TEST_CASE("A no-break space in a material's name matches a space, unless both names are defined") {
  const auto red_of = [](const std::string& used, const std::string& library) {
    const Scene scene = load({{"a.obj", replaced(quad, "paint", used)}, {"a.mtl", library}});
    CHECK(scene.warnings.empty());
    return scene.materials.at(0).base_color[0];
  };
  const std::array<std::string, 3> names{"wet paint", "wet\u00A0paint", "wet\xA0paint"};
  for (const std::string& used : names) {
    for (const std::string& defined : names) CHECK(red_of(used, "newmtl " + defined + "\nKd 0.25") == 0.25F);
    CHECK(red_of(used, "newmtl wet paint\nKd 1\nnewmtl wet\u00A0paint\nKd 1\nnewmtl " + used + "\nKd 0.5") == 0.5F);
  }
}

TEST_CASE("UDIM tiles are not kept beside their atlas") {
  const ScratchFolder folder;
  for (const char* tile : {"a.1001.png", "a.1002.png"}) folder.write(tile, png("rgba"));
  const LoadOptions options;
  import::LoadContext context(folder / "a.obj", options);
  import::BitmapQueue queue(context);
  CHECK(queue.add_file({folder.path()}, "a.<UDIM>.png") == 0U);
  const std::vector<Bitmap> bitmaps = queue.decode();
  CHECK((bitmaps.size() == 1 && bitmaps[0].width == 2));
}

TEST_CASE("UDIM tiles are joined into an atlas, and each is seen through its own unit square") {
  const Scene scene = with_material("map_Kd wall.<UDIM>.png", {{"wall.1002.png", png("aaaa")},
                                                               {"wall.1003.png", png("bbbbcccc", {.width = 2})},
                                                               {"wall.1012.png", png("dddd")}});
  const Texture texture = scene.materials.at(0).base_color_texture.value();
  const Bitmap& atlas = scene.bitmaps.at(texture.bitmap);
  const auto texel_at = [&](float u, float v) {
    const std::array<float, 6>& m = texture.uv_transform;
    const auto x = static_cast<std::size_t>((m[0] * u + m[2]) * atlas.width);
    const auto y = static_cast<std::size_t>((m[4] * (1 - v) + m[5]) * atlas.height);
    return texels_of(scene, texture).at(4 * (y * atlas.width + x));
  };
  CHECK(std::string{texel_at(1.5, 0.5), texel_at(2.25, 0.5), texel_at(2.75, 0.5), texel_at(1.5, 1.5)} == "abcd");
  CHECK((scene.bitmaps.size() == 1 && scene.texture_files.size() == 3 && scene.warnings.empty()));
  CHECK_THAT(warnings_of(with_material("map_Kd wall.<UDIM>.png")), says("was not found"));
}

TEST_CASE("A missing MTL or texture is named, and the model is still drawn") {
  const Scene scene = load({{"a.obj", quad}});
  CHECK_THAT(warnings_of(scene), says("\"a.mtl\" was not found"));
  CHECK(is_lambertian(scene.materials.at(0)));
  CHECK_THAT(warnings_of(load({{"a.obj", quad}, {"a.mtl", ""}})), says("drawn grey: paint"));
  CHECK(load({{"b.obj", quad}, {"b.mtl", "newmtl paint\nKd 1 0 0"}}).materials.at(0).base_color == Float3{1, 0, 0});
  const Scene bare = with_material("Kd 1 0 0\nmap_Kd lost wood.png\nKe 1\nmap_Ke windows.png");
  CHECK_THAT(warnings_of(bare), says("\"lost wood.png\" was not found"));
  CHECK((bare.materials.at(0).base_color == Float3{1, 0, 0} && bare.materials.at(0).emission == Float3{}));
}

TEST_CASE("A texture is found under the path that another computer wrote") {
  for (const std::string path :
       {"tex\\a b.png", "tex/a%20b.png", "TEX\\A B.PNG", "\"tex/a b.png\"", ".\\tex\\\\a b.png",
        "C:\\Users\\me\\tex\\a b.png", "/home/me/c.png", "file:///D:/c.png", "Map #2.png", "d.png", "caf\xE9.png"}) {
    INFO(path);
    const std::string image = png(bytes({128, 128, 128, 255}));
    const Scene scene = load({{"é/a.obj", replaced(quad, "a.mtl", "sub\\a.mtl")},
                              {"é/sub/a.mtl", "newmtl paint\nmap_Kd " + path},
                              {"é/sub/tex/a b.png", image},
                              {"é/c.png", image},
                              {"é/café.png", image},
                              {"é/Map #2.png", image},
                              {"é/Textures/d.png", image}});
    CHECK(texels_of(scene, scene.materials.at(0).base_color_texture) == bytes({128, 128, 128, 255}));
    CHECK(scene.materials.at(0).base_color == Float3{1, 1, 1});
    CHECK(is_lambertian(scene.materials.at(0)));
  }
}

TEST_CASE("A material that no face uses is not read") {
  const Scene scene = load({{"a.obj", "usemtl spare\n" + quad + "\nusemtl undefined\n"},
                            {"a.mtl", "newmtl paint\nnewmtl spare\nmap_Kd absent.png\n"}});
  CHECK(scene.warnings.empty());
}

TEST_CASE("A library or a texture on a network is named, and not fetched") {
  const std::string address = "https://example.invalid/";
  const auto not_fetched = says("is on a network, from which nothing is fetched");
  CHECK_THAT(warnings_of(load({{"b.obj", replaced(quad, "a.mtl", address + "a.mtl")}})), not_fetched);
  CHECK_THAT(warnings_of(load({{"a.obj", quad}, {"a.mtl", "newmtl paint\nmap_Kd " + address + "a.png"}})), not_fetched);
}

TEST_CASE("MTL is exactly Lambertian with illum 0 or 1 or no Ks") {
  for (const char* statements : {"illum 0\nKs 1", "illum 1\nKs 1\nNs 50\nPc 1", "illum 2\nKs 0 0 0\nNs 50", "Ns 50",
                                 "illum 4\nTf 1 1 1\nNi 1"}) {
    CHECK(is_lambertian(mtl_material(statements)));
  }
  CHECK_THAT(warnings_of(with_material("illum 1\nPm 1")), says("makes it matte"));
}

TEST_CASE("MTL emits from both sides, and d wins over Tr") {
  const Material material = mtl_material("Kd 0\nKe 8\nd 0.38\nTr 1");
  CHECK((material.emission == Float3{8, 8, 8} && material.double_sided));
  CHECK((material.alpha == 0.38F && material.alpha_mode == AlphaMode::blend));
  CHECK(near(mtl_material("Tr 0.62").alpha, 0.38));
  CHECK(mtl_material("d 1\nTr 1").alpha_mode == AlphaMode::opaque);
  CHECK(mtl_material("Tr 1").alpha_mode == AlphaMode::opaque);
  CHECK_THAT(warnings_of(with_material("d 0")), says("invisible"));
}

TEST_CASE("MTL highlights, mirrors, glass and physical values map onto the one model") {
  const Material plastic = mtl_material("Kd 0.5\nKs 0.25\nNs 30\nNi 1.4\nillum 2");
  CHECK(near(Float4{plastic.metallic, plastic.specular, plastic.roughness, plastic.ior}, {0, 0.5, 0.5, 1.4}));
  const Material mirror = mtl_material("Kd 0.01\nKs 0.9 0.8 0.7\nNs 1024\nillum 5");
  CHECK((mirror.metallic == 1 && mirror.roughness == 0 && mirror.base_color == Float3{0.9F, 0.8F, 0.7F}));
  const Material lacquer = mtl_material("Kd 0.5\nKs 0.25\nillum 3");
  CHECK((lacquer.ior == 0 && lacquer.specular_color == Float3{0.25, 0.25, 0.25}));
  for (const char* statements : {"illum 7\nNi 1.33\nTf 1 0.5 1\nd 0", "illum 4\nKs 1\nNs 10\nNi 1.33\nTf 1 0.5 1"}) {
    const Material glass = mtl_material(statements);
    CHECK(near(Float4{glass.transmission, glass.ior, glass.roughness, glass.alpha}, {1, 1.33, 0, 1}));
    CHECK((glass.solid && glass.base_color == Float3{1, 0.5, 1}));
  }
  const Material coated = mtl_material("Pr 0.3\nPm 0.7\nPc 0.8\nPcr 0.1\nPs 0.5\naniso 0.4\nanisor 0.25");
  CHECK(near(Float4{coated.roughness, coated.metallic, coated.clearcoat, coated.clearcoat_roughness},
             {0.3, 0.7, 0.8, 0.1}));
  CHECK(near(Float4{coated.specular, coated.sheen_color[0], coated.anisotropy, coated.anisotropy_rotation},
             {1, 0.5, 0.4, 1.5708}));
}

TEST_CASE("Blender's MTL gives back its metallic, roughness and alpha") {
  const std::string library =
      "# Blender 3.4.1 MTL File\nnewmtl paint\nNs 640\nKa 1 1 1\nKs 0.5 0.5 0.5\nNi 1.45\nd 0.5\nillum 6\n";
  const Material metal = load({{"a.obj", quad}, {"a.mtl", library}}).materials.at(0);
  CHECK(near(Float4{metal.metallic, metal.roughness, metal.alpha, metal.transmission}, {1, 0.2, 0.5, 0}));
  CHECK(load({{"a.obj", quad}, {"a.mtl", replaced(library, "illum 6", "illum 9")}}).materials.at(0).metallic == 0);
}

TEST_CASE("MTL maps are packed into the channels that Material reads") {
  const Files images{{"color.png", png(bytes({1, 2, 3, 255}))},
                     {"a.png", grey_png(bytes({10, 20}))},
                     {"b.png", grey_png(bytes({30}))},
                     {"cut.png", png(bytes({255, 255, 255, 40}))}};
  const Scene scene =
      with_material("map_Kd color.png\nmap_d a.png\nmap_Pr b.png\nmap_Pm a.png\nmap_Ke b.png\nmap_Ks b.png", images);
  const Material& material = scene.materials.at(0);
  CHECK(texels_of(scene, material.base_color_texture) == bytes({1, 2, 3, 10, 1, 2, 3, 20}));
  CHECK(texels_of(scene, material.metallic_roughness_texture) == bytes({255, 30, 10, 255, 255, 30, 20, 255}));
  CHECK(texels_of(scene, material.emission_texture) == texels_of(scene, material.specular_color_texture));
  CHECK(Float3{material.metallic, material.roughness, material.emission[0]} == Float3{1, 1, 1});
  CHECK(material.alpha_mode == AlphaMode::blend);

  const Scene other = with_material("Ks 1\nmap_d cut.png\nmap_Ns b.png", images);
  CHECK(texels_of(other, other.materials.at(0).base_color_texture) == bytes({255, 255, 255, 40}));
  CHECK(texels_of(other, other.materials.at(0).metallic_roughness_texture) == bytes({255, 225, 255, 255}));
}

TEST_CASE("MTL map options are applied or warned of") {
  const Scene scene =
      with_material("Kd 0\nmap_Kd -s 2 3 1 -o 0.5 0.25 -clamp on -mm 0 2 a b.png\ndisp a b.png\nsharpness 9",
                    {{"a b.png", png("rgba")}});
  const Texture texture = scene.materials.at(0).base_color_texture.value();
  CHECK(near(texture.uv_transform, {2, 0, 0.5, 0, 3, -2.25}));
  CHECK(texture.wrap_v == Wrap::clamp);
  CHECK(scene.materials.at(0).base_color == Float3{1, 1, 1});
  CHECK_THAT(warnings_of(scene), says("sharpness, map_kd -mm, disp ignored"));
}

TEST_CASE("A bump map becomes normals that tilt downhill, unless it holds normals already") {
  std::string ramp;  // at (1, 1), its slope is 25/255 to the right and twice that downwards
  for (int i = 0; i < 300; ++i) ramp += static_cast<char>(25 * (i % 100 % 4) + 50 * (i / 100));
  const Files images{{"ramp.png", png(ramp, {.width = 100, .height = 3, .color_type = 0})},
                     {"flat.png", png(bytes({128, 128, 255, 255}))}};
  const Scene scene = with_material("bump ramp.png -bm 0.5", images);
  CHECK(texels_of(scene, scene.materials.at(0).normal_texture).substr(4 * 101, 3) == bytes({115, 152, 252}));
  CHECK(scene.materials.at(0).normal_scale == 0.5F);
  CHECK(first_primitive(scene).tangents.size() == 4);
  for (const char* statement : {"map_Bump -bm 1 flat.png", "norm flat.png"}) {
    const Scene mapped = with_material(statement, images);
    CHECK(texels_of(mapped, mapped.materials.at(0).normal_texture) == bytes({128, 128, 255, 255}));
  }
}

TEST_CASE("A faulty OBJ or MTL is refused with its line") {
  CHECK_THAT(refusal({{"a.obj", replaced(quad, "0.5", "0,5")}}), says("line 3: \"0,5\" has a decimal comma"));
  CHECK_THAT(refusal({{"a.obj", quad}, {"a.mtl", "newmtl paint\nKd 0,5 0,5 0,5"}}), says("a.mtl: line 2"));
  CHECK_THAT(refusal({{"a.obj", quad}, {"a.mtl", utf16("newmtl paint")}}), says("a.mtl: the text is UTF-16"));
  CHECK_THAT(refusal({{"a.obj", quad}, {"a.mtl", "version https://git-lfs.github.com"}}), says("git lfs pull"));
  CHECK_THAT(refusal({{"a.obj", utf16(quad)}}), says("UTF-16"));
  const std::string zeros(100, '\0');
  CHECK_THAT(refusal({{"a.obj", quad + zeros}}), says("ends in zero bytes"));
  CHECK_THAT(refusal({{"a.obj", quad}, {"a.mtl", "newmtl paint\n" + zeros}}), says("a.mtl: the text ends in zero"));
  CHECK_THAT(refusal({{"a.obj", quad + "f 1 2 0\n"}}), says("line 10"));
  CHECK_THAT(refusal({{"a.obj", quad + "f 1 2 -5\n"}}), says("line 10"));
  CHECK_THAT(refusal({{"a.obj", quad + "f 1 2 5\n"}}), says("vertex 5 of 4"));
  CHECK_THAT(refusal({{"a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\n"}}), says("point cloud"));
  for (const char* end : {"v 1 2", "v 1 2 3", "f 1 2", "f 1/1/1 2/1/1 3/"}) {
    CHECK_THAT(refusal({{"a.obj", quad + end}}), says("truncated"));
  }
}

}  // namespace
}  // namespace warpath::test
