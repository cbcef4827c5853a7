#pragma once

#include <cmath>
#include <map>
#include <optional>
#include <string>

#include "image/trilinear.hpp"

namespace mixel::judge {

/// A figure of docs/quality.md. One that cannot be told is NaN.
struct Measure {
  double value = NAN;
  /// Where it is worst, in the atlas's world as the affine alone places that.
  std::optional<image::Point> place = {};
  /// The part of the brain, if the measure knows it better than its place does.
  std::string part = {};
};

using Measures = std::map<std::string, Measure>;

/// A mean of fewer values says nothing.
inline constexpr std::size_t fewest = 30;

class Mean {
 public:
  void add(double value) {
    sum_ += value;
    ++count_;
  }
  double value() const { return count_ < fewest ? NAN : sum_ / static_cast<double>(count_); }

 private:
  double sum_ = 0;
  std::size_t count_ = 0;
};

}  // namespace mixel::judge
