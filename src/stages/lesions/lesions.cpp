#include "stages/lesions/lesions.hpp"

#include <algorithm>

#include "model/unpack.hpp"
#include "ops/parts.hpp"
#include "stages/kernels.hpp"
#include "stages/lesions/inventory.hpp"
#include "stages/lesions/marks.hpp"

namespace mixel::stages {

DescribedLesions describe_lesions(const model::Brain& brain, const model::Packed<std::uint8_t>& shares,
                                  std::vector<std::uint8_t> mask) {
  const model::Layout& layout = *brain.layout;
  std::vector<std::uint32_t> mostly_lesion(shares.strips());
  for (std::size_t s = 0; s < shares.strips(); ++s) {
    const std::uint8_t* const strip = shares.strip(s);
    std::uint8_t any = 0;
    for (int lane = 0; lane < STRIP; ++lane) any |= strip[lane];
    for (int lane = 0; lane < STRIP && any != 0; ++lane)
      mostly_lesion[s] |= std::uint32_t{strip[lane] > model::whole_part / 2} << lane;
  }
  ops::Part runs = runs_in_strips(layout, mostly_lesion);
  const int left = layout.left;
  for (model::Run& run : runs) {
    run = {.first = run.first + left,
           .end = run.end + left,
           .y = run.y + layout.axes[1].first,
           .z = run.z + layout.axes[2].first};
    std::fill_n(&mask[run.index(run.first, layout.grid)], run.end - run.first, 1);
  }
  std::vector<ops::Part> parts = ops::parts_of(runs, layout.grid, ops::Touching::by_corners);
  std::ranges::stable_sort(parts, std::greater(), ops::voxels_in);
  return {{std::move(mask),
           model::part_map(brain, shares, 0),
           layout.grid.voxel_ml() * static_cast<double>(ops::voxels_in(runs)),
           parts.size(),
           {},
           measure_lesions(parts, layout.grid)},
          std::move(parts)};
}

model::BitMask given_in_mask(Queue& queue, const DeviceImage& given, model::BitMask mask) {
  const ops::Mask lesions = ops::upload(std::move(mask));
  ops::narrow(queue, lesions, given, ops::Test::above(0.5F));
  return ops::download(queue, lesions);
}

DeviceImage shares_of_given(const ops::Strips& strips, const model::BitMask& lesions) {
  const model::Layout& layout = *strips.layout;
  DeviceImage image = strips.packed(ScalarType::uint8, 1);
  const auto shares = ops::packed_values<std::uint8_t>(image);
  for (const model::Run& run : lesions.runs()) {
    for (int x = run.first; x < run.end; ++x)
      shares.strip(layout.strip_of(x, run.y, run.z))[x % STRIP] = model::whole_part;
  }
  return image;
}

void add_lesions_to_white(Result& result) {
  const Lesions& lesions = result.lesions.value();
  const auto with_lesions = [shares = lesions.probability](const VoxelMap& map) {
    return VoxelMap(map.size(), [shares, map](std::size_t first, std::size_t count, float* out) {
      std::vector<float> added(count);
      shares.read(first, count, added.data());
      map.read(first, count, out);
      std::transform(out, out + count, added.begin(), out, std::plus());
    });
  };
  result.fractions.back() = with_lesions(result.fractions.back());
  if (!result.posteriors.empty()) result.posteriors.back() = with_lesions(result.posteriors.back());
  for (std::size_t i = 0; i < lesions.mask.size(); ++i) {
    if (lesions.mask[i] != 0) result.labels[i] = result.classes.size();
  }
  result.classes.back().volume_ml += lesions.volume_ml;
}

}  // namespace mixel::stages
