#include "host/import/gltf/animation.h"

#include <algorithm>
#include <charconv>
#include <numbers>

#include "host/import/gltf/accessor.h"
#include "host/import/gltf/materials.h"
#include "host/import/limits.h"
#include "host/scene/animation/check_animation.h"
#include "host/scene/transform.h"

namespace warpath::import::gltf {
namespace {

constexpr std::string_view texture_transform = "/KHR_texture_transform/";
constexpr std::string_view light_list = "/KHR_lights_punctual/lights/";

// What a pointer names. `path` follows the object's index.
struct Target {
  std::string_view list, path;
  Property property;
  double factor = 1;
};

constexpr auto pointer_targets = std::to_array<Target>({
    {"/nodes/", "translation", Property::translation},
    {"/nodes/", "rotation", Property::rotation},
    {"/nodes/", "scale", Property::scale},
    {"/nodes/", "weights", Property::weights},
    {"/nodes/", "KHR_node_visibility/visible", Property::visibility},
    {"/cameras/", "perspective/yfov", Property::fov, 180 / std::numbers::pi},
    {"/cameras/", "perspective/znear", Property::znear},
    {"/cameras/", "perspective/zfar", Property::zfar},
    {"/cameras/", "orthographic/ymag", Property::orthographic_height, 2},
    {"/cameras/", "orthographic/znear", Property::znear},
    {"/cameras/", "orthographic/zfar", Property::zfar},
    {light_list, "color", Property::color},
    {light_list, "intensity", Property::intensity},
    {light_list, "range", Property::range},
    {light_list, "spot/innerConeAngle", Property::inner_cone},
    {light_list, "spot/outerConeAngle", Property::outer_cone},
    {"/materials/", "pbrMetallicRoughness/baseColorFactor", Property::base_color},
    {"/materials/", "emissiveFactor", Property::emission},
    {"/materials/", "KHR_materials_emissive_strength/emissiveStrength", Property::emission_strength},
});

struct Channel {
  Target target;
  std::size_t index;
  std::string field;
};

std::optional<Channel> material_channel(std::size_t index, const std::string& path) {
  const std::size_t end = path.find(texture_transform);
  const std::string part = end == std::string::npos ? "" : path.substr(end + texture_transform.size());
  const std::map<std::string, Property> parts{{"", Property::material_value},
                                              {"offset", Property::uv_offset},
                                              {"rotation", Property::uv_rotation},
                                              {"scale", Property::uv_scale}};
  if (!parts.contains(part)) return std::nullopt;
  const AnimationTrack track{.property = parts.at(part), .field = path.substr(0, end)};
  if (field_of(track) == nullptr) return std::nullopt;
  return Channel{{"/materials/", "", track.property}, index, track.field};
}

std::optional<Channel> parse_pointer(std::string pointer) {
  constexpr std::string_view step = "/extensions";
  for (std::size_t at = 0; (at = pointer.find("/extensions/", at)) != std::string::npos;)
    pointer.erase(at, step.size());
  for (const Target& target : pointer_targets) {
    if (!pointer.starts_with(target.list)) continue;
    std::size_t index = 0;
    const char* const last = pointer.data() + pointer.size();
    const auto [end, error] = std::from_chars(pointer.data() + target.list.size(), last, index);
    if (error != std::errc() || *end != '/') return std::nullopt;
    if (std::string_view(end + 1, last) == target.path) return Channel{target, index};
    if (&target == &pointer_targets.back()) return material_channel(index, {end + 1, last});
  }
  return std::nullopt;
}

template <std::size_t Size>
std::vector<float> flat_values(const Accessor& accessor) {
  std::vector<float> values;
  values.reserve(accessor.count() * Size);
  for (const auto& item : accessor.gather<Size>(all_indices(accessor.count())))
    values.insert(values.end(), item.begin(), item.end());
  return values;
}

std::vector<float> read_numbers(const Document& document, const Value& index) {
  if (index.item_of(document["accessors"])["count"].whole() == 0) return {};
  const Accessor accessor(document, index);
  key_limit.check(accessor.count() * accessor.components());
  constexpr std::array readers{flat_values<1>, flat_values<2>, flat_values<3>, flat_values<4>};
  return readers.at(std::min(accessor.components(), readers.size()) - 1)(accessor);
}

AnimationTrack read_track(const Document& document, const Value& sampler, const Channel& channel) {
  using enum AnimationTrack::Interpolation;
  const Value given = sampler["interpolation"];
  const std::string& kind = given.text();
  if (!kind.empty() && kind != "LINEAR" && kind != "STEP" && kind != "CUBICSPLINE")
    given.fail("must be LINEAR, STEP or CUBICSPLINE");
  const std::vector<float> times = read_numbers(document, sampler["input"]);
  AnimationTrack track{channel.target.property,
                       kind == "STEP"          ? step
                       : kind == "CUBICSPLINE" ? cubic
                                               : linear,
                       {times.begin(), times.end()},
                       read_numbers(document, sampler["output"]),
                       channel.field};
  for (float& value : track.values) value = static_cast<float>(value * channel.target.factor);
  return track;
}

double duration_of(const Document& document, const Value& animation) {
  double duration = 0;
  for (const Value& sampler : animation["samplers"].items()) {
    const Value last = sampler["input"].item_of(document["accessors"])["max"].at(0);
    for (const float time :
         last ? std::vector{static_cast<float>(last.number())} : read_numbers(document, sampler["input"])) {
      if (time <= max_time) duration = std::max<double>(duration, time);
    }
  }
  return duration;
}

// Adds the constants that the tracks lack, if they have any of them.
void complete(std::vector<AnimationTrack>& tracks, const std::vector<AnimationTrack>& constants) {
  const auto has = [&](const AnimationTrack& wanted) {
    return std::ranges::any_of(tracks, [&](const AnimationTrack& own) {
      return own.property == wanted.property && own.field == wanted.field;
    });
  };
  if (std::ranges::none_of(constants, has)) return;
  for (const AnimationTrack& constant : constants) {
    if (!has(constant)) tracks.push_back(constant);
  }
}

template <typename Numbers>
std::vector<float> floats(const Numbers& numbers) {
  std::vector<float> values;
  values.reserve(numbers.size());
  for (const double number : numbers) values.push_back(static_cast<float>(std::clamp(number, -1e18, 1e18)));
  return values;
}

void complete_light(const Value& light, std::vector<AnimationTrack>& tracks) {
  complete(tracks, {constant_track(Property::color, floats(light["color"].colour({1, 1, 1}))),
                    constant_track(Property::intensity, floats(std::array{light["intensity"].number(1)}))});
}

void complete_material(const Value& material, std::vector<AnimationTrack>& tracks) {
  const double strength = material.extension("KHR_materials_emissive_strength")["emissiveStrength"].number(1);
  complete(tracks, {constant_track(Property::emission, floats(material["emissiveFactor"].colour({}))),
                    constant_track(Property::emission_strength, floats(std::array{strength}))});
  for (std::size_t i = 0, given = tracks.size(); i < given; ++i) {
    if (tracks[i].property <= Property::material_value) continue;
    const std::string field = tracks[i].field;
    const Value transform = find_in_material(material, field).extension("KHR_texture_transform");
    complete(tracks,
             {constant_track(Property::uv_offset, floats(transform["offset"].numbers(std::array{0.0, 0.0})), field),
              constant_track(Property::uv_rotation, floats(std::array{transform["rotation"].number(0)}), field),
              constant_track(Property::uv_scale, floats(transform["scale"].numbers(std::array{1.0, 1.0})), field)});
  }
}

// Absent if the channel has no target, which an unknown extension may give it, or one that is not read.
std::optional<Channel> target_of(const Value& target, const std::string& clip, Warnings& warnings) {
  const bool has_pointer = target["path"].text() == "pointer";
  if (!has_pointer && !target["node"]) return std::nullopt;
  const std::string pointer = has_pointer ? target.extension("KHR_animation_pointer")["pointer"].text()
                                          : fmt::format("/nodes/{}/{}", target["node"].whole(), target["path"].text());
  std::optional<Channel> channel = parse_pointer(pointer);
  if (!channel) warnings.add(fmt::format("animation \"{:.100}\": the keys of {:.200} are ignored", clip, pointer));
  return channel;
}

}  // namespace

std::vector<AnimationClip> list_clips(const Document& document) {
  std::vector<AnimationClip> clips;
  for (const Value& animation : document["animations"].items()) {
    AnimationClip& clip = clips.emplace_back();
    try {
      clip.name = animation["name"].text();
      clip.duration = duration_of(document, animation);
    } catch (const Error&) {
      clip.duration = 0;
    }
  }
  return clips;
}

Clip Clip::read(const Document& document, std::size_t index, const std::vector<PlacedNode>& nodes, Warnings& warnings) {
  const Value animation = document["animations"].at(index);
  AnimationClip clip{animation["name"].text()};
  const std::string name = clip.name.empty() ? std::to_string(index) : clip.name;
  const Value lights = document.root().extension("KHR_lights_punctual")["lights"];
  const std::map<std::string_view, Value> lists{{"/nodes/", document["nodes"]},
                                                {"/cameras/", document["cameras"]},
                                                {light_list, lights},
                                                {"/materials/", document["materials"]}};
  std::map<std::string_view, TracksByIndex> tracks;
  std::uint64_t values = 0;
  for (const Value& source : animation["channels"].items()) {
    const std::optional<Channel> channel = target_of(source["target"], name, warnings);
    if (!channel) continue;
    if (channel->index >= lists.at(channel->target.list).size()) source["target"].fail("does not exist");
    AnimationTrack track = read_track(document, source["sampler"].item_of(animation["samplers"]), *channel);
    key_limit.check(values += track.values.size() + track.times.size());
    if (!repair_keys(track, name, warnings)) continue;
    clip.duration = std::max(clip.duration, track.times.back());
    std::vector<AnimationTrack>& own =
        tracks[track.property == Property::weights ? "weights" : channel->target.list][channel->index];
    std::erase_if(own,
                  [&](const auto& other) { return other.property == track.property && other.field == track.field; });
    own.push_back(std::move(track));
  }
  if (animation["channels"].size() == 0) warnings.add(fmt::format("animation \"{:.100}\" has no channels", name));
  for (auto& [light, own] : tracks[light_list]) complete_light(lights.at(light), own);
  for (auto& [material, own] : tracks["/materials/"]) complete_material(document["materials"].at(material), own);

  std::vector<SourceNode> sources(nodes.size());
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    sources[i] = {read_node(document["nodes"].at(i), tracks_of(tracks["/nodes/"], i)), nodes[i].to_world,
                  nodes[i].hidden};
    sources[i].own.parent = nodes[i].parent;
  }
  return {AnimationBuilder(clip, std::move(sources)), std::move(tracks["weights"]), std::move(tracks["/cameras/"]),
          std::move(tracks[light_list]), std::move(tracks["/materials/"])};
}

const std::vector<AnimationTrack>& tracks_of(const TracksByIndex& tracks, std::size_t index) {
  static const std::vector<AnimationTrack> none;
  const auto found = tracks.find(index);
  return found == tracks.end() ? none : found->second;
}

}  // namespace warpath::import::gltf
