#include "pipeline/steps.hpp"

#include <future>
#include <utility>

#include "network/kernels.hpp"
#include "ops/kernels.hpp"
#include "stages/kernels.hpp"

namespace mixel::pipeline {

compute::KernelVariant prepare_model(compute::Device& device, const engine::ModelShape& shape) {
  device.prepare(ops::program());
  return device.is_reference() ? compute::KernelVariant() : engine::kernels_for(device, shape).variant;
}

void prepare_networks(compute::Device& device) {
  if (!device.is_reference()) device.kept<network::Kernels>();
  device.prepare(stages::anatomy_program());
}

std::optional<stages::Sighting> find_brain(const stages::Scan& scan, const Context& context) {
  context.timeline.end_stage("find");
  context.timeline.report("finding the brain", 0.01);
  prepare_networks(context.queue.device());
  context.timeline.skip_stage();
  return stages::find_brain(context.queue, scan);
}

engine::Fitted fit_tissues(model::Layout layout, const std::vector<DeviceImage>& channels,
                           const std::vector<DeviceImage>& priors, const Options& options,
                           engine::ResultMemory& memory, const Context& context) {
  engine::Brain brain = engine::gather_brain(context.queue, std::move(layout), channels, priors, options);
  memory.expect_downloads(brain.strips.count() * STRIP * engine::collected_bytes(options, channels.size()));
  context.timeline.end_stage("gather");
  const engine::ModelShape shape = engine::plain_shape(options, channels.size(), !priors.empty());
  prepare_model(context.queue.device(), shape);
  context.timeline.skip_stage();
  engine::Run run(context.queue, std::move(brain), shape.model, options, context.timeline);
  run.converge(options.iterations, options.tolerance, {0.2, 0.9});
  return run.classify();
}

void await(engine::Tasks tasks) {
  for (std::future<void>& task : tasks) task.get();
}

void add_notices(Result& result, const std::vector<Notice>& notices) {
  for (const Notice& notice : notices) engine::add_notice(result, notice);
}

}  // namespace mixel::pipeline
