#include "report/region_page.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "report/album.hpp"
#include "report/colours.hpp"
#include "report/html.hpp"
#include "report/mosaic.hpp"
#include "report/outline.hpp"
#include "report/picture.hpp"

namespace mixel::report {
namespace {

/// The labels from which on the outlines are drawn: those of the brain's tissue, and of its white matter.
constexpr std::array outlined_labels{2, 3};

/// From a little below the brain's darkest to a little above its brightest.
Range map_window(const Result& result, const std::vector<float>& map) {
  std::vector<float> in_brain;
  for (std::size_t i = 0; i < map.size(); ++i) {
    if (result.labels[i] != 0 && !std::isnan(map[i])) in_brain.push_back(map[i]);
  }
  if (in_brain.empty()) return {0, 1};
  const auto [low, high] = central_range(in_brain, 0.01);
  const double margin = 0.1 * (high - low);
  return {low >= 0 ? std::max(low - margin, 0.0) : low - margin, high + margin};
}

std::string map_rows(const Result& result, const std::vector<float>& map, const Range& window) {
  constexpr int max_pixels = 256;
  const double gain = 255 / (window.high - window.low);
  const Slicer slicer(io::Geometry(result.grid), result.labels);
  std::string rows;
  for (const Plane plane : planes) {
    std::string figures;
    for (const Slice& slice : slicer.slices(plane, slices_per_row, max_pixels)) {
      std::string svg = embedded_image(
          slice, gather<std::uint8_t>(slice, map.data(), [&](double value) {
            // In this order, NaN becomes black.
            return static_cast<std::uint8_t>(std::min(std::max(0.0, (value - window.low) * gain), 255.0));
          }));
      const std::vector<std::uint8_t> labels = slice_of(slice, result.labels);
      svg += R"(<g class="marks hollow">)";
      for (std::size_t k = 0; k < outlined_labels.size(); ++k) {
        svg += fmt::format(R"(<path color="{}" d="{}"/>)", class_colour(k),
                           outline_path(labels, slice.width, slice.height, outlined_labels.at(k)));
      }
      figures += slice_figure(plane, slice, svg + "</g>");
    }
    rows += slice_row(figures);
  }
  return rows;
}

std::string map_caption(const RegionTable& table, const Range& window) {
  return html_caption(
      fmt::format("{} It should follow the outlines in every slice. Black is {:.3g} or unseen, and white is "
                  "{:.3g}. The subject's left is on the left. Click a slice to enlarge it.",
                  placing_text(table), window.low, window.high));
}

std::string map_figures(const RegionTable& table) {
  std::vector<std::vector<std::string>> rows;
  rows.reserve(table.regions.size());
  for (const RegionValues& region : table.regions) {
    rows.push_back({escape(region.name), fmt::format("{:.2f}", region.volume_ml),
                    fmt::format("{:.0f}", 100 * region.coverage), region_figure(region.mean),
                    region_figure(region.sd), region_figure(region.median)});
  }
  const std::string units = table.reference_mean ? "as ratios to the reference region's mean of " +
                                                       region_figure(table.reference_mean)
                                                 : "in the map's units";
  return fmt::format(
      "<details><summary>The values of each region, {}</summary>{}</details>", escape(units),
      html_table({"Region", "Volume, ml", "Covered, %", "Mean", "SD", "Median"}, rows, "lrrrrr"));
}

}  // namespace

std::string placing_text(const RegionTable& table) {
  if (!table.match) return "The map lies where its header places it.";
  return fmt::format(
      "The map was moved by {:.1f} mm and {:.1f} degrees, and the anatomy explains {:.0f}% of its detail.",
      table.alignment.translation_mm, table.alignment.rotation_degrees, 100 * *table.match);
}

std::string region_figure(const std::optional<double>& value) {
  return value ? fmt::format("{:.6g}", *value) : "n/a";
}

std::string region_section(const std::string& name, const Result& result, const RegionTable& table,
                           std::size_t number) {
  std::vector<std::string> warnings;
  for (const Notice& notice : table.notices) {
    if (notice.level == Notice::Level::warning) warnings.push_back(notice.message);
  }
  const std::vector<float> map = table.alignment.image.to_vector();
  const Range window = map_window(result, map);
  const std::string legend =
      fmt::format(R"(<p class="key">{}{}</p>)", html_swatch(class_colour(0), "CSF | GM"),
                  html_swatch(class_colour(1), "GM | WM"));
  return html_section(
      name, (warnings.empty() ? "" : html_warnings(warnings)) + legend +
                marked_mosaic(fmt::format("map-{}", number), "Outlines", map_rows(result, map, window)) +
                map_caption(table, window) + map_figures(table));
}

std::string region_page(const std::string& sections_html) {
  return html_page("Maps by region", "Each map as it was aligned, under the outlines of the saved result",
                   sections_html, mosaic_css() + R"(
.marks.hollow *{stroke-width:.7px}
.key{float:right;margin:0;font-size:13px}
.key .swatch{margin-left:18px}
summary{margin-top:10px;cursor:pointer}
)");
}

}  // namespace mixel::report
