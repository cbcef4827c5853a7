#include "extraction/min_cut.hpp"

#include <algorithm>
#include <deque>
#include <limits>
#include <utility>
#include <vector>

namespace mixel::extraction {
namespace {

enum Tree : std::uint8_t { none, source, sink };
/// Values of Node::parent beside the six ways.
constexpr std::uint8_t rooted = 6;
constexpr std::uint8_t lost = 7;

struct Node {
  std::array<std::int16_t, 6> spare;
  /// Unused capacity from the source, or if negative to the sink.
  std::int32_t surplus;
  /// The distance from the root, and when it was last known to be right.
  int depth;
  int checked;
  Tree tree;
  std::uint8_t parent;
  bool active;
  /// A bit for each way that leads to another open cell.
  std::uint8_t ways;
};

/// 1 for a cell that is inside whatever its neighbours are, -1 for one that is outside, and 0 if that is
/// open.
using Sides = Volume<std::int8_t>;

/// Most cells prefer a side by more than all their bonds are worth, and the search need not know them.
Sides settled_sides(const CutCosts& costs) {
  const Box& box = costs.preference.box;
  const auto side_of = [preference = costs.preference.values.data(), x = costs.bond[0].values.data(),
                        y = costs.bond[1].values.data(), z = costs.bond[2].values.data(), row = box.stride(1),
                        plane = box.stride(2)](int i) {
    const int bonds = x[i - 1] + x[i] + y[i - row] + y[i] + z[i - plane] + z[i];
    return int(preference[i] > bonds) - int(preference[i] <= -bonds);
  };
  Sides sides(box);
  share_out(box.size[2], [&](int z) {
    std::fill_n(sides.plane(z), box.stride(2), -1);
    for (int y = 1; y + 1 < box.size[1] && z > 0 && z + 1 < box.size[2]; ++y) {
      const int first = index_of({1, 0, y, z}, box);
      fill_with(sides.values.data() + first, first, box.size[0] - 2, side_of);
    }
  });
  return sides;
}

/// A bond to a settled cell is as good as a preference.
Node node_at(int i, const CutCosts& costs, const Sides& sides, const std::array<int, 6>& steps) {
  Node node{.surplus = costs.preference[i]};
  for (int way = 0; way < 6; ++way) {
    const std::int16_t bond = costs.bond[way / 2][way % 2 == 0 ? i + steps[way] : i];
    const std::int8_t side = sides[i + steps[way]];
    node.spare[way] = bond;
    node.surplus += side * bond;
    node.ways |= int(side == 0) << way;
  }
  node.tree = node.surplus > 0 ? source : node.surplus < 0 ? sink : none;
  node.parent = node.surplus != 0 ? rooted : lost;
  return node;
}

/// Maximum flow by two search trees that are repaired rather than regrown (Boykov and Kolmogorov 2004),
/// within a slab of planes. The trees of two slabs serve as they are for both together (Liu and Sun 2010).
class FlowSearch {
 public:
  /// `time` must be no earlier than any node's.
  FlowSearch(Volume<Node>& nodes, int first_plane, int end_plane, int time)
      : steps_(nodes.box.steps()),
        nodes_(nodes.values.data()),
        first_(first_plane * steps_[5]),
        end_(end_plane * steps_[5]),
        time_(time) {}

  /// Where a node is not in the tree of the next along an axis.
  void activate_border(int i) {
    for (int way = 1; way < 6; way += 2) {
      const int next = i + steps_[way];
      if (!leads_on(i, way) || nodes_[next].tree == nodes_[i].tree) continue;
      // Growing from the source's tree finds each path, so the sink's has only free nodes to take in.
      for (const auto& [own, other] : {std::pair(i, next), std::pair(next, i)}) {
        if (nodes_[own].tree == source || nodes_[other].tree == none) activate(own);
      }
    }
  }

  /// Returns the time.
  int saturate() {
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
    return time_;
  }

 private:
  static constexpr int unreachable = std::numeric_limits<int>::max();

  /// To an open cell of the slab.
  bool leads_on(int i, int way) const {
    return (nodes_[i].ways >> way & 1) != 0 && i + steps_[way] >= first_ && i + steps_[way] < end_;
  }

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
      if (!leads_on(i, way) || outward(node.tree, i, way) == 0) continue;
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
      for (; nodes_[i].parent != rooted; i += steps_[nodes_[i].parent])
        flow = std::min<int>(flow, inward(nodes_[i].tree, i, nodes_[i].parent));
      flow = std::min(flow, std::abs(nodes_[i].surplus));
    }
    nodes_[ends[0]].spare[way] -= flow;
    nodes_[ends[1]].spare[way ^ 1] += flow;
    for (int i : ends) {
      const Tree tree = nodes_[i].tree;
      while (nodes_[i].parent != rooted) {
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
    for (; nodes_[top].checked != time_ && nodes_[top].parent != rooted; ++climbed) {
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
      if (!leads_on(i, way)) continue;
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
      if (!leads_on(i, way) || nodes_[next].tree != node.tree) continue;
      if (inward(node.tree, i, way) > 0) activate(next);
      if (nodes_[next].parent == (way ^ 1)) orphan(next);
    }
    node.tree = none;
  }

  std::array<int, 6> steps_;
  Node* nodes_;
  int first_;
  int end_;
  int time_;
  std::deque<int> active_;
  std::deque<int> orphans_;
};

}  // namespace

Region minimum_cut(const CutCosts& costs) {
  Sides sides = settled_sides(costs);
  const Region open = where(sides.box, [&](int i) { return sides[i] == 0; });
  // Only the open cells have theirs set.
  Volume<Node> nodes(sides.box);
  // Of each slab, by its first plane.
  std::vector<int> times(nodes.box.size[2]);
  const auto solve = [&, steps = nodes.box.steps()](int first, int end) {
    for_each_cell(open, first, end, [&](int i) { nodes[i] = node_at(i, costs, sides, steps); });
    FlowSearch search(nodes, first, end, 0);
    for_each_cell(open, first, end, [&](int i) { search.activate_border(i); });
    times[first] = search.saturate();
  };
  const auto join = [&](int first, int seam, int end) {
    FlowSearch search(nodes, first, end, std::max(times[first], times[seam]));
    for_each_cell(open, seam - 1, seam, [&](int i) { search.activate_border(i); });
    times[first] = search.saturate();
  };
  in_growing_slabs(nodes.box.size[2], solve, join);
  set_where(open, sides, [&](int i) { return nodes[i].tree == source; });
  return where(sides.box, [&](int i) { return sides[i] > 0; });
}

}  // namespace mixel::extraction
