#include "engine/parameters.hpp"

#include <numbers>

namespace mixel::engine {
namespace {

using std::numbers::log2e;

class ParameterWriter {
 public:
  /// Every struct begins with the Units.
  explicit ParameterWriter(const model::Brain& brain) : channels_(brain.channels()) {
    const model::Layout& layout = *brain.layout;
    for (const auto& scale : brain.scales) add({scale.origin});
    for (const auto& scale : brain.scales) add({1 / scale.unit});
    add({2.0 / layout.axes[0].size, layout.x_coordinate(0), 2.0 / layout.axes[1].size,
         2.0 / layout.axes[2].size});
  }

  void add(std::initializer_list<double> values) { add_all(values); }
  template <class Range>
  void add_all(const Range& values) {
    for (const auto value : values) floats_.push_back(static_cast<float>(value));
  }
  void add_channels(const model::PerChannel& values) {
    for (int c = 0; c < channels_; ++c) add({values[c]});
  }
  std::vector<float> take() { return std::move(floats_); }

 private:
  int channels_;
  std::vector<float> floats_;
};

}  // namespace

std::vector<float> kernel_parameters(const model::Brain& brain, const model::NoiseProbe& probe) {
  ParameterWriter writer(brain);
  writer.add_all(probe.face_weights);
  writer.add_all(probe.reach);
  writer.add_channels(probe.edge_sensitivity);
  return writer.take();
}

std::vector<float> kernel_parameters(const model::Brain& brain, const model::NoiseFilter& filter) {
  ParameterWriter writer(brain);
  writer.add_all(filter.weights);
  writer.add_channels(filter.sensitivity);
  return writer.take();
}

std::vector<float> kernel_parameters(const model::Brain& brain, const model::Round& round) {
  ParameterWriter writer(brain);
  for (const model::ClassDensity& density : round.mixture.classes) {
    writer.add_channels(density.centre);
    for (int i = 0; i < brain.channels(); ++i) {
      for (int j = 0; j <= i; ++j) writer.add({density.whiten[i][j]});
    }
    writer.add_channels(density.direction);
    writer.add({density.half_length, density.inverse_length, density.log_peak * log2e});
  }
  writer.add_channels(round.mixture.low);
  writer.add_channels(round.mixture.high);
  writer.add_all(round.neighbour_weights);
  writer.add({round.smoothing * log2e, round.damping, round.interior, round.prior_weight, model::prior_floor,
              1 / model::outlier_distance_squared(brain.channels())});
  for (const model::BiasField& field : round.fields) {
    for (std::size_t i = 0; i < field.coefficients.size(); ++i) {
      writer.add({field.coefficients[i] * log2e});
      const bool pad_to_float8 = (i + 1) % model::BiasField::side == 0;
      if (pad_to_float8) writer.add({0});
    }
  }
  return writer.take();
}

}  // namespace mixel::engine
