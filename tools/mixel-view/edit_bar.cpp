#include "edit_bar.hpp"

#include <algorithm>

namespace mixel::view {
namespace {

struct ToolEntry {
  const char* name;
  const char* key;
  const char* help;
};

/// In the order of the enum.
constexpr std::array<ToolEntry, 7> tool_entries{{
    {"Cursor", "C", "Move the cursor"},
    {"Brush", "B", "Paint the chosen structure"},
    {"Eraser", "E", "Take the chosen structure away, and give its voxels to what lies around"},
    {"Out of the brain", "X", "Take voxels out of the brain"},
    {"Leave to mixel", "M", "Remove your corrections"},
    {"Delete lesion", "D", "Click a lesion to delete all of it"},
    {"Grow lesion", "G", "Click the middle of a missed lesion, in the image that shows it best"},
}};

}  // namespace

EditBar::EditBar(const std::function<void()>& changed) : QToolBar("Corrections") {
  setMovable(false);
  toggleViewAction()->setVisible(false);
  for (int tool = 0; const ToolEntry& entry : tool_entries) {
    QAction* action = tools_.addAction(entry.name);
    action->setData(tool);
    action->setCheckable(true);
    action->setChecked(tool++ == 0);
    action->setShortcut({entry.key});
    action->setToolTip(QString("%1 (%2)").arg(entry.help, entry.key));
    addAction(action);
  }
  addSeparator();
  structure_.setObjectName("structure");
  structure_.setAccessibleName("Structure");
  structure_.setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
  structure_.setMinimumContentsLength(20);
  structure_.setMaxVisibleItems(20);
  // With the focus, it would take the tools' keys for a search among its entries.
  structure_.setFocusPolicy(Qt::TabFocus);
  radius_.setObjectName("radius");
  radius_.setAccessibleName("Radius");
  radius_.setToolTip("The radius of the brush");
  radius_.setRange(0, 10);
  radius_.setDecimals(1);
  radius_.setSingleStep(0.5);
  radius_.setSuffix(" mm");
  radius_.setValue(Brush().radius_mm);
  ball_.setObjectName("ball");
  ball_.setToolTip("The brush is a ball, which reaches into the neighbouring slices");
  for (QWidget* field : std::initializer_list<QWidget*>{&structure_, &radius_, &ball_}) addWidget(field);
  addSeparator();
  connect(&tools_, &QActionGroup::triggered, changed);
  connect(&radius_, &QDoubleSpinBox::valueChanged, changed);
}

void EditBar::offer(const std::vector<Structure>& structures) {
  const int chosen = structure_.count() > 0 ? structure() : lesion_code;
  structure_.clear();
  for (const Structure& one : structures) {
    const bool is_lesion = one.code == lesion_code;
    structure_.addItem(is_lesion ? "Lesion" : QString::fromStdString(one.name), one.code);
    structure_.setItemData(structure_.count() - 1, QColor(is_lesion ? lesion_colour() : colour_of(one)),
                           Qt::DecorationRole);
  }
  choose_structure(chosen);
}

void EditBar::choose_structure(int code) {
  if (const int index = structure_.findData(code); index >= 0) structure_.setCurrentIndex(index);
}

}  // namespace mixel::view
