#pragma once

#include <condition_variable>
#include <cstddef>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "mixel/engine.hpp"
#include "study/listener.hpp"

namespace mixel::study {

struct PoolOptions {
  /// Its `device` is not used, and its `memory_mb` is for all the engines of a device together.
  EngineOptions engine;
  std::vector<std::string> devices;
  /// Engines on each device; 0 leaves it to the kind of device.
  unsigned queues = 0;
  /// The threads that will call run(). More engines than that would idle.
  unsigned callers = 1;
  /// What to build the kernels for.
  PipelineOptions pipeline;
  bool with_priors = false;
  Listener listener;
};

/// No engine is left.
struct DevicesLost : DeviceError {
  using DeviceError::DeviceError;
};

/// The engines of all the named devices, each with a queue of its own, shared by many threads.
class EnginePool {
 public:
  /// Returns when each device has one engine; the others join as they open. Throws as Engine does, or
  /// Cancelled.
  static std::shared_ptr<EnginePool> open(const PoolOptions& options, const CancelToken& cancel);

  /// On the engine that has been free the longest. One that fails is opened anew or given up, and the scan is
  /// tried again. Throws DeviceError if working devices keep failing on this scan, or DevicesLost.
  void run(const std::function<void(Engine&)>& work, const CancelToken& cancel);

  /// "NVIDIA H100 (4 queues)"
  const std::string& description() const { return description_; }

 private:
  struct Slot {
    EngineOptions options;
    std::unique_ptr<Engine> engine;
    int failures_in_a_row = 0;
  };

  explicit EnginePool(PoolOptions options) : options_(std::move(options)) {}

  static std::unique_ptr<Engine> open_engine(const EngineOptions& engine, const PoolOptions& options);
  void open_further(const EngineOptions& engine);
  Slot take(const CancelToken& cancel);
  void put_back(Slot slot);
  bool recover(Slot slot, const std::string& cause, const CancelToken& cancel);
  void give_up(const std::string& cause);

  const PoolOptions options_;
  std::string description_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Slot> free_;
  /// Free, in use or still opening.
  std::size_t slots_ = 0;
  std::string last_failure_;
};

}  // namespace mixel::study
