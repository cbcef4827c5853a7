#include "model/linear_algebra.hpp"

#include <gmock/gmock.h>

#include <random>

#include "mixel/error.hpp"

namespace mixel::model {
namespace {

TEST(LinearAlgebra, SolvesWhatIsPositiveDefiniteAndNothingElse) {
  std::mt19937 random(4);
  std::uniform_real_distribution<double> any(-1, 1);
  for (const std::size_t size : {1, 2, 4, 5, 7, 8, 9, 83}) {
    std::vector<double> matrix(size * size, NAN);
    std::vector<double> truth(size);
    for (std::size_t i = 0; i < size; ++i) {
      truth[i] = any(random);
      for (std::size_t j = i; j < size; ++j) matrix[i * size + j] = i == j ? double(size) : any(random);
    }
    const std::vector<double> right = multiply(matrix, truth);
    std::vector<double> indefinite = matrix;
    indefinite.back() = -1;
    EXPECT_THAT(solve_positive_definite(matrix, right),
                ::testing::Pointwise(::testing::DoubleNear(1e-13), truth));
    EXPECT_THROW(solve_positive_definite(indefinite, right), InputError);
  }
}

TEST(LinearAlgebra, WhitensACovarianceAndRefusesOneThatIsSingular) {
  ChannelMatrix covariance{};
  covariance[0][0] = 4;
  covariance[0][1] = covariance[1][0] = 2;
  covariance[1][1] = 10;
  const ChannelMatrix whitening = inverse_cholesky_factor(covariance, 2);
  EXPECT_NEAR(whitening[0][0], 1.0 / 2, 1e-14);
  EXPECT_EQ(whitening[0][1], 0);
  EXPECT_NEAR(whitening[1][0], -1.0 / 6, 1e-14);
  EXPECT_NEAR(whitening[1][1], 1.0 / 3, 1e-14);
  for (const double variance : {1.0, double{NAN}}) {
    covariance[1][1] = variance;
    EXPECT_THROW(inverse_cholesky_factor(covariance, 2), InputError);
  }
}

}  // namespace
}  // namespace mixel::model
