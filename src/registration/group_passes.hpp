#pragma once

#include <Eigen/Core>
#include <array>
#include <cstdint>
#include <vector>

#include "../../cl_kernels/register/group.h"
#include "compute/queue.hpp"
#include "image/volume.hpp"

// The passes that register a group of images to their mean. They work on a grid of cubic cells along its
// world's axes, whose sides are multiples of NODE_CELLS. src/registration/group_reference.cpp defines them.
namespace mixel::registration {

/// One scan of a group.
struct Member {
  /// As ops::scan_of() gives it, with at least two voxels along each axis.
  DeviceImage scan;
  /// From the group's world to the scan's.
  image::Affine to_scan = image::Affine::Identity();
  /// The intensities that count as 0 and as 1, and the one that marks voxels that show nothing.
  float zero = 0;
  float one = 1;
  float blank = image::unknown;
  /// Then one blank voxel of eight spoils a sample. Otherwise it takes all, since dark CSF has that value
  /// too.
  bool is_stripped = false;
  /// Empty, or a NodeValue at each node of node_grid(). It applies before `to_scan`.
  DeviceImage field = {};
};

/// A shift along x, y and z in mm, and a gain less 1.
using NodeValue = std::array<float, FIELD_TERMS>;

Grid node_grid(const Grid& cells);
DeviceImage still_field(const Grid& cells);

/// The cells that take part in a fit: those where `depth` lies from `low` to `high`, in the listed nodes.
struct Region {
  using Node = std::array<std::uint16_t, 4>;
  using Span = std::array<std::int16_t, 2>;

  /// No node may lie on a face of the lattice.
  Region(DeviceImage depth_map, float least, float most, const std::vector<Node>& chosen);

  DeviceImage depth;
  float low;
  float high;
  DeviceImage nodes;
  /// For each node of the lattice, its place in `nodes` or -1.
  DeviceImage listed;
  /// For each row of the lattice, the first and the last node that is listed or beside one that is.
  DeviceImage spans;
};

/// The member's intensity at each cell of the region's spans. It is NaN elsewhere, beyond the scan's view,
/// and
/// where the scan is blank.
DeviceImage sample_member(Queue& queue, const Member& member, const Region& region);

/// The images that a cell's terms are made of. cl_kernels/register/group.h lists the terms.
struct Compared {
  DeviceImage image;
  DeviceImage mean;
  DeviceImage surface;
};

/// NODE_MOMENTS for each node of the region. A node counts half if the mean squared residual that no gain
/// explains is `tolerance`.
DeviceImage sum_moments(Queue& queue, const Compared& compared, const Region& region, float tolerance);

/// The affine's elements act on places in units of this, so that each moves a brain's surface alike.
inline constexpr double affine_unit_mm = 70;

/// TOTAL_ROWS of sums over the nodes, each of which has a gain of its own. The last row begins with the
/// number of cells and with the variation within nodes: of the mean, of the mean with the residual, and of
/// the residual.
using Totals = Eigen::Matrix<double, TOTAL_ROWS, TOTAL_TERMS, Eigen::RowMajor>;

/// A Totals of floats for each block of nodes, which download_totals() adds up.
DeviceImage total_moments(Queue& queue, const DeviceImage& moments, const Region& region);
Totals download_totals(Queue& queue, const DeviceImage& of_blocks);

/// How much of each of the LOOK_TERMS an image has beyond the mean.
using Looks = std::array<double, LOOK_TERMS>;

/// The weights of the field's squared slopes beside a cell's squared residual: of its shifts, and of its gain
/// in mm².
struct Stiffness {
  double shift;
  double gain;
};

/// A Gauss-Newton step from `field`, at which the moments were summed, by so many rounds of relaxation.
DeviceImage solve_field(Queue& queue, const DeviceImage& field, const DeviceImage& moments,
                        const Region& region, const Looks& looks, Stiffness stiffness, int rounds);

/// The image less the mean and its looks. It is NaN on the grid's faces.
DeviceImage find_residuals(Queue& queue, const Compared& compared, const Looks& looks);

}  // namespace mixel::registration
