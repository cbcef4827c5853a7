#pragma once

#include <string>

#include "report/run.hpp"

namespace mixel::report {

/// PREFIX_report.html: the page that shows whether to trust a segmentation.
std::string segmentation_page(const Run& run);

}  // namespace mixel::report
