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

Pass pass_of(const Layer& layer, const DeviceImage& source, const DeviceImage& added,
             const DeviceImage& output) {
  const Grid& cells = (layer.kind == Layer::Kind::up ? source : output).grid;
  const auto floats_in_plane = [](const DeviceImage& map) { return int(map.plane_bytes() / sizeof(float)); };
  return {.width = int(cells.size[0]),
          .height = int(cells.size[1]),
          .depth = int(cells.size[2]),
          .input_blocks = layer.input_blocks(),
          .output_blocks = layer.output_blocks(),
          .outputs = layer.outputs,
          .down = layer.kind == Layer::Kind::down ? 2 : 1,
          .up = layer.kind == Layer::Kind::up ? 2 : 1,
          .rectifies = int(layer.activation == Layer::Activation::relu),
          .adds = int(bool(added)),
          .source_plane = floats_in_plane(source),
          .added_plane = floats_in_plane(added),
          .output_plane = floats_in_plane(output),
          .first_bias = layer.first_bias()};
}

std::vector<compute::Signature> signatures(const std::vector<std::string_view>& names) {
  std::vector<compute::Signature> all(names.size());
  std::ranges::transform(
      names, all.begin(),
      compute::kernel<Pass, int, int, int, DeviceImage, DeviceImage, DeviceImage, DeviceImage>);
  return all;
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

Kernels::Kernels(compute::Device& device) {
  device::Session& session = device.session();
  std::optional<ConvolutionVariant> chosen = device.variants().network;
  if (!chosen) chosen = compute::TuningStore(support::cache_folder(), session.info()).load_convolution();
  const ConvolutionVariant wanted = chosen.value_or(compute::default_convolution(session));
  device::in_fitting_groups(wanted.group_size, [&](std::size_t fitting) {
    build(session, {wanted.lanes, wanted.run, fitting});
  });
}

void Kernels::build(device::Session& session, const ConvolutionVariant& variant) {
  const auto shape = [&](const ConvolutionVariant& of, const std::vector<std::string_view>& names) {
    return Shape{of, {session, program_source(of), of.group_size, signatures(names)}};
  };
  wide_ = shape(variant, {"convolve_cube", "convolve_cells", "convolve_image", "classify_cells"});
  // A compute unit needs about this many work-items to hide the latency of its loads.
  constexpr std::size_t busy_items = 256;
  busy_items_ = variant.group_size < CUBE_SPLIT ? 0 : busy_items * session.info().compute_units;
  if (busy_items_ > 0)
    narrow_ =
        shape(narrow_variant(variant.group_size), {"convolve_cube", "convolve_cells", "convolve_cube_split"});
}

void Kernels::launch(Queue& queue, const Layer& layer, const DeviceImage& source, const DeviceImage& added,
                     const DeviceImage& output) {
  const bool classifies = layer.activation == Layer::Activation::softmax;
  const bool reads_image = layer.source == Layer::no_layer;
  const auto is_idle = [&](const Shape& with) {
    return !classifies && !reads_image && items_of(layer, output.grid, with.variant) < busy_items_;
  };
  Shape& shape = is_idle(*wide_) ? *narrow_ : *wide_;
  const bool is_cube = layer.kind == Layer::Kind::cube;
  const bool splits = is_cube && is_idle(*wide_) && is_idle(*narrow_);
  const char* const name = classifies    ? "classify_cells"
                           : reads_image ? "convolve_image"
                           : splits      ? "convolve_cube_split"
                           : is_cube     ? "convolve_cube"
                                         : "convolve_cells";
  Pass pass = pass_of(layer, source, added, output);
  pass.items = int(items_of(layer, output.grid, shape.variant));
  const std::size_t per_block = items_per_block(shape.variant) / (splits ? CUBE_SPLIT : 1);

  // The items go plane by plane through the pass's cells, and each map has its own resolution.
  const auto reach_in = [&](const DeviceImage& map, std::size_t halo) -> compute::Reach {
    return [=, planes = map.planes()](compute::Range blocks) {
      const auto [first, end] = compute::reach_of_items(per_block, pass.items / pass.depth)(blocks);
      return compute::Range{(first - std::min(first, halo)) * planes / pass.depth,
                            compute::divided_up((end + halo) * planes, pass.depth)};
    };
  };
  const compute::Reach in_source = reach_in(source, is_cube ? 1 : 0);
  const compute::Reach in_added = reach_in(added, 0);
  const compute::Reach in_output = reach_in(output, 0);

  DeviceImage& weights = weights_[&layer];
  if (!weights) weights = compute::table_of(layer.values());
  const double share = double(per_block) / pass.items;
  const std::size_t bytes =
      source.bytes() + (layer.added != layer.source ? added.bytes() : 0) + output.bytes();
  queue.run(shape.set[name], shape.set.group_size,
            {compute::divided_up(pass.items, per_block), share * double(bytes),
             share * double(output.grid.voxels()) * layer.flops_per_cell()},
            pass, in_source, in_added, in_output, weights, reads(source, in_source), reads(added, in_added),
            writes(output, in_output));
}

}  // namespace mixel::network
