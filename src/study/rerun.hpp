#pragma once

#include <vector>

#include "study/workers.hpp"

namespace mixel::study {

/// Those that are not current. The ones that were tried in vain come last, where they hold up no others.
/// Warns of the results that they replace. Throws InputError if those are of another contrast, unless the
/// recipe may overwrite.
std::vector<Scan> scans_to_do(const std::vector<Scan>& scans, const Recipe& recipe, const Ledger& ledger,
                              const WorkOptions& options);

}  // namespace mixel::study
