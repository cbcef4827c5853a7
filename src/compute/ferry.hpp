#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include "device/scheduler.hpp"
#include "support/workers.hpp"

namespace mixel::compute {

/// Carries ordinary memory to and from a GPU by way of a little pinned memory. A driver would do that too,
/// but on one thread. Its transfers leave no gap for another client of the GPU.
class Ferry {
 public:
  /// For plain transfers.
  Ferry() = default;
  explicit Ferry(device::Session& session);

  /// As the scheduler's own.
  void write(device::Scheduler& scheduler, const device::Buffer& to, std::span<const std::byte> from,
             const support::Workers& workers) const;
  void read(device::Scheduler& scheduler, const device::Buffer& from, std::size_t offset,
            std::span<std::byte> to, const support::Workers& workers) const;

 private:
  bool pays(std::size_t bytes, const support::Workers& workers) const;
  /// One is filled while the other is emptied.
  std::byte* deck(std::size_t first_byte) const;

  std::shared_ptr<void> decks_;
};

}  // namespace mixel::compute
