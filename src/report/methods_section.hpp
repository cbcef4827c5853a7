#pragma once

#include <string>

#include "report/run.hpp"

namespace mixel::report {

/// A paragraph for a paper that says what this run did, followed by the references that it cites.
std::string methods_section(const Run& run);

}  // namespace mixel::report
