#include "result_panel.hpp"

#include <QVBoxLayout>
#include <algorithm>
#include <array>

#include "readout.hpp"
#include "support/cortex_figures.hpp"
#include "support/lobes.hpp"
#include "support/path_text.hpp"

namespace mixel::view {
namespace {

target::Parcels parcels_of(const Lobe& lobe, const std::vector<Structure>& parcels) {
  target::Parcels own;
  for (const support::LobeOfParcels& each : support::lobes_of(parcels)) {
    if (each.name == lobe.name)
      std::ranges::transform(each.parcels, std::back_inserter(own.codes), &Structure::code);
  }
  std::ranges::sort(own.codes);
  return own;
}

}  // namespace

ResultPanel::ResultPanel(const std::function<void(const Target&)>& chosen)
    : volumes_("volumes", {"Share, %", "Mean"}, chosen),
      cortex_("cortex", {"Thickness, mm"}, chosen),
      notes_(chosen) {
  verdict_.setObjectName("verdict");
  verdict_.setWordWrap(true);
  verdict_.hide();
  cortex_.hide();
  // The slice views alone size the grid, and so stay equal.
  setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins({});
  column->setSpacing(2);
  column->addWidget(&verdict_);
  column->addWidget(&volumes_, 3);
  column->addWidget(&cortex_, 3);
  column->addWidget(&notes_, 2);
}

void ResultPanel::show_scan(const Scan& scan) {
  verdict_.hide();
  volumes_.remove_all();
  cortex_.remove_all();
  notes_.remove_all();
  add_warnings(scan.subject.record.warnings);
  describe_images(scan, {});
}

void ResultPanel::show_segmentation(const Segmentation& done) {
  const Result& result = done.result;
  volumes_.refill([&] { show_volumes(result); });
  if (done.is_preview) return;
  cortex_.refill([&] {
    if (result.anatomy) show_cortex(*result.anatomy);
  });
  verdict_.hide();
  notes_.remove_all();
  std::vector<std::string> warnings = result.warnings;
  if (result.quality) {
    show_verdict(*result.quality);
    for (const Notice& reason : result.quality->reasons) std::erase(warnings, reason.message);
  }
  add_warnings(done.record.warnings);
  add_warnings(warnings);
  if (result.corrected_voxels) notes_.add(QString("Corrected voxels: %1.").arg(*result.corrected_voxels));
  describe_images(*done.scan, result);
  for (const std::string& note : done.record.notes) add_note(note);
  for (const Notice& notice : io::all_notices(done.record, result)) {
    if (notice.level == Notice::Level::note) add_note(notice.message);
  }
  if (done.loaded_from.empty()) {
    notes_.add(QString("%1 rounds in %2 s on %3.")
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

void ResultPanel::set_outdated(bool volumes, bool verdict) {
  verdict_.setDisabled(verdict);
  volumes_.setDisabled(volumes);
  cortex_.setDisabled(volumes);
}

void ResultPanel::follow(Overlay overlay) {
  const bool is_of_cortex = overlay == Overlay::parcels || overlay == Overlay::thickness;
  volumes_.setHidden(is_of_cortex);
  cortex_.setHidden(!is_of_cortex);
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
  for (std::size_t i = 0; i < quality.reasons.size(); ++i) {
    const auto voxel = i < quality.places.size() ? quality.places[i] : std::nullopt;
    notes_.add(QString::fromStdString(quality.reasons[i].message),
               voxel ? std::optional<Target>(target::Voxel{*voxel}) : std::nullopt);
  }
}

void ResultPanel::show_volumes(const Result& result) {
  double total_ml = 0;
  for (const TissueClass& tissue : result.classes) total_ml += tissue.volume_ml;
  for (int label = 1; const TissueClass& tissue : result.classes) {
    QTreeWidgetItem& row =
        volumes_.add(QString::fromStdString(tissue.name), tissue.volume_ml, target::Tissue{label});
    row.setText(2, QString::number(100 * tissue.volume_ml / total_ml, 'f', 1));
    if (!tissue.mean.empty()) row.setText(3, QString::number(tissue.mean[0], 'g', 4));
    row.setData(0, Qt::DecorationRole, QColor(label_colour(label++)));
  }
  volumes_.add("Total", total_ml);
  if (result.lesions) show_lesions(*result.lesions);
  if (!result.anatomy) return;
  if (result.anatomy->intracranial_ml) volumes_.add("Intracranial", *result.anatomy->intracranial_ml);
  for (const Structure& structure : result.anatomy->structures) volumes_.add(structure);
}

void ResultPanel::show_lesions(const Lesions& lesions) {
  // A result of version 0.2 lists no parts.
  const Target largest = lesions.parts.empty() ? Target(target::Region{lesion_code})
                                               : target::LesionAt{lesions.parts[0].centre_mm};
  QTreeWidgetItem& all = volumes_.add(QString("Lesions (%1)").arg(lesions.count), lesions.volume_ml, largest);
  all.setData(0, Qt::DecorationRole, QColor(lesion_colour()));
  all.setToolTip(0, "Click to list them");
  for (int number = 1; const Lesion& lesion : lesions.parts) {
    const QString site = lesion.site ? QString(", ") + site_name(*lesion.site) : "";
    volumes_.add(QString::number(number++) + site, lesion.volume_ml, target::LesionAt{lesion.centre_mm},
                 &all);
  }
}

void ResultPanel::show_cortex(const Anatomy& anatomy) {
  const std::vector<RegionThickness> figures =
      anatomy.thickness ? support::thickness_figures(*anatomy.thickness) : std::vector<RegionThickness>();
  const auto add_thickness = [&](QTreeWidgetItem& row, const std::string& name) {
    const auto found = std::ranges::find(figures, name, &RegionThickness::name);
    const std::optional<double> mm = found != figures.end() ? found->mm : std::nullopt;
    row.setText(2, mm ? QString::number(*mm, 'f', 2) : "n/a");
  };
  const std::vector<Structure> parcels = support::cortical_parcels(anatomy);
  double total_ml = 0;
  for (const Structure& parcel : parcels) total_ml += parcel.volume_ml;
  add_thickness(cortex_.add("Cerebral cortex", total_ml), support::whole_cortex_names[0]);
  for (const Lobe& lobe : anatomy.lobes) {
    add_thickness(cortex_.add(QString::fromStdString(lobe.name), lobe.volume_ml, parcels_of(lobe, parcels)),
                  lobe.name);
  }
  for (const Structure& parcel : parcels) add_thickness(cortex_.add(parcel), parcel.name);
  cortex_.setColumnHidden(2, !anatomy.thickness);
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
    notes_.add(text + '.');
  }
  if (scan.subject.mask) add_note("Mask: " + scan.subject.record.mask + '.');
  if (scan.subject.lesions) add_note("Lesion mask: " + scan.subject.record.lesions + '.');
}

void ResultPanel::add_note(const std::string& note) { notes_.add(QString::fromStdString(note)); }

void ResultPanel::add_warnings(const std::vector<std::string>& warnings) {
  for (const std::string& warning : warnings) add_note("Warning: " + warning);
}

}  // namespace mixel::view
