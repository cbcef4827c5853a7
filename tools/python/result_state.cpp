#include "result_state.hpp"

#include <algorithm>
#include <bit>
#include <concepts>
#include <span>
#include <tuple>
#include <type_traits>

#include "mixel/error.hpp"

namespace mixel::python {
namespace {

namespace nb = nanobind;

/// A VoxelMap in blocks. A block whose voxels are all alike, as they are outside the brain, keeps one value.
struct BlockMap {
  static constexpr std::size_t block_voxels = 32;

  std::size_t voxels = 0;
  /// Where each block begins in `values`, and where the last one ends.
  std::vector<std::uint32_t> starts;
  std::vector<float> values;

  float operator[](std::size_t voxel) const {
    const std::uint32_t* start = &starts[voxel / block_voxels];
    return values[start[0] + (start[1] - start[0] > 1 ? voxel % block_voxels : 0)];
  }
};

BlockMap in_blocks(const VoxelMap& map) {
  const std::vector<float> dense = map.to_vector();
  const auto bits = [](float value) { return std::bit_cast<std::uint32_t>(value); };  // NaN equals itself.
  BlockMap blocks{.voxels = dense.size(), .starts = {0}};
  for (std::size_t first = 0; first < dense.size(); first += BlockMap::block_voxels) {
    const std::span block(&dense[first], std::min(BlockMap::block_voxels, dense.size() - first));
    const bool alike = std::ranges::count(block, bits(block[0]), bits) == std::ssize(block);
    blocks.values.insert(blocks.values.end(), block.begin(), alike ? block.begin() + 1 : block.end());
    blocks.starts.push_back(blocks.values.size());
  }
  return blocks;
}

// A structured binding must name every member, so a struct that grows does not compile until it is listed
// here.
#define MIXEL_MEMBERS(Struct, ...)                      \
  template <class T>                                    \
  requires std::same_as<std::remove_const_t<T>, Struct> \
  auto members_of(T& whole) {                           \
    auto& [__VA_ARGS__] = whole;                        \
    return std::tie(__VA_ARGS__);                       \
  }

MIXEL_MEMBERS(BlockMap, voxels, starts, values)
MIXEL_MEMBERS(TissueClass, name, mean, sd, volume_ml)
MIXEL_MEMBERS(Alignment, motion, translation_mm, rotation_degrees, coverage, image)
MIXEL_MEMBERS(NetworkInfo, name, version)
MIXEL_MEMBERS(Notice, code, message, level)
MIXEL_MEMBERS(Structure, code, name, colour, volume_ml)
MIXEL_MEMBERS(StandardSpace, name, grid, fractions, modulated, to_subject, to_atlas, thickness)
MIXEL_MEMBERS(Lobe, name, volume_ml)
MIXEL_MEMBERS(RegionThickness, name, mm)
MIXEL_MEMBERS(Thickness, map, mean_mm, left_mm, right_mm, lobes, regions)
MIXEL_MEMBERS(Anatomy, atlas_name, atlas_version, labels, structures, parcel_labels, parcels, intracranial_ml,
              standard_space, lobes, thickness)
MIXEL_MEMBERS(Lesions, mask, probability, volume_ml, count, filled, parts)
MIXEL_MEMBERS(Unexplained, mask, volume_ml)
MIXEL_MEMBERS(Quality, verdict, reasons, measures, misfit, places)
MIXEL_MEMBERS(Span, name, kind, start, duration_ms, bytes, flops)
MIXEL_MEMBERS(KernelResources, name, group_size, registers, private_bytes, local_bytes, occupancy)
MIXEL_MEMBERS(Profile, solve_ms, device_memory_mb, slabs, chunks, spans, kernels)
MIXEL_MEMBERS(DeviceInfo, index, type, name, vendor, driver, platform, opencl_version, compute_units,
              max_group_size, local_memory_bytes, memory_bytes, max_buffer_bytes, has_images, has_doubles,
              may_drive_display)
MIXEL_MEMBERS(Result, grid, labels, fractions, posteriors, bias, corrected, classes, noise_sd, smoothing,
              iterations, converged, changes, warnings, device, profile, fit, notices, intensity_origin,
              contrasts, extracted, alignments, anatomy, lesions, quality, network, unexplained,
              corrected_voxels)

#undef MIXEL_MEMBERS

template <class T>
concept Plain = std::is_trivially_copyable_v<T>;
template <class T>
concept PlainSequence = std::ranges::contiguous_range<T> && Plain<typename T::value_type>;
template <class T>
concept Optional = std::same_as<T, std::optional<typename T::value_type>>;
template <class T>
concept Record = requires(T& whole) {
  members_of(whole);
};

template <class T>
nb::object stored(const T& value) {
  if constexpr (Plain<T>) {
    return nb::bytes(&value, sizeof value);
  } else if constexpr (PlainSequence<T>) {
    return nb::bytes(value.data(), value.size() * sizeof value[0]);
  } else if constexpr (Optional<T>) {
    return value ? stored(*value) : nb::none();
  } else if constexpr (std::same_as<T, VoxelMap>) {
    return stored(in_blocks(value));
  } else if constexpr (std::same_as<T, std::shared_ptr<const Fit>>) {
    return nb::none();
  } else if constexpr (Record<T>) {
    return std::apply([](const auto&... members) { return nb::make_tuple(stored(members)...); },
                      members_of(value));
  } else {
    nb::list items;
    for (const auto& item : value) {
      if constexpr (requires { typename T::mapped_type; }) {
        items.append(nb::make_tuple(stored(item.first), stored(item.second)));
      } else {
        items.append(stored(item));
      }
    }
    return items;
  }
}

void copy_bytes(const nb::bytes& bytes, void* place, std::size_t size) {
  if (bytes.size() != size) throw InputError("bad_result", "The pickled result is damaged.");
  std::copy_n(bytes.c_str(), size, static_cast<char*>(place));
}

template <class T>
void restore(nb::handle state, T& value) {
  if constexpr (Plain<T>) {
    copy_bytes(nb::cast<nb::bytes>(state), &value, sizeof value);
  } else if constexpr (PlainSequence<T>) {
    const auto bytes = nb::cast<nb::bytes>(state);
    value.resize(bytes.size() / sizeof value[0]);
    copy_bytes(bytes, value.data(), value.size() * sizeof value[0]);
  } else if constexpr (Optional<T>) {
    if (!state.is_none()) restore(state, value.emplace());
  } else if constexpr (std::same_as<T, VoxelMap>) {
    const auto blocks = std::make_shared<BlockMap>();
    restore(state, *blocks);
    value = {blocks->voxels, [blocks](std::size_t first, std::size_t count, float* out) {
               for (std::size_t i = 0; i < count; ++i) out[i] = (*blocks)[first + i];
             }};
  } else if constexpr (std::same_as<T, std::shared_ptr<const Fit>>) {
    value = nullptr;
  } else if constexpr (Record<T>) {
    std::size_t next = 0;
    std::apply([&](auto&... members) { (restore(state[next++], members), ...); }, members_of(value));
  } else if constexpr (requires { typename T::mapped_type; }) {
    for (const nb::handle item : state) {
      typename T::key_type key;
      restore(item[0], key);
      restore(item[1], value[key]);
    }
  } else {
    if constexpr (requires { value.resize(0); }) value.resize(nb::len(state));
    for (std::size_t i = 0; i < value.size(); ++i) restore(state[i], value[i]);
  }
}

}  // namespace

nb::object state_of(const Result& result) { return stored(result); }

Result result_from(nb::handle state) {
  Result result;
  restore(state, result);
  return result;
}

}  // namespace mixel::python
