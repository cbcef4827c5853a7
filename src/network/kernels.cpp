#include "network/kernels.hpp"

#include <algorithm>
#include <string>

#include "compute/tuning_store.hpp"
#include "support/platform.hpp"

namespace mixel::network {
namespace {

using compute::ConvolutionVariant;

static_assert(sizeof(Pass) == 16 * sizeof(std::int32_t));

/// A CPU's single work-item loops over enough items to outweigh the cost of starting it.
std::size_t items_per_block(const ConvolutionVariant& variant) {
  return variant.group_size == 1 ? 32 : variant.group_size;
}

Pass pass_of(const Layer& layer, const Operands& operands) {
  const Grid& cells = (layer.kind == Layer::Kind::up ? operands.source : operands.output).grid;
  return {.width = int(cells.size[0]),
          .height = int(cells.size[1]),
          .depth = int(cells.size[2]),
          .input_blocks = layer.input_blocks(),
          .output_blocks = layer.output_blocks(),
          .outputs = layer.outputs,
          .down = layer.kind == Layer::Kind::down ? 2 : 1,
          .up = layer.kind == Layer::Kind::up ? 2 : 1,
          .rectifies = int(layer.activation == Layer::Activation::relu),
          .adds = int(operands.added != nullptr),
          .lead_planes = int(operands.has_lead_plane),
          .source_planes = int(operands.source.grid.size[2]),
          .first_bias = layer.first_bias()};
}

std::size_t items_of(const Layer& layer, const Grid& output, const ConvolutionVariant& variant) {
  if (layer.activation == Layer::Activation::softmax) return output.voxels();
  return output.voxels() / variant.run * layer.output_blocks() * (CHANNEL_BLOCK / variant.lanes);
}

}  // namespace

ConvolutionVariant narrow_variant(std::size_t group_size) {
  return {.lanes = 4, .run = 2, .group_size = group_size};
}

device::ProgramSource program_source(const ConvolutionVariant& variant) {
  return {
      .files = {"vectors.cl", "network/parameters.h", "network/convolve.cl", "network/softmax.cl"},
      .defines = {
          {"GROUP", std::to_string(variant.group_size)},
          {"LANES", std::to_string(variant.lanes)},
          {"RUN", std::to_string(variant.run)},
          {"DEPTH", variant.group_size == 1 ? "1" : "4"},
          {"ITEMS", std::to_string(items_per_block(variant))},
          {"SPLITS",
           variant.group_size >= CUBE_SPLIT && variant == narrow_variant(variant.group_size) ? "1" : "0"}}};
}

Kernels::Kernels(device::Session& session, std::optional<ConvolutionVariant> variant) {
  if (!variant) variant = compute::TuningStore(support::cache_folder(), session.info()).load_convolution();
  const ConvolutionVariant wanted = variant.value_or(compute::default_convolution(session));
  device::in_fitting_groups(wanted.group_size, [&](std::size_t fitting) {
    build(session, {wanted.lanes, wanted.run, fitting});
  });
}

void Kernels::build(device::Session& session, const ConvolutionVariant& variant) {
  resampler_.emplace(session, variant.group_size);
  const device::Buffer any = session.allocate(sizeof(float));
  device::Scheduler scheduler(session);
  // Some drivers compile a kernel at its first launch, which must not fall in a timed chunk.
  const auto warm = [&](const ConvolutionVariant& shape, const char* name) {
    device::Kernel kernel = session.build(program_source(shape)).kernel(name);
    scheduler.warm_up(kernel.bind(Pass{}, any, any, any, any), shape.group_size);
    return kernel;
  };
  const auto convolutions = [&](const ConvolutionVariant& shape) {
    return Convolutions{shape, warm(shape, "convolve_cube"), warm(shape, "convolve_cells")};
  };
  wide_ = convolutions(variant);
  image_ = warm(variant, "convolve_image");
  classify_ = warm(variant, "classify_cells");
  // A compute unit needs about this many work-items to hide the latency of its loads.
  constexpr std::size_t busy_items = 256;
  busy_items_ = variant.group_size < CUBE_SPLIT ? 0 : busy_items * session.info().compute_units;
  if (busy_items_ > 0) {
    narrow_ = convolutions(narrow_variant(variant.group_size));
    split_ = warm(narrow_.variant, "convolve_cube_split");
  }
  scheduler.finish();
}

std::vector<KernelResources> Kernels::resources() const {
  std::vector<KernelResources> all{resampler_->resources()};
  for (const auto* kernel : {&image_, &wide_.cube, &wide_.cells, &classify_})
    all.push_back(kernel->resources(variant().group_size));
  if (busy_items_ > 0) all.push_back(split_.resources(variant().group_size));
  return all;
}

void Kernels::launch(const Layer& layer, const Operands& operands, device::Scheduler& scheduler) {
  const Grid& cells = operands.output.grid;
  const bool classifies = layer.activation == Layer::Activation::softmax;
  const bool reads_image = layer.source == Layer::no_layer;
  // A slab of a layer must take the same kernel as the whole, so the layer's depth is not asked.
  const Grid as_deep_as_high{{cells.size[0], cells.size[1], cells.size[1]}};
  const auto is_idle = [&](const Convolutions& with) {
    return !classifies && !reads_image && items_of(layer, as_deep_as_high, with.variant) < busy_items_;
  };
  Convolutions& shape = is_idle(wide_) ? narrow_ : wide_;
  const bool is_cube = layer.kind == Layer::Kind::cube;
  const bool splits = is_cube && is_idle(wide_) && is_idle(narrow_);
  device::Kernel& kernel = classifies    ? classify_
                           : reads_image ? image_
                           : splits      ? split_
                           : is_cube     ? shape.cube
                                         : shape.cells;
  Pass pass = pass_of(layer, operands);
  pass.items = int(items_of(layer, cells, shape.variant));
  const compute::DeviceImage& added = operands.added != nullptr ? *operands.added : operands.output;
  kernel.bind(pass, *operands.weights.buffer, *operands.source.buffer, *added.buffer,
              *operands.output.buffer);

  const std::size_t per_block = items_per_block(shape.variant) / (splits ? CUBE_SPLIT : 1);
  const double cells_per_block = double(cells.voxels() * per_block) / pass.items;
  const double sources_per_cell = layer.kind == Layer::Kind::down ? 8
                                  : layer.kind == Layer::Kind::up ? 1.0 / 8
                                                                  : 1;
  const bool adds_another = operands.added != nullptr && layer.added != layer.source;
  const double floats_per_cell =
      layer.inputs * sources_per_cell + layer.outputs * (classifies     ? 1.0 / 4 + 1.0 / 8
                                                         : adds_another ? 2
                                                                        : 1);
  // The scheduler learns a block's cost by its bytes, so the inputs are added to tell layers of unlike work
  // apart.
  scheduler.run(kernel, {.end_block = std::uint32_t((pass.items + per_block - 1) / per_block),
                         .group_size = shape.variant.group_size,
                         .bytes_per_block = cells_per_block * floats_per_cell * sizeof(float) + layer.inputs,
                         .flops_per_block = cells_per_block * layer.flops_per_cell()});
}

}  // namespace mixel::network
