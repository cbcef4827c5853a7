#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "mixel/profile.hpp"

// The cache-aware roofline of Ilic, Pratas and Sousa (2014). A GB is 10^9 bytes.
namespace mixel::roofline {

struct Bandwidth {
  std::size_t working_set_bytes = 0;
  double gb_per_s = 0;
};

struct MemoryRoof {
  std::string name;
  /// The largest working set measured at this level.
  std::size_t working_set_bytes = 0;
  double gb_per_s = 0;
};

/// What a device was measured to reach.
struct Roofs {
  /// The caches, fastest first, and then device memory.
  std::vector<MemoryRoof> memory;
  double local_gb_per_s = 0;
  double single_gflops = 0;
  /// 0 on a device without doubles.
  double double_gflops = 0;
  /// Of square matrices of side `sgemm_size`, no larger than the chunk budget allows.
  double sgemm_gflops = 0;
  std::size_t sgemm_size = 0;
  /// To launch an empty kernel and wait for it.
  double launch_latency_us = 0;
  /// The measurements that `memory` is drawn from.
  std::vector<Bandwidth> bandwidths;
  /// Of the benchmarks' own operations.
  ChunkStatistics chunks;
};

/// A kernel's totals over a run, and its place under the roofs.
struct KernelPoint {
  std::string name;
  std::size_t launches = 0;
  double time_ms = 0;
  double bytes = 0;
  double flops = 0;
  /// The bytes of one pass over the data.
  double working_set_bytes = 0;
  /// The name of the roof that binds it, and how much of that roof it reaches.
  std::string roof;
  double share_of_roof = 0;

  double gb_per_s() const { return bytes / time_ms / 1e6; }
  double gflops() const { return flops / time_ms / 1e6; }
};

struct Roofline {
  Roofs roofs;
  /// The longest first.
  std::vector<KernelPoint> kernels;
};

inline constexpr const char* single_peak_name = "single-precision peak";

/// The plateaus among bandwidths that are sorted by working set. The last is taken to be past every cache.
std::vector<MemoryRoof> memory_roofs(const std::vector<Bandwidth>& bandwidths);

/// Places each kernel of a run that declares bytes or flops.
std::vector<KernelPoint> place_kernels(const Roofs& roofs, const Profile& profile);

/// Such as "32 KiB".
std::string size_text(double bytes);

}  // namespace mixel::roofline
