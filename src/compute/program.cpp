#include "compute/program.hpp"

#include "device/scheduler.hpp"

namespace mixel::compute {

device::ProgramSource Program::source(std::size_t group_size) const {
  device::ProgramSource joined{.files = {"vectors.cl", "groups.cl"},
                               .defines = {{"GROUP", std::to_string(group_size)},
                                           {"LANES", std::to_string(group_size == 1 ? cpu_lanes : 1)}}};
  joined.files.insert(joined.files.end(), files.begin(), files.end());
  return joined;
}

KernelSet::KernelSet(device::Session& session, const device::ProgramSource& source, std::size_t work_items,
                     const std::vector<Signature>& signatures, const device::Buffer& texture)
    : group_size(work_items) {
  const device::Program program = session.build(source);
  const Float16 zeros{};
  const device::Buffer any = session.allocate(sizeof zeros);
  device::Scheduler scheduler(session);
  for (const auto& [name, argument_bytes] : signatures) {
    device::Kernel& built = kernels_[name] = program.kernel(std::string(name));
    for (unsigned index = 2; const std::size_t bytes : argument_bytes) {
      if (bytes > Signature::texture) {
        built.set_bytes(index++, bytes, zeros.data());
      } else {
        built.set(index++, bytes == Signature::image ? any : texture);
      }
    }
    scheduler.warm_up(built, group_size);
  }
  scheduler.finish();
}

}  // namespace mixel::compute
