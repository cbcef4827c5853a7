#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "mixel/result.hpp"
#include "pipeline/context.hpp"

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

  void set_mask(std::vector<std::uint8_t> mask);
  /// 1 for the voxels to segment.
  std::vector<std::uint8_t> mask_voxels() const;

  /// After the mask. Without `align` their headers are trusted; the motion is still measured if it can be.
  /// Throws InputError for an image that cannot be of the same head.
  void add_further_channels(const Input& given, bool align, const Context& context);

  std::vector<Notice> notices;
  std::vector<Alignment> alignments;

 private:
  enum class Content { mask, shares };

  ImageView on_grid(const ImageView& image, const std::string& role, Content content,
                    const support::Workers& workers);
  ImageView keep(std::vector<float> values);

  Input input_;
  std::vector<std::uint8_t> mask_;
  std::vector<std::vector<float>> resampled_;
};

}  // namespace mixel::pipeline
