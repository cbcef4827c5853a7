#pragma once

#include <string>

namespace mixel {

/// Something that the user should hear of.
struct Notice {
  /// A note tells of a decision that was taken for the user; a warning is a reason to doubt the result.
  enum class Level { note, warning };

  /// Names its kind, such as "not_converged". Codes stay the same from release to release; messages may not.
  std::string code;
  std::string message;
  Level level = Level::warning;
};

}  // namespace mixel
