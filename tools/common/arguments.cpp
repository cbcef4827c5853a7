#include "common/arguments.hpp"

#include <boost/program_options/errors.hpp>
#include <boost/program_options/options_description.hpp>
#include <boost/program_options/parsers.hpp>

namespace mixel::cli {
namespace {

namespace po = boost::program_options;

std::vector<po::option> parse_words(const Usage& usage, const std::vector<std::string>& words) {
  po::options_description known;
  known.add_options()("help,h", "");
  for (const OptionGroup& group : usage.groups) {
    for (const Option& option : group.options) {
      const std::string names = option.letter != 0 ? option.name + ',' + option.letter : option.name;
      known.add_options()(names.c_str(), new po::untyped_value(option.value.empty()));
    }
  }
  // An abbreviation that works today could become ambiguous with tomorrow's option.
  constexpr int style = po::command_line_style::unix_style & ~po::command_line_style::allow_guessing;
  try {
    return po::command_line_parser(words).options(known).style(style).run().options;
  } catch (const po::error& error) {
    throw UsageError(std::string(error.what()) + '.');
  }
}

void check_operands(const Usage& usage, const std::vector<std::string>& operands) {
  const std::string form = "The form is: " + usage.command + ' ' + usage.synopsis;
  if (operands.size() < usage.min_operands) throw UsageError("An argument is missing. " + form);
  if (operands.size() > usage.max_operands) {
    throw UsageError("'" + operands[usage.max_operands] + "' is one argument too many. " + form);
  }
}

}  // namespace

Arguments::Arguments(const Usage& usage, const std::vector<std::string>& words) {
  for (const OptionGroup& group : usage.groups) {
    for (const Option& option : group.options) {
      if (option.takes_list) lists_[option.name];
    }
  }
  std::vector<std::string>* loose_words = &operands_;
  for (const po::option& parsed : parse_words(usage, words)) {
    const std::string value = parsed.value.empty() ? "" : parsed.value.front();
    if (parsed.position_key >= 0) {
      loose_words->push_back(value);
      continue;
    }
    values_[parsed.string_key].push_back(value);
    const auto list = lists_.find(parsed.string_key);
    loose_words = list == lists_.end() ? &operands_ : &list->second.emplace_back(1, value);
  }
  if (has("help")) return;
  check_operands(usage, operands_);
  for (const OptionGroup& group : usage.groups) {
    for (const Option& option : group.options) {
      if (option.value.empty()) continue;
      const std::vector<std::string> values = texts(option.name);
      if (values.size() > 1 && !option.repeatable) {
        throw UsageError("--" + option.name + " may be given only once.");
      }
      for (const std::string& value : values) {
        // Typically an unset shell variable, or a forgotten value that would swallow the next option.
        if (value.empty() || value.starts_with("--")) {
          throw UsageError("--" + option.name + " needs a value: " + option.value + '.');
        }
      }
    }
  }
}

std::vector<std::string> Arguments::texts(const std::string& option) const {
  return has(option) ? values_.at(option) : std::vector<std::string>{};
}

std::vector<std::vector<std::string>> Arguments::lists(const std::string& option) const {
  return lists_.at(option);
}

std::string Arguments::text(const std::string& option, const std::string& fallback) const {
  return has(option) ? values_.at(option).front() : fallback;
}

std::string Arguments::required(const std::string& option) const {
  if (!has(option)) throw UsageError("--" + option + " is required.");
  return text(option);
}

}  // namespace mixel::cli
