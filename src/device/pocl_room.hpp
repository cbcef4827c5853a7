#pragma once

#include <cstddef>

#include "mixel/error.hpp"
#include "support/address_space.hpp"

// PoCL does not check its allocations, so under a limit on address space it crashes without a word.
namespace mixel::device {

/// PoCL allocates this much whenever it is asked for a program's binary, whatever that binary's size.
inline constexpr std::size_t pocl_binary_mib = 256;
/// What loading a program from a cache takes, with a margin for what other threads allocate meanwhile.
inline constexpr std::size_t pocl_loading_mib = 32;

/// Call it just before PoCL will allocate that many MiB.
inline void require_room_for_pocl(std::size_t mib) {
  if (support::has_room_for(mib)) return;
  throw DeviceError("address_space_limit", "PoCL needs another " + std::to_string(mib) +
                                               " MiB to build the kernels, and cannot get them." +
                                               support::address_space_remark());
}

}  // namespace mixel::device
