#pragma once

#include <condition_variable>
#include <future>
#include <list>
#include <memory>
#include <mutex>
#include <optional>

#include "device/session.hpp"
#include "engine/solver.hpp"
#include "mixel/engine.hpp"
#include "network/device_work.hpp"
#include "pipeline/atlas_views.hpp"
#include "support/page_reuse.hpp"
#include "support/thread_pool.hpp"

namespace mixel {

namespace registration {
struct Kernels;
}  // namespace registration

class Engine::Impl {
 public:
  /// A null session stands for the reference. Without a variant, the kernels take the device's best.
  Impl(std::unique_ptr<device::Session> session, const EngineOptions& options,
       std::optional<compute::KernelVariant> variant = {});
  ~Impl();

  const DeviceInfo& device() const { return device_; }
  /// Returns the variant that was built.
  compute::KernelVariant prepare(const engine::ModelShape& shape);
  compute::KernelVariant prepare_analysis(const PipelineOptions& options, std::size_t channels,
                                          bool with_priors);
  Result segment(const Input& input, const Options& options, const Control& control);
  Result analyse(const Input& input, const PipelineOptions& options, const Control& control);
  BrainMask choose_mask(const ImageView& image, MaskMode mode, const CancelToken& cancel);
  void set_chunk_ms(double chunk_ms);

  /// Counts a job from before its thread starts until that thread is done with the engine.
  using JobTicket = std::list<CancelToken>::iterator;
  JobTicket begin_job(const CancelToken& cancel);
  void end_job(JobTicket ticket);
  void cancel_jobs_and_wait();

 private:
  class Turn;
  void keep_pages_for_next_run();
  registration::Kernels& registration_kernels();
  std::shared_future<pipeline::AtlasViews> view_atlas(const PipelineOptions& options);
  std::unique_ptr<registration::Work> registration_work(const support::Workers& workers);
  network::Device& network_device();
  std::unique_ptr<network::Work> network_work(const support::Workers& workers);

  std::unique_ptr<device::Session> session_;
  DeviceInfo device_;
  support::ThreadPool pool_;
  std::optional<support::PageReuse> kept_pages_;
  engine::Solver solver_;
  std::unique_ptr<registration::Kernels> registration_;
  std::optional<compute::Arena> arena_;
  std::optional<network::Device> network_;
  /// Null stands for the built-in atlas.
  std::shared_ptr<const Atlas> viewed_;
  std::shared_future<pipeline::AtlasViews> views_;

  std::mutex mutex_;
  std::condition_variable changed_;
  bool running_ = false;
  std::list<CancelToken> jobs_;
};

}  // namespace mixel
