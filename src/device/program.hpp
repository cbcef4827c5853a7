#pragma once

#include <bit>
#include <cstddef>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "device/buffer.hpp"
#include "device/handles.hpp"
#include "mixel/error.hpp"
#include "mixel/profile.hpp"

namespace mixel::device {

/// The text of a file under cl_kernels/, such as "roofline/peaks.cl", as embedded at build time.
std::string_view kernel_source(std::string_view file);

/// What a program is made of.
struct ProgramSource {
  /// Files under cl_kernels/, joined in this order; they do not #include each other.
  std::vector<std::string> files;
  /// Macros and their values, which may hold spaces.
  std::map<std::string, std::string> defines = {};
  /// Source that follows the files, such as a test's own kernel.
  std::string text = {};
};

/// A kernel was launched in a larger group than its registers leave room for.
struct GroupTooLarge : DeviceError {
  GroupTooLarge(const std::string& message, std::size_t most)
      : DeviceError("device_unfit", message), limit(most) {}

  std::size_t limit;
};

/// Returns `build(size)`, which builds and warms up kernels for groups of that size: `group_size` if all of
/// them allow it, else the largest power of two that they do.
template <class Build>
auto in_fitting_groups(std::size_t group_size, const Build& build) {
  for (;;) {
    try {
      return build(group_size);
    } catch (const GroupTooLarge& error) {
      if (error.limit == 0 || error.limit >= group_size) throw;
      group_size = std::bit_floor(error.limit);
    }
  }
}

/// A kernel whose arguments 0 and 1 are `uint first_block, uint end_block`. For one thread at a time.
class Kernel {
 public:
  struct State;
  Kernel() = default;
  explicit Kernel(std::shared_ptr<State> state) : state_(std::move(state)) {}

  /// Sets the arguments that follow the block range: Buffers, and scalars or vectors by value.
  template <class... Arguments>
  Kernel& bind(const Arguments&... arguments) {
    [[maybe_unused]] unsigned index = 2;
    (set(index++, arguments), ...);
    return *this;
  }

  void set(unsigned index, const Buffer& buffer);
  template <class Value>
  requires std::is_trivially_copyable_v<Value>
  void set(unsigned index, const Value& value) { set_bytes(index, sizeof value, &value); }

  void set_bytes(unsigned index, std::size_t size, const void* value);

  const std::string& name() const;
  /// The largest group that this kernel can have on its device; at most 256.
  std::size_t max_group_size() const;
  /// Throws GroupTooLarge past that.
  void require_group(std::size_t group_size) const;
  KernelResources resources(std::size_t group_size) const;

  const State& state() const { return *state_; }

 private:
  std::shared_ptr<State> state_;
};

/// A built program, from Session::build. Copies share it.
class Program {
 public:
  struct State;
  Program() = default;
  explicit Program(std::shared_ptr<const State> state) : state_(std::move(state)) {}

  /// A new kernel, with no arguments set.
  Kernel kernel(const std::string& name) const;

 private:
  std::shared_ptr<const State> state_;
};

}  // namespace mixel::device
