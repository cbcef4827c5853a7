#include "api/engine_impl.hpp"

#include <algorithm>
#include <future>
#include <utility>

#include "mixel/version.hpp"
#include "model/validation.hpp"
#include "pipeline/analysis.hpp"
#include "pipeline/pipeline.hpp"
#include "pipeline/regions.hpp"
#include "pipeline/visits.hpp"
#include "stages/align/subject.hpp"

namespace mixel {
namespace {

DeviceInfo reference_device() {
  DeviceInfo info;
  info.type = DeviceInfo::Type::reference;
  info.name = "reference";
  info.vendor = "mixel";
  info.driver = version();
  info.compute_units = 1;
  info.has_doubles = true;
  return info;
}

/// Runs `work` on a queue of its own, and adds the device and the times to its result.
template <class Work>
Result timed_run(compute::Device& device, const DeviceInfo& info, support::ThreadPool& pool,
                 const Control& control, Work work) {
  Queue queue(device, {pool, control.cancel});
  engine::Timeline timeline(control);
  Result result = work(pipeline::Context{queue, timeline});
  queue.describe(result.profile);
  result.device = info;
  timeline.finish(result);
  return result;
}

}  // namespace

/// The sole use of the device. A run that waits for it can still be cancelled.
class Engine::Impl::Turn {
 public:
  Turn(Impl& engine, const CancelToken& cancel) : engine_(engine) {
    std::unique_lock lock(engine.mutex_);
    while (!engine.changed_.wait_for(lock, std::chrono::milliseconds(2), [&] { return !engine.running_; })) {
      cancel.throw_if_cancelled();
    }
    engine.running_ = true;
  }
  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;
  ~Turn() {
    const std::scoped_lock lock(engine_.mutex_);
    engine_.running_ = false;
    engine_.changed_.notify_all();
  }

 private:
  Impl& engine_;
};

Engine::Impl::Impl(std::unique_ptr<device::Session> session, const EngineOptions& options,
                   const compute::Variants& variants)
    : session_(std::move(session)),
      info_(session_ ? session_->info() : reference_device()),
      pool_(support::useful_threads(options.threads)),
      device_(session_.get(), variants) {}

Engine::Impl::~Impl() = default;

compute::KernelVariant Engine::Impl::prepare(const Options& options, std::size_t channels, bool with_priors) {
  const Turn turn(*this, {});
  return pipeline::prepare(device_, options, channels, with_priors);
}

compute::KernelVariant Engine::Impl::prepare_analysis(const PipelineOptions& options, std::size_t channels,
                                                      bool with_priors) {
  const Turn turn(*this, {});
  if (options.wants_atlas(with_priors)) start_unpacking(options);
  return pipeline::prepare(device_, options, channels, with_priors);
}

void Engine::Impl::start_unpacking(const PipelineOptions& options) {
  if (!options.atlas && !built_in_.valid()) built_in_ = std::async(std::launch::async, atlas::built_in);
}

std::function<const stages::AtlasViews&()> Engine::Impl::atlas_for(const PipelineOptions& options,
                                                                   Queue& queue) {
  start_unpacking(options);
  return [this, &options, &queue]() -> const stages::AtlasViews& {
    const std::shared_ptr<const Atlas>& atlas = options.atlas ? options.atlas : built_in_.get();
    return views_ && views_->atlas == atlas ? *views_ : views_.emplace(queue, atlas);
  };
}

Result Engine::Impl::segment(const Input& input, const Options& options, const Control& control) {
  model::check_input(input, options);
  if (input.corrections) stages::refuse_corrections_without_atlas();
  const Turn turn(*this, control.cancel);
  return timed_run(device_, info_, pool_, control, [&](const pipeline::Context& context) {
    context.timeline.report("preparing", 0);
    pipeline::prepare(device_, options, input.channels.size(), !input.priors.empty());
    context.timeline.skip_stage();
    return pipeline::segment(input, options, context);
  });
}

void Engine::Impl::prepare_run(const Input& input, const PipelineOptions& options,
                               pipeline::Context& context) {
  context.timeline.report("preparing", 0);
  if (options.wants_atlas(!input.priors.empty())) context.atlas = atlas_for(options, context.queue);
  pipeline::prepare(device_, options, input.channels.size(), !input.priors.empty());
  context.timeline.skip_stage();
}

Result Engine::Impl::analyse(const Input& input, const PipelineOptions& options, const Control& control) {
  stages::check_subject(input, options.model);
  const Turn turn(*this, control.cancel);
  return timed_run(device_, info_, pool_, control, [&](pipeline::Context context) {
    prepare_run(input, options, context);
    return pipeline::analyse(input, options, context);
  });
}

Result Engine::Impl::refit(std::optional<pipeline::Kept>& kept, const Input& input,
                           const PipelineOptions& options, const Control& control, bool as_preview) {
  stages::check_subject(input, options.model);
  PipelineOptions quick = options;
  quick.keep_parcels = quick.keep_thickness = quick.keep_standard_space = quick.keep_filled = false;
  const Turn turn(*this, control.cancel);
  return timed_run(device_, info_, pool_, control, [&](pipeline::Context context) {
    prepare_run(input, options, context);
    if (!kept) return pipeline::Analysis(input, options, context).run(&kept);
    return as_preview ? pipeline::Analysis(*kept, input, quick, context).preview()
                      : pipeline::Analysis(*kept, input, options, context).refit();
  });
}

void Engine::Impl::drop(std::optional<pipeline::Kept>& kept) {
  const Turn turn(*this, {});
  kept.reset();
}

Change Engine::Impl::measure_change(const std::vector<Input>& visits, const PipelineOptions& options,
                                    const Control& control) {
  pipeline::check_visits(visits, options);
  const Turn turn(*this, control.cancel);
  Change change;
  const Result times =
      timed_run(device_, info_, pool_, {.on_progress = control.on_progress, .cancel = control.cancel},
                [&](pipeline::Context context) {
                  context.atlas = atlas_for(options, context.queue);
                  change = pipeline::measure_change(visits, options, context);
                  return Result();
                });
  for (Visit& visit : change.visits) {
    visit.result.device = times.device;
    visit.result.profile = times.profile;
  }
  return change;
}

BrainMask Engine::Impl::choose_mask(const ImageView& image, MaskMode mode, const CancelToken& cancel) {
  if (mode == MaskMode::nonzero) return {};
  stages::check_image_to_survey(image);
  stages::check_subject(Input(image), {});
  const Turn turn(*this, cancel);
  const Control control{.cancel = cancel};
  Queue queue(device_, {pool_, cancel});
  engine::Timeline timeline(control);
  return pipeline::choose_mask(image, mode, {queue, timeline});
}

RegionTable Engine::Impl::measure_regions(const Result& result, const ImageView& map,
                                          const RegionOptions& options, const CancelToken& cancel) {
  pipeline::check_regions(result, options);
  const Turn turn(*this, cancel);
  Queue queue(device_, {pool_, cancel});
  return pipeline::measure_regions(queue, result, map, options);
}

void Engine::Impl::set_chunk_ms(double chunk_ms) {
  if (session_) session_->set_chunk_ms(chunk_ms);
}

Engine::Impl::JobTicket Engine::Impl::begin_job(const CancelToken& cancel) {
  const std::scoped_lock lock(mutex_);
  return jobs_.insert(jobs_.end(), cancel);
}

void Engine::Impl::end_job(JobTicket ticket) {
  const std::scoped_lock lock(mutex_);
  jobs_.erase(ticket);
  changed_.notify_all();
}

void Engine::Impl::cancel_jobs_and_wait() {
  std::unique_lock lock(mutex_);
  for (const CancelToken& job : jobs_) job.cancel();
  changed_.wait(lock, [this] { return jobs_.empty(); });
}

}  // namespace mixel
