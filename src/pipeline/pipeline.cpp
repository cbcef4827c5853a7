#include "pipeline/pipeline.hpp"

#include <algorithm>
#include <utility>

#include "model/warnings.hpp"
#include "ops/kernels.hpp"
#include "pipeline/analysis.hpp"
#include "pipeline/cortex.hpp"
#include "pipeline/steps.hpp"
#include "registration/kernels.hpp"
#include "stages/fit/anatomical_model.hpp"
#include "stages/kernels.hpp"

namespace mixel::pipeline {

compute::KernelVariant prepare(compute::Device& device, const Options& options, std::size_t channels,
                               bool with_priors) {
  return prepare_model(device, engine::plain_shape(options, channels, with_priors));
}

compute::KernelVariant prepare(compute::Device& device, const PipelineOptions& options, std::size_t channels,
                               bool with_priors) {
  const bool wants_atlas = options.wants_atlas(with_priors);
  engine::ModelShape shape = engine::plain_shape(options.model, channels, with_priors);
  if (wants_atlas) shape.model = stages::anatomical_model({});
  if (wants_atlas) prepare_networks(device);
  if (wants_atlas || (channels > 1 && options.align)) device.prepare(registration::program());
  if (wants_atlas && options.keep_standard_space) device.prepare(stages::standard_space_program());
  if (wants_atlas && wants_parcels(options)) device.prepare(stages::cortex_program());
  device.prepare(stages::verdict_program());
  return prepare_model(device, shape);
}

Result segment(const Input& input, const Options& options, const Context& context) {
  Queue& queue = context.queue;
  const Grid& grid = input.channels[0].grid;
  const auto scan_of = [&](const ImageView& image) { return ops::scan_of({image.data, image.type, grid}); };
  std::vector<DeviceImage> channels;
  std::vector<DeviceImage> priors;
  std::ranges::transform(input.channels, std::back_inserter(channels), scan_of);
  std::ranges::transform(input.priors, std::back_inserter(priors), scan_of);
  engine::ResultMemory memory(queue, grid, 1);
  engine::Selection selection(
      queue, engine::given_mask(queue, channels[0], input.mask ? scan_of(*input.mask) : DeviceImage()));
  for (const DeviceImage& channel : channels)
    selection.drop_non_finite(queue, channel, input.mask.has_value());

  const engine::Fitted fitted =
      fit_tissues(model::lay_out(selection.bits), channels, priors, options, memory, context);
  Result result = engine::describe(fitted);
  await(engine::collect(queue, fitted, options, memory, result));
  add_notices(result, model::warnings_about(result, *fitted.brain.layout, selection.non_finite_voxels));
  context.timeline.end_stage("collect");
  return result;
}

Result analyse(const Input& given, const PipelineOptions& options, const Context& context) {
  return Analysis(given, options, context).run();
}

BrainMask choose_mask(const ImageView& image, MaskMode mode, const Context& context) {
  const stages::Scan scan(context.queue, ops::scan_of(image), true);
  std::optional<stages::Sighting> sighting;
  if (stages::needs_sighting(mode, scan.surveyed) && stages::may_show_brain(scan))
    sighting = find_brain(scan, context);
  const stages::Sighting* const seen = sighting ? &*sighting : nullptr;
  const stages::MaskMethod method = stages::mask_method(mode, scan.surveyed, seen);
  if (method == stages::MaskMethod::nonzero) return {};
  stages::FoundMask found = stages::find_mask(context.queue, method, mode, scan, seen);
  found.about.voxels = found.selection.bits.voxels();
  return std::move(found.about);
}

}  // namespace mixel::pipeline
