#include "common/manual.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <cctype>
#include <iostream>
#include <sstream>

#include "mixel/version.hpp"

namespace mixel::cli {
namespace {

/// One line of running text.
std::string roff(std::string text) {
  boost::replace_all(text, "\\", "\\e");
  boost::replace_all(text, "-", "\\-");
  boost::replace_all(text, "'", "\\(aq");
  return "\\&" + text + '\n';
}

void write_roff_body(std::ostream& page, const Usage& usage) {
  page << roff(usage.summary + ". " + usage.description);
  for (const OptionGroup& group : usage.groups) {
    page << ".SS\n" << roff(group.title);
    for (const Option& option : group.options)
      page << ".TP\n.B\n" << roff(signature(option)) << roff(option.help);
  }
  if (!usage.examples.empty()) page << ".SS Examples\n";
  for (const Example& example : usage.examples) {
    page << ".TP\n" << roff(example.purpose + ':') << ".B\n" << roff(example.command);
  }
}

std::string last_word(const std::string& text) { return text.substr(text.rfind(' ') + 1); }

/// The shell statements that offer an option's values.
std::string value_completion(const Option& option) {
  std::string words;
  bool files = false;
  std::istringstream parts(boost::replace_all_copy(option.value, ",", "|"));
  for (std::string part; std::getline(parts, part, '|');) {
    files = files || part == "FILE" || part == "DIR" || part == "PREFIX";
    if (std::isupper(static_cast<unsigned char>(part.front())) == 0) words += part + ' ';
  }
  return "words='" + words + "' files=" + (files ? "yes" : "no");
}

void write_completion_case(std::ostream& script, const std::string& pattern, const Usage& usage) {
  std::string names = "--help";
  script << "    " << pattern << ")\n      case $previous in\n";
  for (const OptionGroup& group : usage.groups) {
    for (const Option& option : group.options) {
      names += " --" + option.name;
      if (option.value.empty()) continue;
      script << "        --" << option.name;
      if (option.letter != 0) script << " | -" << option.letter;
      script << ") " << value_completion(option) << " ;;\n";
    }
  }
  script << "        *) [[ $current == -* ]] && words='" << names << "' ;;\n      esac ;;\n";
}

std::string manual_page(const Usage& program, const std::vector<Usage>& subcommands) {
  std::ostringstream page;
  page << ".TH " << program.command << " 1 \"\" \"mixel " << version() << "\"\n.nh\n.ad l\n"
       << ".SH NAME\n"
       << program.command << " \\- " << program.summary << '\n'
       << ".SH SYNOPSIS\n.B\n"
       << roff(program.command) << roff(program.synopsis) << ".SH DESCRIPTION\n";
  write_roff_body(page, program);
  for (const Usage& usage : subcommands) {
    page << ".SH\n"
         << roff(usage.command) << ".B\n"
         << roff(usage.command) << roff(usage.synopsis) << ".PP\n";
    write_roff_body(page, usage);
  }
  return page.str();
}

std::string bash_completion(const Usage& program, const std::vector<Usage>& subcommands) {
  const std::string function = '_' + boost::replace_all_copy(program.command, "-", "_");
  std::ostringstream script;
  script << "# shellcheck shell=bash\n"
         << function << "() {\n"
         << "  local current=$2 previous=$3 words='' files=yes\n  case $COMP_CWORD:${COMP_WORDS[1]} in\n";
  if (!subcommands.empty()) {
    script << "    1:*) words='";
    for (const Usage& usage : subcommands) script << last_word(usage.command) << ' ';
    script << "--help --version' files=no ;;\n";
  }
  for (const Usage& usage : subcommands)
    write_completion_case(script, "*:" + last_word(usage.command), usage);
  write_completion_case(script, "*", program);
  script << R"(  esac
  mapfile -t COMPREPLY < <(
    compgen -W "$words" -- "$current"
    [[ $files == yes ]] && compgen -f -- "$current"
  )
}
complete -o filenames -F )"
         << function << ' ' << program.command << '\n';
  return script.str();
}

}  // namespace

OptionGroup with_about_options(OptionGroup group) {
  group.options.insert(group.options.end(), {{"version", "", "Print the version."},
                                             {"manual", "", "Print the manual page, in roff."},
                                             {"completion", "", "Print the completion script for bash."}});
  return group;
}

bool print_about(const Arguments& arguments, const Usage& program, const std::vector<Usage>& subcommands) {
  if (arguments.has("version")) {
    std::cout << program.command << ' ' << version() << '\n';
  } else if (arguments.has("manual")) {
    std::cout << manual_page(program, subcommands);
  } else if (arguments.has("completion")) {
    std::cout << bash_completion(program, subcommands);
  } else {
    return false;
  }
  return true;
}

}  // namespace mixel::cli
