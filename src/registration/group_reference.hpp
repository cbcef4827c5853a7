#pragma once

#include "registration/group_passes.hpp"

// The passes of group_passes.hpp in plain C++. `weights` are those of a cell's looks and of its residual.
namespace mixel::registration {

/// The second-order Richardson iteration converges about four times as fast as Jacobi's with this.
inline float momentum_in(int round) { return round == 0 ? 1.0F : 1.6F; }

void sample_plainly(const Member& member, const Region& region, const DeviceImage& sampled);
void sum_plainly(const Compared& compared, const Region& region, float tolerance, const DeviceImage& moments);
void total_plainly(const DeviceImage& moments, const Region& region, const DeviceImage& totals);
DeviceImage solve_plainly(const DeviceImage& field, const DeviceImage& moments, const Region& region,
                          const compute::Float8& weights, const compute::Float4& springs, int rounds);
void find_residuals_plainly(const Compared& compared, const compute::Float8& weights,
                            const DeviceImage& residuals);

}  // namespace mixel::registration
