#include "registration/device_work.hpp"

#include <algorithm>
#include <cstdint>
#include <string>

#include "compute/reduction.hpp"
#include "device/scheduler.hpp"

namespace mixel::registration {
namespace {

/// The affine and the deformation never run at once, so they share buffers.
enum class Slot {
  field,
  composed,
  forces,
  blurred,
  offsets,
  compared,
  fixed,
  moving,
  count,
  volume = field,
  features = composed,
  terms = forces,
  products = blurred,
  places = offsets
};

using Int4 = std::array<std::int32_t, 4>;
using Float4 = std::array<float, 4>;

compute::PerSlot<Slot, std::size_t> buffer_sizes() {
  compute::PerSlot<Slot, std::size_t> bytes{};
  bytes.fill(most_lattice_cells * sizeof(Float4));
  bytes[Slot::compared] /= 2;
  bytes[Slot::fixed] = bytes[Slot::moving] = most_lattice_cells * sizeof(float);
  bytes[Slot::terms] = most_points * TERMS * sizeof(float);
  static_assert(most_volume_cells <= 4 * most_lattice_cells &&
                most_points * FEATURES <= 4 * most_lattice_cells);
  return bytes;
}

Int4 size_of(const Grid& grid) { return {int(grid.size[0]), int(grid.size[1]), int(grid.size[2]), 2}; }

/// The least that a kernel moves and computes for a point or a cell; a multiply-add counts as two.
struct ItemCost {
  double bytes;
  double flops;
};

class DeviceRegistration final : public Work {
 public:
  DeviceRegistration(Kernels& kernels, const support::Workers& workers)
      : kernels_(kernels), on_(kernels.workspace), scheduler_(kernels.session, workers.cancel) {
    kernels.workspace.reserve(buffer_sizes(), workers);
  }

  void set_points(const Points& points, const image::Volume& volume) override {
    upload(Slot::places, points.places);
    upload(Slot::features, points.features);
    upload(Slot::volume, volume.values);
    scheduler_.finish();
    points_ = static_cast<std::int32_t>(points.places.size());
    size_ = size_of(volume.grid);
  }

  Products products(const image::Affine& point_to_cell) override {
    std::array<Float4, 3> rows{};
    for (int k = 0; k < MOTION_TERMS; ++k)
      rows[k / 4][k % 4] = static_cast<float>(point_to_cell(k / 4, k % 4));
    const std::uint32_t blocks = (points_ + POINTS_PER_BLOCK - 1) / POINTS_PER_BLOCK;
    run(kernels_.sample_points.bind(on_[Slot::places], on_[Slot::features], points_, on_[Slot::volume], size_,
                                    rows[0], rows[1], rows[2], on_[Slot::terms]),
        blocks, POINTS_PER_BLOCK, {52 + 4 * TERMS, 110});
    run(kernels_.sum_products.bind(on_[Slot::terms], on_[Slot::products]), blocks, POINTS_PER_BLOCK,
        {4 * TERMS, 2 * TERMS * TERMS});
    return compute::ordered_totals(scheduler_, on_[Slot::products], blocks, TERMS * TERMS);
  }

  void deform(const ImagePair& images, int rounds, std::vector<image::Point>& field) override {
    size_ = size_of(images.fixed.grid);
    upload(Slot::fixed, images.fixed.values);
    upload(Slot::moving, images.moving.values);
    upload(Slot::composed, field);
    for (int round = 0;; ++round) {
      on_rows(kernels_.compare_warped, {48, 70}, on_[Slot::composed], on_[Slot::fixed], on_[Slot::moving],
              on_[Slot::field], on_[Slot::compared]);
      if (round == rounds) break;
      if (round % rounds_per_offset == 0) {
        on_rows(kernels_.weigh_differences, {24, 2}, on_[Slot::compared], on_[Slot::forces]);
        blur_forces(offset_window, Slot::offsets);
      }
      on_rows(kernels_.find_forces, {40, 20}, on_[Slot::compared], on_[Slot::offsets], on_[Slot::forces]);
      blur_forces(step_window, Slot::blurred);
      on_rows(kernels_.compose_steps, {48, 90}, on_[Slot::blurred], on_[Slot::field], on_[Slot::composed]);
    }
    scheduler_.read(on_[Slot::field], 0, field.data(), field.size() * sizeof(image::Point));
    scheduler_.finish();
  }

  void describe(Profile& profile) override {
    const std::vector<Span> spans = scheduler_.take_spans();
    profile.spans.insert(profile.spans.end(), spans.begin(), spans.end());
    for (const auto* kernel :
         {&kernels_.sample_points, &kernels_.sum_products, &kernels_.compare_warped,
          &kernels_.weigh_differences, &kernels_.find_forces, &kernels_.blur_axis, &kernels_.compose_steps}) {
      profile.kernels.push_back(kernel->resources(kernels_.group_size));
    }
  }

 private:
  template <class T>
  void upload(Slot slot, const std::vector<T>& values) {
    scheduler_.write(on_[slot], 0, values.data(), values.size() * sizeof(T));
  }

  void run(device::Kernel& kernel, std::uint32_t blocks, int items_per_block, const ItemCost& cost) {
    scheduler_.run(kernel, {.end_block = blocks,
                            .group_size = kernels_.group_size,
                            .bytes_per_block = cost.bytes * items_per_block,
                            .flops_per_block = cost.flops * items_per_block});
  }

  template <class... Arguments>
  void on_rows(device::Kernel& kernel, const ItemCost& cost, const Arguments&... arguments) {
    run(kernel.bind(size_, arguments...), size_[1] * size_[2], size_[0], cost);
  }

  void blur_forces(const BlurWeights& weights, Slot result) {
    constexpr ItemCost cost{32, 40};
    on_rows(kernels_.blur_axis, cost, std::int32_t{1}, weights, on_[Slot::forces], on_[Slot::blurred]);
    on_rows(kernels_.blur_axis, cost, size_[0], weights, on_[Slot::blurred], on_[Slot::forces]);
    on_rows(kernels_.blur_axis, cost, size_[0] * size_[1], weights, on_[Slot::forces], on_[result]);
  }

  Kernels& kernels_;
  const compute::Workspace& on_;
  std::int32_t points_ = 0;
  /// Of the volume or the lattice.
  Int4 size_{};
  device::Scheduler scheduler_;
};

}  // namespace

device::ProgramSource program_source(std::size_t group_size) {
  return {.files = {"register/parameters.h", "register/cells.cl", "register/affine.cl", "register/deform.cl"},
          .defines = {{"GROUP", std::to_string(group_size)}}};
}

Kernels::Kernels(device::Session& device_session, std::size_t work_items)
    : session(device_session), group_size(work_items), workspace(device_session) {
  // A CPU gives a whole row to one work-item. A lattice's row is about as long as a GPU's group.
  const DeviceInfo& info = session.info();
  if (group_size == 0)
    group_size = info.type == DeviceInfo::Type::cpu ? 1 : std::min<std::size_t>(64, info.max_group_size);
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
  sample_points = warm("sample_points", any, any, one, any, four, four, four, four, any);
  sum_products = warm("sum_products", any, any);
  compare_warped = warm("compare_warped", four, any, any, any, any, any);
  weigh_differences = warm("weigh_differences", four, any, any);
  find_forces = warm("find_forces", four, any, any, any);
  blur_axis = warm("blur_axis", four, one, four, any, any);
  compose_steps = warm("compose_steps", four, any, any, any);
  scheduler.finish();
}

bool has_room(const Kernels& kernels) { return kernels.workspace.fits(buffer_sizes()); }

std::unique_ptr<Work> device_work(Kernels& kernels, const support::Workers& workers) {
  return std::make_unique<DeviceRegistration>(kernels, workers);
}

}  // namespace mixel::registration
