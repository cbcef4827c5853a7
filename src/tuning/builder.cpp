#include "tuning/builder.hpp"

#include <fmt/core.h>

#include <memory>
#include <set>
#include <string_view>

#include "compare/agreement.hpp"
#include "device/scheduler.hpp"
#include "pipeline/engine_impl.hpp"

namespace mixel::tuning {
namespace {

/// Transfers and the registration are the same for every variant, and would only add noise.
double variant_ms(const Profile& profile) {
  const std::set<std::string_view> varying{"probe_noise", "filter_noise", "sweep", "classify",
                                           device::image_copy_name};
  double total = 0;
  for (const Span& span : profile.spans) {
    if (varying.contains(span.name)) total += span.duration_ms;
  }
  return total;
}

}  // namespace

Builder device_builder(const EngineOptions& engine_options, const Input& input,
                       const PipelineOptions& options, const Result& reference, const CancelToken& cancel) {
  // One context for all: CLBlast would keep each alive, and an old card has no memory for dozens.
  const auto opened = std::make_shared<device::Session>(engine_options);
  return [=](const KernelVariant& variant) -> Stopwatch {
    const auto engine = std::make_shared<Engine::Impl>(
        std::make_unique<device::Session>(opened->queue(), engine_options), engine_options, variant);
    const auto segment = [=] { return engine->analyse(input, options, {.cancel = cancel}); };
    const compare::Agreement agreement = compare::agreement_with(reference, segment());
    if (!agreement.is_close()) {
      throw DeviceError(
          "wrong_results",
          fmt::format(
              "It disagrees with the reference: {} of {} labels differ, and fractions by {:.1e} on average.",
              agreement.labels_differing, agreement.voxels, agreement.mean_fraction_difference));
    }
    return [=] { return variant_ms(segment().profile); };
  };
}

}  // namespace mixel::tuning
