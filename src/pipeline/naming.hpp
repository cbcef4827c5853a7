#pragma once

#include <optional>
#include <string>

#include "pipeline/groundwork.hpp"
#include "stages/correct/corrections.hpp"
#include "stages/cortex/thickness.hpp"
#include "stages/name/structures.hpp"

namespace mixel::pipeline {

/// A fit with all that follows from it, while that is still on the device.
struct Outcome {
  engine::Fitted fitted;
  /// Packed shares of lesion. They are empty if none were given or looked for.
  DeviceImage lesions = {};
  /// These two are unset without an atlas.
  std::optional<stages::Named> named = {};
  registration::Deformation deformation = {};
  /// If the thickness is wanted: its maps, or why the images cannot give it.
  std::optional<stages::PooledColumns> thickness = {};
  std::optional<std::string> against_thickness = {};
};

/// Forces the corrected voxels, makes the maps, and names the structures and the cortex's parcels. The fit's
/// mask must hold the corrected voxels that are brain.
Outcome name_anatomy(Converged converged, const Groundwork& work, const Registered& registered,
                     const stages::Corrections& corrections, const PipelineOptions& options,
                     const Context& context);

}  // namespace mixel::pipeline
