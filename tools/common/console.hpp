#pragma once

#include <string>
#include <vector>

#include "mixel/notice.hpp"

// Messages on stderr, and tables for stdout. Any thread may print.
namespace mixel::cli {

/// Prints a line on stderr, in place of the progress bar.
void print_message(const std::string& message);
void print_notice(const std::string& notice);
void print_warning(const std::string& warning);
/// With its remedy. `quiet` leaves out a note.
void print_coded(const Notice& notice, bool quiet = false);

/// Draws a bar, `done` running from 0 to 1, if stderr is a terminal.
void show_progress(const std::string& label, double done);
void clear_progress();

/// Rows in aligned columns. `alignment` has an 'l' or an 'r' for each column.
std::string format_table(const std::vector<std::vector<std::string>>& rows, const std::string& alignment);

/// `value` with that many decimals.
std::string fixed(double value, int decimals);

}  // namespace mixel::cli
