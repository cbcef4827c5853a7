#include "device/gemm.hpp"

#include <array>
#include <utility>

#include "device/scheduler.hpp"
#include "device/state.hpp"

namespace mixel::device {
namespace {

/// `rows` and `columns` are those that the product sees.
void spell_out_stride(Matrix& matrix, std::size_t rows, std::size_t columns) {
  if (matrix.stride == 0) matrix.stride = matrix.transposed ? rows : columns;
}

}  // namespace

ProductSteps steps_of(const DeviceInfo& device, Gemm product) {
  constexpr std::size_t most_columns = 16;
  // Not const, which would put them in the file.
  static std::array<float, 2048 * most_columns> zeros{};
  spell_out_stride(product.a, product.m, product.k);
  spell_out_stride(product.b, product.k, product.n);
  spell_out_stride(product.c, product.m, product.n);
  const std::size_t floats = product.m * product.n;
  const bool is_thin = product.n <= most_columns && product.c.stride == product.n && floats <= zeros.size();
  if (!has_clblast || device.type == DeviceInfo::Type::gpu || !is_thin)
    return {.zeros = {}, .parts = {product}};

  ProductSteps steps{.zeros = {zeros.data(), product.accumulate ? 0 : floats}, .parts = {}};
  product.accumulate = true;
  for (std::size_t columns = std::exchange(product.n, 1); columns > 0; --columns) {
    steps.parts.push_back(product);
    product.b.offset += product.b.transposed ? product.b.stride : 1;
    ++product.c.offset;
  }
  return steps;
}

void Session::warm_up_gemm(bool a_transposed, bool b_transposed) {
  cl_int status = CL_SUCCESS;
  const cl::CommandQueue queue(state_->context, state_->device, CL_QUEUE_PROFILING_ENABLE, &status);
  check(status, "create a command queue");

  // On an account of its own, so that it cannot upset another thread's plan for the memory.
  constexpr std::size_t side = 2;
  constexpr std::size_t cells = side * side;
  const float zeros[2 * cells] = {};
  const Buffer matrices(std::make_shared<MemoryAccount>(sizeof zeros, sizeof zeros), state_->context(),
                        sizeof zeros);
  Scheduler scheduler(*this, queue());
  scheduler.write(matrices, 0, zeros, sizeof zeros);
  scheduler.gemm({.m = side,
                  .n = side,
                  .k = side,
                  .a = {.buffer = &matrices, .transposed = a_transposed},
                  .b = {.buffer = &matrices, .transposed = b_transposed},
                  .c = {.buffer = &matrices, .offset = cells}},
                 "warm-up");
  scheduler.finish();
}

}  // namespace mixel::device
