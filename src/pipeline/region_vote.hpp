#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "atlas/atlas.hpp"
#include "image/trilinear.hpp"
#include "stages/labelling.hpp"

namespace mixel::pipeline {

/// Decides between the atlas and the network on the region that a tissue's share of a voxel belongs to. They
/// are matched by FreeSurfer's codes, so a region that only the atlas knows keeps its territory.
class RegionVote {
 public:
  /// The atlas and the labelling must outlive it.
  RegionVote(const Atlas& atlas, const stages::Labelling& labelling, const support::Workers& workers);

  /// `place` is the voxel's in Atlas::region_grid, and `cell` in the labelling's grid. `nearest` is the
  /// labelling's nearest cell, from which most voxels are decided. The atlas alone decides a share that
  /// hardly `matters`.
  std::uint8_t region(int tissue, std::int32_t place, const image::Point& cell, std::size_t nearest,
                      bool matters) const {
    const std::uint8_t own = atlas_.territories[place][tissue];
    const std::uint32_t rivals = contenders_[nearest] & rivals_[tissue][own];
    return rivals == 0 || !matters ? own : contested(tissue, place, cell);
  }

 private:
  struct Candidate {
    network::Class kind;
    float weight;
    std::uint8_t region;
  };

  std::uint8_t contested(int tissue, std::int32_t place, const image::Point& cell) const;
  std::uint8_t nearest_parcel(std::int32_t place, std::uint8_t otherwise) const;

  const Atlas& atlas_;
  const stages::Labelling& labelling_;
  const image::Trilinear between_cells_;
  std::array<std::vector<Candidate>, 3> candidates_;
  /// Each region's class; `outside` if the network has none for it.
  std::array<network::Class, 256> class_of_{};
  /// Sets of classes, as bits: those that could take a tissue's voxel from a region, and those that fill
  /// enough of each cell to win.
  std::array<std::array<std::uint32_t, 256>, 3> rivals_{};
  std::vector<std::uint32_t> contenders_;
};

}  // namespace mixel::pipeline
