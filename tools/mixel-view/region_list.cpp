#include "region_list.hpp"

#include <QHeaderView>
#include <QScrollBar>

namespace mixel::view {
namespace {

void align_numbers(QTreeWidgetItem& row, int columns) {
  for (int column = 1; column < columns; ++column)
    row.setTextAlignment(column, Qt::AlignRight | Qt::AlignVCenter);
}

}  // namespace

RegionList::RegionList(const char* name, const QStringList& more_columns,
                       const std::function<void(const Target&)>& chosen) {
  setObjectName(name);
  setHeaderLabels(QStringList{"", "Volume, ml"} + more_columns);
  align_numbers(*headerItem(), columnCount());
  header()->setStretchLastSection(false);
  header()->setSectionResizeMode(QHeaderView::ResizeToContents);
  header()->setSectionResizeMode(0, QHeaderView::Stretch);
  setRootIsDecorated(false);
  setUniformRowHeights(true);
  setExpandsOnDoubleClick(false);
  const auto follow = [this, chosen](const QTreeWidgetItem* row) {
    if (const auto place = places_.find(row); place != places_.end()) chosen(place->second);
  };
  connect(this, &QTreeWidget::currentItemChanged, follow);
  // A click leads back to a row that is current already.
  connect(this, &QTreeWidget::itemClicked, [follow](QTreeWidgetItem* row) {
    row->setExpanded(!row->isExpanded());
    follow(row);
  });
}

QTreeWidgetItem& RegionList::add(const QString& name, double ml, const std::optional<Target>& place,
                                 QTreeWidgetItem* parent) {
  auto* row = new QTreeWidgetItem(parent != nullptr ? parent : invisibleRootItem(),
                                  {name, QString::number(ml, 'f',
                                                         parent != nullptr ? 3
                                                         : ml < 10         ? 2
                                                                           : 1)});
  align_numbers(*row, columnCount());
  if (place) places_.emplace(row, *place);
  return *row;
}

QTreeWidgetItem& RegionList::add(const Structure& structure) {
  QTreeWidgetItem& row =
      add(QString::fromStdString(structure.name), structure.volume_ml, target::Region{structure.code});
  row.setData(0, Qt::DecorationRole,
              QColor(structure.code == lesion_code ? lesion_colour() : colour_of(structure)));
  return row;
}

void RegionList::remove_all() {
  const QSignalBlocker not_the_user(this);
  clear();
  places_.clear();
}

void RegionList::refill(const std::function<void()>& add_rows) {
  const int scrolled = verticalScrollBar()->value();
  std::vector<int> expanded;
  for (int i = 0; i < topLevelItemCount(); ++i) {
    if (topLevelItem(i)->isExpanded()) expanded.push_back(i);
  }
  remove_all();
  add_rows();
  for (const int i : expanded) {
    if (i < topLevelItemCount()) topLevelItem(i)->setExpanded(true);
  }
  // Only then has the scroll bar its new range.
  doItemsLayout();
  verticalScrollBar()->setValue(scrolled);
}

}  // namespace mixel::view
