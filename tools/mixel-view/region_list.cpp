#include "region_list.hpp"

#include <QHeaderView>

#include "scene.hpp"

namespace mixel::view {
namespace {

void align_numbers(QTreeWidgetItem& row, int columns) {
  for (int column = 1; column < columns; ++column)
    row.setTextAlignment(column, Qt::AlignRight | Qt::AlignVCenter);
}

}  // namespace

RegionList::RegionList(const char* name, const QStringList& more_columns,
                       const std::function<void(int code)>& chosen) {
  setObjectName(name);
  setHeaderLabels(QStringList{"", "Volume, ml"} + more_columns);
  align_numbers(*headerItem(), columnCount());
  header()->setStretchLastSection(false);
  header()->setSectionResizeMode(QHeaderView::ResizeToContents);
  header()->setSectionResizeMode(0, QHeaderView::Stretch);
  setRootIsDecorated(false);
  connect(this, &QTreeWidget::currentItemChanged, [chosen](const QTreeWidgetItem* row) {
    if (row != nullptr && row->data(0, Qt::UserRole).isValid()) chosen(row->data(0, Qt::UserRole).toInt());
  });
}

QTreeWidgetItem& RegionList::add(const QString& name, double ml) {
  auto* row = new QTreeWidgetItem(this, {name, QString::number(ml, 'f', ml < 10 ? 2 : 1)});
  align_numbers(*row, columnCount());
  return *row;
}

QTreeWidgetItem& RegionList::add(const Structure& structure) {
  QTreeWidgetItem& row = add(QString::fromStdString(structure.name), structure.volume_ml);
  row.setData(0, Qt::DecorationRole, QColor(colour_of(structure)));
  row.setData(0, Qt::UserRole, structure.code);
  return row;
}

void RegionList::remove_all() {
  const QSignalBlocker not_the_user(this);
  clear();
}

}  // namespace mixel::view
