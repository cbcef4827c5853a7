#pragma once

#include <vector>

#include "common/arguments.hpp"
#include "common/usage.hpp"

namespace mixel::cli {

struct Command {
  Usage usage;
  /// Returns the exit status, or throws one of the errors of mixel/error.hpp.
  int (*run)(const Arguments&) = nullptr;
};

// A subcommand is a file that defines one of these, and an entry in all_commands().
Command segment_command();
Command change_command();
Command batch_command();
Command regions_command();
Command devices_command();
Command score_command();
Command roofline_command();
Command compare_command();
Command tune_command();

inline std::vector<Command> all_commands() {
  return {
      segment_command(), change_command(),   batch_command(),   regions_command(), devices_command(),
      score_command(),   roofline_command(), compare_command(), tune_command(),
  };
}

}  // namespace mixel::cli
