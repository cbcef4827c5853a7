#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "mixel/profile.hpp"
#include "network/network.hpp"
#include "ops/resample.hpp"
#include "support/large_vector.hpp"

namespace mixel::network {

/// What a network is shown: a scan, resampled into a box.
struct View {
  /// As ops::Resampler takes it.
  ImageView scan;
  /// Its sides suit Network::coarsest_cell().
  Grid box;
  ops::Scaling scaling;
};

/// The last layer's output, one `Cell` for each voxel of `grid`.
template <class Cell>
struct Answer {
  Grid grid;
  std::vector<Cell> cells;
};

/// Runs networks. The reference defines what they compute, and a device must agree with it.
class Work {
 public:
  virtual ~Work() = default;

  /// `Cell` is SHARE_BYTES bytes after a softmax, and otherwise one block of floats.
  template <class Cell>
  Answer<Cell> answer(const Network& network, const View& view) {
    Answer<Cell> answer{network.layers.back().grid_in(view.box)};
    answer.cells = support::large_vector<Cell>(answer.grid.voxels());
    run(network, view, std::as_writable_bytes(std::span(answer.cells)));
    return answer;
  }

  /// Adds what a device has done.
  virtual void describe(Profile& /*profile*/) {}

 private:
  virtual void run(const Network& network, const View& view, std::span<std::byte> cells) = 0;
};

}  // namespace mixel::network
