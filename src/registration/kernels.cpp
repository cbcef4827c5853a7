#include "registration/kernels.hpp"

#include <algorithm>
#include <string>

#include "device/scheduler.hpp"

namespace mixel::registration {

device::ProgramSource program_source(std::size_t group_size) {
  device::ProgramSource source{
      .files = {"vectors.cl", "register/parameters.h"},
      .defines = {{"GROUP", std::to_string(group_size)}, {"LANES", group_size == 1 ? "8" : "1"}}};
  for (const char* name : {"cells", "affine", "displace", "deform", "warp"})
    source.files.push_back(std::string("register/") + name + ".cl");
  return source;
}

Kernels::Kernels(device::Session& device_session, std::size_t work_items)
    : session(device_session), workspace(device_session) {
  const DeviceInfo& info = session.info();
  if (work_items == 0) {
    work_items =
        info.type == DeviceInfo::Type::cpu ? 1 : std::min<std::size_t>(ITEMS_PER_BLOCK, info.max_group_size);
  }
  device::in_fitting_groups(work_items, [this](std::size_t fitting) { build(fitting); });
}

void Kernels::build(std::size_t work_items) {
  group_size = work_items;
  const device::Program program = session.build(program_source(group_size));
  const device::Buffer any = session.allocate(sizeof(Features));
  const Int4 four{};
  const std::int32_t one = 0;
  device::Scheduler scheduler(session);
  // Some drivers compile a kernel at its first launch, which must not fall in a timed chunk.
  const auto warm = [&](const char* name, const auto&... arguments) {
    device::Kernel kernel = program.kernel(name);
    scheduler.warm_up(kernel.bind(arguments...), group_size);
    return kernel;
  };
  sum_products = warm("sum_products", four, one, any);
  total_products = warm("total_products", one, any);
  start_field = warm("start_field", four, any, four, any, four, four, four, four);
  advance_field = warm("advance_field", four, any, one, four);
  pool_differences = warm("pool_differences", four, any, four);
  find_offsets = warm("find_offsets", four, any, four);
  pool_forces = warm("pool_forces", four, any, four);
  store_field = warm("store_field", four, any, one, one, one, any);
  warp_maps = warm("warp_maps", any, four, four, four, four, any, one, one, four, four, four, any, four, four,
                   four, four, any);
  scheduler.finish();
}

std::vector<KernelResources> Kernels::resources() const {
  std::vector<KernelResources> all;
  for (const auto* kernel : {&sum_products, &total_products, &start_field, &advance_field, &pool_differences,
                             &find_offsets, &pool_forces, &store_field, &warp_maps}) {
    all.push_back(kernel->resources(group_size));
  }
  return all;
}

}  // namespace mixel::registration
