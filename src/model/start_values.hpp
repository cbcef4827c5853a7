#pragma once

#include <vector>

#include "mixel/options.hpp"
#include "model/brain.hpp"

namespace mixel::model {

/// The tissues that the EM starts from, in label order: from Options::start_means, else from the priors, else
/// from the first channel's histogram. Throws InputError for a prior that is empty.
std::vector<Tissue> start_tissues(const Brain& brain, const Options& options,
                                  const support::Workers& workers);

}  // namespace mixel::model
