#include "study/visits.hpp"

#include <algorithm>
#include <locale>

#include "mixel/save_change.hpp"
#include "study/participants.hpp"
#include "study/text.hpp"

namespace mixel::study {
namespace {

/// A BIDS participant has a folder. Any other's name is the user's text, which need not suit a file.
std::string change_name(const Scan& first) {
  const std::string& participant = first.participant;
  std::string plain = participant.substr(0, 80);
  std::erase_if(plain,
                [](char c) { return c != '-' && c != '_' && !std::isalnum(c, std::locale::classic()); });
  if (plain != participant) plain += '-' + digest(participant).substr(0, 8);
  return (first.name.starts_with(plain + '/') ? plain : "change") + '/' + plain + "_change";
}

/// By their dates, or else by their ages. Equal ages are mostly the one that a table has for all sessions.
std::vector<double> days_of(const std::vector<Scan>& scans, const Cohort& cohort) {
  std::vector<double> days;
  std::vector<double> ages;
  for (const Scan& scan : scans) {
    if (scan.day) days.push_back(*scan.day);
    if (const auto age = age_in_years(scan, cohort)) ages.push_back(*age * days_in_a_year);
  }
  if (days.size() == scans.size()) return days;
  return ages.size() == scans.size() && ages.front() != ages.back() ? ages : std::vector<double>();
}

}  // namespace

void join_visits(Cohort& cohort) {
  std::vector<io::CohortScan> rows;
  rows.reserve(cohort.scans.size());
  for (const Scan& scan : cohort.scans) {
    rows.push_back({.name = scan.name,
                    .participant = scan.problem ? "" : scan.participant,
                    .session = scan.session,
                    .age_years = age_in_years(scan, cohort),
                    .time_years = scan.day});
  }
  const std::vector<std::vector<std::size_t>> subjects = io::visits_in_time(rows);
  if (subjects.empty())
    cohort.warnings.emplace_back("No participant has several sessions, so there is no change to measure.");
  for (const std::vector<std::size_t>& places : subjects) {
    const auto visits = std::make_shared<Visits>();
    for (const std::size_t i : places) {
      visits->scans.push_back(cohort.scans[i]);
      cohort.scans[i].visits = visits;
      cohort.scans[i].visit = visits->scans.size() - 1;
    }
    visits->days = days_of(visits->scans, cohort);
    visits->record.name = change_name(visits->scans[0]);
  }
}

std::vector<Scan> with_other_visits(const Scan& scan) {
  if (!scan.visits) return {scan};
  std::vector<Scan> scans = scan.visits->scans;
  for (std::size_t v = 0; v < scans.size(); ++v) {
    scans[v].visits = scan.visits;
    scans[v].visit = v;
  }
  return scans;
}

bool has_outputs(const Scan& scan, const Record& record, const Recipe& recipe, const Ledger& ledger) {
  if (!ledger.has_files(scan, record, recipe.endings(scan))) return false;
  if (!scan.visits) return true;
  const std::optional<Record> of_all = ledger.read(scan.visits->record);
  return of_all && of_all->outcome.status == io::CohortScan::Status::done &&
         ledger.has_files(scan.visits->record, *of_all, io::change_endings(recipe.save));
}

}  // namespace mixel::study
