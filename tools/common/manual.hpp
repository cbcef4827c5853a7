#pragma once

#include <string>
#include <vector>

#include "common/arguments.hpp"
#include "common/usage.hpp"

namespace mixel::cli {

/// The group, followed by --version, --manual and --completion.
OptionGroup with_about_options(OptionGroup group);

/// Prints the version, the manual page in roff, or the script that makes bash complete the subcommands and
/// options. Tells whether the arguments asked for any of them.
bool print_about(const Arguments& arguments, const Usage& program,
                 const std::vector<Usage>& subcommands = {});

}  // namespace mixel::cli
