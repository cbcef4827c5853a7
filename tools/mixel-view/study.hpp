#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "mixel/io/read.hpp"
#include "scene.hpp"
#include "segmenter.hpp"
#include "worker.hpp"

namespace mixel::view {

/// The open scan and its segmentation. Its members are called from the GUI thread and return at once: all
/// that takes time runs on two workers.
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
    std::function<void()> segmented;
    /// With the prefix and a file that is in the way.
    std::function<void(const std::filesystem::path&, const std::filesystem::path&)> overwrite_needed;
    std::function<void(const std::filesystem::path&)> saved;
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

  /// The scan stays as it is unless this succeeds.
  void open(const io::SubjectFiles& files);
  /// Shows a saved result of the scan in place of its segmentation.
  void load_result(const std::filesystem::path& prefix);
  /// Takes the place of a run in progress. `warm` starts from the last fit on the same device.
  void segment(const Request& request, bool warm);
  void save(const std::filesystem::path& prefix, bool overwrite);
  void cancel();
  void set_chunk_ms(double chunk_ms) { segmenter_.set_chunk_ms(chunk_ms); }

  const std::shared_ptr<const Scan>& scan() const { return scan_; }
  /// The last that was finished on this scan, or null.
  const std::shared_ptr<const Segmentation>& segmentation() const { return segmentation_; }
  bool segmenting() const { return segmenting_.has_value(); }
  bool busy() const { return reading_ || segmenting_ || saving_; }

 private:
  /// Set while such work is wanted.
  using Activity = std::optional<CancelToken>;

  /// Runs `work` on the worker, and then what it returns on the GUI thread.
  void start(Activity& activity, Worker& worker, std::function<Call(const CancelToken&)> work);
  void post_unless_cancelled(const CancelToken& cancel, Call call) const;

  std::function<void(Call)> post_;
  Events events_;
  std::shared_ptr<const Scan> scan_;
  std::shared_ptr<const Segmentation> segmentation_;
  Activity reading_;
  Activity segmenting_;
  Activity saving_;
  Segmenter segmenter_;
  Worker file_worker_;
  Worker device_worker_;
};

}  // namespace mixel::view
