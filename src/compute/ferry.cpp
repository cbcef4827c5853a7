#include "compute/ferry.hpp"

#include <algorithm>
#include <cstring>

namespace mixel::compute {
namespace {

constexpr std::size_t deck_bytes = 3 << 20;

void copy_bytes(const std::byte* from, std::size_t count, std::byte* to, const support::Workers& workers) {
  workers.for_ranges(count, deck_bytes / 16, [=](std::size_t first, std::size_t end) {
    std::memcpy(to + first, from + first, end - first);
  });
}

}  // namespace

Ferry::Ferry(device::Session& session) : decks_(session.try_allocate_pinned(2 * deck_bytes)) {}

bool Ferry::pays(std::size_t bytes, const support::Workers& workers) const {
  return decks_ && workers.threads() > 1 && bytes >= deck_bytes / 4;
}

std::byte* Ferry::deck(std::size_t first_byte) const {
  return static_cast<std::byte*>(decks_.get()) + first_byte % (2 * deck_bytes);
}

void Ferry::write(device::Scheduler& scheduler, const device::Buffer& to, std::span<const std::byte> from,
                  const support::Workers& workers) const {
  if (!pays(from.size(), workers)) return scheduler.write(to, 0, from.data(), from.size());
  for (std::size_t first = 0; first < from.size(); first += deck_bytes) {
    const std::size_t count = std::min(deck_bytes, from.size() - first);
    copy_bytes(&from[first], count, deck(first), workers);
    scheduler.finish();
    scheduler.write(to, first, deck(first), count);
  }
  scheduler.finish();
}

void Ferry::read(device::Scheduler& scheduler, const device::Buffer& from, std::size_t offset,
                 std::span<std::byte> to, const support::Workers& workers) const {
  if (!pays(to.size(), workers)) return scheduler.read(from, offset, to.data(), to.size());
  const auto count_from = [&](std::size_t first) { return std::min(deck_bytes, to.size() - first); };
  scheduler.read(from, offset, deck(0), count_from(0));
  for (std::size_t first = 0; first < to.size(); first += deck_bytes) {
    scheduler.finish();
    if (const std::size_t next = first + deck_bytes; next < to.size())
      scheduler.read(from, offset + next, deck(next), count_from(next));
    copy_bytes(deck(first), count_from(first), &to[first], workers);
  }
}

}  // namespace mixel::compute
