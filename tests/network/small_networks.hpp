// Networks with random weights and every kind of layer, small enough for a simulator.

#pragma once

#include <random>
#include <string>

#include "image/volume.hpp"
#include "network/classes.hpp"
#include "network/inference.hpp"
#include "ops/kernels.hpp"

namespace mixel::testing {

class SmallNetwork {
 public:
  /// It ends in a softmax, or else in a block of floats.
  explicit SmallNetwork(bool classifies)
      : table_(std::string("headings\n"
                           "enter down image 1 16 relu -\n"
                           "fine cube enter 16 16 relu enter\n"
                           "halve down fine 16 32 relu -\n"
                           "coarse cube halve 32 32 relu halve\n"
                           "join up coarse 32 16 none fine\n") +
               (classifies ? "logits point coarse 32 32 none -\nanswer point join 16 22 softmax logits\n"
                           : "answer point join 16 16 none -\n")),
        halves_(random_halves(42992 + (classifies ? 1056 + 544 : 272))),
        network_(table_, {reinterpret_cast<const char*>(halves_.data()), 2 * halves_.size()}) {}
  SmallNetwork(const SmallNetwork&) = delete;
  SmallNetwork& operator=(const SmallNetwork&) = delete;

  const network::Network& network() const { return network_; }

 private:
  static std::vector<Eigen::half> random_halves(std::size_t count) {
    std::mt19937 random(1);
    std::vector<Eigen::half> halves(count);
    for (Eigen::half& half : halves)
      half = Eigen::half(std::uniform_real_distribution<float>(-0.15F, 0.15F)(random));
    return halves;
  }

  std::string table_;
  std::vector<Eigen::half> halves_;
  network::Network network_;
};

/// Random voxels in the range that the networks are given.
inline image::Volume random_image(const std::array<std::size_t, 3>& size) {
  image::Volume volume{image::grid_of(size, image::Affine::Identity())};
  std::mt19937 random(2);
  volume.values.resize(volume.grid.voxels());
  for (float& voxel : volume.values) voxel = std::uniform_real_distribution<float>(-2, 2)(random);
  return volume;
}

/// `Cell` is network::Shares after a softmax, and otherwise one block of floats.
template <class Cell>
std::vector<Cell> answer_of(Queue& queue, const network::Network& network, const image::Volume& image) {
  return queue.download<Cell>(network::infer(queue, network, ops::upload(image)));
}

/// Infinite if either holds a NaN.
template <class Cell>
double largest_difference(const std::vector<Cell>& a, const std::vector<Cell>& b) {
  double largest = 0;
  for (std::size_t i = 0; i < a.size(); ++i) {
    for (std::size_t k = 0; k < a[i].size(); ++k) {
      const double difference = std::abs(double(a[i][k]) - double(b.at(i)[k]));
      largest = std::isnan(difference) ? INFINITY : std::max(largest, difference);
    }
  }
  return largest;
}

}  // namespace mixel::testing
