#include "compute/reduction.hpp"

#include <algorithm>

namespace mixel::compute {

std::vector<double> ordered_totals(device::Scheduler& scheduler, const device::Buffer& sums,
                                   std::size_t blocks, std::size_t columns) {
  std::vector<float> of_blocks(blocks * columns);
  scheduler.read(sums, 0, of_blocks.data(), of_blocks.size() * sizeof(float));
  scheduler.finish();
  std::vector<double> totals(columns);
  for (std::size_t block = 0; block < blocks; ++block) {
    for (std::size_t column = 0; column < columns; ++column)
      totals[column] += of_blocks[block * columns + column];
  }
  return totals;
}

void contract_cells(device::Scheduler& scheduler, const device::Buffer& from, std::size_t cells,
                    std::size_t rows, const device::Matrix& basis, std::size_t terms,
                    const device::Buffer& to, std::string_view name) {
  // A product cannot be cut to the time budget, so it is kept small.
  constexpr std::size_t panel_rows = 2048;
  for (std::size_t first = 0; first < rows; first += panel_rows) {
    scheduler.gemm({.m = std::min(panel_rows, rows - first),
                    .n = terms,
                    .k = cells,
                    .a = {.buffer = &from, .offset = first, .stride = rows, .transposed = true},
                    .b = basis,
                    .c = {.buffer = &to, .offset = first * terms}},
                   name);
  }
}

}  // namespace mixel::compute
