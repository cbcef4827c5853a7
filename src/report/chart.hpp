#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace mixel::report {

struct Axis {
  std::string title;
  double low = 0;
  double high = 1;
  bool logarithmic = false;
  /// The least distance between ticks: 1 for a count, infinity for no ticks.
  double finest_step = 0;
};

struct Point {
  double x = 0;
  double y = 0;
};

/// Round values within the axis, about five of them.
std::vector<double> ticks(const Axis& axis);

/// An x-y chart, drawn in the axes' units. All text is escaped, and points beyond an axis move to its end.
class Chart {
 public:
  enum class Anchor { start, middle, end };

  /// The size is in pixels at the normal size of text.
  Chart(Axis x, Axis y, int width = 480, int height = 280);

  void line(const std::vector<Point>& points, std::string_view colour, bool dashed = false);
  /// A filled polygon: an area, or a bar.
  void polygon(const std::vector<Point>& points, std::string_view colour);
  void dot(Point point, std::string_view colour);
  /// Just above the point.
  void label(Point point, std::string_view text, Anchor anchor = Anchor::middle);

  /// Serves in a page and as a file of its own. Screen readers speak the description.
  std::string svg(std::string_view description) const;

 private:
  Point to_pixels(Point point) const;
  std::string pixel_list(const std::vector<Point>& points) const;
  std::string axes() const;

  Axis x_;
  Axis y_;
  int width_;
  int height_;
  std::string marks_;
};

}  // namespace mixel::report
