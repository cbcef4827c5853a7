#include "registration/group_passes.hpp"

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

#include "ops/rows.hpp"
#include "registration/group_reference.hpp"
#include "registration/kernels.hpp"

namespace mixel::registration {
namespace {

compute::Blocks blocks_of_nodes(std::size_t nodes, double bytes, double flops) {
  return {compute::divided_up(nodes, NODES_PER_BLOCK), bytes * NODES_PER_BLOCK, flops * NODES_PER_BLOCK};
}

/// The weights that take a cell's looks and its residual to what the looks leave of that.
compute::Float8 without(const Looks& looks) {
  compute::Float8 weights{};
  for (int k = 0; k < LOOK_TERMS; ++k) weights[k] = static_cast<float>(-looks[k]);
  weights[LOOK_TERMS] = 1;
  return weights;
}

}  // namespace

Grid node_grid(const Grid& cells) {
  const auto& size = cells.size;
  return image::grid_of({size[0] / NODE_CELLS, size[1] / NODE_CELLS, size[2] / NODE_CELLS},
                        image::voxel_to_world(cells) *
                            Eigen::Translation3d(image::Vector::Constant((NODE_CELLS - 1) / 2.0)) *
                            Eigen::Scaling(double{NODE_CELLS}));
}

DeviceImage still_field(const Grid& cells) {
  const Grid nodes = node_grid(cells);
  return compute::image_of(nodes, std::vector<NodeValue>(nodes.voxels()), ScalarType::float32, FIELD_TERMS);
}

DeviceImage sample_member(Queue& queue, const Member& member, const Region& region) {
  const Grid& cells = region.depth.grid;
  DeviceImage sampled(cells);
  if (queue.is_reference()) {
    sample_plainly(member, region, sampled);
    return sampled;
  }
  const image::Affine to_voxels =
      image::voxel_to_world(member.scan.grid).inverse() * member.to_scan * image::voxel_to_world(cells);
  queue.run(group_program(), "sample_member",
            ops::blocks_of_rows(cells, 4 + 3 * ops::voxel_bytes(member.scan), member.field ? 140 : 45),
            compute::size_of(cells, (member.field ? HAS_FIELD : 0) | (member.is_stripped ? IS_STRIPPED : 0)),
            compute::rows_of(to_voxels, {member.zero, 1 / (member.one - member.zero), member.blank,
                                         static_cast<float>(1 / cells.spacing_mm[0])}),
            ops::stored_size(member.scan), member.scan, member.field, region.spans, writes(sampled));
  return sampled;
}

Region::Region(DeviceImage depth_map, float least, float most, const std::vector<Node>& chosen)
    : depth(std::move(depth_map)), low(least), high(most), nodes(compute::table_of(chosen)) {
  const Grid lattice = node_grid(depth.grid);
  std::vector<std::int32_t> places(lattice.voxels(), -1);
  std::vector<Span> rows(lattice.size[1] * lattice.size[2], {INT16_MAX, -1});
  for (int k = 0; const Node& node : chosen) {
    const std::size_t row = node[2] * lattice.size[1] + node[1];
    places[row * lattice.size[0] + node[0]] = k++;
    for (const std::size_t middle : {row - lattice.size[1], row, row + lattice.size[1]}) {
      for (auto& [first, last] : std::span(rows).subspan(middle - 1, 3)) {
        first = std::min(first, std::int16_t(node[0] - 1));
        last = std::max(last, std::int16_t(node[0] + 1));
      }
    }
  }
  spans = compute::table_of(std::move(rows));
  listed = compute::image_of(lattice, std::move(places));
}

DeviceImage sum_moments(Queue& queue, const Compared& compared, const Region& region, float tolerance) {
  const std::size_t count = region.nodes.planes();
  DeviceImage moments(Grid{{NODE_MOMENTS, 1, count}});
  if (queue.is_reference()) {
    sum_plainly(compared, region, tolerance, moments);
    return moments;
  }
  const Grid& cells = compared.mean.grid;
  queue.run(group_program(), "sum_moments", blocks_of_nodes(count, 27 * 16 + 4 * NODE_MOMENTS, 27 * 250),
            compute::size_of(cells, count),
            compute::Float4{region.low, region.high, tolerance, static_cast<float>(1 / cells.spacing_mm[0])},
            region.nodes, region.depth, compared.surface, compared.mean, compared.image, writes(moments));
  return moments;
}

DeviceImage total_moments(Queue& queue, const DeviceImage& moments, const Region& region) {
  const compute::Blocks blocks = blocks_of_nodes(moments.planes(), 4 * NODE_MOMENTS, 80 * TOTAL_TERMS);
  DeviceImage totals(Grid{{TOTAL_TERMS, TOTAL_ROWS, blocks.end}});
  if (queue.is_reference()) {
    total_plainly(moments, region, totals);
    return totals;
  }
  const image::Affine placing =
      Eigen::Scaling(1 / affine_unit_mm) * image::voxel_to_world(region.listed.grid);
  queue.run(
      group_program(), "total_moments", blocks, int(moments.planes()),
      compute::Float4{float(placing(0, 3)), float(placing(1, 3)), float(placing(2, 3)), float(placing(0, 0))},
      region.nodes, moments, writes(totals));
  return totals;
}

Totals download_totals(Queue& queue, const DeviceImage& of_blocks) {
  using Floats = Eigen::Matrix<float, TOTAL_ROWS, TOTAL_TERMS, Eigen::RowMajor>;
  const std::vector<float> values = queue.download<float>(of_blocks);
  Totals totals = Totals::Zero();
  for (std::size_t first = 0; first < values.size(); first += Totals::SizeAtCompileTime)
    totals += Floats::Map(&values[first]).cast<double>();
  return totals;
}

DeviceImage solve_field(Queue& queue, const DeviceImage& field, const DeviceImage& moments,
                        const Region& region, const Looks& looks, Stiffness stiffness, int rounds) {
  const Grid& lattice = field.grid;
  // A node's moments are sums over its cells, and its slopes are differences between nodes.
  const double scale = std::pow(NODE_CELLS, 3) / std::pow(lattice.spacing_mm[0], 2);
  const auto shift = static_cast<float>(stiffness.shift * scale);
  const compute::Float4 springs{shift, shift, shift, static_cast<float>(stiffness.gain * scale)};
  if (queue.is_reference()) return solve_plainly(field, moments, region, without(looks), springs, rounds);

  const compute::Int4 size = compute::size_of(lattice, lattice.voxels());
  const DeviceImage equations(lattice, ScalarType::float32, std::size_t{FIELD_TERMS} * (FIELD_TERMS + 1));
  queue.run(group_program(), "pose_equations", blocks_of_nodes(lattice.voxels(), 170, 250), size, springs,
            without(looks), region.listed, moments, field, writes(equations));
  const std::array turns{DeviceImage(lattice, field.type, field.channels),
                         DeviceImage(lattice, field.type, field.channels)};
  DeviceImage before = field;
  DeviceImage now = field;
  for (int round = 0; round < rounds; ++round) {
    queue.run(group_program(), "relax_field", ops::blocks_of_rows(lattice, 128, 64), size, momentum_in(round),
              equations, now, before, writes(turns[round % 2]));
    before = std::exchange(now, turns[round % 2]);
  }
  return now;
}

DeviceImage find_residuals(Queue& queue, const Compared& compared, const Looks& looks) {
  DeviceImage residuals(compared.mean.grid);
  if (queue.is_reference()) {
    find_residuals_plainly(compared, without(looks), residuals);
    return residuals;
  }
  queue.run(group_program(), "find_residuals", ops::blocks_of_rows(residuals.grid, 16, 30),
            compute::size_of(residuals.grid), without(looks), compared.surface, compared.mean, compared.image,
            writes(residuals));
  return residuals;
}

}  // namespace mixel::registration
