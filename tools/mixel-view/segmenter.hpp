#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "mixel/engine.hpp"
#include "mixel/settings.hpp"
#include "scan.hpp"

namespace mixel::view {

/// What the user has chosen.
struct Request {
  std::string device;
  PipelineOptions options;
};

/// A result with all that it was made from.
struct Segmentation {
  /// Reads a saved result of this scan.
  static Segmentation load(const std::shared_ptr<const Scan>& scan, const std::filesystem::path& prefix,
                           const CancelToken& cancel);

  std::shared_ptr<const Scan> scan;
  Request request;
  Result result;
  io::RunRecord record;
  std::chrono::steady_clock::duration took{};
  /// Result::alignments' images, unpacked for painting; empty where there is none.
  std::vector<std::vector<float>> aligned;
  /// The thickness map, unpacked likewise.
  std::vector<float> thickness_mm;
  /// Empty unless it was loaded, and so cannot be saved.
  std::filesystem::path loaded_from;

  io::InputCounts counts() const { return io::Settings{.files = scan->files}.counts(); }
  /// Writes the files of `mixel segment`.
  void save(const io::SaveOptions& files) const;
};

/// Segments scans, and keeps the engine for as long as the requests allow.
class Segmenter {
 public:
  /// `on_notice` is as in EngineOptions.
  explicit Segmenter(std::function<void(const std::string&)> on_notice);

  /// Call it from one thread at a time.
  Segmentation run(const std::shared_ptr<const Scan>& scan, const Request& request, const Control& control);

  /// May be called from any thread, and does not wait for a run.
  void set_chunk_ms(double chunk_ms);

 private:
  void open_device(const std::string& device, const Control& control);
  void replace_engine(std::unique_ptr<Engine> engine);

  EngineOptions engine_options_;
  /// Guards the budget, and changes of engine.
  std::mutex mutex_;
  double chunk_ms_ = engine_options_.chunk_ms;
  std::unique_ptr<Engine> engine_;
};

}  // namespace mixel::view
