#include "display_panel.hpp"

#include <QFormLayout>
#include <QStandardItemModel>
#include <algorithm>
#include <cmath>

#include "readout.hpp"

namespace mixel::view {
namespace {

void enable_entry(QComboBox& box, int index, bool enabled) {
  static_cast<QStandardItemModel*>(box.model())->item(index)->setEnabled(enabled);
}

}  // namespace

DisplayPanel::DisplayPanel(Scene& scene, const std::function<void()>& changed)
    : QGroupBox("Display"), scene_(scene) {
  auto* form = new QFormLayout(this);
  channel_.setObjectName("channel");
  channel_.setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
  form->addRow("Image", &channel_);
  connect(&channel_, &QComboBox::currentIndexChanged, [this, changed](int index) {
    scene_.show_channel(index);
    changed();
  });
  checkerboard_.setObjectName("checkerboard");
  checkerboard_.setToolTip("Where the images are aligned, edges run on from square to square");
  form->addRow("", &checkerboard_);
  connect(&checkerboard_, &QCheckBox::toggled, [this, changed](bool checked) {
    scene_.checkerboard = checked;
    changed();
  });

  const auto add = [&](const char* label, QDoubleSpinBox& box, double& value) {
    box.setObjectName(QString(label).toLower());
    box.setKeyboardTracking(false);
    // Else the range would set its width.
    box.setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    form->addRow(label, &box);
    connect(&box, &QDoubleSpinBox::valueChanged, [&value, changed](double typed) {
      value = typed;
      changed();
    });
  };
  add("Window", window_, scene.grey.width);
  add("Level", level_, scene.grey.level);

  overlay_.setObjectName("overlay");
  // In the order of the enum.
  overlay_.addItems({"Tissues", "Structures", "Parcels", "Thickness", "Lesions alone", "Corrections"});
  form->addRow("Overlay", &overlay_);
  connect(&overlay_, &QComboBox::currentIndexChanged, [this, changed](int index) {
    scene_.overlay = static_cast<Overlay>(index);
    changed();
  });
  outlines_.setObjectName("outlines");
  outlines_.setShortcut({"L"});
  outlines_.setToolTip("Draw only the overlay's borders (L)");
  form->addRow("", &outlines_);
  connect(&outlines_, &QCheckBox::toggled, [this, changed](bool checked) {
    scene_.outlines = checked;
    changed();
  });
  opacity_.setObjectName("opacity");
  opacity_.setRange(0, 100);
  opacity_.setValue(qRound(100 * scene.opacity));
  form->addRow("Opacity", &opacity_);
  connect(&opacity_, &QSlider::valueChanged, [this, changed](int percent) {
    scene_.opacity = percent / 100.0;
    changed();
  });
}

void DisplayPanel::refresh_choices() {
  const std::array not_the_user{QSignalBlocker(channel_), QSignalBlocker(overlay_)};
  const auto channels = static_cast<int>(scene_.scan->greys.size());
  while (channel_.count() > channels) channel_.removeItem(channels);
  for (int c = 0; c < channels; ++c) {
    if (c == channel_.count()) channel_.addItem({});
    channel_.setItemText(c, image_name(*scene_.scan, c));
    enable_entry(channel_, c, scene_.image(c).has_value());
  }
  channel_.setCurrentIndex(static_cast<int>(scene_.channel));
  checkerboard_.setEnabled(scene_.channel > 0);
  for (int i = 0; i < overlay_.count(); ++i) enable_entry(overlay_, i, scene_.has(static_cast<Overlay>(i)));
  overlay_.setCurrentIndex(static_cast<int>(scene_.shown_overlay()));
}

void DisplayPanel::refresh() {
  setEnabled(scene_.scan != nullptr);
  if (!scene_.scan) return;
  refresh_choices();
  // Scans come in any units.
  const GreyWindow& usual = scene_.usual_grey();
  const double limit = 1000 * (usual.width + std::abs(usual.level));
  const auto show = [&](QDoubleSpinBox& box, double least, double value) {
    const QSignalBlocker not_the_user(box);
    box.setDecimals(std::max(0, 3 - static_cast<int>(std::floor(std::log10(usual.width)))));
    box.setSingleStep(usual.width / 50);
    box.setRange(least, limit);
    box.setValue(value);
  };
  show(window_, usual.width / 100, scene_.grey.width);
  show(level_, -limit, scene_.grey.level);
}

}  // namespace mixel::view
