#include "pipeline/lesions.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "atlas/atlas.hpp"
#include "model/unpack.hpp"
#include "pipeline/brain_walk.hpp"

namespace mixel::pipeline {
namespace {

constexpr int lesion_part = Atlas::lesion - Atlas::thalamus;

std::array<int, 3> voxel_at(std::size_t index, const Grid& grid) {
  return {int(index % grid.size[0]), int(index / grid.size[0] % grid.size[1]),
          int(index / grid.size[0] / grid.size[1])};
}

template <class Visit>
void for_each_touching(std::size_t index, const Grid& grid, Visit visit) {
  const auto [x, y, z] = voxel_at(index, grid);
  const auto end = [&](int at, int axis) { return std::min<std::size_t>(at + 2, grid.size[axis]); };
  for (std::size_t k = std::max(z - 1, 0); k < end(z, 2); ++k) {
    for (std::size_t j = std::max(y - 1, 0); j < end(y, 1); ++j) {
      for (std::size_t i = std::max(x - 1, 0); i < end(x, 0); ++i)
        visit((k * grid.size[1] + j) * grid.size[0] + i);
    }
  }
}

/// Reads the fit at single voxels of the mask.
class FitAt {
 public:
  FitAt(engine::Run& run, const model::Maps& maps)
      : brain_(run.brain()), layout_(*brain_.layout), fit_(run.em().fit()), maps_(maps) {}

  /// 0 outside the mask.
  int label(std::size_t index) const {
    const auto [strip, lane] = locate(index);
    return strip == model::Layout::no_strip ? 0 : maps_.labels.strip(strip)[lane];
  }
  double field(std::size_t index, int channel) const {
    const auto [x, y, z] = voxel_at(index, layout_.grid);
    const auto along = [&](int axis, int at) {
      return layout_.axes[axis].coordinate(at - layout_.axes[axis].first);
    };
    return std::exp(
        model::BiasField::log_field(fit_.fields[channel].row(along(1, y), along(2, z)), along(0, x)));
  }
  double corrected(std::size_t index, int channel) const {
    const auto [strip, lane] = locate(index);
    return brain_.scales[channel].to_model(brain_.intensities.strip(strip, channel)[lane]) /
           field(index, channel);
  }

 private:
  std::pair<std::int32_t, int> locate(std::size_t index) const {
    auto [x, y, z] = voxel_at(index, layout_.grid);
    x -= layout_.left;
    y -= layout_.axes[1].first;
    z -= layout_.axes[2].first;
    if (std::min({x, y, z}) < 0 || x >= layout_.columns * model::strip_voxels || y >= layout_.axes[1].size ||
        z >= layout_.axes[2].size)
      return {model::Layout::no_strip, 0};
    return {layout_.strip_at[z][y * layout_.columns + x / model::strip_voxels], x % model::strip_voxels};
  }

  const model::Brain& brain_;
  const model::Layout& layout_;
  const Fit& fit_;
  const model::Maps& maps_;
};

std::vector<std::uint8_t> mostly_lesion(const model::Layout& layout, const model::Maps& maps,
                                        const support::Workers& workers) {
  std::vector<std::uint8_t> mask(layout.grid.voxels());
  workers.for_ranges(layout.blocks.size(), 256, [&](std::size_t first, std::size_t end) {
    for (const model::Block& block : std::span(layout.blocks).subspan(first, end - first)) {
      for (std::size_t s = block.first_strip; s < block.end_strip; ++s) {
        const std::uint8_t* shares = maps.parts.strip(s, lesion_part);
        for (int i = 0; i < model::strip_voxels; ++i) {
          if (shares[i] > model::whole_part / 2) mask[layout.grid_index(block, layout.strips[s]) + i] = 1;
        }
      }
    }
  });
  return mask;
}

/// What sets a cluster apart.
struct Marks {
  /// The shares of CSF, GM and WM among the voxels around it.
  std::array<double, 3> around{};
  /// Of its most abnormal few voxels, in the channel that shows lesions best: for FLAIR and T2, deviations
  /// above GM, and for T1, the way from WM to GM.
  double core = 0;
};

Marks marks_of(const Cluster& cluster, const std::vector<std::uint8_t>& candidates, const FitAt& at,
               const Fit& fit, const Grid& grid, int channel, bool bright) {
  Marks marks;
  std::vector<float> strengths;
  const double gm = fit.tissues[Atlas::gm].mean[channel];
  const double wm = fit.tissues[Atlas::wm].mean[channel];
  double total = 1e-9;
  for (const std::size_t index : cluster) {
    const double value = at.corrected(index, channel);
    strengths.push_back(bright ? (value - gm) / std::sqrt(fit.tissues[Atlas::gm].covariance[channel][channel])
                               : (wm - value) / (wm - gm));
    for_each_touching(index, grid, [&](std::size_t next) {
      if (candidates[next] != 0) return;
      ++marks.around.at(std::max(at.label(next), 1) - 1);
      ++total;
    });
  }
  for (double& share : marks.around) share /= total;
  marks.core = image::quantile(strengths, 0.9);
  return marks;
}

int telling_channel(const std::vector<Contrast>& contrasts) {
  for (const Contrast wanted : {Contrast::flair, Contrast::t1}) {
    if (const auto found = std::ranges::find(contrasts, wanted); found != contrasts.end())
      return int(found - contrasts.begin());
  }
  return 0;
}

}  // namespace

std::vector<Cluster> clusters_of(std::vector<std::uint8_t> mask, const Grid& grid) {
  std::vector<Cluster> clusters;
  const std::uint8_t* seed = mask.data();
  while ((seed = static_cast<const std::uint8_t*>(std::memchr(seed, 1, mask.data() + mask.size() - seed))) !=
         nullptr) {
    Cluster& cluster = clusters.emplace_back(1, seed - mask.data());
    mask[cluster[0]] = 0;
    for (std::size_t i = 0; i < cluster.size(); ++i) {
      for_each_touching(cluster[i], grid, [&](std::size_t next) {
        if (std::exchange(mask[next], 0) != 0) cluster.push_back(next);
      });
    }
  }
  return clusters;
}

std::vector<std::uint8_t> confirm_lesions(engine::Run& run, const std::vector<Contrast>& contrasts,
                                          const support::Workers& workers) {
  const model::Maps& maps = run.make_maps();
  const Grid& grid = run.brain().layout->grid;
  const std::vector<std::uint8_t> candidates = mostly_lesion(*run.brain().layout, maps, workers);
  const FitAt at(run, maps);
  const int channel = telling_channel(contrasts);
  const bool has_flair = contrasts[channel] == Contrast::flair;
  const bool bright = contrasts[channel] != Contrast::t1;
  std::vector<std::uint8_t> confirmed(candidates.size());
  for (const Cluster& cluster : clusters_of(candidates, grid)) {
    const double mm3 = 1000 * grid.voxel_ml() * static_cast<double>(cluster.size());
    if (cluster.size() < 3 || mm3 < (has_flair ? 8 : 15)) continue;
    workers.cancel.throw_if_cancelled();
    const Marks marks = marks_of(cluster, candidates, at, run.em().fit(), grid, channel, bright);
    const bool is_lesion = has_flair ? marks.core > 3.5 && marks.around[Atlas::wm] > 0.3
                                     : marks.core > (bright ? 0 : 0.8) && marks.around[Atlas::wm] > 0.7 &&
                                           marks.around[Atlas::gm] < 0.15;
    if (!is_lesion) continue;
    for (const std::size_t index : cluster) {
      for_each_touching(index, grid, [&](std::size_t next) { confirmed[next] = 1 + candidates[next]; });
    }
  }
  return confirmed;
}

Lesions describe_lesions(engine::Run& run, const model::Maps& maps, const ImageView& first, bool keep_filled,
                         const support::Workers& workers) {
  const model::Brain& brain = run.brain();
  const Grid& grid = brain.layout->grid;
  Lesions lesions{mostly_lesion(*brain.layout, maps, workers),
                  model::part_map(brain, maps.parts, lesion_part)};
  const std::vector<Cluster> clusters = clusters_of(lesions.mask, grid);
  lesions.count = clusters.size();
  for (const Cluster& cluster : clusters)
    lesions.volume_ml += grid.voxel_ml() * static_cast<double>(cluster.size());
  if (!keep_filled) return lesions;

  const auto filled = first.visit([&](const auto* voxels) {
    return std::make_shared<std::vector<float>>(voxels, voxels + grid.voxels());
  });
  const FitAt at(run, maps);
  const double white = run.em().fit().tissues[Atlas::wm].mean[0];
  for (const Cluster& cluster : clusters) {
    for (const std::size_t index : cluster)
      (*filled)[index] = brain.scales[0].to_raw(white * at.field(index, 0));
  }
  lesions.filled = {filled->size(), [filled](std::size_t from, std::size_t count, float* out) {
                      std::copy_n(&(*filled)[from], count, out);
                    }};
  return lesions;
}

void add_given_lesions(std::vector<std::uint8_t> lesions, Result& result) {
  const auto inside = std::make_shared<const std::vector<std::uint8_t>>(lesions);
  const auto with_lesions = [&](const VoxelMap& map) {
    return VoxelMap(inside->size(), [inside, map](std::size_t first, std::size_t count, float* out) {
      if (map.size() > 0) map.read(first, count, out);
      for (std::size_t i = 0; i < count; ++i)
        out[i] = (map.size() > 0 ? out[i] : 0) + static_cast<float>((*inside)[first + i]);
    });
  };
  result.fractions.back() = with_lesions(result.fractions.back());
  if (!result.posteriors.empty()) result.posteriors.back() = with_lesions(result.posteriors.back());
  const std::vector<Cluster> clusters = clusters_of(lesions, result.grid);
  result.lesions = Lesions{std::move(lesions), with_lesions({}), 0, clusters.size()};
  for (const Cluster& cluster : clusters) {
    for (const std::size_t index : cluster) result.labels[index] = result.classes.size();
    result.lesions->volume_ml += result.grid.voxel_ml() * static_cast<double>(cluster.size());
  }
  result.classes.back().volume_ml += result.lesions->volume_ml;
}

}  // namespace mixel::pipeline
