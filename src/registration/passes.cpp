#include "registration/passes.hpp"

#include "registration/kernels.hpp"
#include "registration/reference.hpp"

namespace mixel::registration {
namespace {

/// A launch over so many points or cells, from the cost of one.
compute::Blocks blocks_of(std::size_t items, double bytes, double flops) {
  return {compute::divided_up(items, ITEMS_PER_BLOCK), bytes * ITEMS_PER_BLOCK, flops * ITEMS_PER_BLOCK};
}

}  // namespace

Points::Points(const std::vector<Landmark>& landmarks) : count(landmarks.size()) {
  const Grid grid{{ITEMS_PER_BLOCK, POINT_COLUMNS, compute::divided_up(count, ITEMS_PER_BLOCK)}};
  std::vector<float> values(grid.voxels());
  for (std::size_t i = 0; i < count; ++i) {
    float* const point = &values[i / ITEMS_PER_BLOCK * POINT_COLUMNS * ITEMS_PER_BLOCK + i % ITEMS_PER_BLOCK];
    for (int k = 0; k < POINT_COLUMNS; ++k)
      point[k * ITEMS_PER_BLOCK] = k < 3 ? landmarks[i].place[k] : landmarks[i].features[k - 3];
  }
  columns = compute::image_of(grid, std::move(values));
}

Products products(Queue& queue, const Points& points, const DeviceImage& volume,
                  const image::Affine& to_cell) {
  if (queue.is_reference() || points.count == 0) return products_plainly(points, volume, to_cell);
  const std::size_t blocks = points.columns.planes();
  const DeviceImage of_blocks(Grid{{TERMS, TERMS, blocks}});
  const DeviceImage totals(Grid{{TERMS, TERMS, 1}});
  queue.run(program(), "sum_products", blocks_of(points.count, 57, 130 + 2 * 384),
            compute::size_of(volume.grid, points.count), compute::rows_of(to_cell), points.columns, volume,
            writes(of_blocks));
  queue.run(program(), "total_products", {TERMS, 4.0 * TERMS * double(blocks), TERMS * double(blocks)},
            int(blocks), of_blocks, writes(totals));
  const std::vector<float> sums = queue.download<float>(totals);
  return {sums.begin(), sums.end()};
}

Deformed deform(Queue& queue, const DeviceImage& fixed, const DeviceImage& moving, const Displacement& start,
                int rounds) {
  const Grid& grid = fixed.grid;
  Deformed found{DeviceImage(grid, ScalarType::int16, 4), DeviceImage(grid)};
  if (queue.is_reference()) {
    deform_plainly(fixed, moving, start, rounds, found, queue.workers().cancel);
    return found;
  }

  const compute::Int4 size = compute::size_of(grid, grid.voxels());
  const DeviceImage memory(Grid{{LATTICE_FLOATS, 1, 1}});
  const auto on_cells = [&](std::string_view name, double bytes, double flops, const auto&... arguments) {
    queue.run(program(), name, blocks_of(grid.voxels(), bytes, flops), size, writes(memory), arguments...);
  };
  const auto on_free_planes = [&](std::string_view name, double bytes, double flops,
                                  const BlurWeights& window) {
    const double cells = size[0] * (size[1] - 2 * REACH);
    queue.run(program(), name, {grid.size[2] - REACH, bytes * cells, flops * cells, REACH}, size,
              writes(memory), window);
  };
  const image::Point origin = image::point_of(image::voxel_to_world(grid).translation());
  const auto cell_mm = static_cast<float>(grid.spacing_mm[0]);
  on_cells("start_field", 60, 110, fixed, compute::Float4{origin.x(), origin.y(), origin.z(), cell_mm},
           start.whole, start.finest(), start.lattices());
  int field = FIELD_A;
  for (int round = 0;; ++round) {
    on_cells("advance_field", 56, 190, moving, field, step_window);
    field = FIELD_A + FIELD_B - field;
    if (round == rounds) break;
    if (round % rounds_per_offset == 0) {
      on_free_planes("pool_differences", 12, 42, offset_window);
      on_free_planes("find_offsets", 12, 21, offset_window);
    }
    on_free_planes("pool_forces", 28, 102, step_window);
  }
  on_cells("store_field", 32, 17, field, cell_mm, writes(found.shifts), writes(found.warped));
  return found;
}

void warp(Queue& queue, const ops::Strips& strips, const Warp& warp) {
  if (queue.is_reference()) return warp_plainly(*strips.layout, warp, queue.workers().cancel);
  const auto maps = warp.values ? static_cast<int>(warp.values.grid.size[1]) : 0;
  const Displacement& displacement = warp.displacement;
  queue.run(program(), "warp_maps",
            strips.blocks(maps + (warp.nearest ? 10 : 6), displacement.whole ? 450 : 330), displacement.whole,
            displacement.finest(), displacement.lattices(),
            compute::rows_of(warp.from_voxel, {float(maps), warp.nearest ? 1.0F : 0.0F}),
            lattice_pair(warp.maps.grid, warp.fine_grid), warp.maps, int(strips.count()), strips.reach,
            reads(strips.table, strips.reach), writes(warp.values, strips.reach),
            writes(warp.nearest, strips.reach));
}

}  // namespace mixel::registration
