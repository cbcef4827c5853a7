#include "mixel/corrections.hpp"

#include <utility>

#include "api/engine_impl.hpp"
#include "model/validation.hpp"
#include "stages/correct/corrections.hpp"

namespace mixel {

std::vector<std::uint8_t> corrections_on(const Grid& grid, const ImageView& corrections,
                                         const PipelineOptions& options) {
  model::check_grid(grid);
  const std::shared_ptr<const Atlas> atlas = options.atlas ? options.atlas : atlas::built_in();
  std::vector<std::uint8_t> codes(grid.voxels());
  for (const auto [index, code] : stages::read_corrections(grid, corrections, atlas->regions))
    codes[index] = code;
  return codes;
}

class KeptAnalysis {
 public:
  KeptAnalysis(Engine& engine, Input input, PipelineOptions options)
      : engine_(EngineAccess::impl_of(engine)), input_(std::move(input)), options_(std::move(options)) {}
  KeptAnalysis(const KeptAnalysis&) = delete;
  KeptAnalysis& operator=(const KeptAnalysis&) = delete;
  // NOLINTNEXTLINE(bugprone-exception-escape): nothing can cancel this wait for the engine.
  ~KeptAnalysis() { engine_->drop(kept_); }

  Result refit(const std::optional<ImageView>& corrections, const Control& control, bool as_preview) {
    Input corrected = input_;
    corrected.corrections = corrections;
    return engine_->refit(kept_, corrected, options_, control, as_preview);
  }

 private:
  const std::shared_ptr<Engine::Impl> engine_;
  const Input input_;
  const PipelineOptions options_;
  /// Only the run whose turn it is touches this.
  std::optional<pipeline::Kept> kept_;
};

OpenAnalysis::OpenAnalysis(Engine& engine, Input input, PipelineOptions options)
    : impl_(std::make_unique<KeptAnalysis>(engine, std::move(input), std::move(options))) {}
OpenAnalysis::OpenAnalysis(OpenAnalysis&&) noexcept = default;
OpenAnalysis& OpenAnalysis::operator=(OpenAnalysis&&) noexcept = default;
OpenAnalysis::~OpenAnalysis() = default;

Result OpenAnalysis::refit(const std::optional<ImageView>& corrections, const Control& control) {
  return impl_->refit(corrections, control, /*as_preview=*/false);
}

Result OpenAnalysis::preview(const std::optional<ImageView>& corrections, const Control& control) {
  return impl_->refit(corrections, control, /*as_preview=*/true);
}

}  // namespace mixel
