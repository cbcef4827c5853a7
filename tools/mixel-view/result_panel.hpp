#pragma once

#include <QLabel>
#include <QPlainTextEdit>
#include <QTreeWidget>
#include <functional>

#include "segmenter.hpp"

namespace mixel::view {

/// The verdict, over the volumes, over the notes and warnings.
class ResultPanel : public QWidget {
 public:
  /// `chosen` hears the code of a structure that the user has picked.
  explicit ResultPanel(const std::function<void(int code)>& chosen);

  /// In place of all that was there.
  void show_scan(const Scan& scan);
  void show_segmentation(const Segmentation& done);
  /// Greys the verdict and the volumes while they are being replaced.
  void set_outdated(bool outdated);
  void add_note(const std::string& note);

 private:
  void clear();
  void show_verdict(const Quality& quality);
  void show_volumes(const Result& result);
  QTreeWidgetItem& add_volume(const QString& name, double ml);
  void describe_images(const Scan& scan, const Result& result);
  void add_warnings(const std::vector<std::string>& warnings);

  QLabel verdict_;
  QTreeWidget volumes_;
  QPlainTextEdit notes_;
};

}  // namespace mixel::view
