#include "report/anatomy_sections.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bitset>
#include <cstring>

#include "report/colours.hpp"
#include "report/html.hpp"
#include "report/lesion_table.hpp"
#include "report/outline.hpp"
#include "report/picture.hpp"
#include "report/sides.hpp"

namespace mixel::report {
namespace {

using Codes = std::bitset<256>;

Codes codes_of(std::initializer_list<int> codes) {
  Codes set;
  for (const int code : codes) set.set(code);
  return set;
}

std::string structure_colour(const Structure& structure) {
  const auto [red, green, blue] = structure.colour;
  return colour_text(red << 16 | green << 8 | blue);
}

std::string structure_layers(const Slice& slice, const Anatomy& anatomy, const Codes& hidden,
                             const char* style) {
  const std::vector<std::uint8_t> labels = slice_of(slice, anatomy.labels);
  std::array<bool, 256> present{};
  for (const std::uint8_t code : labels) present[code] = true;
  std::string svg = fmt::format(R"(<g class="marks {}">)", style);
  std::vector<std::uint8_t> inside(labels.size());
  for (const Structure& structure : anatomy.structures) {
    const auto code = static_cast<std::uint8_t>(structure.code);
    if (code == 0 || !present[code] || hidden[code]) continue;
    std::ranges::transform(labels, inside.begin(), [code](std::uint8_t label) { return label == code; });
    svg += fmt::format(R"(<path color="{}" d="{}"><title>{}</title></path>)", structure_colour(structure),
                       outline_path(inside, slice.width, slice.height, 1), escape(structure.name));
  }
  return svg + "</g>";
}

/// Close-ups of the deep nuclei and hippocampi. None for an atlas that lacks their codes.
std::string deep_rows(const Album& album, const Anatomy& anatomy) {
  // FreeSurfer's codes: thalamus, caudate, putamen, pallidum, hippocampus, amygdala and accumbens.
  const auto is_deep = [](std::uint8_t code) {
    // Without branches, so that it vectorises.
    const auto among = [code](std::uint8_t first, std::uint8_t count) {
      return std::uint8_t(code - first) < count ? 1 : 0;
    };
    return among(10, 4) | among(17, 2) | among(26, 1) | among(49, 6) | among(58, 1);
  };
  if (std::ranges::none_of(anatomy.structures, [&](const Structure& one) {
        return is_deep(one.code) != 0 && one.volume_ml > 0;
      })) {
    return {};
  }
  const Slicer slicer(album.run.geometry, anatomy.labels,
                      [&](std::span<const std::uint8_t> row, std::uint8_t* kept) {
                        std::ranges::transform(row, kept, is_deep);
                      });

  // Cortex, white matter and the CSF around them would hide the rest.
  const Codes hidden = codes_of({2, 3, 7, 8, 24, 41, 42, 46, 47});
  std::string html;
  for (const Plane plane : {Plane::axial, Plane::coronal}) {
    std::string figures;
    for (const Slice& slice : slicer.slices(plane, slices_per_row, album.max_pixels)) {
      figures +=
          slice_figure(plane, slice, album.scan(slice, 0) + structure_layers(slice, anatomy, hidden, ""));
    }
    html += slice_row(figures);
  }
  return html;
}

std::string whole_brain_row(const Album& album, const Anatomy& anatomy) {
  std::string figures;
  for (const Plane plane : planes) {
    for (const Slice& slice : album.slicer.slices(plane, 2, album.max_pixels)) {
      figures += slice_figure(
          plane, slice, album.scan(slice, 0) + structure_layers(slice, anatomy, codes_of({24}), "filled"));
    }
  }
  return slice_row(figures);
}

std::string volume_text(double ml) { return fmt::format("{:.{}f}", ml, ml < 100 ? 2 : 1); }

std::string structure_tables(const Anatomy& anatomy) {
  const auto with_share = [&](std::vector<std::string> row, double ml) {
    if (anatomy.intracranial_ml) row.push_back(fmt::format("{:.3f}", 100 * ml / *anatomy.intracranial_ml));
    return row;
  };
  const auto table = [&](std::vector<std::string> headings,
                         const std::vector<std::vector<std::string>>& rows) {
    if (anatomy.intracranial_ml) headings.emplace_back("% of ICV");
    return rows.empty() ? "" : html_table(headings, rows, "lrrrr");
  };
  std::vector<std::vector<std::string>> paired;
  std::vector<std::vector<std::string>> single;
  for (const auto& [name, left, right] : by_side(anatomy.structures)) {
    const Structure& one = left != nullptr ? *left : *right;
    const std::string title = html_swatch(structure_colour(one), name);
    if (left == nullptr || right == nullptr) {
      single.push_back(with_share({title, volume_text(one.volume_ml)}, one.volume_ml));
      continue;
    }
    const double both = left->volume_ml + right->volume_ml;
    paired.push_back(with_share(
        {title, volume_text(left->volume_ml), volume_text(right->volume_ml),
         both > 0 ? fmt::format("{:+.1f}", 200 * (left->volume_ml - right->volume_ml) / both) : ""},
        both));
  }
  std::string html;
  const auto half = paired.begin() + (std::ssize(paired) + 1) / 2;
  for (const auto& rows : {decltype(paired)(paired.begin(), half), decltype(paired)(half, paired.end())})
    html += table({"Structure", "Left, ml", "Right, ml", "L − R, %"}, rows);
  html = fmt::format(R"(<div class="columns tables">{}{}</div>)", html, table({"Structure", "ml"}, single));
  if (anatomy.intracranial_ml)
    html += html_caption("ICV is the intracranial volume. A share of it is that of both sides together.");
  return html;
}

/// FLAIR, else T2, else the first.
std::size_t lesion_channel(const Result& result) {
  for (const Contrast contrast : {Contrast::flair, Contrast::t2}) {
    const auto found = std::ranges::find(result.contrasts, contrast);
    if (found != result.contrasts.end()) return found - result.contrasts.begin();
  }
  return 0;
}

/// Axial levels that part the lesions' volume evenly.
std::vector<int> lesion_levels(const Slicer& slicer, const std::vector<std::uint8_t>& mask) {
  std::vector<int> of_voxels;
  const std::uint8_t* const end = mask.data() + mask.size();
  for (const auto* at = mask.data(); at != end; ++at) {
    at = static_cast<const std::uint8_t*>(std::memchr(at, 1, end - at));
    if (at == nullptr) break;
    of_voxels.push_back(slicer.level_of(at - mask.data(), Plane::axial));
  }
  std::ranges::sort(of_voxels);
  std::vector<int> levels;
  for (std::size_t i = 0; i < slices_per_row && !of_voxels.empty(); ++i) {
    const int level = of_voxels[(2 * i + 1) * of_voxels.size() / (2 * slices_per_row)];
    if (levels.empty() || levels.back() != level) levels.push_back(level);
  }
  return levels;
}

}  // namespace

std::string structures_section(const Album& album) {
  const std::optional<Anatomy>& anatomy = album.run.result.anatomy;
  if (!anatomy) return {};
  return html_section(
      "Structures",
      marked_mosaic("structures", "Show structures",
                    deep_rows(album, *anatomy) + whole_brain_row(album, *anatomy)) +
          html_caption("Outlines should follow the borders in the scan. Point at a structure for its name.") +
          structure_tables(*anatomy));
}

std::string lesions_section(const Album& album) {
  const std::optional<Lesions>& lesions = album.run.result.lesions;
  if (!lesions) return {};
  const std::size_t channel = lesion_channel(album.run.result);
  std::string figures;
  for (const int level : lesion_levels(album.slicer, lesions->mask)) {
    const Slice slice = album.slicer.slice_at(level, Plane::axial, album.max_pixels);
    figures +=
        slice_figure(Plane::axial, slice,
                     fmt::format(R"({}<g class="marks hollow"><path color="{}" d="{}"/></g>)",
                                 album.scan(slice, channel), colour_text(lesion_rgb),
                                 outline_path(slice_of(slice, lesions->mask), slice.width, slice.height, 1)));
  }
  if (figures.empty()) return {};
  return html_section("Lesions", marked_mosaic("lesions", "Show lesions", slice_row(figures)) +
                                     html_caption(fmt::format(
                                         "Shown on {}. The tissue volumes count them as white matter. This "
                                         "is a measurement, and no diagnosis.",
                                         album.channel_name(channel))) +
                                     html_lesion_sites(lesions->parts));
}

}  // namespace mixel::report
