#include "stages/change/midway.hpp"

#include <cmath>
#include <future>

#include "ops/kernels.hpp"
#include "ops/resample.hpp"
#include "registration/affine_fit.hpp"
#include "registration/group_passes.hpp"
#include "stages/align/motion.hpp"

namespace mixel::stages {

image::Affine rigid_part(image::Affine affine) {
  affine.linear() = affine.rotation();
  return affine;
}

Midway::Midway(Queue& queue, const std::vector<Located>& visits) {
  const std::size_t count = visits.size();
  // A frame is a visit's pose without its stretches. All motions below are between frames, and so are small.
  std::vector<image::Affine> frames;
  Eigen::Matrix3d stretch = Eigen::Matrix3d::Zero();
  for (const Located& visit : visits) {
    const image::Affine& pose = visit.pose.to_subject;
    frames.push_back(rigid_part(pose * Eigen::Translation3d(mni_middle)));
    stretch += frames.back().linear().transpose() * pose.linear() / static_cast<double>(count);
  }
  from_mni = image::Affine(stretch) * Eigen::Translation3d(-mni_middle);

  std::vector<std::future<registration::Points>> brains;
  for (std::size_t k = 0; k < count; ++k) {
    const Located& own = visits[k];
    brains.push_back(queue.workers().start(
        [&own, centre = image::Vector(frames[k].translation()),
         inside = ops::download(queue, ops::resample(queue, own.pose.cavity, own.overview.grid))] {
          return brain_points(own.overview, inside, centre);
        }));
  }
  std::vector<Eigen::Matrix4d> sums(count, 2 * Eigen::Matrix4d::Identity());
  for (std::size_t from = 0; from < count; ++from) {
    const registration::Points points = brains[from].get();
    // The points lie about the frame's origin, along the axes of their own world.
    const image::Affine turn(frames[from].linear());
    for (std::size_t to = 0; to < count; ++to) {
      if (to == from) continue;
      constexpr int steps = 15;
      const registration::AffineFit fit =
          registration::fit_affine(queue, points, visits[to].cells, frames[to] * turn.inverse(),
                                   registration::Freedom::rigid, steps, 1);
      const image::Affine motion = frames[to].inverse() * fit.to_volume * turn;
      sums[to] += motion.matrix();
      sums[from] += motion.inverse().matrix();
    }
  }
  for (std::size_t k = 0; k < count; ++k)
    to_visits.push_back(frames[k] * rigid_part(image::Affine(Eigen::Matrix4d(sums[k] / sums[k](3, 3)))));

  constexpr double cell_mm = 1.5;
  const Grid box = labeller_box(from_mni);
  std::array<std::size_t, 3> size{};
  image::Vector corner;
  for (int a = 0; a < 3; ++a) {
    size[a] = NODE_CELLS * std::lround(double(box.size[a]) * box.spacing_mm[a] / (NODE_CELLS * cell_mm));
    corner[a] = -cell_mm * static_cast<double>(size[a] - 1) / 2;
  }
  cells = image::grid_of(size, Eigen::Translation3d(corner) * Eigen::Scaling(cell_mm));
}

}  // namespace mixel::stages
