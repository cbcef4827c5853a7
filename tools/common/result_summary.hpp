#pragma once

#include <string>

#include "mixel/result.hpp"

namespace mixel::cli {

/// The tissues and, where the result has them, the main structures, intracranial volume and lesions.
std::string volume_summary(const Result& result);

/// The verdict, and a line for each reason.
std::string verdict_summary(const Quality& quality);

}  // namespace mixel::cli
