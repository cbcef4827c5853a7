#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "stages/kernels.hpp"

// Totals that kernels add to with cl_kernels/stages/totals.cl. Each takes two words.
namespace mixel::stages {

using TotalWords = std::array<std::uint32_t, 2>;

inline DeviceImage zero_totals(std::size_t count) {
  return compute::table_of(std::vector<TotalWords>(count));
}

/// For the references.
inline void store_totals(std::span<const std::uint64_t> values, const DeviceImage& totals) {
  for (std::size_t k = 0; k < values.size(); ++k)
    totals.values<TotalWords>()[k] = {std::uint32_t(values[k] % TOTAL_UNIT),
                                      std::uint32_t(values[k] / TOTAL_UNIT)};
}

inline std::vector<std::uint64_t> download_totals(Queue& queue, const DeviceImage& totals) {
  std::vector<std::uint64_t> values;
  for (const auto& [rest, units] : queue.download<TotalWords>(totals))
    values.push_back(rest + std::uint64_t{units} * TOTAL_UNIT);
  return values;
}

}  // namespace mixel::stages
