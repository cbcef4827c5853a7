#include "tuning/builder.hpp"

#include <fmt/core.h>

#include <memory>
#include <set>
#include <string_view>

#include "compare/agreement.hpp"
#include "device/scheduler.hpp"
#include "network/reference.hpp"
#include "pipeline/engine_impl.hpp"
#include "stages/labelling.hpp"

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

/// The labeller's kernels in one variant, with all that they need.
struct NetworkBench {
  NetworkBench(const device::Session& opened, const EngineOptions& options, const ConvolutionVariant& variant,
               const CancelToken& cancel)
      : session(opened.queue(), options), device(session, arena, variant), workers{pool, cancel} {}

  stages::Labelling label(const network::View& view, Profile& profile) {
    const std::unique_ptr<network::Work> work = device.work(workers);
    stages::Labelling labelling = work->answer<network::Shares>(network::labeller(), view);
    work->describe(profile);
    return labelling;
  }

  device::Session session;
  compute::Arena arena{session};
  network::Device device;
  support::ThreadPool pool{1};
  support::Workers workers;
};

int largest_difference(const stages::Labelling& a, const stages::Labelling& b) {
  int largest = 0;
  for (std::size_t i = 0; i < a.cells.size(); ++i) {
    for (int k = 0; k < network::class_count; ++k)
      largest = std::max(largest, std::abs(a.cells[i][k] - b.cells[i][k]));
  }
  return largest;
}

}  // namespace

ModelSearch::Builder device_builder(const EngineOptions& engine_options, const Input& input,
                                    const PipelineOptions& options, const Result& reference,
                                    const CancelToken& cancel) {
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

NetworkSearch::Builder network_builder(const EngineOptions& engine_options, const ImageView& brain,
                                       const CancelToken& cancel) {
  const network::View view{
      brain, stages::labeller_box(image::Affine::Identity()), {.offset = 120, .gain = 0.01F}};
  support::ThreadPool pool(support::useful_threads(engine_options.threads));
  const auto reference = std::make_shared<const stages::Labelling>(
      network::reference_work({pool, cancel})->answer<network::Shares>(network::labeller(), view));
  const auto opened = std::make_shared<device::Session>(engine_options);
  return [=](const ConvolutionVariant& variant) -> Stopwatch {
    const auto bench = std::make_shared<NetworkBench>(*opened, engine_options, variant, cancel);
    // The order of the sums and the rounding to a byte each explain a step of one.
    if (Profile unused; largest_difference(*reference, bench->label(view, unused)) > 2)
      throw DeviceError("wrong_results", "It disagrees with the reference.");
    return [=] {
      Profile profile;
      bench->label(view, profile);
      double total = 0;
      for (const Span& span : profile.spans) total += span.kind == Span::Kind::kernel ? span.duration_ms : 0;
      return total;
    };
  };
}

}  // namespace mixel::tuning
