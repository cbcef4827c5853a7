#pragma once

#include <string>
#include <string_view>

namespace mixel::cli {

/// The message of an Error or a Notice, and what its code says can be done about it on the command line.
std::string with_remedy(std::string_view code, const std::string& message);

}  // namespace mixel::cli
