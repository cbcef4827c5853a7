#include "extraction/min_cut.hpp"

#include <algorithm>
#include <deque>
#include <limits>
#include <vector>

namespace mixel::extraction {
namespace {

/// Maximum flow by two search trees that are repaired rather than regrown (Boykov and Kolmogorov 2004).
class FlowNetwork {
 public:
  explicit FlowNetwork(const CutCosts& costs)
      : steps_(costs.preference.box.steps()), nodes_(costs.preference.box) {
    const Box& box = nodes_.box;
    const Region interior = reframed(Region(box.grown(-1), 1), box);
    box.grown(-1).for_each([&](int, const Cell& cell) {
      const int i = box.index(cell);
      Node& node = nodes_[i];
      node.surplus = costs.preference[i];
      for (int way = 0; way < 6; ++way) {
        const std::int16_t bond = costs.bond[way / 2][std::min(i, i + steps_[way])];
        if (interior[i + steps_[way]])
          node.spare[way] = bond;
        else
          node.surplus -= bond;
      }
      if (node.surplus == 0) return;
      node.tree = node.surplus > 0 ? source : sink;
      node.parent = root;
    });
    for (int i = 0; i < nodes_.cells(); ++i) {
      const Tree tree = nodes_[i].tree;
      if (tree != none &&
          std::ranges::any_of(steps_, [&](int step) { return nodes_[i + step].tree != tree; }))
        activate(i);
    }
  }

  Region source_side() {
    while (!active_.empty()) {
      const int i = active_.front();
      if (const int way = grow(i); way >= 0) {
        ++time_;
        if (nodes_[i].tree == source)
          augment(i, way);
        else
          augment(i + steps_[way], way ^ 1);
        for (; !orphans_.empty(); orphans_.pop_front()) adopt(orphans_.front());
      } else {
        nodes_[i].active = false;
        active_.pop_front();
      }
    }
    return where(nodes_.box, [&](int i) { return nodes_[i].tree == source; });
  }

 private:
  enum Tree : std::uint8_t { none, source, sink };
  /// Values of Node::parent beside the six ways.
  static constexpr std::uint8_t root = 6;
  static constexpr std::uint8_t lost = 7;
  static constexpr int unreachable = std::numeric_limits<int>::max();

  struct Node {
    std::array<std::int16_t, 6> spare{};
    /// Unused capacity from the source, or if negative to the sink.
    std::int32_t surplus = 0;
    /// The distance from the root, and when it was last known to be right.
    int depth = 0;
    int checked = 0;
    Tree tree = none;
    std::uint8_t parent = lost;
    bool active = false;
  };

  /// The capacity left for `tree` to have the neighbour of `i` as a child of `i`.
  std::int16_t& outward(Tree tree, int i, int way) {
    return tree == source ? nodes_[i].spare[way] : nodes_[i + steps_[way]].spare[way ^ 1];
  }
  std::int16_t& inward(Tree tree, int i, int way) { return outward(tree, i + steps_[way], way ^ 1); }

  void activate(int i) {
    if (!nodes_[i].active) active_.push_back(i);
    nodes_[i].active = true;
  }

  void orphan(int i) {
    nodes_[i].parent = lost;
    orphans_.push_back(i);
  }

  /// Takes in the free neighbours of `i`. Returns the way to the other tree, or -1.
  int grow(int i) {
    const Node& node = nodes_[i];
    if (node.tree == none) return -1;
    for (int way = 0; way < 6; ++way) {
      if (outward(node.tree, i, way) == 0) continue;
      Node& next = nodes_[i + steps_[way]];
      if (next.tree == none)
        activate(i + steps_[way]);
      else if (next.tree != node.tree)
        return way;
      else if (next.checked > node.checked || next.depth <= node.depth + 1)
        continue;
      next.tree = node.tree;
      next.parent = way ^ 1;
      next.depth = node.depth + 1;
      next.checked = node.checked;
    }
    return -1;
  }

  /// Fills the path through the edge that leaves `from`, in the source's tree, by `way`.
  void augment(int from, int way) {
    const std::array<int, 2> ends{from, from + steps_[way]};
    int flow = nodes_[from].spare[way];
    for (int i : ends) {
      for (; nodes_[i].parent != root; i += steps_[nodes_[i].parent])
        flow = std::min<int>(flow, inward(nodes_[i].tree, i, nodes_[i].parent));
      flow = std::min(flow, std::abs(nodes_[i].surplus));
    }
    nodes_[ends[0]].spare[way] -= flow;
    nodes_[ends[1]].spare[way ^ 1] += flow;
    for (int i : ends) {
      const Tree tree = nodes_[i].tree;
      while (nodes_[i].parent != root) {
        const int up = nodes_[i].parent;
        outward(tree, i, up) += flow;
        if ((inward(tree, i, up) -= flow) == 0) orphan(i);
        i += steps_[up];
      }
      if ((nodes_[i].surplus -= tree == source ? flow : -flow) == 0) orphan(i);
    }
  }

  int depth_of(int start) {
    int climbed = 0;
    int top = start;
    for (; nodes_[top].checked != time_ && nodes_[top].parent != root; ++climbed) {
      if (nodes_[top].parent == lost) return unreachable;
      top += steps_[nodes_[top].parent];
    }
    const int depth = climbed + nodes_[top].depth;
    for (int i = start, left = depth; i != top; i += steps_[nodes_[i].parent]) {
      nodes_[i].depth = left--;
      nodes_[i].checked = time_;
    }
    nodes_[top].checked = time_;
    return depth;
  }

  /// Finds the orphan the parent nearest to a root, or else sets it free.
  void adopt(int i) {
    Node& node = nodes_[i];
    int nearest = unreachable;
    std::uint8_t parent = lost;
    for (std::uint8_t way = 0; way < 6; ++way) {
      if (nodes_[i + steps_[way]].tree != node.tree || inward(node.tree, i, way) == 0) continue;
      if (const int depth = depth_of(i + steps_[way]); depth < nearest) {
        nearest = depth;
        parent = way;
      }
    }
    node.parent = parent;
    if (parent != lost) {
      node.depth = nearest + 1;
      node.checked = time_;
      return;
    }
    for (int way = 0; way < 6; ++way) {
      const int next = i + steps_[way];
      if (nodes_[next].tree != node.tree) continue;
      if (inward(node.tree, i, way) > 0) activate(next);
      if (nodes_[next].parent == (way ^ 1)) orphan(next);
    }
    node.tree = none;
  }

  std::array<int, 6> steps_;
  Volume<Node> nodes_;
  std::deque<int> active_;
  std::deque<int> orphans_;
  int time_ = 0;
};

}  // namespace

Region minimum_cut(const CutCosts& costs) { return FlowNetwork(costs).source_side(); }

}  // namespace mixel::extraction
