#pragma once

#include <functional>
#include <string>
#include <vector>

#include "compute/convolution_variant.hpp"
#include "compute/kernel_variant.hpp"

namespace mixel::tuning {

using compute::ConvolutionVariant;
using compute::KernelVariant;

/// Runs a built variant once, and returns its time in milliseconds.
using Stopwatch = std::function<double()>;

/// How one variant fared.
struct Outcome {
  enum class Verdict { best, not_faster, rejected };

  Verdict verdict = Verdict::rejected;
  /// Why it was rejected.
  std::string reason;
  /// The median time, and its ratio to that of the best so far, which ran in turn with it.
  double time_ms = 0;
  double ratio = 1;
};

/// The search among the variants of the model's kernels, or of the network's.
template <class Variant>
struct Search {
  /// Builds and checks a variant. Throws DeviceError, with the reason, if it is not fit for use.
  using Builder = std::function<Stopwatch(const Variant&)>;
  struct Trial : Outcome {
    Variant variant;
  };

  /// From `start`, tries each variant among `possible` that is one step away, and goes on from the fastest
  /// for as long as one is faster beyond the noise. Throws DeviceError if all are rejected.
  static Variant best(const Variant& start, const std::vector<Variant>& possible, const Builder& build,
                      const std::function<void(const Trial&)>& on_trial);
};

using ModelSearch = Search<KernelVariant>;
using NetworkSearch = Search<ConvolutionVariant>;

}  // namespace mixel::tuning
