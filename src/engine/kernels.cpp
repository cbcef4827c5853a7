#include "engine/kernels.hpp"

#include <array>
#include <cstdint>
#include <functional>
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
         zero, any, any);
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
  // Of an atlas's classes, only those of the main tissues count: elsewhere the rest are skipped.
  const int tissues = shape.model.tissues();
  const double classes = 2 * tissues - 1;
  const double priors =
      std::array{0.0, 3.0 * tissues + 20 * classes, 4 * classes}.at(std::size_t(shape.model.priors));
  return bias + mrf + tissues * (pure + moments) + (tissues - 1) * mixed + priors;
}

/// A macro's body that gives `value(i)` for each i below `count`.
std::string table(int count, const std::function<int(int)>& value) {
  std::string text = "(";
  for (int i = 0; i < count; ++i) text += "(i)==" + std::to_string(i) + '?' + std::to_string(value(i)) + ':';
  return text + "0)";
}

}  // namespace

ModelShape plain_shape(const Options& options, std::size_t channels, bool with_priors) {
  return {model::tissue_chain(options.classes, with_priors), static_cast<int>(channels), options.neighbours};
}

std::size_t prior_bytes(const model::Description& model) {
  return model.prior_maps() * (model.priors == model::Description::Priors::atlas ? 1 : sizeof(float));
}

device::ProgramSource program_source(const ModelShape& shape, const KernelVariant& variant) {
  static_assert(KernelVariant::most_lanes == STRIP);
  device::ProgramSource source{.files = {"vectors.cl", "segment/parameters.h"}};
  for (const char* name : {"description", "lanes", "blocks", "spread", "noise", "bias", "mrf", "priors",
                           "e_step", "m_step", "sweep"}) {
    source.files.push_back(std::string("segment/") + name + ".cl");
  }
  const model::Description& model = shape.model;
  const auto define = [&](const char* name, int value) { source.defines[name] = std::to_string(value); };
  define("TISSUES", model.tissues());
  define("COMPONENTS", model.component_count());
  define("CLASSES", model.classes());
  define("STATE_AXES", model.state_axes());
  define("PRIORS", static_cast<int>(model.priors));
  define("PRIOR_MAPS", model.prior_maps());
  source.defines["FIRST(i)"] = table(model.classes(), [&](int i) { return model.pair_of(i).first; });
  source.defines["SECOND(i)"] = table(model.classes(), [&](int i) { return model.pair_of(i).second; });
  source.defines["IS_FLAT(i)"] = table(model.classes(), [&](int i) { return int(model.is_flat(i)); });
  source.defines["OWN_PRIOR(i)"] = table(model.classes(), [&](int i) { return model.own_prior(i); });
  source.defines["TISSUE_OF(i)"] =
      table(model.component_count(), [&](int i) { return model.components[i].tissue; });
  define("CHANNELS", shape.channels);
  define("NEIGHBOUR_AXES", shape.neighbours == 6 ? 1 : shape.neighbours == 18 ? 2 : 3);
  define("LANES", variant.lanes);
  define("ROWS", variant.rows);
  define("TILED_NEIGHBOURS",
         static_cast<int>(variant.neighbour_reads == KernelVariant::NeighbourReads::tile));
  define("TEXTURE_NEIGHBOURS",
         static_cast<int>(variant.neighbour_reads == KernelVariant::NeighbourReads::texture));
  return source;
}

Kernels::Kernels(device::Session& session, ModelShape model_shape, const KernelVariant& kernel_variant)
    : shape(std::move(model_shape)), variant(kernel_variant), group_size(variant.group_size()) {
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
  return {4.0 * shape.channels + 8 + prior_bytes(shape.model),
          e_step_flops(shape) + 2 * shape.model.tissues() + 2};
}

VoxelCost classify_cost(const ModelShape& shape) {
  return {8.0 * shape.channels + 5 + 2 * shape.model.tissues() + prior_bytes(shape.model),
          e_step_flops(shape) + 3 * shape.model.tissues() + 6 * shape.channels};
}

}  // namespace mixel::engine
