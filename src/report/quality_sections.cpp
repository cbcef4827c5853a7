#include "report/quality_sections.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "report/colours.hpp"
#include "report/html.hpp"
#include "report/outline.hpp"
#include "report/picture.hpp"

namespace mixel::report {
namespace {

constexpr double search_step_mm = 5;
constexpr double spots_apart_mm = 30;
constexpr double ring_radius_mm = 14;

struct Spot {
  std::size_t voxel = 0;
  std::array<double, 3> place_mm{};
  float misfit = 0;
};

/// The map is smooth, so a lattice of its voxels will do.
std::vector<Spot> sample_misfit(const Result& result, const VoxelMap& misfit) {
  const Grid& grid = result.grid;
  std::array<std::size_t, 3> step{};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    step[axis] = static_cast<std::size_t>(
        std::clamp<double>(search_step_mm / grid.spacing_mm[axis], 1, grid.size[axis]));
  }
  std::vector<Spot> spots;
  for (std::size_t z = step[2] / 2; z < grid.size[2]; z += step[2]) {
    for (std::size_t y = step[1] / 2; y < grid.size[1]; y += step[1]) {
      for (std::size_t x = step[0] / 2; x < grid.size[0]; x += step[0]) {
        Spot spot{(z * grid.size[1] + y) * grid.size[0] + x,
                  {x * grid.spacing_mm[0], y * grid.spacing_mm[1], z * grid.spacing_mm[2]}};
        if (result.labels[spot.voxel] != 0) misfit.read(spot.voxel, 1, &spot.misfit);
        if (spot.misfit > 0) spots.push_back(spot);
      }
    }
  }
  return spots;
}

std::vector<Spot> worst_spots(std::vector<Spot> candidates, std::size_t count) {
  std::vector<Spot> worst;
  while (worst.size() < count && !candidates.empty()) {
    worst.push_back(*std::ranges::max_element(candidates, {}, &Spot::misfit));
    std::erase_if(candidates, [&from = worst.back().place_mm](const Spot& spot) {
      const auto& to = spot.place_mm;
      return std::hypot(to[0] - from[0], to[1] - from[1], to[2] - from[2]) < spots_apart_mm;
    });
  }
  return worst;
}

/// The scan, the redder the worse the fit.
std::vector<std::uint8_t> heat_pixels(const Album& album, const Slice& slice, const VoxelMap& misfit) {
  constexpr std::array<float, 3> red{255, 60, 0};
  constexpr float strongest_tint = 0.7F;
  const std::vector<std::uint8_t> grey = album.grey_pixels(slice, 0);
  const std::vector<float> heat = gather(slice, misfit, slice_of(slice, album.run.result.labels));
  std::vector<std::uint8_t> pixels(3 * grey.size());
  for (std::size_t i = 0; i < grey.size(); ++i) {
    const float tint = strongest_tint * std::min(std::max(0.0F, heat[i]), 1.0F);
    for (std::size_t c = 0; c < 3; ++c)
      pixels[3 * i + c] = static_cast<std::uint8_t>(grey[i] + tint * (red[c] - grey[i]));
  }
  return pixels;
}

std::string ring_at(const Album& album, const Slice& slice, std::size_t voxel, Plane plane) {
  const auto [x, y] = album.slicer.place_in(slice, voxel, plane);
  return fmt::format(R"(<ellipse color="#fff" cx="{:.1f}" cy="{:.1f}" rx="{:.1f}" ry="{:.1f}"/>)", 2 * x,
                     2 * y, 2 * ring_radius_mm / slice.pixel_width_mm,
                     2 * ring_radius_mm / slice.pixel_height_mm);
}

Slice slice_through(const Album& album, std::size_t voxel, Plane plane) {
  return album.slicer.slice_at(album.slicer.level_of(voxel, plane), plane, album.max_pixels);
}

std::string spot_figure(const Album& album, const Spot& spot, Plane plane, const VoxelMap& misfit) {
  const Slice slice = slice_through(album, spot.voxel, plane);
  return slice_figure(plane, slice,
                      fmt::format(R"({}<g class="marks hollow">{}</g>)",
                                  embedded_image(slice, heat_pixels(album, slice, misfit)),
                                  ring_at(album, slice, spot.voxel, plane)));
}

/// Each image through a voxel. Unexplained tissue there is outlined, and any other place has a ring.
std::string place_figures(const Album& album, std::size_t voxel) {
  const std::optional<Unexplained>& unexplained = album.run.result.unexplained;
  std::string figures;
  for (std::size_t channel = 0; channel < album.run.input.channels.size(); ++channel) {
    for (const Plane plane : planes) {
      const Slice slice = slice_through(album, voxel, plane);
      const std::string mark =
          unexplained && unexplained->mask[voxel] != 0
              ? fmt::format(R"(<path color="#ffd21e" d="{}"/>)",
                            outline_path(slice_of(slice, unexplained->mask), slice.width, slice.height, 1))
              : ring_at(album, slice, voxel, plane);
      figures += slice_figure(
          plane, slice, fmt::format(R"({}<g class="marks hollow">{}</g>)", album.scan(slice, channel), mark));
    }
  }
  return figures;
}

std::string alignment_figures(const Album& album, std::size_t channel) {
  const Result& result = album.run.result;
  std::string figures;
  for (const Plane plane : planes) {
    for (const Slice& slice : album.slicer.slices(plane, 2, album.max_pixels)) {
      const std::size_t innermost = result.classes.size() - 1;
      figures += slice_figure(
          plane, slice,
          fmt::format(
              R"({}<g class="first">{}</g><g class="marks hollow"><path color="{}" d="{}"/></g>)",
              album.scan(slice, channel), album.scan(slice, 0), class_colour(innermost),
              outline_path(slice_of(slice, result.labels), slice.width, slice.height, innermost + 1)));
    }
  }
  return figures;
}

}  // namespace

std::string verdict_section(const Run& run) {
  std::vector<std::string> warnings = all_warnings(run);
  const std::optional<Quality>& quality = run.result.quality;
  if (!quality) return html_warnings(warnings);
  std::string reasons;
  for (const Notice& reason : quality->reasons) {
    reasons += fmt::format("<li>{}</li>", escape(reason.message));
    std::erase(warnings, reason.message);
  }
  return fmt::format(R"(<section class="warnings verdict {0}"><h2>Verdict: {0}</h2>{1}{2}</section>)",
                     verdict_name(quality->verdict), verdict_advice(quality->verdict),
                     reasons.empty() ? "" : "<ul>" + reasons + "</ul>") +
         (warnings.empty() ? "" : html_warnings(warnings));
}

std::string places_section(const Album& album) {
  const Result& result = album.run.result;
  if (!result.quality) return {};
  const Quality& quality = *result.quality;
  const auto& size = result.grid.size;
  std::string html;
  for (std::size_t i = 0; i < std::min(quality.reasons.size(), quality.places.size()); ++i) {
    const auto& place = quality.places[i];
    if (!place || !std::ranges::equal(*place, size, std::less())) continue;
    const std::size_t voxel = ((*place)[2] * size[1] + (*place)[1]) * size[0] + (*place)[0];
    html +=
        marked_mosaic(fmt::format("place-{}", i), "Show the place", slice_row(place_figures(album, voxel))) +
        html_caption(quality.reasons[i].message);
  }
  return html.empty() ? html : html_section("Where to look", R"(<div class="places">)" + html + "</div>");
}

std::string misfit_section(const Album& album) {
  const Result& result = album.run.result;
  if (!result.quality || result.quality->misfit.size() == 0) return {};
  const VoxelMap& misfit = result.quality->misfit;
  std::string figures;
  std::vector<double> percentages;
  for (const Spot& spot : worst_spots(sample_misfit(result, misfit), slices_per_row / 2)) {
    for (const Plane plane : {Plane::axial, Plane::coronal})
      figures += spot_figure(album, spot, plane, misfit);
    percentages.push_back(100 * spot.misfit);
  }
  if (figures.empty()) return {};
  return html_section(
      "Where the model fits worst",
      marked_mosaic("misfit", "Show rings", slice_row(figures)) +
          html_caption(
              fmt::format("Each place is shown in two planes. The redder, the more voxels there the model "
                          "does not explain: {:.0f}% at the rings. Vessels and dura do that in any scan; "
                          "a large patch in the brain is an artefact or a disease.",
                          fmt::join(percentages, "%, "))));
}

std::string alignment_sections(const Album& album) {
  std::string html;
  for (std::size_t channel = 1; const Alignment& alignment : album.run.result.alignments) {
    const bool trusted =
        album.run.record.channels_trusted || (album.run.pipeline != nullptr && !album.run.pipeline->align);
    const std::string motion = trusted ? "Placed by its header"
                                       : fmt::format("Moved by {:.1f} mm and {:.1f}°",
                                                     alignment.translation_mm, alignment.rotation_degrees);
    html += html_section("Alignment of " + album.channel_name(channel),
                         marked_mosaic(fmt::format("alignment-{}", channel), "Show white matter",
                                       slice_row(alignment_figures(album, channel))) +
                             html_caption(fmt::format(
                                 "{}; it covers {:.0f}% of the mask. Point at a slice to see the first image "
                                 "in its place: nothing should jump.",
                                 motion, 100 * alignment.coverage)));
    ++channel;
  }
  return html;
}

std::string quality_css() {
  return R"(
.verdict h2{display:inline;margin-right:14px;font-size:20px}
.verdict.pass{border-color:#009e73;background:#e9f7f2}
.verdict.fail{border-color:#b3261e;background:#fdeceb}
)";
}

}  // namespace mixel::report
