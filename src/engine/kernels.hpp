#pragma once

#include <cstddef>
#include <vector>

#include "compute/kernel_variant.hpp"
#include "device/program.hpp"
#include "device/session.hpp"
#include "mixel/options.hpp"
#include "model/description.hpp"

namespace mixel::engine {

using compute::KernelVariant;

/// What of a job is compiled into the kernels.
struct ModelShape {
  model::Description model = model::tissue_chain(3);
  int channels = 1;
  int neighbours = 6;
};

/// Of Engine::segment.
ModelShape plain_shape(const Options& options, std::size_t channels, bool with_priors);

/// For each voxel.
std::size_t prior_bytes(const model::Description& model);

device::ProgramSource program_source(const ModelShape& shape, const KernelVariant& variant);

/// The kernels of cl_kernels/segment/, built and warmed up.
struct Kernels {
  Kernels(device::Session& session, ModelShape model_shape, const KernelVariant& kernel_variant);

  std::vector<KernelResources> resources() const;

  ModelShape shape;
  KernelVariant variant;
  std::size_t group_size;
  /// Stands in for the texture where a volume has none. Empty unless the variant reads textures.
  device::Buffer no_texture;
  device::Kernel clear;
  device::Kernel spread;
  device::Kernel probe_noise;
  device::Kernel filter_noise;
  device::Kernel bias_rows;
  device::Kernel sweep;
  device::Kernel classify;
  device::Kernel sum_cells;
};

/// The least that a pass moves and computes for each stored voxel; a multiply-add counts as two.
struct VoxelCost {
  double bytes = 0;
  double flops = 0;
};

VoxelCost spread_cost(const ModelShape& shape);
VoxelCost probe_cost(const ModelShape& shape);
VoxelCost filter_cost(const ModelShape& shape);
VoxelCost sweep_cost(const ModelShape& shape);
VoxelCost classify_cost(const ModelShape& shape);

}  // namespace mixel::engine
