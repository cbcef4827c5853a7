#pragma once

#include <cstdint>

namespace mixel::io::reader {

/// Bounds the next task by the bytes that it has reason to handle, since a damaged length can make a parser
/// allocate gigabytes or loop for ever. A larger allocation throws, and too much CPU time ends the process.
void limit_task(std::uint64_t bytes);

}  // namespace mixel::io::reader
