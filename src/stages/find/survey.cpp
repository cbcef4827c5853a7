#include "stages/find/survey.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>
#include <span>
#include <utility>
#include <vector>

#include "image/volume.hpp"
#include "mixel/error.hpp"

namespace mixel::stages {
namespace {

using image::quantile;

constexpr std::size_t lines_across = 10;
constexpr double smallest_head_mm = 90;
constexpr double largest_view_mm = 640;
/// With its CSF. A slab of a head that just covers the brain holds more.
constexpr double largest_brain_ml = 2150;
/// Along a slanting line.
constexpr double scalp_and_skull_mm = 24;

/// Samples from one face of the image to the opposite one.
struct Line {
  std::vector<double> values;
  double step_mm = 1;
};

double extent_mm(const Grid& grid, int axis) {
  return static_cast<double>(grid.size[axis]) * grid.spacing_mm[axis];
}

/// Up to `wanted` positions spread over an axis, the same ones from either end.
std::vector<std::size_t> spread(std::size_t size, std::size_t wanted) {
  const std::size_t number = std::min(size, wanted);
  std::vector<std::size_t> positions(number);
  for (std::size_t i = 0; 2 * i < number; ++i) {
    positions[i] = (2 * i + 1) * size / (2 * number);
    positions[number - 1 - i] = size - 1 - positions[i];
  }
  return positions;
}

std::vector<Line> sample_lines(const ImageView& image) {
  const Grid& grid = image.grid;
  const std::array<std::size_t, 3> stride{1, grid.size[0], grid.size[0] * grid.size[1]};
  std::vector<Line> lines;
  for (int axis = 0; axis < 3; ++axis) {
    if (grid.size[axis] < 4) continue;
    const int u = (axis + 1) % 3;
    const int v = (axis + 2) % 3;
    const double extent = extent_mm(grid, axis);
    const auto along =
        spread(grid.size[axis], 2 * static_cast<std::size_t>(std::clamp(extent / 4, 8.0, 200.0)));
    // A thin slab has room for few lines one way, so it gets more the other way.
    const auto across = [&](int own, int other) {
      return spread(grid.size[own], lines_across * lines_across / std::min(lines_across, grid.size[other]));
    };
    for (const std::size_t a : across(u, v)) {
      for (const std::size_t b : across(v, u)) {
        Line line{std::vector<double>(along.size()), extent / static_cast<double>(along.size())};
        image.visit([&](const auto* voxels) {
          for (std::size_t i = 0; i < along.size(); ++i)
            line.values[i] = voxels[a * stride[u] + b * stride[v] + along[i] * stride[axis]];
        });
        lines.push_back(std::move(line));
      }
    }
  }
  return lines;
}

/// What most lines begin and end with, if that is one value: NaN stands for all that are not finite.
std::optional<double> constant_background(const std::vector<Line>& lines) {
  std::vector<double> ends;
  for (const Line& line : lines)
    for (const double end : {line.values.front(), line.values.back()})
      if (std::isfinite(end)) ends.push_back(end);
  std::ranges::sort(ends);
  double commonest = NAN;
  std::size_t most = 2 * lines.size() - ends.size();
  for (auto run = ends.begin(); run != ends.end();) {
    const auto next = std::upper_bound(run, ends.end(), *run);
    if (const auto length = static_cast<std::size_t>(next - run); length > most) {
      most = length;
      commonest = *run;
    }
    run = next;
  }
  return 5 * most >= 2 * lines.size() ? std::optional(commonest) : std::nullopt;
}

/// Whether a value that fills the faces lies around the subject, rather than being a noiseless tissue of it.
bool surrounds(const ImageView& image, const std::vector<Line>& lines, double value) {
  const auto& size = image.grid.size;
  int corners = 0;
  for (const std::size_t z : {std::size_t{0}, size[2] - 1})
    for (const std::size_t y : {std::size_t{0}, size[1] - 1})
      for (const std::size_t x : {std::size_t{0}, size[0] - 1})
        corners += image.visit([&](const auto* voxels) {
          return static_cast<double>(voxels[x + size[0] * (y + size[1] * z)]) == value;
        });
  if (corners < 5) return false;
  std::set<double> others;
  for (const Line& line : lines) {
    for (const double other : line.values) {
      if (std::isfinite(other) && other != value) others.insert(other);
      if (others.size() == 3) return true;
    }
  }
  return false;
}

/// The darkest point of a skull, if a profile that starts at the skin runs bright, dark, bright.
std::optional<double> skull_in(std::span<const double> profile, double step_mm) {
  std::optional<double> darkest;
  double scalp = 0;
  for (std::size_t i = 0; i + 2 < profile.size() && static_cast<double>(i) * step_mm < scalp_and_skull_mm;
       ++i) {
    const double value = profile[i];
    if (value < 0.4 * scalp && value < 0.5 * *std::ranges::max_element(profile.subspan(i + 1)))
      darkest = std::min(value, darkest.value_or(value));
    scalp = std::max(scalp, value);
  }
  return darkest;
}

struct Tally {
  /// Where lines enter the subject from the air.
  int entries = 0;
  int skulls = 0;
  /// Those of the skulls that are background, as the sulci of a tightly stripped brain are too.
  int blank_skulls = 0;
  /// What passes for a skull farther in, where there is none.
  int deep_skulls = 0;
  double longest_mm = 0;
};

/// Follows each line inwards from both ends. Intensities are above air, and the background is 0.
Tally tally_entries(std::vector<Line> lines, double skin) {
  Tally tally;
  const auto is_tissue = [skin](double value) { return value > skin; };
  for (Line& line : lines) {
    auto& values = line.values;
    const auto depth = static_cast<std::size_t>((scalp_and_skull_mm + 10) / line.step_mm) + 1;
    const auto tissue = static_cast<std::size_t>(std::ranges::count_if(values, is_tissue));
    // A line that only grazes the surface shows no layers.
    if (tissue < 2 * depth) continue;
    const auto span = std::find_if(values.rbegin(), values.rend(), is_tissue).base() -
                      std::ranges::find_if(values, is_tissue);
    tally.longest_mm = std::max(tally.longest_mm, static_cast<double>(span) * line.step_mm);
    for (int end = 0; end < 2; ++end) {
      std::ranges::reverse(values);
      const auto entry = std::ranges::find_if(values, is_tissue);
      // Where the field of view cuts through the subject there is no surface to judge.
      if (entry == values.begin()) continue;
      const std::optional<double> skull = skull_in({entry, depth}, line.step_mm);
      ++tally.entries;
      tally.skulls += skull.has_value();
      tally.blank_skulls += skull == 0;
      tally.deep_skulls +=
          skull_in({entry + static_cast<std::ptrdiff_t>(depth), depth}, line.step_mm).has_value();
    }
  }
  return tally;
}

bool shows_skull(const Tally& tally) {
  if (tally.entries < 20 || tally.deep_skulls > 0.9 * tally.skulls) return false;
  // Wide sulci pass for a skull on up to half of the lines, and face, neck and shoulders have none. So less
  // is asked of a subject that is too long to be a brain.
  const double needed = 0.65 - 0.45 * std::clamp((tally.longest_mm - 182) / 24, 0.0, 1.0);
  return tally.skulls - 0.5 * tally.blank_skulls >= needed * tally.entries;
}

bool could_hold_head(const Grid& grid) {
  std::array<double, 3> extents{extent_mm(grid, 0), extent_mm(grid, 1), extent_mm(grid, 2)};
  std::ranges::sort(extents);
  return extents[1] >= smallest_head_mm && extents[2] <= largest_view_mm;
}

/// The levels of no signal and of bright tissue.
std::pair<float, float> signal_range(const std::vector<Line>& lines, std::optional<double> background) {
  std::vector<float> measured;
  for (const Line& line : lines) {
    for (const std::size_t i : spread(line.values.size(), 12)) {
      const double value = line.values[i];
      if (std::abs(value) <= std::numeric_limits<float>::max() && value != background)
        measured.push_back(static_cast<float>(value));
    }
  }
  float air = quantile(measured, 0.005);
  // Masking removes the air. It was at the level of the background, if that is darker than all the rest.
  if (background) air = std::min(air, std::isfinite(*background) ? static_cast<float>(*background) : 0);
  // The subject may fill little of the view, so most of the air is left out first.
  const float lit = air + (quantile(measured, 0.98) - air) / 8;
  std::erase_if(measured, [lit](float value) { return value < lit; });
  return {air, quantile(std::move(measured), 0.8)};
}

/// The volume of all that is not background, in lines where that is 0.
double signal_ml(const std::vector<Line>& lines, const Grid& grid) {
  double share = 0;
  for (const Line& line : lines)
    share += 1 - static_cast<double>(std::ranges::count(line.values, 0.0)) /
                     static_cast<double>(line.values.size());
  return share / static_cast<double>(lines.size()) * grid.voxel_ml() * static_cast<double>(grid.voxels());
}

}  // namespace

void check_image_to_survey(const ImageView& image) {
  if (image.data == nullptr || image.grid.voxels() == 0)
    throw InputError("empty_image", "The image has no voxels.");
  if (!std::ranges::all_of(image.grid.spacing_mm, [](double mm) { return std::isfinite(mm) && mm > 0; }))
    throw InputError("bad_voxel_size",
                     "The image's voxel size is not a positive number of mm. Correct its header.");
}

Survey survey(const ImageView& image) {
  check_image_to_survey(image);
  Survey found;
  std::vector<Line> lines = sample_lines(image);
  if (lines.empty()) return found;
  const std::optional<double> background = constant_background(lines);
  if (background && (*background == 0 || surrounds(image, lines, *background))) found.background = background;
  if (!could_hold_head(image.grid)) return found;

  const auto [air, bright] = signal_range(lines, background);
  const double range = static_cast<double>(bright) - air;
  if (range <= 0) return found;

  std::size_t ends_in_noise = 0;
  const std::size_t ends = 2 * lines.size();
  for (Line& line : lines) {
    const std::size_t last = line.values.size() - 1;
    for (const auto& [end, next] :
         {std::pair(line.values[0], line.values[1]), std::pair(line.values[last], line.values[last - 1])}) {
      // The air of a ratio image, such as MP2RAGE, is not dark but jumps from voxel to voxel.
      const bool speckled = next != background && std::abs(end - next) > 0.4 * range;
      ends_in_noise += end != background && (end - air < 0.2 * range || speckled);
    }
    for (double& value : line.values) value = std::isfinite(value) && value != background ? value - air : 0;
  }
  const bool is_too_large = signal_ml(lines, image.grid) > largest_brain_ml;
  const Tally tally = tally_entries(std::move(lines), 0.3 * range);
  if (shows_skull(tally))
    found.subject = Shows::head;
  else if (3 * ends_in_noise > ends)
    found.subject = Shows::unmasked;
  else if (is_too_large)
    found.subject = Shows::large;
  return found;
}

}  // namespace mixel::stages
