#include "io/dicom_geometry.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "io/lps.hpp"
#include "io/text.hpp"
#include "io/voxels.hpp"

namespace mixel::io {
namespace {

std::string name_of(const Slice& slice) {
  const bool frame = slice.frames_in_file > 1;
  return text(frame ? "frame " : "instance ", frame ? slice.index_in_file + 1LL : slice.instance_number,
              " (at ", std::round(slice.depth * 100) / 100 + 0.0, " mm)");
}

void refuse_gaps(const Stack& stack) {
  std::vector<double> steps;
  for (std::size_t i = 1; i < stack.places.size(); ++i) {
    steps.push_back(stack.places[i].front().depth - stack.places[i - 1].front().depth);
  }
  auto sorted = steps;
  std::ranges::sort(sorted);
  double usual = sorted[(sorted.size() - 1) / 2];
  // If every other slice is gone the steps are even, and only the tags tell.
  const Slice& first = stack.first();
  const auto skipped = std::llabs(0LL + stack.places[1].front().instance_number - first.instance_number);
  if (skipped > 1 && std::abs(std::abs(first.spacing_between_slices) * skipped - usual) < 0.01 * usual) {
    usual /= skipped;
  }
  for (std::size_t i = 0; i < steps.size(); ++i) {
    if (steps[i] > 1.5 * usual) {
      const double missing = std::round(steps[i] / usual) - 1;
      throw InputError("missing_slices",
                       text(missing, missing == 1 ? " slice is" : " slices are", " missing between ",
                            name_of(stack.places[i].front()), " and ", name_of(stack.places[i + 1].front()),
                            ": the gap is ", steps[i], " mm where slices are ", usual,
                            " mm apart. Copy or export the whole series again"));
    }
  }
}

image::Vector slice_step(const Stack& stack) {
  const Slice& first = stack.first();
  if (stack.places.size() == 1) {
    const image::Vector normal = vector_of(first.across).cross(vector_of(first.down));
    return normal * ((first.thickness > 0 ? first.thickness : 1) / normal.norm());
  }
  refuse_gaps(stack);
  // From end to end, so rounding in the positions does not add up. A tilted stack gets a sheared affine.
  const image::Vector start = vector_of(first.position);
  image::Vector step =
      (vector_of(stack.places.back().front().position) - start) * (1.0 / (stack.places.size() - 1));
  for (std::size_t i = 0; i < stack.places.size(); ++i) {
    for (const Slice& slice : stack.places[i]) {
      const double astray = (vector_of(slice.position) - (start + step * i)).norm();
      if (astray > 0.15 * step.norm()) {
        throw InputError("uneven_slices",
                         text("its slices are not evenly spaced: ", name_of(slice), " is ", astray,
                              " mm out of line. Resample the series onto a regular grid, as NIfTI"));
      }
    }
  }
  return step;
}

}  // namespace

Geometry stack_geometry(const Stack& stack) {
  const Slice& first = stack.first();
  const Size size =
      checked_size(std::array<std::int64_t, 3>{first.key.columns, first.key.rows, std::ssize(stack.places)});
  const image::Vector step = slice_step(stack);
  return {size, from_lps({first.across, first.down, {step.x(), step.y(), step.z()}, first.position})};
}

}  // namespace mixel::io
