#include "study/participants.hpp"

#include <algorithm>
#include <charconv>
#include <chrono>
#include <nlohmann/json.hpp>
#include <set>

#include "study/bids.hpp"
#include "study/folder_walk.hpp"
#include "study/text.hpp"
#include "support/path_text.hpp"

namespace mixel::study {
namespace {

bool is_age(const std::string& heading) {
  const std::vector<std::string> words = support::words_in(heading);
  return !words.empty() && words[0] == "age" &&
         (words.size() == 1 || (words.size() == 2 && words[1] == "years"));
}

/// Of "2021-03-30" or "20210330", whatever follows. Other orders are ambiguous.
std::optional<double> day_of(const std::string& text) {
  std::string digits = text.substr(0, text.find_first_of("T "));
  if (digits.size() == 10 && digits[4] == digits[7]) digits.erase(7, 1).erase(4, 1);
  if (digits.size() != 8 || digits.find_first_not_of("0123456789") != std::string::npos) return std::nullopt;
  const int number = std::stoi(digits);
  const auto date = std::chrono::year(number / 10000) / (number / 100 % 100) / (number % 100);
  if (!date.ok() || number < 1800'00'00) return std::nullopt;
  return std::chrono::sys_days(date).time_since_epoch().count();
}

std::optional<std::size_t> date_column(const Table& table) {
  return table.column({"acq_time", "scan_date", "study_date", "date"});
}

void take_date(Scan& scan, const Table& table, const Cells& row) {
  const auto column = date_column(table);
  if (!column || is_blank(row[*column])) return;
  if (const auto day = day_of(row[*column])) {
    scan.day = day;
  } else {
    scan.warnings.push_back("Its date is not written as YYYY-MM-DD, and is not used.");
  }
}

/// The same with and without "sub-" or "ses-".
std::string label_of(const std::string& id) {
  return as_shown(id.starts_with("sub-") || id.starts_with("ses-") ? id.substr(4) : id);
}

struct KeyedTable : Table {
  std::multimap<std::string, std::size_t> rows_by_label;

  /// The row of that label; of several, that of the session.
  const Cells* find(const std::string& id, const std::string& session = "") const {
    const auto sessions = column({"session_id", "session"});
    for (auto [row, end] = rows_by_label.equal_range(label_of(id)); row != end; ++row) {
      const Cells& cells = rows[row->second];
      if (!sessions || session.empty() || is_blank(cells[*sessions]) ||
          label_of(cells[*sessions]) == label_of(session))
        return &cells;
    }
    return nullptr;
  }
};

class Lookup {
 public:
  explicit Lookup(Cohort& cohort) : cohort_(cohort) {}

  void describe(Scan& scan, const Path& folder) {
    const auto data_set = data_set_of(scan.image.path);
    const io::Attributes own = std::exchange(scan.attributes, {});
    const auto own_day = scan.day;
    add_participant_row(scan, data_set.value_or(folder));
    if (data_set) add_session_rows(scan, *data_set / support::path_of(scan.participant));
    for (const auto& [heading, value] : own) set_attribute(scan, heading, value);
    if (own_day) scan.day = own_day;
  }

  void warn_of_strangers() const {
    if (strangers_.empty()) return;
    cohort_.warnings.push_back(
        "participants.tsv has no row for " + in_quotes(*strangers_.begin()) +
        (strangers_.size() > 1 ? " and " + std::to_string(strangers_.size() - 1) + " more." : "."));
  }

  /// A later value replaces an earlier one.
  static void set_attribute(Scan& scan, const std::string& heading, const std::string& value) {
    const auto known = std::ranges::find_if(scan.attributes, [&](const auto& attribute) {
      return attribute.first == heading || (is_age(attribute.first) && is_age(heading));
    });
    if (known == scan.attributes.end()) {
      scan.attributes.emplace_back(heading, value);
    } else if (!value.empty()) {
      known->second = value;
    }
  }

 private:
  KeyedTable load(const Path& file, support::WordList key_headings) const {
    KeyedTable table;
    if (!is_listed(file)) return table;
    try {
      table = {read_table(file, key_headings)};
      if (table.headings.empty())
        cohort_.warnings.push_back(in_quotes(file) + " has no column '" + std::string(*key_headings.begin()) +
                                   "', and is not used.");
    } catch (const InputError& error) {
      cohort_.warnings.emplace_back(error.what());
    }
    for (std::size_t i = 0; i < table.rows.size(); ++i)
      table.rows_by_label.emplace(label_of(table.rows[i][table.key]), i);
    return table;
  }

  void add_participant_row(Scan& scan, const Path& root) {
    const auto [known, is_new] = participants_.try_emplace(root);
    if (is_new) {
      known->second = load(root / "participants.tsv", {"participant_id"});
      const auto entries = nlohmann::json::parse(file_text(root / "participants.json"), nullptr, false);
      for (const auto& entry : entries.items()) {
        if (entries.is_object() && entry.value().is_object())
          cohort_.column_entries[entry.key()] = entry.value().dump();
      }
    }
    const KeyedTable& table = known->second;
    if (table.rows.empty()) return;
    const Path name = support::path_of(scan.name);
    for (const std::string& id :
         {scan.participant, scan.name, support::text_of(*name.begin()), support::text_of(name.filename())}) {
      const Cells* row = id.empty() ? nullptr : table.find(id, scan.session);
      if (row == nullptr) continue;
      if (id != scan.participant) scan.participant = (*row)[table.key];
      // A date here is the participant's, such as that of enrolment.
      const bool is_by_session = table.column({"session_id", "session"}).has_value();
      const Scan before = scan;
      add_attributes(scan, table, *row, {table.key});
      if (!is_by_session) std::tie(scan.day, scan.warnings) = std::tie(before.day, before.warnings);
      return;
    }
    strangers_.insert(scan.participant.empty() ? scan.name : scan.participant);
  }

  void add_session_rows(Scan& scan, const Path& subject) {
    if (scan.session.empty()) return;
    const KeyedTable sessions =
        load(subject / support::path_of(scan.participant + "_sessions.tsv"), {"session_id"});
    if (const Cells* row = sessions.find(scan.session)) add_attributes(scan, sessions, *row, {sessions.key});
    const KeyedTable files = load(subject / support::path_of(scan.session) /
                                      support::path_of(scan.participant + '_' + scan.session + "_scans.tsv"),
                                  {"filename"});
    if (const Cells* row = files.find("anat/" + support::text_of(scan.image.path.filename())))
      take_date(scan, files, *row);
  }

  Cohort& cohort_;
  std::map<Path, KeyedTable> participants_;
  std::set<std::string> strangers_;
};

}  // namespace

void add_attributes(Scan& scan, const Table& table, const Cells& row, const std::vector<std::size_t>& used) {
  take_date(scan, table, row);
  const auto session = table.column({"session_id", "session"});
  for (std::size_t i = 0; i < table.headings.size(); ++i) {
    const std::string& heading = table.headings[i];
    if (heading.empty() || std::ranges::count(used, i) > 0 || i == session) continue;
    std::string value = is_blank(row[i]) ? "" : row[i];
    if (is_age(heading)) std::ranges::replace(value, ',', '.');
    Lookup::set_attribute(scan, heading, value);
  }
}

void add_participants(Cohort& cohort, const Path& folder) {
  Lookup lookup(cohort);
  for (Scan& scan : cohort.scans) lookup.describe(scan, folder);
  lookup.warn_of_strangers();
}

std::optional<double> age_in_years(const Scan& scan, const Cohort& cohort) {
  const auto cell = std::ranges::find_if(scan.attributes, is_age, &io::Attributes::value_type::first);
  if (cell == scan.attributes.end()) return std::nullopt;
  const std::string& text = cell->second;
  double age = 0;
  const auto [rest, error] = std::from_chars(text.data(), text.data() + text.size(), age);
  // BIDS caps ages as "89+", and DICOM writes "061Y".
  if (error != std::errc() || !(age >= 0 && age < 1e6) ||
      !support::is_among(lower_case(std::string(trimmed(rest))), {"", "+", "y", "years"}))
    return std::nullopt;
  const auto entry = cohort.column_entries.find(cell->first);
  const std::string units =
      entry == cohort.column_entries.end() ? "" : nlohmann::json::parse(entry->second)["Units"].dump();
  for (const auto& [unit, in_a_year] : {std::pair{"month", 12.0}, {"week", 365.25 / 7}, {"day", 365.25}}) {
    if (support::has_part(units, {unit})) return age / in_a_year;
  }
  return age;
}

}  // namespace mixel::study
