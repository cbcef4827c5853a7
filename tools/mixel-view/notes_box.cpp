#include "notes_box.hpp"

#include <QTextBlock>
#include <utility>

namespace mixel::view {

NotesBox::NotesBox(std::function<void(const Target&)> chosen) : chosen_(std::move(chosen)) {
  setObjectName("notes");
  setReadOnly(true);
}

void NotesBox::add(const QString& note, const std::optional<Target>& place) {
  QTextCharFormat format;
  format.setFontUnderline(place.has_value());
  if (place) format.setForeground(palette().link());
  QTextCursor end(document());
  end.movePosition(QTextCursor::End);
  if (!document()->isEmpty()) end.insertBlock();
  end.block().setUserState(place ? static_cast<int>(places_.size()) : -1);
  end.insertText(note, format);
  if (place) places_.push_back(*place);
  setTextCursor(end);
}

void NotesBox::remove_all() {
  clear();
  places_.clear();
}

void NotesBox::mouseReleaseEvent(QMouseEvent* event) {
  QPlainTextEdit::mouseReleaseEvent(event);
  const int index = cursorForPosition(event->pos()).block().userState();
  if (event->button() == Qt::LeftButton && !textCursor().hasSelection() && index >= 0 &&
      index < std::ssize(places_)) {
    chosen_(places_[index]);
  }
}

}  // namespace mixel::view
