#pragma once

#include <array>
#include <string>

namespace mixel::support {

/// "CSF", "GM" or "WM" if there are three classes, else the label's number. `index` counts from 0.
inline std::string class_name(int index, int classes) {
  constexpr std::array<const char*, 3> tissues{"CSF", "GM", "WM"};
  return classes == std::ssize(tissues) ? tissues.at(index) : std::to_string(index + 1);
}

}  // namespace mixel::support
