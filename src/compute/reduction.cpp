#include "compute/reduction.hpp"

#include <algorithm>

namespace mixel::compute {

DeviceImage contract_cells(Queue& queue, const DeviceImage& from, const DeviceImage& basis,
                           std::string_view name) {
  const std::size_t cells = basis.planes();
  const std::size_t terms = basis.plane_bytes() / sizeof(float);
  const std::size_t rows = from.bytes() / sizeof(float) / cells;
  DeviceImage totals(Grid{{terms, 1, rows}});
  const auto held = queue.hold();
  device::Scheduler& scheduler = queue.place({from, basis, writes(totals)});
  // A product cannot be cut to the time budget, so it is kept small.
  constexpr std::size_t panel_rows = 2048;
  for (std::size_t first = 0; first < rows; first += panel_rows) {
    scheduler.gemm(
        {.m = std::min(panel_rows, rows - first),
         .n = terms,
         .k = cells,
         .a = {.buffer = from.storage->buffer.get(), .offset = first, .stride = rows, .transposed = true},
         .b = {.buffer = basis.storage->buffer.get()},
         .c = {.buffer = totals.storage->buffer.get(), .offset = first * terms}},
        name);
  }
  return totals;
}

}  // namespace mixel::compute
