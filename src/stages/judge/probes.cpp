#include "stages/judge/probes.hpp"

#include <algorithm>
#include <cmath>
#include <span>

#include "atlas/parts.hpp"
#include "stages/judge/limits.hpp"
#include "stages/judge/local_means.hpp"
#include "stages/judge/voxels.hpp"

namespace mixel::judge {
namespace {

/// Anatomy changes little from one such slice to the next.
constexpr double thin_mm = 1.5;

struct Probe {
  /// In the atlas's world, and in the image.
  image::Point place;
  Voxel voxel;
  /// The atlas's there, on the scale of Atlas::tissues.
  float tissue;
  /// It is NaN where the image is blank, and beyond its view.
  float value;
};

/// An image in which blank voxels read as NaN.
struct Reader {
  ImageView image;
  float blank;

  float operator()(const Voxel& voxel) const {
    const float value = value_at(image, voxel);
    return value == blank || std::isinf(value) ? NAN : value;
  }
};

std::vector<Probe> probes_of(const Examination& examination, const Reader& read) {
  // Each cell of this size has one, so about 20,000 lie in tissue. Its place in the cell varies by the
  // multiples of `stride`, which fill a cube evenly.
  constexpr float cell_mm = 4.2F;
  const Eigen::Array4f stride(0.8191725F, 0.6710436F, 0.5497005F, 0);
  const image::Volume& tissues = examination.evidence.atlas->tissues;
  const image::PointMap to_world(image::voxel_to_world(tissues.grid));
  const image::PointMap to_voxel(examination.atlas_to(read.image.grid));
  const auto& size = tissues.grid.size;
  const auto& spacing = tissues.grid.spacing_mm;
  const image::Point cell = cell_mm / Eigen::Array4d(spacing[0], spacing[1], spacing[2], 1).cast<float>();
  const Eigen::Array4i cells = ((image::point_of(size) - 1) / cell).cast<int>();
  std::vector<std::vector<Probe>> planes(cells[2]);
  examination.workers.for_each(planes.size(), [&](std::size_t z) {
    Eigen::Array4f turns = stride * static_cast<float>(7 * z);
    for (int y = 0; y < cells[1]; ++y) {
      const image::Point corner = image::point_of(std::array{0, y, static_cast<int>(z)});
      for (int x = 0; x < cells[0]; ++x) {
        turns += stride;
        turns -= turns.cast<int>().cast<float>();
        const image::Point voxel =
            (corner + Eigen::Array4f(1, 0, 0, 0) * static_cast<float>(x) + turns) * cell;
        const Voxel at = nearest(voxel);
        const float tissue = tissues.values[(at[2] * size[1] + at[1]) * size[0] + at[0]];
        if (tissue < 0.8F) continue;
        const image::Point place = to_world(voxel);
        planes[z].push_back({place, nearest(to_voxel(place)), tissue, 0});
      }
    }
    for (Probe& probe : planes[z]) probe.value = read(probe.voxel);
  });
  std::vector<Probe> probes;
  for (const std::vector<Probe>& plane : planes) probes.insert(probes.end(), plane.begin(), plane.end());
  return probes;
}

/// Drops the probes beyond the slices that show anything, since padding may have widened the view. Returns
/// their share.
Measure drop_beyond_view(std::vector<Probe>& probes) {
  Eigen::AlignedBox3i shown;
  for (const Probe& probe : probes) {
    if (!std::isnan(probe.value)) shown.extend(Eigen::Vector3i(probe.voxel.data()));
  }
  const auto is_beyond = [&](const Probe& probe) {
    return !shown.contains(Eigen::Vector3i(probe.voxel.data()));
  };
  const auto all = static_cast<double>(probes.size());
  return {static_cast<double>(std::erase_if(probes, is_beyond)) / all};
}

/// The deep structure with the largest blank share.
Measure blankest_structure(const std::vector<Probe>& probes, const Atlas& atlas) {
  // A hippocampus has about 50 probes.
  constexpr float fewest_probes = 15;
  constexpr float farthest_from_midline_mm = 45;
  const atlas::Parts parts(atlas);
  const auto is_blank_structure = [&](const Probe& probe) {
    return std::isnan(probe.value) && parts.deep_structure_at(probe.place) != 0;
  };
  if (std::ranges::none_of(probes, is_blank_structure)) return {0};
  std::map<int, std::pair<Eigen::Array4f, float>> sums;
  for (const Probe& probe : probes) {
    if (std::abs(probe.place[0]) > farthest_from_midline_mm) continue;
    const int code = parts.deep_structure_at(probe.place);
    if (code == 0) continue;
    auto& [blanks, count] = sums.try_emplace(code, Eigen::Array4f::Zero(), 0).first->second;
    if (std::isnan(probe.value)) blanks += Eigen::Array4f(probe.place[0], probe.place[1], probe.place[2], 1);
    ++count;
  }
  Measure worst{0};
  for (const auto& [code, sum] : sums) {
    const auto& [blanks, count] = sum;
    if (const float share = blanks[3] / std::max(count, fewest_probes); share > worst.value)
      worst = {share, image::point_of(blanks / blanks[3]), atlas::deep_structure_name(code)};
  }
  return worst;
}

/// The share of the probes that are blank where the labeller sees tissue all the same, as in scattered holes.
Measure blank_tissue(const std::vector<Probe>& probes, const Examination& examination) {
  const image::PointMap to_cell(examination.atlas_to(examination.opinion->grid()));
  Mean blank;
  for (const Probe& probe : probes) {
    const Eigen::Array4f seen =
        std::isnan(probe.value) ? examination.opinion->at(to_cell(probe.place)) : Eigen::Array4f::Zero();
    blank.add(seen[Opinion::grey] + seen[Opinion::white] > 0.5F ? 1 : 0);
  }
  return {blank.value()};
}

/// Whether the image shows anything farther along the axis, in that direction. Padding goes on to the edge.
bool resumes(const Reader& read, Voxel voxel, int axis, int direction) {
  for (; in_view(read.image.grid, voxel); voxel[axis] += direction) {
    if (!std::isnan(read(voxel))) return true;
  }
  return false;
}

/// The probes that a slice's step is taken over, and how many of them it needs.
struct StepRule {
  float least_tissue;
  float fewest_on_slice;
};

/// For each slice along an axis, the mean step of its probes' intensity to the next slice, and where they
/// lie. The step is NaN if there are too few.
std::vector<Measure> steps_between_slices(const std::vector<Probe>& probes, const Reader& read,
                                          const Samples& samples, int axis, const StepRule& rule) {
  const auto dark = static_cast<float>(std::ranges::min(samples.means));
  const auto or_dark = [dark](float value) { return std::isnan(value) ? dark : value; };
  // The sums of the places, and last of the steps.
  std::vector<Eigen::Array4f> sums(read.image.grid.size[axis], Eigen::Array4f::Zero());
  std::vector<float> counts(sums.size());
  for (const Probe& probe : probes) {
    Voxel next = probe.voxel;
    if (probe.tissue < rule.least_tissue || std::size_t(++next[axis]) == sums.size()) continue;
    const float beyond = read(next);
    if (std::isnan(beyond + probe.value) &&
        !(resumes(read, next, axis, 1) && resumes(read, probe.voxel, axis, -1)))
      continue;
    const float step = std::abs(or_dark(beyond) - or_dark(probe.value)) / static_cast<float>(samples.range);
    sums[probe.voxel[axis]] +=
        Eigen::Array4f(probe.place[0], probe.place[1], probe.place[2], std::min(step, 1.0F));
    ++counts[probe.voxel[axis]];
  }
  std::vector<Measure> steps(sums.size());
  for (std::size_t k = 0; k < steps.size(); ++k) {
    if (counts[k] >= rule.fewest_on_slice)
      steps[k] = {sums[k][3] / counts[k], image::point_of(sums[k] / counts[k])};
  }
  return steps;
}

/// The largest step of WM between two slices, beyond the usual one and over it. One thin slice does no harm,
/// so the two steps to and from it do not count.
Measure slice_jump(const std::vector<Probe>& probes, const Reader& read, const Samples& samples) {
  // This share of the tissues' range keeps a very smooth image from making much of a small step.
  constexpr double least_usual = 0.05;
  constexpr StepRule white_matter{1.5F, 20};
  Measure worst{0};
  for (int axis = 0; axis < 3; ++axis) {
    std::vector<Measure> steps = steps_between_slices(probes, read, samples, axis, white_matter);
    std::erase_if(steps, [](const Measure& step) { return std::isnan(step.value); });
    if (steps.size() < 3) continue;
    std::vector<float> sizes(steps.size());
    std::ranges::transform(steps, sizes.begin(), &Measure::value);
    const double usual = image::quantile(std::move(sizes), 0.5);
    auto highest = std::ranges::max_element(steps, {}, &Measure::value);
    for (const auto beside :
         {highest - int(highest != steps.begin()), highest + int(highest + 1 != steps.end())}) {
      if (read.image.grid.spacing_mm[axis] > thin_mm || beside == highest ||
          beside->value < 0.6 * highest->value)
        continue;
      beside->value = highest->value = 0;
      highest = std::ranges::max_element(steps, {}, &Measure::value);
      break;
    }
    // Between thick slices the anatomy itself makes larger steps, near the top of the brain most of all.
    const double allowance = read.image.grid.spacing_mm[axis] > thin_slice_mm ? 1.4 : 1;
    const double jump = (highest->value - usual) / (usual + least_usual) / allowance;
    if (jump > worst.value) worst = {jump, highest->place};
  }
  return worst;
}

/// The largest step between two thin slices, over the largest of those near it. Where slices are missing or
/// repeated, the intensities stay the same but the anatomy breaks off.
Measure slice_break(const std::vector<Probe>& probes, const Reader& read, const Samples& samples) {
  constexpr StepRule all_tissue{0, 100};
  // An image that was enlarged by repeating its voxels has a step at least this often.
  constexpr std::size_t reach = 8;
  constexpr double least_step = 0.03;
  Measure worst{0};
  for (int axis = 0; axis < 3; ++axis) {
    if (read.image.grid.spacing_mm[axis] > thin_mm) continue;
    const std::vector<Measure> steps = steps_between_slices(probes, read, samples, axis, all_tissue);
    for (std::size_t k = reach; k + reach < steps.size(); ++k) {
      const auto around = std::span(steps).subspan(k - reach, 2 * reach + 1);
      if (std::ranges::any_of(around, [](const Measure& step) { return std::isnan(step.value); })) continue;
      double others = least_step;
      for (const Measure& step : around) others = &step == &steps[k] ? others : std::max(others, step.value);
      if (steps[k].value / others > worst.value) worst = {steps[k].value / others, steps[k].place};
    }
  }
  return worst;
}

/// Where the most tissue has next to no signal.
Measure dark_region(const std::vector<Probe>& probes, const Examination& examination, std::size_t channel) {
  constexpr double faint_share = 0.15;
  const stages::TissueLevels& levels = examination.evidence.channels[channel].levels.value();
  const double zero = stages::zero_of(levels);
  const double faint = zero + faint_share * (std::max(levels.gm, levels.wm) - zero);
  const image::PointMap to_cell(examination.atlas_to(examination.opinion->grid()));
  // The labeller saw the first image. There it can tell only CSF from lost signal, and for the others it
  // knows where tissue is.
  const auto is_tissue = [&](const Probe& probe) {
    const Eigen::Array4f seen = examination.opinion->at(to_cell(probe.place));
    return channel == 0 ? seen[Opinion::fluid] < 0.5F : seen[Opinion::grey] + seen[Opinion::white] > 0.8F;
  };
  LocalMeans dark;
  for (const Probe& probe : probes) dark.add(probe.place, probe.value < faint && is_tissue(probe) ? 1 : 0);
  return dark.highest();
}

}  // namespace

Measures probe_image(const Examination& examination, std::size_t channel) {
  const Evidence& evidence = examination.evidence;
  const Channel& image = evidence.channels[channel];
  const Reader read{image.original.view(), image.blank};
  std::vector<Probe> probes = probes_of(examination, read);
  const Measure out_of_view = drop_beyond_view(probes);
  auto jump =
      examination.workers.start([&] { return slice_jump(probes, read, *examination.samples[channel]); });
  auto gap =
      examination.workers.start([&] { return slice_break(probes, read, *examination.samples[channel]); });
  Measures measures{{"dark_region", dark_region(probes, examination, channel)}};
  if (channel == 0) {
    LocalMeans blank;
    for (const Probe& probe : probes) blank.add(probe.place, std::isnan(probe.value) ? 1 : 0);
    measures.insert({{"out_of_view", out_of_view},
                     {"blank_region", blank.highest()},
                     {"blank_tissue", blank_tissue(probes, examination)},
                     {"blank_structure", blankest_structure(probes, *evidence.atlas)}});
  }
  measures["slice_jump"] = jump.get();
  measures["slice_break"] = gap.get();
  return measures;
}

}  // namespace mixel::judge
