// The M-step on its own, from sums that are made up here.

#include "model/estimate.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <functional>

namespace mixel::model {
namespace {

using Position = std::array<double, 3>;
/// Of a component at a position.
using Intensity = std::function<double(int, const Position&)>;

constexpr std::array<Axis, 3> cube{{{0, 40, 1}, {0, 40, 1}, {0, 40, 1}}};
constexpr std::array true_means{0.3, 0.7, 1.0, 0.85};

double log_field_at(const BiasField& field, const Position& p) {
  return BiasField::log_field(field.row(p[1], p[2]), p[0]);
}

/// What a sweep would add up if the first `components` were mingled evenly, and each voxel were known.
Sums sums_of(const Description& model, const Fit& fit, const Intensity& intensity, int components = 3) {
  constexpr Axis sampled{0, 9, 1};
  constexpr double voxels_a_sample = 50;
  Sums sums(model, 1);
  for (int i = 0; i < 9 * 9 * 9; ++i) {
    const Position p{sampled.coordinate(i % 9), sampled.coordinate((i / 9) % 9),
                     sampled.coordinate(int(i / 81))};
    std::vector<double> quantities(sums.quantities());
    for (int k = 0; k < components; ++k) {
      const double residual =
          intensity(k, p) / std::exp(log_field_at(fit.fields[0], p)) - fit.tissues[k].mean[0];
      quantities[sums.weight(k)] = 1;
      quantities[sums.residual(k, 0)] = residual;
      quantities[sums.product(k, 0, 0)] = residual * residual;
    }
    double* total = sums.values().data();
    for (const Sums::Column& column : sums.columns()) {
      double with_z = voxels_a_sample * quantities[column.quantity] * std::pow(p[0], column.x_power);
      for (int c = 0; c < Sums::powers; ++c, with_z *= p[2]) {
        double with_y = with_z;
        for (int b = 0; b < Sums::powers; ++b, with_y *= p[1]) *total++ += with_y;
      }
    }
  }
  return sums;
}

Fit fit_with(const std::array<double, 3>& means) {
  Fit fit{.fields = {{}}, .scales = {{0, 1, 0.7}}, .axes = cube, .classes = 3};
  for (const double mean : means) fit.tissues.push_back({{mean}, {{{0.01}}}});
  return fit;
}

double coil(const Position& p) { return 0.05 * p[0] - 0.03 * p[1] * p[2]; }
double under_coil(int k, const Position& p) { return true_means.at(k) * std::exp(coil(p)); }

BiasStep step_for(const Intensity& intensity, const std::array<Axis, 3>& axes = cube, double relaxation = 1) {
  const Fit fit = fit_with({0.3, 0.7, 1});
  return BiasFit(axes).step(sums_of(tissue_chain(3), fit, intensity), fit.tissues, 0, {}, relaxation);
}

TEST(BiasFit, FindsAFieldThatScalesEveryTissueInOneStep) {
  const BiasStep step = step_for(under_coil);
  const BiasStep longer = step_for(under_coil, cube, 1.5);
  for (const Position& p : {Position{0.8, 0, 0}, {-0.5, 0.7, 0.7}, {0.1, -0.8, 0.6}}) {
    EXPECT_NEAR(log_field_at(step.change, p), coil(p), 0.002);
    EXPECT_NEAR(log_field_at(longer.change, p), 1.5 * log_field_at(step.change, p), 1e-9);
  }
  EXPECT_NEAR(step.size, std::hypot(0.05 / std::sqrt(3), 0.03 / 3), 0.001);
}

TEST(BiasFit, LeavesAnErrorOfTheMeansAndWhatCsfDoesAlone) {
  EXPECT_LT(step_for([](int k, const Position&) { return true_means.at(k) + 0.05 * k; }).size, 1e-4);
  EXPECT_LT(
      step_for([](int k, const Position& p) { return k == 0 ? under_coil(k, p) : true_means.at(k); }).size,
      1e-9);
}

TEST(BiasFit, IsStifferWhereTheTissuesDisagree) {
  const auto ripple = [](const Position& p) { return 0.1 * std::sin(4 * p[0]); };
  const double shared =
      step_for([&](int k, const Position& p) { return true_means.at(k) * (1 + ripple(p)); }).size;
  // Their mean is the same ripple.
  const double in_gm = step_for([&](int k, const Position& p) {
                         return true_means.at(k) * (1 + (k == 1 ? 2 : 0) * ripple(p));
                       }).size;
  EXPECT_GT(shared, 0.06);
  EXPECT_LT(in_gm, 0.7 * shared);
}

TEST(BiasFit, DoesNotVaryAlongAnAxisOfAFewVoxels) {
  const BiasStep step = step_for(under_coil, {{{0, 3, 1}, cube[1], cube[2]}});
  EXPECT_EQ(log_field_at(step.change, {-1, 0.5, 0.5}), log_field_at(step.change, {1, 0.5, 0.5}));
  EXPECT_NEAR(log_field_at(step.change, {0, 0.7, 0.7}), coil({0, 0.7, 0.7}), 0.002);
  EXPECT_EQ(step_for(under_coil, {{{0, 3, 1}, {0, 2, 1}, {0, 1, 1}}}).size, 0);
}

TEST(Estimator, ConvergesOnTheMeansAndTheField) {
  const Description model = tissue_chain(3);
  Estimator estimator(model, fit_with({0.4, 0.6, 0.9}), true);
  std::vector<double> changes(14);
  for (double& change : changes) change = estimator.update(sums_of(model, estimator.fit(), under_coil));
  EXPECT_GT(changes.front(), 0.2);
  EXPECT_LT(changes.back(), 1e-3);
  for (int k = 0; k < 3; ++k) {
    EXPECT_NEAR(estimator.fit().tissues[k].mean[0], true_means[k], 1e-3);
    EXPECT_GT(estimator.fit().tissues[k].covariance[0][0], 1e-5) << "a floor, though there is no noise";
  }
  EXPECT_NEAR(log_field_at(estimator.fit().fields[0], {0.6, 0.5, -0.7}), coil({0.6, 0.5, -0.7}), 1e-3);
}

TEST(Estimator, KeepsTheTissuesInOrderAndTheFieldFlatIfToldTo) {
  const Description model = tissue_chain(3);
  Estimator estimator(model, fit_with({0.3, 0.7, 1}), false);
  for (int round = 0; round < 6; ++round) {
    estimator.update(
        sums_of(model, estimator.fit(), [](int k, const Position& p) { return under_coil(2 - k, p); }));
    const std::vector<Tissue>& tissues = estimator.fit().tissues;
    ASSERT_TRUE(tissues[0].mean[0] < tissues[1].mean[0] && tissues[1].mean[0] < tissues[2].mean[0]);
  }
  EXPECT_THAT(estimator.fit().fields[0].coefficients, ::testing::Each(0.0));
}

TEST(Estimator, LetsAFurtherGaussianFollowItsVoxelsOrElseItsStart) {
  Description model = tissue_chain(3);
  model.components.push_back({1, {1, 2, 0.25}});
  for (const auto& [components, expected] : {std::pair(4, true_means[3]), {3, 0.775}}) {
    Estimator estimator(model, fit_with({0.3, 0.6, 1}), true);
    EXPECT_DOUBLE_EQ(estimator.fit().tissues.at(3).mean[0], 0.7);
    for (int round = 0; round < 12; ++round)
      estimator.update(sums_of(model, estimator.fit(), under_coil, components));
    EXPECT_NEAR(estimator.fit().tissues[3].mean[0], expected, 2e-3);
  }
}

}  // namespace
}  // namespace mixel::model
