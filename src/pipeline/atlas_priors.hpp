#pragma once

#include <cstdint>
#include <vector>

#include "atlas/atlas.hpp"
#include "model/packed.hpp"
#include "registration/deformation.hpp"

namespace mixel::pipeline {

/// Where the model may find lesions.
struct LesionRule {
  enum class Kind {
    none,
    /// Wherever the atlas expects white matter.
    anywhere,
    /// Only where `voxels` is not 0.
    confirmed,
    /// Where `voxels` is not 0, and there nothing else.
    given
  };

  Kind kind = Kind::none;
  /// On the image's grid.
  std::vector<std::uint8_t> voxels;
};

/// Fills `priors`, which has Atlas::prior_count maps, with the atlas's at each voxel of the mask. `guidance`,
/// from 0 to 1, is how far the template's own tissues count beside them.
void sample_priors(const Atlas& atlas, const registration::Deformation& deformation,
                   const model::Layout& layout, double guidance, const LesionRule& lesions,
                   const support::Workers& workers, const model::Packed<std::uint8_t>& priors);

}  // namespace mixel::pipeline
