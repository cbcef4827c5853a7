#include "mixel/engine.hpp"

#include <utility>

#include "api/engine_impl.hpp"
#include "device/opencl.hpp"
#include "mixel/corrections.hpp"
#include "mixel/opencl.hpp"
#include "model/validation.hpp"
#include "pipeline/regions.hpp"
#include "stages/align/subject.hpp"
#include "stages/correct/corrections.hpp"

namespace mixel {
namespace {

std::unique_ptr<device::Session> open_session(const EngineOptions& options) {
  return options.device == "reference" ? nullptr : std::make_unique<device::Session>(options);
}

/// Holds a job's place in the engine for as long as it may use it.
class JobPlace {
 public:
  JobPlace(Engine::Impl& engine, const CancelToken& cancel)
      : engine_(engine), ticket_(engine.begin_job(cancel)) {}
  JobPlace(const JobPlace&) = delete;
  JobPlace& operator=(const JobPlace&) = delete;
  ~JobPlace() { engine_.end_job(ticket_); }

  Engine::Impl& engine() const { return engine_; }

 private:
  Engine::Impl& engine_;
  Engine::Impl::JobTicket ticket_;
};

template <class Chosen>
std::future<Result> on_own_thread(Engine::Impl& engine,
                                  Result (Engine::Impl::*call)(const Input&, const Chosen&, const Control&),
                                  Input input, Chosen options, const Control& control) {
  const auto run = [call](std::unique_ptr<JobPlace> place, const Input& images, const Chosen& chosen,
                          const Control& steering) {
    return (place->engine().*call)(images, chosen, steering);
  };
  return std::async(std::launch::async, run, std::make_unique<JobPlace>(engine, control.cancel),
                    std::move(input), std::move(options), control);
}

}  // namespace

void validate(const Input& input, const Options& options) {
  model::check_input(input, options);
  if (input.corrections) stages::refuse_corrections_without_atlas();
  model::check_content(input, options.classes);
}

void validate(const Input& input, const PipelineOptions& options) {
  stages::check_subject(input, options.model);
  stages::check_first_content(input, options.model);
  if (!input.corrections) return;
  if (!options.wants_atlas(!input.priors.empty())) stages::refuse_corrections_without_atlas();
  corrections_on(input.channels[0].grid, *input.corrections, options);
}

void validate(const Result& result, const RegionOptions& options) {
  pipeline::check_regions(result, options);
}

Engine::Engine(const EngineOptions& options)
    : impl_(std::make_shared<Impl>(open_session(options), options)) {}

Engine::Engine(std::shared_ptr<Impl> impl) : impl_(std::move(impl)) {}

Engine::Engine(Engine&&) noexcept = default;

Engine& Engine::operator=(Engine&& other) noexcept {
  const Engine replaced(std::exchange(impl_, std::move(other.impl_)));
  return *this;
}

Engine::~Engine() {
  if (impl_) impl_->cancel_jobs_and_wait();
}

const DeviceInfo& Engine::device() const { return impl_->device(); }

void Engine::prepare(const Options& options, std::size_t channels, bool with_priors) {
  validate(options);
  model::check_channel_count(channels);
  impl_->prepare(options, channels, with_priors);
}

Result Engine::segment(const Input& input, const Options& options, const Control& control) {
  return impl_->segment(input, options, control);
}

Job Engine::start(Input input, Options options, Control control) {
  control.cancel = control.cancel.child();
  return {control.cancel,
          on_own_thread(*impl_, &Impl::segment, std::move(input), std::move(options), control)};
}

void Engine::prepare_analysis(const PipelineOptions& options, std::size_t channels, bool with_priors) {
  validate(options.model);
  model::check_channel_count(channels);
  impl_->prepare_analysis(options, channels, with_priors);
}

Result Engine::analyse(const Input& input, const PipelineOptions& options, const Control& control) {
  return impl_->analyse(input, options, control);
}

Job Engine::start_analysis(Input input, PipelineOptions options, Control control) {
  control.cancel = control.cancel.child();
  return {control.cancel,
          on_own_thread(*impl_, &Impl::analyse, std::move(input), std::move(options), control)};
}

Change Engine::measure_change(const std::vector<Input>& visits, const PipelineOptions& options,
                              const Control& control) {
  return impl_->measure_change(visits, options, control);
}

BrainMask choose_mask(Engine& engine, const ImageView& image, MaskMode mode, const CancelToken& cancel) {
  return EngineAccess::impl_of(engine)->choose_mask(image, mode, cancel);
}

RegionTable measure_regions(Engine& engine, const Result& result, const ImageView& map,
                            const RegionOptions& options, const CancelToken& cancel) {
  return EngineAccess::impl_of(engine)->measure_regions(result, map, options, cancel);
}

void Engine::set_chunk_ms(double chunk_ms) { impl_->set_chunk_ms(chunk_ms); }

Engine engine_on_queue(cl_context context, cl_device_id device, cl_command_queue queue,
                       const EngineOptions& options) {
  auto session = std::make_unique<device::Session>(device::HostQueue{context, device, queue}, options);
  return Engine(std::make_shared<Engine::Impl>(std::move(session), options));
}

}  // namespace mixel
