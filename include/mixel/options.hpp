#pragma once

#include <optional>
#include <vector>

#include "mixel/export.hpp"

namespace mixel {

/// The weighting of the first channel. It decides which class is which tissue.
enum class Contrast { t1, t2, pd, flair };

/// What to fit and what to return.
struct Options {
  /// 2 to 8. Labels rise from CSF to white matter, whatever the contrast.
  int classes = 3;
  Contrast contrast = Contrast::t1;
  /// Weight of the MRF. Unset, it follows from the noise; 0 is a plain mixture that ignores the neighbours.
  std::optional<double> smoothing;
  /// 6, 18 or 26.
  int neighbours = 6;
  /// The most EM rounds.
  int iterations = 50;
  /// The EM stops when a round moves the model by less than this share of the contrast between tissues.
  double tolerance = 1e-3;
  bool estimate_bias = true;
  /// Exponent of Input::priors. At 0 they only set the start values.
  double prior_weight = 1;
  /// Start values in place of the histogram's: `classes` means in label order for each channel in turn.
  std::vector<double> start_means;

  /// Further maps for the Result.
  bool keep_bias = false;
  bool keep_corrected = false;
  bool keep_posteriors = false;
};

/// Throws InputError, naming the option, if one is out of range.
MIXEL_API void validate(const Options& options);

}  // namespace mixel
