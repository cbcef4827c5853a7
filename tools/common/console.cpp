#include "common/console.hpp"

#include <algorithm>
#include <iomanip>
#include <iostream>
#include <mutex>
#include <sstream>

#include "common/remedies.hpp"
#include "support/platform.hpp"

namespace mixel::cli {
namespace {

std::mutex console_mutex;
std::string shown_bar;

constexpr const char* erase_line = "\r\033[K";

void erase_bar() {
  if (!shown_bar.empty()) std::cerr << erase_line;
  shown_bar.clear();
}

/// File names and headers may hold control characters, which a terminal would obey.
std::string printable(std::string text) {
  std::ranges::replace_if(
      text, [](unsigned char c) { return (c < ' ' && c != '\n' && c != '\t') || c == 0x7f; }, '?');
  return text;
}

}  // namespace

void print_message(const std::string& message) {
  const std::scoped_lock lock(console_mutex);
  erase_bar();
  std::cerr << printable(message) + '\n';
}

void print_notice(const std::string& notice) { print_message("mixel: " + notice); }

void print_warning(const std::string& warning) { print_message("mixel: warning: " + warning); }

void print_coded(const Notice& notice, bool quiet) {
  const std::string message = with_remedy(notice.code, notice.message);
  if (notice.level == Notice::Level::warning) {
    print_warning(message);
  } else if (!quiet) {
    print_notice(message);
  }
}

void show_progress(const std::string& label, double done) {
  static const bool on_terminal = support::stderr_is_terminal();
  if (!on_terminal) return;
  constexpr int width = 24;
  constexpr std::size_t longest_label = 44;
  done = std::clamp(done, 0.0, 1.0);
  const int filled = static_cast<int>(done * width);
  const std::string bar = '[' + std::string(filled, '#') + std::string(width - filled, '.') + "] " +
                          fixed(100 * done, 0) + "% " + printable(label.substr(0, longest_label));
  const std::scoped_lock lock(console_mutex);
  if (bar != shown_bar) std::cerr << erase_line + bar;
  shown_bar = bar;
}

void clear_progress() {
  const std::scoped_lock lock(console_mutex);
  erase_bar();
}

std::string format_table(const std::vector<std::vector<std::string>>& rows, const std::string& alignment) {
  std::vector<std::size_t> widths(alignment.size());
  for (const auto& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) widths.at(i) = std::max(widths.at(i), row[i].size());
  }
  std::string table;
  for (const auto& row : rows) {
    std::string line;
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::string padding(widths[i] - row[i].size(), ' ');
      line += (alignment[i] == 'r' ? padding + row[i] : row[i] + padding) + "  ";
    }
    table += printable(line.substr(0, line.find_last_not_of(' ') + 1)) + '\n';
  }
  return table;
}

std::string fixed(double value, int decimals) {
  std::ostringstream text;
  text << std::fixed << std::setprecision(decimals) << value;
  return text.str();
}

}  // namespace mixel::cli
