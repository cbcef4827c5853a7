// Each subject's later sessions against the first.

#include <algorithm>
#include <cmath>
#include <map>

#include "report/cohort_table.hpp"
#include "support/words.hpp"

namespace mixel::report {
namespace {

using Visit = const io::CohortScan*;

struct Change {
  Visit first;
  Visit later;

  /// NaN if unknown. Equal ages are mostly the one age that participants.tsv has for all sessions.
  double years() const {
    if (first->time_years && later->time_years) return *later->time_years - *first->time_years;
    const double gap = later->age_years.value_or(NAN) - first->age_years.value_or(NAN);
    return gap != 0 ? gap : NAN;
  }
};

/// "ses-2" comes before "ses-10", and "ses-pre" before "ses-post".
std::string session_order(const std::string& session) {
  const bool is_start =
      support::has_word(session, {"baseline", "base", "bl", "pre", "before", "screening", "test"});
  constexpr std::size_t widest_number = 20;
  std::string key = is_start ? "0" : "1";
  for (std::size_t at = 0; at < session.size();) {
    const std::size_t digits = std::min(session.find_first_not_of("0123456789", at), session.size()) - at;
    if (digits > 0) key.append(widest_number - std::min(digits, widest_number), '0');
    key += session.substr(at, std::max<std::size_t>(digits, 1));
    at += std::max<std::size_t>(digits, 1);
  }
  return key;
}

void sort_in_time(std::vector<Visit>& visits) {
  const auto all_have = [&](auto member) {
    return std::ranges::all_of(visits, [&](Visit scan) { return (scan->*member).has_value(); });
  };
  const bool dated = all_have(&io::CohortScan::time_years);
  const bool aged = all_have(&io::CohortScan::age_years);
  std::ranges::stable_sort(visits, {}, [&](Visit scan) {
    return std::pair(dated ? *scan->time_years : aged ? *scan->age_years : 0, session_order(scan->session));
  });
}

/// A list may tell a subject's scans apart by date or age alone.
bool in_one_session(Visit a, Visit b) {
  if (!a->session.empty() || !b->session.empty()) return a->session == b->session;
  return a->time_years == b->time_years && a->age_years == b->age_years;
}

/// Its name less the session: equal for the same protocol and run.
std::string kind_of(Visit scan) {
  std::string name = scan->name;
  for (std::size_t at = 0;
       !scan->session.empty() && (at = name.find(scan->session, at)) != std::string::npos;)
    name.erase(at, scan->session.size());
  return name;
}

std::vector<Change> changes_in(const io::CohortSummary& cohort) {
  std::map<std::string, std::vector<Visit>> subjects;
  for (const io::CohortScan& scan : cohort.scans) {
    if (scan.status == io::CohortScan::Status::done && !scan.participant.empty())
      subjects[scan.participant].push_back(&scan);
  }
  std::vector<Change> changes;
  for (auto& [participant, visits] : subjects) {
    sort_in_time(visits);
    const Visit first = visits.front();
    for (const Visit later : visits) {
      if (in_one_session(later, first)) continue;
      const auto alike = std::ranges::find_if(
          visits, [&](Visit scan) { return in_one_session(scan, first) && kind_of(scan) == kind_of(later); });
      changes.push_back({alike != visits.end() ? *alike : first, later});
    }
  }
  return changes;
}

}  // namespace

TableFiles changes_table(const io::CohortSummary& cohort) {
  const std::vector<Change> changes = changes_in(cohort);
  if (changes.empty()) return {};
  std::vector<Column> columns;
  using Pair = const Change&;
  const auto add = [&](const std::string& name, const std::string& description,
                       const std::function<std::string(Pair)>& cell, const char* units = "") {
    columns.push_back(
        {name, description, [&changes, cell](std::size_t i) { return cell(changes[i]); }, units});
  };
  add("scan", "The later scan, as in volumes.tsv", [](Pair pair) { return tsv_path(pair.later->name); });
  add("participant_id", "The subject", [](Pair pair) { return tsv_text(pair.later->participant); });
  add("session_id", "The later session", [](Pair pair) { return tsv_text(pair.later->session); });
  add("first_scan", "The scan of the subject's first session that is done",
      [](Pair pair) { return tsv_path(pair.first->name); });
  add("first_session_id", "That session", [](Pair pair) { return tsv_text(pair.first->session); });
  add(
      "years", "Between the two, by their dates or else their ages",
      [](Pair pair) { return tsv_number(pair.years()); }, "year");
  add("verdict", "The worse of the two scans' verdicts", [](Pair pair) {
    const auto worse = std::max(pair.first->verdict, pair.later->verdict);
    return tsv_text(worse ? verdict_name(*worse) : "");
  });
  for (const VolumeColumn& volume : volume_columns(cohort)) {
    // Versions measure differently, by more than a brain changes in years.
    const auto gain = [of = volume.of](Pair pair) {
      return pair.first->version == pair.later->version ? of(*pair.later) - of(*pair.first) : NAN;
    };
    add(
        volume.name + "_change_ml",
        "The later " + volume.name + "_ml less the first; n/a if two versions of mixel made them",
        [=](Pair pair) { return tsv_number(gain(pair)); }, "mL");
    add(
        volume.name + "_change_percent", "That change as a share of the first",
        [=, of = volume.of](Pair pair) { return tsv_number(100 * gain(pair) / of(*pair.first)); }, "%");
    add(
        volume.name + "_ml_per_year", "That change over the years",
        [=](Pair pair) { return tsv_number(gain(pair) / pair.years()); }, "mL/year");
  }
  return lay_out_table(columns, changes.size());
}

}  // namespace mixel::report
