#include "ops/mask.hpp"

#include "ops/kernels.hpp"

namespace mixel::ops {
namespace {

void test_plainly(const Mask& mask, const ImageView& scan, const Test& test, bool narrows,
                  const DeviceImage& dropped) {
  const auto& box = mask.words.grid.size;
  const auto& size = scan.grid.size;
  scan.visit([&](const auto* voxels) {
    for (std::size_t i = 0; std::uint16_t & word : mask.words.values<std::uint16_t>()) {
      const std::size_t row =
          (mask.first[2] + i / box[0] / box[1]) * size[1] + mask.first[1] + i / box[0] % box[1];
      const std::size_t left = mask.first[0] + i++ % box[0] * STRIP;
      const unsigned before = std::exchange(word, 0);
      for (std::size_t lane = 0; lane < STRIP && left + lane < size[0]; ++lane) {
        if (narrows && (before >> lane & 1) == 0) continue;
        const auto value = static_cast<float>(voxels[row * size[0] + left + lane]);
        const bool passes = (value >= test.low && value <= test.high) != test.inverted;
        if (passes) word |= 1U << lane;
        if (!passes && dropped) ++dropped.values<std::uint32_t>()[0];
      }
    }
  });
}

void test_voxels(Queue& queue, const Mask& mask, const DeviceImage& scan, const Test& test, bool narrows,
                 const DeviceImage& dropped) {
  if (queue.is_reference()) return test_plainly(mask, scan.view(), test, narrows, dropped);
  const Grid& box = mask.words.grid;
  const compute::Reach mask_planes = compute::reach_of_items(FLAGS_PER_BLOCK, box.size[0] * box.size[1]);
  const compute::Reach scan_planes = [&](compute::Range blocks) {
    const compute::Range own = mask_planes(blocks);
    return compute::Range{mask.first[2] + own.first, mask.first[2] + own.end};
  };
  constexpr double voxels = FLAGS_PER_BLOCK * STRIP;
  queue.run(
      program(), "test_voxels",
      {compute::divided_up(box.voxels(), FLAGS_PER_BLOCK), (voxel_bytes(scan) + 0.125) * voxels, 2 * voxels},
      stored_size(scan), compute::Int4{mask.first[0], mask.first[1], mask.first[2], narrows ? 1 : 0},
      compute::Int4{int(box.size[0]), int(box.size[1]), int(box.voxels()), int(bool(dropped))},
      compute::Float4{test.low, test.high, test.inverted ? 1.0F : 0.0F}, scan_planes,
      reads(scan, scan_planes), mask_planes, writes(mask.words, mask_planes), writes(dropped));
}

}  // namespace

Mask mask_of(Queue& queue, const DeviceImage& scan, const Test& test) {
  const auto& size = scan.grid.size;
  Mask mask{scan.grid,
            {},
            DeviceImage(Grid{{compute::divided_up(size[0], STRIP), size[1], size[2]}}, ScalarType::uint16)};
  test_voxels(queue, mask, scan, test, false, {});
  return mask;
}

void narrow(Queue& queue, const Mask& mask, const DeviceImage& scan, const Test& test,
            const DeviceImage& dropped) {
  test_voxels(queue, mask, scan, test, true, dropped);
}

Mask upload(model::BitMask mask) {
  const Grid box{{std::size_t(mask.size[0]), std::size_t(mask.size[1]), std::size_t(mask.size[2])}};
  return {mask.grid, mask.first, compute::image_of(box, std::move(mask.words))};
}

model::BitMask download(Queue& queue, const Mask& mask) {
  const compute::Int4 box = compute::size_of(mask.words.grid);
  return {mask.grid, mask.first, {box[0], box[1], box[2]}, queue.download<std::uint16_t>(mask.words)};
}

}  // namespace mixel::ops
