// Writing small FBX files, in their text form.
#pragma once

#include <fmt/format.h>

#include <warpath/animation.h>

#include "test/import/inputs.h"

namespace warpath::test {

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

}  // namespace warpath::test
