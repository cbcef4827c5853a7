#pragma once

#include <condition_variable>
#include <future>
#include <list>
#include <memory>
#include <mutex>
#include <optional>

#include "compute/device.hpp"
#include "mixel/brain_mask.hpp"
#include "mixel/engine.hpp"
#include "mixel/regions.hpp"
#include "pipeline/groundwork.hpp"
#include "stages/register/atlas_views.hpp"
#include "support/thread_pool.hpp"

namespace mixel {

class Engine::Impl {
 public:
  /// A null session stands for the reference.
  Impl(std::unique_ptr<device::Session> session, const EngineOptions& options,
       const compute::Variants& variants = {});
  ~Impl();

  const DeviceInfo& device() const { return info_; }
  /// These return the variant of the model's kernels that was built.
  compute::KernelVariant prepare(const Options& options, std::size_t channels, bool with_priors);
  compute::KernelVariant prepare_analysis(const PipelineOptions& options, std::size_t channels,
                                          bool with_priors);
  Result segment(const Input& input, const Options& options, const Control& control);
  Result analyse(const Input& input, const PipelineOptions& options, const Control& control);
  /// With groundwork in `kept` it goes on from that, and else it is analyse(), which leaves its own there.
  Result refit(std::optional<pipeline::Kept>& kept, const Input& input, const PipelineOptions& options,
               const Control& control, bool as_preview);
  /// Frees images that lie on the device, which must not happen during a run.
  void drop(std::optional<pipeline::Kept>& kept);
  Change measure_change(const std::vector<Input>& visits, const PipelineOptions& options,
                        const Control& control);
  BrainMask choose_mask(const ImageView& image, MaskMode mode, const CancelToken& cancel);
  RegionTable measure_regions(const Result& result, const ImageView& map, const RegionOptions& options,
                              const CancelToken& cancel);
  void set_chunk_ms(double chunk_ms);

  /// Counts a job from before its thread starts until that thread is done with the engine.
  using JobTicket = std::list<CancelToken>::iterator;
  JobTicket begin_job(const CancelToken& cancel);
  void end_job(JobTicket ticket);
  void cancel_jobs_and_wait();

 private:
  class Turn;
  void start_unpacking(const PipelineOptions& options);
  /// Builds the kernels for an analysis, and gives its context the atlas.
  void prepare_run(const Input& input, const PipelineOptions& options, pipeline::Context& context);
  /// For pipeline::Context::atlas.
  std::function<const stages::AtlasViews&()> atlas_for(const PipelineOptions& options, Queue& queue);

  std::unique_ptr<device::Session> session_;
  DeviceInfo info_;
  support::ThreadPool pool_;
  compute::Device device_;
  /// The built-in atlas is unpacked while the kernels are loaded and the networks run.
  std::shared_future<std::shared_ptr<const Atlas>> built_in_;
  /// The views of the atlas that was used last.
  std::optional<stages::AtlasViews> views_;

  std::mutex mutex_;
  std::condition_variable changed_;
  bool running_ = false;
  std::list<CancelToken> jobs_;
};

/// For the API's other classes and its free functions. MinGW cannot import one that is a friend itself.
struct EngineAccess {
  static const std::shared_ptr<Engine::Impl>& impl_of(Engine& engine) { return engine.impl_; }
};

}  // namespace mixel
