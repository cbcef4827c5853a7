#pragma once

#include <string>
#include <vector>

#include "common/usage.hpp"

namespace mixel::cli {

/// The manual page, in roff, of a program and its subcommands, if it has any.
std::string manual_page(const Usage& program, const std::vector<Usage>& subcommands);

/// A script that makes bash complete the subcommands, their options and the options' values.
std::string bash_completion(const Usage& program, const std::vector<Usage>& subcommands);

}  // namespace mixel::cli
