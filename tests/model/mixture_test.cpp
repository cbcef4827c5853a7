#include "model/mixture.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <numeric>

#include "model/neighbourhood.hpp"
#include "model/reference_voxel.hpp"

namespace mixel::model {
namespace {

const Description chain = tissue_chain(3);

Round round_with_sds(const std::array<double, 3>& sds) {
  std::vector<Tissue> tissues(3);
  for (int k = 0; k < 3; ++k) {
    tissues[k].mean[0] = 0.3 + 0.35 * k;
    tissues[k].covariance[0][0] = square(sds[k]);
  }
  return {.mixture = mixture_of(chain, tissues, 1), .fields = {BiasField{}}};
}

TEST(Mixture, EachClassIsADensity) {
  for (const ClassDensity& density : round_with_sds({0.05, 0.03, 0.3}).mixture.classes) {
    constexpr int steps = 8000;
    double area = 0;
    for (int i = 0; i < steps; ++i) {
      const double along = std::abs(4.0 * i / steps - 1 - density.centre[0]) * density.whiten[0][0];
      area += std::exp(density.log_peak - square(std::max(along - density.half_length, 0.0)) / 2) * 4 / steps;
    }
    EXPECT_NEAR(area, 1, 1e-3);
  }
}

TEST(EStep, FractionsAreLinearBetweenNarrowTissues) {
  const Round round = round_with_sds({0.01, 0.01, 0.01});
  EXPECT_NEAR(reference::e_step(chain, {0.3 + 0.35 * 0.25}, {}, {}, round).fractions[1], 0.25, 1e-6);
  EXPECT_NEAR(reference::e_step(chain, {0.65 + 0.35 * 0.6}, {}, {}, round).fractions[2], 0.6, 1e-6);
}

TEST(EStep, AVesselGoesToTheBrightestTissueAndHasNoSay) {
  const auto vessel = reference::e_step(chain, {9}, {}, {}, round_with_sds({0.08, 0.04, 0.03}));
  EXPECT_GT(vessel.fractions[2], 0.999);
  EXPECT_NEAR(std::accumulate(vessel.weights.begin(), vessel.weights.end(), 0.0), 0, 1e-12);
}

TEST(EStep, NeighboursAndPriorsDecideADoubtfulVoxel) {
  Round round = round_with_sds({0.1, 0.1, 0.1});
  const PerChannel between_grey_and_white{0.825};
  round.smoothing = 1;
  EXPECT_GT(reference::e_step(chain, between_grey_and_white, {6, {1}}, {}, round).fractions[1], 0.7);
  EXPECT_GT(reference::e_step(chain, between_grey_and_white, {6, {2}}, {}, round).fractions[2], 0.7);
  round.prior_weight = 2;
  const reference::PerClass grey{0, 255, 0};
  EXPECT_GT(reference::e_step(tissue_chain(3, true), between_grey_and_white, {}, grey, round).fractions[1],
            0.7);
}

TEST(MrfWeights, FallWithDistanceInMillimetres) {
  const Grid thick_slices{{9, 9, 9}, {1, 1, 3}};
  const NeighbourWeights faces = mrf_weights(thick_slices, 6);
  EXPECT_DOUBLE_EQ(faces[neighbour_kind(0, 0, 1)], faces[neighbour_kind(1, 0, 0)] / 3);
  EXPECT_EQ(faces[neighbour_kind(1, 1, 0)], 0);
  const NeighbourWeights edges = mrf_weights(thick_slices, 18);
  EXPECT_DOUBLE_EQ(edges[neighbour_kind(1, 1, 0)], edges[neighbour_kind(1, 0, 0)] / std::sqrt(2));
  EXPECT_EQ(edges[neighbour_kind(1, 1, 1)], 0);
  EXPECT_GT(mrf_weights(thick_slices, 26)[neighbour_kind(1, 1, 1)], 0);
}

}  // namespace
}  // namespace mixel::model
