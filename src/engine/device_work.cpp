#include "engine/device_work.hpp"

#include <algorithm>
#include <utility>

#include "engine/parameters.hpp"
#include "engine/summation.hpp"
#include "model/reference.hpp"
#include "ops/fill.hpp"

namespace mixel::engine {
namespace {

using compute::Range;

/// The grid of a dense image: [plane][map][row][x] over the layout's box, with an empty border. A row ends in
/// at least one empty voxel, which is also the left neighbour of the next row's first.
Grid dense_grid(const model::Layout& layout, const ModelShape& shape) {
  const std::size_t used = layout.axes[0].first + layout.axes[0].size - layout.left;
  const std::size_t maps = std::max(shape.channels, shape.model.state_axes());
  return {{(used / model::strip_voxels + 1) * model::strip_voxels,
           (layout.axes[1].size + 2 * BORDER_ROWS) * maps,
           std::size_t(layout.axes[2].size + 2 * BORDER_PLANES)}};
}

class DeviceWork final : public model::VoxelWork {
 public:
  DeviceWork(Queue& queue, const Brain& brain, const ModelShape& shape, const Maps& maps)
      : queue_(queue),
        brain_(brain),
        layout_(*brain.layout),
        shape_(shape),
        maps_(maps),
        kernels_(kernels_for(queue.device(), shape)),
        summation_(layout_, shape),
        bias_rows_(Grid{{BIAS_ROW * std::size_t(shape.channels), std::size_t(layout_.axes[1].size),
                         std::size_t(layout_.axes[2].size)}}),
        state_(dense_grid(layout_, shape)) {
    // A texture cannot stream, so it is used only where the whole fit has ample room.
    constexpr std::size_t ample = 16;
    if (kernels_.no_texture.bytes() > 0 && ample * state_.bytes() <= queue.device().arena().capacity())
      texture_ = queue.device().session().try_allocate_image(texture_size());
  }

  // Before the first sweep, the two states hold the image and its curvature.
  model::Sums probe_noise(const model::NoiseProbe& probe) override {
    const DeviceImage parameters = kernel_parameters(brain_, probe);
    state_ = ops::zeros(queue_, state_.grid);
    next_state_ = ops::zeros(queue_, state_.grid);
    pass("spread", spread_cost(shape_), parameters, reads(brain_.intensities, strips_),
         writes(state_, planes_));
    pass("probe_noise", probe_cost(shape_), parameters, reads(state_, planes_), writes(next_state_, planes_),
         writes(summation_.block_sums()));
    return summation_.total(queue_, kernels_);
  }

  void filter_noise(const model::NoiseFilter& filter) override {
    pass("filter_noise", filter_cost(shape_), kernel_parameters(brain_, filter), reads(state_, planes_),
         reads(next_state_, planes_), writes(maps_.filtered, strips_));
  }

  model::Sums sweep(const model::Round& round) override {
    const VoxelCost cost = sweep_cost(shape_);
    if (!next_state_) next_state_ = ops::zeros(queue_, state_.grid);
    expect("sweep", {cost.bytes / round.thinning, cost.flops / round.thinning}, round,
           writes(next_state_, planes_));
    std::swap(state_, next_state_);
    if (std::exchange(state_is_saved_, false)) next_state_ = {};
    return summation_.total(queue_, kernels_);
  }

  model::Sums classify(const model::Round& round) override {
    expect("classify", classify_cost(shape_), round, reads(brain_.intensities, strips_),
           writes(maps_.labels, strips_), writes(maps_.fractions, strips_), int(bool(maps_.posteriors)),
           writes(maps_.posteriors, strips_), writes(maps_.parts, strips_));
    return summation_.total(queue_, kernels_);
  }

  std::shared_ptr<const void> saved() const override { return std::make_shared<const DeviceImage>(state_); }

  void resume(const std::shared_ptr<const void>& saved) override {
    state_ = *static_cast<const DeviceImage*>(saved.get());
    state_is_saved_ = true;
  }

 private:
  device::ImageSize texture_size() const {
    return {state_.grid.size[0], state_.grid.size[1], state_.planes()};
  }

  /// Runs a kernel on every block, with `arguments` after those of the blocks.
  template <class... Arguments>
  void pass(std::string_view name, const VoxelCost& cost, const Arguments&... arguments) {
    const double voxels = double(layout_.strips.size()) * model::strip_voxels / double(layout_.blocks.size());
    queue_.run(kernels_.set[name], kernels_.set.group_size,
               {layout_.blocks.size(), cost.bytes * voxels, cost.flops * voxels}, summation_.blocks(),
               brain_.strips.table, strips_, planes_,
               compute::Int4{int(state_.grid.size[0]), layout_.axes[1].size}, arguments...);
  }

  /// A pass with an E-step.
  template <class... Outputs>
  void expect(std::string_view name, const VoxelCost& cost, const model::Round& round,
              const Outputs&... outputs) {
    const DeviceImage parameters = kernel_parameters(brain_, round);
    const auto row_bytes = static_cast<double>(bias_rows_.plane_bytes());
    queue_.run(kernels_.set["bias_rows"], kernels_.set.group_size,
               {bias_rows_.planes(), row_bytes, row_bytes / sizeof(float) * 2 * model::BiasField::side},
               parameters, layout_.axes[1].size, writes(bias_rows_));
    if (texture_.bytes() > 0) {
      const auto held = queue_.hold();
      device::Scheduler& scheduler = queue_.place({state_});
      scheduler.copy_to_image(*state_.storage->buffer, texture_, texture_size());
    }
    pass(name, cost, parameters, bias_rows_, reads(maps_.filtered, strips_), reads(brain_.priors, strips_),
         reads(state_, planes_), texture_.bytes() > 0 ? texture_ : kernels_.no_texture,
         writes(summation_.block_sums()), outputs...);
  }

  Queue& queue_;
  const Brain& brain_;
  const model::Layout& layout_;
  const ModelShape& shape_;
  const Maps& maps_;
  Kernels& kernels_;
  const Summation summation_;
  const DeviceImage bias_rows_;
  /// The MRF's states of this round and of the next.
  DeviceImage state_;
  DeviceImage next_state_;
  /// Others may resume from that image, so no sweep may write it.
  bool state_is_saved_ = false;
  /// A copy of the state, if the kernels read one and it fits.
  device::Buffer texture_;

  const compute::Reach strips_ = [this](Range blocks) {
    return Range{layout_.blocks[blocks.first].first_strip, layout_.blocks[blocks.end - 1].end_strip};
  };
  const compute::Reach planes_ = [this](Range blocks) {
    return Range{layout_.blocks[blocks.first].z,
                 layout_.layer_of(layout_.blocks[blocks.end - 1].z).end_plane + 2 * BORDER_PLANES};
  };
};

}  // namespace

Maps::Maps(const ops::Strips& strips, const ModelShape& shape, bool keep_posteriors)
    : labels(strips.packed(ScalarType::uint8, 1)),
      fractions(strips.packed(ScalarType::uint16, shape.model.tissues())),
      posteriors(strips.packed(ScalarType::uint16, keep_posteriors ? shape.model.tissues() : 0)),
      parts(strips.packed(ScalarType::uint8, shape.model.parts())),
      filtered(strips.packed(ScalarType::float32, shape.channels)) {}

std::unique_ptr<model::VoxelWork> voxel_work(Queue& queue, const Brain& brain, const ModelShape& shape,
                                             const Maps& maps) {
  const auto held = queue.hold();
  if (!queue.is_reference()) return std::make_unique<DeviceWork>(queue, brain, shape, maps);
  using ops::packed_values;
  const bool has_atlas = shape.model.priors == model::Description::Priors::atlas;
  return model::reference_work(
      brain, shape.model,
      {packed_values<float>(brain.intensities),
       packed_values<float>(has_atlas ? DeviceImage() : brain.priors),
       packed_values<std::uint8_t>(has_atlas ? brain.priors : DeviceImage()),
       packed_values<std::uint8_t>(maps.labels), packed_values<std::uint16_t>(maps.fractions),
       packed_values<std::uint16_t>(maps.posteriors), packed_values<std::uint8_t>(maps.parts),
       packed_values<float>(maps.filtered)},
      queue.workers().cancel);
}

}  // namespace mixel::engine
