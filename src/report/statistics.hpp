#pragma once

#include <string>

#include "report/run.hpp"

namespace mixel::report {

/// PREFIX_stats.json. `write` is the stage that wrote the volumes and the report; the run ends with it.
std::string statistics_json(const Run& run, const Span& write);

}  // namespace mixel::report
