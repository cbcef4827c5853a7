#include "engine/kernels.hpp"

#include <array>
#include <cstdint>
#include <functional>
#include <future>
#include <string>

#include "compute/tuning_store.hpp"
#include "mixel/error.hpp"
#include "support/platform.hpp"

namespace mixel::engine {
namespace {

using compute::Int4;

template <class... Rest>
compute::Signature pass(std::string_view name) {
  return compute::kernel<DeviceImage, DeviceImage, int, int, Int4, DeviceImage, Rest...>(name);
}

std::vector<compute::Signature> signatures() {
  using Image = DeviceImage;
  using Texture = device::Buffer;
  return {
      pass<Image, Image>("spread"),
      pass<Image, Image, Image>("probe_noise"),
      pass<Image, Image, Image>("filter_noise"),
      compute::kernel<Image, int, Image>("bias_rows"),
      pass<Image, Image, Image, Image, Texture, Image, Image>("sweep"),
      pass<Image, Image, Image, Image, Texture, Image, Image, Image, Image, int, Image, Image>("classify"),
      compute::kernel<Image, Image, Image, int, Image, int, Image, Image>("sum_cells")};
}

device::Buffer placeholder_texture(device::Session& session, const KernelVariant& variant) {
  if (variant.neighbour_reads != KernelVariant::NeighbourReads::texture) return {};
  device::Buffer texture = session.try_allocate_image({1, 1, 2});
  if (texture.bytes() == 0) throw DeviceError("device_unfit", "The device has no images of single floats.");
  return texture;
}

/// The variant that was given; else the one that tuning chose, if it can be built; else the device's default.
Kernels build_kernels(compute::Device& device, const ModelShape& shape) {
  device::Session& session = device.session();
  if (device.variants().model) return {session, shape, *device.variants().model};
  const KernelVariant usual = compute::default_variant(session.info());
  // Tuning tried one model, and a larger one may need more registers than the tuned groups leave it.
  try {
    const auto tuned = compute::TuningStore(support::cache_folder(), session.info()).load();
    if (tuned && tuned != usual) return {session, shape, *tuned};
  } catch (const DeviceError&) {
    // The default follows.
  }
  return device::in_fitting_groups(usual.group_size(), [&](std::size_t group_size) {
    return Kernels(session, shape, compute::narrowed(usual, group_size));
  });
}

/// The kernels that a device has built, by the defines of their models.
struct BuiltKernels {
  explicit BuiltKernels(compute::Device& /*device*/) {}

  std::map<std::map<std::string, std::string>, Kernels> by_defines;
};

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
  device::ProgramSource source{.files = {"vectors.cl", "ops/parameters.h", "segment/parameters.h"}};
  for (const char* name : {"description", "lanes", "blocks", "spread", "noise", "field", "bias", "mrf",
                           "priors", "e_step", "m_step", "sweep"}) {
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

Kernels::Kernels(device::Session& session, const ModelShape& shape, const KernelVariant& kernel_variant)
    : variant(kernel_variant),
      no_texture(placeholder_texture(session, variant)),
      set(session, program_source(shape, variant), variant.group_size(), signatures(), no_texture) {}

Kernels& kernels_for(compute::Device& device, const ModelShape& shape) {
  auto& built = device.kept<BuiltKernels>().by_defines;
  auto defines = program_source(shape, {}).defines;
  if (const auto found = built.find(defines); found != built.end()) return found->second;
  device::Session& session = device.session();
  // The simulator crashes if two threads call it.
  const auto when = session.info().platform == "Oclgrind" ? std::launch::deferred : std::launch::async;
  auto gemm = std::async(when, [&] { session.warm_up_gemm(/*a_transposed=*/true); });
  Kernels kernels = build_kernels(device, shape);
  gemm.get();
  return built.emplace(std::move(defines), std::move(kernels)).first->second;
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
