#include "host/import/collada/morphs.h"

#include <set>

#include "host/import/common/xml.h"
#include "host/import/diagnose.h"
#include "host/import/limits.h"
#include "host/scene/transform.h"

namespace warpath::import::collada {
namespace {

class MorphExtractor {
 public:
  MorphExtractor(Element root, const ElementsById& ids) : root_(root), ids_(ids) {}

  std::vector<Morph> run() {
    std::vector<Element> morphs;
    std::vector<Element> skins;
    std::vector<Element> instances;
    for_each_element(root_, [&](Element element, std::size_t) {
      const std::string_view tag = element.name();
      if (tag == "morph" && element.parent().name() == std::string_view("controller")) morphs.push_back(element);
      if (tag == "skin") skins.push_back(element);
      if (is_one_of(tag, {"instance_geometry", "instance_controller"})) instances.push_back(element);
    });
    if (morphs.empty()) return {};
    for (const Element morph : morphs) add_morph(morph);
    for (const Element skin : skins) bypass_morph(skin, "source");
    for (const Element instance : instances) add_instance(instance);
    for (const Element morph : morphs) morph.parent().set_name("extra");  // Assimp skips unknown elements
    return std::move(morphs_);
  }

 private:
  Element add_node(Element parent, std::vector<std::string>& names) {
    Element node = parent.append_child("node");
    node.append_attribute("id") = names.emplace_back(fmt::format("warpath morph {}", nodes_++)).c_str();
    return node;
  }

  void add_morph(Element source) {
    if (!by_geometry_.try_emplace(id_in(source, "source"), morphs_.size()).second) return;
    const Element weights = ids_.source_of(source.child("targets"), "MORPH_WEIGHT");
    const Element targets = ids_.source_of(source.child("targets"), "MORPH_TARGET");
    Morph morph{weights.attribute("id").value(), numbers_in(weights.child("float_array")),
                source.attribute("method").value() == std::string_view("RELATIVE")};
    const Element scene = ids_.find("visual_scene", id_in(root_.child("scene").child("instance_visual_scene"), "url"));
    const Element list = targets.child("IDREF_array") ? targets.child("IDREF_array") : targets.child("Name_array");
    for (const std::string_view id : words_in(list)) {
      node_limit.check(nodes_);
      add_node(scene, morph.targets).append_child("instance_geometry").append_attribute("url") =
          fmt::format("#{}", id).c_str();
    }
    morph.weights.resize(morph.targets.size());
    morphs_.push_back(std::move(morph));
  }

  // Makes a reference to a morph refer to its base geometry.
  void bypass_morph(Element element, const char* attribute) const {
    if (const Element morph = ids_.find("controller", id_in(element, attribute)).child("morph"))
      element.attribute(attribute) = ('#' + id_in(morph, "source")).c_str();
  }

  void add_instance(Element instance) {
    bypass_morph(instance, "url");
    const Element skin = ids_.find("controller", id_in(instance, "url")).child("skin");
    const auto morph = by_geometry_.find(skin ? id_in(skin, "source") : id_in(instance, "url"));
    if (morph != by_geometry_.end()) add_node(instance.parent(), morphs_[morph->second].bases).append_move(instance);
  }

  Element root_;
  const ElementsById& ids_;
  std::vector<Morph> morphs_;
  std::map<std::string, std::size_t> by_geometry_;  // indices into `morphs_`
  std::size_t nodes_ = 0;
};

using Parts = std::vector<const aiMesh*>;  // of one geometry, a mesh for each material

// Assimp makes a vertex for each corner of a face, so a target fits if it has its base's faces.
MorphTarget offsets_to(const Parts& target, std::size_t part, const aiMesh& base, bool is_relative,
                       Warnings& warnings) {
  if (part >= target.size() || target[part]->mNumVertices != base.mNumVertices) {
    warnings.add("morph targets whose faces differ from their mesh's are ignored");
    return {};
  }
  const auto offsets = [&](const aiVector3D* to, const aiVector3D* from) {
    std::vector<Float3> all(to != nullptr && from != nullptr ? base.mNumVertices : 0);
    for (std::size_t i = 0; i < all.size(); ++i)
      all[i] = narrow(assimp::vector_of(is_relative ? to[i] : to[i] - from[i]));
    return all;
  };
  return {offsets(target[part]->mVertices, base.mVertices), offsets(target[part]->mNormals, base.mNormals)};
}

void add_offsets(const std::vector<Float3>& offsets, double weight, aiVector3D* values) {
  for (std::size_t i = 0; weight != 0 && i < offsets.size(); ++i)
    values[i] += aiVector3D(offsets[i][0], offsets[i][1], offsets[i][2]) * static_cast<float>(weight);
}

}  // namespace

std::vector<Morph> extract_morphs(Element root, const ElementsById& ids) { return MorphExtractor(root, ids).run(); }

void apply_morphs(const std::vector<Morph>& morphs, const std::map<std::string, AnimationTrack>& tracks,
                  const aiScene& source, assimp::Hierarchy& hierarchy, assimp::Clip::Source& clip, Warnings& warnings) {
  const auto parts_of = [&](std::size_t node) { return assimp::meshes_of(source, *hierarchy.nodes[node].node); };
  std::set<const aiMesh*> done;
  std::uint64_t offsets = 0;
  std::uint64_t weights = 0;
  for (const Morph& morph : morphs) {
    std::vector<Parts> targets(morph.targets.size());
    for (std::size_t i = 0; i < targets.size(); ++i) {
      for (const std::size_t node : hierarchy.named(morph.targets[i])) {
        hierarchy.nodes[node].hidden = true;
        targets[i] = parts_of(node);
      }
    }
    const auto track = tracks.find(morph.weights_id);
    const auto deform = [&](const aiMesh& base, std::size_t part) {
      deformer_limit.check(offsets += targets.size() * base.mNumVertices);
      std::vector<MorphTarget> own(targets.size());
      for (std::size_t i = 0; i < own.size(); ++i)
        own[i] = offsets_to(targets[i], part, base, morph.is_relative, warnings);
      for (std::size_t i = 0; track == tracks.end() && i < own.size(); ++i) {
        add_offsets(own[i].positions, morph.weights[i], base.mVertices);
        add_offsets(own[i].normals, morph.weights[i], base.mNormals);
      }
      if (track != tracks.end()) clip.deformers[&base].morph_targets = std::move(own);
    };
    for (const std::string& name : morph.bases) {
      for (const std::size_t node : hierarchy.named(name)) {
        const Parts parts = parts_of(node);
        for (std::size_t part = 0; part < parts.size(); ++part) {
          if (done.insert(parts[part]).second) deform(*parts[part], part);
        }
        if (track == tracks.end()) continue;
        key_limit.check(weights += track->second.values.size());
        clip.weights[node] = track->second;
      }
    }
  }
}

}  // namespace warpath::import::collada
