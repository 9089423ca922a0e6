// A scene as read from a file or built by hand: plain values, with glTF 2.0's conventions.
//
// Space is right-handed with +Y up. Colours are linear Rec. 709. Texture coordinates start at an image's top left.
// A triangle's front is the side from which its corners run anticlockwise, before its instance's transform.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <warpath/bitmap.h>

namespace warpath {

using Float2 = std::array<float, 2>;
using Float3 = std::array<float, 3>;
using Float4 = std::array<float, 4>;
using Double3 = std::array<double, 3>;

// An affine map: the top three rows of a 4x4 matrix that multiplies column vectors.
struct Transform {
  std::array<std::array<double, 4>, 3> rows{{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}};
};

enum class Wrap { repeat, clamp, mirror };

// One use of a bitmap. The slot that holds it decides whether integer texels are sRGB or linear.
struct Texture {
  std::uint32_t bitmap = 0;  // in Scene::bitmaps
  Wrap wrap_u = Wrap::repeat;
  Wrap wrap_v = Wrap::repeat;
  bool nearest = false;
  std::uint32_t uv_set = 0;                             // 0 or 1
  std::array<float, 6> uv_transform{1, 0, 0, 0, 1, 0};  // two rows, applied to (u, v, 1)
};

// Values on a regular grid that fills the unit cube, with voxel i's centre at (i + 0.5) / size. They are interpolated
// trilinearly, and the outermost ones hold up to the cube's faces.
struct VoxelGrid {
  static constexpr std::uint64_t max_voxels = std::uint64_t{1} << 30;

  std::array<std::uint32_t, 3> size{0, 0, 0};
  std::uint32_t channels = 1;  // 1, or 3 for RGB
  std::vector<float> values;   // indexed [z][y][x][channel]; none is negative
};

// A participating medium. A grid multiplies its factor.
struct Medium {
  std::string name;
  Float3 extinction{1, 1, 1};  // for each world unit
  Float3 albedo{1, 1, 1};      // the share of the extinction that is scattering
  Float3 emission{0, 0, 0};    // radiance; the light that is added per unit of length is this times the absorption
  float anisotropy = 0;        // Henyey and Greenstein's g, between -1 and 1

  // Places the unit cube in the world. Outside it, the medium is clear. Grids need it.
  std::optional<Transform> box;
  std::optional<VoxelGrid> extinction_grid, albedo_grid, emission_grid;

  // For a random walk beneath a surface: its scattering events sample no light, and are not counted as bounces.
  bool subsurface = false;
};

// Indices in Scene::media, on the two sides of a surface. An absent one is a vacuum.
struct MediumInterface {
  std::optional<std::uint32_t> inside;   // behind the triangles
  std::optional<std::uint32_t> outside;  // in front of them
};

enum class AlphaMode { opaque, mask, blend };

// glTF's material with its extensions. A texture multiplies its factor, from the channels named beside it.
struct Material {
  std::string name;

  Float3 base_color{1, 1, 1};
  float alpha = 1;
  std::optional<Texture> base_color_texture;  // sRGB RGB, and A for alpha
  AlphaMode alpha_mode = AlphaMode::opaque;
  float alpha_cutoff = 0.5F;

  float metallic = 1;
  float roughness = 1;
  std::optional<Texture> metallic_roughness_texture;  // G roughness, B metallic

  std::optional<Texture> normal_texture;  // RGB, tangent space, green up
  float normal_scale = 1;

  Float3 emission{0, 0, 0};                 // radiance: factor x strength
  std::optional<Texture> emission_texture;  // sRGB RGB
  bool double_sided = false;                // whether the back emits; both sides always reflect
  bool unlit = false;                       // shows its base colour and reflects nothing

  float ior = 1.5F;  // 0 stands for infinity, as in KHR_materials_ior
  float specular = 1;
  Float3 specular_color{1, 1, 1};
  std::optional<Texture> specular_texture;        // A
  std::optional<Texture> specular_color_texture;  // sRGB RGB

  float transmission = 0;
  std::optional<Texture> transmission_texture;  // R
  bool solid = false;                           // the mesh bounds a volume and refracts; else it is a thin sheet
  Float3 attenuation_color{1, 1, 1};
  float attenuation_distance = std::numeric_limits<float>::infinity();  // in world units

  float clearcoat = 0;
  float clearcoat_roughness = 0;
  std::optional<Texture> clearcoat_texture;            // R
  std::optional<Texture> clearcoat_roughness_texture;  // G
  std::optional<Texture> clearcoat_normal_texture;
  float clearcoat_normal_scale = 1;

  Float3 sheen_color{0, 0, 0};
  float sheen_roughness = 0;
  std::optional<Texture> sheen_color_texture;      // sRGB RGB
  std::optional<Texture> sheen_roughness_texture;  // A

  float anisotropy = 0;
  float anisotropy_rotation = 0;              // radians from the tangent towards the bitangent
  std::optional<Texture> anisotropy_texture;  // RG direction, B strength

  bool cull_back_faces = false;  // the camera does not see the back, as in a single-sided glTF material

  // A thin film, as in KHR_materials_iridescence. Without a thickness texture, it has the maximum thickness.
  float iridescence = 0;
  float iridescence_ior = 1.3F;
  float iridescence_thickness_min = 100;  // in nanometres
  float iridescence_thickness_max = 400;
  std::optional<Texture> iridescence_texture;            // R
  std::optional<Texture> iridescence_thickness_texture;  // G, from the minimum at 0 to the maximum at 1

  float dispersion = 0;  // of a solid: 20 over its Abbe number, as in KHR_materials_dispersion

  // The part of the diffuse reflection that is transmitted instead, as in KHR_materials_diffuse_transmission.
  float diffuse_transmission = 0;
  Float3 diffuse_transmission_color{1, 1, 1};
  std::optional<Texture> diffuse_transmission_texture;        // A
  std::optional<Texture> diffuse_transmission_color_texture;  // sRGB RGB

  // Multiplies a metal's reflectance at about 82 degrees from the normal, as OpenPBR's specular colour does.
  Float3 edge_tint{1, 1, 1};

  // A solid's `ior` is relative to whatever lies outside it, as in pbrt and Mitsuba, and no solid displaces another.
  bool relative_ior = false;

  // A ray that leaves the surface is in the medium of that side. Without this, a ray keeps its medium.
  std::optional<MediumInterface> media;
  bool null_surface = false;  // it only bounds `media`: rays cross it unchanged, and that is no bounce

  std::optional<std::uint32_t> node;  // in Animation::nodes: the one whose tracks change this material

  bool shadow_catcher = false;  // counts only under Settings::shadow_catcher
};

struct JointWeight {
  std::uint32_t joint = 0;  // in Mesh::joints
  float weight = 0;
};

// Offsets that are added to a primitive's vertices, times a weight. Each array is empty or has one for each vertex.
struct MorphTarget {
  std::vector<Float3> positions, normals, tangents;
};

// Triangles of one material. Each attribute is empty or as long as `positions`.
struct Primitive {
  std::vector<std::array<std::uint32_t, 3>> triangles;
  std::vector<Float3> positions;
  std::vector<Float3> normals;   // unit; none means flat shading, and so does a zero at any corner of a triangle
  std::vector<Float4> tangents;  // the bitangent is w x cross(normal, xyz), and points up the image
  std::array<std::vector<Float2>, 2> uvs;
  std::vector<Float4> colors;  // multiply the base colour and alpha
  std::uint32_t material = 0;  // in Scene::materials

  // These two need Scene::animation. A vertex is morphed, and then moved by the weighted mean of its joints' matrices.
  std::vector<JointWeight> joint_weights;  // equally many for each vertex in turn; one with no weight stays
  std::vector<MorphTarget> morph_targets;
};

// Its matrix is its node's transform, without Animation::to_world, times `inverse_bind`.
struct Joint {
  std::uint32_t node = 0;  // in Animation::nodes
  Transform inverse_bind;
};

struct Mesh {
  std::string name;
  std::vector<Primitive> primitives;

  std::vector<Joint> joints;
  std::optional<std::uint32_t> morph_node;  // in Animation::nodes: the one that holds its morph targets' weights
};

struct Instance {
  std::uint32_t mesh = 0;  // in Scene::meshes
  Transform to_world;
  bool dynamic = false;  // DeviceScene::set_transforms may move it, so its mesh is never baked into world space

  // In Animation::nodes. `to_world` then leads to that node's space. An instance with a node, or of a mesh that
  // deforms, must be `dynamic`.
  std::optional<std::uint32_t> node;
};

// In world space. A point light of intensity I gives irradiance I cos / r^2; a directional light gives I cos. An area
// light is a rectangle around `position` that emits the radiance I towards `direction`. A sphere light
// emits the radiance I from its surface, and is the only kind that the camera sees. No light casts a shadow.
struct Light {
  enum class Kind { point, spot, directional, area, sphere };

  std::string name;
  Kind kind = Kind::point;
  Float3 intensity{1, 1, 1};
  Float3 position{0, 0, 0};
  Float3 direction{0, 0, -1};  // unit; the way the light travels
  float inner_cone = 0;        // radians from the axis
  float outer_cone = 0.78539816F;
  float range = std::numeric_limits<float>::infinity();

  Double3 offset{0, 0, 0};  // added to `position` in double, for a light that lies far from zero

  Float2 size{1, 1};   // an area light's width and height
  Float3 up{0, 1, 0};  // its height lies along this, as seen from `direction`; along -Z where the two are parallel
  float angle = 0;     // a directional light's angular diameter in radians, which softens its shadows
  float radius = 1;    // a sphere light's

  std::optional<std::uint32_t> node;  // in Animation::nodes; the light is then in that node's space
};

// OpenCV's coefficients in its order: k1, k2, p1, p2, k3, k4, k5, k6.
using Distortion = std::array<double, 8>;

// A calibration, in pixels from the frame's top left corner; pixel centres lie at +0.5. A render of another size
// stretches it to fit.
struct Intrinsics {
  std::uint32_t width = 0;
  std::uint32_t height = 0;
  double fx = 0;  // of an orthographic camera, in pixels for each world unit
  double fy = 0;
  double cx = 0;
  double cy = 0;
  Distortion distortion{};
};

// In world space.
struct Camera {
  std::string name;
  Double3 eye{0, 0, 0};
  Double3 forward{0, 0, -1};
  Double3 up{0, 1, 0};
  double fov = 40;                 // degrees, vertical and whole
  double aspect = 0;               // width over height; 0 if the file does not say
  double orthographic_height = 0;  // above 0, the camera is orthographic and sees this much, in world units

  // The clipping planes, as distances from the eye along `forward`.
  double znear = 0;
  double zfar = std::numeric_limits<double>::infinity();

  // Replaces `fov`, and the size of `orthographic_height`. cameras.h makes such cameras.
  std::optional<Intrinsics> intrinsics;

  std::optional<std::uint32_t> node;  // in Animation::nodes; the camera is then in that node's space
};

// The keys of one property. Before the first and after the last, their values hold.
struct AnimationTrack {
  enum class Property {
    // Of the node itself.
    translation,
    rotation,  // a quaternion: x, y, z, w
    scale,
    weights,     // one for each morph target
    visibility,  // 0 hides the instances and lights of the node and of those below it

    // Of the node's light. The first two multiply Light::intensity.
    color,
    intensity,
    range,
    inner_cone,
    outer_cone,

    // Of the node's camera.
    fov,
    orthographic_height,
    znear,
    zfar,

    // Of the node's material.
    base_color,         // with alpha
    emission,           // multiplies Material::emission
    emission_strength,  // likewise
    material_value,     // the number or colour that `field` names
    uv_offset,          // with the next two, it replaces the transform of the texture that `field` names
    uv_rotation,
    uv_scale,
  };

  // As in glTF. A linear rotation follows the shorter arc.
  enum class Interpolation { step, linear, cubic };

  Property property = Property::translation;
  Interpolation interpolation = Interpolation::linear;
  std::vector<double> times;  // in seconds; at least one, and none below the one before it
  std::vector<float> values;  // of each key in turn; a cubic key has its in-tangent, its value and its out-tangent

  // A path in a glTF material, without "extensions/", such as "KHR_materials_sheen/sheenColorFactor".
  std::string field;
};

// Its transform is its parent's x `matrix` x translation x rotation x scale. Tracks replace the values here.
struct AnimationNode {
  std::optional<std::uint32_t> parent;  // an earlier node
  Transform matrix;
  Double3 translation{0, 0, 0};
  std::array<double, 4> rotation{0, 0, 0, 1};
  Double3 scale{1, 1, 1};
  std::vector<float> weights;
  bool visible = true;
  std::vector<AnimationTrack> tracks;
};

struct AnimationClip {
  std::string name;
  double duration = 0;  // in seconds, from 0 to its last key
};

// One clip, with the nodes that it moves. animation.h poses a scene that has one.
struct Animation {
  AnimationClip clip;
  std::vector<AnimationNode> nodes;
  Transform to_world;  // above all the nodes; it turns, moves and scales evenly
};

struct Scene {
  std::vector<Mesh> meshes;
  std::vector<Instance> instances;
  std::vector<Material> materials;
  std::vector<Bitmap> bitmaps;
  std::vector<Light> lights;
  std::vector<Camera> cameras;

  std::vector<std::filesystem::path> texture_files;  // all that were read beside the model
  std::string generator;                             // the program that wrote the file, if it says
  std::vector<std::string> warnings;                 // what was repaired, approximated or ignored, a line each

  std::vector<std::string> variants;  // the names that LoadOptions::variant may take for this file

  // Why the file may give another scene than it gave in version 0.1, a clause each, such as "OBJ smoothing groups are
  // applied". They explain why a checkpoint of that version no longer matches.
  std::vector<std::string> corrections;

  // The renderer subtracts this point in double before it rounds to float, which keeps the detail of a scene that lies
  // far from zero. Cameras, transforms and layers stay in world space. load_scene() sets it where it is needed.
  Double3 origin{0, 0, 0};

  // The G-buffer's id of each material, from 1, where the file has another order than `materials`. Materials past the
  // end of this list take the next free ids, so without a list an id is 1 + the index.
  std::vector<std::uint32_t> material_ids;

  std::vector<Medium> media;
  std::optional<std::uint32_t> camera_medium;  // in `media`: the one in which the camera's rays start

  std::vector<AnimationClip> clips;    // all that the file has
  std::optional<Animation> animation;  // the one that LoadOptions::animation asked for
};

struct LoadOptions {
  // The model and every file that it names must lie in this folder, once links are resolved. A texture or a material
  // library outside it counts as missing; a model or a buffer outside it is an error.
  std::optional<std::filesystem::path> confine;

  std::optional<std::string> variant;  // the name of a material variant of KHR_materials_variants

  // A texture with a longer side is halved until it fits, as soon as it is decoded.
  std::optional<std::uint32_t> max_texture_size;

  // Values for the $name parameters of a Mitsuba scene. They replace its defaults.
  std::map<std::string, std::string> defines;

  // The clip to read: a name or, failing that, an index. An empty one means the first, if there is any. Without this,
  // the scene is still, in the file's rest pose.
  std::optional<std::string> animation;

  // Whether `confine` lets this file be read. Call it before opening any file whose name comes from a scene.
  bool allows(const std::filesystem::path& file) const;
};

// Reads a model and repairs it, so that every number in the result is finite and every index is in range.
// load_scene_file() takes options.
Scene load_scene(const std::filesystem::path& file);

}  // namespace warpath
