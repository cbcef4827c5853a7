#pragma once

#include <functional>
#include <string>
#include <vector>

#include "compute/kernel_variant.hpp"

namespace mixel::tuning {

using compute::KernelVariant;

/// Runs a built variant once, and returns its time in milliseconds.
using Stopwatch = std::function<double()>;
/// Builds and checks a variant. Throws DeviceError, with the reason, if it is not fit for use.
using Builder = std::function<Stopwatch(const KernelVariant&)>;

struct Trial {
  enum class Verdict { best, not_faster, rejected };

  KernelVariant variant;
  Verdict verdict = Verdict::rejected;
  /// Why it was rejected.
  std::string reason;
  /// The median time, and its ratio to that of the best so far, which ran in turn with it.
  double time_ms = 0;
  double ratio = 1;
};

/// From `start`, tries each variant among `possible` that is one step away, and goes on from the fastest for
/// as long as one is faster beyond the noise. Throws DeviceError if all are rejected.
KernelVariant find_best_variant(const KernelVariant& start, const std::vector<KernelVariant>& possible,
                                const Builder& build, const std::function<void(const Trial&)>& on_trial);

}  // namespace mixel::tuning
