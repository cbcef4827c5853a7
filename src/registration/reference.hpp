#pragma once

#include <memory>

#include "mixel/cancel.hpp"
#include "registration/work.hpp"

namespace mixel::registration {

/// The passes in plain double-precision C++, on one thread: the specification of cl_kernels/register/.
std::unique_ptr<Work> reference_work(const CancelToken& cancel);

}  // namespace mixel::registration
