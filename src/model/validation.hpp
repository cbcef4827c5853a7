#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <vector>

#include "mixel/image.hpp"
#include "mixel/options.hpp"

namespace mixel::model {

void check_channel_count(std::size_t channels);
void check_grid(const Grid& grid);
void check_image(const ImageView& image, const Grid& grid, const std::string& role);

/// Throws InputError unless the priors and the start means are as many as the classes ask for.
void check_counts(const Input& input, const Options& options);

/// Throws InputError unless the options are in range and the images suit them and each other.
void check_input(const Input& input, const Options& options);

/// Throws the InputError for an empty mask, which was given or is the voxels that are not 0.
[[noreturn]] void refuse_empty(const Grid& grid, bool mask_is_given, bool for_want_of_finite_voxels);

/// Tells whether a channel has enough distinct values to hold that many tissues.
class DistinctValues {
 public:
  explicit DistinctValues(int classes) : classes_(classes) {}

  /// Takes a voxel of the mask, and returns whether there are enough now.
  bool add(float value);
  /// Throws InputError if there are not.
  void require_enough(std::size_t channel, std::size_t channels) const;

  std::size_t needed() const { return std::max(3, classes_); }
  std::size_t voxels() const { return voxels_; }

 private:
  int classes_;
  std::size_t voxels_ = 0;
  std::vector<float> seen_;
};

/// Throws InputError if the mask is empty or holds too few distinct values. The images are on one grid. It
/// reads no further than it must.
void check_content(const Input& input, int classes);

}  // namespace mixel::model
