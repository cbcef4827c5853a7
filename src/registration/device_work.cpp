#include "registration/device_work.hpp"

#include <algorithm>
#include <cstdint>
#include <utility>

#include "device/scheduler.hpp"
#include "support/large_vector.hpp"

namespace mixel::registration {
namespace {

enum class Slot { memory, shifts, maps, runs, warped, count };

/// A GPU with memory to spare keeps the maps, and warps in few pieces. Elsewhere the maps take turns with the
/// other passes in one buffer.
std::size_t runs_at_once(const device::Session& session) {
  return session.has_memory_to_spare() ? 65536 : 6144;
}

compute::PerSlot<Slot, std::size_t> buffer_sizes(const device::Session& session) {
  constexpr std::size_t map_bytes = most_map_cells * sizeof(ByteMaps::Cell);
  static_assert(std::max(AFFINE_FLOATS, LATTICE_FLOATS) * sizeof(float) <= map_bytes);
  compute::PerSlot<Slot, std::size_t> bytes{};
  bytes[Slot::memory] = map_bytes;
  bytes[Slot::shifts] = 2 * MOST_LATTICE_CELLS * sizeof(Level::Shift);
  bytes[Slot::maps] = session.has_memory_to_spare() ? map_bytes : 0;
  bytes[Slot::runs] = runs_at_once(session) * sizeof(Run);
  bytes[Slot::warped] = runs_at_once(session) * RUN * (sizeof(std::int32_t) + BYTE_MAPS);
  return bytes;
}

Int4 size_of(const Grid& grid, std::size_t last) {
  return {int(grid.size[0]), int(grid.size[1]), int(grid.size[2]), int(last)};
}

Float4 origin_of(const Grid& grid, double last) {
  const image::Vector origin = image::voxel_to_world(grid).translation();
  return {float(origin.x()), float(origin.y()), float(origin.z()), float(last)};
}

Float4 row_of(const image::Affine& affine, int row) {
  return {float(affine(row, 0)), float(affine(row, 1)), float(affine(row, 2)), float(affine(row, 3))};
}

std::uint32_t blocks_of(std::size_t items) { return (items + ITEMS_PER_BLOCK - 1) / ITEMS_PER_BLOCK; }

std::int32_t first_shift_of(Extent extent) { return extent == Extent::whole ? 0 : MOST_LATTICE_CELLS; }

/// A level as the kernels take it.
struct LevelArguments {
  Float4 origin;
  Int4 size;
};

/// The least that a kernel moves and computes for a point or a cell; a multiply-add counts as two.
struct ItemCost {
  double bytes;
  double flops;
};

class DeviceRegistration final : public Work {
 public:
  DeviceRegistration(Kernels& kernels, const support::Workers& workers)
      : kernels_(kernels),
        on_(kernels.workspace),
        workers_(workers),
        scheduler_(kernels.session, workers.cancel) {
    kernels.workspace.reserve(buffer_sizes(kernels.session), workers);
  }

  void set_points(const Points& points, const image::Volume& volume) override {
    points_ = points.places.size();
    size_ = size_of(volume.grid, 0);
    const std::size_t blocks = blocks_of(points_);
    columns_.assign(blocks * POINT_COLUMNS * ITEMS_PER_BLOCK, 0);
    workers_.for_ranges(points_, 8 * ITEMS_PER_BLOCK, [&](std::size_t first, std::size_t end) {
      for (std::size_t i = first; i < end; ++i) {
        float* const point =
            &columns_[i / ITEMS_PER_BLOCK * POINT_COLUMNS * ITEMS_PER_BLOCK + i % ITEMS_PER_BLOCK];
        for (int k = 0; k < POINT_COLUMNS; ++k)
          point[k * ITEMS_PER_BLOCK] = k < 3 ? points.places[i][k] : points.features[i][k - 3];
      }
    });
    upload(POINTS, columns_);
    upload(VOLUME, volume.values);
    scheduler_.finish();
  }

  std::vector<Products> products(std::span<const image::Affine> affines) override {
    std::vector<float> rows;
    for (const image::Affine& affine : affines) {
      for (int k = 0; k < MOTION_TERMS; ++k) rows.push_back(static_cast<float>(affine(k / 4, k % 4)));
    }
    std::vector<float> totals(affines.size() * TERMS * TERMS);
    upload(AFFINES, rows);
    const std::uint32_t blocks = blocks_of(points_);
    run(kernels_.sum_products.bind(size_, std::int32_t(points_), on_[Slot::memory]), 0,
        affines.size() * blocks, ITEMS_PER_BLOCK, {57, 130 + 2 * 384});
    run(kernels_.total_products.bind(std::int32_t(blocks), on_[Slot::memory]), 0, affines.size() * TERMS,
        std::size_t{blocks} * TERMS, {4, 1});
    scheduler_.read(on_[Slot::memory], TOTALS * sizeof(float), totals.data(), totals.size() * sizeof(float));
    scheduler_.finish();
    std::vector<Products> all;
    for (auto first = totals.begin(); first != totals.end(); first += TERMS * TERMS)
      all.emplace_back(first, first + TERMS * TERMS);
    return all;
  }

  std::shared_ptr<const Level> deform(const ImagePair& images, const Displacement& start, Extent extent,
                                      int rounds) override {
    const Grid& grid = images.fixed.grid;
    size_ = size_of(grid, grid.voxels());
    const auto [whole, part] = send(start);
    upload(FIXED, images.fixed.values);
    upload(MOVING, images.moving.values);
    on_cells(kernels_.start_field, {52, 110}, origin_of(grid, grid.spacing_mm[0]), on_[Slot::shifts],
             whole.origin, whole.size, part.origin, part.size);
    std::int32_t field = FIELD_A;
    for (int round = 0;; ++round) {
      on_cells(kernels_.advance_field, {56, 190}, field, step_window);
      field = FIELD_A + FIELD_B - field;
      if (round == rounds) break;
      if (round % rounds_per_offset == 0) {
        on_free_planes(kernels_.pool_differences, {12, 42}, offset_window);
        on_free_planes(kernels_.find_offsets, {12, 21}, offset_window);
      }
      on_free_planes(kernels_.pool_forces, {28, 102}, step_window);
    }
    auto& resident = levels_.at(static_cast<std::size_t>(extent)) = nullptr;
    on_cells(kernels_.store_field, {20, 15}, field, float(grid.spacing_mm[0]), first_shift_of(extent),
             on_[Slot::shifts]);
    auto shifts = support::large_vector<Level::Shift>(grid.voxels());
    scheduler_.read(on_[Slot::shifts], first_shift_of(extent) * sizeof(Level::Shift), shifts.data(),
                    std::span(shifts).size_bytes());
    scheduler_.finish();
    return resident = std::make_shared<const Level>(grid, std::move(shifts));
  }

  void warp(const Warp& warp) override {
    const auto [whole, part] = send(warp.displacement);
    const device::Buffer& cells = send(warp.maps);
    const Grid& grid = warp.maps->grid;
    const std::size_t maps = warp.map_count();
    const std::size_t most = runs_at_once(kernels_.session);
    constexpr std::size_t nearest_bytes = RUN * sizeof(std::int32_t);
    for (std::size_t first = 0; first < warp.runs.size(); first += most) {
      const std::size_t count = std::min(most, warp.runs.size() - first);
      scheduler_.write(on_[Slot::runs], 0, &warp.runs[first], count * sizeof(Run));
      kernels_.warp_maps.bind(
          on_[Slot::shifts], whole.origin, whole.size, part.origin, part.size, on_[Slot::runs],
          std::int32_t(count), std::int32_t(most), row_of(warp.from_voxel, 0), row_of(warp.from_voxel, 1),
          row_of(warp.from_voxel, 2), cells, origin_of(grid, 1 / grid.spacing_mm[0]), size_of(grid, maps),
          origin_of(warp.fine_grid, 1 / warp.fine_grid.spacing_mm[0]), size_of(warp.fine_grid, 0),
          on_[Slot::warped]);
      run(kernels_.warp_maps, 0, blocks_of(count * RUN), ITEMS_PER_BLOCK, {10.0 + double(maps), 450});
      scheduler_.read(on_[Slot::warped], most * nearest_bytes, &warp.values[first * maps * RUN],
                      count * maps * RUN);
      if (!warp.nearest.empty())
        scheduler_.read(on_[Slot::warped], 0, &warp.nearest[first * RUN], count * nearest_bytes);
    }
    scheduler_.finish();
  }

  void describe(Profile& profile) override {
    std::ranges::move(scheduler_.take_spans(), std::back_inserter(profile.spans));
    std::ranges::move(kernels_.resources(), std::back_inserter(profile.kernels));
  }

 private:
  void upload(std::size_t first, std::span<const float> values) {
    scheduler_.write(on_[Slot::memory], first * sizeof(float), values.data(), values.size_bytes());
  }

  LevelArguments send(const std::shared_ptr<const Level>& level, Extent extent) {
    if (auto& resident = levels_.at(static_cast<std::size_t>(extent)); resident != level) {
      scheduler_.write(on_[Slot::shifts], first_shift_of(extent) * sizeof(Level::Shift),
                       level->shifts().data(), std::span(level->shifts()).size_bytes());
      resident = level;
    }
    const Grid& grid = level->lattice();
    return {origin_of(grid, 1 / grid.spacing_mm[0]), size_of(grid, first_shift_of(extent))};
  }

  std::pair<LevelArguments, LevelArguments> send(const Displacement& displacement) {
    const LevelArguments whole = send(displacement.whole, Extent::whole);
    return {whole, displacement.part ? send(displacement.part, Extent::part) : whole};
  }

  const device::Buffer& send(const std::shared_ptr<const ByteMaps>& maps) {
    const bool kept = maps->lasting && kernels_.session.has_memory_to_spare();
    const device::Buffer& buffer = on_[kept ? Slot::maps : Slot::memory];
    if (kernels_.resident_maps.lock() == maps) return buffer;
    if (kept) kernels_.resident_maps.reset();
    scheduler_.write(buffer, 0, maps->cells.data(), std::span(maps->cells).size_bytes());
    if (kept) kernels_.resident_maps = maps;
    return buffer;
  }

  void run(device::Kernel& kernel, std::uint32_t first_block, std::uint32_t end_block,
           std::size_t items_per_block, const ItemCost& cost) {
    scheduler_.run(kernel, {.first_block = first_block,
                            .end_block = end_block,
                            .group_size = kernels_.group_size,
                            .bytes_per_block = cost.bytes * double(items_per_block),
                            .flops_per_block = cost.flops * double(items_per_block)});
  }

  template <class... Arguments>
  void on_cells(device::Kernel& kernel, const ItemCost& cost, const Arguments&... arguments) {
    run(kernel.bind(size_, on_[Slot::memory], arguments...), 0, blocks_of(size_[3]), ITEMS_PER_BLOCK, cost);
  }

  void on_free_planes(device::Kernel& kernel, const ItemCost& cost, const BlurWeights& window) {
    run(kernel.bind(size_, on_[Slot::memory], window), REACH, size_[2] - REACH,
        size_[0] * (size_[1] - 2 * REACH), cost);
  }

  Kernels& kernels_;
  const compute::Workspace& on_;
  const support::Workers workers_;
  std::size_t points_ = 0;
  /// Their places and features, as the device has them.
  std::vector<float> columns_;
  /// Of the volume or the lattice.
  Int4 size_{};
  /// What the device holds, for each Extent.
  std::array<std::shared_ptr<const Level>, 2> levels_;
  device::Scheduler scheduler_;
};

}  // namespace

bool has_room(const Kernels& kernels) { return kernels.workspace.fits(buffer_sizes(kernels.session)); }

std::unique_ptr<Work> device_work(Kernels& kernels, const support::Workers& workers) {
  return std::make_unique<DeviceRegistration>(kernels, workers);
}

}  // namespace mixel::registration
