#pragma once

#include <span>
#include <vector>

#include "study/engine_pool.hpp"
#include "study/ledger.hpp"
#include "study/recipe.hpp"

namespace mixel::study {

/// Reads, segments and writes one scan, or all the visits that are fitted jointly, and records how it went.
///
/// A bad scan is returned as failed, with its other visits. A DeviceError or OutputError is no fault of the
/// scan: it is recorded as pending and the error is thrown on, as is Cancelled.
std::vector<io::CohortScan> run_scans(std::span<const Scan> scans, const Recipe& recipe, const Ledger& ledger,
                                      EnginePool& engines, const Listener& listener,
                                      const CancelToken& cancel);

}  // namespace mixel::study
