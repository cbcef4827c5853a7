#pragma once

#include <map>
#include <memory>
#include <optional>
#include <typeindex>

#include "compute/arena.hpp"
#include "compute/convolution_variant.hpp"
#include "compute/kernel_variant.hpp"
#include "compute/program.hpp"

namespace mixel::compute {

/// Launch shapes to use instead of the device's own, for tuning and for tests.
struct Variants {
  std::optional<KernelVariant> model = {};
  std::optional<ConvolutionVariant> network = {};
  /// Of every Program.
  std::size_t group_size = 0;
};

/// What outlasts a run on one device: built kernels, buffers, and whatever the algorithms keep there. It
/// serves one queue at a time.
class Device {
 public:
  /// A null session stands for the references, which work on the host. A session must outlive the device.
  explicit Device(device::Session* session, const Variants& variants = {});

  bool is_reference() const { return session_ == nullptr; }
  device::Session& session() const { return *session_; }
  Arena& arena() { return *arena_; }
  const Variants& variants() const { return variants_; }

  /// Builds the program now, unless that is done or this is the reference.
  void prepare(const Program& program);
  KernelSet& kernels_of(const Program& program);
  /// Kernel::resources, which it remembers because the driver is slow to tell.
  const KernelResources& resources_of(const device::Kernel& kernel, std::size_t group_size);

  /// The device's one object of that type, which is made from the device at the first call.
  template <class T>
  T& kept() {
    std::shared_ptr<void>& object = kept_[typeid(T)];
    if (!object) object = std::make_shared<T>(*this);
    return *static_cast<T*>(object.get());
  }

 private:
  device::Session* session_;
  Variants variants_;
  std::optional<Arena> arena_;
  std::map<const Program*, KernelSet> programs_;
  std::map<const device::Kernel::State*, KernelResources> resources_;
  std::map<std::type_index, std::shared_ptr<void>> kept_;
};

}  // namespace mixel::compute
