#include "display_panel.hpp"

#include <QFormLayout>
#include <algorithm>
#include <cmath>

namespace mixel::view {

DisplayPanel::DisplayPanel(Scene& scene, const std::function<void()>& changed)
    : QGroupBox("Display"), scene_(scene) {
  auto* form = new QFormLayout(this);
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

  opacity_.setObjectName("opacity");
  opacity_.setRange(0, 100);
  opacity_.setValue(qRound(100 * scene.opacity));
  form->addRow("Overlay", &opacity_);
  connect(&opacity_, &QSlider::valueChanged, [this, changed](int percent) {
    scene_.opacity = percent / 100.0;
    changed();
  });
}

void DisplayPanel::refresh() {
  setEnabled(scene_.scan != nullptr);
  if (!scene_.scan) return;
  // Scans come in any units.
  const GreyWindow& usual = scene_.scan->grey;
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
