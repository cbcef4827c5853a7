#pragma once

#include <QDockWidget>
#include <QLabel>
#include <QPushButton>
#include <QTreeWidget>
#include <functional>
#include <optional>
#include <vector>

#include "result_files.hpp"

namespace mixel::view {

/// A batch's scans, worst first, with the user's decision on each.
class ReviewPanel : public QDockWidget {
 public:
  /// `wanted` hears of a row that the user asks for, which may lie beyond either end.
  ReviewPanel(const std::function<void(int row)>& wanted, const std::function<void(io::Decision)>& decided);

  /// Gives the row of the first scan that awaits a decision, or else the first row.
  int show_batch(std::vector<io::BatchScan> scans);
  bool has_row(int row) const { return row >= 0 && row < std::ssize(scans_); }
  const io::BatchScan& move_to(int row);
  int row() const { return row_; }
  const io::BatchScan& current() const { return scans_.at(row_); }

  /// Takes a scan's new verdict and review. Its row stays where it is.
  void renew(const io::BatchScan& scan);
  /// A decision can be made only while the current scan's saved result is the one that is shown.
  void follow(const std::optional<Destination>& shown);

 private:
  void show_row(int row);
  void show_count();

  std::vector<io::BatchScan> scans_;
  int row_ = 0;
  QTreeWidget list_;
  QLabel count_;
  QPushButton previous_{"Previous"};
  QPushButton next_{"Next"};
  QPushButton accept_{"Accept"};
  QPushButton reject_{"Reject"};
  QPushButton withdraw_{"Withdraw the decision"};
};

}  // namespace mixel::view
