#pragma once

#include <cstddef>
#include <limits>
#include <string>
#include <vector>

namespace mixel::cli {

struct Option {
  /// Without the dashes.
  std::string name;
  /// Stands for the value in the help; empty for a flag. Its lower-case words are offered by shell
  /// completion, as are files if it has FILE, DIR or PREFIX.
  std::string value;
  std::string help;
  /// The short form, if any.
  char letter = 0;
  bool repeatable = false;
  /// Whether the words after its value, up to the next option, are values too.
  bool takes_list = false;
};

struct OptionGroup {
  std::string title;
  std::vector<Option> options;
};

struct Example {
  std::string purpose;
  std::string command;
};

inline constexpr std::size_t any_number = std::numeric_limits<std::size_t>::max();

/// A command line, declared once. The parser, --help, the manual page and shell completion all follow it.
struct Usage {
  /// As typed: "mixel segment".
  std::string command;
  /// What follows the command: "IMAGE [IMAGE ...] -o PREFIX".
  std::string synopsis;
  std::string summary;
  std::string description;
  std::size_t min_operands = 0;
  std::size_t max_operands = 0;
  std::vector<OptionGroup> groups;
  std::vector<Example> examples;
};

/// "-o, --output PREFIX"
std::string signature(const Option& option);

std::string help_text(const Usage& usage);

}  // namespace mixel::cli
