#include "compute/reduction.hpp"

#include <algorithm>

namespace mixel::compute {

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
