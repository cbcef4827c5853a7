#pragma once

#include "study/engine_pool.hpp"
#include "study/ledger.hpp"
#include "study/recipe.hpp"

namespace mixel::study {

/// Reads, segments and writes one scan, and records how it went. It may be killed at any moment: the record
/// says "done" only while all the files are in place.
///
/// A bad scan is returned as failed. A DeviceError or OutputError is no fault of the scan: it is recorded as
/// pending and the error is thrown on, as is Cancelled.
io::CohortScan run_scan(const Scan& scan, const Recipe& recipe, const Ledger& ledger, EnginePool& engines,
                        const Listener& listener, const CancelToken& cancel);

}  // namespace mixel::study
