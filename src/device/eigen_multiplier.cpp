#include <Eigen/Core>
#include <utility>
#include <vector>

#include "device/multiplier.hpp"

namespace mixel::device {
namespace {

/// A matrix, with whatever lies between its rows.
class HostCopy {
 public:
  /// `rows` and `columns` are those that the product sees.
  HostCopy(const cl::CommandQueue& queue, const Matrix& matrix, std::size_t rows, std::size_t columns)
      : matrix_(matrix), rows_(rows), columns_(columns) {
    if (matrix.transposed) std::swap(rows, columns);
    values_.resize((rows - 1) * matrix.stride + columns);
    check(clEnqueueReadBuffer(queue(), matrix.buffer->handle(), CL_TRUE, matrix.offset * sizeof(float),
                              values_.size() * sizeof(float), values_.data(), 0, nullptr, nullptr),
          "read from the device");
  }

  auto view() {
    using Strides = Eigen::Stride<Eigen::Dynamic, Eigen::Dynamic>;
    const auto stride = Eigen::Index(matrix_.stride);
    return Eigen::Map<Eigen::MatrixXf, Eigen::Unaligned, Strides>(
        values_.data(), Eigen::Index(rows_), Eigen::Index(columns_),
        matrix_.transposed ? Strides(stride, 1) : Strides(1, stride));
  }

  cl::Event write_back(const cl::CommandQueue& queue) const {
    cl::Event event;
    check(clEnqueueWriteBuffer(queue(), matrix_.buffer->handle(), CL_TRUE, matrix_.offset * sizeof(float),
                               values_.size() * sizeof(float), values_.data(), 0, nullptr, &event()),
          "write to the device");
    return event;
  }

 private:
  Matrix matrix_;
  std::size_t rows_;
  std::size_t columns_;
  std::vector<float> values_;
};

class EigenMultiplier final : public Multiplier {
 public:
  cl::Event enqueue(const cl::CommandQueue& queue, const Gemm& product) override {
    HostCopy a(queue, product.a, product.m, product.k);
    HostCopy b(queue, product.b, product.k, product.n);
    HostCopy c(queue, product.c, product.m, product.n);
    Eigen::MatrixXd sums = a.view().cast<double>().lazyProduct(b.view().cast<double>());
    if (product.accumulate) sums += c.view().cast<double>();
    c.view() = sums.cast<float>();
    return c.write_back(queue);
  }
};

}  // namespace

std::unique_ptr<Multiplier> eigen_multiplier() { return std::make_unique<EigenMultiplier>(); }

}  // namespace mixel::device
