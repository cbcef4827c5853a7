#include "stages/change/difference.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "ops/blur.hpp"
#include "ops/kernels.hpp"
#include "ops/shrink.hpp"
#include "stages/change/visit_view.hpp"
#include "support/pages.hpp"

namespace mixel::stages {
namespace {

std::array<std::uint8_t, 256> marks_of_codes() {
  std::array<std::uint8_t, 256> marks{};
  marks.fill(Difference::tissue);
  for (const int fluid : {0, 4, 5, 14, 15, 24, 43, 44}) marks[fluid] = 0;
  for (const int white : {2, 7, 16, 28, 41, 46, 60, int{lesion_code}}) marks[white] |= Difference::white_once;
  return marks;
}

/// The page faults are taken in parallel, and not inside the download.
std::shared_ptr<float[]> floats_on_host(Queue& queue, const DeviceImage& image) {
  const std::shared_ptr<float[]> floats = support::allocate_array<float>(image.grid.voxels());
  support::touch({reinterpret_cast<std::byte*>(floats.get()), image.bytes()}, queue.workers());
  queue.download(image, floats.get(), {0, image.planes()});
  return floats;
}

/// A cell of healthy white matter.
struct WhiteCell {
  /// In the coarse grid that local levels are taken on.
  image::Point place;
  float mean;
  float difference;
};

/// Local means of a value over cells of white matter, within about 12 mm.
class LocalLevel {
 public:
  /// `value_of` gives NaN for a cell that is not to count. Far from any, the level is `usual`.
  template <class ValueOf>
  LocalLevel(Queue& queue, const Grid& coarse, const std::vector<WhiteCell>& cells, float usual,
             ValueOf value_of)
      : between_(coarse) {
    std::array sums{image::Volume{coarse, std::vector<float>(coarse.voxels())},
                    image::Volume{coarse, std::vector<float>(coarse.voxels())}};
    for (const WhiteCell& cell : cells) {
      const float value = value_of(cell);
      if (std::isnan(value)) continue;
      const Eigen::Array4i at = (cell.place + 0.5F).cast<int>();
      const std::size_t i = (at[2] * coarse.size[1] + at[1]) * coarse.size[0] + at[0];
      sums[0].values[i] += value;
      ++sums[1].values[i];
    }
    constexpr double variance = 120;
    for (image::Volume& sum : sums)
      sum = ops::download(queue, ops::blur_by(queue, ops::upload(sum), {variance, variance, variance}));
    // This is the weight of `usual`, in cells.
    constexpr float imagined = 0.1F;
    levels_ = std::move(sums[0].values);
    std::ranges::transform(levels_, sums[1].values, levels_.begin(), [=](float sum, float count) {
      return (sum + imagined * usual) / (count + imagined);
    });
  }

  float at(const image::Point& place) const { return between_.read(levels_.data(), place); }

 private:
  image::Trilinear between_;
  std::vector<float> levels_;
};

template <class ValueOf>
float median_of(const std::vector<WhiteCell>& cells, ValueOf value_of) {
  std::vector<float> values(cells.size());
  std::ranges::transform(cells, values.begin(), value_of);
  return image::quantile(std::move(values), 0.5);
}

/// Calls `visit(index, cell)` for each cell, with the planes in parallel.
template <class Visitor>
void for_each_cell(const Grid& cells, const support::Workers& workers, Visitor visit) {
  workers.for_each(cells.size[2], [&](std::size_t z) {
    for (std::size_t y = 0, i = z * cells.size[0] * cells.size[1]; y < cells.size[1]; ++y) {
      for (std::size_t x = 0; x < cells.size[0]; ++x) visit(i++, std::array{x, y, z});
    }
  });
}

}  // namespace

RegisteredPair::RegisteredPair(Queue& queue, const registration::Group& pair, Contrast of_images)
    : contrast(of_images),
      cells(pair.mean().grid),
      to_visits{pair.members()[0].to_scan * image::voxel_to_world(cells),
                pair.members()[1].to_scan * image::voxel_to_world(cells)},
      field(queue.download<registration::NodeValue>(pair.members()[1].field)),
      residuals(floats_on_host(queue, pair.residuals(1))),
      mean(floats_on_host(queue, pair.mean())) {}

Difference::Difference(const RegisteredPair& pair, const Result& earlier, const Result& later,
                       const support::Workers& workers)
    : cells(pair.cells),
      marks(cells.voxels()),
      gained(pair.residuals.get(), cells.voxels()),
      mean(pair.mean.get(), cells.voxels()) {
  // The blurs below are of a few thousand cells, which the references do on the host.
  compute::Device host(nullptr);
  Queue queue(host, workers);
  const std::array<std::uint8_t, 256> of_code = marks_of_codes();
  const VisitView before(earlier.grid, pair.to_visits[0]);
  const VisitView after(later.grid, pair.to_visits[1]);
  for_each_cell(cells, workers, [&](std::size_t i, const std::array<std::size_t, 3>& cell) {
    gained[i] *= 2;
    if (!std::isfinite(gained[i])) return;
    const auto then = before.index_of(image::point_of(cell));
    const auto now = after.index_of(image::point_of(cell));
    if (!then || !now) return;
    const int a = earlier.anatomy->labels[*then];
    const int b = later.anatomy->labels[*now];
    if ((of_code[a] & of_code[b]) == 0) return;
    marks[i] = of_code[a] | of_code[b] | ((of_code[a] & of_code[b] & white_once) != 0 ? white_twice : 0) |
               (a == lesion_code ? lesion_before : 0) | (b == lesion_code ? lesion_after : 0);
  });

  const Grid coarse = ops::shrunk_grid(cells, 9);
  const image::PointMap to_coarse(image::voxel_map(cells, coarse));
  std::vector<WhiteCell> white;
  // A prime, so that the sample does not follow the rows.
  for (std::size_t i = 0, width = cells.size[0], height = cells.size[1]; i < marks.size(); i += 11) {
    if (marks[i] == (tissue | white_once | white_twice))
      white.push_back(
          {to_coarse(image::point_of(std::array{i % width, i / width % height, i / width / height})), mean[i],
           gained[i]});
  }
  const float usual = median_of(white, [](const WhiteCell& cell) { return cell.mean; });
  const LocalLevel level(queue, coarse, white, usual, [](const WhiteCell& cell) { return cell.mean; });
  // What shading is left is a smooth difference. Each round leaves out the cells that stand out from the
  // last.
  const float overall = median_of(white, [](const WhiteCell& cell) { return cell.difference; });
  std::optional<LocalLevel> offset;
  const auto miss = [&](const WhiteCell& cell) {
    return std::abs(cell.difference - (offset ? offset->at(cell.place) : overall));
  };
  constexpr float deviations_in_median = 1.4826F;
  for (int round = 0; round < 2; ++round) {
    const float limit = 2.5F * deviations_in_median * median_of(white, miss);
    offset = LocalLevel(queue, coarse, white, overall, [&](const WhiteCell& cell) {
      return miss(cell) <= limit ? cell.difference : image::unknown;
    });
  }
  noise = deviations_in_median * median_of(white, miss) / usual;

  constexpr float healthy_margin = 0.05F;
  const float towards_lesion = pair.contrast == Contrast::t1 ? -1 : 1;
  for_each_cell(cells, workers, [&](std::size_t i, const std::array<std::size_t, 3>& cell) {
    const float difference = std::exchange(gained[i], 0);
    if (marks[i] == 0) return;
    const image::Point place = to_coarse(image::point_of(cell));
    const float half = (difference - offset->at(place)) / 2;
    const float unit = level.at(place);
    const auto excess = [&](float value) {
      return std::max(towards_lesion * (value / unit - 1), -healthy_margin);
    };
    gained[i] = excess(mean[i] + half) - excess(mean[i] - half);
  });
}

}  // namespace mixel::stages
