#pragma once

#include <QTreeWidget>
#include <functional>
#include <map>

#include "places.hpp"

namespace mixel::view {

/// A table of volumes, which is also the legend of an overlay.
class RegionList : public QTreeWidget {
 public:
  /// `more_columns` follow the name and the volume. `chosen` hears where the row that the user has picked
  /// leads.
  RegionList(const char* name, const QStringList& more_columns,
             const std::function<void(const Target&)>& chosen);
  /// A table that is destroyed would report its loss of rows to members that have gone.
  ~RegionList() override { disconnect(); }

  /// A row with a parent is shown once the user has picked that.
  QTreeWidgetItem& add(const QString& name, double ml, const std::optional<Target>& place = {},
                       QTreeWidgetItem* parent = nullptr);
  /// The row has the structure's colour, and leads to it.
  QTreeWidgetItem& add(const Structure& structure);
  void remove_all();
  /// Replaces the rows with those that `add_rows` adds, and keeps the user's place among them.
  void refill(const std::function<void()>& add_rows);

 private:
  std::map<const QTreeWidgetItem*, Target> places_;
};

}  // namespace mixel::view
