#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "compute/device_image.hpp"
#include "device/scheduler.hpp"
#include "device/session.hpp"
#include "support/workers.hpp"

namespace mixel::compute {

/// The one owner of a session's buffers. It gives images their buffers, and reuses those that no image holds
/// any more. When memory is short, it moves the images that were used longest ago to the host. It serves one
/// queue at a time.
///
/// The queue runs in order, so an image may be dropped as soon as the last operation on it is queued.
class Arena {
 public:
  using Storages = std::span<const std::shared_ptr<Storage>>;

  /// The scheduler and the threads of the queue that is served.
  struct Client {
    device::Scheduler& scheduler;
    const support::Workers& workers;
    /// Host memory that queued transfers read. The queue lets go of it when it has finished.
    std::vector<std::shared_ptr<void>>& in_transit;
  };

  explicit Arena(device::Session& session) : session_(session) {}

  /// The most bytes that can be on the device together, and in one buffer.
  std::size_t capacity() const;
  std::size_t largest_buffer() const;

  /// Whether these could all be on the device together.
  bool fits(Storages storages) const;
  /// Brings all of them to the device. They must fit.
  void place(Storages storages, const Client& client);
  /// Moves the bytes to the host, if they are on the device.
  static void evict(Storage& storage, device::Scheduler& scheduler);

  /// Frees the buffers that no image holds. With `only_stale`, it keeps those taken since the last such call,
  /// which the next subject will want too.
  void trim(bool only_stale = false);

 private:
  struct Pooled {
    std::shared_ptr<const device::Buffer> buffer;
    bool stale = false;

    bool is_free() const { return buffer.use_count() == 1; }
  };

  /// At least so many bytes would be left beside them. It is negative if they do not fit.
  std::ptrdiff_t slack(Storages storages) const;
  void bring_in(Storage& storage, std::size_t most_excess, const Client& client);
  void upload(const device::Buffer& to, const Storage& from, const Client& client);
  std::shared_ptr<const device::Buffer> take(std::size_t bytes, std::size_t most_excess,
                                             const Client& client);
  void make_room(std::size_t bytes, device::Scheduler& scheduler);
  std::size_t free_largest();

  device::Session& session_;
  std::vector<Pooled> pool_;
  /// Every storage that has been on the device.
  std::vector<std::weak_ptr<Storage>> residents_;
  std::uint64_t launches_ = 0;
  /// Pinned memory for large uploads. It is unset until one needs it, and null if the driver refused.
  std::optional<std::shared_ptr<void>> staging_;
};

}  // namespace mixel::compute
