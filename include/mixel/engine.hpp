#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <future>
#include <memory>
#include <string>
#include <vector>

#include "mixel/cancel.hpp"
#include "mixel/change.hpp"
#include "mixel/devices.hpp"
#include "mixel/error.hpp"
#include "mixel/export.hpp"
#include "mixel/image.hpp"
#include "mixel/options.hpp"
#include "mixel/pipeline.hpp"
#include "mixel/result.hpp"

namespace mixel {

struct EngineOptions {
  /// An index from list_devices(), "gpu", "cpu", part of a name, or "reference" for the double-precision
  /// C++ model. Empty: the best working GPU, else a CPU device.
  std::string device;
  /// Time budget of one device operation; 0 lifts it.
  double chunk_ms = 4;
  /// Cap on device memory; 0 is what the device has. A larger volume streams through in slabs.
  std::size_t memory_mb = 0;
  /// Threads for the host's loops; 0 is one a core, less one in eight, up to 16.
  unsigned threads = 0;
  /// Hears of kernels being compiled and, in a text that starts with "warning: ", of a device passed over.
  std::function<void(const std::string&)> on_notice;
};

struct Progress {
  std::string stage;
  int round = 0;
  /// An estimate that rises from 0 to 1.
  double done = 0;
};

/// How a caller follows and steers one run. The callbacks are called on the thread that runs it.
struct Control {
  std::function<void(const Progress&)> on_progress;
  /// Receives the current labels, laid out as Result::labels, after each round. Costs a download each time.
  std::function<void(std::vector<std::uint8_t> labels)> on_preview;
  /// Makes the run throw Cancelled within one chunk.
  CancelToken cancel;
  /// Result::fit of an earlier run on the same images. What no longer suits the options is fitted anew.
  std::shared_ptr<const Fit> warm_start;
};

/// These throw the InputError that Engine::segment or Engine::analyse would, as far as it can be told without
/// a device: for options out of range, images that do not suit them, an empty mask, or a first image that is
/// no scan.
MIXEL_API void validate(const Input& input, const Options& options);
MIXEL_API void validate(const Input& input, const PipelineOptions& options);

/// A run on a thread of its own. Destroying it cancels the run and waits for it to stop.
class MIXEL_API Job {
 public:
  Job(Job&& other) noexcept;
  Job& operator=(Job&& other) noexcept;
  ~Job();

  void cancel() const { cancel_.cancel(); }
  /// Whether get() would return at once.
  bool ready() const;
  /// Waits for the result, or throws what the run threw. Call it once.
  Result get();

 private:
  friend class Engine;
  Job(const CancelToken& cancel, std::future<Result> result);
  void stop() noexcept;

  CancelToken cancel_;
  std::future<Result> result_;
};

/// An open device with its built kernels. Open it once and reuse it; runs on one engine take turns.
/// Every member may be called from any thread. Destroying it cancels its jobs and waits for them.
class MIXEL_API Engine {
 public:
  /// Throws DeviceError if no device works, InputError if the options name none that exists.
  explicit Engine(const EngineOptions& options = {});
  Engine(Engine&&) noexcept;
  Engine& operator=(Engine&& other) noexcept;
  ~Engine();

  const DeviceInfo& device() const;

  /// Builds the kernels for such runs now, so that the first of them need not.
  void prepare(const Options& options = {}, std::size_t channels = 1, bool with_priors = false);

  /// Tissues from intensities alone, in the mask that it is given.
  Result segment(const Input& input, const Options& options = {}, const Control& control = {});
  Job start(Input input, Options options = {}, Control control = {});

  /// As prepare(), for analyse().
  void prepare_analysis(const PipelineOptions& options = {}, std::size_t channels = 1,
                        bool with_priors = false);

  /// The whole pipeline, on images as the scanner gave them: it aligns the channels, finds the brain, places
  /// the atlas, fits the model and judges the result.
  Result analyse(const Input& input, const PipelineOptions& options = {}, const Control& control = {});
  Job start_analysis(Input input, PipelineOptions options = {}, Control control = {});

  /// Fits 2 to `most_visits` visits of one person jointly, and measures what changed. It needs an atlas, and
  /// ignores the previews and the warm start of `control`. It throws InputError with the code
  /// "not_one_person" for scans of two people.
  Change measure_change(const std::vector<Input>& visits, const PipelineOptions& options = {},
                        const Control& control = {});

  /// Takes effect at the next chunk, in mid-run too.
  void set_chunk_ms(double chunk_ms);

  class Impl;
  explicit Engine(std::shared_ptr<Impl> impl);

 private:
  friend struct EngineAccess;

  std::shared_ptr<Impl> impl_;
};

}  // namespace mixel
