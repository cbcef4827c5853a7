#pragma once

#include <QLabel>
#include <QPlainTextEdit>
#include <functional>

#include "region_list.hpp"
#include "scene.hpp"

namespace mixel::view {

/// The verdict, over the volumes, over the notes and warnings.
class ResultPanel : public QWidget {
 public:
  /// `chosen` hears the code of a structure or a parcel that the user has picked.
  explicit ResultPanel(const std::function<void(int code)>& chosen);

  /// In place of all that was there.
  void show_scan(const Scan& scan);
  void show_segmentation(const Segmentation& done);
  /// Greys the verdict and the volumes while they are being replaced.
  void set_outdated(bool outdated);
  /// Lists the regions of the cortex in place of the structures, if the overlay shows the cortex.
  void follow(Overlay overlay);
  void add_note(const std::string& note);

 private:
  void clear();
  void show_verdict(const Quality& quality);
  void show_volumes(const Result& result);
  void show_cortex(const Anatomy& anatomy);
  void describe_images(const Scan& scan, const Result& result);
  void add_warnings(const std::vector<std::string>& warnings);

  QLabel verdict_;
  RegionList volumes_;
  RegionList cortex_;
  QPlainTextEdit notes_;
};

}  // namespace mixel::view
