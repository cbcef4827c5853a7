#include "engine/parameters.hpp"

#include <algorithm>
#include <numbers>

namespace mixel::engine {
namespace {

namespace shared = model::shared;
using std::numbers::log2e;

template <class Values, std::size_t size>
void assign(float (&to)[size], const Values& from) {
  static_assert(std::tuple_size_v<Values> == size);
  std::ranges::copy(from, to);
}

template <class Struct>
DeviceImage leading_bytes(const Struct& parameters, std::size_t count = sizeof(Struct)) {
  const auto* first = reinterpret_cast<const std::byte*>(&parameters);
  return compute::table_of(std::vector(first, first + count));
}

shared::Units units_of(const model::Brain& brain) {
  const model::Layout& layout = *brain.layout;
  shared::Units units{};
  for (int c = 0; c < brain.channels(); ++c) {
    units.origin[c] = brain.scales[c].origin;
    units.inverse_unit[c] = 1 / brain.scales[c].unit;
  }
  units.x_slope = 2.0 / layout.axes[0].size;
  units.x_intercept = layout.x_coordinate(0);
  units.y_slope = 2.0 / layout.axes[1].size;
  units.z_slope = 2.0 / layout.axes[2].size;
  return units;
}

shared::ClassDensity density_of(const model::ClassDensity& density) {
  shared::ClassDensity sent{};
  assign(sent.centre, density.centre);
  assign(sent.direction, density.direction);
  assign(sent.half_widths, density.half_widths);
  assign(sent.place, density.place);
  for (int i = 0; i < model::max_channels; ++i) {
    for (int j = 0; j <= i; ++j) sent.whiten[model::triangle(i, j)] = density.whiten[i][j];
  }
  sent.half_length = density.half_length;
  sent.inverse_length = density.inverse_length;
  sent.log_peak = density.log_peak * log2e;
  return sent;
}

shared::BiasField field_of(const model::BiasField& field) {
  shared::BiasField sent{};
  for (int z = 0; z < BIAS_SIDE; ++z) {
    for (int y = 0; y < BIAS_SIDE; ++y) {
      for (int x = 0; x < BIAS_SIDE; ++x)
        sent.coefficients[z][y][x] = field.coefficients[model::BiasField::index({x, y, z})] * log2e;
    }
  }
  return sent;
}

}  // namespace

DeviceImage kernel_parameters(const model::Brain& brain, const model::NoiseProbe& probe) {
  shared::NoiseProbe sent{units_of(brain)};
  assign(sent.face_weights, probe.face_weights);
  assign(sent.reach, probe.reach);
  assign(sent.edge_sensitivity, probe.edge_sensitivity);
  return leading_bytes(sent);
}

DeviceImage kernel_parameters(const model::Brain& brain, const model::NoiseFilter& filter) {
  shared::NoiseFilter sent{units_of(brain)};
  assign(sent.weights, filter.weights);
  assign(sent.sensitivity, filter.sensitivity);
  return leading_bytes(sent);
}

DeviceImage kernel_parameters(const model::Brain& brain, const model::Round& round) {
  shared::Round sent{units_of(brain)};
  std::ranges::transform(round.mixture.classes, sent.classes, density_of);
  assign(sent.low, round.mixture.low);
  assign(sent.high, round.mixture.high);
  assign(sent.neighbour_weights, round.neighbour_weights);
  sent.smoothing = round.smoothing * log2e;
  sent.damping = round.damping;
  sent.interior = round.interior;
  sent.prior_weight = round.prior_weight;
  sent.thinning = static_cast<float>(round.thinning);
  sent.prior_floor = model::prior_floor;
  sent.inverse_outlier_distance = 1 / model::outlier_distance_squared(brain.channels());
  std::ranges::transform(round.fields, sent.fields, field_of);
  return leading_bytes(sent,
                       offsetof(shared::Round, fields) + round.fields.size() * sizeof(shared::BiasField));
}

DeviceImage correction_of(const model::Brain& brain, const model::BiasField& field, int channel) {
  shared::Correction sent{units_of(brain), field_of(field)};
  sent.units.origin[0] = sent.units.origin[channel];
  sent.units.inverse_unit[0] = sent.units.inverse_unit[channel];
  return leading_bytes(sent);
}

}  // namespace mixel::engine
