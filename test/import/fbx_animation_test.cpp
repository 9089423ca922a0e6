// FBX's takes, curves and layers.
#include "test/import/fbx_input.h"

namespace warpath::test {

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

}  // namespace warpath::test
