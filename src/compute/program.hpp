#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "compute/arguments.hpp"
#include "device/session.hpp"

namespace mixel::compute {

/// A kernel's name, and the size of each argument after its range of blocks.
struct Signature {
  /// These stand for the arguments that are no values.
  static constexpr std::size_t image = 0;
  static constexpr std::size_t texture = 1;

  std::string_view name;
  std::vector<std::size_t> argument_bytes;
};

template <class... Arguments>
Signature kernel(std::string_view name) {
  return {name,
          {(std::is_same_v<Arguments, DeviceImage>      ? Signature::image
            : std::is_same_v<Arguments, device::Buffer> ? Signature::texture
                                                        : sizeof(Arguments))...}};
}

/// Kernels that have one shape on a CPU and one on other devices. On a CPU a group is a single work-item,
/// which holds vectors of `cpu_lanes`. Elsewhere it is up to 256 work-items, which hold scalars.
struct Program {
  /// Under cl_kernels/. They follow vectors.cl and groups.cl.
  std::vector<std::string> files;
  int cpu_lanes = 1;
  std::vector<Signature> kernels;

  device::ProgramSource source(std::size_t group_size) const;
};

/// The kernels of one source, built for a device.
class KernelSet {
 public:
  /// It launches each kernel once on no blocks. Some drivers compile at the first launch, which must not fall
  /// in a timed chunk. Throws GroupTooLarge.
  KernelSet(device::Session& session, const device::ProgramSource& source, std::size_t work_items,
            const std::vector<Signature>& signatures, const device::Buffer& texture = {});

  device::Kernel& operator[](std::string_view name) { return kernels_.at(name); }

  std::size_t group_size;

 private:
  std::map<std::string_view, device::Kernel> kernels_;
};

}  // namespace mixel::compute
