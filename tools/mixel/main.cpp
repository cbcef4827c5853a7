#include <algorithm>
#include <iostream>

#include "commands.hpp"
#include "common/console.hpp"
#include "common/manual.hpp"
#include "common/process.hpp"
#include "compile_helper.hpp"
#include "support/platform.hpp"

namespace mixel::cli {
namespace {

Usage program_usage() {
  return {
      .command = "mixel",
      .synopsis = "COMMAND [ARGUMENT ...]",
      .summary = "Segment brain MRI into CSF, grey matter and white matter, on any OpenCL device",
      .description =
          "Results go to standard output and messages to standard error. The exit status is 0 when done, 2 "
          "for bad usage or input, 3 for a device failure, 4 if an output was not written, 5 for a failed "
          "verdict under --strict, 130 when interrupted, "
          "and 1 for any other failure.",
      .groups = {with_about_options({"Options", {}})},
      .examples = {{"Tissue maps, volumes and a report from a T1 scan",
                    "mixel segment t1.nii.gz -o out/sub-01"},
                   {"The options of one command", "mixel segment --help"}},
  };
}

std::string overview(const std::vector<Usage>& usages) {
  std::vector<std::vector<std::string>> rows;
  rows.reserve(usages.size());
  for (const Usage& usage : usages) rows.push_back({"", usage.command, usage.summary});
  return help_text(program_usage()) + "\nCommands:\n" + format_table(rows, "lll");
}

int run_without_command(const std::vector<Command>& commands, const std::vector<std::string>& words) {
  std::vector<Usage> usages(commands.size());
  std::ranges::transform(commands, usages.begin(), &Command::usage);
  if (words.empty()) {
    std::cerr << overview(usages);
    return exit_bad_input;
  }
  if (!words[0].starts_with('-')) throw UsageError("There is no command '" + words[0] + "'.");
  const Arguments arguments(program_usage(), words);
  if (!print_about(arguments, program_usage(), usages)) std::cout << overview(usages);
  return exit_done;
}

int run_command(const Command& command, const std::vector<std::string>& words) {
  const Arguments arguments(command.usage, words);
  if (arguments.has("help")) {
    std::cout << help_text(command.usage);
    return exit_done;
  }
  return command.run(arguments);
}

}  // namespace
}  // namespace mixel::cli

int main(int argc, char** argv) {
  using namespace mixel::cli;
  std::vector<std::string> words = mixel::support::command_line(argc, argv);
  if (words.size() == 1 && words[0] == compile_helper_argument) run_and_exit("mixel", run_compile_helper);
  if (!words.empty() && words[0] == "help") {
    words.erase(words.begin());
    words.emplace_back("--help");
  }
  const std::vector<Command> commands = all_commands();
  for (const Command& command : commands) {
    if (words.empty() || command.usage.command != "mixel " + words[0]) continue;
    run_and_exit(command.usage.command, [&] {
      return run_command(command, {words.begin() + 1, words.end()});
    });
  }
  run_and_exit("mixel", [&] { return run_without_command(commands, words); });
}
