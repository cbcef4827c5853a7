#include "engine/kernels.hpp"

#include <array>
#include <cstdint>
#include <string>

#include "device/scheduler.hpp"
#include "engine/parameters.hpp"
#include "mixel/error.hpp"

namespace mixel::engine {
namespace {

/// Some drivers compile a kernel at its first launch, which must not fall in a timed chunk.
void warm_up(device::Session& session, Kernels& kernels) {
  const device::Buffer any = session.allocate(parameter_bytes);
  const std::array<std::uint32_t, 4> slab{};
  const std::uint32_t zero = 0;
  device::Scheduler scheduler(session);
  const auto launch = [&](device::Kernel& kernel, const auto&... arguments) {
    scheduler.warm_up(kernel.bind(arguments...), kernels.group_size);
  };
  launch(kernels.clear, any, zero);
  launch(kernels.spread, any, any, slab, any, any, any);
  launch(kernels.probe_noise, any, any, slab, any, any, any, any);
  launch(kernels.filter_noise, any, any, slab, any, any, any, any);
  launch(kernels.bias_rows, any, zero, any);
  launch(kernels.sweep, any, any, slab, any, any, any, any, any, kernels.no_texture, any, any);
  launch(kernels.classify, any, any, slab, any, any, any, any, any, kernels.no_texture, any, any, any, any,
         zero, any);
  launch(kernels.sum_cells, any, any, any, zero, any, zero, any, any);
  scheduler.finish();
}

/// Counted from the kernels' source, with a comparison as one and a power of two as the polynomial's 14.
double e_step_flops(const ModelShape& shape) {
  const double channels = shape.channels;
  const double bias = 32 * channels;
  const double mrf = 5.0 * shape.neighbours + 3;
  const double pure = channels * (channels + 3) + 25;
  const double mixed = pure + 4 * channels + 9;
  const double moments = 12 + channels * (channels + 3);
  const double priors = shape.has_priors ? 3.0 * shape.classes + 20.0 * (2 * shape.classes - 1) : 0;
  return bias + mrf + shape.classes * (pure + moments) + (shape.classes - 1) * mixed + priors;
}

double prior_bytes(const ModelShape& shape) { return shape.has_priors ? 4.0 * shape.classes : 0; }

}  // namespace

device::ProgramSource program_source(const ModelShape& shape, const KernelVariant& variant) {
  device::ProgramSource source;
  for (const char* name :
       {"lanes", "blocks", "parameters", "spread", "noise", "bias", "mrf", "e_step", "m_step", "sweep"}) {
    source.files.push_back(std::string("segment/") + name + ".cl");
  }
  const auto define = [&](const char* name, int value) { source.defines[name] = std::to_string(value); };
  define("TISSUES", shape.classes);
  define("CHANNELS", shape.channels);
  define("NEIGHBOUR_AXES", shape.neighbours == 6 ? 1 : shape.neighbours == 18 ? 2 : 3);
  define("HAS_PRIORS", static_cast<int>(shape.has_priors));
  define("LANES", variant.lanes);
  define("ROWS", variant.rows);
  define("TILED_NEIGHBOURS",
         static_cast<int>(variant.neighbour_reads == KernelVariant::NeighbourReads::tile));
  define("TEXTURE_NEIGHBOURS",
         static_cast<int>(variant.neighbour_reads == KernelVariant::NeighbourReads::texture));
  return source;
}

Kernels::Kernels(device::Session& session, const ModelShape& model_shape, const KernelVariant& kernel_variant)
    : shape(model_shape), variant(kernel_variant), group_size(variant.group_size()) {
  if (variant.neighbour_reads == KernelVariant::NeighbourReads::texture) {
    no_texture = session.try_allocate_image({1, 1, 2});
    if (no_texture.bytes() == 0) throw DeviceError("The device has no images of single floats.");
  }
  const device::Program program = session.build(program_source(shape, variant));
  clear = program.kernel("clear");
  spread = program.kernel("spread");
  probe_noise = program.kernel("probe_noise");
  filter_noise = program.kernel("filter_noise");
  bias_rows = program.kernel("bias_rows");
  sweep = program.kernel("sweep");
  classify = program.kernel("classify");
  sum_cells = program.kernel("sum_cells");
  warm_up(session, *this);
}

std::vector<KernelResources> Kernels::resources() const {
  std::vector<KernelResources> all;
  for (const auto* kernel :
       {&clear, &spread, &probe_noise, &filter_noise, &bias_rows, &sweep, &classify, &sum_cells}) {
    all.push_back(kernel->resources(group_size));
  }
  return all;
}

VoxelCost spread_cost(const ModelShape& shape) { return {8.0 * shape.channels, 5.0 * shape.channels}; }

VoxelCost probe_cost(const ModelShape& shape) { return {8.0 * shape.channels, 178.0 * shape.channels}; }

VoxelCost filter_cost(const ModelShape& shape) {
  return {12.0 * shape.channels, 26 * (7 + 9.0 * shape.channels)};
}

VoxelCost sweep_cost(const ModelShape& shape) {
  return {4.0 * shape.channels + 8 + prior_bytes(shape), e_step_flops(shape) + 2 * shape.classes + 2};
}

VoxelCost classify_cost(const ModelShape& shape) {
  return {8.0 * shape.channels + 5 + 2 * shape.classes + prior_bytes(shape),
          e_step_flops(shape) + 3 * shape.classes + 6 * shape.channels};
}

}  // namespace mixel::engine
