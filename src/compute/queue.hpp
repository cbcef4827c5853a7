#pragma once

#include <cstdint>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "compute/arguments.hpp"
#include "compute/device.hpp"
#include "device/scheduler.hpp"
#include "mixel/profile.hpp"
#include "support/workers.hpp"

namespace mixel::compute {

/// The blocks of a launch, with the least memory traffic and the arithmetic of each.
struct Blocks {
  std::size_t end = 0;
  double bytes = 0;
  double flops = 0;
  std::size_t first = 0;
};

/// One run's use of a device. Each operation on images takes a queue, and either launches its kernel there
/// or, if the queue is the reference's, runs its plain twin on the host.
///
///     const Reach planes = reach_of_items(per_block, per_plane);
///     queue.run(program, "scale", {blocks, bytes, flops}, 2.0F, planes, reads(in, planes), writes(out,
///     planes));
///
/// If a launch's images do not fit on the device together, it goes through them in slabs of blocks, which
/// changes no bit of the result. A launch returns when it is queued, and a download when it has arrived.
///
/// Several threads may share a queue, as long as the device has room for all their images.
class Queue {
 public:
  Queue(Device& device, support::Workers workers);
  Queue(const Queue&) = delete;
  Queue& operator=(const Queue&) = delete;
  ~Queue();

  /// Other threads wait while this is held. It is needed to use device() or what place() returns.
  [[nodiscard]] std::unique_lock<std::recursive_mutex> hold() const { return std::unique_lock(mutex_); }

  Device& device() const { return device_; }
  const support::Workers& workers() const { return workers_; }
  bool is_reference() const { return device_.is_reference(); }
  /// Whether the host's cores are free while kernels run.
  bool leaves_host_idle() const;

  template <class... Arguments>
  void run(const Program& program, std::string_view name, const Blocks& blocks,
           const Arguments&... arguments) {
    const auto held = hold();
    KernelSet& kernels = device_.kernels_of(program);
    run(kernels[name], kernels.group_size, blocks, arguments...);
  }

  template <class... Arguments>
  void run(device::Kernel& kernel, std::size_t group_size, const Blocks& blocks,
           const Arguments&... arguments) {
    launch(kernel, group_size, blocks, std::array{Argument(arguments)...});
  }

  /// Copies those planes to the host.
  void download(const DeviceImage& image, void* to, Range planes);

  /// All of the image, as values of any type.
  template <class T>
  std::vector<T> download(const DeviceImage& image) {
    std::vector<T> values(image.bytes() / sizeof(T));
    download(image, values.data(), {0, image.planes()});
    return values;
  }

  /// The slabs, of at least two planes, in which a kernel that may read anywhere in an image can go through
  /// it. They overlap by one plane. `beside` is the bytes of the kernel's other images that cannot stream.
  std::vector<Range> slabs_of(const DeviceImage& image, std::size_t beside = 0) const;

  /// Sends an image to the device now, if it fits.
  void send_ahead(const DeviceImage& image);

  /// Brings whole images to the device, for an operation that the caller gives the scheduler itself.
  device::Scheduler& place(std::initializer_list<Argument> images);

  /// On a CPU, frees the buffers that no image holds, since the host is about to need their memory.
  void yield_memory();

  /// Waits for the device, and adds what it has done and used.
  void describe(Profile& profile);

 private:
  void launch(device::Kernel& kernel, std::size_t group_size, const Blocks& blocks,
              std::span<const Argument> arguments);
  void stream(device::Kernel& kernel, std::size_t group_size, Blocks blocks,
              std::span<const Argument> arguments);
  std::size_t end_of_slab(const Blocks& blocks, std::span<const Argument> arguments) const;
  void place(std::span<const Argument> arguments);
  void finish();

  mutable std::recursive_mutex mutex_;
  Device& device_;
  const support::Workers workers_;
  std::size_t most_slabs_ = 1;
  std::vector<const KernelResources*> launched_;
  std::vector<std::shared_ptr<void>> in_transit_;
  /// It comes last, because its destructor waits for the transfers from the memory above.
  std::optional<device::Scheduler> scheduler_;
};

}  // namespace mixel::compute

namespace mixel {
using compute::Queue;
}
