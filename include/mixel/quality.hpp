#pragma once

#include <map>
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
  /// The gravest first. Each names the likely cause and what to do.
  std::vector<Notice> reasons;
  /// The figures behind the verdict, by name.
  std::map<std::string, double> measures;
  /// On Result::grid: the share, from 0 to 1, of the voxels around each one that the model does not explain.
  VoxelMap misfit;
};

}  // namespace mixel
