#pragma once

#include <chrono>
#include <cstddef>
#include <string>
#include <vector>

namespace mixel {

/// One timed piece of work. Device times are the device's own, placed on the host's clock.
struct Span {
  enum class Kind { host, kernel, transfer };

  std::string name;
  Kind kind = Kind::host;
  std::chrono::steady_clock::time_point start;
  double duration_ms = 0;
  /// The least memory traffic and the arithmetic that the work needs; 0 for host stages.
  double bytes = 0;
  double flops = 0;
};

/// What the driver tells of a built kernel; 0 where it tells nothing.
struct KernelResources {
  std::string name;
  std::size_t group_size = 0;
  std::size_t registers = 0;
  std::size_t private_bytes = 0;
  std::size_t local_bytes = 0;
  /// Estimated share of a compute unit's work-items that can be resident.
  double occupancy = 0;
};

/// Device time of the single operations (kernel launches and transfers) of a run.
struct ChunkStatistics {
  std::size_t count = 0;
  double p99_ms = 0;
  double max_ms = 0;
};

/// Where a run spent its time and memory.
struct Profile {
  /// From the volume in host memory to the results in host memory, with programs already built.
  double solve_ms = 0;
  double device_memory_mb = 0;
  /// 1 if the volume stayed on the device, else the number of slabs that it streamed through in.
  std::size_t slabs = 1;
  ChunkStatistics chunks;
  std::vector<Span> spans;
  std::vector<KernelResources> kernels;
};

}  // namespace mixel
