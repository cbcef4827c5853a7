#include "stages/change/volumes.hpp"

#include <algorithm>
#include <cmath>

#include "image/volume.hpp"
#include "stages/change/visit_view.hpp"

namespace mixel::stages {
namespace {

using registration::NodeValue;

/// Sums are kept for each structure's code, and then for GM and WM.
constexpr int gm_key = 256;
constexpr int wm_key = 257;
constexpr int key_count = 258;
constexpr std::array ventricle_codes{4, 5, 14, 15, 43, 44};
constexpr int outer_csf_code = 24;

/// Sums over the points that any visit gives a label, with a row for each key.
struct PartSums {
  explicit PartSums(std::size_t visits)
      : motion(Eigen::ArrayXXd::Zero(4 * Eigen::Index(visits), key_count)) {}

  /// All points, and those in every visit's view.
  Eigen::Array2Xd counts = Eigen::Array2Xd::Zero(2, key_count);
  /// For each visit, its field's Jacobian determinant and then its curl.
  Eigen::ArrayXXd motion;
};

/// The cube between eight nodes, in one visit's field. A place in it runs from 0 to 1 along each axis.
class Cube {
 public:
  Cube(const NodeValue* first, const Grid& lattice) : side_mm_(static_cast<float>(lattice.spacing_mm[0])) {
    for (std::size_t k = 0; k < 8; ++k)
      terms_[k] = image::Point(first[(k / 4 * lattice.size[1] + k / 2 % 2) * lattice.size[0] + k % 2].data());
    for (const std::size_t axis : {1, 2, 4}) {
      for (std::size_t k = 0; k < 8; ++k) {
        if ((k & axis) != 0) terms_[k] -= terms_[k ^ axis];
      }
    }
  }

  image::Point shift_at(const image::Point& p) const {
    return terms_[0] + p[0] * slope_at(p, 0) + p[1] * (terms_[2] + p[2] * terms_[6]) + p[2] * terms_[4];
  }

  /// The Jacobian determinant, and then the curl.
  Eigen::Array4d motion_at(const image::Point& place) const {
    Eigen::Matrix3f slopes;
    for (int a = 0; a < 3; ++a) slopes.col(a) = slope_at(place, a).head<3>() / side_mm_;
    return {(Eigen::Matrix3f::Identity() + slopes).determinant(), slopes(2, 1) - slopes(1, 2),
            slopes(0, 2) - slopes(2, 0), slopes(1, 0) - slopes(0, 1)};
  }

 private:
  image::Point slope_at(const image::Point& p, int a) const {
    const int b = (a + 1) % 3;
    const int c = (a + 2) % 3;
    return terms_[1 << a] + p[b] * terms_[1 << a | 1 << b] +
           p[c] * (terms_[1 << a | 1 << c] + p[b] * terms_[7]);
  }

  /// Of the trilinear polynomial. The bits of an index say which coordinates it multiplies.
  std::array<image::Point, 8> terms_;
  float side_mm_;
};

class Integrator {
 public:
  Integrator(Queue& queue, const Grid& cells, const std::vector<RegisteredVisit>& visits)
      : visits_(visits),
        lattice_(registration::node_grid(cells)),
        to_world_(image::voxel_to_world(lattice_)) {
    for (const auto& [result, member, by_skull, surface_ml, bend] : visits) {
      fields_.push_back(
          queue.download<NodeValue>(member.field ? member.field : registration::still_field(cells)));
      labelled_.emplace_back(result.grid, member.to_scan);
      compared_.emplace_back(member.scan.grid, member.to_scan);
    }
  }

  PartSums total(const support::Workers& workers) const {
    std::vector<PartSums> planes(lattice_.size[2] - 1, PartSums(visits_.size()));
    workers.for_each(planes.size(), [&](std::size_t z) {
      std::vector<Cube> cubes;
      for (std::size_t y = 0; y + 1 < lattice_.size[1]; ++y) {
        for (std::size_t x = 0; x + 1 < lattice_.size[0]; ++x) {
          cubes.clear();
          for (const std::vector<NodeValue>& field : fields_)
            cubes.emplace_back(&field[(z * lattice_.size[1] + y) * lattice_.size[0] + x], lattice_);
          for (std::size_t v = 0; v < visits_.size(); ++v)
            add_cube(image::point_of(std::array{x, y, z}), cubes, v, planes[z]);
        }
      }
    });
    PartSums sums(visits_.size());
    for (const PartSums& plane : planes) {
      sums.counts += plane.counts;
      sums.motion += plane.motion;
    }
    return sums;
  }

 private:
  /// Adds eight points of a cube, as that visit labels them.
  void add_cube(const image::Point& corner, const std::vector<Cube>& cubes, std::size_t v,
                PartSums& sums) const {
    const Result& result = visits_[v].result;
    for (int k = 0; k < 8; ++k) {
      const image::Point within = 0.25F + 0.5F * image::point_of(std::array{k % 2, k / 2 % 2, k / 4});
      const image::Point place = to_world_(corner + within);
      const std::optional<std::size_t> i = labelled_[v].index_of(place + cubes[v].shift_at(within));
      if (!i || result.labels[*i] == 0) continue;
      const bool is_seen = std::ranges::all_of(
          compared_, [&](const VisitView& view) { return view.index_of(place).has_value(); });
      // The key 0 takes the tissue CSF, which nothing reads.
      const std::array keys{int{result.anatomy->labels[*i]},
                            std::array{0, 0, gm_key, wm_key}.at(result.labels[*i])};
      for (const int key : keys) sums.counts.col(key) += Eigen::Array2d(1, is_seen ? 1 : 0);
      for (Eigen::Index w = 0; is_seen && w < std::ssize(cubes); ++w) {
        const Eigen::Array4d motion = cubes[w].motion_at(within);
        for (const int key : keys) sums.motion.col(key).segment<4>(4 * w) += motion;
      }
    }
  }

  const std::vector<RegisteredVisit>& visits_;
  const Grid lattice_;
  const image::PointMap to_world_;
  std::vector<std::vector<NodeValue>> fields_;
  std::vector<VisitView> labelled_;
  std::vector<VisitView> compared_;
};

/// A structure or a sum of them.
struct MeasuredPart {
  std::string name;
  std::vector<int> keys;
  /// The mean of the visits' segmentations.
  double volume_ml = 0;
  /// Its share of what the cortex gains at its surface.
  double surface_share = 0;
};

std::vector<MeasuredPart> parts_to_measure(const std::vector<RegisteredVisit>& visits) {
  std::array<double, key_count> ml{};
  for (const RegisteredVisit& visit : visits) {
    const double share = 1 / static_cast<double>(visits.size());
    for (const Structure& structure : visit.result.anatomy->structures)
      ml.at(structure.code) += share * structure.volume_ml;
    ml[gm_key] += share * visit.result.classes[1].volume_ml;
    ml[wm_key] += share * visit.result.classes[2].volume_ml;
  }
  std::vector<MeasuredPart> parts{{"parenchyma", {gm_key, wm_key}, 0, 1},
                                  {"GM", {gm_key}, 0, 1},
                                  {"WM", {wm_key}},
                                  {"ventricles", {ventricle_codes.begin(), ventricle_codes.end()}}};
  for (const Structure& structure : visits[0].result.anatomy->structures) {
    // Lesions come and go where they are, which no field shows.
    if (structure.code == lesion_code) continue;
    MeasuredPart& part = parts.emplace_back(MeasuredPart{structure.name, {structure.code}});
    if (std::ranges::count(cortex_codes, structure.code) > 0)
      part.surface_share = ml[structure.code] / (ml[cortex_codes[0]] + ml[cortex_codes[1]] + 1e-9);
    if (structure.code == outer_csf_code) part.surface_share = -1;
  }
  for (MeasuredPart& part : parts) {
    for (const int key : part.keys) part.volume_ml += ml[key];
  }
  return parts;
}

/// From the midway world to the visit's head, with the scanner's drift taken out.
Eigen::Matrix3d stretch_of(const RegisteredVisit& visit) {
  return visit.by_skull.value_or(image::Affine::Identity()).linear().inverse() *
         visit.member.to_scan.linear();
}

/// A part in one visit.
struct Reading {
  /// NaN unless most of the part lies in every view.
  double volume_ml;
  /// What the cortex's surface adds, whether or not that counts.
  double surface_ml;
  /// The mean curl of the field.
  image::Vector curl;
};

/// The terms of the uncertainty of the changes from one visit to another, in percent and for 95%. Their
/// factors were set on rescans, and docs/change.md has the shares that they cover.
class Uncertainty {
 public:
  Uncertainty(const RegisteredVisit& from, const RegisteredVisit& to, const std::vector<Reading>& first,
              const std::vector<Reading>& later) {
    // Noise and artefacts twist a field as much as they swell it, but atrophy does not. So the parts' curls
    // show how much their volumes would differ by chance.
    std::vector<float> twists;
    for (std::size_t k = 0; k < first.size(); ++k) {
      const double twist =
          100 * (later[k].curl - first[k].curl).norm() / std::sqrt(3.0) * std::cbrt(first[k].volume_ml);
      if (std::isfinite(twist)) twists.push_back(static_cast<float>(twist));
    }
    twist_ = image::quantile(std::move(twists), 0.5);
    // A scanner's three gradients drift each by itself, so their difference shows how far their sum may be
    // off.
    const auto strain = [](const Eigen::Matrix3d& map) -> Eigen::Matrix3d {
      return map.transpose() * map / 2;
    };
    const Eigen::Matrix3d change = strain(stretch_of(to)) - strain(stretch_of(from));
    const double anisotropy =
        100 * (change - Eigen::Matrix3d::Identity() * change.trace() / 3).norm() / std::sqrt(2.0);
    overall_ = std::hypot(to.by_skull ? 0.2 : 0.3, 3 * anisotropy, 0.7 * twist_);
    // A change of contrast moves every edge a little, even once it is regressed out.
    overall_ = std::hypot(overall_, 2 * (to.bend - from.bend));
  }

  /// The field is smooth, so it misses about a fifth of what sets a small part apart from the whole brain.
  double of(double volume_ml, double beyond_brain_percent) const {
    return std::hypot(overall_, 4.5 * twist_ / std::cbrt(volume_ml), 0.2 * beyond_brain_percent);
  }

 private:
  double twist_;
  double overall_;
};

}  // namespace

std::vector<std::vector<VolumeChange>> volume_changes(Queue& queue, const Grid& cells,
                                                      const std::vector<RegisteredVisit>& visits,
                                                      Likeness likeness) {
  const PartSums sums = Integrator(queue, cells, visits).total(queue.workers());
  const std::vector<MeasuredPart> parts = parts_to_measure(visits);
  std::vector<std::vector<Reading>> readings(visits.size());
  for (const MeasuredPart& part : parts) {
    const Eigen::Array2d counts = sums.counts(Eigen::all, part.keys).rowwise().sum();
    const Eigen::ArrayXd motion = sums.motion(Eigen::all, part.keys).rowwise().sum() / counts[1];
    for (std::size_t v = 0; v < visits.size(); ++v) {
      const Eigen::Array4d own = motion.segment<4>(4 * Eigen::Index(v));
      const double surface_ml = part.surface_share * visits[v].surface_ml;
      const double ml = part.volume_ml * own[0] * stretch_of(visits[v]).determinant() +
                        (likeness == Likeness::alike ? surface_ml : 0);
      readings[v].push_back({counts[1] > counts[0] / 2 ? ml : NAN, surface_ml, own.tail<3>()});
    }
  }

  std::vector<std::vector<VolumeChange>> changes(visits.size());
  for (std::size_t v = 0; v < visits.size(); ++v) {
    const Uncertainty uncertainty(visits[0], visits[v], readings[0], readings[v]);
    for (std::size_t k = 0; k < parts.size(); ++k) {
      const Reading& first = readings[0][k];
      const Reading& later = readings[v][k];
      VolumeChange& change = changes[v].emplace_back(
          VolumeChange{parts[k].name, later.volume_ml, 100 * (later.volume_ml / first.volume_ml - 1)});
      double percent =
          uncertainty.of(first.volume_ml, std::isnan(changes[v][0].change_percent)
                                              ? 0
                                              : change.change_percent - changes[v][0].change_percent);
      // Sharpness and noise move the ventricles' long walls more than the curl shows.
      if (std::ranges::count(ventricle_codes, parts[k].keys[0]) > 0) percent = std::hypot(percent, 0.7);
      if (likeness != Likeness::alike)
        percent = std::hypot(percent, 100 * (later.surface_ml - first.surface_ml) / first.volume_ml);
      // The network draws a border a little differently in each contrast.
      if (likeness == Likeness::by_network)
        percent = std::hypot(percent, 4.0, 15 / std::cbrt(first.volume_ml));
      change.uncertainty_percent = v == 0 ? change.change_percent : percent;
    }
  }
  return changes;
}

}  // namespace mixel::stages
