// FBX, in its text form.
#include <fmt/format.h>

#include <warpath/animation.h>

#include "host/system/files.h"
#include "test/import/inputs.h"

namespace warpath::test {
namespace {

// Model 1 holds the triangle (0, 0, 0), (1, 0, 0), (0, 1, 0), as geometry 2, with material 3.
struct Fbx {
  std::string objects;
  std::string connections;
  std::string material;
  std::string creator = "hand";
  std::string settings = number("UnitScaleFactor", 100);
  std::string model;  // the properties of model 1
  int parent_of_model = 0;

  static std::string number(const std::string& name, double value) {
    return fmt::format("P: \"{}\", \"double\", \"\", \"\", {}\n", name, value);
  }
  static std::string choice(const std::string& name, int value) {
    return fmt::format("P: \"{}\", \"enum\", \"\", \"\", {}\n", name, value);
  }
  static std::string vector(const std::string& name, const std::string& values) {
    return fmt::format("P: \"{}\", \"Vector3D\", \"\", \"\", {}\n", name, values);
  }
  static std::string properties(const std::string& lines) { return "Properties70: {\n" + lines + "}\n"; }

  // A model named "Thing", with attribute id + 1.
  void add(const std::string& kind, int id, int parent, const std::string& placement, const std::string& values) {
    objects += fmt::format(
        "Model: {0}, \"Model::Thing\", \"{1}\" {{\n{2}}}\nNodeAttribute: {3}, \"NodeAttribute::\", \"{1}\" {{\n{4}}}\n",
        id, kind, properties(placement), id + 1, properties(values));
    connections += fmt::format("C: \"OO\", {0}, {1}\nC: \"OO\", {2}, {0}\n", id, parent, id + 1);
  }

  // Another model of the triangle.
  void add_copy(int id, int parent, const std::string& placement) {
    objects += fmt::format("Model: {0}, \"Model::Copy{0}\", \"Mesh\" {{\n{1}}}\n", id, properties(placement));
    connections += fmt::format("C: \"OO\", {0}, {1}\nC: \"OO\", 2, {0}\nC: \"OO\", 3, {0}\n", id, parent);
  }

  // Gives a property a curve from 0 to `last` over the two seconds of the take "walk". `key` describes its first key.
  void animate(int object, const std::string& property, const std::string& component, double last,
               const std::string& key = "") {
    if (objects.find("AnimationStack") == std::string::npos) {
      objects += R"(AnimationStack: 100, "AnimStack::walk", "" {
Properties70: { P: "LocalStop", "KTime", "Time", "", 92372316000 }
}
AnimationLayer: 101, "AnimLayer::base", "" { }
)";
      connections += "C: \"OO\", 101, 100\n";
    }
    const std::size_t id = 1000 + objects.size();
    objects += fmt::format(R"(AnimationCurveNode: {}, "AnimCurveNode::", "" {{ }}
AnimationCurve: {}, "AnimCurve::", "" {{
KeyTime: *2 {{ a: 0,92372316000 }}
KeyValueFloat: *2 {{ a: 0,{} }}
{}}}
)",
                           id, id + 1, last, key);
    connections += fmt::format("C: \"OO\", {0}, 101\nC: \"OP\", {0}, {2}, \"{3}\"\nC: \"OP\", {1}, {0}, \"d|{4}\"\n",
                               id, id + 1, object, property, component);
  }

  Scene at(double time) const { return scene_at(read({.animation = "walk"}), time); }

  Scene read(const LoadOptions& options = {}) const {
    return load({{"a.fbx", "; FBX 7.4.0 project file\nFBXHeaderExtension: {\nFBXVersion: 7400\nCreator: \"" + creator +
                               "\"\n}\nGlobalSettings: {\n" + properties(settings) + R"(}
Objects: {
Model: 1, "Model::Thing", "Mesh" {
)" + properties(model) + R"(}
Geometry: 2, "Geometry::", "Mesh" {
Vertices: *9 { a: 0,0,0,1,0,0,0,1,0 }
PolygonVertexIndex: *3 { a: 0,1,-3 }
LayerElementMaterial: 0 {
MappingInformationType: "AllSame"
ReferenceInformationType: "IndexToDirect"
Materials: *1 { a: 0 }
}
Layer: 0 {
LayerElement: {
Type: "LayerElementMaterial"
TypedIndex: 0
}
}
}
Material: 3, "Material::paint", "" {
ShadingModel: "phong"
)" + properties(material) + "}\n" +
                               objects + "}\nConnections: {\nC: \"OO\", 1, " + std::to_string(parent_of_model) +
                               "\nC: \"OO\", 2, 1\nC: \"OO\", 3, 1\n" + connections + "}\n"}},
                options);
  }
};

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

TEST_CASE("An FBX take moves a model and the camera below it, in metres and seconds") {
  Fbx file{.settings = Fbx::number("UnitScaleFactor", 1)};
  file.add("Camera", 10, 1, "", "");
  file.animate(1, "Lcl Translation", "X", 400);
  file.objects.insert(0, "AnimationStack: 20, \"AnimStack::empty\", \"\" { }\n");
  const AnimationClip clip = file.read().clips.at(0);
  CHECK((clip.name == "walk" && near(clip.duration, 2)));
  const Scene scene = file.at(0.5);
  CHECK(near(triangles_of(scene).at(0)[1], {1.01, 0, 0}));
  CHECK(near(scene.cameras.at(0).eye, {1, 0, 0}));
}

TEST_CASE("An FBX take with no LocalStop has the range of its entry in Takes, or ends at its last key") {
  Fbx file;
  file.animate(1, "Lcl Translation", "X", 4);
  file.objects = replaced(file.objects, R"("LocalStop", "KTime", "Time", "", 92372316000)",
                          R"("LocalStart", "KTime", "Time", "", 23093079000)");
  CHECK(near(file.read().clips.at(0).duration, 1.5));
  CHECK(near(triangles_of(file.at(0)).at(0)[0][0], 1));

  // This ends the section of connections, whose closing brace then ends this one.
  file.connections += R"(}
Takes: {
Current: "walk"
Take: "run" {
LocalTime: 0,46186158000
}
Take: "walk" {
FileName: "walk.tak"
LocalTime: 46186158000,69279237000
}
)";
  CHECK(near(file.read().clips.at(0).duration, 0.5));
  CHECK(near(triangles_of(file.at(0.25)).at(0)[0][0], 2.5));
}

TEST_CASE("An FBX curve is a step, or a cubic with its slopes and weights") {
  const auto x_at = [](double time, int flags, const std::string& data = "0,0,0,0") {
    Fbx file;
    file.animate(
        1, "Lcl Translation", "X", 4,
        fmt::format("KeyAttrFlags: *1 {{ a: {} }}\nKeyAttrDataFloat: *4 {{ a: {} }}\nKeyAttrRefCount: *1 {{ a: 2 }}\n",
                    flags, data));
    return triangles_of(file.at(time)).at(0)[0][0];
  };
  CHECK(x_at(1.999, 0x2) == 0);
  CHECK(x_at(2, 0x2) == 4);
  CHECK(x_at(0.001, 0x102) == 4);
  CHECK(near(x_at(0.5, 0x8), 0.625));
  CHECK(near(x_at(1, 0x8, "1065353216,0,0,0"), 2.25));  // the bits of a slope of 1
  CHECK(near(x_at(1, 0x8, "1.5,0,0,0"), 2.375));
  // With weights of 1 and 0, the curve's middle is at seven eighths of its time.
  CHECK(near(x_at(1.75, 0x3000008, "0,0,9999,0"), 2));
}

// A model's X at that time. Its curve has these values at 0, 0.5 and 1 seconds of the take's two, and then `records`.
double fbx_curve_at(double time, const std::string& values, const std::string& records) {
  Fbx file;
  file.animate(1, "Lcl Translation", "X", 9, records);
  file.objects = replaced(file.objects, "*2 { a: 0,92372316000 }", "*3 { a: 0,23093079000,46186158000 }");
  file.objects = replaced(file.objects, "*2 { a: 0,9 }", "*3 { a: " + values + " }");
  return triangles_of(file.at(time)).at(0)[0][0];
}

TEST_CASE("The automatic tangents of an FBX curve come from the neighbouring keys") {
  const auto x_at = [](double time, int flags, const std::string& values, const std::string& data = "0,0,0,0") {
    return fbx_curve_at(
        time, values,
        fmt::format("KeyAttrFlags: *1 {{ a: {} }}\nKeyAttrDataFloat: *4 {{ a: {} }}\nKeyAttrRefCount: *1 {{ a: 3 }}\n",
                    flags, data));
  };
  CHECK(near(x_at(0.1, 0x2108, "0,1,2"), 0.2));                  // a spline through a line is that line
  CHECK(near(x_at(0.25, 0x2108, "0,1,4"), 0.375));               // the slopes are 2 and 4
  CHECK(near(x_at(0.25, 0x3108, "0,1,1"), 0.625));               // clamped: 2 and 0
  CHECK(near(x_at(0.25, 0x6108, "0,1,20"), 0.125));              // no overshoot: 0, and 6 in place of 20
  CHECK(near(x_at(0.25, 0x208, "0,1,4", "0.5,0,0,0"), 0.4375));  // a tension of 0.5: 1 and 2
}

TEST_CASE("An FBX curve goes on past its last key as its extrapolation says") {
  const auto x_at = [](double time, char type, int repeats = -1) {
    return fbx_curve_at(time, "0,1,4",
                        fmt::format("Post-Extrapolation: {{\nType: {}\nRepetition: {}\n}}\n", type, repeats));
  };
  CHECK(near(x_at(1.25, 'C'), 4));
  CHECK(near(x_at(1.25, 'K'), 5.5));
  CHECK(near(x_at(1.25, 'R'), 0.5));
  CHECK(near(x_at(1.25, 'M'), 2.5));
  CHECK(near(x_at(1.25, 'A'), 4.5));
  CHECK(near(x_at(1.25, 'A', 0), 4));
}

TEST_CASE("An FBX layer adds its rotation as a quaternion, by a weight that may have keys") {
  Fbx file{.model = Fbx::vector("Lcl Rotation", "90, 0, 0")};
  file.animate(1, "Lcl Translation", "X", 0);
  const std::size_t base = file.connections.size();
  file.objects += "AnimationLayer: 102, \"AnimLayer::turn\", \"\" { }\n";
  file.animate(1, "Lcl Rotation", "Z", 360);
  file.animate(102, "Weight", "Weight", 200);
  file.connections = file.connections.substr(0, base) + replaced(file.connections.substr(base), ", 101\n", ", 102\n") +
                     "C: \"OO\", 102, 100\n";
  // Half of a quarter turn about the model's own Z, which lies along -Y.
  CHECK(near(triangles_of(file.at(0.5)).at(0)[1], {0.70711, 0, 0.70711}));
}

TEST_CASE("An FBX model turns about its pivot, by more than half a turn between two keys") {
  Fbx file{.model = Fbx::vector("RotationPivot", "1, 0, 0")};
  file.animate(1, "Lcl Rotation", "Z", 360);
  CHECK(near(triangles_of(file.at(0.5)).at(0)[0], {1, -1, 0}));
}

TEST_CASE("An animated FBX model inherits its parent's scale as its InheritType says") {
  const auto corner = [](int type) {
    Fbx file{.model = Fbx::choice("InheritType", type) + Fbx::vector("Lcl Rotation", "0, 0, 90") +
                      Fbx::vector("Lcl Translation", "1, 0, 0"),
             .parent_of_model = 10};
    file.add("Null", 10, 0, Fbx::vector("Lcl Scaling", "1, 3, 1"), "");
    file.animate(10, "Lcl Scaling", "X", 4);
    return triangles_of(file.at(1)).at(0)[1];
  };
  CHECK(near(corner(0), {2, 2, 0}));
  CHECK(near(corner(1), {2, 3, 0}));
  CHECK(near(corner(2), {2, 1, 0}));
}

TEST_CASE("An FBX take passes through in-between shapes and moves a skin, and other keys get a warning") {
  Fbx file{R"(Deformer: 20, "Deformer::", "BlendShape" { }
Deformer: 21, "SubDeformer::", "BlendShapeChannel" {
FullWeights: *2 { a: 50,100 }
}
Geometry: 22, "Geometry::", "Shape" {
Indexes: *1 { a: 1 }
Vertices: *3 { a: 0,0,4 }
}
Geometry: 23, "Geometry::", "Shape" {
Indexes: *1 { a: 1 }
Vertices: *3 { a: 2,0,0 }
}
Deformer: 24, "Deformer::", "Skin" { }
Deformer: 25, "SubDeformer::", "Cluster" {
Indexes: *1 { a: 1 }
Weights: *1 { a: 1 }
Transform: *16 { a: 1,0,0,0,0,1,0,0,0,0,1,0,0,10,0,1 }
TransformLink: *16 { a: 1,0,0,0,0,1,0,0,0,0,1,0,0,0,0,1 }
}
)"};
  for (const auto& [source, destination] :
       {std::pair(20, 2), {21, 20}, {22, 21}, {23, 21}, {24, 2}, {25, 24}, {30, 25}})
    file.connections += fmt::format("C: \"OO\", {}, {}\n", source, destination);
  file.add("LimbNode", 30, 0, "", "");
  file.animate(21, "DeformPercent", "DeformPercent", 100);
  file.animate(30, "Lcl Translation", "Y", 4);
  file.animate(1, "Lcl Translation", "Z", 8);
  CHECK(near(triangles_of(file.at(0.5)).at(0)[1], {1, 11, 2}));
  CHECK(near(triangles_of(file.at(1.5)).at(0)[1], {2, 13, 2}));
  CHECK(near(triangles_of(file.at(1.5)).at(0)[2], {0, 1, 6}));
  file.animate(1, "Visibility", "Visibility", 1);
  CHECK_THAT(warnings_of(file.at(0)), says("the keys of Visibility are ignored"));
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

}  // namespace
}  // namespace warpath::test
