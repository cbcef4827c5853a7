#pragma once

#include <string_view>

#include "compute/queue.hpp"

namespace mixel::compute {

/// A matrix product that totals what blocks have summed: result[row][term] is the sum over the cells of
/// from[cell][row] x basis[cell][term]. Each plane of `basis` is a cell. The order of the sums is fixed, so
/// it does not depend on the chunks.
DeviceImage contract_cells(Queue& queue, const DeviceImage& from, const DeviceImage& basis,
                           std::string_view name);

}  // namespace mixel::compute
