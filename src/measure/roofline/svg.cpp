#include "measure/roofline/svg.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "report/colours.hpp"
#include "report/html.hpp"

namespace mixel::roofline {
namespace {

constexpr double page_width = 980;
constexpr double plot_left = 76;
constexpr double plot_right = 700;
constexpr double plot_top = 70;
constexpr double plot_bottom = 490;
constexpr double table_top = 570;
constexpr double row_height = 22;
constexpr const char* peak_colour = "#111111";

/// Whole powers of ten, laid between two pixel positions.
struct LogAxis {
  int low = 0;
  int high = 0;
  double from = 0;
  double to = 0;

  LogAxis(double least, double most, double from_pixel, double to_pixel)
      : low(static_cast<int>(std::floor(std::log10(std::clamp(least, 1e-6, 1e9))))),
        high(static_cast<int>(std::ceil(std::log10(std::clamp(most, 1e-6, 1e9))))),
        from(from_pixel),
        to(to_pixel) {}

  double least() const { return std::pow(10, low); }
  double pixel(double value) const { return from + (to - from) * (std::log10(value) - low) / (high - low); }
};

/// A slope of bandwidth or a ceiling of arithmetic.
struct RoofLine {
  std::string name;
  double rate = 0;
  bool is_slope = false;
  std::string colour = peak_colour;
  const char* dashes = "none";
};

std::vector<RoofLine> roof_lines(const Roofs& roofs) {
  std::vector<RoofLine> lines = {
      {single_peak_name, roofs.single_gflops},
      {"double-precision peak", roofs.double_gflops, false, "#777777", "8 4"},
      {fmt::format("CLBlast SGEMM, n = {}", roofs.sgemm_size), roofs.sgemm_gflops, false, "#777777", "2 3"},
      {"local memory", roofs.local_gb_per_s, true, "#777777", "8 3 2 3"}};
  // Counted from device memory, so that it has one colour on every device.
  for (std::size_t i = 0; i < roofs.memory.size(); ++i) {
    lines.push_back({roofs.memory[i].name, roofs.memory[i].gb_per_s, true,
                     report::series_colour(roofs.memory.size() - 1 - i)});
  }
  std::erase_if(lines, [](const RoofLine& line) { return line.rate <= 0; });
  return lines;
}

bool is_plottable(const KernelPoint& kernel) {
  return kernel.flops > 0 && kernel.bytes > 0 && kernel.time_ms > 0;
}

std::string label(double x, double y, const std::string& text, const std::string& attributes = "") {
  return fmt::format("<text x=\"{:.1f}\" y=\"{:.1f}\" {}>{}</text>\n", x, y, attributes,
                     report::escape(text));
}

std::string segment(double x1, double y1, double x2, double y2, const std::string& attributes) {
  return fmt::format("<path d=\"M{:.1f} {:.1f}L{:.1f} {:.1f}\" {}/>\n", x1, y1, x2, y2, attributes);
}

std::string stroke_of(const RoofLine& line) {
  return fmt::format(R"(stroke="{}" stroke-width="2" stroke-dasharray="{}")", line.colour, line.dashes);
}

std::string numbered_dot(double x, double y, std::size_t number, std::string colour) {
  return fmt::format("<circle cx=\"{:.1f}\" cy=\"{:.1f}\" r=\"9\" fill=\"{}\" stroke=\"white\"/>\n", x, y,
                     colour) +
         label(x, y + 4, std::to_string(number),
               R"(text-anchor="middle" fill="white" font-size="11" font-weight="bold")");
}

class Chart {
 public:
  explicit Chart(const Roofline& roofline)
      : kernels_(roofline.kernels),
        peak_(roofline.roofs.single_gflops),
        lines_(roof_lines(roofline.roofs)),
        x_(intensity_axis()),
        y_(rate_axis()) {}

  std::string grid() const {
    std::string svg;
    const std::string faint = R"(stroke="#e2e2e2")";
    for (int power = x_.low; power <= x_.high; ++power) {
      const double x = x_.pixel(std::pow(10, power));
      svg += segment(x, plot_top, x, plot_bottom, faint);
      svg += label(x, plot_bottom + 18, power_text(power), R"(text-anchor="middle")");
    }
    for (int power = y_.low; power <= y_.high; ++power) {
      const double y = y_.pixel(std::pow(10, power));
      svg += segment(plot_left, y, plot_right, y, faint);
      svg += label(plot_left - 8, y + 4, power_text(power), R"(text-anchor="end")");
    }
    svg += label((plot_left + plot_right) / 2, plot_bottom + 40, "Arithmetic intensity (FLOP per byte)",
                 R"(text-anchor="middle")");
    return svg + label(-(plot_top + plot_bottom) / 2, 20, "GFLOP/s",
                       R"svg(text-anchor="middle" transform="rotate(-90)")svg");
  }

  std::string roofs() const {
    std::string svg;
    for (const RoofLine& line : lines_) {
      if (line.is_slope) {
        const double start = std::max(x_.least(), y_.least() / line.rate);
        svg += segment(x_.pixel(start), y_.pixel(start * line.rate), x_.pixel(peak_ / line.rate),
                       y_.pixel(peak_), stroke_of(line));
      } else {
        const double start = std::max(x_.least(), line.rate / slope_rates().second);
        svg +=
            segment(x_.pixel(start), y_.pixel(line.rate), plot_right, y_.pixel(line.rate), stroke_of(line));
      }
    }
    return svg;
  }

  std::string key() const {
    std::string svg;
    double y = plot_top + 10;
    for (const RoofLine& line : lines_) {
      svg += segment(plot_right + 24, y + 3, plot_right + 60, y + 3, stroke_of(line));
      svg += label(plot_right + 70, y, line.name);
      svg += label(plot_right + 70, y + 16, figure_text(line.rate) + (line.is_slope ? " GB/s" : " GFLOP/s"),
                   R"(font-weight="bold")");
      y += 42;
    }
    return svg;
  }

  /// The longest kernel is drawn last, so that none hides it.
  std::string dots() const {
    std::string stalks;
    std::string heads;
    for (std::size_t number = kernels_.size(); number > 0; --number) {
      const KernelPoint& kernel = kernels_[number - 1];
      if (!is_plottable(kernel)) continue;
      const double x = x_.pixel(kernel.flops / kernel.bytes);
      const double y = y_.pixel(kernel.gflops());
      stalks += segment(x, y, x, y_.pixel(kernel.gflops() / kernel.share_of_roof),
                        fmt::format(R"(stroke="{}" stroke-opacity="0.6")", colour_of(kernel)));
      heads += numbered_dot(x, y, number, colour_of(kernel));
    }
    return stalks + heads;
  }

  std::string table() const {
    if (kernels_.empty()) return "";
    std::string svg = table_row(
        table_top, {"Kernel", "Time (ms)", "GB/s", "GFLOP/s", "Working set", "Binding roof", "Share of it"},
        R"(font-weight="bold")");
    svg += segment(plot_left, table_top + 7, page_width - 24, table_top + 7, R"(stroke="#999999")");
    for (std::size_t number = 1; number <= kernels_.size(); ++number) {
      const KernelPoint& kernel = kernels_[number - 1];
      const double y = table_top + 3 + row_height * static_cast<double>(number);
      if (is_plottable(kernel)) svg += numbered_dot(plot_left + 9, y - 4, number, colour_of(kernel));
      svg += table_row(y,
                       {kernel.name, figure_text(kernel.time_ms), figure_text(kernel.gb_per_s()),
                        figure_text(kernel.gflops()), size_text(kernel.working_set_bytes), kernel.roof,
                        fmt::format("{:.0f}%", 100 * kernel.share_of_roof)},
                       "");
    }
    return svg;
  }

 private:
  static std::string power_text(int power) {
    return fmt::format("{:.{}f}", std::pow(10, power), std::max(0, -power));
  }

  static std::string table_row(double y, const std::array<std::string, 7>& cells,
                               const std::string& attributes) {
    constexpr std::array<double, 7> columns = {plot_left + 26, 380, 460, 550, 660, 690, page_width - 24};
    std::string svg;
    for (std::size_t i = 0; i < cells.size(); ++i) {
      const bool is_name = i == 0 || i == 5;
      svg += label(columns[i], y, cells[i], attributes + (is_name ? "" : R"( text-anchor="end")"));
    }
    return svg;
  }

  std::string colour_of(const KernelPoint& kernel) const {
    const auto line = std::ranges::find(lines_, kernel.roof, &RoofLine::name);
    return line != lines_.end() ? line->colour : peak_colour;
  }

  /// The slowest and the fastest.
  std::pair<double, double> slope_rates() const {
    std::vector<double> rates;
    for (const RoofLine& line : lines_) {
      if (line.is_slope) rates.push_back(line.rate);
    }
    return {std::ranges::min(rates), std::ranges::max(rates)};
  }

  LogAxis intensity_axis() const {
    std::vector<double> shown = {peak_ / slope_rates().first, peak_ / slope_rates().second / 2};
    for (const KernelPoint& kernel : kernels_) {
      if (is_plottable(kernel)) shown.push_back(kernel.flops / kernel.bytes);
    }
    return {std::ranges::min(shown) / 1.2, std::ranges::max(shown) * 1.5, plot_left, plot_right};
  }

  LogAxis rate_axis() const {
    std::vector<double> shown = {peak_ / 30};
    for (const RoofLine& line : lines_) {
      if (!line.is_slope) shown.push_back(line.rate);
    }
    for (const KernelPoint& kernel : kernels_) {
      if (is_plottable(kernel)) shown.push_back(kernel.gflops());
    }
    return {std::ranges::min(shown) / 1.2, std::ranges::max(shown) * 1.1, plot_bottom, plot_top};
  }

  const std::vector<KernelPoint>& kernels_;
  double peak_;
  std::vector<RoofLine> lines_;
  LogAxis x_;
  LogAxis y_;
};

}  // namespace

std::string figure_text(double value) {
  const int decimals = value > 0 ? std::clamp(2 - static_cast<int>(std::floor(std::log10(value))), 0, 3) : 0;
  return fmt::format("{:.{}f}", value, decimals);
}

std::string roofline_svg(const Roofline& roofline, const std::string& device_name) {
  const Chart chart(roofline);
  const double height = table_top + row_height * static_cast<double>(roofline.kernels.size() + 1);
  std::string svg =
      fmt::format(R"(<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {0} {1}" width="{0}" role="img" )"
                  R"(font-family="sans-serif" font-size="13" fill="#222222">)"
                  "\n<title>Roofline of {2}</title>\n<rect width=\"{0}\" height=\"{1}\" fill=\"white\"/>\n",
                  page_width, height, report::escape(device_name));
  svg += label(plot_left, 30, "Roofline of " + device_name, R"(font-size="18" font-weight="bold")");
  svg += label(plot_left, 51,
               "A line joins each kernel to the roof that binds it. A launch and its wait take " +
                   figure_text(roofline.roofs.launch_latency_us) + " µs.",
               R"(fill="#555555")");
  return svg + chart.grid() + chart.roofs() + chart.key() + chart.dots() + chart.table() + "</svg>\n";
}

}  // namespace mixel::roofline
