#include "study/dates.hpp"

#include <algorithm>
#include <array>
#include <chrono>

#include "study/text.hpp"

namespace mixel::study {
namespace {

using Day = std::optional<double>;

constexpr const char* digits = "0123456789";

/// What a cell means if its day comes before its month, and if it comes after. Most spellings have one
/// meaning, which is then in both.
struct Readings {
  Day day_first;
  Day month_first;
};

Day day_of(const std::string& year, int month, int day) {
  // POSIX puts the years 69 to 99 in the last century.
  constexpr int first_short_year = 69;
  constexpr int earliest_year = 1800;
  constexpr int longest_month = 31;
  int number = std::stoi(year);
  if (year.size() == 2) number += number < first_short_year ? 2000 : 1900;
  if (number < earliest_year || month > longest_month || day > longest_month) return std::nullopt;
  const auto date = std::chrono::year(number) / month / day;
  return date.ok() ? Day(std::chrono::sys_days(date).time_since_epoch().count()) : std::nullopt;
}

/// From 1, or 0 if the text names none in English.
int month_named_in(const std::string& text) {
  constexpr std::array names{"jan", "feb", "mar", "apr", "may", "jun",
                             "jul", "aug", "sep", "oct", "nov", "dec"};
  const auto found =
      std::ranges::find_if(names, [&](const char* name) { return support::has_part(text, {name}); });
  return found == names.end() ? 0 : static_cast<int>(found - names.begin()) + 1;
}

std::vector<std::string> numbers_in(const std::string& text) {
  std::vector<std::string> numbers;
  for (std::size_t end = 0, start = 0; (start = text.find_first_of(digits, end)) != std::string::npos;) {
    end = std::min(text.find_first_not_of(digits, start), text.size());
    const bool is_time_of_day = text[end] == ':' || (start > 0 && text[start - 1] == ':');
    if (!is_time_of_day) numbers.push_back(text.substr(start, end - start));
  }
  return numbers;
}

Day day_in_one_number(const std::string& number) {
  // A spreadsheet that has lost a cell's format shows the days since 30 December 1899.
  constexpr int spreadsheet_day_of_1970 = 25569;
  if (number.size() == 5) return std::stoi(number) - spreadsheet_day_of_1970;
  // DICOM writes YYYYMMDD, and may add HHMMSS.
  if (number.size() != 8 && number.size() != 14) return std::nullopt;
  return day_of(number.substr(0, 4), std::stoi(number.substr(4, 2)), std::stoi(number.substr(6, 2)));
}

Readings readings_of(const std::string& cell) {
  const auto certain = [](Day day) { return Readings{day, day}; };
  std::vector<std::string> numbers = numbers_in(cell);
  if (numbers.empty()) return {};
  if (numbers.front().size() > 4) return certain(day_in_one_number(numbers.front()));
  const int month = month_named_in(cell);
  const std::size_t needed = month > 0 ? 2 : 3;
  if (numbers.size() < needed) return {};
  numbers.resize(needed);
  if (std::ranges::any_of(numbers, [](const std::string& number) { return number.size() > 4; })) return {};
  const auto at = [&](std::size_t i) { return std::stoi(numbers[i]); };
  if (numbers.front().size() == 4)
    return certain(day_of(numbers.front(), month > 0 ? month : at(1), at(needed - 1)));
  if (month > 0) return certain(day_of(numbers[1], month, at(0)));
  // In 23-11-25 the year may as well come first.
  if (numbers[2].size() == 2 && cell.find('-') != std::string::npos && day_of(numbers[0], at(1), at(2)))
    return {};
  return {day_of(numbers[2], at(1), at(0)), day_of(numbers[2], at(0), at(1))};
}

}  // namespace

DateColumn::DateColumn(const Table& table)
    : column_(table.column({"acq_time", "scan_date", "scandate", "study_date", "studydate",
                            "acquisition_date", "mri_date", "exam_date", "visit_date", "date"})) {
  if (!column_) return;
  std::map<std::string, Readings> readings;
  // These are cells that can be read in only that way.
  std::string day_first;
  std::string month_first;
  for (const Cells& row : table.rows) {
    const std::string& cell = row[*column_];
    by_cell_[cell];
    // Such as "n/a", "unknown" or "?".
    if (cell.find_first_of(digits) == std::string::npos) continue;
    const Readings& both = readings[cell] = readings_of(cell);
    if (both.day_first.has_value() != both.month_first.has_value())
      (both.day_first ? day_first : month_first) = cell;
  }
  for (const auto& [cell, both] : readings) {
    Date& date = by_cell_[cell];
    std::string cause;
    if (!both.day_first && !both.month_first) {
      cause = "cannot be read as one certain day";
    } else if (both.day_first == both.month_first || day_first.empty() != month_first.empty()) {
      date.day = day_first.empty() ? both.month_first : both.day_first;
      continue;
    } else if (day_first.empty()) {
      cause = "may have its day or its month first, and no other date in its column settles that";
    } else {
      cause = "is in a column that has the day first in " + in_quotes(day_first) +
              " and the month first in " + in_quotes(month_first);
    }
    date.problem = "The date " + in_quotes(cell) + " in " + in_quotes(table.file) + ' ' + cause +
                   ". Write the dates as YYYY-MM-DD.";
  }
}

}  // namespace mixel::study
