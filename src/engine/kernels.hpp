#pragma once

#include <cstddef>
#include <vector>

#include "compute/device.hpp"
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

/// The shape of Engine::segment's model.
ModelShape plain_shape(const Options& options, std::size_t channels, bool with_priors);

/// The bytes of one voxel's priors.
std::size_t prior_bytes(const model::Description& model);

device::ProgramSource program_source(const ModelShape& shape, const KernelVariant& variant);

/// The kernels of cl_kernels/segment/, built and warmed up.
struct Kernels {
  Kernels(device::Session& session, const ModelShape& shape, const KernelVariant& kernel_variant);

  KernelVariant variant;
  /// Stands in for the texture where a volume has none. It is empty unless the variant reads textures.
  device::Buffer no_texture;
  compute::KernelSet set;
};

/// A device's kernels for that shape, which are built at the first call. The device is not the reference.
Kernels& kernels_for(compute::Device& device, const ModelShape& shape);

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
