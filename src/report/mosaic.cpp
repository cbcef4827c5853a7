#include "report/mosaic.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "report/colours.hpp"
#include "report/html.hpp"
#include "report/outline.hpp"
#include "report/picture.hpp"

namespace mixel::report {
namespace {

/// Labels rise inwards, so each class's outline, filled, is covered by the next one's.
std::string tissue_layers(const Slice& slice, const Result& result) {
  const std::vector<std::uint8_t> labels = slice_of(slice, result.labels);
  std::string svg = R"(<g class="tissues">)";
  for (std::size_t k = 0; k < result.classes.size(); ++k) {
    svg += fmt::format(R"(<path color="{}" d="{}"/>)", class_colour(k),
                       outline_path(labels, slice.width, slice.height, static_cast<int>(k + 1)));
  }
  return svg + "</g>";
}

std::string tissue_rows(const Album& album) {
  std::string html;
  for (const Plane plane : planes) {
    std::string figures;
    for (const Slice& slice : album.slicer.slices(plane, slices_per_row, album.max_pixels)) {
      figures += slice_figure(plane, slice, album.scan(slice, 0) + tissue_layers(slice, album.run.result));
    }
    html += slice_row(figures);
  }
  return html;
}

std::string overlay_controls(const Result& result) {
  std::string lines;
  std::string fills;
  for (std::size_t k = 0; k < result.classes.size(); ++k) {
    const std::string& name = result.classes[k].name;
    lines +=
        html_swatch(class_colour(k), k == 0 ? "mask outline" : result.classes[k - 1].name + " | " + name);
    fills += html_swatch(class_colour(k), name);
  }
  return fmt::format(
      R"(<input type="radio" name="overlay" id="lines" checked><label for="lines">Boundaries</label>)"
      R"(<input type="radio" name="overlay" id="fills"><label for="fills">Tissues</label>)"
      R"(<input type="radio" name="overlay" id="plain"><label for="plain">Scan only</label>)"
      R"(<span class="legend lines">{}</span><span class="legend fills">{}</span>)",
      lines, fills);
}

/// The log of the field. Where the brain ends, a value from nearby goes on, so that the
/// picture does not fade at the rim when it is enlarged.
std::vector<float> log_field(const Slice& slice, const Result& result, std::size_t channel) {
  const std::vector<std::uint8_t> labels = slice_of(slice, result.labels);
  std::vector<float> field(labels.size());
  for (int y = 0; y < slice.height; ++y) {
    for (int x = 0; x < slice.width; ++x) {
      if (labels[y * slice.width + x] == 0) continue;
      float bias = 1;
      result.bias[channel].read(slice.voxel(x, y), 1, &bias);
      const float value = std::log(bias);
      field[y * slice.width + x] = value;
      for (int v = std::max(y - 2, 0); v < std::min(y + 3, slice.height); ++v) {
        for (int u = std::max(x - 2, 0); u < std::min(x + 3, slice.width); ++u) {
          if (labels[v * slice.width + u] == 0) field[v * slice.width + u] = value;
        }
      }
    }
  }
  return field;
}

/// Blue at -limit, through near white, to red at +limit.
std::vector<std::uint8_t> diverging_colours(const std::vector<float>& values, double limit) {
  constexpr std::array<double, 3> blue{0x00, 0x72, 0xb2};
  constexpr std::array<double, 3> red{0xd5, 0x5e, 0x00};
  constexpr double neutral = 0xf4;
  std::vector<std::uint8_t> pixels;
  for (const float value : values) {
    const double strength = std::min(1.0, std::abs(value) / limit);
    for (const double end : value < 0 ? blue : red) {
      pixels.push_back(static_cast<std::uint8_t>(std::lerp(neutral, end, strength)));
    }
  }
  return pixels;
}

}  // namespace

std::string tissue_mosaic(const Album& album) {
  return fmt::format(R"({}<div class="mosaic">{}</div>)", overlay_controls(album.run.result),
                     tissue_rows(album)) +
         html_caption(
             "The mask should hold the whole brain, cerebellum too, and no scalp, eyes or neck. The "
             "subject's left is on the left. Click a slice to enlarge it, and beside it to close it.");
}

std::string bias_mosaic(const Album& album, std::size_t channel) {
  const Result& result = album.run.result;
  const auto [low, high] = central_range(album.samples[channel].bias, 0.01);
  // The scale never shrinks below 20%, so that a flat field looks flat.
  const double limit = std::max({std::log(1.2), -std::log(low), std::log(high)});
  std::string figures;
  for (const Plane plane : planes) {
    const Slice fine = album.slicer.slices(plane, 1, album.max_pixels).front();
    const Slice coarse = album.slicer.slices(plane, 1, 48).front();
    const std::string id = fmt::format("brain-{}-{}", channel, static_cast<int>(plane));
    figures += slice_figure(
        plane, fine,
        fmt::format(R"svg(<clipPath id="{0}"><path d="{1}"/></clipPath><g clip-path="url(#{0})">{2}</g>)svg",
                    id, outline_path(slice_of(fine, result.labels), fine.width, fine.height, 1),
                    embedded_image(coarse, diverging_colours(log_field(coarse, result, channel), limit))));
  }
  return fmt::format(R"(<div class="slices field">{}</div><div class="scale">×{:.2f}<i></i>×{:.2f}</div>)",
                     figures, std::exp(-limit), std::exp(limit)) +
         html_caption(
             fmt::format("98% of the brain lies between ×{:.2f} and ×{:.2f}. The field should be smooth, and "
                         "should not trace the anatomy.",
                         low, high));
}

std::string mosaic_css() {
  return R"(
.mosaic{margin-top:12px;padding:6px;background:#000;border-radius:6px}
.slices{display:grid;grid-template-columns:repeat(6,1fr);gap:4px;margin:4px 0}
.places .slices{grid-template-columns:repeat(3,1fr)}
.places .caption{margin-bottom:14px}
@media(max-width:900px){.slices{grid-template-columns:repeat(3,1fr)}}
figure{position:relative;display:flex;flex-direction:column;margin:0;min-width:0;color:#c9d1d9;font-size:12px;cursor:zoom-in;outline:0}
figure svg{margin:auto;aspect-ratio:var(--aspect);width:min(100%,var(--aspect)*340px);background:#000}
figure b{position:absolute;top:0;left:0;padding:1px 5px;border-radius:3px;background:#000c}
figure b+b{left:auto;right:0}
figcaption{text-align:center;color:#97a1ac}
figure:focus{cursor:default}
figure:focus svg{position:fixed;inset:0;z-index:2;width:min(92vw,var(--aspect)*92vh);box-shadow:0 0 0 100vmax #000e}
figure:focus b{position:fixed;top:48vh;z-index:3;margin:0 1vw;font-size:24px}
figure:focus figcaption{position:fixed;inset:auto 0 4px;z-index:3;font-size:15px}
.tissues path{fill:none;stroke:currentColor;stroke-width:.9px;vector-effect:non-scaling-stroke}
.tissues path:first-child{stroke-width:1.4px}
figure:focus .tissues path{stroke-width:1.6px}
#fills:checked~.mosaic .tissues{opacity:.7}
#fills:checked~.mosaic path{fill:currentColor;stroke:none}
#plain:checked~.mosaic .tissues,.legend{display:none}
#lines:checked~.lines,#fills:checked~.fills{display:inline}
.marks *{fill:currentColor;fill-opacity:.22;stroke:currentColor;stroke-width:1.2px;vector-effect:non-scaling-stroke}
.marks.hollow *{fill:none}
.marks.filled *{fill-opacity:.5;stroke:none}
.switch:not(:checked)~.mosaic .marks,figure:not(:hover) .first{display:none}
.legend{font-size:13px}
.legend .swatch{margin-left:18px}
input{position:absolute;opacity:0}
label{display:inline-block;margin-right:4px;padding:3px 12px;border-radius:14px;background:#e8ecf0;
font-size:13px;cursor:pointer}
input:checked+label{background:#1c2530;color:#fff}
input:focus-visible+label{outline:2px solid #0072b2}
.field figure{padding-top:16px}
.field{grid-template-columns:repeat(3,1fr);gap:24px;padding:6px;background:#000;border-radius:6px}
.scale{display:flex;gap:8px;align-items:center;margin-top:8px;font-size:13px}
.scale i{flex:1;height:10px;border-radius:5px;background:linear-gradient(90deg,#0072b2,#f4f4f4,#d55e00)}
)";
}

}  // namespace mixel::report
