#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "mixel/corrections.hpp"
#include "mixel/engine.hpp"
#include "mixel/settings.hpp"
#include "scan.hpp"

namespace mixel::view {

using Labels = std::vector<std::uint8_t>;
/// A code for each voxel of the first image, as mixel/corrections.hpp describes them. Null is none.
using Corrections = std::shared_ptr<const Labels>;

/// What the user has chosen.
struct Request {
  std::string device;
  PipelineOptions options;
  /// The files that a saved result has. Unset for a new one.
  std::optional<io::SaveOptions> outputs = {};
  /// The study numbers its requests. The fits of one number differ only in their corrections.
  int number = 0;
};

/// A result with all that it was made from.
struct Segmentation {
  std::shared_ptr<const Scan> scan;
  Request request;
  Result result;
  io::RunRecord record;
  std::chrono::steady_clock::duration took{};
  /// Result::alignments' images, unpacked for painting; empty where there is none. Refits share them.
  std::shared_ptr<const std::vector<std::vector<float>>> aligned;
  /// The thickness map, unpacked likewise.
  std::vector<float> thickness_mm;
  /// Empty unless it was loaded, and so cannot be saved.
  std::filesystem::path loaded_from;
  /// Those that the result follows.
  Corrections corrections;
  /// A preview has no verdict, and is never saved.
  bool is_preview = false;

  void unpack_for_painting();
};

/// Segments scans. It keeps the engine for as long as the requests allow, and the last scan on the device.
/// Call its members from one thread at a time.
class Segmenter {
 public:
  /// `on_notice` is as in EngineOptions.
  explicit Segmenter(std::function<void(const std::string&)> on_notice);

  Segmentation run(const std::shared_ptr<const Scan>& scan, const Request& request,
                   const Corrections& corrections, const Control& control);

  /// Brings the scan of a segmentation onto the device and fits it, unless that has been done.
  void prepare(const Segmentation& base, const Control& control);
  /// Both give `base` with other corrections. The first is exact, and the second quick.
  Segmentation refit(const Segmentation& base, const Corrections& corrections, const Control& control);
  Segmentation preview(const Segmentation& base, const Corrections& corrections, const Control& control);
  /// Frees the device of the last scan.
  void release() { resident_.reset(); }

  /// May be called from any thread, and does not wait for a run.
  void set_chunk_ms(double chunk_ms);

 private:
  /// A scan that stays on the device.
  struct Resident {
    /// It owns the voxels that the analysis reads.
    io::Subject subject;
    int request_number = 0;
    OpenAnalysis analysis;
    bool is_fitted = false;
  };

  /// Fills in the result and the record of a segmentation that has the rest.
  void fit(Segmentation& done, const Control& control);
  Result analyse(Segmentation& done, const Control& control);
  void open_device(const std::string& device, const Control& control);
  void replace_engine(std::unique_ptr<Engine> engine);

  EngineOptions engine_options_;
  /// Guards the budget, and changes of engine.
  std::mutex mutex_;
  double chunk_ms_ = engine_options_.chunk_ms;
  std::unique_ptr<Engine> engine_;
  std::unique_ptr<Resident> resident_;
};

}  // namespace mixel::view
