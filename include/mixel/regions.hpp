#pragma once

// A PET, perfusion or diffusion map, tabulated by the regions of a result. See docs/regions.md.

#include <optional>
#include <string>
#include <vector>

#include "mixel/engine.hpp"

namespace mixel {

struct RegionOptions {
  /// Whether to align the map rigidly to the result, or to trust its orientation.
  bool align = true;
  /// The values are divided by the mean over these regions together. Each is a name, in either case, or a
  /// code. A name without its side, such as "Cerebellum-Cortex", stands for both sides.
  std::vector<std::string> relative_to;
  /// Whether zeros that reach the edge of the map are values. Otherwise they are taken for padding or for the
  /// outside of a mask.
  bool count_zeros = false;
};

/// A map's values in one region. A voxel is weighted by its fraction of the tissue that it is labelled as.
struct RegionValues {
  int code = 0;
  std::string name;
  /// The whole region's, as in the result.
  double volume_ml = 0;
  /// The share of the region that the map has values for.
  double coverage = 0;
  /// These are unset if the map covers less than half of the region.
  std::optional<double> mean;
  std::optional<double> sd;
  std::optional<double> median;
};

struct RegionTable {
  /// The result's structures, and then any parcels that are not among them.
  std::vector<RegionValues> regions;
  /// From the result's world to the map's, with the map on the result's grid in its own units.
  Alignment alignment;
  /// The share of the map's detail inside the brain that the anatomy explains. Unset if it was not aligned.
  std::optional<double> match;
  /// What the values were divided by, with RegionOptions::relative_to.
  std::optional<double> reference_mean;
  std::vector<Notice> notices;
};

/// Throws InputError if the result has no structures, or none of a name in RegionOptions::relative_to.
MIXEL_API void validate(const Result& result, const RegionOptions& options);

/// Aligns a map to the tissues and structures of a result, fresh or loaded, and tabulates it. Voxels that are
/// not finite count as unseen. It throws as validate() does, and InputError with the code "cannot_align",
/// "no_overlap" or "bad_reference".
MIXEL_API RegionTable measure_regions(Engine& engine, const Result& result, const ImageView& map,
                                      const RegionOptions& options = {}, const CancelToken& cancel = {});

}  // namespace mixel
