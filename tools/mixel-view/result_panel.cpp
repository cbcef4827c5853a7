#include "result_panel.hpp"

#include <QHeaderView>
#include <QVBoxLayout>
#include <array>

#include "mixel/colours.hpp"
#include "readout.hpp"
#include "support/path_text.hpp"

namespace mixel::view {
namespace {

void align_numbers(QTreeWidgetItem& row) {
  for (int column = 1; column < row.columnCount(); ++column) {
    row.setTextAlignment(column, Qt::AlignRight | Qt::AlignVCenter);
  }
}

}  // namespace

ResultPanel::ResultPanel(const std::function<void(int code)>& chosen) {
  verdict_.setObjectName("verdict");
  verdict_.hide();
  volumes_.setObjectName("volumes");
  volumes_.setHeaderLabels({"", "Volume, ml", "Share, %", "Mean"});
  align_numbers(*volumes_.headerItem());
  volumes_.header()->setStretchLastSection(false);
  volumes_.header()->setSectionResizeMode(QHeaderView::ResizeToContents);
  volumes_.header()->setSectionResizeMode(0, QHeaderView::Stretch);
  connect(&volumes_, &QTreeWidget::currentItemChanged, [chosen](const QTreeWidgetItem* row) {
    if (row != nullptr && row->data(0, Qt::UserRole).isValid()) chosen(row->data(0, Qt::UserRole).toInt());
  });
  volumes_.setRootIsDecorated(false);
  notes_.setObjectName("notes");
  notes_.setReadOnly(true);
  // The slice views alone size the grid, and so stay equal.
  setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins({});
  column->setSpacing(2);
  column->addWidget(&verdict_);
  column->addWidget(&volumes_, 3);
  column->addWidget(&notes_, 2);
}

void ResultPanel::clear() {
  verdict_.hide();
  const QSignalBlocker not_the_user(volumes_);
  volumes_.clear();
  notes_.clear();
}

void ResultPanel::show_scan(const Scan& scan) {
  clear();
  add_warnings(scan.subject.record.warnings);
  describe_images(scan, {});
}

void ResultPanel::show_segmentation(const Segmentation& done) {
  clear();
  const Result& result = done.result;
  show_volumes(result);
  std::vector<std::string> warnings = result.warnings;
  if (result.quality) {
    show_verdict(*result.quality);
    for (const Notice& reason : result.quality->reasons) std::erase(warnings, reason.message);
  }
  add_warnings(done.record.warnings);
  add_warnings(warnings);
  describe_images(*done.scan, result);
  for (const std::string& note : done.record.notes) add_note(note);
  for (const Notice& notice : io::all_notices(done.record, result)) {
    if (notice.level == Notice::Level::note) add_note(notice.message);
  }
  if (done.loaded_from.empty()) {
    notes_.appendPlainText(QString("%1 rounds in %2 s on %3.")
                               .arg(result.iterations)
                               .arg(result.profile.solve_ms / 1000, 0, 'f', 2)
                               .arg(QString::fromStdString(result.device.name)));
  } else {
    add_note("This is the saved result " + support::text_of(done.loaded_from) + '.');
  }
  // The gravest is at the top.
  notes_.moveCursor(QTextCursor::Start);
  notes_.ensureCursorVisible();
}

void ResultPanel::set_outdated(bool outdated) {
  verdict_.setDisabled(outdated);
  volumes_.setDisabled(outdated);
}

void ResultPanel::show_verdict(const Quality& quality) {
  const auto level = static_cast<std::size_t>(quality.verdict);
  constexpr std::array colours{"#00704f", "#8a5a00", "#a4262c"};
  verdict_.setText(
      QString("Verdict: %1. %2").arg(verdict_name(quality.verdict), verdict_advice(quality.verdict)));
  verdict_.setStyleSheet(QString("QLabel { background: %1; color: white; font-weight: bold; padding: 6px }"
                                 "QLabel:disabled { background: gray }")
                             .arg(colours.at(level)));
  verdict_.show();
  for (const Notice& reason : quality.reasons) add_note(reason.message);
}

QTreeWidgetItem& ResultPanel::add_volume(const QString& name, double ml) {
  auto* row = new QTreeWidgetItem(&volumes_, {name, QString::number(ml, 'f', ml < 10 ? 2 : 1), {}, {}});
  align_numbers(*row);
  return *row;
}

void ResultPanel::show_volumes(const Result& result) {
  double total_ml = 0;
  for (const TissueClass& tissue : result.classes) total_ml += tissue.volume_ml;
  for (int label = 1; const TissueClass& tissue : result.classes) {
    QTreeWidgetItem& row = add_volume(QString::fromStdString(tissue.name), tissue.volume_ml);
    row.setText(2, QString::number(100 * tissue.volume_ml / total_ml, 'f', 1));
    if (!tissue.mean.empty()) row.setText(3, QString::number(tissue.mean[0], 'g', 4));
    row.setData(0, Qt::DecorationRole, QColor(label_colour(label++)));
  }
  add_volume("Total", total_ml);
  if (result.lesions) {
    add_volume(QString("Lesions (%1)").arg(result.lesions->count), result.lesions->volume_ml)
        .setData(0, Qt::DecorationRole, QColor(lesion_rgb));
  }
  if (!result.anatomy) return;
  if (result.anatomy->intracranial_ml) add_volume("Intracranial", *result.anatomy->intracranial_ml);
  for (const Structure& structure : result.anatomy->structures) {
    QTreeWidgetItem& row = add_volume(QString::fromStdString(structure.name), structure.volume_ml);
    row.setData(0, Qt::DecorationRole, QColor(colour_of(structure)));
    row.setData(0, Qt::UserRole, structure.code);
  }
}

void ResultPanel::describe_images(const Scan& scan, const Result& result) {
  constexpr std::array contrasts{"T1", "T2", "PD", "FLAIR"};
  for (std::size_t c = 0; c < scan.subject.channels.size(); ++c) {
    QString text = "Image " + image_name(scan, c) + ", ";
    if (c < result.contrasts.size())
      text += contrasts.at(static_cast<std::size_t>(result.contrasts[c])) + QString(", ");
    if (c > 0 && c <= result.alignments.size()) {
      const Alignment& found = result.alignments[c - 1];
      text += QString::asprintf("moved by %.1f mm and %.1f°, covers %.0f %% of the mask",
                                found.translation_mm, found.rotation_degrees, 100 * found.coverage);
    } else {
      text += QString::fromStdString(scan.subject.channels[c].geometry().describe());
    }
    notes_.appendPlainText(text + '.');
  }
  if (scan.subject.mask) add_note("Mask: " + scan.subject.record.mask + '.');
  if (scan.subject.lesions) add_note("Lesion mask: " + scan.subject.record.lesions + '.');
}

void ResultPanel::add_note(const std::string& note) { notes_.appendPlainText(QString::fromStdString(note)); }

void ResultPanel::add_warnings(const std::vector<std::string>& warnings) {
  for (const std::string& warning : warnings) add_note("Warning: " + warning);
}

}  // namespace mixel::view
