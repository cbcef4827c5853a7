#pragma once

#include <cstddef>
#include <memory>

#include "device/buffer.hpp"
#include "device/handles.hpp"
#include "device/program.hpp"
#include "mixel/devices.hpp"
#include "mixel/engine.hpp"

namespace mixel::device {

/// An application's own cl_context, cl_device_id and in-order cl_command_queue.
struct HostQueue {
  _cl_context* context = nullptr;
  _cl_device_id* device = nullptr;
  _cl_command_queue* queue = nullptr;
};

/// An open device with its programs, its memory account and what it has learnt of the cost of operations.
/// Every member may be called from any thread. Work is submitted through a Scheduler, one at a time.
class Session {
 public:
  /// Opens the best device that matches `options.device` and works. Throws DeviceError if none works,
  /// InputError if none matches.
  explicit Session(const EngineOptions& options = {});
  /// Works on the application's queue, which it retains. Ignores `options.device`.
  Session(const HostQueue& host, const EngineOptions& options);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session();

  const DeviceInfo& info() const;
  /// For opening another session in the same context.
  HostQueue queue() const;
  /// The floats in one of the device's own vector registers.
  std::size_t vector_width() const;
  /// An NVIDIA card's compute capability, such as 35 for 3.5; 0 for any other device.
  unsigned nvidia_capability() const;

  /// Builds a program, or finds it among those built before.
  Program build(const ProgramSource& source);

  /// Throws DeviceError past the limits of memory(). 0 bytes give an empty buffer.
  /// A CPU device works in `host_pages`, if they are given, so that nothing need be copied.
  Buffer allocate(std::size_t bytes, std::shared_ptr<void> host_pages = {});
  /// Pinned host memory, which a GPU reads at the full speed of its bus. It is slow to get, so keep it. It is
  /// null if the driver refuses.
  std::shared_ptr<void> try_allocate_pinned(std::size_t bytes);
  /// Empty if the device has no such image, or no room for it.
  Buffer try_allocate_image(const ImageSize& size);
  MemoryUse memory() const;
  /// Lowers the recorded peak to what is held now.
  void reset_peak_memory();

  /// The time budget of one operation; 0 lifts it. Takes effect at the next chunk.
  void set_chunk_ms(double chunk_ms);
  double chunk_ms() const;

  /// Has CLBlast build its kernel for products with these transposes, which takes seconds the first time on
  /// a machine. It uses a queue of its own, so it may run on another thread beside any other call.
  void warm_up_gemm(bool a_transposed = false, bool b_transposed = false);
  struct State;
  State& state() const { return *state_; }

 private:
  std::unique_ptr<State> state_;
};

}  // namespace mixel::device
