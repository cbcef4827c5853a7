#include <atomic>
#include <functional>
#include <mutex>

#include "device/multiplier.hpp"
#include "device/pocl_room.hpp"
#include "device/process_guard.hpp"

// After multiplier.hpp, which sets the OpenCL version.
#include <clblast.h>

namespace mixel::device {
namespace {

// CLBlast's caches belong to the whole process.
std::mutex clblast_mutex;
std::size_t clblast_users = 0;

clblast::Transpose transpose_of(const Matrix& matrix) {
  return matrix.transposed ? clblast::Transpose::kYes : clblast::Transpose::kNo;
}

clblast::StatusCode by_matrix(const Gemm& product, cl_command_queue* queue, cl_event* event) {
  const auto& [m, n, k, a, b, c, accumulate] = product;
  return clblast::Gemm(clblast::Layout::kRowMajor, transpose_of(a), transpose_of(b), m, n, k, 1.0F,
                       a.buffer->handle(), a.offset, a.stride, b.buffer->handle(), b.offset, b.stride,
                       accumulate ? 1.0F : 0.0F, c.buffer->handle(), c.offset, c.stride, queue, event);
}

clblast::StatusCode add_by_vector(const Gemm& product, cl_command_queue* queue, cl_event* event) {
  const auto& [m, n, k, a, b, c, accumulate] = product;
  return clblast::Gemv(clblast::Layout::kRowMajor, transpose_of(a), a.transposed ? k : m,
                       a.transposed ? m : k, 1.0F, a.buffer->handle(), a.offset, a.stride, b.buffer->handle(),
                       b.offset, b.transposed ? 1 : b.stride, 1.0F, c.buffer->handle(), c.offset, c.stride,
                       queue, event);
}

class ClblastMultiplier final : public Multiplier {
 public:
  explicit ClblastMultiplier(const DeviceFacts& facts) : on_pocl_(facts.is_pocl) {}

  /// The last user clears CLBlast's cache, as it keeps contexts alive.
  ~ClblastMultiplier() override {
    if (!counted_) return;
    const std::lock_guard lock(clblast_mutex);
    if (--clblast_users == 0) clblast::ClearCache();
  }

  cl::Event enqueue(const cl::CommandQueue& queue, const Gemm& product) override {
    cl_command_queue handle = queue();
    cl::Event event;
    // By a vector, CLBlast would multiply what is in the result by 0, which keeps a NaN.
    const int status = product.n == 1 && product.accumulate
                           ? call(gemv_cached_, [&] { return add_by_vector(product, &handle, &event()); })
                           : call(gemm_cached_, [&] { return by_matrix(product, &handle, &event()); });
    check(status, "multiply matrices with CLBlast");
    return event;
  }

 private:
  /// Until a routine has succeeded its calls take turns with all others, because CLBlast 1.5 races in filling
  /// its caches.
  int call(std::atomic<bool>& cached, const std::function<clblast::StatusCode()>& routine) {
    if (cached) return static_cast<int>(routine());
    const std::lock_guard lock(clblast_mutex);
    // CLBlast asks for the binary of each program that it builds.
    if (on_pocl_) require_room_for_pocl(pocl_loading_mib + pocl_binary_mib);
    if (!counted_) ++clblast_users;
    counted_ = true;
    int status = CL_SUCCESS;
    const auto first_call = [&] { status = static_cast<int>(routine()); };
    on_pocl_ ? guarding_first_compilation(first_call) : first_call();
    if (status == CL_SUCCESS) cached = true;
    return status;
  }

  bool on_pocl_;
  bool counted_ = false;
  std::atomic<bool> gemm_cached_ = false;
  std::atomic<bool> gemv_cached_ = false;
};

}  // namespace

std::unique_ptr<Multiplier> clblast_multiplier(const DeviceFacts& facts) {
  return std::make_unique<ClblastMultiplier>(facts);
}

}  // namespace mixel::device
