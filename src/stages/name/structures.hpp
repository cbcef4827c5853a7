#pragma once

#include "engine/run.hpp"
#include "mixel/anatomy.hpp"
#include "stages/register/atlas_views.hpp"

namespace mixel::stages {

/// What the naming reads.
struct NameSources {
  const ops::Strips& strips;
  const engine::Maps& maps;
  /// From sample_atlas().
  const DeviceImage& places;
  const DeviceImage& labelling;
  /// Gathered::contenders.
  const DeviceImage& contenders;
  /// Those of AtlasViews.
  const DeviceImage& vote;
  const DeviceImage& territories;
  /// From forced_regions().
  DeviceImage forced = {};
};

struct Named {
  /// Packed codes, which are 0 outside the mask. The parcels are empty unless they are kept.
  DeviceImage structures;
  DeviceImage parcels;
  /// The lesions' map of Maps::parts by itself.
  DeviceImage lesions;
  /// For download_totals(): [region][side], in units of model::whole_share.
  DeviceImage totals;
  /// With the parcels: a packed CORTEX_WORD for each voxel.
  DeviceImage cortex = {};
  /// The totals of the cortex's regions, once vote_parcels() has dealt it out anew.
  DeviceImage cortex_totals = {};
};

/// Deals each voxel's components out to regions. A nucleus or a lesion is its own, and the rest of a tissue
/// goes to the region that the atlas and the network vote for. The code is that of the largest share of the
/// voxel's main tissue.
Named name_voxels(Queue& queue, const NameSources& sources, bool keep_parcels);

/// Downloads the names. The tasks that it returns complete `anatomy`, and take the second map of `memory`.
engine::Tasks collect_names(Queue& queue, const Atlas& atlas, const model::Layout& layout, const Named& named,
                            engine::ResultMemory& memory, Anatomy& anatomy);

}  // namespace mixel::stages
