#pragma once

#include <vector>

#include "mixel/options.hpp"
#include "model/brain.hpp"
#include "model/packed.hpp"

namespace mixel::model {

/// A brain's packed voxels on the host.
struct StartVoxels {
  Packed<float> intensities;
  /// One map a class, or none.
  Packed<float> priors;
};

/// Whether start_tissues() reads the voxels. The usual runs need only a histogram or given means.
inline bool needs_voxels_to_start(const Options& options, std::size_t channels, bool with_priors) {
  return with_priors || (channels > 1 && options.start_means.empty());
}

/// The tissues that the EM starts from, in label order: from Options::start_means, else from the priors, else
/// from the first channel's histogram. Throws InputError for a prior that is empty.
std::vector<Tissue> start_tissues(const Brain& brain, const Histogram& histogram, const StartVoxels& voxels,
                                  const Options& options, const support::Workers& workers);

}  // namespace mixel::model
