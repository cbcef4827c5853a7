#include "engine/summation.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "compute/reduction.hpp"

namespace mixel::engine {
namespace {

constexpr std::size_t powers = model::Sums::powers;

template <class T>
std::size_t bytes_of(const std::vector<T>& values) {
  return values.size() * sizeof(T);
}

}  // namespace

Summation::Summation(const model::Layout& layout, const ModelShape& shape)
    : layout_(layout),
      sums_(shape.model, shape.channels),
      y_cells_(layout.axes[1].cell_coordinates().size()),
      z_cells_(layout.axes[2].cell_coordinates().size()),
      downloaded_(sums_.values().size()) {
  for (std::size_t power = 0; power < powers; ++power) {
    for (int x = 0; x < layout.columns * model::strip_voxels; ++x) {
      x_powers_.push_back(static_cast<float>(std::pow(layout.x_coordinate(x), power)));
    }
  }
  for (const int axis : {2, 1}) {
    for (const double centre : layout.axes[axis].cell_coordinates()) {
      for (std::size_t power = 0; power < powers; ++power) cell_powers_.push_back(std::pow(centre, power));
    }
  }
}

void Summation::add_sizes(PerSlot<std::size_t>& bytes) const {
  const std::size_t column_bytes = sums_.columns().size() * sizeof(float);
  bytes[Slot::block_sums] = layout_.blocks.size() * sums_.quantities() * model::strip_voxels * sizeof(float);
  bytes[Slot::cell_blocks] = bytes_of(layout_.cell_blocks);
  bytes[Slot::columns] = bytes_of(sums_.columns());
  bytes[Slot::x_powers] = bytes_of(x_powers_);
  bytes[Slot::cell_powers] = bytes_of(cell_powers_);
  bytes[Slot::cell_sums] = z_cells_ * y_cells_ * column_bytes;
  bytes[Slot::plane_sums] = y_cells_ * column_bytes * powers;
  bytes[Slot::sums] = bytes_of(downloaded_);
}

void Summation::upload_tables(device::Scheduler& scheduler, const compute::Workspace& workspace) const {
  const auto upload = [&](Slot slot, const auto& table) {
    scheduler.write(workspace[slot], 0, table.data(), bytes_of(table));
  };
  upload(Slot::cell_blocks, layout_.cell_blocks);
  upload(Slot::columns, sums_.columns());
  upload(Slot::x_powers, x_powers_);
  upload(Slot::cell_powers, cell_powers_);
}

model::Sums Summation::total(device::Scheduler& scheduler, const compute::Workspace& workspace,
                             Kernels& kernels) {
  const auto columns = static_cast<std::uint32_t>(sums_.columns().size());
  const auto cells = static_cast<std::uint32_t>(y_cells_ * z_cells_);
  const double lanes_per_cell = double(layout_.blocks.size()) * model::strip_voxels / cells;
  kernels.sum_cells.bind(workspace[Slot::blocks], workspace[Slot::cell_blocks], workspace[Slot::columns],
                         columns, workspace[Slot::x_powers],
                         static_cast<std::uint32_t>(x_powers_.size() / powers), workspace[Slot::block_sums],
                         workspace[Slot::cell_sums]);
  scheduler.run(kernels.sum_cells, {.end_block = cells,
                                    .group_size = kernels.group_size,
                                    .bytes_per_block = lanes_per_cell * sums_.quantities() * sizeof(float),
                                    .flops_per_block = lanes_per_cell * columns * 2});

  const device::Buffer& basis = workspace[Slot::cell_powers];
  compute::contract_cells(scheduler, workspace[Slot::cell_sums], z_cells_, y_cells_ * columns,
                          {.buffer = &basis}, powers, workspace[Slot::plane_sums], "bias_gemm");
  compute::contract_cells(scheduler, workspace[Slot::plane_sums], y_cells_, columns * powers,
                          {.buffer = &basis, .offset = z_cells_ * powers}, powers, workspace[Slot::sums],
                          "bias_gemm");
  scheduler.read(workspace[Slot::sums], 0, downloaded_.data(), bytes_of(downloaded_));
  scheduler.finish();
  std::ranges::copy(downloaded_, sums_.values().begin());
  return sums_;
}

}  // namespace mixel::engine
