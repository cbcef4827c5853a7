#include "report/change_pictures.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "image/resample.hpp"
#include "image/trilinear.hpp"
#include "report/colours.hpp"
#include "report/html.hpp"
#include "report/picture.hpp"

namespace mixel::report {
namespace {

using Bytes = std::vector<std::uint8_t>;

/// Calls `visit(index, voxel of the source)` for each voxel of the grid.
template <class Visitor>
void for_each_mapped(const Grid& grid, const image::Affine& to_source, const support::Workers& workers,
                     Visitor visit) {
  const image::PointMap map(to_source * image::voxel_to_world(grid));
  workers.for_each(grid.size[2], [&](std::size_t z) {
    for (std::size_t y = 0, i = z * grid.size[0] * grid.size[1]; y < grid.size[1]; ++y) {
      for (std::size_t x = 0; x < grid.size[0]; ++x) visit(i++, map(image::point_of(std::array{x, y, z})));
    }
  });
}

Contrast shown_contrast(const Change& change, std::size_t v) {
  const std::optional<LesionChanges>& lesions = change.visits[std::max<std::size_t>(v, 1)].lesions;
  return lesions ? lesions->contrast : change.contrast.value_or(change.visits[v].result.contrasts.at(0));
}

Bytes shades_of(const io::Subject& subject, const Visit& visit, Contrast contrast, const Grid& grid,
                const support::Workers& workers) {
  const Result& result = visit.result;
  const std::size_t channel = std::ranges::find(result.contrasts, contrast) - result.contrasts.begin();
  Bytes shades = labels_at_midway({result.labels.data(), result.grid}, visit, grid, workers);
  if (result.unexplained) {
    std::ranges::transform(
        shades, labels_at_midway({result.unexplained->mask.data(), result.grid}, visit, grid, workers),
        shades.begin(), std::bit_or());
  }
  // This is WM's shade in each Contrast. What is brighter than WM differs between them.
  constexpr std::array<double, 4> white_shades{200, 80, 140, 115};
  const double zero = result.intensity_origin.at(channel);
  const double gain = white_shades.at(static_cast<std::size_t>(result.contrasts[channel])) /
                      (result.classes[2].mean[channel] - zero);
  const ImageView scan = subject.channels.at(channel).view();
  const image::Affine to_channel =
      channel == 0 ? image::Affine::Identity() : image::affine_of(result.alignments.at(channel - 1).motion);
  const image::Trilinear between(scan.grid);
  const image::Point half_size = image::point_of(scan.grid.size) / 2;
  scan.visit([&](const auto* voxels) {
    for_each_mapped(
        grid, image::voxel_to_world(scan.grid).inverse() * to_channel * image::affine_of(visit.from_midway),
        workers, [&](std::size_t i, const image::Point& voxel) {
          if (shades[i] == 0) return;
          const bool in_view = ((voxel + 0.5F - half_size).abs() <= half_size).template head<3>().all();
          const double shade =
              gain * (between.blend([voxels](int k) { return float(voxels[k]); }, voxel) - zero);
          shades[i] = in_view && shade > 0 ? static_cast<std::uint8_t>(std::min(shade, 255.0)) : 0;
        });
  });
  return shades;
}

/// A whole plane, which looks as a Slicer's does.
Slice plane_of(const Grid& grid, Plane plane, double position_mm) {
  const auto cut = static_cast<int>(plane);
  const int across = plane == Plane::sagittal ? 1 : 0;
  const int up = plane == Plane::axial ? 1 : 2;
  const std::array strides{std::ptrdiff_t{1}, std::ptrdiff_t(grid.size[0]),
                           std::ptrdiff_t(grid.size[0] * grid.size[1])};
  const long level = std::clamp(std::lround(position_mm - image::voxel_to_world(grid)(cut, 3)), 0L,
                                long(grid.size[cut]) - 1);
  return {.width = int(grid.size[across]),
          .height = int(grid.size[up]),
          .position_mm = position_mm,
          .top_left = level * strides[cut] + std::ptrdiff_t(grid.size[up] - 1) * strides[up],
          .column_step = strides[across],
          .row_step = -strides[up]};
}

/// With `changed`, its lesions are tinted in their kinds' colours.
std::string slice_svg(const Slice& slice, const Bytes& shades, const Bytes& changed,
                      const std::string& marks_svg = "") {
  Bytes pixels;
  for (int y = 0; y < slice.height; ++y) {
    for (int x = 0; x < slice.width; ++x) {
      const std::size_t i = slice.voxel(x, y);
      for (const int shift : {16, 8, 0}) {
        const bool is_tinted = !changed.empty() && changed[i] != 0;
        pixels.push_back(
            is_tinted ? (shades[i] + 3 * (kind_rgb(ChangedLesion::Kind{changed[i]}) >> shift & 255)) / 4
                      : shades[i]);
      }
    }
  }
  return fmt::format(
      R"(<svg viewBox="0 0 {0} {1}" style="flex:{2:.3f}" role="img" aria-label="slice">{3}{4}</svg>)",
      slice.width, slice.height, double(slice.width) / slice.height, embedded_image(slice, pixels),
      marks_svg);
}

}  // namespace

MidwayImages::MidwayImages(const std::vector<io::Subject>& subjects, const Change& change,
                           const support::Workers& workers) {
  std::array<std::size_t, 3> size{};
  for (int a = 0; a < 3; ++a)
    size[a] = std::lround(double(change.midway.size[a]) * change.midway.spacing_mm[a]);
  grid = image::grid_of(
      size, image::Affine(Eigen::Translation3d(image::voxel_to_world(change.midway).translation())));
  for (std::size_t v = 0; v < change.visits.size(); ++v) {
    const Visit& visit = change.visits[v];
    shades.push_back(shades_of(subjects.at(v), visit, shown_contrast(change, v), grid, workers));
    const bool is_other = v > 0 && visit.lesions && visit.lesions->contrast != shown_contrast(change, v - 1);
    before.push_back(
        is_other ? shades_of(subjects[v - 1], change.visits[v - 1], visit.lesions->contrast, grid, workers)
                 : Bytes());
    changed.push_back(
        visit.lesions && !visit.lesions->parts.empty()
            ? labels_at_midway({visit.lesions->labels.data(), visit.result.grid}, visit, grid, workers)
            : Bytes());
  }
}

Bytes labels_at_midway(const ImageView& labels, const Visit& visit, const Grid& grid,
                       const support::Workers& workers) {
  const std::vector<float> values = image::resample(labels, grid, image::affine_of(visit.from_midway),
                                                    image::Interpolation::nearest, 0, workers);
  Bytes bytes(values.size());
  std::ranges::transform(values, bytes.begin(),
                         [](float value) { return value > 0 && value < 256 ? value : 0; });
  return bytes;
}

std::array<double, 3> place_at_midway(const std::array<double, 3>& place, const Visit& visit) {
  const image::Vector moved = image::affine_of(visit.from_midway).inverse() * image::Vector(place.data());
  return {moved[0], moved[1], moved[2]};
}

std::string visits_side_by_side(const MidwayImages& images, const std::vector<std::string>& titles) {
  // These pass through the hippocampi, the nuclei, the ventricles' roof and the white matter above them.
  const std::array cuts{std::pair{Plane::coronal, -3.0}, std::pair{Plane::axial, 3.0},
                        std::pair{Plane::axial, 18.0}, std::pair{Plane::axial, 28.0},
                        std::pair{Plane::sagittal, -12.0}};
  std::string html;
  for (std::size_t v = 0; v < titles.size(); ++v) {
    html += fmt::format(R"(<h3>{}</h3><div class="strip">)", escape(titles[v]));
    for (const auto& [plane, mm] : cuts)
      html += slice_svg(plane_of(images.grid, plane, mm), images.shades[v], images.changed[v]);
    html += "</div>";
  }
  return html;
}

std::string lesion_figure(const MidwayImages& images, const Change& change, std::size_t visit,
                          const ChangedLesion& lesion) {
  const std::array<double, 3> place = place_at_midway(lesion.tissue.centre_mm, change.visits[visit]);
  const image::Vector voxel = image::voxel_to_world(images.grid).inverse() * image::Vector(place.data());
  Slice slice = plane_of(images.grid, Plane::axial, place[2]);
  const int side = std::min({80, slice.width, slice.height});
  const double row = slice.height - 1 - voxel[1];
  const int left = std::clamp(int(voxel[0]) - side / 2, 0, slice.width - side);
  const int top = std::clamp(int(row) - side / 2, 0, slice.height - side);
  slice.top_left = std::ptrdiff_t(slice.voxel(left, top));
  slice.width = slice.height = side;
  const std::string ring =
      fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="{:.1f}" fill="none" stroke="{}" stroke-width=".7"/>)",
                  voxel[0] - left + 0.5, row - top + 0.5, 5 + 7 * std::cbrt(lesion.tissue.volume_ml),
                  colour_text(kind_rgb(lesion.kind)));
  const std::string caption =
      fmt::format("{:.0f} mm³, {}, {} {}", 1000 * lesion.tissue.volume_ml, kind_name(lesion.kind),
                  place[0] < 0 ? "left" : "right", site_name(lesion.tissue.site.value_or(LesionSite::deep)));
  return fmt::format(
      R"(<figure><div class="strip">{}{}</div><figcaption>{}</figcaption></figure>)",
      slice_svg(slice, images.before[visit].empty() ? images.shades[visit - 1] : images.before[visit], {},
                ring),
      slice_svg(slice, images.shades[visit], {}, ring), escape(caption));
}

}  // namespace mixel::report
