#include "compute/device.hpp"

#include <algorithm>

namespace mixel::compute {

Device::Device(device::Session* session, const Variants& variants) : session_(session), variants_(variants) {
  if (session == nullptr) return;
  arena_.emplace(*session);
  const DeviceInfo& info = session->info();
  if (variants_.group_size == 0)
    variants_.group_size =
        info.type == DeviceInfo::Type::cpu ? 1 : std::min<std::size_t>(256, info.max_group_size);
}

void Device::prepare(const Program& program) {
  if (!is_reference()) kernels_of(program);
}

KernelSet& Device::kernels_of(const Program& program) {
  if (const auto built = programs_.find(&program); built != programs_.end()) return built->second;
  KernelSet kernels = device::in_fitting_groups(variants_.group_size, [&](std::size_t fitting) {
    return KernelSet(*session_, program.source(fitting), fitting, program.kernels);
  });
  return programs_.emplace(&program, std::move(kernels)).first->second;
}

const KernelResources& Device::resources_of(const device::Kernel& kernel, std::size_t group_size) {
  const auto [entry, is_new] = resources_.try_emplace(&kernel.state());
  if (is_new) entry->second = kernel.resources(group_size);
  return entry->second;
}

}  // namespace mixel::compute
