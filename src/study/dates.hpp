#pragma once

#include <map>
#include <optional>
#include <string>

#include "study/table_file.hpp"

namespace mixel::study {

/// The days on which a table says that its scans were made. The whole column decides whether the day or the
/// month comes first: one 25/11/2023 settles it for every 01/02/2024.
class DateColumn {
 public:
  struct Date {
    /// Since 1970; empty if the cell is blank or has a problem.
    std::optional<double> day;
    /// Why the cell gives no day, as a sentence for the user.
    std::string problem;
  };

  DateColumn() = default;
  explicit DateColumn(const Table& table);

  Date of(const Cells& row) const { return column_ ? by_cell_.at(row[*column_]) : Date(); }

 private:
  std::optional<std::size_t> column_;
  std::map<std::string, Date> by_cell_;
};

}  // namespace mixel::study
