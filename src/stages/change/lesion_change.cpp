#include "stages/change/lesion_change.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <set>
#include <unordered_map>
#include <utility>

#include "image/trilinear.hpp"
#include "stages/lesions/inventory.hpp"

namespace mixel::stages {
namespace {

// These were chosen on two patients and on painted lesions. Shares are of the intensity of white matter.

/// A change reaches as far as it exceeds this many deviations of the noise, this share, and this part of the
/// strongest change within two cells.
constexpr float edge_deviations = 3.5F;
constexpr float edge_share = 0.06F;
constexpr float edge_part_of_peak = 0.25F;
/// Somewhere in white matter it must exceed this share, and so many deviations: fewer if it lies in a lesion
/// that the visit's own fit found.
constexpr float seed_share = 0.14F;
constexpr float seed_deviations_in_lesion = 5;
constexpr float seed_deviations = 6;
/// The registration may be off by this much in mm, which adds to the noise at an edge.
constexpr float misplacement_mm = 0.5F;
/// The fit of a visit would not overlook a lesion larger than this. A change of that size outside any lesion
/// is shading or flow, unless it is stronger than this share.
constexpr double most_overlooked_ml = 0.3;
constexpr float faint_share = 0.33F;

/// Voxels must come in the order of their indices.
void append_voxel(std::vector<model::Run>& runs, int x, int y, int z) {
  if (runs.empty() || runs.back() != model::Run{runs.back().first, x, y, z}) runs.push_back({x, x, y, z});
  ++runs.back().end;
}

/// Finds the tissue that came, or with a `sign` of -1 the tissue that went.
class ChangeFinder {
 public:
  ChangeFinder(const Difference& difference, float sign)
      : difference_(difference),
        cells_(difference.cells),
        sign_(sign),
        steps_{1, std::ptrdiff_t(cells_.size[0]), std::ptrdiff_t(cells_.size[0] * cells_.size[1])},
        least_(std::max(edge_deviations * difference.noise, edge_share)) {}

  float strength(std::size_t i) const { return sign_ * difference_.gained[i]; }

  /// The cell must be tissue, which none near the grid's faces is.
  float threshold(std::size_t i) const {
    float peak = 0;
    for (std::ptrdiff_t z = -2; z <= 2; ++z) {
      for (std::ptrdiff_t y = -2; y <= 2; ++y) {
        for (std::ptrdiff_t x = -2; x <= 2; ++x)
          peak =
              std::max(peak, strength(std::min(i + z * steps_[2] + y * steps_[1] + x, cells_.voxels() - 1)));
      }
    }
    return std::max(least_, edge_part_of_peak * peak);
  }

  std::vector<ops::Part> candidates(const support::Workers& workers) const {
    std::vector<std::vector<model::Run>> planes(cells_.size[2]);
    workers.for_each(planes.size(), [&](std::size_t z) {
      for (int y = 0; y < int(cells_.size[1]); ++y) {
        const std::size_t row = z * steps_[2] + y * steps_[1];
        for (int x = 0; x < steps_[1]; ++x) {
          if (strength(row + x) <= least_ || strength(row + x) <= threshold(row + x)) continue;
          append_voxel(planes[z], x, y, int(z));
        }
      }
    });
    std::vector<model::Run> runs;
    for (const std::vector<model::Run>& plane : planes) runs.insert(runs.end(), plane.begin(), plane.end());
    return ops::parts_of(runs, cells_, ops::Touching::by_faces);
  }

  /// Gives nothing for a candidate that is no change of a lesion.
  std::optional<ChangedLesion::Kind> kind_of(const ops::Part& part) const {
    const std::uint8_t own_lesion = sign_ > 0 ? Difference::lesion_after : Difference::lesion_before;
    const std::uint8_t other_lesion = sign_ > 0 ? Difference::lesion_before : Difference::lesion_after;
    double white = 0;
    double in_lesion = 0;
    bool touches_other = false;
    float seed = 0;
    float peak = 0;
    for (const model::Run& run : part) {
      for (std::size_t i = run.index(run.first, cells_); i < run.index(run.end, cells_); ++i) {
        const std::uint8_t* const marks = &difference_.marks[i];
        in_lesion += int((*marks & own_lesion) != 0);
        float slope = 0;
        for (const std::ptrdiff_t step : steps_) {
          touches_other |= ((marks[-step] | *marks | marks[step]) & other_lesion) != 0;
          slope = std::hypot(slope, (difference_.mean[i + step] - difference_.mean[i - step]) /
                                        float(2 * cells_.spacing_mm[0]));
        }
        if ((*marks & Difference::white_once) == 0) continue;
        ++white;
        peak = std::max(peak, strength(i));
        if (strength(i) > seed_share)
          seed = std::max(seed, strength(i) / std::hypot(difference_.noise, misplacement_mm * slope));
      }
    }
    const auto count = static_cast<double>(ops::voxels_in(part));
    const bool is_lesion = in_lesion > 0.1 * count
                               ? seed > seed_deviations_in_lesion
                               : seed > seed_deviations &&
                                     (count * cells_.voxel_ml() < most_overlooked_ml || peak > faint_share);
    if (!is_lesion || count < 2 || white < count / 2) return std::nullopt;
    using enum ChangedLesion::Kind;
    return sign_ > 0 ? (touches_other ? enlarged : appeared) : (touches_other ? shrunk : gone);
  }

 private:
  const Difference& difference_;
  const Grid& cells_;
  const float sign_;
  const std::array<std::ptrdiff_t, 3> steps_;
  const float least_;
};

struct Found {
  ChangedLesion::Kind kind;
  ops::Part cells;
};

/// Joins those of one sign that lie within 3 mm of each other, because a lesion's rim is patchy and readers
/// count lesions. What joins an enlarged or a shrunk lesion is of that kind too.
std::vector<Found> joined(std::vector<Found> found, const Grid& cells) {
  constexpr int reach = 3;
  std::unordered_map<std::size_t, std::size_t> owners;
  const auto for_each_cell = [&](const ops::Part& part, int margin, const auto& visit) {
    for (const model::Run& run : part) {
      for (int z = run.z - margin; z <= run.z + margin; ++z) {
        for (int y = run.y - margin; y <= run.y + margin; ++y) {
          for (int x = run.first - margin; x < run.end + margin; ++x)
            visit(model::Run{.y = y, .z = z}.index(x, cells));
        }
      }
    }
  };
  for (std::size_t k = 0; k < found.size(); ++k) {
    std::set<std::size_t> near;
    for_each_cell(found[k].cells, reach, [&](std::size_t i) {
      if (const auto owner = owners.find(i); owner != owners.end()) near.insert(owner->second);
    });
    for (const std::size_t other : near) {
      using enum ChangedLesion::Kind;
      if (found[other].kind == enlarged || found[other].kind == shrunk) found[k].kind = found[other].kind;
      std::ranges::copy(std::exchange(found[other].cells, {}), std::back_inserter(found[k].cells));
    }
    for_each_cell(found[k].cells, 0, [&](std::size_t i) { owners[i] = k; });
  }
  std::erase_if(found, [](const Found& one) { return one.cells.empty(); });
  return found;
}

/// Takes parts of the midway cells to the voxels of a visit.
class Outliner {
 public:
  Outliner(const RegisteredPair& pair, const Grid& voxels)
      : cells_(pair.cells),
        voxels_(voxels),
        field_(pair.field),
        nodes_(registration::node_grid(cells_)),
        to_nodes_(image::voxel_map(cells_, registration::node_grid(cells_))),
        to_voxels_(image::voxel_to_world(voxels).inverse() * pair.to_visits[1]) {}

  /// The voxels beside the part where the interpolated change exceeds its threshold. If the part lies between
  /// thick slices, it is the voxel nearest to its strongest cell.
  ops::Part outline(const ChangeFinder& finder, const ops::Part& part) const {
    std::unordered_map<int, float> thresholds;
    Eigen::AlignedBox4f box;
    std::pair strongest{0.0F, image::Point::Zero().eval()};
    const image::PointMap to_voxels(to_voxels_);
    for (const model::Run& run : part) {
      for (int x = run.first; x < run.end; ++x) {
        const std::size_t i = run.index(x, cells_);
        const image::Point cell = image::point_of(std::array{x, run.y, run.z});
        const image::Point voxel = to_voxels(cell + shift_at(cell));
        thresholds[int(i)] = finder.threshold(i);
        box.extend(voxel.matrix());
        if (finder.strength(i) > strongest.first) strongest = {finder.strength(i), voxel};
      }
    }
    const image::Point reach = image::point_of(to_voxels_.linear().cwiseAbs().rowwise().sum().eval());
    const auto nearest =
        [last = (image::point_of(voxels_.size) - 1).eval()](const image::Point& voxel) -> Eigen::Array4i {
      return (voxel.min(last).max(0) + 0.5F).cast<int>();
    };
    const Eigen::Array4i low = nearest(box.min().array() - reach);
    const Eigen::Array4i high = nearest(box.max().array() + reach);
    const image::PointMap to_cells(to_voxels_.inverse());
    ops::Part runs;
    for (int z = low[2]; z <= high[2]; ++z) {
      for (int y = low[1]; y <= high[1]; ++y) {
        for (int x = low[0]; x <= high[0]; ++x) {
          const image::Point cell = to_cells(image::point_of(std::array{x, y, z}));
          if (exceeds(finder, thresholds, cell - shift_at(cell))) append_voxel(runs, x, y, z);
        }
      }
    }
    if (const Eigen::Array4i peak = nearest(strongest.second); runs.empty())
      runs.push_back({peak[0], peak[0] + 1, peak[1], peak[2]});
    return runs;
  }

 private:
  /// In cells.
  image::Point shift_at(const image::Point& cell) const {
    return nodes_.blend([&](int n) { return image::point_of(field_[n]); }, to_nodes_(cell)) /
           float(cells_.spacing_mm[0]);
  }

  bool exceeds(const ChangeFinder& finder, const std::unordered_map<int, float>& thresholds,
               const image::Point& cell) const {
    float strength = 0;
    float threshold = 0;
    float in_part = 0;
    image::Trilinear(cells_).around(cell, [&](int i, float weight) {
      strength += weight * finder.strength(i);
      const auto own = thresholds.find(i);
      if (own == thresholds.end()) return;
      threshold += weight * own->second;
      in_part += weight;
    });
    return in_part > 0.2F && strength * in_part > threshold;
  }

  const Grid& cells_;
  const Grid& voxels_;
  const std::vector<registration::NodeValue>& field_;
  const image::Trilinear nodes_;
  const image::PointMap to_nodes_;
  const image::Affine to_voxels_;
};

}  // namespace

LesionChanges lesion_changes(const RegisteredPair& pair, const Result& earlier, const Result& later,
                             const support::Workers& workers) {
  auto blank = workers.start([&] { return std::vector<std::uint8_t>(later.grid.voxels()); });
  const Difference difference(pair, earlier, later, workers);
  const Outliner outliner(pair, later.grid);
  LesionChanges changes{pair.contrast, blank.get()};
  for (const float sign : {-1.0F, 1.0F}) {
    const ChangeFinder finder(difference, sign);
    std::vector<Found> found;
    for (ops::Part& candidate : finder.candidates(workers)) {
      if (const auto kind = finder.kind_of(candidate)) found.push_back({*kind, std::move(candidate)});
    }
    for (const auto& [kind, cells] : joined(std::move(found), difference.cells)) {
      workers.cancel.throw_if_cancelled();
      const ops::Part part = outliner.outline(finder, cells);
      for (const model::Run& run : part)
        std::fill_n(&changes.labels[run.index(run.first, later.grid)], run.end - run.first,
                    static_cast<std::uint8_t>(kind));
      changes.parts.push_back({kind, measure_lesions({part}, later.grid)[0]});
      changes.parts.back().tissue.site = site_of(part, later.grid, later.anatomy->labels);
    }
  }
  std::ranges::stable_sort(changes.parts, {}, [](const ChangedLesion& part) {
    return std::pair(part.kind, -part.tissue.volume_ml);
  });
  return changes;
}

}  // namespace mixel::stages
