#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "mixel/quality.hpp"
#include "stages/judge/measures.hpp"

namespace mixel::judge {

/// How much a finding says of what went wrong. The reasons come in this order.
enum class Kind {
  /// It is plain in the image, its header or the mask.
  fault,
  /// Artefacts raise each other's measures, so the one that is farthest beyond its limit comes first.
  artefact,
  /// An artefact that seldom does harm. It is named only if the network is unsure, or beside a disease or a
  /// sign, which it can imitate.
  faint_artefact,
  disease,
  /// The scan is sound, but not made for measuring volumes.
  protocol,
  /// It shows that something is wrong, but not what.
  sign
};

struct Finding {
  Verdict verdict = Verdict::check;
  /// Its message may hold "{image}" and "{part}", for the image's name and that of the place.
  Notice reason;
  Kind kind = Kind::fault;
  /// The name of the measure, and that measure. They are empty for a warning.
  std::string source = {};
  Measure measure = {};
  /// The measure over its limit.
  double strength = 0;
  std::size_t channel = 0;
};

/// The images that a limit is for, as bits. The leading image is a T1 of thin slices, a T1 of thick ones, or
/// no T1. Without an atlas it is also `unaided`, since no prior then steadies its fit.
enum Role { thin_t1 = 1, thick_t1 = 2, not_t1 = 4, further = 8, unaided = 16, unaided_thin_t1 = 32 };

/// Slices up to this are thin.
inline constexpr double thin_slice_mm = 2.6;

/// One for each measure that a good scan would not have, in the order of docs/quality.md.
std::vector<Finding> beyond_limits(const Measures& measures, int roles = thin_t1);

/// The message, with the words in place of the gap if it has that.
std::string filled_in(std::string message, std::string_view gap, const std::string& words);

}  // namespace mixel::judge
