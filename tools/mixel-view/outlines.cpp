#include "outlines.hpp"

#include <algorithm>
#include <map>

namespace mixel::view {
namespace {

/// Two lines on one border would hide the image, and a pale one would not show on it.
bool has_border(std::uint32_t own, std::uint32_t other) {
  const auto vividness = [](std::uint32_t colour) {
    const auto [least, most] = std::minmax({qRed(colour), qGreen(colour), qBlue(colour)});
    return std::pair(most - least, colour);
  };
  return own != other && vividness(own) > vividness(other);
}

}  // namespace

void paint_outlines(QPainter& painter, const std::vector<std::uint32_t>& colours, const QSize& size,
                    const QTransform& to_screen) {
  const auto colour_at = [&](int x, int y) {
    const bool is_inside = x >= 0 && y >= 0 && x < size.width() && y < size.height();
    return is_inside ? colours[static_cast<std::size_t>(y) * size.width() + x] : 0U;
  };
  // The first and the last pixel of a voxel, from its edges. The first is at the lower edge.
  const auto pixels = [](double lower, double upper) {
    const int from = qRound(lower);
    const int to = qRound(upper);
    return from < to ? std::pair(from, to - 1) : from > to ? std::pair(from - 1, to) : std::pair(from, to);
  };
  std::map<std::uint32_t, std::vector<QLine>> lines;
  for (int y = 0; y < size.height(); ++y) {
    const auto [bottom, top] = pixels(to_screen.map(QPointF(0, y)).y(), to_screen.map(QPointF(0, y + 1)).y());
    for (int x = 0; x < size.width(); ++x) {
      const std::uint32_t colour = colour_at(x, y);
      if (colour == 0) continue;
      const auto [left, right] =
          pixels(to_screen.dx() + x * to_screen.m11(), to_screen.dx() + (x + 1) * to_screen.m11());
      if (has_border(colour, colour_at(x - 1, y))) lines[colour].emplace_back(left, bottom, left, top);
      if (has_border(colour, colour_at(x + 1, y))) lines[colour].emplace_back(right, bottom, right, top);
      if (has_border(colour, colour_at(x, y - 1))) lines[colour].emplace_back(left, bottom, right, bottom);
      if (has_border(colour, colour_at(x, y + 1))) lines[colour].emplace_back(left, top, right, top);
    }
  }
  for (const auto& [colour, edges] : lines) {
    painter.setPen(QColor(colour));
    painter.drawLines(edges.data(), static_cast<int>(edges.size()));
  }
}

}  // namespace mixel::view
