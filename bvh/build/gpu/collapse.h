// The stages from binary trees to rows of Node4: the choice of bvh/build/collapse.h, made from the leaves up, then a
// pass from the roots down that lists the nodes that remain, and one that writes them all at once.
//
// A block is the children of a node, or a root by itself. Blocks lie in the order of their nodes' indices, which is
// nearly that of the Morton codes.
#pragma once

#include "bvh/build/gpu/forest.h"
#include "bvh/build/quantising.h"

namespace warpath::bvh::gpu {

inline constexpr int width = Node4::width;

// The cheapest way to collapse a subtree.
struct Choice {
  std::uint32_t left_slots : 8;  // of 2, 3, ... slots of a node, how many go to the left child; two bits each
  std::uint32_t used_slots : 8;  // of 1, 2, ... slots of its parent, how many are worth filling; likewise
  std::uint32_t fragments : 8;   // up to one more than a leaf holds
  std::uint32_t leaf_size : 8;   // if it fills one slot; zero for a node

  WARPATH_FUNCTION std::uint32_t left_of(std::uint32_t slots) const { return left_slots >> (2 * (slots - 2)) & 3U; }
  WARPATH_FUNCTION std::uint32_t used_of(std::uint32_t slots) const { return used_slots >> (2 * (slots - 1)) & 3U; }

  static WARPATH_FUNCTION Choice of_leaf() { return {0, 0b010101, 1, 1}; }
};

struct alignas(16) SubtreeCost {
  float costs[width - 1];  // of a subtree, if it may fill up to 1, 2, ... slots of its parent
  Choice choice;

  WARPATH_FUNCTION float cost(int slots) const { return slots == 1 ? costs[0] : slots == 2 ? costs[1] : costs[2]; }

  static WARPATH_FUNCTION SubtreeCost of_leaf(const TreeNode& leaf) {
    const float area = leaf.box.half_area();
    return {{area, area, area}, Choice::of_leaf()};
  }
};
static_assert(sizeof(SubtreeCost) == 16);

// A thread climbs from each leaf. The second to reach a node computes its cost and goes on.
struct ComputeCosts {
  Forest forest;
  SubtreeCost* subtree_costs;  // for each inner node
  std::uint32_t* pending;      // the same; zero at first

  WARPATH_FUNCTION void operator()(std::uint32_t leaf) const {
    for (std::uint32_t index = forest.parents[leaf]; index != none; index = forest.parents[index]) {
      if (fetch_add_acq_rel(pending[index - forest.fragments], 1) == 0) return;
      const TreeNode node = forest.nodes[index];
      const TreeNode left = load_coherent(forest.nodes[node.left]);
      const TreeNode right = load_coherent(forest.nodes[node.right]);
      SubtreeCost& cost = subtree_costs[index - forest.fragments];
      if (left.is_leaf() && right.is_leaf() && left.left == right.left) {  // two pieces of one triangle
        forest.nodes[index] = {node.box, left.left, none};
        cost = SubtreeCost::of_leaf(node);
      } else {
        cost = combine(cost_of(node.left, left), cost_of(node.right, right), node.box.half_area());
      }
    }
  }

  WARPATH_FUNCTION SubtreeCost cost_of(std::uint32_t index, const TreeNode& node) const {
    return index < forest.fragments ? SubtreeCost::of_leaf(node)
                                    : load_coherent(subtree_costs[index - forest.fragments]);
  }

  static WARPATH_FUNCTION SubtreeCost combine(const SubtreeCost& left, const SubtreeCost& right, float area) {
    float distributed[width + 1];
    std::uint32_t left_slots = 0;
#pragma unroll
    for (int slots = 2; slots <= width; ++slots) {
      int best = 1;
      distributed[slots] = left.cost(1) + right.cost(slots - 1);
      for (int share = 2; share < slots; ++share) {
        const float cost = left.cost(share) + right.cost(slots - share);
        if (cost < distributed[slots]) best = share;
        distributed[slots] = min(cost, distributed[slots]);
      }
      left_slots |= best << (2 * (slots - 2));
    }
    const auto fragments =
        static_cast<std::uint32_t>(min(left.choice.fragments + right.choice.fragments, max_leaf_triangles + 1));
    const float as_node = distributed[width] + visit_cost<Node4> * area;
    const float as_leaf = area * static_cast<float>(fragments);
    const bool becomes_leaf = fragments <= max_leaf_triangles && as_leaf <= as_node;
    const float one = becomes_leaf ? as_leaf : as_node;
    const float two = min(one, distributed[2]);
    const std::uint32_t of_two = distributed[2] < one ? 2 : 1;
    const std::uint32_t of_three = distributed[3] < two ? 3 : of_two;
    return {{one, two, min(two, distributed[3])},
            {left_slots, 1 | of_two << 2 | of_three << 4, fragments, becomes_leaf ? fragments : 0}};
  }
};

// A node of the finished tree.
struct alignas(16) WideNode {
  std::uint32_t children[width];   // inner nodes, then leaves, then none
  std::uint8_t leaf_sizes[width];  // zero for an inner node
  std::uint32_t node;
  std::uint32_t block;  // that holds it
  std::uint32_t slot;
};

// Only a node whose children are all leaves can have unused slots, and it has at least two children.
WARPATH_FUNCTION std::uint32_t max_wide_nodes(std::uint32_t fragments) { return fragments - fragments / 3; }

WARPATH_FUNCTION std::uint32_t rows_in_block(std::uint32_t leaf_size) {
  return leaf_size == 0 ? rows_of<Node4> : leaf_size * rows_of<TriangleRecord>;
}

struct Collapsing {
  // Counted from zero, so a node at this level lies too deep.
  static constexpr std::uint32_t levels = max_mesh_depth;

  Forest forest;
  const SubtreeCost* subtree_costs;
  std::uint32_t* blocks;       // the rows of each root's, then of each inner node's; later, the rows before each
  WideNode* wide_nodes;        // level by level
  std::uint32_t* level_sizes;  // zero at first

  WARPATH_FUNCTION Choice choice_of(std::uint32_t node) const {
    return node < forest.fragments ? Choice::of_leaf() : load(subtree_costs + (node - forest.fragments)).choice;
  }

  WARPATH_FUNCTION std::uint32_t block_of(std::uint32_t node) const {
    return forest.mesh_count + node - forest.fragments;
  }

  WARPATH_FUNCTION void list(std::uint32_t index, std::uint32_t node, std::uint32_t block, std::uint32_t slot) const {
    wide_nodes[index].node = node;
    wide_nodes[index].block = block;
    wide_nodes[index].slot = slot;
  }
};

struct ListRoots : Collapsing {
  WARPATH_FUNCTION void operator()(std::uint32_t mesh) const {
    const std::uint32_t root = forest.meshes[mesh].root;
    blocks[mesh] = rows_in_block(choice_of(root).leaf_size);
    if (choice_of(root).leaf_size == 0) list(fetch_add(level_sizes[0], 1), root, mesh, 0);
  }
};

// Finds the children of one level's nodes, and lists the next. There may be more threads than nodes, so that the host
// need not ask for each level's size. Loops have fixed lengths, which keeps their arrays in the GPU's registers.
struct ListLevel : Collapsing {
  std::uint32_t level;

  struct Subtree {
    std::uint32_t node = none;
    std::uint32_t left = none;
    std::uint32_t right = none;
    Choice choice = Choice::of_leaf();
    std::uint32_t slots = 1;  // that it is to fill
  };

  WARPATH_FUNCTION void operator()(std::uint32_t index) const {
    if (index >= level_sizes[level]) return;
    std::uint32_t first = 0;
    for (std::uint32_t above = 0; above < level; ++above) first += level_sizes[above];
    WideNode& wide = wide_nodes[first + index];
    const std::uint32_t block = block_of(wide.node);
    Subtree children[width] = {subtree_at(wide.node, 1)};
    children[0].slots = width;
#pragma unroll
    for (int count = 1; count < width; ++count) open_one(children, count);

    std::uint32_t inner = 0;
    std::uint32_t rows = 0;
#pragma unroll
    for (const Subtree& child : children) {
      inner += child.choice.leaf_size == 0 ? 1 : 0;
      rows += child.node == none ? 0 : rows_in_block(child.choice.leaf_size);
    }
    blocks[block] = rows;
    const std::uint32_t next = inner == 0 ? 0 : first + level_sizes[level] + fetch_add(level_sizes[level + 1], inner);
    std::uint32_t inner_slot = 0;
    std::uint32_t leaf_slot = inner;
#pragma unroll
    for (const Subtree& child : children) {
      const std::uint32_t slot = child.choice.leaf_size == 0 ? inner_slot++ : leaf_slot++;
      wide.children[slot] = child.node;
      wide.leaf_sizes[slot] = child.choice.leaf_size;
      if (child.choice.leaf_size == 0) list(next + slot, child.node, block, slot);
    }
  }

  WARPATH_FUNCTION Subtree subtree_at(std::uint32_t index, std::uint32_t slots) const {
    if (index < forest.fragments) return {index};
    const TreeNode node = load(forest.nodes + index);
    const Choice choice = choice_of(index);
    return {index, node.left, node.right, choice, choice.used_of(slots)};
  }

  // Replaces a child that is to fill several slots by its halves. Failing that, any inner node: a node with unused
  // slots then has only leaves, which bounds the bytes and keeps an unused slot from repeating a node.
  WARPATH_FUNCTION void open_one(Subtree* children, int count) const {
    Subtree opened;
    int place = -1;
#pragma unroll
    for (int i = 0; i < width; ++i) {
      if (children[i].slots <= opened.slots && (place >= 0 || children[i].choice.leaf_size != 0)) continue;
      opened = children[i];
      place = i;
    }
    if (place < 0) return;
    const std::uint32_t slots = max(opened.slots, 2U);
    const std::uint32_t left_slots = opened.choice.left_of(slots);
    const Subtree left = subtree_at(opened.left, left_slots);
    children[count] = subtree_at(opened.right, slots - left_slots);
#pragma unroll
    for (int i = 0; i < width; ++i) {
      if (i == place) children[i] = left;
    }
  }
};

struct Writing : Collapsing {
  Row* rows;
  std::uint32_t first_row;

  // Each triangle is found by the counts on the way down to it, so no stack is needed.
  WARPATH_FUNCTION void write_leaf(std::uint32_t leaf, std::uint32_t size, std::uint32_t row) const {
    for (std::uint32_t i = 0; i < size; ++i) {
      TreeNode node = load(forest.nodes + leaf);
      for (std::uint32_t rank = i; !node.is_leaf();) {
        const std::uint32_t on_left = choice_of(node.left).fragments;
        node = load(forest.nodes + (rank < on_left ? node.left : node.right));
        rank -= rank < on_left ? 0 : on_left;
      }
      store(record_of(forest.source[node.left], i + 1 == size), row + i * rows_of<TriangleRecord>);
    }
  }

  template <typename Record>
  WARPATH_FUNCTION void store(const Record& record, std::uint32_t row) const {
    struct Rows {
      Row rows[rows_of<Record>];
    };
    const auto words = bits_as<Rows>(record);
    for (std::uint32_t i = 0; i < rows_of<Record>; ++i) rows[row + i] = words.rows[i];
  }
};

struct WriteRoots : Writing {
  Reference* roots;

  WARPATH_FUNCTION void operator()(std::uint32_t mesh) const {
    const std::uint32_t root = forest.meshes[mesh].root;
    const std::uint32_t row = first_row + blocks[mesh];
    const std::uint32_t leaf_size = choice_of(root).leaf_size;
    roots[mesh] = leaf_size == 0 ? node_at(row) : leaf_at(row);
    write_leaf(root, leaf_size, row);
  }
};

// A thread for each slot of each node.
struct WriteLeaves : Writing {
  WARPATH_FUNCTION void operator()(std::uint32_t index) const {
    const WideNode& wide = wide_nodes[index / width];
    const std::uint32_t slot = index % width;
    if (wide.children[slot] == none || wide.leaf_sizes[slot] == 0) return;
    std::uint32_t row = first_row + blocks[block_of(wide.node)];
    for (std::uint32_t i = 0; i < slot; ++i) row += rows_in_block(wide.leaf_sizes[i]);
    write_leaf(wide.children[slot], wide.leaf_sizes[slot], row);
  }
};

struct WriteNodes : Writing {
  WARPATH_FUNCTION void operator()(std::uint32_t index) const {
    const WideNode wide = load(wide_nodes + index);
    Child children[width];
    std::uint32_t row = first_row + blocks[block_of(wide.node)];
    Reference last = no_reference;
#pragma unroll
    for (int i = 0; i < width; ++i) {
      const bool is_used = wide.children[i] != none;
      if (is_used) last = wide.leaf_sizes[i] == 0 ? node_at(row) : leaf_at(row);
      children[i] = {is_used ? load(forest.nodes + wide.children[i]).box : Box{}, last};
      row += rows_in_block(wide.leaf_sizes[i]);
    }
    Node4 node{};
    encode(children, node);
    store(node, first_row + blocks[wide.block] + wide.slot * rows_of<Node4>);
  }
};

// Fills `max_covering_boxes` boxes for each mesh, of which those that it does not need are empty.
struct FindCoveringBoxes {
  Forest forest;
  Box* boxes;

  WARPATH_FUNCTION void operator()(std::uint32_t mesh) const {
    std::uint32_t cut[max_covering_boxes] = {forest.meshes[mesh].root};
    const auto size_of = [&](std::uint32_t i) {
      return forest.nodes[cut[i]].is_leaf() ? -1 : forest.nodes[cut[i]].box.half_area();
    };
    std::uint32_t count = 1;
    while (count < max_covering_boxes) {
      std::uint32_t largest = 0;
      for (std::uint32_t i = 1; i < count; ++i) largest = size_of(i) > size_of(largest) ? i : largest;
      const TreeNode& opened = forest.nodes[cut[largest]];
      if (opened.is_leaf()) break;
      cut[largest] = opened.left;
      cut[count++] = opened.right;
    }
    for (std::uint32_t i = 0; i < max_covering_boxes; ++i) {
      boxes[std::size_t{mesh} * max_covering_boxes + i] = i < count ? forest.nodes[cut[i]].box : Box{};
    }
  }
};

}  // namespace warpath::bvh::gpu
