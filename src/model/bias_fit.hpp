#pragma once

#include <array>
#include <vector>

#include "model/axis.hpp"
#include "model/bias_field.hpp"
#include "model/mixture.hpp"
#include "model/sums.hpp"

namespace mixel::model {

struct BiasStep {
  /// To be added to the field. It leaves the field's logarithm with a mean of 0 over the tissue.
  BiasField change;
  /// The mean of the change over each tissue, which that tissue's mean must give up.
  std::vector<double> tissue_shift;
  /// The change's standard deviation within the tissues.
  double size = 0;
};

/// The M-step for the field: penalised least squares on the relative residuals of the pure tissues.
///
/// A coil scales every tissue alike, and anatomy does not. So the field is fitted to alternate tissues (GM,
/// WM) separately first, and the more those two fits disagree, the stiffer the joint one is made.
class BiasFit {
 public:
  explicit BiasFit(const std::array<Axis, 3>& axes);

  /// `relaxation` lengthens the step that the residuals ask for.
  BiasStep step(const Sums& sums, const std::vector<Tissue>& tissues, int channel, const BiasField& field,
                double relaxation);

 private:
  /// Normal equations for a change of the field, with a free constant for each tissue eliminated.
  struct Equations {
    std::vector<double> matrix;
    std::vector<double> right;
  };
  /// For every second tissue from `first_tissue` on.
  void set_up(const Sums& sums, const std::vector<Tissue>& tissues, int channel, int first_tissue,
              Equations& equations) const;
  std::vector<double> solve_penalised(const Equations& equations, double weight, double stiffness);
  double mean_over(const Sums& sums, int tissue, const std::vector<double>& coefficients) const;

  /// Every monomial but the constant.
  std::vector<Powers> terms_;
  std::vector<int> places_;
  /// The quadratic form of the mean squared third derivative, with the longest axis spanning (-1, 1).
  std::vector<double> roughness_;
  /// Kept between steps, because on a GPU a step takes longer than the rest of its round.
  Equations joint_, other_;
  std::vector<double> factor_;
};

}  // namespace mixel::model
