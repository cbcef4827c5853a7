#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "../../cl_kernels/network/parameters.h"
#include "mixel/image.hpp"

namespace mixel::network {

/// output = activation(convolution(source)) + added. In a softmax layer, `added` is one level coarser and
/// joins the logits.
struct Layer {
  enum class Kind {
    /// 1x1x1.
    point,
    /// 3x3x3, with zeros beyond the map.
    cube,
    /// 2x2x2 with a stride of 2.
    down,
    /// The transpose of that, which doubles the resolution.
    up
  };
  enum class Activation { none, relu, softmax };
  /// As `source` it stands for the image, and as `added` for nothing.
  static constexpr int no_layer = -1;

  std::string name;
  Kind kind = Kind::point;
  Activation activation = Activation::none;
  /// Earlier layers, by their number.
  int source = no_layer;
  int added = no_layer;
  int inputs = 0;
  int outputs = 0;
  /// The side of an output cell, in voxels of the image.
  int cell = 1;
  /// The weights and biases as little-endian halves, in the order that parameters.h gives.
  std::string_view halves;

  int taps() const { return kind == Kind::point ? 1 : kind == Kind::cube ? 27 : 8; }
  int input_blocks() const { return (inputs + CHANNEL_BLOCK - 1) / CHANNEL_BLOCK; }
  int output_blocks() const { return (outputs + CHANNEL_BLOCK - 1) / CHANNEL_BLOCK; }
  int first_bias() const { return output_blocks() * CHANNEL_BLOCK * inputs * taps(); }
  std::size_t value_count() const { return first_bias() + output_blocks() * CHANNEL_BLOCK; }
  std::vector<float> values() const;

  /// The grid of its output, for an image on `box`.
  Grid grid_in(const Grid& box) const;
  /// For each output cell; a multiply-add counts as two.
  double flops_per_cell() const { return 2.0 * inputs * outputs * (kind == Kind::up ? 1 : taps()); }
};

/// A convolutional network on one image, as a list of layers. The last layer is its answer.
struct Network {
  /// From a table with the columns that tools/network/export.py writes. `halves` must outlive the network.
  Network(std::string_view table, std::string_view halves);

  /// The sides of an image must be multiples of this, and its width of ten times this.
  std::size_t coarsest_cell() const;

  std::vector<Layer> layers;
};

/// These identify the built-in weights in a result.
inline constexpr const char* built_in_name = "mixel-unet";
inline constexpr const char* built_in_version = "1";

/// From a head of any pose in 4 mm voxels to Whereabouts.
const Network& locator();
/// From an upright head in voxels of about 1 mm to Shares.
const Network& labeller();

}  // namespace mixel::network
