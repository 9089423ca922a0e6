#include "host/import/fbx/animation.h"

#include <algorithm>

#include "host/import/fbx/deformers.h"
#include "host/import/fbx/placement.h"
#include "host/import/limits.h"
#include "host/scene/transform.h"

namespace warpath::import::fbx {
namespace {

// A model is two nodes. The first moves it and undoes what it does not inherit of its parent's scale, and the second
// turns and scales it.
struct ModelNodes {
  AnimationNode outer, inner;

  static ModelNodes of(const ModelTransform& model, const Placement& own, const Placement& parent) {
    ModelNodes nodes{{.translation = own.local_translation}, {.matrix = own.local_rotation}};
    if (model.inherits_plainly()) {
      decompose(nodes.inner);
      nodes.inner.scale = own.local_scale;
      return nodes;
    }
    const auto axis = [&](std::size_t i) { return column(parent.to_world, i); };
    for (std::size_t i = 0; i < 3; ++i) nodes.outer.scale[i] = length(axis(i)) > 0 ? 1 / length(axis(i)) : 1;
    nodes.inner.matrix = transposed(from_columns(unit(axis(0)), unit(axis(1)), unit(axis(2)), {})) * own.to_world;
    decompose(nodes.inner);
    nodes.inner.translation = {};
    return nodes;
  }
};

// The properties of ModelNodes that may change.
struct ModelTracks {
  AnimationTrack translation{Property::translation}, outer_scale{Property::scale};
  AnimationTrack rotation{Property::rotation}, inner_scale{Property::scale};

  void add(double time, const ModelNodes& nodes) {
    add_key(translation, time, nodes.outer.translation);
    add_key(outer_scale, time, nodes.outer.scale);
    add_key(rotation, time, nodes.inner.rotation);
    add_key(inner_scale, time, nodes.inner.scale);
  }
};

// Whether all the track's keys have this value, but for rounding.
bool stays_at(const AnimationTrack& track, const auto& value) {
  double size = 0;
  for (const double each : value) size = std::max(size, std::abs(each));
  for (std::size_t i = 0; i < track.values.size(); ++i) {
    if (std::abs(double{track.values[i]} - value[i % value.size()]) > 2e-7 * size) return false;
  }
  return true;
}

class ClipReader {
 public:
  ClipReader(const Document& document, const Take& take, const assimp::Hierarchy& hierarchy, const ModelTree& tree,
             Warnings& warnings)
      : take_(take), tree_(tree), warnings_(warnings), unit_(document.metres_per_unit()) {
    std::vector<SourceNode>& nodes = result_.nodes;
    for (const assimp::PlacedNode& placed : hierarchy.nodes) nodes.push_back({.to_world = placed.to_world});
    const auto root = static_cast<std::uint32_t>(nodes.size());
    nodes.push_back({.to_world = tree.root.to_world});
    for (const auto& [model, parent, node] : tree.models) {
      const ModelTransform& transform = transforms_.emplace_back(*model);
      const Placement own = place(transform, placement_of(parent), unit_);
      auto [outer, inner] = ModelNodes::of(transform, own, placement_of(parent));
      outer.parent = parent ? inner_nodes_[*parent] : root;
      inner.parent = nodes.size();
      const Transform outer_to_world =
          nodes[*outer.parent].to_world * compose(outer.translation, outer.rotation, outer.scale);
      nodes.insert(nodes.end(), {{outer, outer_to_world}, {inner, own.to_world}});
      inner_nodes_.push_back(*inner.parent + 1);
      node_of_model_.try_emplace(model, inner_nodes_.back());
      const Transform geometric = geometric_transform(*model, unit_);
      nodes[node] = {{.parent = inner_nodes_.back(), .matrix = geometric}, own.to_world * geometric};
      placements_.push_back(own);
    }
  }

  void sample_models() {
    const std::vector<std::size_t> sampled = list_sampled();
    constexpr std::uint64_t numbers_per_key = 17;
    key_limit.check(numbers_per_key * sampled.size() * take_.times().size());
    std::vector<ModelTracks> tracks(sampled.size());
    for (const double time : take_.times()) {
      for (std::size_t i = 0; i < sampled.size(); ++i) {
        const auto& [model, parent, node] = tree_.models[sampled[i]];
        ModelTransform now = transforms_[sampled[i]];
        now.translation = take_.value(*model, Take::translation, now.translation, time);
        now.angles = take_.value(*model, Take::rotation, now.angles, time);
        now.scale = take_.value(*model, Take::scaling, now.scale, time);
        placements_[sampled[i]] = place(now, placement_of(parent), unit_);
        tracks[i].add(time, ModelNodes::of(now, placements_[sampled[i]], placement_of(parent)));
      }
    }
    for (std::size_t i = 0; i < sampled.size(); ++i) {
      AnimationNode& inner = result_.nodes[inner_nodes_[sampled[i]]].own;
      AnimationNode& outer = result_.nodes[*inner.parent].own;
      add_track(outer, std::move(tracks[i].translation), outer.translation);
      add_track(outer, std::move(tracks[i].outer_scale), outer.scale);
      add_track(inner, std::move(tracks[i].rotation), inner.rotation);
      add_track(inner, std::move(tracks[i].inner_scale), inner.scale);
    }
  }

  void add_deformers(const Object& model, std::size_t node, const std::vector<const aiMesh*>& meshes) {
    const std::vector<const Object*> geometries = model.sources_of("Geometry", "Mesh");
    if (meshes.empty() || geometries.size() != 1 || geometries[0]->sources_of("Deformer").empty()) return;
    const Object& geometry = *geometries[0];
    if (!geometry.sources_of("Deformer", "VertexCacheDeformer").empty()) warnings_.add("vertex caches are not played");
    const std::size_t count = geometry.record("Vertices").array().size() / 3;
    const std::vector<std::vector<std::uint32_t>> points = control_points_of(meshes, geometry, count);
    if (points.empty()) return warnings_.add("some skins and blend shapes do not fit their meshes, and stay still");
    const std::vector<const Object*> shapes = sample_shapes(geometry, node);
    if (result_.deformers.contains(meshes[0])) return;

    for (const Object* shape : shapes) {
      for (const aiMesh* mesh : meshes) deformer_limit.check(offsets_ += mesh->mNumVertices);
      const ControlPoints offsets = read_shape(*shape, count, unit_);
      for (std::size_t i = 0; i < meshes.size(); ++i) {
        MorphTarget& target = result_.deformers[meshes[i]].morph_targets.emplace_back();
        for (const std::uint32_t point : points[i]) {
          target.positions.push_back(narrow(offsets.positions[point]));
          if (meshes[i]->HasNormals()) target.normals.push_back(narrow(offsets.normal_offsets[point]));
        }
      }
    }
    if (const auto skins = geometry.sources_of("Deformer", "Skin"); !skins.empty())
      add_skin(model, *skins[0], count, meshes, points);
  }

  assimp::Clip finish() { return {take_.clip(), std::move(result_)}; }

 private:
  const Placement& placement_of(std::optional<std::size_t> model) const {
    return model ? placements_[*model] : tree_.root;
  }

  // The models whose nodes may change, and their ancestors, in the tree's order.
  std::vector<std::size_t> list_sampled() const {
    std::vector<bool> is_scaled(tree_.models.size());  // it or an ancestor
    std::vector<bool> is_sampled(tree_.models.size());
    for (std::size_t i = 0; i < tree_.models.size(); ++i) {
      const auto& [model, parent, node] = tree_.models[i];
      const bool scales = take_.changes(*model, Take::scaling);
      is_scaled[i] = scales || (parent && is_scaled[*parent]);
      const bool changes = scales || take_.changes(*model, Take::translation) ||
                           take_.changes(*model, Take::rotation) ||
                           (is_scaled[i] && !transforms_[i].inherits_plainly());
      for (std::optional at = i; changes && at && !is_sampled[*at]; at = tree_.models[*at].parent)
        is_sampled[*at] = true;
    }
    std::vector<std::size_t> sampled;
    for (std::size_t i = 0; i < is_sampled.size(); ++i) {
      if (is_sampled[i]) sampled.push_back(i);
    }
    return sampled;
  }

  // Exporters bake a curve for every property, and most of those never change.
  template <typename Value>
  void add_track(AnimationNode& node, AnimationTrack track, const Value& rest) {
    if (!repair_keys(track, take_.clip().name, warnings_) || stays_at(track, rest)) return;
    const std::span first = std::span(track.values).first(rest.size());
    node.tracks.push_back(stays_at(track, first) ? constant_track(track.property, {first.begin(), first.end()})
                                                 : std::move(track));
  }

  // Gives the node a track of weights, and returns their shapes. A channel that stays at 0 is left out.
  std::vector<const Object*> sample_shapes(const Object& geometry, std::size_t node) {
    std::vector<BlendChannel> channels = read_channels(geometry);
    std::erase_if(channels, [&](const BlendChannel& channel) {
      return channel.percent == 0 && !take_.changes(*channel.source, Take::percent);
    });
    std::vector<const Object*> shapes;
    for (const BlendChannel& channel : channels) std::ranges::copy(channel.shapes, std::back_inserter(shapes));
    if (shapes.empty()) return shapes;
    key_limit.check(weights_ += shapes.size() * take_.times().size());
    AnimationTrack track{.property = Property::weights, .times = take_.times()};
    for (const double time : take_.times()) {
      for (const BlendChannel& channel : channels) {
        const double percent = take_.value(*channel.source, Take::percent, {channel.percent, 0, 0}, time)[0];
        for (const double weight : channel.weights_at(percent)) track.values.push_back(static_cast<float>(weight));
      }
    }
    if (repair_keys(track, take_.clip().name, warnings_)) result_.weights[node] = std::move(track);
    return shapes;
  }

  void add_skin(const Object& model, const Object& skin, std::size_t count, const std::vector<const aiMesh*>& meshes,
                const std::vector<std::vector<std::uint32_t>>& points) {
    if (has_dual_quaternions(skin)) warnings_.add("dual-quaternion skins are blended linearly when they are animated");
    const Transform geometric = geometric_transform(model, unit_);
    std::vector<Joint> joints;
    std::vector<std::vector<JointWeight>> weights(count);
    for (const Cluster& cluster : read_clusters(skin, count, unit_)) {
      if (!node_of_model_.contains(cluster.bone) || cluster.weights.empty()) continue;
      for (const auto& [point, weight] : cluster.weights) {
        if (weight != 0)
          weights[point].push_back({static_cast<std::uint32_t>(joints.size()), static_cast<float>(weight)});
      }
      joints.push_back({node_of_model_.at(cluster.bone), cluster.inverse_bind * geometric});
    }
    // A point that no bone moves follows its model.
    if (std::ranges::any_of(weights, &std::vector<JointWeight>::empty)) {
      for (std::vector<JointWeight>& own : weights) {
        if (own.empty()) own = {{static_cast<std::uint32_t>(joints.size()), 1}};
      }
      joints.push_back({node_of_model_.at(&model), geometric});
    }
    for (std::size_t i = 0; i < meshes.size(); ++i) {
      std::vector<std::vector<JointWeight>> by_vertex;
      for (const std::uint32_t point : points[i]) by_vertex.push_back(weights[point]);
      assimp::Deformers& deformers = result_.deformers[meshes[i]];
      deformers.joints = joints;
      deformers.set_joint_weights(by_vertex);
      deformer_limit.check(offsets_ += deformers.joint_weights.size());
    }
  }

  const Take& take_;
  const ModelTree& tree_;
  Warnings& warnings_;
  double unit_;

  // By ModelTree::models.
  std::vector<ModelTransform> transforms_;
  std::vector<Placement> placements_;  // at the latest sample
  std::vector<std::uint32_t> inner_nodes_;

  std::map<const Object*, std::uint32_t> node_of_model_;
  std::uint64_t weights_ = 0, offsets_ = 0;  // so far, for the limits
  assimp::Clip::Source result_;
};

}  // namespace

assimp::Clip read_clip(const Document& document, const Take& take, const aiScene& source,
                       const assimp::Hierarchy& hierarchy, const ModelTree& tree, Warnings& warnings) {
  ClipReader reader(document, take, hierarchy, tree, warnings);
  reader.sample_models();
  for (const auto& [model, parent, node] : tree.models) {
    const assimp::PlacedNode& placed = hierarchy.nodes[node];
    if (!placed.hidden) reader.add_deformers(*model, node, assimp::meshes_of(source, *placed.node));
  }
  return reader.finish();
}

}  // namespace warpath::import::fbx
