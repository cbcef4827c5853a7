#pragma once

#include <cstddef>
#include <string_view>

#include "device/scheduler.hpp"

// Totals of what blocks have summed. Their order is fixed, so they do not depend on the chunks.
namespace mixel::compute {

/// On the device: to[row][term] = the sum over cells of from[cell][row] x basis[cell][term].
void contract_cells(device::Scheduler& scheduler, const device::Buffer& from, std::size_t cells,
                    std::size_t rows, const device::Matrix& basis, std::size_t terms,
                    const device::Buffer& to, std::string_view name);

}  // namespace mixel::compute
