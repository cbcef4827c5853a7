#include "report/outline.hpp"

#include <array>
#include <charconv>
#include <cstring>

namespace mixel::report {
namespace {

/// Writes a path in as few characters as it can, joining steps that go the same way.
class PathWriter {
 public:
  void move_to(int x, int y) { put('M', x, y); }

  /// Each of `dx` and `dy` is -1, 0 or 1.
  void step(int dx, int dy, int length) {
    if (dx != dx_ || dy != dy_) finish_line();
    dx_ = dx;
    dy_ = dy;
    length_ += length;
  }

  /// The last line is implied.
  void close() {
    length_ = 0;
    text_ += 'z';
  }

  std::string take() { return std::move(text_); }

 private:
  void finish_line() {
    if (length_ == 0) return;
    if (dx_ != 0 && dy_ != 0) {
      put('l', dx_ * length_, dy_ * length_);
    } else {
      text_ += dx_ != 0 ? 'h' : 'v';
      put((dx_ + dy_) * length_);
    }
    length_ = 0;
  }

  void put(char command, int x, int y) {
    text_ += command;
    put(x);
    if (y >= 0) text_ += ' ';
    put(y);
  }

  void put(int number) {
    std::array<char, 12> digits{};
    const char* end = std::to_chars(digits.data(), digits.data() + digits.size(), number).ptr;
    for (const char* digit = digits.data(); digit != end; ++digit) text_ += *digit;
  }

  std::string text_;
  int dx_ = 0;
  int dy_ = 0;
  int length_ = 0;
};

enum Cell : std::uint8_t { outside, inside, top_edge_traced };

/// Walks clockwise round a region from the top edge of `start`, with the region on its right hand.
void trace_outline(std::vector<std::uint8_t>& cells, int pitch, int start, PathWriter& path) {
  // East, south, west, north.
  constexpr std::array dx{1, 0, -1, 0};
  constexpr std::array dy{0, 1, 0, -1};
  const std::array offset{1, pitch, -1, -pitch};
  path.move_to(2 * (start % pitch) - 1, 2 * (start / pitch) - 2);
  int cell = start;
  unsigned heading = 0;
  do {
    if (heading == 0) cells[cell] = top_edge_traced;
    const unsigned left = (heading + 3) % 4;
    const int ahead = cell + offset[heading];
    unsigned next = heading;
    if (cells[ahead] == outside) {
      next = (heading + 1) % 4;
    } else if (cells[ahead + offset[left]] == outside) {
      cell = ahead;
    } else {
      cell = ahead + offset[left];
      next = left;
    }
    if (next == heading) {
      path.step(dx[heading], dy[heading], 2);
    } else {
      path.step(dx[heading] + dx[next], dy[heading] + dy[next], 1);
    }
    heading = next;
  } while (cell != start || heading != 0);
  path.close();
}

}  // namespace

std::string outline_path(const std::vector<std::uint8_t>& labels, int width, int height, int level) {
  // A blank border spares the walk any test of bounds.
  const int pitch = width + 2;
  std::vector<std::uint8_t> cells(static_cast<std::size_t>(pitch) * (height + 2), outside);
  for (int y = 0; y < height; ++y) {
    const std::uint8_t* from = &labels[y * width];
    std::uint8_t* to = &cells[(y + 1) * pitch + 1];
    for (int x = 0; x < width; ++x) to[x] = from[x] >= level ? inside : outside;
  }
  PathWriter path;
  const std::uint8_t* const cell = cells.data();
  const std::uint8_t* const end = cell + cells.size();
  for (const std::uint8_t* at = cell; at != end; ++at) {
    if (*at == outside) at = static_cast<const std::uint8_t*>(std::memchr(at, inside, end - at));
    if (at == nullptr) break;
    if (*at == inside && at[-pitch] == outside)
      trace_outline(cells, pitch, static_cast<int>(at - cell), path);
  }
  return path.take();
}

}  // namespace mixel::report
