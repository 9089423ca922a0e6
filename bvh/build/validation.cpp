#include "bvh/build/validation.h"

#include <algorithm>
#include <array>
#include <stdexcept>
#include <unordered_map>
#include <utility>

#include <fmt/format.h>

#include "bvh/build/encoding.h"

namespace warpath::bvh {
namespace {

constexpr int lattice_steps = 8;

struct Fault : std::runtime_error {
  using std::runtime_error::runtime_error;
};

void require(bool holds, std::string_view subject, std::uint64_t number, std::string_view complaint) {
  if (!holds) throw Fault(fmt::format("{} {} {}", subject, number, complaint));
}

template <typename Record>
bool same_bits(const Record& a, const Record& b) {
  using Words = std::array<std::uint32_t, sizeof(Record) / sizeof(std::uint32_t)>;
  return std::bit_cast<Words>(a) == std::bit_cast<Words>(b);
}

// a x weights.x + b x weights.y + c x weights.z, in more precision than the boxes have.
double combine(Vec3 values, Vec3 weights) {
  return double{values.x} * weights.x + double{values.y} * weights.y + double{values.z} * weights.z;
}

bool contains(const Box& box, double x, double y, double z) {
  return box.lower.x <= x && x <= box.upper.x && box.lower.y <= y && y <= box.upper.y && box.lower.z <= z &&
         z <= box.upper.z;
}

bool covers(std::span<const Box> boxes, const Triangle& triangle) {
  const auto& [a, b, c] = triangle;
  const int steps = boxes.size() == 1 ? 1 : lattice_steps;
  for (int i = 0; i <= steps; ++i) {
    for (int j = 0; i + j <= steps; ++j) {
      const Vec3 weights = Vec3{float(i), float(j), float(steps - i - j)} * (1 / float(steps));
      const auto holds_point = [&](const Box& box) {
        return contains(box, combine({a.x, b.x, c.x}, weights), combine({a.y, b.y, c.y}, weights),
                        combine({a.z, b.z, c.z}, weights));
      };
      if (std::ranges::none_of(boxes, holds_point)) return false;
    }
  }
  return true;
}

bool covers(const Box& box, const SourceMesh& mesh, const Placement& placement) {
  const auto holds = [&](Vec3 corner) {
    const auto& [x, y, z] = placement.to_world;
    const Vec3 shift = placement.translation;
    return contains(box, combine(x, corner) + shift.x, combine(y, corner) + shift.y, combine(z, corner) + shift.z);
  };
  return std::ranges::all_of(mesh, [&](const SourceTriangle& triangle) {
    return holds(triangle.corners.a) && holds(triangle.corners.b) && holds(triangle.corners.c);
  });
}

// A Node8's masks hold some bits twice, and traversal reads both copies.
bool masks_agree(const Node8& node) {
  Node8 expected{};
  for (int slot = 0; slot < Node8::width; ++slot) {
    const Child child = decode(node, slot, 1);
    if (is_node(child.reference)) {
      expected.inner_hits |= Node8::inner_hit(slot);
      expected.inner_slots |= Node8::inner_slot(slot);
    }
    expected.records |= Node8::record_bits(slot, child.records);
  }
  return node.inner_hits == expected.inner_hits && node.inner_slots == expected.inner_slots &&
         node.records == expected.records;
}

template <typename Node>
class Validator {
 public:
  Validator(const Tree& tree, TreeStatistics& statistics)
      : tree_(tree), view_(tree.view()), statistics_(statistics), claimed_(tree.rows.size()) {}

  void check(std::span<const SourceMesh> meshes, std::span<const SourceInstance> instances) {
    require(tree_.placements.size() == instances.size(), "the count of", tree_.placements.size(),
            "placements is not that of the instances");
    if (!instances.empty()) {
      check_top(meshes, instances);
    } else if (!meshes.empty()) {
      check_mesh(tree_.root, meshes.front());
    }
    statistics_.unused_rows = std::count(claimed_.begin(), claimed_.end(), false);
  }

 private:
  // A leaf, with the space that all the boxes above it have in common.
  using Leaf = Child;

  static constexpr bool has_masks = std::is_same_v<Node, Node8>;

  static Child child_of(const Node& node, int slot, std::uint32_t rows_per_record) {
    if constexpr (has_masks) {
      return decode(node, slot, rows_per_record);
    } else {
      return decode(node, slot);
    }
  }

  void claim(Reference reference, std::uint32_t rows) {
    for (std::uint64_t row = reference / 2; row < std::uint64_t{reference / 2} + rows; ++row) {
      require(row < claimed_.size(), "row", row, "lies outside the tree");
      require(!claimed_[row], "row", row, "is used twice");
      claimed_[row] = true;
    }
  }

  // Returns the subtree's height.
  int collect(const Child& subtree, int levels_left, std::uint32_t rows_per_record, std::vector<Leaf>& leaves) {
    if (!is_node(subtree.reference)) {
      leaves.push_back(subtree);
      return 0;
    }
    const std::uint32_t row = subtree.reference / 2;
    require(levels_left > 0, "the node at row", row, "lies too deep");
    require(row % node_alignment<Node> == 0, "the node at row", row, "is not aligned");
    claim(subtree.reference, rows_of<Node>);

    const auto node = view_.node<Node>(subtree.reference);
    if constexpr (has_masks) require(masks_agree(node), "the node at row", row, "has masks that disagree");
    int height = 0;
    Reference last_used = no_reference;
    for (int slot = 0; slot < Node::width; ++slot) {
      const auto [box, reference, records] = child_of(node, slot, rows_per_record);
      if (has_masks && reference == no_reference) continue;
      if (box.empty()) {
        require(reference == last_used && is_leaf(reference), "the node at row", row,
                "has an unused slot that does not repeat a leaf");
        continue;
      }
      const Box common{max(box.lower, subtree.box.lower), min(box.upper, subtree.box.upper)};
      height = std::max(height, collect({common, reference, records}, levels_left - 1, rows_per_record, leaves));
      last_used = reference;
    }
    return height + 1;
  }

  template <typename Record>
  std::vector<Leaf> leaves_below(Reference root, int max_depth, int& depth) {
    std::vector<Leaf> leaves;
    if (root == no_reference) return leaves;
    depth = std::max(depth, collect({{splat(-infinity), splat(infinity)}, root}, max_depth, rows_of<Record>, leaves));
    return leaves;
  }

  void check_mesh(Reference root, const SourceMesh& mesh) {
    std::unordered_map<std::uint32_t, std::size_t> index_of_id;
    for (std::size_t i = 0; i < mesh.size(); ++i) index_of_id[mesh[i].id] = i;

    std::vector<std::vector<Box>> boxes(mesh.size());
    for (const Leaf& leaf : leaves_below<TriangleRecord>(root, max_mesh_depth, statistics_.mesh_depth)) {
      for (std::uint32_t size = 0;; ++size) {
        require(size < Node::max_leaf_size, "the leaf at row", leaf.reference / 2, "is too long");
        const TriangleRecord record = triangle_at(leaf.reference + node_at(size * rows_of<TriangleRecord>));
        const auto found = index_of_id.find(record.id());
        require(found != index_of_id.end(), "triangle", record.id(), "is not of this mesh");
        const SourceTriangle& source = mesh[found->second];
        require(same_bits(record.corners(), source.corners), "triangle", record.id(), "has the wrong corners");
        require(((record.tag() & tag_filtered) != 0) == (source.filtered != 0), "triangle", record.id(),
                "has the wrong filter flag");
        require(((record.tag() & tag_marked) != 0) == (source.marked != 0), "triangle", record.id(),
                "has the wrong mark");
        boxes[found->second].push_back(leaf.box);
        if ((record.tag() & tag_last_in_leaf) == 0) continue;
        require(leaf.records == 0 || std::cmp_equal(leaf.records, size + 1), "the leaf at row", leaf.reference / 2,
                "is miscounted");
        break;
      }
    }
    for (std::size_t i = 0; i < mesh.size(); ++i) {
      require(!boxes[i].empty(), "triangle", mesh[i].id, "cannot be reached");
      require(covers(boxes[i], mesh[i].corners), "triangle", mesh[i].id, "sticks out of its boxes");
    }
  }

  TriangleRecord triangle_at(Reference reference) {
    claim(reference, rows_of<TriangleRecord>);
    ++statistics_.triangle_records;
    const auto record = view_.leaf<TriangleRecord>(reference);
    return record;
  }

  void check_top(std::span<const SourceMesh> meshes, std::span<const SourceInstance> instances) {
    std::unordered_map<std::uint32_t, Reference> roots;
    std::vector<int> leaf_counts(instances.size());
    int depth = 0;
    for (const Leaf& leaf : leaves_below<InstanceRecord>(tree_.root, max_top_depth, depth)) {
      require(leaf.records <= 1, "the leaf at row", leaf.reference / 2, "is too long");
      claim(leaf.reference, rows_of<InstanceRecord>);
      const auto [index, root] = view_.leaf<InstanceRecord>(leaf.reference);
      require(index < instances.size(), "instance", index, "does not exist");
      ++leaf_counts[index];
      const auto& [mesh, placement, dynamic] = instances[index];
      require(covers(leaf.box, meshes[mesh], placement), "instance", index, "sticks out of its box");
      const auto [known, is_new] = roots.emplace(mesh, root);
      require(known->second == root, "instance", index, "does not share its mesh's tree");
      if (is_new) check_mesh(root, meshes[mesh]);
    }
    for (std::size_t i = 0; i < instances.size(); ++i) {
      require(leaf_counts[i] == (meshes[instances[i].mesh].empty() ? 0 : 1), "instance", i,
              "is in the wrong number of leaves");
      require(same_bits<Placement>(tree_.placements[i], instances[i].placement), "instance", i,
              "has the wrong placement");
    }
  }

  const Tree& tree_;
  View view_;
  TreeStatistics& statistics_;
  std::vector<bool> claimed_;
};

}  // namespace

Validation validate(const Tree& tree, std::span<const SourceMesh> meshes, std::span<const SourceInstance> instances) {
  Validation result;
  try {
    with_node_of(tree.layout,
                 [&]<typename Node>(Node) { Validator<Node>(tree, result.statistics).check(meshes, instances); });
  } catch (const Fault& fault) {
    result.fault = fault.what();
  }
  return result;
}

}  // namespace warpath::bvh
