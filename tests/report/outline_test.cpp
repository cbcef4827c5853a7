#include "report/outline.hpp"

#include <gtest/gtest.h>

#include <random>
#include <sstream>

namespace mixel::report {
namespace {

/// How often the path winds round the point, as a browser's non-zero fill rule counts it.
int winding_number(const std::string& path, double point_x, double point_y) {
  std::istringstream text(path);
  int winding = 0;
  int x = 0, y = 0, start_x = 0, start_y = 0;
  for (char command = 0; text >> command;) {
    if (command == 'M') {
      text >> start_x >> start_y;
      x = start_x;
      y = start_y;
      continue;
    }
    int dx = command == 'z' ? start_x - x : 0;
    int dy = command == 'z' ? start_y - y : 0;
    if (command == 'l' || command == 'h') text >> dx;
    if (command == 'l' || command == 'v') text >> dy;
    if ((y < point_y) != (y + dy < point_y) && x + dx * (point_y - y) / dy > point_x)
      winding += dy > 0 ? 1 : -1;
    x += dx;
    y += dy;
  }
  return winding;
}

TEST(Outline, EnclosesExactlyThePixelsAtOrAboveTheLevel) {
  std::mt19937 random(7);
  for (int trial = 0; trial < 100; ++trial) {
    const int width = 1 + random() % 12;
    const int height = 1 + random() % 12;
    const int level = 1 + random() % 4;
    std::vector<std::uint8_t> labels(width * height);
    for (auto& label : labels) label = random() % 5;
    const std::string path = outline_path(labels, width, height, level);
    for (int i = 0; i < width * height; ++i) {
      const int x = i % width;
      const int y = i / width;
      ASSERT_EQ(winding_number(path, 2 * x + 1, 2 * y + 1.01), labels[i] >= level ? 1 : 0) << path;
    }
  }
}

TEST(Outline, JoinsStepsInOneDirection) {
  EXPECT_EQ(outline_path(std::vector<std::uint8_t>(12, 1), 4, 3, 1), "M1 0h6l1 1v4l-1 1h-6l-1-1v-4z");
}

}  // namespace
}  // namespace mixel::report
