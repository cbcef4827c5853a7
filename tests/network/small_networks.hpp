// Networks with random weights and every kind of layer, small enough for a simulator.

#pragma once

#include <random>
#include <string>

#include "network/classes.hpp"
#include "network/work.hpp"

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

/// Random voxels, and a box of that size that lies askew in them and partly beyond them.
struct RandomView {
  explicit RandomView(const std::array<std::size_t, 3>& size) {
    const Grid grid = image::grid_of({size[0] - 3, size[1] + 1, size[2] - 1}, image::Affine::Identity());
    std::mt19937 random(2);
    voxels.resize(grid.voxels());
    for (std::int16_t& voxel : voxels) voxel = static_cast<std::int16_t>(random() % 200);
    const image::Affine askew(Eigen::AngleAxisd(0.05, image::Vector(1, 2, 3).normalized()));
    view = {{voxels.data(), grid},
            image::grid_of(size, askew),
            {.missing = 20, .offset = 100, .gain = 0.03F, .low = -2, .high = 2}};
  }
  RandomView(const RandomView&) = delete;
  RandomView& operator=(const RandomView&) = delete;

  std::vector<std::int16_t> voxels;
  network::View view;
};

/// Infinite if either holds a NaN.
template <class Cell>
double largest_difference(const network::Answer<Cell>& a, const network::Answer<Cell>& b) {
  double largest = 0;
  for (std::size_t i = 0; i < a.cells.size(); ++i) {
    for (std::size_t k = 0; k < a.cells[i].size(); ++k) {
      const double difference = std::abs(double(a.cells[i][k]) - double(b.cells.at(i)[k]));
      largest = std::isnan(difference) ? INFINITY : std::max(largest, difference);
    }
  }
  return largest;
}

}  // namespace mixel::testing
