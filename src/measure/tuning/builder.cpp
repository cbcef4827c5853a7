#include "measure/tuning/builder.hpp"

#include <fmt/core.h>

#include <memory>
#include <set>
#include <string_view>

#include "api/engine_impl.hpp"
#include "device/scheduler.hpp"
#include "measure/compare/agreement.hpp"
#include "network/inference.hpp"
#include "ops/resample.hpp"
#include "stages/find/labelling.hpp"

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

/// The labeller's kernels in one variant, with all that they need. A null session stands for the reference.
struct NetworkBench {
  NetworkBench(std::unique_ptr<device::Session> opened, const compute::Variants& variants, unsigned threads)
      : session(std::move(opened)), device(session.get(), variants), pool(threads) {}

  std::vector<std::uint8_t> label(const ImageView& brain, const CancelToken& cancel, Profile& profile) {
    Queue queue(device, {pool, cancel});
    const DeviceImage upright =
        ops::resample(queue, compute::borrowed(brain), stages::labeller_box(image::Affine::Identity()),
                      {.offset = 120, .gain = 0.01F});
    std::vector<std::uint8_t> shares =
        queue.download<std::uint8_t>(network::infer(queue, network::labeller(), upright));
    queue.describe(profile);
    return shares;
  }

  std::unique_ptr<device::Session> session;
  compute::Device device;
  support::ThreadPool pool;
};

}  // namespace

ModelSearch::Builder device_builder(const EngineOptions& engine_options, const Input& input,
                                    const PipelineOptions& options, const Result& reference,
                                    const CancelToken& cancel) {
  // One context for all: CLBlast would keep each alive, and an old card has no memory for dozens.
  const auto opened = std::make_shared<device::Session>(engine_options);
  return [=](const KernelVariant& variant) -> Stopwatch {
    const auto engine =
        std::make_shared<Engine::Impl>(std::make_unique<device::Session>(opened->queue(), engine_options),
                                       engine_options, compute::Variants{.model = variant});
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

NetworkSearch::Builder network_builder(const EngineOptions& engine_options, const ImageView& brain,
                                       const CancelToken& cancel) {
  Profile unused;
  const auto reference = std::make_shared<const std::vector<std::uint8_t>>(
      NetworkBench(nullptr, {}, support::useful_threads(engine_options.threads))
          .label(brain, cancel, unused));
  const auto opened = std::make_shared<device::Session>(engine_options);
  return [=](const ConvolutionVariant& variant) -> Stopwatch {
    const auto bench =
        std::make_shared<NetworkBench>(std::make_unique<device::Session>(opened->queue(), engine_options),
                                       compute::Variants{.network = variant}, 1);
    // The order of the sums and the rounding to a byte each explain a step of one.
    if (Profile first; !std::ranges::equal(*reference, bench->label(brain, cancel, first),
                                           [](int a, int b) { return std::abs(a - b) <= 2; }))
      throw DeviceError("wrong_results", "It disagrees with the reference.");
    return [=] {
      Profile profile;
      bench->label(brain, cancel, profile);
      return device::total_ms(profile.spans, Span::Kind::kernel);
    };
  };
}

}  // namespace mixel::tuning
