#pragma once

#include <array>
#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "mixel/notice.hpp"
#include "mixel/voxel_map.hpp"

namespace mixel {

/// From best to worst: use the result, look at it first, or do not use it.
enum class Verdict { pass, check, fail };

inline const char* verdict_name(Verdict verdict) {
  return verdict == Verdict::pass ? "pass" : verdict == Verdict::check ? "check" : "fail";
}

inline const char* verdict_advice(Verdict verdict) {
  if (verdict == Verdict::pass) return "The automatic checks found nothing wrong.";
  return verdict == Verdict::check ? "Look at this result before you use it." : "Do not use this result.";
}

/// Whether to trust a result. docs/quality.md defines the measures and the reasons.
struct Quality {
  Verdict verdict = Verdict::pass;
  /// The likeliest cause comes first. Each names a cause where there is evidence of it, and else says where
  /// to look.
  std::vector<Notice> reasons;
  /// The figures behind the verdict, by name.
  std::map<std::string, double> measures;
  /// On Result::grid: the share, from 0 to 1, of the voxels around each one that the model does not explain.
  VoxelMap misfit;
  /// One for each reason: the voxel of Result::grid to look at. It is unset if the reason has no one place.
  std::vector<std::optional<std::array<std::size_t, 3>>> places;
};

}  // namespace mixel
