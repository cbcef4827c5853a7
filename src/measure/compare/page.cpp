#include "measure/compare/page.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <limits>

#include "measure/compare/tables.hpp"
#include "measure/roofline/svg.hpp"
#include "report/chart.hpp"
#include "report/colours.hpp"
#include "report/html.hpp"

namespace mixel::compare {
namespace {

using report::html_caption;
using report::html_section;

constexpr std::string_view page_css =
    "th.r{white-space:normal}.columns svg{max-width:640px}.legend{margin:6px 0 0;font-size:13px}"
    ".roofline svg{max-width:1100px}";

std::string table_html(Table table) {
  for (auto& row : table.rows) {
    for (std::string& cell : row) cell = report::escape(cell);
  }
  return report::html_table(table.headings, table.rows, table.alignment);
}

/// A bar for each device, stacked from its `parts`, with a label above.
std::string bar_chart(const std::vector<Contender>& devices, report::Axis axis,
                      const std::function<std::vector<double>(const Contender&)>& parts,
                      const std::function<std::string(const Contender&)>& figure) {
  const int count = static_cast<int>(devices.size());
  const report::Axis rows{"", 0, static_cast<double>(count), false, std::numeric_limits<double>::infinity()};
  const std::string description = axis.title + ", for each device";
  report::Chart chart(std::move(axis), rows, 600, 52 + 48 * count);
  double bottom = count - 0.85;
  for (const Contender& one : devices) {
    const double top = bottom + 0.4;
    double left = 0;
    std::size_t colour = 0;
    for (const double part : parts(one)) {
      const double right = left + part;
      chart.polygon({{left, bottom}, {right, bottom}, {right, top}, {left, top}},
                    report::series_colour(colour++));
      left = right;
    }
    chart.label({0, top}, one.name + ": " + figure(one), report::Chart::Anchor::start);
    bottom -= 1;
  }
  return chart.svg(description);
}

std::string speed_up_section(const std::vector<Contender>& devices) {
  double largest = 0;
  for (const Contender& one : devices) largest = std::max(largest, one.speed_up());
  const std::string chart = bar_chart(
      devices, {"speed-up over the reference", 0, 1.05 * largest},
      [](const Contender& one) { return std::vector{one.speed_up()}; },
      [](const Contender& one) { return roofline::figure_text(one.speed_up()) + 'x'; });
  return html_section("Speed-up",
                      chart + html_caption("The reference is the same model in double precision, on "
                                           "one thread of the device's own machine."));
}

std::string time_section(const std::vector<Contender>& devices) {
  const auto shares = [](const Contender& one) {
    const Entry& entry = *one.entry;
    const double kernels = 100 * entry.kernel_ms / entry.solve_ms;
    const double transfers = 100 * entry.transfer_ms / entry.solve_ms;
    return std::vector{kernels, transfers, std::max(0.0, 100 - kernels - transfers)};
  };
  const std::string chart =
      bar_chart(devices, {"% of the wall time", 0, 100}, shares,
                [](const Contender& one) { return roofline::figure_text(one.entry->solve_ms) + " ms"; });
  using report::html_swatch;
  using report::series_colour;
  return html_section(
      "Where the time goes",
      fmt::format(R"({}<p class="legend">{} &nbsp; {} &nbsp; {}</p>)", chart,
                  html_swatch(series_colour(0), "kernels"), html_swatch(series_colour(1), "transfers"),
                  html_swatch(series_colour(2), "host work and launches")));
}

std::string agreement_section(const Comparison& comparison) {
  std::string html = html_section(
      "Agreement with the reference",
      table_html(agreement_table(comparison)) +
          html_caption(
              "Fractions are compared voxel by voxel, and volumes are in label order. A device agrees if "
              "labels, mean fractions and volumes are all within 1 part in 10,000."));
  if (const Table pairs = pair_table(comparison); !pairs.rows.empty()) {
    html += html_section("Agreement between devices", table_html(pairs));
  }
  return html;
}

std::string subtitle(const Task& task) {
  return fmt::format("{}: {} voxels of {:.3g} mm", fmt::join(task.images, ", "),
                     fmt::join(task.grid.size, " x "), fmt::join(task.grid.spacing_mm, " x "));
}

std::string options_text(const Task& task) {
  std::string text = "Content hash " + task.content_hash + ". Options";
  for (const auto& option : task.options) {
    text += fmt::format("{} {} {}", &option == task.options.data() ? ':' : ',', option.first, option.second);
  }
  return text + '.';
}

}  // namespace

std::string comparison_page(const Comparison& comparison) {
  const std::vector<Contender> devices = contenders(comparison);
  std::string body = report::html_warnings(warnings_of(comparison));
  body += html_section(
      "Speed",
      table_html(speed_table(comparison)) +
          html_caption("Wall time runs from the volume in host memory to the results in host memory, in the "
                       "median repeat. Launch is the time to start an empty kernel and wait for it. A chunk "
                       "is one kernel launch or transfer, during which a display cannot be drawn."));
  body += R"(<div class="columns">)" + speed_up_section(devices) + time_section(devices) + "</div>";
  body += agreement_section(comparison);
  body += html_section("Kernels", table_html(kernel_table(comparison)) +
                                      html_caption("Each kernel's total time, and how much it reaches of the "
                                                   "measured limit that binds it."));
  body += html_section("Devices",
                       table_html(device_table(comparison)) + html_caption(options_text(comparison.task)));
  for (const Contender& one : devices) {
    if (const auto& measured = one.entry->roofline) {
      body += R"(<section class="roofline">)" + roofline::roofline_svg(*measured, one.name) + "</section>\n";
    }
  }
  return report::html_page("Device comparison", subtitle(comparison.task), body, page_css);
}

}  // namespace mixel::compare
