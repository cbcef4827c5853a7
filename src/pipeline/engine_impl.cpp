#include "pipeline/engine_impl.hpp"

#include <algorithm>
#include <future>
#include <utility>

#include "engine/device_work.hpp"
#include "engine/run.hpp"
#include "engine/tuning_store.hpp"
#include "mixel/version.hpp"
#include "model/reference.hpp"
#include "model/validation.hpp"
#include "support/platform.hpp"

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

unsigned host_threads(unsigned cap) {
  // The host's passes take a millisecond, so further threads cost more to wake than they save.
  constexpr unsigned most_useful = 8;
  return std::min(cap > 0 ? cap : support::usable_cores(), most_useful);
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
                   std::optional<engine::KernelVariant> variant)
    : session_(std::move(session)),
      device_(session_ ? session_->info() : reference_device()),
      pool_(host_threads(options.threads)),
      variant_(variant.value_or(engine::default_variant(device_))) {
  if (session_) workspace_.emplace(*session_);
  if (session_ && !variant) tuned_ = engine::TuningStore(support::cache_folder(), device_).load();
}

engine::Kernels Engine::Impl::build_kernels(const engine::ModelShape& shape) {
  // Tuning tried one model; a larger one may need more registers than the tuned groups leave it.
  try {
    return {*session_, shape, tuned_.value_or(variant_)};
  } catch (const DeviceError&) {
    if (!tuned_ || tuned_ == variant_) throw;
    return {*session_, shape, variant_};
  }
}

engine::Kernels& Engine::Impl::kernels_for(const engine::ModelShape& shape) {
  if (const auto built = kernels_.find(shape); built != kernels_.end()) return built->second;
  // The simulator crashes if two threads call it.
  const auto when = device_.platform == "Oclgrind" ? std::launch::deferred : std::launch::async;
  auto gemm = std::async(when, [this] { session_->warm_up_gemm(/*a_transposed=*/true); });
  engine::Kernels kernels = build_kernels(shape);
  gemm.get();
  return kernels_.emplace(shape, std::move(kernels)).first->second;
}

engine::KernelVariant Engine::Impl::prepare(const engine::ModelShape& shape) {
  if (!session_) return variant_;
  const Turn turn(*this, {});
  return kernels_for(shape).variant;
}

Result Engine::Impl::segment(const Input& input, const Options& options, const Control& control) {
  model::check_input(input, options);
  const Turn turn(*this, control.cancel);
  engine::report_progress(control, {"preparing", 0, 0});
  const engine::ModelShape shape{options.classes, static_cast<int>(input.channels.size()), options.neighbours,
                                 !input.priors.empty()};
  engine::Kernels* kernels = session_ ? &kernels_for(shape) : nullptr;

  const support::Workers workers{pool_, control.cancel};
  engine::StageClock clock;
  const model::Brain brain = model::gather_brain(input, options, workers);
  clock.end_stage("gather");
  Result result;
  if (kernels != nullptr) {
    engine::DeviceWork work(*session_, *workspace_, *kernels, brain, options.keep_posteriors, workers);
    clock.end_stage("set up");
    result = engine::run_model(brain, work, options, control, workers, clock);
    result.profile.spans = work.take_spans();
    result.profile.slabs = work.slabs();
    result.profile.chunks = device::chunk_statistics(result.profile.spans);
    result.profile.kernels = kernels->resources();
    result.profile.device_memory_mb = static_cast<double>(session_->memory().current) / (1 << 20);
  } else {
    const auto work = model::reference_work(brain, options, control.cancel);
    result = engine::run_model(brain, *work, options, control, workers, clock);
  }
  result.device = device_;
  result.profile.solve_ms = clock.total_ms();
  result.profile.spans.insert(result.profile.spans.end(), clock.stages().begin(), clock.stages().end());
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
