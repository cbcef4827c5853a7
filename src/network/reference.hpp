#pragma once

#include <memory>

#include "network/work.hpp"
#include "support/workers.hpp"

namespace mixel::network {

/// Plain loops on the host. `workers` must outlive it.
std::unique_ptr<Work> reference_work(const support::Workers& workers);

}  // namespace mixel::network
