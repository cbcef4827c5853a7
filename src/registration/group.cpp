#include "registration/group.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>

#include "ops/blend.hpp"
#include "ops/blur.hpp"
#include "ops/fill.hpp"
#include "ops/resample.hpp"
#include "ops/shrink.hpp"

namespace mixel::registration {
namespace {

/// Every image gets this much blur in mm², so that slopes between cells are true to it.
constexpr double least_blur = 0.5;
constexpr int most_affine_steps = 8;
/// After a step this short, what is left is a tenth of it.
constexpr double settled_step_mm = 0.15;
/// The fields have settled once a step lowers the misfit by less than this share.
constexpr double least_gain = 0.08;
constexpr int relaxation_rounds = 16;
/// A node counts half if its misfit is this many times the mean, as at a new lesion or a pulsing vessel.
constexpr double tolerated_misfits = 30;

/// The sampling would pass over many of such small voxels, and keep their noise.
DeviceImage without_fine_voxels(Queue& queue, const DeviceImage& scan) {
  constexpr double fine_mm = 0.68;
  return std::ranges::min(scan.grid.spacing_mm) < fine_mm ? ops::shrink(queue, scan, 1) : scan;
}

/// A voxel averages over its own width, and interpolation adds twice that variance.
Eigen::Array3d blur_of(const Member& member) {
  const Eigen::Matrix3d edges = (member.to_scan.inverse() * image::voxel_to_world(member.scan.grid)).linear();
  return edges.rowwise().squaredNorm() / 4;
}

/// The least-squares weights of the terms from `first` up to the residual, and the sum of squares that is
/// left.
std::pair<Eigen::VectorXd, double> regress(const Totals& totals, int first) {
  constexpr int residual = TOTAL_TERMS - 1;
  const int count = residual - first;
  Eigen::MatrixXd normal = totals.block(first, first, count, count);
  // A slab leaves some motions undecided, and a look may be 0 throughout.
  normal.diagonal().array() += 1e-7 * totals(TOTAL_TERMS, 0) + 1e-9;
  const Eigen::VectorXd right = totals.col(residual).segment(first, count);
  const Eigen::VectorXd weights = normal.ldlt().solve(right);
  return {weights, std::max(totals(residual, residual) - weights.dot(right), 0.0)};
}

Group::Finding finding_of(const Totals& totals, std::size_t members) {
  const auto [looks, left] = regress(totals, TOTAL_TERMS - 1 - LOOK_TERMS);
  const double cells = totals(TOTAL_TERMS, 0);
  Group::Finding finding{.misfit = left / (cells + 1e-9), .cells = cells};
  std::copy_n(looks.data(), LOOK_TERMS, finding.looks.begin());
  // The member is the mean plus the residual, and the others' mean is the mean less a share of it.
  const auto covariance = [&](double a, double b) {
    return totals(TOTAL_TERMS, 1) + (a + b) * totals(TOTAL_TERMS, 2) + a * b * totals(TOTAL_TERMS, 3);
  };
  const double others = -1 / static_cast<double>(members - 1);
  finding.likeness = covariance(1, others) / std::sqrt(covariance(1, 1) * covariance(others, others) + 1e-12);
  return finding;
}

double mean_misfit(const std::vector<Group::Finding>& findings) {
  double sum = 0;
  for (const Group::Finding& finding : findings) sum += finding.misfit;
  return sum / static_cast<double>(findings.size());
}

}  // namespace

Region region_of(Queue& queue, const DeviceImage& depth, float low, float high, double lowest_mm) {
  const Grid lattice = node_grid(depth.grid);
  const std::vector<float> depths = queue.download<float>(ops::resample(queue, depth, lattice));
  const image::Affine to_world = image::voxel_to_world(lattice);
  std::vector<Region::Node> nodes;
  const auto& size = lattice.size;
  for (std::size_t z = 1; z + 1 < size[2]; ++z) {
    if ((to_world * image::Vector(0, 0, double(z))).z() < lowest_mm) continue;
    for (std::size_t y = 1; y + 1 < size[1]; ++y) {
      for (std::size_t x = 1; x + 1 < size[0]; ++x) {
        // A node's outer cells lie a third of the way to its neighbours.
        const float* const own = &depths[(z * size[1] + y) * size[0] + x];
        float reach = 0;
        for (const std::size_t step : {std::size_t{1}, size[0], size[0] * size[1]})
          reach += std::abs(*(own + step) - *(own - step)) / (2 * NODE_CELLS);
        if (*own + reach >= low && *own - reach <= high)
          nodes.push_back({std::uint16_t(x), std::uint16_t(y), std::uint16_t(z)});
      }
    }
  }
  return {depth, low, high, nodes};
}

Group::Group(Queue& queue, const Grid& cells, std::vector<Member> members)
    : queue_(queue),
      cells_(cells),
      members_(std::move(members)),
      blur_(Eigen::Array3d::Zero()),
      surface_(ops::zeros(queue, cells)) {
  for (Member& member : members_) {
    member.scan = without_fine_voxels(queue, member.scan);
    blur_ = blur_.max(own_blurs_.emplace_back(blur_of(member)) + least_blur);
  }
}

void Group::sample(const Region& region) {
  for (std::size_t k = images_.size(); k < members_.size(); ++k) {
    const Eigen::Array3d added = blur_ - own_blurs_[k];
    images_.push_back(
        ops::blur_by(queue_, sample_member(queue_, members_[k], region), {added[0], added[1], added[2]}));
    if (images_.size() == members_.size()) mean_ = ops::mean_of(queue_, images_);
  }
}

std::vector<Group::Sums> Group::compare(const Region& region) {
  sample(region);
  const double tolerance = findings_.empty() ? 1 : tolerated_misfits * mean_misfit(findings_) + 1e-8;
  std::vector<Sums> sums;
  std::vector<DeviceImage> totals;
  for (const DeviceImage& image : images_) {
    sums.push_back({sum_moments(queue_, {image, mean_, surface_}, region, static_cast<float>(tolerance))});
    totals.push_back(total_moments(queue_, sums.back().moments, region));
  }
  findings_.clear();
  for (std::size_t k = 0; k < sums.size(); ++k) {
    sums[k].totals = download_totals(queue_, totals[k]);
    findings_.push_back(finding_of(sums[k].totals, members_.size()));
  }
  return sums;
}

void Group::fit_affines(const Region& region) {
  findings_.clear();
  double longest_mm = INFINITY;
  for (int step = 0; step < most_affine_steps && longest_mm > settled_step_mm; ++step) {
    longest_mm = 0;
    for (std::size_t k = 0; const Sums& sums : compare(region)) {
      const Eigen::VectorXd weights = regress(sums.totals, 0).first;
      Eigen::Matrix<double, 3, 4> change = -Eigen::Matrix<double, 3, 4, Eigen::RowMajor>::Map(weights.data());
      longest_mm = std::max(longest_mm, change.norm());
      change.leftCols<3>() /= affine_unit_mm;
      image::Affine motion = image::Affine::Identity();
      motion.affine() += change;
      Member& member = members_[k++];
      member.to_scan = member.to_scan * motion;
    }
    images_.clear();
  }
}

void Group::deform(const Region& region, Stiffness stiffness, int steps) {
  for (double before = INFINITY;; --steps) {
    const std::vector<Sums> sums = compare(region);
    const double misfit = mean_misfit(findings_);
    if (steps == 0 || !(misfit < (1 - least_gain) * std::exchange(before, misfit))) return;
    for (std::size_t k = 0; k < members_.size(); ++k) {
      DeviceImage& field = members_[k].field;
      field = solve_field(queue_, field ? field : still_field(cells_), sums[k].moments, region,
                          findings_[k].looks, stiffness, relaxation_rounds);
    }
    images_.clear();
  }
}

void Group::set_surface(const DeviceImage& density) {
  surface_ = ops::blur_by(queue_, density, {least_blur, least_blur, least_blur});
}

DeviceImage Group::residuals(std::size_t member) const {
  return find_residuals(queue_, {images_.at(member), mean_, surface_}, findings_[member].looks);
}

}  // namespace mixel::registration
