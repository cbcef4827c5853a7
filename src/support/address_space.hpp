#pragma once

#include <cstddef>
#include <string>

// A limit on a process's address space, as `ulimit -v` and some clusters' schedulers set it. It counts memory
// that is only reserved, so it is reached long before the same amount is in use.
namespace mixel::support {

/// Whether that many MiB could be allocated now.
bool has_room_for(std::size_t mib);

/// A sentence that names the limit, with a space before it. It is empty if there is no limit.
std::string address_space_remark();

/// glibc reserves 64 MiB for each thread's heap. Under a limit, this makes threads share heaps instead. It
/// affects the whole process, so a program calls it before it starts threads.
void fit_heaps_to_address_space();

}  // namespace mixel::support
