#pragma once

#include <QCheckBox>
#include <QComboBox>
#include <QGroupBox>
#include <QSpinBox>
#include <functional>

#include "segmenter.hpp"

namespace mixel::view {

/// The controls that make up a Request.
class ModelPanel : public QGroupBox {
 public:
  /// `device` is chosen at first, as EngineOptions::device. `changed` hears of the user's changes.
  ModelPanel(const std::string& device, const std::function<void()>& changed);

  Request request() const;
  std::string device() const { return device_.currentData().toString().toStdString(); }
  void add_devices(const DeviceList& list);
  /// Shows the weight that an automatic choice came to.
  void show_smoothing(double weight);

 private:
  QComboBox device_;
  QCheckBox atlas_{"Use the atlas"};
  QCheckBox lesions_{"Look for lesions"};
  QCheckBox cortex_{"Parcels and thickness"};
  QComboBox contrast_;
  QComboBox mask_;
  QSpinBox classes_;
  QDoubleSpinBox smoothing_;
  QCheckBox automatic_smoothing_{"From the noise"};
  QCheckBox bias_{"Correct the bias field"};
};

}  // namespace mixel::view
