#include "network/reference.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <array>
#include <cmath>

#include "network/classes.hpp"

namespace mixel::network {
namespace {

using Cell = std::array<int, 3>;
using Block = Eigen::Array<float, CHANNEL_BLOCK, 1>;

/// A layer's output, or the image, as [z][y][x][channel].
struct Map {
  Cell size{};
  int channels = 1;
  std::vector<float> values;

  bool contains(const Cell& cell) const {
    return std::ranges::min(cell) >= 0 && cell[0] < size[0] && cell[1] < size[1] && cell[2] < size[2];
  }
  std::size_t index(const Cell& cell) const {
    return ((std::size_t(cell[2]) * size[1] + cell[1]) * size[0] + cell[0]) * channels;
  }
};

Cell size_of(const Grid& grid) { return {int(grid.size[0]), int(grid.size[1]), int(grid.size[2])}; }

/// The cell of the source that a tap brings to an output cell; beyond the source if it brings none.
Cell source_of(Layer::Kind kind, Cell cell, int tap) {
  for (int& along : cell) {
    const int side = kind == Layer::Kind::cube ? 3 : 2;
    const int step = tap % side;
    tap /= side;
    if (kind == Layer::Kind::cube) along += step - 1;
    if (kind == Layer::Kind::down) along = 2 * along + step;
    if (kind == Layer::Kind::up) along = along % 2 == step ? along / 2 : -1;
  }
  return cell;
}

void convolve_cell(const Layer& layer, const std::vector<float>& weights, const Map& source, const Cell& cell,
                   float* outputs) {
  const int per_block = std::min(layer.inputs, CHANNEL_BLOCK);
  for (int block = 0; block < layer.output_blocks(); ++block) {
    Block sums = Block::Map(&weights[layer.first_bias() + block * CHANNEL_BLOCK]);
    for (int tap = 0; tap < layer.taps(); ++tap) {
      const Cell from = source_of(layer.kind, cell, tap);
      if (!source.contains(from)) continue;
      const float* inputs = &source.values[source.index(from)];
      for (int block_in = 0; block_in < layer.input_blocks(); ++block_in) {
        const int first = ((block * layer.input_blocks() + block_in) * layer.taps() + tap) * per_block;
        for (int c = 0; c < per_block; ++c)
          sums += *inputs++ * Block::Map(&weights[(first + c) * CHANNEL_BLOCK]);
      }
    }
    Block::Map(outputs + block * CHANNEL_BLOCK) =
        layer.activation == Layer::Activation::relu ? sums.max(0).eval() : sums;
  }
}

Map apply(const Layer& layer, const Grid& box, const Map& source, const Map* added,
          const support::Workers& workers) {
  const std::vector<float> weights = layer.values();
  Map output{size_of(layer.grid_in(box)), layer.output_blocks() * CHANNEL_BLOCK};
  output.values.resize(layer.grid_in(box).voxels() * output.channels);
  const int coarser = layer.activation == Layer::Activation::softmax ? 2 : 1;
  workers.for_each(std::size_t(output.size[1]) * output.size[2], [&](std::size_t row) {
    for (Cell cell{0, int(row) % output.size[1], int(row) / output.size[1]}; cell[0] < output.size[0];
         ++cell[0]) {
      float* const outputs = &output.values[output.index(cell)];
      convolve_cell(layer, weights, source, cell, outputs);
      if (added == nullptr) continue;
      const float* more =
          &added->values[added->index({cell[0] / coarser, cell[1] / coarser, cell[2] / coarser})];
      std::transform(outputs, outputs + output.channels, more, outputs, std::plus());
    }
  });
  return output;
}

Shares softmax(const Eigen::ArrayXd& logits) {
  const Eigen::ArrayXd odds = (logits - logits.maxCoeff()).exp();
  Shares shares{};
  for (int k = 0; k < odds.size(); ++k) shares[k] = std::lround(whole_cell * odds[k] / odds.sum());
  return shares;
}

}  // namespace

void infer_plainly(const Network& network, const DeviceImage& image, const DeviceImage& answer,
                   const support::Workers& workers) {
  const std::span<const float> voxels = image.values<float>();
  const Map input{size_of(image.grid), 1, {voxels.begin(), voxels.end()}};
  std::vector<Map> maps;
  maps.reserve(network.layers.size());
  for (const Layer& layer : network.layers) {
    maps.push_back(apply(layer, image.grid, layer.source == Layer::no_layer ? input : maps[layer.source],
                         layer.added == Layer::no_layer ? nullptr : &maps[layer.added], workers));
  }
  const Map& last = maps.back();
  if (network.layers.back().activation != Layer::Activation::softmax) {
    std::ranges::copy(last.values, answer.values<float>().begin());
    return;
  }
  for (std::size_t i = 0; Shares & shares : answer.values<Shares>())
    shares = softmax(
        Eigen::ArrayXf::Map(&last.values[i++ * last.channels], network.layers.back().outputs).cast<double>());
}

}  // namespace mixel::network
