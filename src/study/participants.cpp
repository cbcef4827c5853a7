#include "study/participants.hpp"

#include <algorithm>
#include <charconv>
#include <set>
#include <tuple>
#include <utility>

#include "study/bids.hpp"
#include "study/dates.hpp"
#include "study/folder_walk.hpp"
#include "study/text.hpp"
#include "support/json_file.hpp"
#include "support/path_text.hpp"

namespace mixel::study {
namespace {

bool is_age(const std::string& heading) {
  const std::vector<std::string> words = support::words_in(heading);
  return !words.empty() && words[0] == "age" &&
         (words.size() == 1 || (words.size() == 2 && words[1] == "years"));
}

void take_date(Scan& scan, const DateColumn::Date& date) {
  if (date.day || !date.problem.empty())
    std::tie(scan.day, scan.date_problem) = std::tie(date.day, date.problem);
}

/// The same with and without "sub-" or "ses-".
std::string label_of(const std::string& id) {
  return as_shown(id.starts_with("sub-") || id.starts_with("ses-") ? id.substr(4) : id);
}

struct KeyedTable : Table {
  std::multimap<std::string, std::size_t> rows_by_label;
  DateColumn dates;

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
    const DateColumn::Date own_date{scan.day, scan.date_problem};
    if (data_set) {
      // A data set's tables go by its own labels, whatever a list calls the participant.
      const BidsName name = *parse_bids_name(scan.image.path);
      add_participant_row(scan, *data_set, {name.entity("sub")}, name.entity("ses"));
      add_session_rows(scan, *data_set, name.entity("sub"), name.entity("ses"));
    } else {
      const Path name = support::path_of(scan.name);
      add_participant_row(
          scan, folder,
          {scan.participant, scan.name, support::text_of(*name.begin()), support::text_of(name.filename())},
          scan.session);
    }
    for (const auto& [heading, value] : own) set_attribute(scan, heading, value);
    take_date(scan, own_date);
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
  void warn_unless_too_large(const InputError& error) const {
    if (is_too_large(error)) throw InputError(error);
    cohort_.warnings.emplace_back(error.what());
  }

  void load_column_entries(const Path& file) {
    if (!is_listed(file)) return;
    try {
      const nlohmann::json entries = support::read_json_file(file, small_file_limit_mib);
      for (const auto& entry : entries.items()) {
        if (entries.is_object() && entry.value().is_object())
          cohort_.column_entries[entry.key()] = entry.value().dump();
      }
    } catch (const InputError& error) {
      warn_unless_too_large(error);
    }
  }

  KeyedTable load(const Path& file, support::WordList key_headings) const {
    KeyedTable table;
    if (!is_listed(file)) return table;
    try {
      table = {read_table(file, key_headings)};
      if (table.headings.empty())
        cohort_.warnings.push_back(in_quotes(file) + " has no column '" + std::string(*key_headings.begin()) +
                                   "', and is not used.");
    } catch (const InputError& error) {
      warn_unless_too_large(error);
    }
    table.dates = DateColumn(table);
    for (std::size_t i = 0; i < table.rows.size(); ++i)
      table.rows_by_label.emplace(label_of(table.rows[i][table.key]), i);
    return table;
  }

  /// Takes the row of the first of `ids` that has one.
  void add_participant_row(Scan& scan, const Path& root, const std::vector<std::string>& ids,
                           const std::string& session) {
    const auto [known, is_new] = participants_.try_emplace(root);
    if (is_new) {
      known->second = load(root / "participants.tsv", {"participant_id"});
      load_column_entries(root / "participants.json");
    }
    const KeyedTable& table = known->second;
    if (table.rows.empty()) return;
    for (const std::string& id : ids) {
      const Cells* row = id.empty() ? nullptr : table.find(id, session);
      if (row == nullptr) continue;
      if (id != scan.participant && !scan.participant_is_listed) scan.participant = (*row)[table.key];
      add_attributes(scan, table, *row, {table.key});
      // Without sessions, a date here is the participant's, such as that of enrolment.
      if (table.column({"session_id", "session"})) take_date(scan, table.dates.of(*row));
      return;
    }
    strangers_.insert(ids.front().empty() ? scan.name : ids.front());
  }

  void add_session_rows(Scan& scan, const Path& data_set, const std::string& subject,
                        const std::string& session) {
    if (session.empty()) return;
    const Path folder = data_set / support::path_of(subject);
    const KeyedTable sessions = load(folder / support::path_of(subject + "_sessions.tsv"), {"session_id"});
    if (const Cells* row = sessions.find(session)) {
      add_attributes(scan, sessions, *row, {sessions.key});
      take_date(scan, sessions.dates.of(*row));
    }
    const KeyedTable files =
        load(folder / support::path_of(session) / support::path_of(subject + '_' + session + "_scans.tsv"),
             {"filename"});
    if (const Cells* row = files.find("anat/" + support::text_of(scan.image.path.filename())))
      take_date(scan, files.dates.of(*row));
  }

  Cohort& cohort_;
  std::map<Path, KeyedTable> participants_;
  std::set<std::string> strangers_;
};

}  // namespace

void add_attributes(Scan& scan, const Table& table, const Cells& row, const std::vector<std::size_t>& used) {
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

void refuse_doubtful_dates(const Cohort& cohort) {
  std::map<std::string, std::size_t> scans_of;
  for (const Scan& scan : cohort.scans) ++scans_of[scan.participant];
  for (const Scan& scan : cohort.scans) {
    if (!scan.date_problem.empty() && !scan.participant.empty() && scans_of[scan.participant] > 1)
      throw InputError("bad_date", scan.date_problem);
  }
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
  for (const auto& [unit, in_a_year] :
       {std::pair{"month", 12.0}, {"week", days_in_a_year / 7}, {"day", days_in_a_year}}) {
    if (support::has_part(units, {unit})) return age / in_a_year;
  }
  return age;
}

}  // namespace mixel::study
