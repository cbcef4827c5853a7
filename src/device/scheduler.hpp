#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "device/buffer.hpp"
#include "device/gemm.hpp"
#include "device/program.hpp"
#include "device/session.hpp"
#include "mixel/cancel.hpp"
#include "mixel/profile.hpp"

namespace mixel::device {

/// A kernel's work, as blocks that may be cut into chunks anywhere. In each chunk, group g owns the
/// `blocks_per_group` blocks from `first_block + g * blocks_per_group`, and must leave those from
/// `end_block`.
struct Launch {
  std::uint32_t first_block = 0;
  std::uint32_t end_block = 0;
  /// Keep it fixed for a kernel: PoCL compiles again for each size.
  std::size_t group_size = 1;
  std::uint32_t blocks_per_group = 1;
  /// Names the spans; empty for the kernel's own name.
  std::string_view name = {};
  /// The least memory traffic and the arithmetic of a block. The cost of a block is learnt for each kernel,
  /// name and size of these two.
  double bytes_per_block = 0;
  double flops_per_block = 0;
};

/// The name of the spans of Scheduler::copy_to_image.
inline constexpr std::string_view image_copy_name = "copy to texture";

/// Submits one job's operations to a session's queue, in order, cut to its time budget, and times each.
///
/// A call returns when its last chunk is queued. Kernel arguments may then be changed, but host memory given
/// to write() or read() is in use until finish(). When a call throws (Cancelled, DeviceError) nothing is left
/// in flight, nor after the destructor: so declare the scheduler after the host memory that it touches.
class Scheduler {
 public:
  explicit Scheduler(Session& session, const CancelToken& cancel = {});
  Scheduler(const Scheduler&) = delete;
  Scheduler& operator=(const Scheduler&) = delete;
  ~Scheduler();

  void run(Kernel& kernel, const Launch& launch);
  /// Launches one group on an empty range, for drivers that compile at the first launch. All arguments must
  /// be set; empty Buffers will do.
  void warm_up(Kernel& kernel, std::size_t group_size);

  /// Offsets and sizes are in bytes.
  void write(const Buffer& to, std::size_t offset, const void* from, std::size_t bytes,
             std::string_view name = "upload");
  void read(const Buffer& from, std::size_t offset, void* to, std::size_t bytes,
            std::string_view name = "download");

  /// Fills the first `size.depth` planes of an image of that width and height.
  void copy_to_image(const Buffer& from, const Buffer& image, const ImageSize& size);

  /// CLBlast's SGEMM. It cannot be cut, so keep it small. A large product is several kernels, of which the
  /// span covers only the last.
  void gemm(const Gemm& product, std::string_view name = "gemm");

  /// Waits for all that was submitted.
  void finish();

  /// Finishes, and hands over one span for each operation since the last call.
  std::vector<Span> take_spans();

 private:
  friend class Session;
  Scheduler(Session& session, _cl_command_queue* queue);

  class Impl;
  std::unique_ptr<Impl> impl_;
};

/// The time of the spans of that kind together.
double total_ms(const std::vector<Span>& spans, Span::Kind kind);

/// The statistics of the kernels and transfers among `spans`.
ChunkStatistics chunk_statistics(const std::vector<Span>& spans);

}  // namespace mixel::device
