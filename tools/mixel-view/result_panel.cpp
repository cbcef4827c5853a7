#include "result_panel.hpp"

#include <QHeaderView>
#include <QVBoxLayout>

#include "scene.hpp"

namespace mixel::view {
namespace {

void align_numbers(QTreeWidgetItem& row) {
  for (int column = 1; column < row.columnCount(); ++column) {
    row.setTextAlignment(column, Qt::AlignRight | Qt::AlignVCenter);
  }
}

}  // namespace

ResultPanel::ResultPanel() {
  volumes_.setObjectName("volumes");
  volumes_.setHeaderLabels({"Tissue", "Volume, ml", "Share, %", "Mean"});
  align_numbers(*volumes_.headerItem());
  volumes_.header()->setSectionResizeMode(QHeaderView::Stretch);
  volumes_.setRootIsDecorated(false);
  notes_.setObjectName("notes");
  notes_.setReadOnly(true);
  // The slice views alone size the grid, and so stay equal.
  setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins({});
  column->setSpacing(2);
  column->addWidget(&volumes_, 1);
  column->addWidget(&notes_, 1);
}

void ResultPanel::show_scan(const Scan& scan) {
  volumes_.clear();
  notes_.setPlainText(QString::fromStdString(scan.volume.geometry().describe()));
  add_warnings(scan.volume.warnings());
}

void ResultPanel::show_segmentation(const Segmentation& done) {
  show_scan(*done.scan);
  const Result& result = done.result;
  double total_ml = 0;
  for (const TissueClass& tissue : result.classes) total_ml += tissue.volume_ml;
  for (int label = 1; const TissueClass& tissue : result.classes) {
    auto* row = new QTreeWidgetItem(
        &volumes_, {QString::fromStdString(tissue.name), QString::number(tissue.volume_ml, 'f', 1),
                    QString::number(100 * tissue.volume_ml / total_ml, 'f', 1),
                    QString::number(tissue.mean[0], 'g', 4)});
    row->setData(0, Qt::DecorationRole, QColor(label_colour(label++)));
    align_numbers(*row);
  }
  align_numbers(*new QTreeWidgetItem(&volumes_, {"Total", QString::number(total_ml, 'f', 1)}));

  notes_.appendPlainText(QString("%1 rounds in %2 s on %3.")
                             .arg(result.iterations)
                             .arg(result.profile.solve_ms / 1000, 0, 'f', 2)
                             .arg(QString::fromStdString(result.device.name)));
  for (const std::string& note : done.record.notes) add_note(note);
  for (const Notice& notice : done.result.notices) {
    if (notice.level == Notice::Level::note) add_note(notice.message);
  }
  add_warnings(result.warnings);
}

void ResultPanel::add_note(const std::string& note) { notes_.appendPlainText(QString::fromStdString(note)); }

void ResultPanel::add_warnings(const std::vector<std::string>& warnings) {
  for (const std::string& warning : warnings) add_note("Warning: " + warning);
}

}  // namespace mixel::view
