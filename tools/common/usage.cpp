#include "common/usage.hpp"

#include <sstream>
#include <utility>

namespace mixel::cli {
namespace {

constexpr std::size_t help_width = 100;
constexpr std::size_t option_column = 30;

/// `lead`, then `text` wrapped with each of its lines starting at column `indent`.
std::string wrapped(const std::string& lead, const std::string& text, std::size_t indent) {
  const bool lead_fits = lead.empty() || lead.size() + 1 < indent;
  std::string lines = lead_fits ? "" : lead + '\n';
  std::string line = lead_fits ? lead : "";
  std::istringstream words(text);
  for (std::string word; words >> word;) {
    if (line.size() + word.size() >= help_width) lines += std::exchange(line, "") + '\n';
    line.resize(line.size() <= indent ? indent : line.size() + 1, ' ');
    line += word;
  }
  return lines + line + '\n';
}

}  // namespace

std::string signature(const Option& option) {
  std::string text;
  if (option.letter != 0) text = {'-', option.letter, ',', ' '};
  text += "--" + option.name;
  if (!option.value.empty()) text += ' ' + option.value;
  return text;
}

std::string help_text(const Usage& usage) {
  std::string text = "Usage: " + usage.command + ' ' + usage.synopsis + "\n\n";
  text += wrapped("", usage.summary + ". " + usage.description, 0);
  for (const OptionGroup& group : usage.groups) {
    text += '\n' + group.title + ":\n";
    for (const Option& option : group.options) {
      text += wrapped("  " + signature(option), option.help, option_column);
    }
  }
  if (!usage.examples.empty()) text += "\nExamples:\n";
  for (const Example& example : usage.examples) {
    text += "  # " + example.purpose + "\n  " + example.command + '\n';
  }
  return text;
}

}  // namespace mixel::cli
