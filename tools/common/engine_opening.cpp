#include "common/engine_opening.hpp"

#include "common/process.hpp"
#include "common/subject.hpp"

namespace mixel::cli {
namespace {

/// Longer than a device usually takes to open with its kernels cached.
constexpr std::chrono::milliseconds slow_opening{700};

/// The reference needs no compiler and refuses the same inputs, all before it makes any progress.
void check_on_reference(const Input& input, const Options& options, const CancelToken& cancel) {
  Control control;
  control.on_progress = [&](const Progress& progress) {
    if (progress.done > 0) control.cancel.cancel();
  };
  try {
    Engine({.device = "reference", .threads = 1}).segment(input, options, control);
  } catch (const Cancelled&) {
    cancel.throw_if_cancelled();
  }
}

}  // namespace

EngineOpening::EngineOpening(const EngineOptions& engine_options, const Options& options,
                             std::size_t channels, bool with_priors)
    : options_(options), opened_(in_background([=] {
        const auto started = std::chrono::steady_clock::now();
        Engine engine(engine_options);
        engine.prepare(options, channels, with_priors);
        return std::pair(std::move(engine), stage_since(started, "open device"));
      })) {}

Engine EngineOpening::get(const Input& input, const CancelToken& cancel) {
  if (!ready_within(opened_, slow_opening, cancel)) check_on_reference(input, options_, cancel);
  auto [engine, stage] = await(std::move(opened_), cancel);
  stage_ = stage;
  return std::move(engine);
}

}  // namespace mixel::cli
