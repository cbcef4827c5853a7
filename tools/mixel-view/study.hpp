#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "mixel/io/read.hpp"
#include "result_files.hpp"
#include "scene.hpp"
#include "segmenter.hpp"
#include "worker.hpp"

namespace mixel::view {

/// The open scan with its segmentation and its corrections. Its members are called from the GUI thread and
/// return at once: all that takes time runs on two workers.
class Study {
 public:
  /// Called on the GUI thread.
  struct Events {
    std::function<void(const DeviceList&)> devices_found;
    /// With the files, whose `series` lack the choice among these.
    std::function<void(const io::SubjectFiles&, const std::vector<io::Series>&)> series_needed;
    std::function<void()> opened;
    std::function<void(const Progress&)> progressed;
    std::function<void(std::shared_ptr<const Labels>)> previewed;
    /// The corrections were replaced by a saved result's, or by none.
    std::function<void()> corrections_replaced;
    std::function<void()> segmented;
    /// With the prefix and a file that is in the way.
    std::function<void(const std::filesystem::path&, const std::filesystem::path&)> overwrite_needed;
    /// They are written first, so this may be followed by `failed`.
    std::function<void()> corrections_saved;
    std::function<void(const std::filesystem::path&)> saved;
    std::function<void(std::vector<io::BatchScan>)> batch_opened;
    /// A scan's verdict or review has changed.
    std::function<void(const io::BatchScan&)> reviewed;
    std::function<void(const std::string&)> noticed;
    std::function<void(const std::string&)> failed;
    /// Work has begun or ended.
    std::function<void()> activity_changed;
  };
  using Call = std::function<void()>;

  /// `post` has its argument called on the GUI thread, unless the study is gone by then.
  Study(std::function<void(Call)> post, Events events);
  Study(const Study&) = delete;
  Study& operator=(const Study&) = delete;
  /// Lets a save finish, and cancels the rest.
  ~Study();

  /// The scan stays as it is unless this succeeds. A batch's output folder gives `batch_opened` instead.
  /// `keep_corrections` is for files whose first image is the open one.
  void open(const io::SubjectFiles& files, bool keep_corrections = false);
  /// Opens the images that the batch read.
  void open(const io::BatchScan& scan);
  /// Shows a saved result of the scan in place of its segmentation, and of its corrections.
  void load_result(const Destination& source, const std::string& device);
  /// Takes the place of a run in progress. `warm` starts from the last fit on the same device.
  void segment(Request request, bool warm);

  /// Brings the scan onto the device, if it is not there.
  void prepare_to_correct();
  /// Takes these corrections, and asks for their preview in place of any fit of earlier ones.
  void correct(Corrections corrections);
  /// Asks for the exact fit of the corrections, if that is missing.
  void refit();
  /// A new stroke will make it useless.
  void abandon_exact_fit() { stop(refitting_); }

  /// Writes the corrections, and then their exact fit.
  void save(const std::filesystem::path& prefix, bool overwrite);
  /// Records the user's decision on the saved result of a batch's scan.
  void decide(const io::BatchScan& scan, io::Decision decision, const Call& then);
  void cancel();
  void set_chunk_ms(double chunk_ms) { segmenter_.set_chunk_ms(chunk_ms); }

  const std::shared_ptr<const Scan>& scan() const { return scan_; }
  /// The last that was finished on this scan, or null.
  const std::shared_ptr<const Segmentation>& segmentation() const { return segmentation_; }
  const Corrections& corrections() const { return corrections_; }
  /// Where the segmentation was read from or last saved, if it was.
  const std::optional<Destination>& destination() const { return destination_; }

  /// Whether the segmentation is the exact fit of the corrections.
  bool is_up_to_date() const;
  /// For the user; empty if there is none.
  std::string obstacle_to_correcting() const;
  bool can_correct() const { return obstacle_to_correcting().empty(); }
  bool can_save() const;
  bool segmenting() const { return segmenting_.has_value(); }
  bool previewing() const { return previewing_.has_value(); }
  bool is_writing() const { return saving_ || deciding_; }
  /// Whether the scan, its result or their files are about to change.
  bool is_in_flux() const { return reading_ || segmenting_ || is_writing(); }
  bool busy() const { return is_in_flux() || preparing_ || previewing_ || refitting_; }

 private:
  /// Set while such work is wanted.
  using Activity = std::optional<CancelToken>;

  static void stop(Activity& activity);
  void stop_fitting();
  void adopt(const std::shared_ptr<const Scan>& scan, bool keep_corrections);
  Call adopting(Segmentation done);
  Control control_for(const CancelToken& cancel) const;
  void save_corrections_alone(const std::filesystem::path& prefix, bool overwrite);
  /// These two run on a worker. The first gives the scan's subject with the corrections, if there are any.
  io::Subject save_corrections(const Scan& scan, const Corrections& corrections,
                               const std::filesystem::path& prefix);
  Call write(const std::shared_ptr<const Segmentation>& done, const Corrections& corrections,
             Destination target, const io::SaveOptions& files);
  /// Runs `work` on the worker, and then what it returns on the GUI thread.
  void start(Activity& activity, Worker& worker, std::function<Call(const CancelToken&)> work);
  void post_unless_cancelled(const CancelToken& cancel, Call call) const;

  std::function<void(Call)> post_;
  Events events_;
  std::shared_ptr<const Scan> scan_;
  std::shared_ptr<const Segmentation> segmentation_;
  Corrections corrections_;
  std::optional<Destination> destination_;
  /// Why a loaded result cannot be fitted again, or empty.
  std::string obstacle_;
  int requests_ = 0;
  /// The number of the request whose scan is on the device.
  int prepared_ = 0;
  Activity reading_;
  Activity segmenting_;
  Activity preparing_;
  Activity previewing_;
  Activity refitting_;
  Activity saving_;
  Activity deciding_;
  Segmenter segmenter_;
  Worker file_worker_;
  Worker device_worker_;
};

}  // namespace mixel::view
