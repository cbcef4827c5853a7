#include "pipeline/engine_impl.hpp"

#include <algorithm>
#include <future>
#include <utility>

#include "atlas/atlas.hpp"
#include "mixel/version.hpp"
#include "model/validation.hpp"
#include "network/reference.hpp"
#include "pipeline/anatomical_model.hpp"
#include "pipeline/pipeline.hpp"
#include "registration/device_work.hpp"
#include "registration/reference.hpp"
#include "stages/mask.hpp"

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

/// Threads that stay awake would delay a CPU device's, or those of an application that draws.
std::chrono::microseconds vigil_beside(const device::Session* session) {
  return session != nullptr && session->is_dedicated_gpu() ? support::brief_vigil
                                                           : std::chrono::microseconds();
}

bool registers(const PipelineOptions& options, std::size_t channels, bool with_priors) {
  return options.wants_atlas(with_priors) || (channels > 1 && options.align);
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
                   std::optional<compute::KernelVariant> variant)
    : session_(std::move(session)),
      device_(session_ ? session_->info() : reference_device()),
      pool_(support::useful_threads(options.threads), vigil_beside(session_.get())),
      solver_(session_.get(), variant) {}

Engine::Impl::~Impl() = default;

compute::KernelVariant Engine::Impl::prepare(const engine::ModelShape& shape) {
  const Turn turn(*this, {});
  return solver_.prepare(shape);
}

Result Engine::Impl::segment(const Input& input, const Options& options, const Control& control) {
  model::check_input(input, options);
  const Turn turn(*this, control.cancel);
  const support::Workers workers{pool_, control.cancel};
  engine::Timeline timeline(control);
  timeline.report("preparing", 0);
  Result result = pipeline::fit_tissues(input, options, {solver_, nullptr, workers, timeline});
  result.device = device_;
  keep_pages_for_next_run();
  timeline.finish(result);
  return result;
}

/// Beside a CPU device, fresh pages are a small part of the time, and memory is dearer.
void Engine::Impl::keep_pages_for_next_run() {
  constexpr std::size_t for_a_head = std::size_t{160} << 20;
  if (!kept_pages_ && session_ && session_->is_dedicated_gpu()) kept_pages_.emplace(for_a_head);
}

registration::Kernels& Engine::Impl::registration_kernels() {
  if (!registration_) registration_ = std::make_unique<registration::Kernels>(*session_);
  return *registration_;
}

std::unique_ptr<registration::Work> Engine::Impl::registration_work(const support::Workers& workers) {
  if (!session_) return registration::reference_work(workers.cancel);
  // The model's buffers can do with what is left, by streaming.
  if (!registration::has_room(registration_kernels())) solver_.release_buffers();
  return registration::device_work(*registration_, workers);
}

network::Device& Engine::Impl::network_device() {
  if (!network_) network_.emplace(*session_, arena_.emplace(*session_));
  return *network_;
}

std::unique_ptr<network::Work> Engine::Impl::network_work(const support::Workers& workers) {
  if (!session_) return network::reference_work(workers);
  // The model's buffers of the last run would force the network to stream.
  constexpr std::size_t for_the_network = std::size_t{200} << 20;
  network::Device& device = network_device();
  if (arena_->room() < for_the_network) solver_.release_buffers();
  return device.work(workers);
}

BrainMask Engine::Impl::choose_mask(const ImageView& image, MaskMode mode, const CancelToken& cancel) {
  if (mode == MaskMode::nonzero) return {};
  const stages::Survey surveyed = stages::survey(image);
  const Turn turn(*this, cancel);
  const support::Workers workers{pool_, cancel};
  std::optional<stages::Sighting> sighting;
  if (stages::needs_sighting(mode, surveyed) && stages::may_show_brain(image))
    sighting = stages::find_brain(image, surveyed, *network_work(workers), workers);
  return stages::mask_for(image, mode, surveyed, sighting, workers);
}

compute::KernelVariant Engine::Impl::prepare_analysis(const PipelineOptions& options, std::size_t channels,
                                                      bool with_priors) {
  const Turn turn(*this, {});
  engine::ModelShape shape = engine::plain_shape(options.model, channels, with_priors);
  const bool wants_atlas = options.wants_atlas(with_priors);
  if (wants_atlas) shape.model = pipeline::anatomical_model({});
  if (wants_atlas) view_atlas(options);
  if (session_ && registers(options, channels, with_priors)) registration_kernels();
  if (session_ && wants_atlas) network_device();
  return solver_.prepare(shape);
}

std::shared_future<pipeline::AtlasViews> Engine::Impl::view_atlas(const PipelineOptions& options) {
  if (views_.valid() && viewed_ == options.atlas) return views_;
  viewed_ = options.atlas;
  return views_ = std::async(std::launch::async, [atlas = options.atlas] {
           support::ThreadPool alone(1);
           return pipeline::AtlasViews(atlas ? atlas : atlas::built_in(), {alone});
         });
}

Result Engine::Impl::analyse(const Input& input, const PipelineOptions& options, const Control& control) {
  validate(options.model);
  model::check_channel_count(input.channels.size());
  const Turn turn(*this, control.cancel);
  const support::Workers workers{pool_, control.cancel};
  engine::Timeline timeline(control);
  timeline.report("preparing", 0);
  std::shared_future<pipeline::AtlasViews> views;
  if (options.wants_atlas(!input.priors.empty())) views = view_atlas(options);
  std::unique_ptr<registration::Work> work;
  if (registers(options, input.channels.size(), !input.priors.empty())) work = registration_work(workers);
  timeline.skip_stage();
  std::unique_ptr<network::Work> networks;
  const auto network = [&]() -> network::Work& {
    if (!networks) {
      timeline.report("finding the brain", 0.01);
      networks = network_work(workers);
      timeline.skip_stage();
    }
    return *networks;
  };
  Result result = pipeline::analyse(input, options, {solver_, work.get(), workers, timeline, views, network});
  if (networks) networks->describe(result.profile);
  if (work) work->describe(result.profile);
  result.device = device_;
  keep_pages_for_next_run();
  timeline.finish(result);
  return result;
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
