#include "dialogs.hpp"

#include <QFileDialog>
#include <QInputDialog>
#include <QMessageBox>
#include <algorithm>

#include "support/path_text.hpp"

namespace mixel::view {
namespace {

constexpr QLatin1String labels_ending("_dseg");

void present(QDialog* dialog) {
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  dialog->open();
}

void ask_for_file(QFileDialog* dialog, const PathCall& then) {
  dialog->setFileMode(QFileDialog::ExistingFile);
  QObject::connect(dialog, &QFileDialog::fileSelected, [then](const QString& file) { then(to_path(file)); });
  present(dialog);
}

}  // namespace

std::filesystem::path to_path(const QString& text) { return text.toStdU16String(); }

QString to_text(const std::filesystem::path& path) {
  // Unlike the standard's conversions, Qt's does not throw on a name that is not UTF-8.
  return QString::fromStdString(support::text_of(path));
}

void ask_for_image(QWidget& parent, const QString& title, bool folder, const std::filesystem::path& current,
                   const PathCall& then) {
  auto* dialog = new QFileDialog(&parent, title, to_text(current.parent_path()));
  dialog->setFileMode(folder ? QFileDialog::Directory : QFileDialog::ExistingFile);
  if (!folder) {
    dialog->setNameFilters(
        {"Volumes (*.nii *.nii.gz *.hdr *.hdr.gz *.mgz *.mgh *.nrrd *.nhdr *.mha *.mhd *.dcm)",
         "All files (*)"});
  }
  QObject::connect(dialog, &QFileDialog::fileSelected, [then](const QString& file) { then(to_path(file)); });
  present(dialog);
}

void ask_for_result(QWidget& parent, const std::filesystem::path& current, const PathCall& then) {
  ask_for_file(new QFileDialog(&parent, "Open a saved result of this image", to_text(current.parent_path()),
                               "Results (*_stats.json)"),
               then);
}

void ask_for_batch(QWidget& parent, const PathCall& then) {
  ask_for_image(parent, "Open a batch's output folder", /*folder=*/true, {}, then);
}

void ask_for_change(QWidget& parent, const PathCall& then) {
  ask_for_file(new QFileDialog(&parent, "Open a change between visits", {}, "Changes (*_change.json)"), then);
}

void ask_for_series(QWidget& parent, const std::vector<io::Series>& series, Contrast contrast,
                    const std::function<void(std::size_t)>& then) {
  const std::vector<std::string> reasons = io::reasons_against(series, {}, contrast);
  QStringList entries;
  for (const io::Series& one : series) {
    const std::string& reason = reasons[entries.size()];
    entries << QString("%1: series %2, %3×%4×%5, %6")
                   .arg(one.index)
                   .arg(one.number)
                   .arg(one.size[0])
                   .arg(one.size[1])
                   .arg(one.size[2])
                   .arg(
                       QString::fromStdString(one.description + (reason.empty() ? "" : " (" + reason + ')')));
  }
  // Of those that are equally fit, the largest is proposed.
  const auto largest = std::ranges::max_element(series, {}, [&](const io::Series& one) {
    return std::pair(reasons[&one - series.data()].empty(), Grid{one.size}.voxels());
  });
  auto* dialog = new QInputDialog(&parent);
  dialog->setWindowTitle("Choose a series");
  dialog->setLabelText("The folder holds several series:");
  dialog->setOption(QInputDialog::UseListViewForComboBoxItems);
  dialog->setComboBoxItems(entries);
  dialog->setTextValue(entries[largest - series.begin()]);
  dialog->resize(520, 300);
  QObject::connect(dialog, &QInputDialog::textValueSelected,
                   [=](const QString& entry) { then(series[entries.indexOf(entry)].index); });
  present(dialog);
}

void ask_for_prefix(QWidget& parent, const std::filesystem::path& image, const PathCall& then) {
  const QString proposed = to_text(io::strip_volume_suffix(image).value_or(image.parent_path() / "scan"));
  auto* dialog = new QFileDialog(&parent, "Save the labels, with the maps and the report beside them",
                                 proposed + labels_ending + ".nii.gz", "Labels (*_dseg.nii.gz)");
  dialog->setAcceptMode(QFileDialog::AcceptSave);
  // The study asks, as it knows all the files.
  dialog->setOption(QFileDialog::DontConfirmOverwrite);
  QObject::connect(dialog, &QFileDialog::fileSelected, [then](const QString& file) {
    QString prefix = to_text(io::strip_volume_suffix(to_path(file)).value_or(to_path(file)));
    if (prefix.endsWith(labels_ending)) prefix.chop(labels_ending.size());
    then(to_path(prefix));
  });
  present(dialog);
}

void ask_to_overwrite(QWidget& parent, const std::filesystem::path& file, const std::function<void()>& then) {
  auto* dialog =
      new QMessageBox(QMessageBox::Question, "Replace the earlier results?",
                      to_text(file.filename()) + " exists. Replace it and the files that go with it?",
                      QMessageBox::Yes | QMessageBox::No, &parent);
  dialog->setTextFormat(Qt::PlainText);
  dialog->setDefaultButton(QMessageBox::No);
  QObject::connect(dialog, &QDialog::finished, [then](int answer) {
    if (answer == QMessageBox::Yes) then();
  });
  present(dialog);
}

void ask_about_unsaved(QWidget& parent, const std::function<void()>& save,
                       const std::function<void()>& discard) {
  auto* dialog = new QMessageBox(QMessageBox::Warning, "Save your corrections?",
                                 "Your corrections to this scan are not saved.",
                                 QMessageBox::Save | QMessageBox::Discard | QMessageBox::Cancel, &parent);
  dialog->setDefaultButton(QMessageBox::Save);
  QObject::connect(dialog, &QDialog::finished, [save, discard](int answer) {
    if (answer == QMessageBox::Save) save();
    if (answer == QMessageBox::Discard) discard();
  });
  present(dialog);
}

}  // namespace mixel::view
