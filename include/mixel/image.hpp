#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <type_traits>
#include <vector>

namespace mixel {

/// The top three rows of a 4x4 matrix: world = orientation x (i, j, k, 1). The world is in mm, and its axes
/// point to the subject's right, anterior and superior (RAS).
using Orientation = std::array<std::array<double, 4>, 3>;

/// The voxel lattice of a volume. The first axis runs fastest in memory.
struct Grid {
  std::array<std::size_t, 3> size{};
  std::array<double, 3> spacing_mm{1, 1, 1};
  /// Where the voxels lie in the head, if that is known. Engine::segment ignores it.
  std::optional<Orientation> orientation = {};

  std::size_t voxels() const { return size[0] * size[1] * size[2]; }
  double voxel_ml() const { return spacing_mm[0] * spacing_mm[1] * spacing_mm[2] / 1000; }
};

enum class ScalarType { uint8, int8, uint16, int16, uint32, int32, float32, float64 };

template <class T>
constexpr ScalarType scalar_type_of() {
  static_assert(std::is_same_v<T, double> || (std::is_arithmetic_v<T> && sizeof(T) <= 4),
                "voxels must be float, double or integers of up to 32 bits");
  if (std::is_floating_point_v<T>) return sizeof(T) == 4 ? ScalarType::float32 : ScalarType::float64;
  if (sizeof(T) == 1) return std::is_signed_v<T> ? ScalarType::int8 : ScalarType::uint8;
  if (sizeof(T) == 2) return std::is_signed_v<T> ? ScalarType::int16 : ScalarType::uint16;
  return std::is_signed_v<T> ? ScalarType::int32 : ScalarType::uint32;
}

/// Voxels that the caller owns, and keeps alive and unchanged while they are in use.
struct ImageView {
  const void* data = nullptr;
  ScalarType type = ScalarType::float32;
  Grid grid;

  ImageView() = default;
  ImageView(const void* voxels, ScalarType voxel_type, const Grid& lattice)
      : data(voxels), type(voxel_type), grid(lattice) {}
  template <class T>
  ImageView(const T* voxels, const Grid& lattice) : ImageView(voxels, scalar_type_of<T>(), lattice) {}

  /// Calls `visitor` with the voxels as a pointer of their own type.
  template <class Visitor>
  decltype(auto) visit(Visitor&& visitor) const {
    switch (type) {
      case ScalarType::uint8:
        return visitor(static_cast<const std::uint8_t*>(data));
      case ScalarType::int8:
        return visitor(static_cast<const std::int8_t*>(data));
      case ScalarType::uint16:
        return visitor(static_cast<const std::uint16_t*>(data));
      case ScalarType::int16:
        return visitor(static_cast<const std::int16_t*>(data));
      case ScalarType::uint32:
        return visitor(static_cast<const std::uint32_t*>(data));
      case ScalarType::int32:
        return visitor(static_cast<const std::int32_t*>(data));
      case ScalarType::float64:
        return visitor(static_cast<const double*>(data));
      case ScalarType::float32:
        break;
    }
    return visitor(static_cast<const float*>(data));
  }
};

/// One subject. For Engine::segment, every image lies on the grid of the first channel. For Engine::analyse,
/// one that has an orientation may lie on another.
struct Input {
  /// One to four co-registered images. Voxels that are NaN or infinite in any of them leave the mask.
  std::vector<ImageView> channels;
  /// Voxels above 0.5 are segmented. Without a mask, those that are not 0 in the first channel.
  std::optional<ImageView> mask;
  /// None, or one probability map a class, in label order and on any common scale.
  std::vector<ImageView> priors;
  /// For Engine::analyse: voxels above 0.5 are lesions, or anything else to keep out of the fit.
  std::optional<ImageView> lesions;
  /// For Engine::analyse with an atlas: the user's corrections, which mixel/corrections.hpp describes.
  std::optional<ImageView> corrections;

  Input() = default;
  Input(const ImageView& image) : channels{image} {}
};

}  // namespace mixel
