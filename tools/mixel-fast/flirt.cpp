#include "flirt.hpp"

#include <algorithm>
#include <cmath>
#include <memory>
#include <vector>

#include "image/resample.hpp"
#include "mixel/error.hpp"
#include "number_file.hpp"
#include "support/path_text.hpp"
#include "support/platform.hpp"
#include "support/thread_pool.hpp"

namespace mixel::fast {
namespace {

Grid in_scaled_voxels(const io::Geometry& geometry) {
  const Grid& grid = geometry.grid();
  image::Affine scaled = image::voxel_to_world({grid.size, grid.spacing_mm});
  if (image::affine_of(geometry.affine()).linear().determinant() > 0) {
    scaled.translate(image::Vector(grid.size[0] - 1.0, 0, 0)).scale(image::Vector(-1, 1, 1));
  }
  return image::grid_of(grid.size, scaled);
}

}  // namespace

io::Affine read_flirt_matrix(const std::filesystem::path& file) {
  const std::vector<double> numbers = read_numbers(file, 16, "a FLIRT matrix: 4 rows of 4 numbers");
  io::Affine matrix{};
  for (std::size_t row = 0; row < 3; ++row) std::copy_n(&numbers[4 * row], 4, matrix[row].begin());
  constexpr double rounding = 1e-6;
  const bool affine =
      std::hypot(numbers[12], numbers[13], numbers[14]) + std::abs(numbers[15] - 1) < rounding;
  if (!affine || std::abs(image::affine_of(matrix).linear().determinant()) < rounding) {
    throw InputError("'" + support::text_of(file) +
                     "' is no FLIRT matrix: it must have an inverse, and 0 0 0 1 as its last row.");
  }
  return matrix;
}

io::Volume apply_flirt_matrix(const io::Volume& source, const io::Affine& matrix, const io::Geometry& target,
                              unsigned threads, const CancelToken& cancel) {
  ImageView view = source.view();
  view.grid = in_scaled_voxels(source.geometry());
  support::ThreadPool pool(threads > 0 ? threads : support::usable_cores());
  const auto values = std::make_shared<std::vector<float>>(
      image::resample(view, in_scaled_voxels(target), image::affine_of(matrix).inverse(),
                      image::Interpolation::linear, 0, {pool, cancel}));
  std::ranges::replace_if(
      *values, [](float value) { return std::isnan(value); }, 0.0F);
  return {{values, values->data()}, ScalarType::float32, target};
}

}  // namespace mixel::fast
