// Materials, textures, cameras and lights.
#include "host/scene/material_fields.h"
#include "test/import/inputs.h"

namespace warpath::test {
namespace {

Material material_of(const std::string& json) { return load(Gltf().set("/materials/0", json).glb()).materials.at(0); }

// With UVs that show an image upright, and one texture.
Gltf textured(const std::string& material, const std::string& image = png("rgba")) {
  Gltf gltf;
  gltf.set("@/attributes/TEXCOORD_0", gltf.floats("VEC2", {0, 1, 1, 1, 0, 0})).set("/materials/0", material);
  gltf.texture(image);
  return gltf;
}

const std::string with_base_color = R"({"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}})";

TEST_CASE("glTF keeps alpha, emissive strength and a specular factor of 0") {
  const Material material = material_of(R"({"name": "pane", "alphaMode": "BLEND", "emissiveFactor": [1, 0.5, 0],
      "pbrMetallicRoughness": {"baseColorFactor": [0, 0, 0, 0.38], "metallicFactor": 0, "roughnessFactor": 0.25},
      "extensions": {"KHR_materials_emissive_strength": {"emissiveStrength": 8},
                     "KHR_materials_specular": {"specularFactor": 0, "specularColorFactor": [2, 1, 0]}}})");
  CHECK(material.name == "pane");
  CHECK(material.alpha_mode == AlphaMode::blend);
  CHECK(near(Float4{material.alpha, material.metallic, material.roughness, material.specular}, {0.38, 0, 0.25, 0}));
  CHECK(material.emission == Float3{8, 4, 0});
  CHECK(material.specular_color == Float3{2, 1, 0});
  CHECK_FALSE(material.double_sided);

  const Material leaf = material_of(R"({"alphaMode": "MASK", "alphaCutoff": 0.25, "doubleSided": true,
                                        "extensions": {"KHR_materials_unlit": {}}})");
  CHECK((leaf.alpha_mode == AlphaMode::mask && leaf.alpha_cutoff == 0.25F && leaf.double_sided && leaf.unlit));
}

TEST_CASE("An alpha after an emissive colour is ignored") {
  CHECK(material_of(R"({"emissiveFactor": [1, 0.5, 0, 1]})").emission == Float3{1, 0.5, 0});
}

TEST_CASE("glTF's layers keep their values") {
  const Material material = material_of(R"({"extensions": {"KHR_materials_ior": {"ior": 1.33},
      "KHR_materials_transmission": {"transmissionFactor": 0.9},
      "KHR_materials_volume": {"thicknessFactor": 1, "attenuationDistance": 3, "attenuationColor": [1, 0.5, 0]},
      "KHR_materials_clearcoat": {"clearcoatFactor": 0.8, "clearcoatRoughnessFactor": 0.1},
      "KHR_materials_sheen": {"sheenColorFactor": [0, 1, 0], "sheenRoughnessFactor": 0.3},
      "KHR_materials_anisotropy": {"anisotropyStrength": 0.6, "anisotropyRotation": 1.5}}})");
  CHECK(near(Float3{material.ior, material.transmission, material.attenuation_distance}, {1.33, 0.9, 3}));
  CHECK(material.solid);
  CHECK(material.attenuation_color == Float3{1, 0.5, 0});
  CHECK(near(Float2{material.clearcoat, material.clearcoat_roughness}, {0.8, 0.1}));
  CHECK(
      near(Float4{material.sheen_color[1], material.sheen_roughness, material.anisotropy, material.anisotropy_rotation},
           {1, 0.3, 0.6, 1.5}));
  CHECK_FALSE(material_of(R"({"extensions": {"KHR_materials_transmission": {"transmissionFactor": 1}}})").solid);
}

TEST_CASE("Iridescence, dispersion and diffuse transmission keep their values") {
  const Scene scene = load(Gltf()
                               .set("/materials/0", R"({"extensions": {
      "KHR_materials_transmission": {"transmissionFactor": 0.5}, "KHR_materials_volume": {"thicknessFactor": 1},
      "KHR_materials_dispersion": {"dispersion": 0.36},
      "KHR_materials_iridescence": {"iridescenceFactor": 0.5, "iridescenceIor": 1.8,
                                    "iridescenceThicknessMinimum": 50, "iridescenceThicknessMaximum": 900},
      "KHR_materials_diffuse_transmission": {"diffuseTransmissionFactor": 0.25,
                                             "diffuseTransmissionColorFactor": [1, 0.5, 0]}}})")
                               .glb());
  const Material& m = scene.materials.at(0);
  CHECK(near(Float4{m.iridescence, m.iridescence_ior, m.iridescence_thickness_min, m.iridescence_thickness_max},
             {0.5, 1.8, 50, 900}));
  CHECK(near(Float2{m.dispersion, m.diffuse_transmission}, {0.36, 0.25}));
  CHECK(m.diffuse_transmission_color == Float3{1, 0.5, 0});
  CHECK_THAT(corrections_of(scene), says("iridescence") && says("dispersion") && says("diffuse transmission"));
}

TEST_CASE("Single-sided glTF materials are culled, unless they bound a volume") {
  CHECK(material_of("{}").cull_back_faces);
  CHECK_FALSE(material_of(R"({"doubleSided": true})").cull_back_faces);
  CHECK_FALSE(material_of(R"({"extensions": {"KHR_materials_transmission": {"transmissionFactor": 1},
                                             "KHR_materials_volume": {"thicknessFactor": 1}}})")
                  .cull_back_faces);
  CHECK(load(Gltf().glb()).corrections.empty());
}

TEST_CASE("A material variant replaces the materials that it maps") {
  Gltf gltf;
  gltf.set("/materials", R"([{"name": "own"}, {"name": "velvet"}])");
  CHECK_THAT(refusal(gltf.glb(), {.variant = "navy"}), says("no material variants"));
  gltf.set("/extensions/KHR_materials_variants/variants", R"([{"name": "plain"}, {"name": "navy"}])");
  gltf.set("@/extensions/KHR_materials_variants/mappings", R"([{"material": 1, "variants": [1]}])");
  CHECK(load(gltf.glb()).variants == std::vector<std::string>{"plain", "navy"});
  CHECK(load(gltf.glb()).materials.at(0).name == "own");
  CHECK(load(gltf.glb(), {.variant = "plain"}).materials.at(0).name == "own");
  CHECK(load(gltf.glb(), {.variant = "navy"}).materials.at(0).name == "velvet");
  CHECK_THAT(refusal(gltf.glb(), {.variant = "red"}), says(R"(one of "plain", "navy")"));
  CHECK_THAT(refusal({{"a.obj", "v 0 0 0\n"}}, {.variant = "red"}), says("only glTF"));
}

TEST_CASE("Vertex colours with no material are shown as written") {
  Gltf gltf;
  gltf.set("@/material", "null").set("/meshes/0/primitives/1", R"({"attributes": {"POSITION": 0}})");
  gltf.set("@/attributes/COLOR_0", gltf.floats("VEC3", {1, 0, 0, 0, 1, 0, 0, 0, 1}));
  const Scene scene = load(gltf.glb());
  CHECK(scene.materials.at(0).base_color == Float3{1, 1, 1});
  CHECK(scene.materials.at(1).base_color == Float3{0.6F, 0.6F, 0.6F});
  CHECK_THAT(corrections_of(scene), says("vertex colours"));
}

TEST_CASE("A morph target changes a vertex colour's alpha only if it has one") {
  Gltf gltf;
  gltf.set("@/attributes/COLOR_0", gltf.floats("VEC4", {1, 1, 1, 0.5, 1, 1, 1, 1, 1, 1, 1, 1}));
  gltf.set("/meshes/0/weights", "[0.5]");
  gltf.set("@/targets/0/COLOR_0", gltf.floats("VEC4", {-1, 0, 0, -0.5, 0, 0, 0, 0, 0, 0, 0, 0}));
  CHECK(first_primitive(load(gltf.glb())).colors.at(0) == Float4{0.5, 1, 1, 0.25});
  gltf.set("@/targets/0/COLOR_0", gltf.floats("VEC3", {-1, 0, 0, 0, 0, 0, 0, 0, 0}));
  CHECK(first_primitive(load(gltf.glb())).colors.at(0) == Float4{0.5, 1, 1, 0.5});
}

TEST_CASE("Generated tangents equal supplied ones under a rotated or mirrored normal map") {
  for (const char* transform : {R"({"rotation": 1.5707963})", R"({"scale": [-1, 1]})", R"({"scale": [4, 2]})"}) {
    Gltf gltf = textured(R"({"normalTexture": {"index": 0}})");
    gltf.set("/materials/0/normalTexture/extensions/KHR_texture_transform", transform);
    CHECK(first_primitive(load(gltf.glb())).tangents == std::vector<Float4>(3, {1, 0, 0, 1}));
  }
}

TEST_CASE("A glTF camera keeps its clipping planes, and is kept on a hidden node") {
  Gltf gltf;
  gltf.set("/cameras", R"([{"type": "perspective", "perspective": {"yfov": 1, "znear": 2}},
      {"type": "orthographic", "orthographic": {"xmag": 1, "ymag": 1, "znear": 0, "zfar": 7}}])");
  gltf.set("/nodes/0/children", "[1, 2]").set("/nodes/2", R"({"camera": 1})");
  gltf.set("/nodes/1", R"({"camera": 0, "extensions": {"KHR_node_visibility": {"visible": false}}})");
  const std::vector<Camera> cameras = load(gltf.glb()).cameras;
  REQUIRE(cameras.size() == 2);
  CHECK((cameras[0].znear == 2 && std::isinf(cameras[0].zfar)));
  CHECK((cameras[1].znear == 0 && cameras[1].zfar == 7));
}

TEST_CASE("Each glTF texture reaches its own slot") {
  Gltf gltf = textured(R"({"emissiveFactor": [1, 1, 1], "extensions": {
      "KHR_materials_iridescence": {"iridescenceFactor": 1},
      "KHR_materials_diffuse_transmission": {"diffuseTransmissionFactor": 1},
      "KHR_materials_transmission": {"transmissionFactor": 1}, "KHR_materials_clearcoat": {"clearcoatFactor": 1},
      "KHR_materials_sheen": {"sheenColorFactor": [1, 1, 1]}, "KHR_materials_anisotropy": {"anisotropyStrength": 1}}})");
  const std::array<std::string, 17> paths{"pbrMetallicRoughness/baseColor",
                                          "pbrMetallicRoughness/metallicRoughness",
                                          "normal",
                                          "emissive",
                                          "+specular/specular",
                                          "+specular/specularColor",
                                          "+transmission/transmission",
                                          "+clearcoat/clearcoat",
                                          "+clearcoat/clearcoatNormal",
                                          "+clearcoat/clearcoatRoughness",
                                          "+sheen/sheenColor",
                                          "+sheen/sheenRoughness",
                                          "+anisotropy/anisotropy",
                                          "+iridescence/iridescence",
                                          "+iridescence/iridescenceThickness",
                                          "+diffuse_transmission/diffuseTransmission",
                                          "+diffuse_transmission/diffuseTransmissionColor"};
  const auto texel = [](std::size_t slot) { return std::string(4, static_cast<char>('a' + slot)); };
  for (std::size_t i = 0; i < paths.size(); ++i) {
    const std::string path = paths[i][0] == '+' ? replaced(paths[i], "+", "extensions/KHR_materials_") : paths[i];
    gltf.set("/materials/0/" + path + "Texture/index", gltf.texture(png(texel(i))));
  }
  const Scene scene = load(gltf.glb());
  const auto slots = texture_slots(scene.materials.at(0));
  for (std::size_t i = 0; i < slots.size(); ++i) CHECK(texels_of(scene, *slots[i]) == texel(i));
  CHECK(scene.bitmaps.size() == paths.size());
}

TEST_CASE("Specular-glossiness becomes a reflectance and a roughness map") {
  const Scene scene = load(textured(R"({"extensions": {"KHR_materials_pbrSpecularGlossiness": {
      "diffuseFactor": [0.5, 0, 0, 1], "specularFactor": [0.25, 0.5, 1], "glossinessFactor": 0.5,
      "specularGlossinessTexture": {"index": 0}}}})",
                                    png(bytes({9, 9, 9, 102})))
                               .glb());
  const Material& material = scene.materials.at(0);
  CHECK(Float4{material.base_color[0], material.metallic, material.ior, material.roughness} == Float4{0.5, 0, 0, 1});
  CHECK(material.specular_color == Float3{0.25, 0.5, 1});
  CHECK(texels_of(scene, material.metallic_roughness_texture) == bytes({255, 204, 255, 255}));
}

TEST_CASE("A glTF texture keeps its sampler, transform and UV set") {
  Gltf gltf = textured(with_base_color);
  gltf.set("/textures/0/sampler", "0").set("/samplers/0", R"({"wrapS": 33071, "wrapT": 33648, "magFilter": 9728})");
  const std::string transform = "/materials/0/pbrMetallicRoughness/baseColorTexture/extensions/KHR_texture_transform";
  gltf.set(transform, R"({"offset": [5, 6], "scale": [2, 3], "rotation": 1.57079633})");
  for (const std::string set : {"1", "2"}) {
    gltf.set(transform + "/texCoord", set).set("@/attributes/TEXCOORD_" + set, gltf.floats("VEC2", {7, 8, 0, 0, 0, 0}));
    const Scene scene = load(gltf.glb());
    const Texture texture = scene.materials.at(0).base_color_texture.value();
    CHECK((texture.wrap_u == Wrap::clamp && texture.wrap_v == Wrap::mirror && texture.nearest));
    CHECK(near(texture.uv_transform, {0, 3, 5, -2, 0, 6}));
    CHECK(first_primitive(scene).uvs.at(texture.uv_set).at(0) == Float2{7, 8});
    CHECK(scene.warnings.empty());
  }
}

TEST_CASE("EXT_texture_webp's image wins over the fallback") {
  Gltf gltf = textured(with_base_color);
  gltf.set("/textures/0/extensions/EXT_texture_webp/source", gltf.texture(png("webp")));
  const Scene scene = load(gltf.glb());
  CHECK(texels_of(scene, scene.materials.at(0).base_color_texture) == "webp");
}

TEST_CASE("Tangents are kept if supplied, and else follow the image") {
  Gltf gltf = textured(R"({"normalTexture": {"index": 0, "scale": 2}})");
  CHECK(load(gltf.glb()).materials.at(0).normal_scale == 2);
  CHECK(first_primitive(load(gltf.glb())).tangents == std::vector<Float4>(3, {1, 0, 0, 1}));
  gltf.set("@/attributes/TEXCOORD_0", gltf.floats("VEC2", {1, 1, 0, 1, 1, 0}));
  CHECK(first_primitive(load(gltf.glb())).tangents == std::vector<Float4>(3, {-1, 0, 0, -1}));
  gltf.set("@/attributes/NORMAL", gltf.floats("VEC3", {0, 0, 1, 0, 0, 1, 0, 0, 1}));
  gltf.set("@/attributes/TANGENT", gltf.floats("VEC4", {0, 1, 0, -1, 0, 1, 0, -1, 0, 1, 0, -1}));
  CHECK(first_primitive(load(gltf.glb())).tangents == std::vector<Float4>(3, {0, 1, 0, -1}));
}

TEST_CASE("A glTF image that is missing, remote or unknown is named, and its emitter goes dark") {
  Gltf gltf = textured(R"({"emissiveFactor": [1, 1, 1], "emissiveTexture": {"index": 0}})");
  for (const std::string uri : {"absent.png", "https://example.invalid/remote.png", "layers.psd"}) {
    Files files = gltf.set("/images/0/uri", '"' + uri + '"').glb();
    files.emplace_back("layers.psd", "8BPS");
    const Scene scene = load(files);
    CHECK_THAT(warnings_of(scene), says(uri));
    CHECK(scene.bitmaps.empty());
    CHECK(scene.materials.at(0).emission == Float3{});
  }
  CHECK_THAT(refusal(textured(with_base_color, png("rgba").substr(0, 40)).glb()), says("images[0]: cannot decode"));
}

TEST_CASE("An optional glTF extension that is not supported is named") {
  const Scene scene = load(Gltf().set("/extensionsUsed", R"(["EXT_lights_ies", "KHR_materials_ior"])").glb());
  CHECK(scene.warnings == std::vector<std::string>{"the extension EXT_lights_ies is ignored"});
}

TEST_CASE("glTF cameras keep their field of view") {
  Gltf gltf;
  gltf.set("/cameras", R"([{"type": "perspective", "perspective": {"yfov": 1.04719755, "aspectRatio": 2}},
                           {"type": "orthographic", "name": "plan", "orthographic": {"xmag": 6, "ymag": 2}}])");
  gltf.set("/nodes/0/children", "[1, 2]").set("/nodes/1", R"({"camera": 0, "name": "eye"})");
  gltf.set("/nodes/2", R"({"camera": 1, "translation": [0, 9, 0], "rotation": [-0.70710678, 0, 0, 0.70710678]})");
  const std::vector<Camera> cameras = load(gltf.glb()).cameras;
  REQUIRE(cameras.size() == 2);
  CHECK(near(share_of_width(cameras[0], {0.57735, 0, -1}), 0.75));
  CHECK(cameras[0].name + cameras[1].name == "eyeplan");
  CHECK(near(cameras[1].forward, {0, -1, 0}));
  CHECK(Double3{cameras[1].eye[1], cameras[1].orthographic_height, cameras[1].aspect} == Double3{9, 4, 3});
}

TEST_CASE("glTF lights are placed by nested nodes, once for each node") {
  Gltf gltf;
  gltf.set("/extensions/KHR_lights_punctual/lights", R"([{"type": "point"}, {"type": "directional"},
      {"type": "spot", "color": [1, 0.5, 0], "intensity": 4, "range": 7, "spot": {"innerConeAngle": 0.2, "outerConeAngle": 0.5}}])");
  gltf.set("/nodes/0", R"({"mesh": 0, "children": [1, 2, 3, 4], "translation": [0, 1, 0], "scale": [2, 2, 2]})");
  for (const auto& [node, light] : {std::pair{"1", "0"}, {"2", "0"}, {"3", "1"}, {"4", "2"}}) {
    gltf.set(std::string("/nodes/") + node + "/extensions/KHR_lights_punctual/light", light);
  }
  gltf.set("/nodes/1/translation", "[0, 0.5, 0]").set("/nodes/3/rotation", "[0, 1, 0, 0]");
  const std::vector<Light> lights = load(gltf.glb()).lights;
  REQUIRE(lights.size() == 4);
  CHECK((lights[0].position == Float3{0, 2, 0} && lights[0].intensity == Float3{1, 1, 1}));
  CHECK(lights[1].position == Float3{0, 1, 0});
  CHECK((lights[2].kind == Light::Kind::directional && lights[2].direction == Float3{0, 0, 1}));
  CHECK((lights[3].kind == Light::Kind::spot && lights[3].intensity == Float3{4, 2, 0}));
  CHECK(near(Float3{lights[3].inner_cone, lights[3].outer_cone, lights[3].range}, {0.2, 0.5, 7}));
}

}  // namespace
}  // namespace warpath::test
