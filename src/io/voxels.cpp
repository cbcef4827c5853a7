#include "io/voxels.hpp"

#include <algorithm>
#include <new>

#include "io/text.hpp"
#include "mixel/error.hpp"
#include "support/pages.hpp"

namespace mixel::io {

Size checked_size(std::span<const std::int64_t> dimensions) {
  Size size{1, 1, 1};
  double volumes = 1;
  for (std::size_t axis = 0; axis < dimensions.size(); ++axis) {
    if (dimensions[axis] < 1) {
      throw InputError("damaged_file",
                       text("its header is damaged: dimension ", axis + 1, " has size ", dimensions[axis]));
    }
    if (axis < size.size()) {
      size[axis] = dimensions[axis];
    } else {
      volumes *= static_cast<double>(dimensions[axis]);
    }
  }
  if (std::ranges::max(size) > max_side || size[0] * size[1] * size[2] > max_voxels) {
    throw InputError("too_large",
                     text("its header claims ", by(size), " voxels, and the limit is ", max_voxels,
                          " in all and ", max_side, " along an axis. Crop or resample the image"));
  }
  if (volumes > 1) {
    throw InputError("several_volumes",
                     text("it holds several volumes (", volumes, " of ", by(size),
                          " voxels). Extract the one to segment, or give each channel a file of its own"));
  }
  return size;
}

std::size_t bytes_of(ScalarType type) {
  return ImageView(nullptr, type, {}).visit([](const auto* voxels) { return sizeof *voxels; });
}

std::shared_ptr<std::byte[]> allocate_voxels(std::size_t count, ScalarType type) {
  const std::size_t bytes = count * bytes_of(type);
  try {
    return support::allocate_array<std::byte>(bytes);
  } catch (const std::bad_alloc&) {
    throw InputError("too_large",
                     text("its voxels need ", bytes >> 20, " MiB of memory, which is not available"));
  }
}

}  // namespace mixel::io
