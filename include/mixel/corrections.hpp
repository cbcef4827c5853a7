#pragma once

// A user's corrections to a result, and refitting it as they change. docs/correcting.md is the guide.
//
// Corrections are a label volume. A voxel of 0 is left to mixel. The code of one of Anatomy::structures
// forces that structure, and that includes the lesions' 77. A voxel of 255 is taken out of the brain.

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "mixel/engine.hpp"

namespace mixel {

inline constexpr std::uint8_t uncorrected = 0;
inline constexpr std::uint8_t not_brain = 255;

/// The corrections as bytes on the first image's grid. They may have any voxel type, any order and direction
/// of the axes, and be cropped. Throws InputError with the code "corrections_misplaced" if their voxels are
/// not that grid's, and "unknown_correction" for a code that the atlas of `options` lacks.
MIXEL_API std::vector<std::uint8_t> corrections_on(const Grid& grid, const ImageView& corrections,
                                                   const PipelineOptions& options = {});

class KeptAnalysis;

/// One subject that stays on the device, so that it can be fitted again without the networks and the
/// registration. The first call does those too.
///
///     OpenAnalysis open(engine, input);
///     show(open.refit());
///     show(open.preview(corrections));   // after each stroke
///     save(open.refit(corrections));     // when the user pauses
///
/// Calls may come from any thread, and take turns with the engine's other runs. After one was cancelled or
/// has failed, the next still works.
class MIXEL_API OpenAnalysis {
 public:
  /// The voxels of `input` must outlive it, but the engine need not. Input::corrections is not used.
  OpenAnalysis(Engine& engine, Input input, PipelineOptions options = {});
  OpenAnalysis(OpenAnalysis&&) noexcept;
  OpenAnalysis& operator=(OpenAnalysis&&) noexcept;
  /// It waits for the engine's present run.
  ~OpenAnalysis();

  /// What Engine::analyse gives with those corrections, to the bit. Both calls throw InputError with the code
  /// "corrections_need_atlas" for corrections to a result that has no Anatomy.
  Result refit(const std::optional<ImageView>& corrections = {}, const Control& control = {});

  /// The same tissues, structures and lesions, but quicker, because it leaves out the verdict, the parcels,
  /// the thickness and the maps in standard space. As the first call, it is refit().
  Result preview(const std::optional<ImageView>& corrections, const Control& control = {});

 private:
  std::unique_ptr<KeptAnalysis> impl_;
};

}  // namespace mixel
