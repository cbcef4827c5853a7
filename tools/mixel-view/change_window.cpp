#include "change_window.hpp"

#include <QGridLayout>
#include <QHeaderView>
#include <algorithm>
#include <cmath>

#include "dialogs.hpp"

namespace mixel::view {
namespace {

constexpr int flicker_ms = 400;

QString visit_text(const io::SavedChange& change, std::size_t v) {
  const std::optional<double> years = change.visits[v].figures.years;
  return QString("Visit %1").arg(v + 1) +
         (v > 0 && years ? QString(", after %1 years").arg(*years, 0, 'f', 2) : "");
}

/// The visits as the channels of one scan, so that the views need not know of them.
std::shared_ptr<const Scan> scan_of_visits(const io::SavedChange& change, const CancelToken& cancel) {
  io::SubjectFiles files;
  for (const io::SavedVisit& visit : change.visits)
    files.in_memory[files.images.emplace_back("visit " + std::to_string(files.images.size() + 1))] =
        visit.image;
  return std::make_shared<const Scan>(std::move(files), cancel);
}

}  // namespace

ChangeWindow::ChangeWindow(const std::filesystem::path& file, QWidget* parent)
    : QMainWindow(parent),
      views_{{{scene_, Plane::coronal, [this] { show_scene(); }},
              {scene_, Plane::sagittal, [this] { show_scene(); }},
              {scene_, Plane::axial, [this] { show_scene(); }}}} {
  arrange();
  connect(&visits_, &QListWidget::currentRowChanged, [this](int row) { choose_visit(row); });
  connect(&lesions_, &QListWidget::currentRowChanged, [this](int row) { go_to_lesion(row); });
  connect(&beat_, &QTimer::timeout, [this] { flicker(); });
  connect(&flickers_, &QCheckBox::toggled, [this](bool is_on) {
    is_on ? beat_.start(flicker_ms) : beat_.stop();
    scene_.channel = std::max(visits_.currentRow(), 0);
    show_scene();
  });
  for (QCheckBox* box : {&tints_, &radiological_})
    connect(box, &QCheckBox::toggled, [this] { show_scene(); });
  setWindowTitle(to_text(file) + " - mixel-view");
  resize(1180, 820);
  reader_.add([this, file] { load(file); });
}

ChangeWindow::~ChangeWindow() {
  cancel_.cancel();
  // A list that is destroyed would report its loss of rows to members that have gone.
  for (const QListWidget* list : {&visits_, &lesions_}) list->disconnect();
}

void ChangeWindow::arrange() {
  for (const auto& [widget, name] :
       std::initializer_list<std::pair<QWidget*, const char*>>{{&verdict_, "verdict"},
                                                               {&visits_, "visits"},
                                                               {&flickers_, "flicker"},
                                                               {&lesions_, "lesions"},
                                                               {&volumes_, "changes"}})
    widget->setObjectName(name);
  verdict_.setTextFormat(Qt::PlainText);
  verdict_.setWordWrap(true);
  for (QWidget* widget : std::initializer_list<QWidget*>{&verdict_, &visits_, &lesions_})
    widget->setFixedWidth(300);
  lesions_.setIconSize({12, 12});
  flickers_.setShortcut({"F"});
  tints_.setShortcut({"O"});
  radiological_.setShortcut({"R"});
  tints_.setChecked(true);
  shown_.setStyleSheet("font-weight: bold");
  volumes_.setHeaderLabels({"Since the first visit", "Change, %", "±"});
  volumes_.setRootIsDecorated(false);
  volumes_.header()->setSectionResizeMode(QHeaderView::ResizeToContents);

  auto* side = new QVBoxLayout;
  side->setContentsMargins(6, 6, 6, 6);
  side->setSpacing(6);
  for (QWidget* widget :
       std::initializer_list<QWidget*>{&verdict_, &visits_, &flickers_, &tints_, &radiological_, &shown_})
    side->addWidget(widget);
  side->addWidget(new QLabel("Lesions that changed since the visit before"));
  side->addWidget(&lesions_, 1);
  setCentralWidget(new QWidget);
  auto* grid = new QGridLayout(centralWidget());
  grid->setContentsMargins({});
  grid->setSpacing(2);
  for (int i = 0; i < 3; ++i) grid->addWidget(&views_[i], i / 2, i % 2);
  grid->addWidget(&volumes_, 1, 1);
  grid->addLayout(side, 0, 2, 2, 1);
  for (int i = 0; i < 2; ++i) {
    grid->setColumnStretch(i, 1);
    grid->setRowStretch(i, 1);
  }
  views_[2].setFocus();
}

void ChangeWindow::load(const std::filesystem::path& file) {
  std::function<void()> then;
  try {
    const auto change = std::make_shared<const io::SavedChange>(io::load_change(file, cancel_));
    then = [this, change, scan = scan_of_visits(*change, cancel_)] {
      change_ = change;
      scene_.scan = scan;
      show_change();
    };
  } catch (const std::exception& error) {
    then = [this, message = QString::fromStdString(error.what())] { verdict_.setText(message); };
  }
  QMetaObject::invokeMethod(this, std::move(then), Qt::QueuedConnection);
}

void ChangeWindow::show_change() {
  QString text = QString("Verdict: %1. This is no diagnosis.").arg(verdict_name(change_->verdict));
  for (const Notice& notice : change_->notices) {
    if (notice.level == Notice::Level::warning) text += "\n• " + QString::fromStdString(notice.message);
  }
  verdict_.setText(text);
  scene_.reset_view();
  scene_.opacity = 0.5;
  for (std::size_t v = 0; v < change_->visits.size(); ++v) visits_.addItem(visit_text(*change_, v));
  visits_.setMaximumHeight(std::min(visits_.count(), 6) * visits_.sizeHintForRow(0) + 8);
  visits_.setCurrentRow(visits_.count() - 1);
}

void ChangeWindow::choose_visit(int visit) {
  if (visit < 0) return;
  const io::SavedVisit& chosen = change_->visits[visit];
  scene_.channel = visit;
  scene_.changed = chosen.changed.empty() ? nullptr : std::shared_ptr<const Labels>(change_, &chosen.changed);
  lesions_.clear();
  const LesionChanges changes = chosen.figures.lesions.value_or(LesionChanges());
  for (const auto& [kind, tissue] : changes.parts) {
    lesions_.addItem(QString("%1, %2 mm³, %3")
                         .arg(kind_name(kind))
                         .arg(std::lround(1000 * tissue.volume_ml))
                         .arg(tissue.site ? site_name(*tissue.site) : ""));
    lesions_.item(lesions_.count() - 1)->setData(Qt::DecorationRole, QColor(kind_rgb(kind)));
  }
  volumes_.clear();
  for (const VolumeChange& part : chosen.figures.volumes) {
    if (std::isnan(part.change_percent)) continue;
    auto* row = new QTreeWidgetItem(
        &volumes_, {QString::fromStdString(part.name), QString::asprintf("%+.2f", part.change_percent),
                    QString::asprintf("%.2f", part.uncertainty_percent)});
    QFont weight = font();
    weight.setBold(part.exceeds_uncertainty());
    row->setFont(1, weight);
  }
  show_scene();
}

void ChangeWindow::go_to_lesion(int row) {
  if (row < 0) return;
  const Lesion& lesion = change_->visits[visits_.currentRow()].figures.lesions.value().parts.at(row).tissue;
  const VoxelAxes& axes = scene_.scan->voxel_axes;
  for (int a = 0; a < 3; ++a) {
    const double voxel = (lesion.centre_mm[a] - axes.world_mm({})[a]) / axes.spacing_mm(a);
    scene_.cursor[a] = static_cast<int>(std::lround(std::clamp(voxel, 0.0, axes.size(a) - 1.0)));
    if (scene_.zoom > 1) scene_.centre[a] = scene_.cursor[a] + 0.5;
  }
  show_scene();
}

void ChangeWindow::flicker() {
  if (!change_) return;
  const auto chosen = static_cast<std::size_t>(std::max(visits_.currentRow(), 0));
  scene_.channel = scene_.channel != chosen ? chosen : chosen > 0 ? chosen - 1 : 1;
  show_scene();
}

void ChangeWindow::show_scene() {
  if (!change_) return;
  scene_.show_labels = tints_.isChecked();
  scene_.radiological = radiological_.isChecked();
  shown_.setText("Showing: " + visit_text(*change_, scene_.channel));
  for (SliceView& view : views_) view.update();
}

}  // namespace mixel::view
