#pragma once

#include <string>

#include "mixel/io/bids.hpp"
#include "mixel/options.hpp"
#include "support/contrast_name.hpp"

namespace mixel::study {

using io::BidsName;
using io::data_set_of;
using io::parse_bids_name;
using support::bids_suffix;

/// Whether it is a magnitude image of this contrast.
bool is_wanted(const BidsName& name, Contrast contrast);

/// "sub-01/ses-a/anat/sub-01_ses-a_run-1"
std::string derivative_prefix(const BidsName& name);

}  // namespace mixel::study
