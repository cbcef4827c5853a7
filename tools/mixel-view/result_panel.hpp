#pragma once

#include <QLabel>
#include <functional>

#include "notes_box.hpp"
#include "region_list.hpp"
#include "scene.hpp"

namespace mixel::view {

/// The verdict, over the volumes, over the notes and warnings.
class ResultPanel : public QWidget {
 public:
  /// `chosen` hears where the row or the reason that the user has picked leads.
  explicit ResultPanel(const std::function<void(const Target&)>& chosen);

  /// In place of all that was there.
  void show_scan(const Scan& scan);
  /// A preview replaces only the volumes.
  void show_segmentation(const Segmentation& done);
  /// Greys them while they are being replaced.
  void set_outdated(bool volumes, bool verdict);
  /// Lists the regions of the cortex in place of the structures, if the overlay shows the cortex.
  void follow(Overlay overlay);
  void add_note(const std::string& note);

 private:
  void show_verdict(const Quality& quality);
  void show_volumes(const Result& result);
  void show_lesions(const Lesions& lesions);
  void show_cortex(const Anatomy& anatomy);
  void describe_images(const Scan& scan, const Result& result);
  void add_warnings(const std::vector<std::string>& warnings);

  QLabel verdict_;
  RegionList volumes_;
  RegionList cortex_;
  NotesBox notes_;
};

}  // namespace mixel::view
