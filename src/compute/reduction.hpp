#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "device/scheduler.hpp"

// Totals of what blocks have summed. Their order is fixed, so they do not depend on the chunks.
namespace mixel::compute {

/// Adds up sums[block][column] over the blocks, on the host and in double precision. Waits for the device.
std::vector<double> ordered_totals(device::Scheduler& scheduler, const device::Buffer& sums,
                                   std::size_t blocks, std::size_t columns);

/// On the device: to[row][term] = the sum over cells of from[cell][row] x basis[cell][term].
void contract_cells(device::Scheduler& scheduler, const device::Buffer& from, std::size_t cells,
                    std::size_t rows, const device::Matrix& basis, std::size_t terms,
                    const device::Buffer& to, std::string_view name);

}  // namespace mixel::compute
