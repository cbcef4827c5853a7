#pragma once

#include <gmock/gmock.h>

#include <cstdint>
#include <cstdlib>
#include <optional>
#include <string>
#include <vector>

#include "device/each_device.hpp"
#include "device/scheduler.hpp"

namespace mixel::device {

using mixel::testing::on_each_device;

/// Sets an environment variable while it lives.
class ScopedVariable {
 public:
  ScopedVariable(const char* name, const std::string& value) : name_(name) {
    if (const char* old = std::getenv(name)) old_ = old;
    set(value.c_str());
  }
  ScopedVariable(const ScopedVariable&) = delete;
  ScopedVariable& operator=(const ScopedVariable&) = delete;
  ~ScopedVariable() { set(old_ ? old_->c_str() : nullptr); }

 private:
  void set(const char* value) const {
#ifdef _WIN32
    _putenv_s(name_, value != nullptr ? value : "");
#else
    value != nullptr ? setenv(name_, value, 1) : unsetenv(name_);
#endif
  }

  const char* name_;
  std::optional<std::string> old_;
};

template <class Exception>
auto throws_with(const std::string& words) {
  return ::testing::ThrowsMessage<Exception>(::testing::HasSubstr(words));
}

template <class Exception>
auto throws_code(const char* code) {
  return ::testing::Throws<Exception>(::testing::Property(&Error::code, ::testing::StrEq(code)));
}

/// Counts how often each block is run, in groups of 4 work-items that take `per_group` blocks.
class VisitCounter {
 public:
  static ProgramSource source() {
    return {.files = {}, .text = R"(
      __kernel void visit(uint first_block, uint end_block, uint per_group, __global uint* visits) {
        const uint start = first_block + get_group_id(0) * per_group;
        for (uint block = start + get_local_id(0); block < min(start + per_group, end_block); block += 4) {
          ++visits[block];
        }
      })"};
  }

  VisitCounter(Session& session, std::uint32_t blocks)
      : session_(session),
        blocks_(blocks),
        kernel_(session.build(source()).kernel("visit")),
        visits_(session.allocate(blocks * sizeof(std::uint32_t))) {
    const std::vector<std::uint32_t> zeros(blocks);
    Scheduler scheduler(session);
    scheduler.write(visits_, 0, zeros.data(), visits_.bytes());
    scheduler.warm_up(kernel_.bind(std::uint32_t{1}, visits_), 4);
    scheduler.finish();
  }

  void run(Scheduler& scheduler, std::uint32_t first, std::uint32_t end, std::uint32_t per_group = 1) {
    scheduler.run(kernel_.bind(per_group, visits_), {.first_block = first,
                                                     .end_block = end,
                                                     .group_size = 4,
                                                     .blocks_per_group = per_group,
                                                     .bytes_per_block = 8,
                                                     .flops_per_block = 1});
  }

  std::vector<std::uint32_t> visits() {
    std::vector<std::uint32_t> counts(blocks_);
    Scheduler scheduler(session_);
    scheduler.read(visits_, 0, counts.data(), visits_.bytes());
    scheduler.finish();
    return counts;
  }

 private:
  Session& session_;
  std::uint32_t blocks_;
  Kernel kernel_;
  Buffer visits_;
};

}  // namespace mixel::device
