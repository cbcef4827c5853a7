#include "common/engine_opening.hpp"

#include "support/background.hpp"
#include "support/span.hpp"

namespace mixel::cli {
namespace {

/// Longer than a device usually takes to open with its kernels cached.
constexpr std::chrono::milliseconds slow_opening{700};

std::future<std::pair<Engine, Span>> open_and(const EngineOptions& options,
                                              std::function<void(Engine&)> prepare) {
  return support::in_background([options, prepare = std::move(prepare)] {
    const auto started = std::chrono::steady_clock::now();
    Engine engine(options);
    prepare(engine);
    return std::pair(std::move(engine), support::span_since(started, "open device"));
  });
}

}  // namespace

EngineOpening::EngineOpening(const EngineOptions& engine_options, const Options& options,
                             std::size_t channels, bool with_priors)
    : validate_([=](const Input& input) { validate(input, options); }),
      opened_(open_and(engine_options,
                       [=](Engine& engine) { engine.prepare(options, channels, with_priors); })) {}

EngineOpening::EngineOpening(const EngineOptions& engine_options, const PipelineOptions& options,
                             std::size_t channels, bool with_priors)
    : validate_([=](const Input& input) { validate(input, options); }),
      opened_(open_and(engine_options,
                       [=](Engine& engine) { engine.prepare_analysis(options, channels, with_priors); })) {}

Engine EngineOpening::get(const Input& input, const CancelToken& cancel,
                          const std::function<void()>& if_slow) {
  if (!support::ready_within(opened_, slow_opening, cancel)) {
    validate_(input);
    if (if_slow) if_slow();
  }
  auto [engine, stage] = support::await(std::move(opened_), cancel);
  stage_ = stage;
  return std::move(engine);
}

}  // namespace mixel::cli
