// DAE.
#include <algorithm>

#include <fmt/format.h>

#include <warpath/animation.h>

#include "test/import/inputs.h"

namespace warpath::test {
namespace {

// The triangle (0, 0, 0), (1, 0, 0), (0, 1, 0) lies in the library node "part".
struct Collada {
  std::string nodes = R"(<node><instance_node url="#part"/></node>)";
  std::string libraries;
  std::string shader = "<lambert><diffuse><color>0.5 0.25 0 1</color></diffuse></lambert>";
  std::string asset;

  Files files() const {
    const std::string text = R"(<?xml version="1.0"?>
<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1"><asset>)" +
                             asset + R"(</asset>
<library_images><image id="image"><init_from>a%20b.png</init_from></image></library_images>
<library_effects><effect id="effect"><profile_COMMON><technique sid="common">)" +
                             shader + R"(</technique>
</profile_COMMON></effect></library_effects>
<library_materials><material id="paint"><instance_effect url="#effect"/></material></library_materials>
<library_geometries><geometry id="shape"><mesh>
<source id="places"><float_array id="numbers" count="9">0 0 0 1 0 0 0 1 0</float_array><technique_common>
<accessor source="#numbers" count="3" stride="3"><param name="X" type="float"/><param name="Y" type="float"/>
<param name="Z" type="float"/></accessor></technique_common></source>
<vertices id="corners"><input semantic="POSITION" source="#places"/></vertices>
<triangles count="1" material="slot"><input semantic="VERTEX" source="#corners" offset="0"/>
<input semantic="TEXCOORD" source="#places" offset="0" set="1"/><p>0 1 2</p></triangles>
</mesh></geometry></library_geometries>
<library_nodes><node id="part"><instance_geometry url="#shape"><bind_material><technique_common>
<instance_material symbol="slot" target="#paint">
<bind_vertex_input semantic="CHANNEL1" input_semantic="TEXCOORD" input_set="1"/></instance_material>
</technique_common></bind_material></instance_geometry></node></library_nodes>)" +
                             libraries + R"(<library_visual_scenes><visual_scene id="stage">)" + nodes +
                             R"(</visual_scene></library_visual_scenes>
<scene><instance_visual_scene url="#stage"/></scene></COLLADA>)";
    return {{"a.dae", text}, {"a b.png", png("rgba")}};
  }
};

// A <source> of one number or word for each key.
std::string collada_source(const std::string& id, const std::string& words, const char* array = "float_array") {
  return fmt::format(R"(<source id="{0}"><{1} id="{0}-array" count="{2}">{3}</{1}><technique_common>
<accessor source="#{0}-array" count="{2}"><param name="X" type="float"/></accessor></technique_common></source>)",
                     id, array, std::ranges::count(words, ' ') + 1, words);
}

struct ColladaChannel {
  std::string target, times, values;
  std::string kinds = "LINEAR LINEAR";
  std::string in_tangents, out_tangents;

  std::string xml(const std::string& id) const {
    std::string sources;
    std::string inputs;
    const auto add = [&](const std::string& semantic, const std::string& words, const char* array) {
      if (words.empty()) return;
      sources += collada_source(id + semantic, words, array);
      inputs += fmt::format(R"(<input semantic="{1}" source="#{0}{1}"/>)", id, semantic);
    };
    add("INPUT", times, "float_array");
    add("OUTPUT", values, "float_array");
    add("INTERPOLATION", kinds, "Name_array");
    add("IN_TANGENT", in_tangents, "float_array");
    add("OUT_TANGENT", out_tangents, "float_array");
    return fmt::format(R"(<animation id="{0}">{1}<sampler id="{0}-keys">{2}</sampler>
<channel source="#{0}-keys" target="{3}"/></animation>)",
                       id, sources, inputs, target);
  }
};

// It moves the node "arm" along X, from 0 at time 0.
std::string collada_slide(const std::string& id, double seconds, double distance) {
  return ColladaChannel{"arm/place.X", fmt::format("0 {}", seconds), fmt::format("0 {}", distance)}.xml(id);
}

// The triangle lies in the node "arm", under these transforms. The animations are "a0", "a1" and so on.
Collada collada_arm(const std::string& transforms, const std::vector<ColladaChannel>& channels) {
  Collada file{.nodes = R"(<node id="arm">)" + transforms + R"(<instance_node url="#part"/></node>)"};
  for (std::size_t i = 0; i < channels.size(); ++i) file.libraries += channels[i].xml(fmt::format("a{}", i));
  file.libraries = "<library_animations>" + file.libraries + "</library_animations>";
  return file;
}

Scene collada_at(const Collada& file, double time) { return scene_at(load(file.files(), {.animation = ""}), time); }

const std::string collada_place = R"(<translate sid="place">0 0 0</translate>)";

TEST_CASE("A DAE file's animations are one clip, unless it defines clips") {
  Collada file{.nodes = R"(<node id="arm"><translate sid="place">0 2 0</translate><instance_node url="#part"/></node>)",
               .libraries = "<library_animations>" + collada_slide("slow", 4, 8) + "</library_animations>"};
  CHECK(load(file.files()).clips.at(0).duration == 4);
  CHECK(near(triangles_of(scene_at(load(file.files(), {.animation = ""}), 1)).at(0)[0], {2, 2, 0}));

  file.libraries = "<library_animations>" + collada_slide("slow", 4, 8) + collada_slide("fast", 2, -8) +
                   R"(</library_animations><library_animation_clips>
<animation_clip id="walk"><instance_animation url="#slow"/></animation_clip>
<animation_clip id="run"><instance_animation url="#fast"/></animation_clip></library_animation_clips>)";
  const AnimationClip second = load(file.files()).clips.at(1);
  CHECK((second.name == "run" && second.duration == 2));
  CHECK(near(triangles_of(scene_at(load(file.files(), {.animation = "run"}), 1)).at(0)[0], {-4, 2, 0}));
}

TEST_CASE("A DAE clip is the part of its animations between its start and its end") {
  Collada file = collada_arm(collada_place, {{"arm/place.X", "0 4", "0 8"}});
  file.libraries += R"(<library_animation_clips><animation_clip id="walk" start="1" end="3">
<instance_animation url="#a0"/></animation_clip></library_animation_clips>)";
  CHECK(load(file.files()).clips.at(0).duration == 2);
  for (const auto& [time, x] : {std::pair(0.0, 2.0), {1, 4}, {9, 6}})
    CHECK(near(triangles_of(collada_at(file, time)).at(0)[0], {x, 0, 0}));
}

TEST_CASE("Every DAE channel of a node counts, and it turns about its pivot by more than half a turn") {
  Collada file =
      collada_arm(collada_place + R"(<rotate sid="turn">0 0 1 0</rotate><translate>-1 0 0</translate>)",
                  {{"arm/place.X", "0 4", "0 8"}, {"arm/place(2)", "0 2", "0 6"}, {"arm/turn.ANGLE", "0 4", "0 360"}});
  file.asset = R"(<unit meter="0.5"/>)";
  file.nodes += R"(<node><translate>0 10 0</translate><instance_node url="#arm"/></node>)";
  const std::vector<Corners> triangles = triangles_of(collada_at(file, 1));
  CHECK(near(triangles.at(0)[0], {1, -0.5, 1.5}));
  CHECK(near(triangles.at(1)[0], {1, 4.5, 1.5}));
}

TEST_CASE("A DAE curve is a step, or a Bézier or Hermite cubic") {
  const auto x_at = [](double time, const std::string& kinds, const std::string& in = "", const std::string& out = "") {
    const Collada file = collada_arm(collada_place, {{"arm/place.X", "0 3", "0 4", kinds, in, out}});
    return triangles_of(collada_at(file, time)).at(0)[0][0];
  };
  CHECK(x_at(2.999, "STEP STEP") == 0);
  CHECK(x_at(2.99999, "STEP STEP") == 4);
  CHECK(near(x_at(0.75, "BEZIER BEZIER", "-1 0 2 4", "1 0 4 4"), 0.625));
  CHECK(near(x_at(0.75, "BEZIER BEZIER", "0 4", "0 4"), 0.625));
  CHECK(near(x_at(1.5, "HERMITE HERMITE", "0 0", "8 0"), 3));
  CHECK(near(x_at(0.75, "BEZIER BEZIER"), 1));  // with no tangents
}

TEST_CASE("A DAE matrix with keys turns along its arc, even if it is flat") {
  const Collada file =
      collada_arm(R"(<matrix sid="all">1 0 0 0 0 1 0 0 0 0 1 0 0 0 0 1</matrix>)",
                  {{"arm/all", "0 2", "1 0 0 0 0 1 0 0 0 0 0 0 0 0 0 1 0 -1 0 0 1 0 0 0 0 0 0 6 0 0 0 1"}});
  CHECK(near(triangles_of(collada_at(file, 1)).at(0)[1], {0.70711, 0.70711, 3}));
}

TEST_CASE("DAE keys that are unsorted, do not match or change something else get a warning") {
  const auto check = [](const ColladaChannel& channel, const char* warning, double x) {
    const Scene scene = collada_at(collada_arm(collada_place, {channel}), 1);
    CHECK_THAT(warnings_of(scene), says(warning));
    CHECK(near(triangles_of(scene).at(0)[0], {x, 0, 0}));
  };
  check({"arm/place.X", "2 0", "6 2"}, "out of order", 4);
  check({"arm/place.X", "0 1 2", "2 nan 6"}, "not finite", 4);
  check({"arm/place.X", "0 2", "1 2 3"}, "do not match", 0);
  check({"eye/xfov", "0 2", "20 40"}, "the keys of eye/xfov are ignored", 0);
}

TEST_CASE("A DAE morph has its weights at rest, or those of its keys") {
  const std::string text = Collada{}.files()[0].second;
  const std::size_t start = text.find("<library_geometries>");
  std::string target = text.substr(start, text.find("<library_nodes>") - start);
  for (const char* id : {"shape", "places", "numbers", "corners"})
    target = replaced(target, id, fmt::format("{}2", id));
  Collada file = collada_arm("", {{"weights(0)", "0 2", "0 1"}});
  file.libraries += replaced(target, "0 0 0 1 0 0 0 1 0", "0 0 0 5 0 0 0 1 0") +
                    R"(<library_controllers><controller id="smile"><morph source="#shape">)" +
                    collada_source("targets", "shape2", "IDREF_array") + collada_source("weights", "0.25") +
                    R"(<targets><input semantic="MORPH_TARGET" source="#targets"/>
<input semantic="MORPH_WEIGHT" source="#weights"/></targets></morph></controller></library_controllers>)";
  // Blender instantiates the geometry, and other programs the controller.
  for (const char* nodes :
       {R"(<node><instance_node url="#part"/></node>)", R"(<node><instance_controller url="#smile"/></node>)"}) {
    file.nodes = nodes;
    const std::vector<Corners> still = triangles_of(load(file.files()));
    REQUIRE(still.size() == 1);
    CHECK(near(still[0][1], {2, 0, 0}));
    CHECK(near(triangles_of(collada_at(file, 1)).at(0)[1], {3, 0, 0}));
  }
}

TEST_CASE("A DAE skin needs no bind shape matrix") {
  const Collada file{
      .nodes = R"(<node id="bone"><translate>0 0 7</translate></node><node><instance_controller url="#rig"/></node>)",
      .libraries = R"(<library_controllers><controller id="rig"><skin source="#shape">)" +
                   collada_source("joints", "bone", "Name_array") + collada_source("weights", "1") + R"(
<source id="binds"><float_array id="matrices" count="16">1 0 0 0 0 1 0 0 0 0 1 0 0 0 0 1</float_array><technique_common>
<accessor source="#matrices" count="1" stride="16"><param name="TRANSFORM" type="float4x4"/></accessor>
</technique_common></source>
<joints><input semantic="JOINT" source="#joints"/><input semantic="INV_BIND_MATRIX" source="#binds"/></joints>
<vertex_weights count="3"><input semantic="JOINT" source="#joints" offset="0"/>
<input semantic="WEIGHT" source="#weights" offset="1"/><vcount>1 1 1</vcount><v>0 0 0 0 0 0</v></vertex_weights>
</skin></controller></library_controllers>)"};
  CHECK(near(triangles_of(load(file.files())).at(0)[1], {1, 0, 7}));
}

Camera collada_camera(const std::string& lens) {
  Collada file{.libraries = R"(<library_cameras><camera id="eye"><optics><technique_common>)" + lens +
                            "</technique_common></optics></camera></library_cameras>"};
  file.nodes += R"(<node><instance_camera url="#eye"/></node>)";
  return load(file.files()).cameras.at(0);
}

TEST_CASE("DAE nodes share their mesh, in metres with Y up") {
  const Scene scene = load(Collada{.nodes = R"(<node><translate>0 0 10</translate><instance_node url="#part"/>
                                     <node><scale>3 1 1</scale><instance_node url="#part"/></node></node>)",
                                   .asset = R"(<unit meter="0.5"/><up_axis>Z_UP</up_axis>)"}
                               .files());
  CHECK(scene.meshes.size() == 1);
  REQUIRE(scene.instances.size() == 2);
  CHECK(near(triangles_of(scene)[0][1], {1.5, 5, 0}));
  CHECK(near(triangles_of(scene)[1][2], {0, 5, -0.5}));
  CHECK(scene.warnings.empty());
}

TEST_CASE("A DAE camera has its field of view from any two of its three values") {
  const std::string width = "<xfov>98.2132</xfov>";
  const std::string height = "<yfov>60</yfov>";
  const std::string aspect = "<aspect_ratio>2</aspect_ratio>";
  for (const std::string& lens : {width + height, width + aspect, height + aspect}) {
    CHECK(near(share_of_width(collada_camera("<perspective>" + lens + "</perspective>"), {0.57735, 0, -1}), 0.75));
  }
  CHECK(near(share_of_width(collada_camera("<perspective>" + width + "</perspective>"), {0.57735, 0, -1}), 0.75));
  const Camera upright = collada_camera("<perspective>" + height + "</perspective>");
  CHECK((near(upright.fov, 60) && upright.aspect == 0));
  CHECK(collada_camera("<orthographic><xmag>6</xmag>" + aspect + "</orthographic>").orthographic_height == 6);
}

TEST_CASE("DAE lights are placed by nested nodes, although their names repeat") {
  Collada file{.libraries = R"(<library_lights>
      <light id="bulb"><technique_common><point><color>1 1 1</color><quadratic_attenuation>1</quadratic_attenuation></point>
      </technique_common></light>
      <light id="cone"><technique_common><spot><color>4 2 0</color><falloff_angle>90</falloff_angle></spot></technique_common></light>
      <light id="fill"><technique_common><ambient><color>1 1 1</color></ambient></technique_common></light></library_lights>)"};
  file.nodes +=
      R"(<node id="lamp"><translate>0 1 0</translate><instance_light url="#bulb"/><instance_light url="#fill"/>
      <node id="lamp"><translate>0 1 0</translate><instance_light url="#bulb"/></node></node>
      <node><rotate>1 0 0 -90</rotate><instance_light url="#cone"/></node>)";
  const Scene scene = load(file.files());
  REQUIRE(scene.lights.size() == 3);
  CHECK((scene.lights[0].position == Float3{0, 2, 0} && scene.lights[0].intensity == Float3{1, 1, 1}));
  CHECK(scene.lights[1].position == Float3{0, 1, 0});
  CHECK(near(scene.lights[2].direction, {0, -1, 0}));
  CHECK(near(Float2{scene.lights[2].outer_cone, scene.lights[2].intensity[0]}, {0.7854, 4}));
  CHECK_THAT(warnings_of(scene), says("\"fill\" is not a point") && says("\"cone\" falls off") && !says("bulb"));
}

TEST_CASE("DAE materials map onto the one model") {
  const auto material_of = [](const std::string& shader) {
    return load(Collada{.shader = shader}.files()).materials.at(0);
  };
  const Material matte = load(Collada{}.files()).materials.at(0);
  CHECK((matte.base_color == Float3{0.5, 0.25, 0} && matte.specular == 0 && matte.metallic == 0));
  CHECK(material_of("<phong/>").specular == 0);
  const Material glossy = material_of(R"(<blinn><specular><color>0.25 0.25 0.25 1</color></specular>
      <shininess><float>30</float></shininess><transparent opaque="A_ONE"><color>0 0 0 0.38</color></transparent></blinn>)");
  CHECK(near(Float3{glossy.specular, glossy.roughness, glossy.alpha}, {0.5, 0.5, 0.38}));
  CHECK(material_of("<phong><transparency><float>0</float></transparency></phong>").alpha == 1);
  const Material lamp = material_of("<constant><emission><color>8 8 8 1</color></emission></constant>");
  CHECK((lamp.emission == Float3{8, 8, 8} && lamp.double_sided && lamp.base_color == Float3{}));

  const Scene scene =
      load(Collada{.shader = R"(<lambert><diffuse><texture texture="image" texcoord="CHANNEL1"/></diffuse></lambert>)"}
               .files());
  CHECK(texels_of(scene, scene.materials.at(0).base_color_texture) == "rgba");
  CHECK(scene.materials.at(0).base_color == Float3{1, 1, 1});
  CHECK(first_primitive(scene).uvs[0].at(vertex_at(scene, {1, 0, 0})) == Float2{1, 1});
}

TEST_CASE("A DAE with a cycle, too many nodes or no mesh is refused") {
  const auto refusal_of = [](const std::string& nodes) { return refusal(Collada{.nodes = nodes}.files()); };
  CHECK_THAT(refusal_of(R"(<node id="ring"><node><instance_node url="#ring"/></node></node>)"), says("cycle"));
  CHECK_THAT(refusal_of("<node><node/></node>"), says("no triangles"));
  std::string doubling;
  for (int i = 0; i < 40; ++i) {
    doubling +=
        fmt::format(R"(<node id="n{0}"><instance_node url="#n{1}"/><instance_node url="#n{1}"/></node>)", i, i + 1);
  }
  CHECK_THAT(refusal_of(doubling), says("nodes are past the limit"));
  const std::string levels(100000, '.');
  CHECK_THAT(refusal_of(replaced(levels, ".", "<node>") + replaced(levels, ".", "</node>")), says("nested nodes"));
  const std::string text = Collada{}.files()[0].second;
  CHECK_THAT(refusal({{"a.dae", text.substr(0, 900)}}), says("truncated"));
  CHECK_THAT(refusal({{"a.dae", utf16(text)}}), says("UTF-16"));
}

}  // namespace
TEST_CASE("A DAE accessor that is longer than its array is refused only if its end is used") {
  const auto edited = [](const std::string& from, const std::string& to) {
    Files files = Collada{}.files();
    std::string& text = files.front().second;
    text.replace(text.find(from), from.size(), to);
    return files;
  };
  CHECK(triangles_of(load(edited(R"(count="3" stride)", R"(count="5" stride)"))).size() == 1);
  CHECK_THROWS_WITH(load(edited(R"(count="9")", "")), says("a.dae"));
  CHECK_THROWS_WITH(load(edited(R"(stride="3")", R"(stride="300")")), says("a.dae"));
  CHECK_THROWS_WITH(load(edited(R"(stride="3")", R"(stride="3" offset="-9")")), says("a.dae"));
}

}  // namespace warpath::test
