#include "host/import/assimp/animation.h"

#include <algorithm>
#include <span>

#include "host/import/limits.h"
#include "host/scene/animation/check_animation.h"
#include "host/scene/transform.h"

namespace warpath::import::assimp {
namespace {

constexpr double default_ticks_per_second = 25;

double seconds_of(double ticks, const aiAnimation& animation) {
  return ticks / (animation.mTicksPerSecond > 0 ? animation.mTicksPerSecond : default_ticks_per_second);
}

void append(std::vector<float>& values, const aiVector3D& v) { values.insert(values.end(), {v.x, v.y, v.z}); }
void append(std::vector<float>& values, const aiQuaternion& q) { values.insert(values.end(), {q.x, q.y, q.z, q.w}); }

template <typename Key>
AnimationTrack track_of(Property property, const Key* keys, unsigned count, const aiAnimation& animation) {
  AnimationTrack track{property};
  for (const Key& key : std::span(keys, count)) {
    track.times.push_back(seconds_of(key.mTime, animation));
    append(track.values, key.mValue);
  }
  return track;
}

void add_tracks(const aiNodeAnim& channel, const aiAnimation& animation, const std::string& clip, AnimationNode& node,
                Warnings& warnings) {
  for (AnimationTrack& track :
       std::array{track_of(Property::translation, channel.mPositionKeys, channel.mNumPositionKeys, animation),
                  track_of(Property::rotation, channel.mRotationKeys, channel.mNumRotationKeys, animation),
                  track_of(Property::scale, channel.mScalingKeys, channel.mNumScalingKeys, animation)}) {
    if (track.times.empty() || !repair_keys(track, clip, warnings)) continue;
    if (node.tracks.empty()) decompose(node);
    node.tracks.push_back(std::move(track));
  }
}

std::vector<SourceNode> rest_nodes(const Hierarchy& hierarchy) {
  std::map<const aiNode*, std::uint32_t> indices;
  for (const PlacedNode& placed : hierarchy.nodes) indices.emplace(placed.node, indices.size());
  std::vector<SourceNode> nodes(hierarchy.nodes.size());
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    const aiNode& node = *hierarchy.nodes[i].node;
    nodes[i] = {{.matrix = transform_of(node.mTransformation)}, hierarchy.nodes[i].to_world};
    const auto parent = indices.find(node.mParent);
    if (parent != indices.end() && parent->second > i) nodes[i].own.parent = parent->second;
  }
  return nodes;
}

// A key names only some targets. Each target is interpolated between the keys that name it.
AnimationTrack weights_of(const aiMeshMorphAnim& channel, const aiMesh& mesh, const aiAnimation& animation,
                          const std::string& clip, Warnings& warnings) {
  const std::size_t count = mesh.mNumAnimMeshes;
  key_limit.check(count * channel.mNumKeys);
  AnimationTrack all{Property::weights};
  std::vector<AnimationTrack> targets(count, all);
  for (const aiMeshMorphKey& key : std::span(channel.mKeys, channel.mNumKeys)) {
    const double time = seconds_of(key.mTime, animation);
    if (std::abs(time) <= max_time) all.times.push_back(time);
    for (unsigned i = 0; i < key.mNumValuesAndWeights; ++i) {
      if (key.mValues[i] >= count) continue;
      targets[key.mValues[i]].times.push_back(time);
      targets[key.mValues[i]].values.push_back(static_cast<float>(key.mWeights[i]));
    }
  }
  for (AnimationTrack& target : targets) {
    if (target.times.empty() || !repair_keys(target, clip, warnings)) target = constant_track(Property::weights, {0});
  }
  for (const double time : all.times) {
    for (const AnimationTrack& target : targets) all.values.push_back(static_cast<float>(value_at(target, time)[0]));
  }
  return all;
}

// A channel of weights is named after its node, with "*" and a number after that in some formats.
std::optional<std::size_t> morphed_node(const aiMeshMorphAnim& channel, const Hierarchy& hierarchy) {
  const std::string name = channel.mName.C_Str();
  for (const std::string& candidate : {name, name.substr(0, name.rfind('*'))}) {
    for (const std::size_t node : hierarchy.named(candidate)) {
      if (hierarchy.nodes[node].node->mNumMeshes > 0) return node;
    }
  }
  return std::nullopt;
}

std::vector<Float3> offsets_of(const aiVector3D* target, const aiVector3D* base, std::size_t count) {
  std::vector<Float3> offsets(target != nullptr && base != nullptr ? count : 0);
  for (std::size_t i = 0; i < offsets.size(); ++i) offsets[i] = narrow(vector_of(target[i]) - vector_of(base[i]));
  return offsets;
}

Deformers read_deformers(const aiMesh& mesh, const Hierarchy& hierarchy) {
  Deformers deformers;
  const std::size_t count = mesh.mNumVertices;
  for (const aiAnimMesh* target : std::span(mesh.mAnimMeshes, mesh.mNumAnimMeshes)) {
    const std::size_t own = target->mNumVertices == count ? count : 0;
    deformers.morph_targets.push_back(
        {offsets_of(target->mVertices, mesh.mVertices, own), offsets_of(target->mNormals, mesh.mNormals, own)});
  }
  std::vector<std::vector<JointWeight>> weights(mesh.HasBones() ? count : 0);
  for (const aiBone* bone : std::span(mesh.mBones, mesh.mNumBones)) {
    const auto nodes = hierarchy.named(bone->mName.C_Str());
    if (nodes.empty()) continue;
    const auto joint = static_cast<std::uint32_t>(deformers.joints.size());
    deformers.joints.push_back({static_cast<std::uint32_t>(nodes.front()), transform_of(bone->mOffsetMatrix)});
    for (const aiVertexWeight& weight : std::span(bone->mWeights, bone->mNumWeights)) {
      if (weight.mVertexId < count && weight.mWeight != 0) weights[weight.mVertexId].push_back({joint, weight.mWeight});
    }
  }
  deformers.set_joint_weights(weights);
  return deformers;
}

}  // namespace

std::vector<AnimationClip> list_clips(const aiScene& source) {
  std::vector<AnimationClip> clips;
  for (const aiAnimation* animation : std::span(source.mAnimations, source.mNumAnimations)) {
    const double seconds = seconds_of(animation->mDuration, *animation);
    clips.push_back({animation->mName.C_Str(), seconds > 0 && seconds <= max_time ? seconds : 0});
  }
  return clips;
}

Clip::Source read_rig(const aiScene& source, const Hierarchy& hierarchy) {
  Clip::Source rig{rest_nodes(hierarchy)};
  std::uint64_t count = 0;
  for (const aiMesh* mesh : std::span(source.mMeshes, source.mNumMeshes)) {
    if (!mesh->HasBones() && mesh->mNumAnimMeshes == 0) continue;
    deformer_limit.check(count += std::uint64_t{mesh->mNumAnimMeshes} * mesh->mNumVertices);
    rig.deformers[mesh] = read_deformers(*mesh, hierarchy);
    deformer_limit.check(count += rig.deformers[mesh].joint_weights.size());
  }
  return rig;
}

Clip read_clip(const aiScene& source, const Hierarchy& hierarchy, const AnimationClip& clip,
               const aiAnimation& animation, Warnings& warnings) {
  Clip::Source rig = read_rig(source, hierarchy);
  for (const aiNodeAnim* channel : std::span(animation.mChannels, animation.mNumChannels)) {
    const auto nodes = hierarchy.named(channel->mNodeName.C_Str());
    if (!nodes.empty()) add_tracks(*channel, animation, clip.name, rig.nodes[nodes.front()].own, warnings);
  }
  for (const aiMeshMorphAnim* channel : std::span(animation.mMorphMeshChannels, animation.mNumMorphMeshChannels)) {
    const std::optional<std::size_t> node = morphed_node(*channel, hierarchy);
    const unsigned mesh = node ? hierarchy.nodes[*node].node->mMeshes[0] : source.mNumMeshes;
    if (mesh >= source.mNumMeshes) {
      warnings.add(fmt::format("animation \"{:.100}\": keys of morph targets with no mesh are ignored", clip.name));
      continue;
    }
    AnimationTrack track = weights_of(*channel, *source.mMeshes[mesh], animation, clip.name, warnings);
    if (repair_keys(track, clip.name, warnings)) rig.weights[*node] = std::move(track);
  }
  return {clip, std::move(rig)};
}

}  // namespace warpath::import::assimp
