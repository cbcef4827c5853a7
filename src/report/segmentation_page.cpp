#include "report/segmentation_page.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "report/anatomy_sections.hpp"
#include "report/chart.hpp"
#include "report/colours.hpp"
#include "report/cortex_section.hpp"
#include "report/html.hpp"
#include "report/methods_section.hpp"
#include "report/mosaic.hpp"
#include "report/quality_sections.hpp"
#include "support/path_text.hpp"
#include "support/text.hpp"

namespace mixel::report {
namespace {

using Rows = std::vector<std::vector<std::string>>;

constexpr const char* ink = "#1c2530";

constexpr const char* volumes_css = R"(
.volumes{display:flex;flex-wrap:wrap;gap:8px 56px}
.volumes strong{display:block;font-size:26px;line-height:1.2}
.volumes small{font-size:14px;font-weight:400;color:#566270}
.shares{display:flex;gap:2px;height:10px;margin-top:12px;border-radius:5px;overflow:hidden}
.tables{grid-template-columns:repeat(auto-fit,minmax(min(540px,100%),1fr));align-items:start;
gap:12px 40px;margin-top:14px}
)";

/// Three significant digits, or every digit of a whole part, with `separator` between the channels.
std::string intensities(const std::vector<double>& values, const char* separator) {
  std::string text;
  for (const double value : values) {
    if (!text.empty()) text += separator;
    text += std::abs(value) >= 100 ? fmt::format("{:.0f}", value) : fmt::format("{:.3g}", value);
  }
  return text;
}

std::string columns(const std::string& sections_html) {
  return fmt::format(R"(<div class="columns">{}</div>)", sections_html);
}

std::string volumes_section(const Result& result) {
  const double total = brain_volume_ml(result);
  const std::optional<double> head_ml = result.anatomy ? result.anatomy->intracranial_ml : std::nullopt;
  const auto volume_figure = [&](const std::string& name_html, double ml, const std::string& more_html = "") {
    const std::string share =
        head_ml && ml < *head_ml ? fmt::format("<small>{:.1f}% of ICV</small>", 100 * ml / *head_ml) : "";
    return fmt::format("<div>{}<strong>{:.1f} <small>ml{}</small></strong>{}</div>", name_html, ml, more_html,
                       share);
  };
  std::string figures;
  std::string bar;
  for (std::size_t k = 0; k < result.classes.size(); ++k) {
    const TissueClass& tissue = result.classes[k];
    const double percent = 100 * tissue.volume_ml / total;
    figures += volume_figure(html_swatch(class_colour(k), tissue.name), tissue.volume_ml,
                             fmt::format(" · {:.1f}%", percent));
    bar += fmt::format(R"(<i style="flex:{:.2f};background:{}"></i>)", percent, class_colour(k));
  }
  figures += volume_figure("Whole mask", total);
  if (head_ml) figures += volume_figure("Intracranial", *head_ml);
  if (result.lesions) {
    figures += volume_figure(html_swatch(colour_text(lesion_rgb), "Lesions"), result.lesions->volume_ml,
                             fmt::format(" · {} found", result.lesions->count));
  }
  if (result.unexplained) figures += volume_figure("Unexplained", result.unexplained->volume_ml);
  std::string html =
      fmt::format(R"(<div class="volumes">{}</div><div class="shares">{}</div>)", figures, bar);
  if (result.corrected_voxels.value_or(0) > 0) {
    html += html_caption("This result was corrected by hand in " +
                         support::count_of(*result.corrected_voxels, "voxel") + '.');
  }
  return html_section("Volumes", html);
}

std::vector<Point> gaussian_curve(double mean, double sd, double peak) {
  std::vector<Point> curve;
  for (int i = -24; i <= 24; ++i) {
    const double z = i / 8.0;
    curve.push_back({mean + z * sd, peak * std::exp(-z * z / 2)});
  }
  return curve;
}

std::string histogram_chart(const Result& result, std::size_t channel, const IntensitySample& sample) {
  constexpr int bins = 100;
  const Histogram histogram = class_histogram(sample, result.classes.size(), bins);
  const Range range = histogram.range;
  const double bin_width = (range.high - range.low) / bins;
  // Stacked: each class is drawn up to the sum of itself and all later ones, which then cover their share.
  std::vector<std::vector<double>> stacked = histogram.percent;
  for (std::size_t k = stacked.size() - 1; k-- > 0;) {
    for (int bin = 0; bin < bins; ++bin) stacked[k][bin] += stacked[k + 1][bin];
  }
  const double tallest = std::ranges::max(stacked[0]);
  Chart chart({"intensity after bias correction", range.low, range.high}, {"% of voxels", 0, 1.12 * tallest});
  for (std::size_t k = 0; k < stacked.size(); ++k) {
    std::vector<Point> area{{range.low, 0}};
    for (int bin = 0; bin < bins; ++bin)
      area.push_back({range.low + (bin + 0.5) * bin_width, stacked[k][bin]});
    area.push_back({range.high, 0});
    chart.polygon(area, class_colour(k));
  }
  for (std::size_t k = 0; k < stacked.size(); ++k) {
    const TissueClass& tissue = result.classes[k];
    const double mean = tissue.mean.at(channel);
    const double place = (mean - range.low) / bin_width;
    const int bin = place > 0 ? static_cast<int>(std::min<double>(place, bins - 1)) : 0;
    chart.line(gaussian_curve(mean, tissue.sd.at(channel), histogram.percent[k][bin]), ink);
    chart.label({mean, tallest}, tissue.name);
  }
  return chart.svg("Histogram of the intensities with the fitted classes") +
         html_caption(
             "Colours: voxels by label. Curves: each pure tissue's fitted Gaussian, scaled to the "
             "histogram. Mixed voxels lie between them.");
}

std::string convergence_chart(const Result& result, double tolerance) {
  constexpr std::size_t most_points = 200;
  double low = tolerance > 0 ? tolerance : std::numeric_limits<double>::infinity();
  double high = tolerance;
  std::vector<Point> points;
  for (std::size_t i = 0; i < result.changes.size(); i += result.changes.size() / most_points + 1) {
    const double change = result.changes[i];
    if (!(change > 0) || !std::isfinite(change)) continue;
    points.push_back({i + 1.0, change});
    low = std::min(low, change);
    high = std::max(high, change);
  }
  std::string verdict = html_caption(
      fmt::format("{} after {} round{}.", result.converged ? "Converged" : "Stopped without converging",
                  result.iterations, result.iterations == 1 ? "" : "s"));
  if (points.empty()) return verdict;
  const double last_round = result.changes.size() + 0.5;
  Chart chart({.title = "round", .low = 0.5, .high = last_round, .finest_step = 1},
              {"change of the model", std::pow(10, std::floor(std::log10(low) - 0.1)),
               std::pow(10, std::ceil(std::log10(high))), true});
  if (tolerance > 0) {
    chart.line({{0, tolerance}, {last_round, tolerance}}, series_colour(1), true);
    chart.label({0, tolerance}, "tolerance", Chart::Anchor::start);
  }
  chart.line(points, series_colour(0));
  for (const Point& point : points) chart.dot(point, series_colour(0));
  return chart.svg("Change of the model in each round") + verdict;
}

std::string classes_table(const Result& result) {
  const std::vector<double> ratios = contrast_to_noise(result);
  Rows rows;
  for (std::size_t k = 0; k < result.classes.size(); ++k) {
    const TissueClass& tissue = result.classes[k];
    rows.push_back({html_swatch(class_colour(k), tissue.name), intensities(tissue.mean, "<br>"),
                    intensities(tissue.sd, "<br>"), k == 0 ? "" : fmt::format("{:.1f}", ratios[k - 1])});
  }
  return html_table({"Class", "Mean", "SD", "Contrast-to-noise"}, rows, "lrrr") +
         html_caption(fmt::format("Noise SD: {}. Contrast-to-noise is the gap to the mean in the row "
                                  "above, over the noise SD, in the first image.",
                                  intensities(result.noise_sd, ", ")));
}

/// Names and values, less those whose value is empty.
std::string facts_table(const std::vector<std::pair<std::string, std::string>>& facts) {
  Rows rows;
  for (const auto& [name, value] : facts) {
    if (!value.empty()) rows.push_back({escape(name), escape(value)});
  }
  return html_table({}, rows, "ll");
}

std::string options_table(const Run& run) {
  const Options& options = run.options;
  const std::optional<Anatomy>& anatomy = run.result.anatomy;
  const std::optional<NetworkInfo>& network = run.result.network;
  const std::string priors =
      fmt::format("{}; weight {:g}", fmt::join(run.record.priors, ", "), options.prior_weight);
  return facts_table(
      {{"Contrast", contrast_name(options.contrast)},
       {"Atlas", anatomy ? anatomy->atlas_name + ' ' + anatomy->atlas_version : ""},
       {"Network", network ? network->name + ' ' + network->version : ""},
       {"Mask", run.record.mask},
       {"Smoothing", fmt::format("{:.3g}{}, over {} neighbours", run.result.smoothing,
                                 options.smoothing ? "" : " (from the noise)", options.neighbours)},
       {"Bias field", options.estimate_bias ? "estimated" : "not estimated"},
       {"Rounds", fmt::format("at most {}, to a tolerance of {:g}", options.iterations, options.tolerance)},
       {"Priors", run.input.priors.empty() ? "" : priors}});
}

std::string measures_section(const Result& result) {
  if (!result.quality || result.quality->measures.empty()) return {};
  Rows rows;
  for (const auto& [name, value] : result.quality->measures)
    rows.push_back({escape(name), intensities({value}, "")});
  return html_section("Measures behind the verdict", html_table({}, rows, "lr"));
}

std::string device_table(const Result& result) {
  const Profile& profile = result.profile;
  const std::string operations =
      fmt::format("{}, the longest {:.2f} ms", profile.chunks.count, profile.chunks.max_ms);
  return facts_table(
      {{"Name", result.device.name},
       {"Vendor", result.device.vendor},
       {"Driver", result.device.driver},
       {"Solve", fmt::format("{:.0f} ms", profile.solve_ms)},
       {"Operations", profile.chunks.count > 0 ? operations : ""},
       {"Memory", profile.chunks.count > 0 ? fmt::format("{:.0f} MB", profile.device_memory_mb) : ""}});
}

std::string page_with_slices_of(int max_pixels, const Run& run, const std::string& cortex_html) {
  const Result& result = run.result;
  const std::size_t channels = run.input.channels.size();
  const Album album(run, max_pixels);
  std::string slices = tissue_mosaic(album);
  std::string fit;
  for (std::size_t c = 0; c < channels; ++c) {
    const std::string which = channels > 1 ? ", " + album.channel_name(c) : "";
    fit += html_section("Histogram" + which, histogram_chart(result, c, album.samples[c]));
    if (run.options.estimate_bias && c < result.bias.size()) {
      fit += html_section("Bias field" + which, bias_mosaic(album, c));
    }
  }
  fit += html_section("Convergence", convergence_chart(result, run.options.tolerance));
  for (const std::string& note : run.record.notes) slices += html_caption(note);

  const std::string body =
      verdict_section(run) + places_section(album) + volumes_section(result) +
      html_section("Slices", slices) + structures_section(album) + cortex_html + lesions_section(album) +
      alignment_sections(album) + misfit_section(album) +
      columns(fit + html_section("Classes", classes_table(result)) + measures_section(result) +
              html_section("Options", options_table(run)) + html_section("Device", device_table(result))) +
      methods_section(run);
  std::vector<std::string> subtitle = run.record.images;
  subtitle.push_back(fmt::format("{} voxels of {:.3g} mm", fmt::join(result.grid.size, "×"),
                                 fmt::join(result.grid.spacing_mm, "×")));
  return html_page(support::text_of(run.save.prefix.filename()),
                   fmt::format("{}", fmt::join(subtitle, " · ")), body,
                   volumes_css + mosaic_css() + quality_css() + (cortex_html.empty() ? "" : cortex_css()));
}

}  // namespace

std::string segmentation_page(const Run& run) {
  // Noisy labels have long outlines, so such a result gets coarser pictures.
  const std::size_t size_limit =
      1'000'000 + 250'000 * (run.result.alignments.size() + (run.save.thickness ? 1 : 0));
  const std::string cortex_html = cortex_section(run);
  for (int max_pixels = 256;; max_pixels /= 2) {
    std::string page = page_with_slices_of(max_pixels, run, cortex_html);
    if (page.size() < size_limit || max_pixels <= 16) return page;
  }
}

}  // namespace mixel::report
