#include "model_panel.hpp"

#include <QFormLayout>
#include <QStandardItemModel>

namespace mixel::view {

ModelPanel::ModelPanel(const std::string& device, const std::function<void()>& changed)
    : QGroupBox("Segmentation") {
  device_.addItem("Best available", "");
  device_.addItem("Reference (C++, slow)", "reference");
  const QString wanted = QString::fromStdString(device);
  if (device_.findData(wanted) < 0) device_.addItem(wanted, wanted);
  device_.setCurrentIndex(device_.findData(wanted));
  device_.setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
  device_.setMinimumContentsLength(16);
  atlas_.setChecked(PipelineOptions().use_atlas);
  atlas_.setToolTip(
      "Without it, or with other than 3 classes, intensities alone decide, and there are no structures");
  lesions_.setChecked(PipelineOptions().find_lesions);
  cortex_.setChecked(true);
  cortex_.setToolTip("Divide the cortex into regions and measure its thickness, to show and to save");
  // In the order of their enums.
  contrast_.addItems({"Automatic", "T1", "T2", "PD", "FLAIR"});
  contrast_.setToolTip(
      "Of the first image. Automatic: the atlas recognises it, and without the atlas it is T1");
  mask_.addItems({"By the image", "Non-zero voxels", "Extract the brain"});
  mask_.setToolTip(
      "By the image: the brain is extracted from a whole head, and a stripped image is taken as it is");
  classes_.setRange(2, 8);
  classes_.setValue(Options().classes);
  classes_.setKeyboardTracking(false);
  smoothing_.setRange(0, 1000);
  smoothing_.setSingleStep(0.1);
  smoothing_.setKeyboardTracking(false);
  smoothing_.setEnabled(false);
  smoothing_.setToolTip("The weight of the neighbours; 0 is a plain mixture");
  automatic_smoothing_.setChecked(true);
  bias_.setChecked(Options().estimate_bias);

  auto* form = new QFormLayout(this);
  const auto add = [&](const char* label, QWidget& field, const char* name) {
    field.setObjectName(name);
    form->addRow(label, &field);
  };
  add("Device", device_, "device");
  add("", atlas_, "atlas");
  add("", lesions_, "lesions");
  add("", cortex_, "measure cortex");
  add("Contrast", contrast_, "contrast");
  add("Mask", mask_, "mask");
  add("Classes", classes_, "classes");
  add("Smoothing", smoothing_, "smoothing");
  add("", automatic_smoothing_, "automatic smoothing");
  add("", bias_, "bias");

  for (QComboBox* box : {&device_, &contrast_, &mask_})
    connect(box, &QComboBox::currentIndexChanged, changed);
  for (QCheckBox* box : {&atlas_, &lesions_, &cortex_, &automatic_smoothing_, &bias_})
    connect(box, &QCheckBox::toggled, changed);
  connect(&classes_, &QSpinBox::valueChanged, changed);
  connect(&smoothing_, &QDoubleSpinBox::valueChanged, changed);
  connect(&automatic_smoothing_, &QCheckBox::toggled, &smoothing_, &QWidget::setDisabled);
  for (QCheckBox* box : {&lesions_, &cortex_})
    connect(&atlas_, &QCheckBox::toggled, box, &QWidget::setEnabled);
}

Request ModelPanel::request() const {
  PipelineOptions options{.model = {.classes = classes_.value(), .estimate_bias = bias_.isChecked()},
                          .mask = static_cast<MaskMode>(mask_.currentIndex()),
                          .use_atlas = atlas_.isChecked(),
                          .find_lesions = lesions_.isChecked()};
  options.keep_thickness = cortex_.isChecked() && options.wants_atlas(false);
  if (!automatic_smoothing_.isChecked()) options.model.smoothing = smoothing_.value();
  if (contrast_.currentIndex() > 0) options.contrast = static_cast<Contrast>(contrast_.currentIndex() - 1);
  return {device(), options};
}

void ModelPanel::add_devices(const DeviceList& list) {
  const QSignalBlocker same_choice(device_);
  for (const DeviceStatus& status : list.devices) {
    const QString spec = QString::number(status.info.index);
    if (device_.findData(spec) < 0) device_.addItem(spec, spec);
    QStandardItem* item = static_cast<QStandardItemModel*>(device_.model())->item(device_.findData(spec));
    item->setText(spec + ": " + QString::fromStdString(status.info.name));
    item->setToolTip("<p>" + (item->text() + ". " + QString::fromStdString(status.reason)).toHtmlEscaped());
    item->setEnabled(status.usable);
  }
}

void ModelPanel::show_smoothing(double weight) {
  const QSignalBlocker not_the_user(smoothing_);
  if (automatic_smoothing_.isChecked()) smoothing_.setValue(weight);
}

}  // namespace mixel::view
