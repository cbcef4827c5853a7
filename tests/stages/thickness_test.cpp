// The thickness of folded phantoms whose own is known.

#include "stages/cortex/thickness.hpp"

#include <iomanip>
#include <numeric>

#include "compute/trials.hpp"
#include "stages/cortex_phantom.hpp"

namespace mixel::testing {
namespace {

class CortexThickness : public ::testing::Test {
 protected:
  double measured_mm(const FoldedPhantom& phantom);

  device::Session session{EngineOptions{}};
  Bench bench{&session};
};

/// The mean over the middle of the phantom, away from the cut edges of its folds.
double CortexThickness::measured_mm(const FoldedPhantom& phantom) {
  const PhantomImages images(phantom);
  const stages::CortexBox box(images.strips);
  const std::vector<std::uint16_t> columns = bench.queue.download<std::uint16_t>(
      stages::measure_columns(bench.queue, box, images.cortex(bench.queue)));
  double sum = 0;
  double count = 0;
  image::for_each_voxel(box.grid, [&](std::size_t i, const image::Vector& place) {
    if (columns[i] == 0 || place.cwiseAbs().maxCoeff() > phantom.side_mm / 2 - 6) return;
    sum += columns[i];
    ++count;
  });
  return sum / count / THICKNESS_PER_MM;
}

TEST_F(CortexThickness, OfFoldedPhantomsIsRightToAFractionOfAVoxel) {
  std::vector<double> errors;
  for (const double thickness : {1.5, 2.5, 4.0}) {
    for (const double gap : {0.0, 0.5, 2.0}) {
      std::cout << thickness << " mm thick, sulci of " << gap << " mm:" << std::setprecision(2);
      for (const double voxel : {0.8, 1.0, 1.2}) {
        const double error = measured_mm({thickness, gap, image::Vector::Constant(voxel)}) - thickness;
        EXPECT_LT(std::abs(error), 0.25) << voxel;
        std::cout << ' ' << error;
        errors.push_back(std::abs(error));
      }
      std::cout << '\n';
    }
  }
  const double mean = std::reduce(errors.begin(), errors.end()) / double(errors.size());
  std::cout << "mean error " << mean << " mm\n";
  EXPECT_LT(mean, 0.15);
}

TEST_F(CortexThickness, FollowsALossAlsoWhereThatOpensAClosedSulcus) {
  for (const double gap : {0.0, 2.0}) {
    const double before = measured_mm({2.6, gap});
    for (const double loss : {0.1, 0.3}) {
      const double read = (before - measured_mm({2.6 - loss, gap + 2 * loss})) / loss;
      std::cout << "sulci of " << gap << " mm, loss of " << loss << " mm: " << read << '\n';
      EXPECT_NEAR(read, 1, 0.2);
    }
  }
}

TEST_F(CortexThickness, HoldsInFineAndInOblongVoxels) {
  EXPECT_NEAR(measured_mm({2.5, 0.5, image::Vector::Constant(0.5)}), 2.5, 0.15);
  EXPECT_NEAR(measured_mm({2.5, 0.5, {0.7, 1.5, 0.9}}), 2.5, 0.15);
}

TEST_F(CortexThickness, LeavesOutDuraThatLiesCloseToTheCortex) {
  EXPECT_NEAR(measured_mm({.thickness_mm = 2.5, .gap_mm = 3, .dura_mm = 1.4}), measured_mm({2.5, 3}), 0.1);
}

}  // namespace
}  // namespace mixel::testing
