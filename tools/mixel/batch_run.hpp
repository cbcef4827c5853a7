#pragma once

#include <vector>

#include "common/arguments.hpp"
#include "study/batch.hpp"

// What `mixel batch` and `mixel-bids` share.
namespace mixel::cli {

/// All but --output and --merge, which mixel-bids takes as operands.
std::vector<OptionGroup> batch_option_groups();

/// Its input and output are the caller's to set.
study::BatchOptions read_batch_options(const Arguments& arguments);

/// Prints how it goes, and returns the exit status.
int run_cohort(const study::BatchOptions& options, const Arguments& arguments, bool only_merge);

}  // namespace mixel::cli
