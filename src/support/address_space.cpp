#include "support/address_space.hpp"

#include <algorithm>
#include <new>
#include <optional>

#include "support/pages.hpp"
#include "support/platform.hpp"

#ifdef __linux__
#include <malloc.h>
#include <sys/resource.h>
#endif

namespace mixel::support {
namespace {

std::optional<std::size_t> address_space_limit_mib() {
#ifdef __linux__
  if (rlimit limit{}; getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY)
    return limit.rlim_cur >> 20;
#endif
  return std::nullopt;
}

}  // namespace

bool has_room_for(std::size_t mib) try {
  return allocate_pages(mib << 20) != nullptr;
} catch (const std::bad_alloc&) {
  return false;
}

std::string address_space_remark() {
  const auto limit = address_space_limit_mib();
  if (!limit) return {};
  return " This process may use only " + std::to_string(*limit) +
         " MiB of address space, so raise that limit (ulimit -v).";
}

void fit_heaps_to_address_space() {
#ifdef __GLIBC__
  // The heaps then reserve a sixteenth of the limit at most.
  constexpr std::size_t mib_for_each_heap = 1024;
  if (const auto limit = address_space_limit_mib())
    mallopt(M_ARENA_MAX,
            static_cast<int>(std::clamp<std::size_t>(*limit / mib_for_each_heap, 1, 2 * usable_cores())));
#endif
}

}  // namespace mixel::support
