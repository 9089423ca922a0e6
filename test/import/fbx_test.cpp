// Still FBX scenes.
#include "host/system/files.h"
#include "test/import/fbx_input.h"

namespace warpath::test {

TEST_CASE("FBX is read in metres with Y up") {
  CHECK(near(area_of(Fbx{}.read()), {0, 0, 0.5}));
  CHECK_THAT(warnings_of(Fbx{}.read()), Catch::Matchers::Equals(""));
  const auto axis = [](const char* name, int value) {
    return fmt::format("P: \"{}\", \"int\", \"\", \"\", {}\n", name, value);
  };
  const Fbx standing{.settings = Fbx::number("UnitScaleFactor", 1) + axis("UpAxis", 2) + axis("FrontAxis", 1) +
                                 axis("FrontAxisSign", -1)};
  CHECK(near(triangles_of(standing.read()).at(0)[2], {0, 0, -0.01}));
}

TEST_CASE("Text FBX may have a byte-order mark, and no decimal commas") {
  const std::string text = read_file(WARPATH_SEEDS "/fbx/text.fbx");
  CHECK(triangles_of(load({{"a.fbx", "\uFEFF" + text}})) == triangles_of(load({{"a.fbx", text}})));
  CHECK_THAT(refusal({{"a.fbx", text + "Vertices: *3 { a: 0,5,1,25,1 }\n"}}),
             says("Vertices has more than its 3 numbers"));
}

TEST_CASE("An FBX camera has its field of view from its angle or its lens") {
  const std::string aspect = Fbx::number("AspectWidth", 200) + Fbx::number("AspectHeight", 100);
  for (const std::string& lens :
       {Fbx::number("FieldOfView", 98.2132), Fbx::number("FilmWidth", 1) + Fbx::number("FocalLength", 10.9985)}) {
    Fbx file;
    file.add("Camera", 10, 0, Fbx::vector("Lcl Rotation", "0, 90, 0"), aspect + lens);
    const Camera camera = file.read().cameras.at(0);
    CHECK(near(share_of_width(camera, {0.57735, 0, -1}), 0.75));
    CHECK(near(camera.fov, 60, 1e-3));
  }
}

TEST_CASE("FBX lights are placed by nested nodes, although their names repeat") {
  Fbx file;
  const std::string raised = Fbx::vector("Lcl Translation", "0, 1, 0");
  file.add("Light", 10, 1, raised,
           Fbx::choice("LightType", 2) + Fbx::number("InnerAngle", 45) + Fbx::number("OuterAngle", 90));
  file.add("Light", 20, 10, raised, Fbx::number("Intensity", 100) + Fbx::choice("DecayType", 2));
  file.add("Light", 30, 0, raised, Fbx::choice("LightType", 3));
  const Scene scene = file.read();
  REQUIRE(scene.lights.size() == 2);
  CHECK((scene.lights[0].position == Float3{0, 2, 0} && scene.lights[0].intensity == Float3{1, 1, 1}));
  CHECK((scene.lights[1].position == Float3{0, 1, 0} && scene.lights[1].direction == Float3{0, -1, 0}));
  CHECK(near(Float2{scene.lights[1].inner_cone, scene.lights[1].outer_cone}, {0.3927, 0.7854}));
  CHECK_THAT(warnings_of(scene), says("is not a point"));
}

TEST_CASE("FBX materials map onto the one model, as each exporter means them") {
  Fbx file{.material = Fbx::vector("DiffuseColor", "1, 0.5, 0") + Fbx::vector("EmissiveColor", "1, 1, 1") +
                       Fbx::number("EmissiveFactor", 8) + Fbx::number("Opacity", 0.38) +
                       Fbx::vector("SpecularColor", "1, 1, 1") + Fbx::number("SpecularFactor", 0.25) +
                       Fbx::number("ShininessExponent", 30) + Fbx::number("ReflectionFactor", 0.75)};
  const Material phong = file.read().materials.at(0);
  CHECK((phong.base_color == Float3{1, 0.5, 0} && phong.emission == Float3{8, 8, 8} && phong.double_sided));
  CHECK(near(Float4{phong.alpha, phong.specular, phong.roughness, phong.metallic}, {0.38, 0.5, 0.5, 0}));
  file.creator = "Blender (stable FBX IO)";
  const Material blender = file.read().materials.at(0);
  CHECK(near(Float3{blender.specular, blender.roughness, blender.metallic}, {1, 1 - std::sqrt(0.3), 0.75}));
  for (const auto& [metalness, roughness] :
       {std::pair{"3dsMax|main|metalness", "3dsMax|main|roughness"}, {"Maya|metalness", "Maya|specularRoughness"}}) {
    const Material physical =
        Fbx{.material = Fbx::number(metalness, 0.25) + Fbx::number(roughness, 0.125)}.read().materials.at(0);
    CHECK(Float3{physical.metallic, physical.roughness, physical.specular} == Float3{0.25, 0.125, 1});
  }
}

TEST_CASE("An FBX texture may be embedded") {
  // The content is a TGA of one pixel, in base64.
  const Scene scene = Fbx{R"(Texture: 10, "Texture::", "" {
RelativeFilename: "C:\lost\a.tga"
}
Video: 11, "Video::", "Clip" {
RelativeFilename: "C:\lost\a.tga"
Content: , "AAACAAAAAAAAAAAAAQABABgAAQID"
}
)",
                          "C: \"OP\", 10, 3, \"DiffuseColor\"\nC: \"OO\", 11, 10\n"}
                          .read();
  CHECK(texels_of(scene, scene.materials.at(0).base_color_texture) == bytes({3, 2, 1, 255}));
}

TEST_CASE("An FBX skin follows its bone") {
  const std::string identity = "*16 { a: 1,0,0,0,0,1,0,0,0,0,1,0,0,0,0,1 }\n";
  Fbx file{R"(Deformer: 20, "Deformer::", "Skin" {
}
Deformer: 21, "SubDeformer::", "Cluster" {
Indexes: *3 { a: 0,1,2 }
Weights: *3 { a: 1,1,1 }
Transform: )" + identity +
               "TransformLink: " + identity + "}\n",
           "C: \"OO\", 20, 2\nC: \"OO\", 21, 20\nC: \"OO\", 10, 21\n"};
  file.add("LimbNode", 10, 0, Fbx::vector("Lcl Translation", "0, 0, 3"), "");
  file.objects = replaced(file.objects, "Thing", "Bone");
  CHECK(near(triangles_of(file.read()).at(0)[1], {1, 0, 3}));
}

TEST_CASE("Hidden FBX models are left out, with their children and their lights") {
  const std::string hidden = Fbx::number("Visibility", 0);
  Fbx file;
  file.add_copy(10, 0, hidden);
  file.add_copy(20, 10, "");
  file.add("Light", 30, 10, "", "");
  const Scene scene = file.read();
  CHECK((scene.instances.size() == 1 && scene.lights.empty()));
  CHECK_THAT(corrections_of(scene), says("hidden FBX nodes"));
  CHECK_THROWS_WITH(Fbx{.model = hidden}.read(), says("all its meshes are hidden"));
}

TEST_CASE("Of an FBX LOD group, only the finest level is drawn") {
  Fbx file{.parent_of_model = 10};
  file.add("LodGroup", 10, 0, "", "");
  file.add_copy(20, 10, Fbx::vector("Lcl Scaling", "2, 2, 2"));
  CHECK(near(area_of(file.read()), {0, 0, 0.5}));
}

TEST_CASE("An FBX model inherits its parent's scale as its InheritType says") {
  const auto corner = [](int type) {
    Fbx file{.model = Fbx::choice("InheritType", type) + Fbx::vector("Lcl Rotation", "0, 0, 90") +
                      Fbx::vector("Lcl Translation", "1, 0, 0"),
             .parent_of_model = 10};
    file.add("Null", 10, 0, Fbx::vector("Lcl Scaling", "2, 3, 1"), "");
    return triangles_of(file.read()).at(0)[1];
  };
  CHECK(near(corner(0), {2, 2, 0}));
  CHECK(near(corner(1), {2, 3, 0}));
  CHECK(near(corner(2), {2, 1, 0}));
}

TEST_CASE("An FBX pre-rotation counts unless it is inactive or serves only the limits") {
  const auto corner = [](const std::string& flags) {
    return triangles_of(Fbx{.model = Fbx::vector("PreRotation", "0, 0, 90") + flags}.read()).at(0)[1];
  };
  CHECK(near(corner(""), {0, 1, 0}));
  CHECK(near(corner(Fbx::choice("RotationActive", 0)), {1, 0, 0}));
  CHECK(near(corner(Fbx::choice("RotationActive", 1) + Fbx::choice("RotationSpaceForLimitOnly", 1)), {1, 0, 0}));
}

TEST_CASE("An FBX model far from the origin keeps its position") {
  const Fbx file{.model = Fbx::vector("Lcl Translation", "6000000.1, 0, 0")};
  CHECK(near(triangles_of(file.read()).at(0)[1], {6000001.1, 0, 0}, 1e-6));
}

TEST_CASE("FBX subdivision and NURBS surfaces, which are not drawn as such, are counted") {
  const Fbx file{
      "Geometry: 10, \"Geometry::\", \"NurbsSurface\" {\n}\nGeometry: 11, \"Geometry::\", \"Mesh\" {\nSmoothness: "
      "3\n}\n"};
  CHECK_THAT(warnings_of(file.read()), says("NURBS surfaces ignored: 1") && says("as their control meshes: 1"));
  CHECK_THAT(refusal({{"a.fbx", "Objects: {\nGeometry: 1, \"\", \"NurbsSurface\" {\n}\n}\n"}}), says("only NURBS"));
}

TEST_CASE("An FBX blend shape is applied with its weight") {
  const Scene scene = Fbx{R"(Deformer: 20, "Deformer::", "BlendShape" {
}
Deformer: 21, "SubDeformer::", "BlendShapeChannel" {
DeformPercent: 25
FullWeights: *1 { a: 100 }
}
Geometry: 22, "Geometry::", "Shape" {
Indexes: *1 { a: 1 }
Vertices: *3 { a: 0,0,4 }
}
)",
                          "C: \"OO\", 20, 2\nC: \"OO\", 21, 20\nC: \"OO\", 22, 21\n"}
                          .read();
  CHECK(near(triangles_of(scene).at(0)[1], {1, 0, 1}));
  CHECK(scene.warnings.empty());
}

// Vertex 1 is shared by a bone at rest and one that is turned a quarter about Z. The others have no bone.
TEST_CASE("An FBX skin is blended linearly or by dual quaternions, and a vertex with no bone follows its model") {
  const auto corners = [](const std::string& method) {
    Fbx file{.objects = "Deformer: 20, \"Deformer::\", \"Skin\" {\nSkinningType: \"" + method + "\"\n}\n",
             .connections = "C: \"OO\", 20, 2\n",
             .model = Fbx::vector("Lcl Translation", "0, 0, 5")};
    for (const int bone : {30, 40}) {
      file.objects += fmt::format(
          "Deformer: {0}, \"SubDeformer::\", \"Cluster\" {{\nIndexes: *1 {{ a: 1 }}\nWeights: *1 {{ a: 0.5 }}\n"
          "Transform: {1}\nTransformLink: {1}\n}}\n",
          bone + 5, "*16 { a: 1,0,0,0,0,1,0,0,0,0,1,0,0,0,0,1 }");
      file.connections += fmt::format("C: \"OO\", {0}, 20\nC: \"OO\", {1}, {0}\n", bone + 5, bone);
      file.add("LimbNode", bone, 0, Fbx::vector("Lcl Rotation", bone == 30 ? "0, 0, 0" : "0, 0, 90"), "");
    }
    return triangles_of(file.read()).at(0);
  };
  CHECK(near(corners("Linear")[1], {0.5, 0.5, 0}));
  CHECK(near(corners("DualQuaternion")[1], {0.70711, 0.70711, 0}));
  CHECK(near(corners("Linear")[2], {0, 1, 5}));
}

}  // namespace warpath::test
