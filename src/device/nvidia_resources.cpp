#include "device/nvidia_resources.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <string_view>

namespace mixel::device {
namespace {

struct Multiprocessor {
  unsigned first_capability;
  std::size_t threads;
  std::size_t groups;
  std::size_t registers;
  std::size_t local_kib;
};

constexpr std::array<Multiprocessor, 9> multiprocessors = {{
    {20, 1536, 8, 32768, 48},
    {30, 2048, 16, 65536, 48},
    {50, 2048, 32, 65536, 64},
    {70, 2048, 32, 65536, 96},
    {75, 1024, 16, 65536, 64},
    {80, 2048, 32, 65536, 164},
    {86, 1536, 16, 65536, 100},
    {90, 2048, 32, 65536, 228},
    {110, 1536, 24, 65536, 100},
}};

std::size_t rounded_up(std::size_t value, std::size_t step) { return (value + step - 1) / step * step; }

}  // namespace

std::size_t nvidia_registers(const std::string& build_log, const std::string& kernel) {
  constexpr std::string_view marker = "Used ";
  const std::size_t used = build_log.find(marker, build_log.find("entry function '" + kernel + "'"));
  if (used == std::string::npos) return 0;
  std::size_t registers = 0;
  std::from_chars(build_log.data() + used + marker.size(), build_log.data() + build_log.size(), registers);
  return registers;
}

double nvidia_occupancy(unsigned capability, const KernelResources& kernel) {
  if (kernel.registers == 0 || kernel.group_size == 0) return 0;
  Multiprocessor limits = multiprocessors.front();
  for (const Multiprocessor& known : multiprocessors) {
    if (known.first_capability <= capability) limits = known;
  }
  const std::size_t threads = rounded_up(kernel.group_size, 32);
  const std::size_t registers = threads * rounded_up(kernel.registers, capability < 30 ? 2 : 8);
  const std::size_t groups =
      std::min({limits.groups, limits.threads / threads, limits.registers / registers,
                1024 * limits.local_kib / std::max<std::size_t>(kernel.local_bytes, 1)});
  return static_cast<double>(groups * threads) / static_cast<double>(limits.threads);
}

}  // namespace mixel::device
