#pragma once

#include "compute/workspace.hpp"

namespace mixel::engine {

/// What a run keeps on the device.
enum class Slot {
  // For each voxel of a slab.
  raw,
  priors,
  filtered,
  dense_a,
  dense_b,
  labels,
  fractions,
  posteriors,
  parts,
  // For the whole volume.
  blocks,
  strips,
  parameters,
  bias_rows,
  block_sums,
  cell_blocks,
  columns,
  x_powers,
  cell_powers,
  cell_sums,
  plane_sums,
  sums,
  count
};

template <class T>
using PerSlot = compute::PerSlot<Slot, T>;

}  // namespace mixel::engine
