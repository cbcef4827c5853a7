#pragma once

#include <QTreeWidget>
#include <functional>

#include "mixel/anatomy.hpp"

namespace mixel::view {

/// A table of volumes, which is also the legend of an overlay.
class RegionList : public QTreeWidget {
 public:
  /// `more_columns` follow the name and the volume. `chosen` hears the code of a structure or a parcel that
  /// the user has picked.
  RegionList(const char* name, const QStringList& more_columns, const std::function<void(int code)>& chosen);

  QTreeWidgetItem& add(const QString& name, double ml);
  /// The row has the structure's colour, and can be picked.
  QTreeWidgetItem& add(const Structure& structure);
  void remove_all();
};

}  // namespace mixel::view
