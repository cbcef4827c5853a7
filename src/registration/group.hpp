#pragma once

#include <vector>

#include "registration/group_passes.hpp"

namespace mixel::registration {

/// The region of the nodes off the lattice's faces that hold such cells and lie above that height.
Region region_of(Queue& queue, const DeviceImage& depth, float low, float high, double lowest_mm);

/// Registers scans of one anatomy and of like contrast to their mean, so that none is favoured (Reuter et al.
/// 2012). Each is read anew from its own voxels in every pass, and blurred to the coarsest one's resolution.
///
/// A copy goes on by itself from where the original was.
class Group {
 public:
  /// What a pass finds of one member.
  struct Finding {
    Looks looks{};
    /// The correlation of its fine detail with that of the others' mean.
    double likeness = 0;
    /// The mean square of what neither a local gain nor the looks explain, and the cells that it is over.
    double misfit = 0;
    double cells = 0;
  };

  /// The members must lie within about 2 mm of each other.
  Group(Queue& queue, const Grid& cells, std::vector<Member> members);

  // Once it is deformed, a group must keep its region.

  /// Refines each member's affine, until it has settled.
  void fit_affines(const Region& region);
  /// Refines their fields, in at most so many steps. The findings are then those of the final fields.
  void deform(const Region& region, Stiffness stiffness, int steps);

  /// Sets the last of the looks, from a map that is not blurred yet. Without it, that look is 0.
  void set_surface(const DeviceImage& density);

  const std::vector<Member>& members() const { return members_; }
  const std::vector<Finding>& findings() const { return findings_; }
  /// These two are of the last pass.
  const DeviceImage& mean() const { return mean_; }
  DeviceImage residuals(std::size_t member) const;

 private:
  struct Sums {
    DeviceImage moments;
    Totals totals = Totals::Zero();
  };

  void sample(const Region& region);
  std::vector<Sums> compare(const Region& region);

  Queue& queue_;
  Grid cells_;
  std::vector<Member> members_;
  /// The variance of the blur that all members are brought to, and of each member's own, along the grid's
  /// axes.
  Eigen::Array3d blur_;
  std::vector<Eigen::Array3d> own_blurs_;
  DeviceImage surface_;
  /// These are empty once a member has moved.
  std::vector<DeviceImage> images_;
  DeviceImage mean_;
  std::vector<Finding> findings_;
};

}  // namespace mixel::registration
