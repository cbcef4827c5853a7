#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "io/itk_reader/protocol.hpp"
#include "mixel/io/series.hpp"

namespace mixel::io {

/// Slices nearer than this, in mm, lie in the same place.
inline constexpr double same_place = 0.005;

/// Sorts frames into stacks. It keeps little of each, since an archive has millions.
class StackSorter {
 public:
  struct Member {
    /// Counts the calls of add().
    std::size_t frame = 0;
    std::size_t file = 0;
    /// In mm along the stack's normal.
    double depth = 0;
    std::int32_t instance_number = 0;
    std::uint32_t index_in_file = 0;
    std::int32_t stack_id = 0;
  };

  /// Parallel frames with one key.
  struct Group {
    protocol::Frame first;
    std::vector<Member> members;
  };

  struct Sorted {
    std::vector<Series> series;
    /// Of each series, by depth.
    std::vector<std::vector<Member>> members;
  };

  /// `file` is its place among the files that finish() is given.
  void add(const protocol::Frame& frame, std::size_t file);

  Sorted finish(const std::vector<std::string>& files) &&;

 private:
  std::map<protocol::StackKey, std::vector<Group>> planes_by_key_;
  std::size_t frames_ = 0;
};

}  // namespace mixel::io
