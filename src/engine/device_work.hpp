#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <future>
#include <initializer_list>
#include <vector>

#include "compute/ferry.hpp"
#include "compute/slabs.hpp"
#include "device/scheduler.hpp"
#include "engine/kernels.hpp"
#include "engine/slots.hpp"
#include "engine/summation.hpp"
#include "model/brain.hpp"
#include "model/voxel_work.hpp"

namespace mixel::engine {

using compute::Slab;
using compute::SlabPlan;

/// The passes on an OpenCL device. A volume that fits stays there from upload to download; of a larger one,
/// each pass brings each slab in and takes what it wrote back out.
class DeviceWork final : public model::VoxelWork {
 public:
  /// All that it is given must outlive it.
  DeviceWork(device::Session& session, compute::Workspace& workspace, const compute::Ferry& ferry,
             Kernels& kernels, const model::Brain& brain, bool keep_posteriors,
             const support::Workers& workers);

  model::Sums probe_noise(const model::NoiseProbe& probe) override;
  void filter_noise(const model::NoiseFilter& filter) override;
  model::Packed<std::uint8_t> blank_priors() override { return atlas_priors_; }
  model::Packed<std::int32_t> blank_places() override;
  void set_priors(const model::Packed<std::uint8_t>& priors) override;
  model::Sums sweep(const model::Round& round) override;
  model::Sums classify(const model::Round& round) override;
  model::Packed<std::uint8_t> labels() override;
  model::Maps maps() override;
  void describe(Profile& profile) override;

 private:
  /// Per-voxel data. Its unit is a strip if it is packed, a plane if it is dense.
  struct Field {
    bool dense = false;
    std::size_t unit_bytes = 0;
    /// All of it, where the host needs a copy.
    std::shared_ptr<void> host;
  };

  bool streaming() const { return plan_.slabs.size() > 1; }
  /// Page faults inside a download would overrun its time budget.
  void touch_maps();
  void reserve_buffers();
  PerSlot<std::size_t> buffer_sizes(const SlabPlan& plan) const;
  void upload(Slot slot, const Slab& slab);
  void download(Slot slot, const Slab& slab);
  void fetch(std::initializer_list<Slot> slots);
  void clear(Slot slot, const Slab& slab);
  device::ImageSize texture_size(std::size_t planes) const;
  const device::Buffer& texture() const { return texture_.bytes() > 0 ? texture_ : kernels_.no_texture; }
  void send_parameters(std::vector<std::byte> parameters);
  void begin_round(const model::Round& round);

  /// Runs `kernel` on every block, with `arguments` after the block arguments and the parameters.
  template <class... Arguments>
  void pass(device::Kernel& kernel, const VoxelCost& cost, std::initializer_list<Slot> reads,
            std::initializer_list<Slot> writes, const Arguments&... arguments);

  device::Session& session_;
  compute::Workspace& workspace_;
  const compute::Ferry& ferry_;
  const support::Workers workers_;
  Kernels& kernels_;
  const model::Brain& brain_;
  const model::Layout& layout_;
  /// Of the dense buffers, in floats.
  std::uint32_t width_;
  Summation summation_;
  model::Packed<std::uint8_t> atlas_priors_;
  model::Maps maps_;
  std::future<void> maps_touched_;
  PerSlot<Field> fields_{};
  SlabPlan plan_;
  /// The dense buffers hold the image and its curvature, and then the states of this round and the next.
  Slot state_ = Slot::dense_a;
  Slot next_state_ = Slot::dense_b;
  /// A copy of the state, if the kernels read one and it fits.
  device::Buffer texture_;
  std::vector<std::vector<std::byte>> parameters_in_flight_;
  /// Last, since its destructor waits for the transfers from and to the members above.
  device::Scheduler scheduler_;
};

}  // namespace mixel::engine
