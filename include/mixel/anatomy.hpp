#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "mixel/image.hpp"
#include "mixel/voxel_map.hpp"

namespace mixel {

/// FreeSurfer's code for the lesions, among the structures and in corrections.
inline constexpr std::uint8_t lesion_code = 77;

/// A part of the brain. The built-in atlas uses FreeSurfer's codes and names: 17 is Left-Hippocampus.
struct Structure {
  int code = 0;
  std::string name;
  /// Red, green and blue.
  std::array<std::uint8_t, 3> colour{};
  /// The sum of its share of each voxel.
  double volume_ml = 0;
};

/// The subject in the atlas's space, and the way there and back. Its maps are worked out as they are read.
struct StandardSpace {
  /// Such as "MNI152NLin2009cSym".
  std::string name;
  /// Voxels of 1.5 mm, which cover the whole head of the MNI's templates.
  Grid grid;
  /// One a class, on `grid`. A modulated map is scaled by the change of volume, so it keeps the tissue's
  /// total.
  std::vector<VoxelMap> fractions;
  std::vector<VoxelMap> modulated;
  /// On `grid`: from each voxel to the same place in the subject, in mm along R, A and S. It is what
  /// resamples the subject's images into this space.
  std::array<VoxelMap, 3> to_subject;
  /// On Result::grid: from each voxel to the same place in the atlas.
  std::array<VoxelMap, 3> to_atlas;
  /// With Anatomy::thickness, on `grid`: the thickness in mm of the cortex at or near each voxel, else 0.
  VoxelMap thickness = {};
};

/// One side's frontal, parietal, temporal, occipital, cingulate or insular cortex, such as "Left-Frontal".
struct Lobe {
  std::string name;
  double volume_ml = 0;
};

/// The mean thickness over the surface of a lobe or a parcel.
struct RegionThickness {
  std::string name;
  /// Unset if the scan shows too little of it.
  std::optional<double> mm;
};

/// The thickness of the cerebral cortex.
struct Thickness {
  /// On Result::grid: in mm where Anatomy::labels has the cerebral cortex, else 0.
  VoxelMap map;
  /// Over both hemispheres and over each. One that the scan does not show is unset.
  double mean_mm = 0;
  std::optional<double> left_mm;
  std::optional<double> right_mm;
  /// In the order of Anatomy::lobes, and of the cortical ones of Anatomy::parcels.
  std::vector<RegionThickness> lobes;
  std::vector<RegionThickness> regions;
};

/// What the atlas adds to a Result.
struct Anatomy {
  std::string atlas_name;
  std::string atlas_version;
  /// On Result::grid: 0 outside the mask, else a structure's code.
  std::vector<std::uint8_t> labels;
  /// All of the atlas's, found or not, by rising code.
  std::vector<Structure> structures;
  /// With PipelineOptions::keep_parcels: the same two, with the cortex divided into regions.
  std::vector<std::uint16_t> parcel_labels;
  std::vector<Structure> parcels;
  /// The whole cavity of the skull. Unset where the image does not show the skull.
  std::optional<double> intracranial_ml;
  /// With PipelineOptions::keep_standard_space.
  std::optional<StandardSpace> standard_space;
  /// With the parcels, if the atlas gives them FreeSurfer's codes.
  std::vector<Lobe> lobes = {};
  /// With PipelineOptions::keep_thickness. If the scan cannot give it, it is unset, and the warning
  /// "thickness_withheld" says why.
  std::optional<Thickness> thickness = {};
};

/// Where a lesion lies, by the first of these that applies: in the cerebellum or the brain stem, against a
/// lateral ventricle, against the cortex, or none of those.
enum class LesionSite { infratentorial, periventricular, juxtacortical, deep };

inline const char* site_name(LesionSite site) {
  constexpr std::array names{"infratentorial", "periventricular", "juxtacortical", "deep"};
  return names.at(static_cast<std::size_t>(site));
}

/// One connected part of the lesions' mask.
struct Lesion {
  double volume_ml = 0;
  /// Its centre of mass in the scan's world: right, forwards and up.
  std::array<double, 3> centre_mm{};
  /// The same place in the atlas's standard space. It and the site are unset without an atlas.
  std::optional<std::array<double, 3>> standard_mm;
  std::optional<LesionSite> site;
};

/// White-matter lesions. The tissue maps count them as white matter.
struct Lesions {
  /// Both on Result::grid. The mask is 1 in a lesion, else 0.
  std::vector<std::uint8_t> mask;
  VoxelMap probability;
  double volume_ml = 0;
  /// Of the mask's connected parts.
  std::size_t count = 0;
  /// With PipelineOptions::keep_filled: the whole first channel, with the lesions painted as white matter.
  VoxelMap filled;
  /// The largest comes first. A loaded result has at most a thousand, and none if it is of version 0.2.
  std::vector<Lesion> parts = {};
};

/// What is neither healthy brain nor a white-matter lesion, such as a tumour, an infarct or a cavity. It is
/// left out of the labels, the fractions and every volume but the intracranial one.
struct Unexplained {
  /// On Result::grid: 1 there, else 0.
  std::vector<std::uint8_t> mask;
  double volume_ml = 0;
};

}  // namespace mixel
