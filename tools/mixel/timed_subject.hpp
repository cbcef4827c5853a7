#pragma once

#include "mixel/settings.hpp"

namespace mixel::cli {

/// For the commands that run one job many times. Without an atlas the mask is found once, here, and counts as
/// input. It prints the warnings.
io::Subject load_timed_subject(const io::Settings& settings, const CancelToken& cancel);

}  // namespace mixel::cli
