#include "review_panel.hpp"

#include <QGridLayout>
#include <QHeaderView>
#include <algorithm>
#include <utility>

namespace mixel::view {
namespace {

bool is_decided(const io::BatchScan& scan) {
  return scan.review.decision != io::Decision::none && scan.review.is_current;
}

}  // namespace

ReviewPanel::ReviewPanel(const std::function<void(int row)>& wanted,
                         const std::function<void(io::Decision)>& decided)
    : QDockWidget("Review") {
  setFeatures(NoDockWidgetFeatures);
  toggleViewAction()->setVisible(false);
  list_.setObjectName("scans");
  list_.setHeaderLabels({"Scan", "Verdict", "Review"});
  list_.setRootIsDecorated(false);
  list_.setUniformRowHeights(true);
  list_.setTextElideMode(Qt::ElideLeft);
  // The highlight marks the scan that is open, which a click changes only once no work can be lost.
  list_.setSelectionMode(QAbstractItemView::NoSelection);
  list_.setFocusPolicy(Qt::NoFocus);
  list_.header()->setStretchLastSection(false);
  list_.header()->setSectionResizeMode(QHeaderView::ResizeToContents);
  list_.header()->setSectionResizeMode(0, QHeaderView::Stretch);
  connect(&list_, &QTreeWidget::itemClicked,
          [this, wanted](QTreeWidgetItem* item) { wanted(list_.indexOfTopLevelItem(item)); });

  const auto set_up = [](QPushButton& button, const char* name, const QString& key,
                         const std::function<void()>& run) {
    button.setObjectName(name);
    button.setShortcut(key);
    button.setToolTip(key);
    button.setFocusPolicy(Qt::TabFocus);
    connect(&button, &QPushButton::clicked, run);
  };
  set_up(previous_, "previous", "P", [this, wanted] { wanted(row_ - 1); });
  set_up(next_, "next", "N", [this, wanted] { wanted(row_ + 1); });
  set_up(accept_, "accept", "A", [decided] { decided(io::Decision::accept); });
  set_up(reject_, "reject", "J", [decided] { decided(io::Decision::reject); });
  set_up(withdraw_, "withdraw", "", [decided] { decided(io::Decision::none); });
  count_.setObjectName("reviewed");

  setWidget(new QWidget);
  auto* grid = new QGridLayout(widget());
  grid->setContentsMargins(6, 0, 2, 6);
  grid->addWidget(&list_, 0, 0, 1, 2);
  grid->addWidget(&count_, 1, 0, 1, 2);
  for (int i = 0; QPushButton * button : {&accept_, &reject_, &previous_, &next_}) {
    grid->addWidget(button, 2 + i / 2, i % 2);
    ++i;
  }
  grid->addWidget(&withdraw_, 4, 0, 1, 2);
}

int ReviewPanel::show_batch(std::vector<io::BatchScan> scans) {
  scans_ = std::move(scans);
  row_ = 0;
  list_.clear();
  for (int row = 0; has_row(row); ++row) {
    list_.addTopLevelItem(new QTreeWidgetItem);
    show_row(row);
  }
  show_count();
  show();
  const auto first = std::ranges::find_if_not(scans_, is_decided);
  return first != scans_.end() ? static_cast<int>(first - scans_.begin()) : 0;
}

const io::BatchScan& ReviewPanel::move_to(int row) {
  list_.topLevelItem(row_)->setSelected(false);
  row_ = row;
  list_.topLevelItem(row_)->setSelected(true);
  list_.scrollToItem(list_.topLevelItem(row_));
  return current();
}

void ReviewPanel::renew(const io::BatchScan& scan) {
  const auto found = std::ranges::find(scans_, scan.prefix, &io::BatchScan::prefix);
  if (found == scans_.end()) return;
  *found = scan;
  show_row(static_cast<int>(found - scans_.begin()));
  show_count();
}

void ReviewPanel::follow(const std::optional<Destination>& shown) {
  const bool is_shown =
      has_row(row_) && shown && shown->batch_scan && shown->batch_scan->prefix == current().prefix;
  accept_.setEnabled(is_shown);
  reject_.setEnabled(is_shown);
  withdraw_.setEnabled(is_shown && current().review.decision != io::Decision::none);
  previous_.setEnabled(has_row(row_ - 1));
  next_.setEnabled(has_row(row_ + 1));
}

void ReviewPanel::show_row(int row) {
  const io::BatchScan& scan = scans_[row];
  QTreeWidgetItem& item = *list_.topLevelItem(row);
  item.setText(0, QString::fromStdString(scan.name));
  item.setToolTip(0, "<p>" + item.text(0).toHtmlEscaped());
  item.setText(1, scan.verdict ? verdict_name(*scan.verdict) : "");
  item.setText(2, scan.review.decision != io::Decision::none
                      ? QString::fromStdString(io::review_text(scan.review))
                      : "");
}

void ReviewPanel::show_count() {
  count_.setText(
      QString("%1 of %2 reviewed").arg(std::ranges::count_if(scans_, is_decided)).arg(scans_.size()));
}

}  // namespace mixel::view
