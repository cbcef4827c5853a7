#include "report/chart.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "report/html.hpp"

namespace mixel::report {
namespace {

constexpr double left_margin = 66;
constexpr double right_margin = 16;
constexpr double top_margin = 10;
constexpr double bottom_margin = 42;

/// 0 at the low end and 1 at the high end.
double share_of_axis(const Axis& axis, double value) {
  const double share = axis.logarithmic ? std::log(value / axis.low) / std::log(axis.high / axis.low)
                                        : (value - axis.low) / (axis.high - axis.low);
  return std::isnan(share) ? 0 : std::clamp(share, 0.0, 1.0);
}

std::vector<double> linear_ticks(double low, double high, double finest_step) {
  const double rough = std::max((high - low) / 7, finest_step);
  if (!(high > low) || !std::isfinite(rough)) return {};
  const double decade = std::pow(10, std::floor(std::log10(rough)));
  const double step = decade * (rough <= decade ? 1 : rough <= 2 * decade ? 2 : rough <= 5 * decade ? 5 : 10);
  constexpr double rounding = 1e-9;
  const double first = std::ceil(low / step - rounding);
  std::vector<double> values;
  for (int i = 0; i <= std::floor(high / step + rounding) - first; ++i) values.push_back((first + i) * step);
  return values;
}

}  // namespace

std::vector<double> ticks(const Axis& axis) {
  if (!axis.logarithmic) return linear_ticks(axis.low, axis.high, axis.finest_step);
  std::vector<double> values = linear_ticks(std::log10(axis.low), std::log10(axis.high), 1);
  for (double& value : values) value = std::pow(10, value);
  return values;
}

Chart::Chart(Axis x, Axis y, int width, int height)
    : x_(std::move(x)), y_(std::move(y)), width_(width), height_(height) {}

Point Chart::to_pixels(Point point) const {
  return {left_margin + share_of_axis(x_, point.x) * (width_ - left_margin - right_margin),
          top_margin + (1 - share_of_axis(y_, point.y)) * (height_ - top_margin - bottom_margin)};
}

std::string Chart::pixel_list(const std::vector<Point>& points) const {
  std::string list;
  for (const Point& point : points) {
    const Point pixel = to_pixels(point);
    list += fmt::format("{:.1f},{:.1f} ", pixel.x, pixel.y);
  }
  return list;
}

void Chart::line(const std::vector<Point>& points, std::string_view colour, bool dashed) {
  marks_ += fmt::format(R"(<polyline points="{}" fill="none" stroke="{}" stroke-width="1.5"{}/>)",
                        pixel_list(points), escape(colour), dashed ? R"( stroke-dasharray="5 4")" : "");
}

void Chart::polygon(const std::vector<Point>& points, std::string_view colour) {
  marks_ += fmt::format(R"(<polygon points="{}" fill="{}"/>)", pixel_list(points), escape(colour));
}

void Chart::dot(Point point, std::string_view colour) {
  const Point pixel = to_pixels(point);
  marks_ +=
      fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="3" fill="{}"/>)", pixel.x, pixel.y, escape(colour));
}

void Chart::label(Point point, std::string_view text, Anchor anchor) {
  const Point pixel = to_pixels(point);
  marks_ += fmt::format(
      R"(<text x="{:.1f}" y="{:.1f}" text-anchor="{}" fill="#1c2530" stroke="#fff" stroke-width="4" )"
      R"(stroke-linejoin="round" paint-order="stroke">{}</text>)",
      pixel.x, pixel.y - 7, std::array{"start", "middle", "end"}.at(static_cast<std::size_t>(anchor)),
      escape(text));
}

std::string Chart::axes() const {
  const Point origin = to_pixels({x_.low, y_.low});
  const Point corner = to_pixels({x_.high, y_.high});
  std::string svg;
  for (const double value : ticks(y_)) {
    svg += fmt::format(R"(<path d="M{0} {1:.1f}H{2}" stroke="#e8ecf0"/>)"
                       R"(<text x="{0}" y="{1:.1f}" dx="-6" dy="4" text-anchor="end">{3:g}</text>)",
                       origin.x, to_pixels({x_.low, value}).y, corner.x, value);
  }
  for (const double value : ticks(x_)) {
    svg += fmt::format(
        R"(<path d="M{0:.1f} {1}v4" stroke="#8a95a1"/><text x="{0:.1f}" y="{1}" dy="17">{2:g}</text>)",
        to_pixels({value, y_.low}).x, origin.y, value);
  }
  svg += fmt::format(R"(<path d="M{} {}H{}" stroke="#8a95a1"/>)", origin.x, origin.y, corner.x);
  svg += fmt::format(R"(<text x="{}" y="{}">{}</text>)", (origin.x + corner.x) / 2, height_ - 5,
                     escape(x_.title));
  return svg + fmt::format(R"svg(<text transform="translate(11 {})rotate(-90)">{}</text>)svg",
                           (origin.y + corner.y) / 2, escape(y_.title));
}

std::string Chart::svg(std::string_view description) const {
  return fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {} {}" role="img" aria-label="{}" )"
      R"(font-family="system-ui,sans-serif" font-size="12" text-anchor="middle" fill="#566270">)"
      R"(<rect width="100%" height="100%" fill="#fff"/>{}{}</svg>)",
      width_, height_, escape(description), axes(), marks_);
}

}  // namespace mixel::report
