#include "device/gemm.hpp"

#include "device/scheduler.hpp"
#include "device/state.hpp"

// After state.hpp, which sets the OpenCL version.
#include <clblast.h>

namespace mixel::device {
namespace {

clblast::Transpose transpose_of(const Matrix& matrix) {
  return matrix.transposed ? clblast::Transpose::kYes : clblast::Transpose::kNo;
}

/// `rows` and `columns` are those that the product sees.
std::size_t stride_of(const Matrix& matrix, std::size_t rows, std::size_t columns) {
  if (matrix.stride != 0) return matrix.stride;
  return matrix.transposed ? rows : columns;
}

}  // namespace

cl::Event enqueue_gemm(Session::State& session, const cl::CommandQueue& queue, const Gemm& product) {
  cl_command_queue handle = queue();
  cl::Event event;
  const int status = session.clblast.call(session.facts.is_pocl, [&] {
    const auto& [m, n, k, a, b, c, accumulate] = product;
    return static_cast<int>(clblast::Gemm(
        clblast::Layout::kRowMajor, transpose_of(a), transpose_of(b), m, n, k, 1.0F, a.buffer->handle(),
        a.offset, stride_of(a, m, k), b.buffer->handle(), b.offset, stride_of(b, k, n),
        accumulate ? 1.0F : 0.0F, c.buffer->handle(), c.offset, stride_of(c, m, n), &handle, &event()));
  });
  check(status, "multiply matrices with CLBlast");
  return event;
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
