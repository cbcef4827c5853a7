#pragma once

#include <QPlainTextEdit>
#include <QTreeWidget>

#include "segmenter.hpp"

namespace mixel::view {

/// The tissue volumes, over the notes and warnings.
class ResultPanel : public QWidget {
 public:
  ResultPanel();

  /// In place of all that was there.
  void show_scan(const Scan& scan);
  void show_segmentation(const Segmentation& done);
  /// Greys the volumes while they are being replaced.
  void set_outdated(bool outdated) { volumes_.setDisabled(outdated); }
  void add_note(const std::string& note);

 private:
  void add_warnings(const std::vector<std::string>& warnings);

  QTreeWidget volumes_;
  QPlainTextEdit notes_;
};

}  // namespace mixel::view
