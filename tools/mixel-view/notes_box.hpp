#pragma once

#include <QPlainTextEdit>
#include <functional>
#include <vector>

#include "places.hpp"

namespace mixel::view {

/// Notes in plain text. One that has a place is underlined, and a click on it leads there.
class NotesBox : public QPlainTextEdit {
 public:
  explicit NotesBox(std::function<void(const Target&)> chosen);

  void add(const QString& note, const std::optional<Target>& place = {});
  void remove_all();

 protected:
  void mouseReleaseEvent(QMouseEvent* event) override;

 private:
  std::function<void(const Target&)> chosen_;
  /// A paragraph's user state is its index here, or -1.
  std::vector<Target> places_;
};

}  // namespace mixel::view
