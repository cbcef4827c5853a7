#pragma once

#include <cstdint>

#include "model/packed.hpp"
#include "pipeline/anatomical_fit.hpp"

namespace mixel::pipeline {

/// The network's answer at each voxel of the mask, with its classes gathered into what the model tells apart.
class NetworkMaps {
 public:
  /// The first are in the order of Atlas::Prior. `lesion` is from the FLAIR, if there is one.
  enum Map {
    fluid,
    grey,
    white,
    thalamus,
    putamen,
    pallidum,
    caudate,
    lesion,
    stem,
    ventricle,
    not_brain,
    map_count
  };

  NetworkMaps(const Findings& findings, const model::Layout& layout, const Context& context);

  const model::Packed<std::uint8_t>& shares() const { return shares_; }

 private:
  model::Packed<std::uint8_t> shares_;
};

/// Fills `priors`, which has Atlas::prior_count maps, with the atlas's at each voxel of the mask. `places`
/// gets Warp::nearest, in Atlas::region_grid.
void sample_atlas(const registration::Deformation& deformation, const model::Layout& layout,
                  const Context& context, const model::Packed<std::uint8_t>& priors,
                  const model::Packed<std::int32_t>& places);

/// Fills `priors` from the network alone.
void set_network_priors(const NetworkMaps& network, bool has_t1, const model::Packed<std::uint8_t>& priors,
                        const support::Workers& workers);

/// Replaces the atlas's priors by a blend with the network's. `appearance` is from update_appearance().
void blend_priors(const NetworkMaps& network, bool has_t1, const image::Volume& appearance,
                  const model::Layout& layout, const model::Packed<std::uint8_t>& priors,
                  const support::Workers& workers);

}  // namespace mixel::pipeline
