#include "common/engine_opening.hpp"

#include <algorithm>

#include "support/background.hpp"
#include "support/page_stock.hpp"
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

/// What the host holds of a small brain on any device: its voxels and its maps.
std::size_t memory_to_come(const Grid& grid) {
  constexpr double brain_ml = 1400;
  constexpr double bytes_per_voxel = 18;
  constexpr double most = 64 << 20;
  const double voxels = std::min(static_cast<double>(grid.voxels()) / 4, brain_ml / grid.voxel_ml());
  return voxels > 0 ? static_cast<std::size_t>(std::min(voxels * bytes_per_voxel, most)) : 0;
}

}  // namespace

EngineOpening::EngineOpening(const EngineOptions& engine_options, const Options& options,
                             std::size_t channels, bool with_priors)
    : start_([=](Engine& engine, const Input& input, const Control& control) {
        return engine.start(input, options, control);
      }),
      opened_(open_and(engine_options,
                       [=](Engine& engine) { engine.prepare(options, channels, with_priors); })) {}

EngineOpening::EngineOpening(const EngineOptions& engine_options, const PipelineOptions& options,
                             std::size_t channels, bool with_priors)
    : start_([=](Engine& engine, const Input& input, const Control& control) {
        return engine.start_analysis(input, options, control);
      }),
      opened_(open_and(engine_options,
                       [=](Engine& engine) { engine.prepare_analysis(options, channels, with_priors); })) {}

Engine EngineOpening::get(const Input& input, const CancelToken& cancel) {
  if (opened_.wait_for(std::chrono::seconds(0)) != std::future_status::ready)
    support::stock_pages(memory_to_come(input.channels.front().grid));
  if (!support::ready_within(opened_, slow_opening, cancel)) {
    // The reference needs no compiler, and refuses most bad input before its first long stage.
    Control control;
    control.on_progress = [enough = control.cancel](const Progress& progress) {
      if (progress.stage == "finding the brain" || progress.stage == "filtering noise") enough.cancel();
    };
    Engine reference({.device = "reference", .threads = 1});
    Job check = start_(reference, input, control);
    while (!check.ready() && !support::ready_within(opened_, std::chrono::milliseconds(10), cancel)) {
    }
    try {
      if (check.ready()) check.get();
    } catch (const Cancelled&) {
      cancel.throw_if_cancelled();
    }
  }
  auto [engine, stage] = support::await(std::move(opened_), cancel);
  stage_ = stage;
  return std::move(engine);
}

}  // namespace mixel::cli
