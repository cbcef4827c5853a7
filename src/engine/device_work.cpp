#include "engine/device_work.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "engine/parameters.hpp"

namespace mixel::engine {
namespace {

constexpr std::size_t border_rows = BORDER_ROWS;
constexpr std::size_t border_planes = BORDER_PLANES;
constexpr std::size_t floats_cleared_per_block = FLOATS_CLEARED_PER_BLOCK;
constexpr std::size_t bias_row_bytes = BIAS_ROW * sizeof(float);

enum Staged { staged_priors, staged_places };

std::vector<Slab> layers_of(const model::Layout& layout) {
  const std::vector<int> edges = layout.axes[2].cell_edges();
  const std::size_t cells_per_layer = (layout.cell_blocks.size() - 1) / (edges.size() - 1);
  const auto first_strip_of = [&](std::uint32_t block) {
    return block < layout.blocks.size() ? layout.blocks[block].first_strip
                                        : std::uint32_t(layout.strips.size());
  };
  std::vector<Slab> layers;
  for (std::size_t i = 0; i + 1 < edges.size(); ++i) {
    const std::uint32_t first = layout.cell_blocks[i * cells_per_layer];
    const std::uint32_t end = layout.cell_blocks[(i + 1) * cells_per_layer];
    layers.push_back({first, end, first_strip_of(first), first_strip_of(end), std::uint32_t(edges[i]),
                      std::uint32_t(edges[i + 1])});
  }
  return layers;
}

/// A row ends in at least one empty voxel, which is also the left neighbour of the next row's first.
std::uint32_t dense_width(const model::Layout& layout) {
  const int used = layout.axes[0].first + layout.axes[0].size - layout.left;
  return (used / model::strip_voxels + 1) * model::strip_voxels;
}

}  // namespace

DeviceWork::DeviceWork(device::Session& session, compute::Workspace& workspace, const compute::Ferry& ferry,
                       Kernels& kernels, const model::Brain& brain, bool keep_posteriors,
                       const support::Workers& workers)
    : session_(session),
      workspace_(workspace),
      ferry_(ferry),
      workers_(workers),
      kernels_(kernels),
      brain_(brain),
      layout_(*brain.layout),
      width_(dense_width(layout_)),
      summation_(layout_, kernels.shape),
      maps_{{layout_.strips.size(), 1},
            {layout_.strips.size(), kernels.shape.model.tissues()},
            {layout_.strips.size(), keep_posteriors ? kernels.shape.model.tissues() : 0},
            {layout_.strips.size(), kernels.shape.model.parts()}},
      scheduler_(session, workers.cancel) {
  const auto packed = []<class T>(const model::Packed<T>& maps) {
    return Field{false, maps.maps() * model::strip_voxels * sizeof(T),
                 maps.size() > 0 ? maps.memory() : nullptr};
  };
  fields_[Slot::raw] = packed(brain.intensities);
  fields_[Slot::priors] = packed(brain.priors);
  const bool has_atlas = kernels.shape.model.priors == model::Description::Priors::atlas;
  if (has_atlas) {
    const int maps = kernels.shape.model.prior_maps();
    atlas_priors_ = {layout_.strips.size(), maps,
                     workspace.staging(staged_priors, layout_.strips.size() * maps * model::strip_voxels)};
    fields_[Slot::priors] = packed(atlas_priors_);
  }
  fields_[Slot::filtered] = {false, fields_[Slot::raw].unit_bytes};
  fields_[Slot::labels] = packed(maps_.labels);
  fields_[Slot::fractions] = packed(maps_.fractions);
  fields_[Slot::posteriors] = packed(maps_.posteriors);
  fields_[Slot::parts] = packed(maps_.parts);
  const std::size_t plane_floats = std::size_t{width_} * (layout_.axes[1].size + 2 * border_rows) *
                                   std::max(brain.channels(), kernels.shape.model.state_axes());
  fields_[Slot::dense_a] = fields_[Slot::dense_b] = {true, plane_floats * sizeof(float)};

  plan_ = plan_slabs(layers_of(layout_),
                     [&](const SlabPlan& plan) { return workspace.fits(buffer_sizes(plan)); });
  reserve_buffers();
  touch_maps();
  if (kernels.no_texture.bytes() > 0) texture_ = session.try_allocate_image(texture_size(plan_.planes));
  scheduler_.write(workspace[Slot::blocks], 0, layout_.blocks.data(),
                   layout_.blocks.size() * sizeof(model::Block));
  scheduler_.write(workspace[Slot::strips], 0, layout_.strips.data(),
                   layout_.strips.size() * sizeof(model::Strip));
  summation_.upload_tables(scheduler_, workspace);
  if (streaming()) {
    for (const Slot slot : {Slot::filtered, Slot::dense_a, Slot::dense_b}) {
      Field& field = fields_[slot];
      const std::size_t units =
          field.dense ? layout_.axes[2].size + 2 * border_planes : layout_.strips.size();
      field.host = support::allocate_pages(units * field.unit_bytes);
      std::memset(field.host.get(), 0, units * field.unit_bytes);
    }
  } else {
    for (const Slot slot : {Slot::dense_a, Slot::dense_b}) clear(slot, plan_.slabs[0]);
    upload(Slot::raw, plan_.slabs[0]);
    if (!has_atlas) upload(Slot::priors, plan_.slabs[0]);
  }
}

void DeviceWork::reserve_buffers() {
  PerSlot<std::shared_ptr<void>> whole_copies;
  if (!streaming()) std::ranges::transform(fields_, whole_copies.begin(), &Field::host);
  workspace_.reserve(buffer_sizes(plan_), workers_, whole_copies);
}

model::Packed<std::int32_t> DeviceWork::blank_places() {
  const std::size_t strips = layout_.strips.size();
  return {strips, 1, workspace_.staging(staged_places, strips * model::strip_voxels * sizeof(std::int32_t))};
}

void DeviceWork::touch_maps() {
  const std::vector regions{maps_.labels.bytes(), maps_.fractions.bytes(), maps_.posteriors.bytes(),
                            maps_.parts.bytes()};
  if (session_.info().type == DeviceInfo::Type::cpu) {
    workers_.touch(regions);
    return;
  }
  // The host's cores are idle while a GPU fits the model.
  maps_touched_ = workers_.ahead([regions] { std::ranges::for_each(regions, support::touch); });
}

PerSlot<std::size_t> DeviceWork::buffer_sizes(const SlabPlan& plan) const {
  PerSlot<std::size_t> bytes{};
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    bytes.at(i) =
        fields_.at(i).unit_bytes * (fields_.at(i).dense ? plan.planes + 2 * border_planes : plan.strips);
  }
  bytes[Slot::blocks] = layout_.blocks.size() * sizeof(model::Block);
  bytes[Slot::strips] = layout_.strips.size() * sizeof(model::Strip);
  bytes[Slot::parameters] = parameter_bytes;
  bytes[Slot::bias_rows] = bias_row_bytes * layout_.axes[1].size * layout_.axes[2].size * brain_.channels();
  summation_.add_sizes(bytes);
  return bytes;
}

void DeviceWork::upload(Slot slot, const Slab& slab) {
  const auto& [dense, unit, host] = fields_[slot];
  if (unit == 0 || host == nullptr) return;
  const std::size_t first = dense ? slab.first_plane : slab.first_strip;
  const std::size_t end = dense ? slab.end_plane + 2 * border_planes : slab.end_strip;
  const std::span bytes(static_cast<std::byte*>(host.get()) + first * unit, (end - first) * unit);
  if (host == atlas_priors_.memory())
    return scheduler_.write(workspace_[slot], 0, bytes.data(), bytes.size());
  ferry_.write(scheduler_, workspace_[slot], bytes, workers_);
}

void DeviceWork::download(Slot slot, const Slab& slab) {
  const auto& [dense, unit, host] = fields_[slot];
  if (unit == 0) return;
  const std::size_t border = dense ? border_planes : 0;
  const std::size_t first = dense ? slab.first_plane : slab.first_strip;
  const std::size_t end = dense ? slab.end_plane : slab.end_strip;
  ferry_.read(scheduler_, workspace_[slot], border * unit,
              {static_cast<std::byte*>(host.get()) + (first + border) * unit, (end - first) * unit},
              workers_);
}

void DeviceWork::clear(Slot slot, const Slab& slab) {
  const std::size_t planes = slab.end_plane - slab.first_plane + 2 * border_planes;
  const auto floats = static_cast<std::uint32_t>(planes * fields_[slot].unit_bytes / sizeof(float));
  scheduler_.run(kernels_.clear.bind(workspace_[slot], floats),
                 {.end_block = static_cast<std::uint32_t>((floats - 1) / floats_cleared_per_block + 1),
                  .group_size = kernels_.group_size,
                  .bytes_per_block = floats_cleared_per_block * sizeof(float)});
}

device::ImageSize DeviceWork::texture_size(std::size_t planes) const {
  return {width_, fields_[state_].unit_bytes / sizeof(float) / width_, planes + 2 * border_planes};
}

void DeviceWork::send_parameters(std::vector<std::byte> parameters) {
  const auto& kept = parameters_in_flight_.emplace_back(std::move(parameters));
  scheduler_.write(workspace_[Slot::parameters], 0, kept.data(), kept.size());
}

template <class... Arguments>
void DeviceWork::pass(device::Kernel& kernel, const VoxelCost& cost, std::initializer_list<Slot> reads,
                      std::initializer_list<Slot> writes, const Arguments&... arguments) {
  const double voxels_per_block = double(layout_.strips.size()) * model::strip_voxels / layout_.blocks.size();
  for (const Slab& slab : plan_.slabs) {
    if (streaming()) {
      for (const Slot slot : reads) upload(slot, slab);
      for (const Slot slot : writes) {
        if (fields_[slot].dense) clear(slot, slab);
      }
    }
    if (texture_.bytes() > 0 && (&kernel == &kernels_.sweep || &kernel == &kernels_.classify)) {
      scheduler_.copy_to_image(workspace_[state_], texture_, texture_size(slab.end_plane - slab.first_plane));
    }
    const std::array<std::uint32_t, 4> origin{slab.first_strip, slab.first_plane, width_,
                                              std::uint32_t(layout_.axes[1].size)};
    kernel.bind(workspace_[Slot::blocks], workspace_[Slot::strips], origin, workspace_[Slot::parameters],
                arguments...);
    scheduler_.run(kernel, {.first_block = slab.first_block,
                            .end_block = slab.end_block,
                            .group_size = kernels_.group_size,
                            .bytes_per_block = cost.bytes * voxels_per_block,
                            .flops_per_block = cost.flops * voxels_per_block});
    if (streaming()) {
      for (const Slot slot : writes) download(slot, slab);
    }
  }
}

model::Sums DeviceWork::probe_noise(const model::NoiseProbe& probe) {
  const compute::Workspace& on = workspace_;
  send_parameters(kernel_parameters(brain_, probe));
  pass(kernels_.spread, spread_cost(kernels_.shape), {Slot::raw}, {Slot::dense_a}, on[Slot::raw],
       on[Slot::dense_a]);
  pass(kernels_.probe_noise, probe_cost(kernels_.shape), {Slot::dense_a}, {Slot::dense_b}, on[Slot::dense_a],
       on[Slot::dense_b], on[Slot::block_sums]);
  return summation_.total(scheduler_, on, kernels_);
}

void DeviceWork::filter_noise(const model::NoiseFilter& filter) {
  const compute::Workspace& on = workspace_;
  send_parameters(kernel_parameters(brain_, filter));
  pass(kernels_.filter_noise, filter_cost(kernels_.shape), {Slot::dense_a, Slot::dense_b}, {Slot::filtered},
       on[Slot::dense_a], on[Slot::dense_b], on[Slot::filtered]);
}

void DeviceWork::set_priors(const model::Packed<std::uint8_t>& priors) {
  if (priors.data() != atlas_priors_.data()) std::ranges::copy(priors.bytes(), atlas_priors_.bytes().begin());
  if (!streaming()) upload(Slot::priors, plan_.slabs[0]);
}

void DeviceWork::begin_round(const model::Round& round) {
  send_parameters(kernel_parameters(brain_, round));
  const auto rows = static_cast<std::uint32_t>(layout_.axes[1].size);
  const double row_bytes = double(bias_row_bytes) * rows * brain_.channels();
  scheduler_.run(kernels_.bias_rows.bind(workspace_[Slot::parameters], rows, workspace_[Slot::bias_rows]),
                 {.end_block = static_cast<std::uint32_t>(layout_.axes[2].size),
                  .group_size = kernels_.group_size,
                  .bytes_per_block = row_bytes,
                  .flops_per_block = row_bytes / sizeof(float) * 2 * model::BiasField::side});
}

model::Sums DeviceWork::sweep(const model::Round& round) {
  const compute::Workspace& on = workspace_;
  begin_round(round);
  const VoxelCost cost = sweep_cost(kernels_.shape);
  pass(kernels_.sweep, {cost.bytes / round.thinning, cost.flops / round.thinning},
       {Slot::filtered, Slot::priors, state_}, {next_state_}, on[Slot::bias_rows], on[Slot::filtered],
       on[Slot::priors], on[state_], texture(), on[Slot::block_sums], on[next_state_]);
  std::swap(state_, next_state_);
  model::Sums sums = summation_.total(scheduler_, on, kernels_);
  parameters_in_flight_.clear();
  return sums;
}

model::Sums DeviceWork::classify(const model::Round& round) {
  const compute::Workspace& on = workspace_;
  if (maps_touched_.valid()) maps_touched_.get();
  begin_round(round);
  pass(kernels_.classify, classify_cost(kernels_.shape), {Slot::filtered, Slot::priors, state_, Slot::raw},
       {Slot::labels, Slot::fractions, Slot::posteriors, Slot::parts}, on[Slot::bias_rows],
       on[Slot::filtered], on[Slot::priors], on[state_], texture(), on[Slot::block_sums], on[Slot::raw],
       on[Slot::labels], on[Slot::fractions], std::uint32_t(maps_.posteriors.maps()), on[Slot::posteriors],
       on[Slot::parts]);
  return summation_.total(scheduler_, on, kernels_);
}

void DeviceWork::fetch(std::initializer_list<Slot> slots) {
  if (!streaming()) {
    for (const Slot slot : slots) download(slot, plan_.slabs[0]);
  }
  scheduler_.finish();
}

model::Packed<std::uint8_t> DeviceWork::labels() {
  fetch({Slot::labels});
  return maps_.labels;
}

model::Maps DeviceWork::maps() {
  fetch({Slot::labels, Slot::fractions, Slot::posteriors, Slot::parts});
  return maps_;
}

void DeviceWork::describe(Profile& profile) {
  profile.spans = scheduler_.take_spans();
  profile.slabs = plan_.slabs.size();
  profile.kernels = kernels_.resources();
  profile.device_memory_mb = static_cast<double>(session_.memory().current) / (1 << 20);
}

}  // namespace mixel::engine
