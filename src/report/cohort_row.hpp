#pragma once

#include "mixel/review.hpp"

namespace mixel::report {

/// Puts the review in the scan's row of volumes.tsv, if there is one. A table without that column gains it.
/// If the saved result is no longer the one that the batch made, the row becomes pending.
void update_row(const io::BatchScan& scan, const io::Review& review);

}  // namespace mixel::report
