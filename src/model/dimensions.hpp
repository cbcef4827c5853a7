#pragma once

#include <array>

#include "model/shared.hpp"

namespace mixel::model {

inline constexpr int max_tissues = 8;
inline constexpr int max_components = 12;
inline constexpr int max_classes = MOST_CLASSES;
inline constexpr int max_channels = MOST_CHANNELS;
inline constexpr int max_state_axes = MOST_STATE_AXES;
/// Total degree of the polynomial that is the logarithm of the bias field.
inline constexpr int bias_degree = BIAS_SIDE - 1;

using PerChannel = std::array<double, max_channels>;
using ChannelMatrix = std::array<PerChannel, max_channels>;

/// Position of element (row, column <= row) in a packed lower triangle.
constexpr int triangle(int row, int column = 0) { return row * (row + 1) / 2 + column; }

constexpr double square(double value) { return value * value; }

}  // namespace mixel::model
