#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "mixel/result.hpp"
#include "pipeline/alignment.hpp"
#include "pipeline/context.hpp"
#include "stages/slices.hpp"

namespace mixel::pipeline {

/// One subject's images, as they are brought onto the first one's grid, and what the user should hear of
/// that.
class Subject {
 public:
  /// Takes the first channel, and brings the mask, the priors and the lesions to it by their headers. Throws
  /// InputError for one that cannot be.
  Subject(const Input& given, const support::Workers& workers);

  /// With the channels that have been added so far.
  const Input& input() const { return input_; }
  const Grid& grid() const { return input_.channels[0].grid; }

  /// Divides the first channel by them.
  void level_slices(const stages::SliceGains& gains);
  void set_mask(std::vector<std::uint8_t> mask);
  /// 1 for the voxels to segment.
  std::vector<std::uint8_t> mask_voxels() const;

  /// After the mask. Without `align` their headers are trusted; the motion is still measured if it can be.
  /// Throws InputError for an image that cannot be of the same head.
  void add_further_channels(const Input& given, bool align, const Context& context);

  /// A further channel as it was given, with an orientation that puts its head where the first one's is.
  ImageView placed_as_first(const Input& given, std::size_t channel) const;

  std::vector<Notice> notices;
  std::vector<Alignment> alignments;

 private:
  enum class Content { mask, shares };

  ImageView on_grid(const ImageView& image, const std::string& role, Content content,
                    const support::Workers& workers);
  /// By that part of the mask that the channel sees, for one whose edge was stripped off more tightly.
  Motion motion_in_common(const ImageView& channel, const std::vector<float>& seen,
                          std::vector<std::uint8_t> mask, const Context& context) const;
  ImageView keep(std::vector<float> values);

  Input input_;
  std::vector<std::uint8_t> mask_;
  std::vector<std::vector<float>> resampled_;
};

}  // namespace mixel::pipeline
