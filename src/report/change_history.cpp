// When and on what the visits were scanned.

#include <algorithm>
#include <chrono>
#include <regex>

#include "mixel/io/bids.hpp"
#include "mixel/save_change.hpp"
#include "report/cohort_likeness.hpp"

namespace mixel::io {
namespace {

Acquisition acquisition_of(const Subject& visit) {
  std::vector<std::string> told_on_reading;
  const RunRecord& record = visit.record;
  Acquisition made = record.source ? *record.source
                     : record.input_files.empty()
                         ? Acquisition()
                         : acquisition_in_sidecars(record.input_files[0], told_on_reading);
  made.contrast_agent = std::ranges::count(record.notices, "contrast_agent", &Notice::code) > 0;
  return made;
}

std::vector<double> days_in_tags(const std::vector<Subject>& visits) {
  std::vector<double> days;
  for (const Subject& visit : visits) {
    const std::shared_ptr<const Series>& series = visit.channels.at(0).series();
    if (!series || !series->day) return {};
    days.push_back(*series->day);
  }
  return days;
}

}  // namespace

int parse_date(const std::string& text) {
  if (std::smatch parts; std::regex_match(text, parts, std::regex(R"( *(\d{4})-(\d\d)-(\d\d) *)"))) {
    const auto date = std::chrono::year(std::stoi(parts[1])) / std::stoi(parts[2]) / std::stoi(parts[3]);
    if (date.ok()) return static_cast<int>(std::chrono::sys_days(date).time_since_epoch().count());
  }
  throw InputError("bad_date", "'" + text + "' is no date. Write it as YYYY-MM-DD.");
}

void add_history(Change& change, const std::vector<Subject>& visits, std::vector<double> days) {
  if (days.empty()) days = days_in_tags(visits);
  if (visits.size() != change.visits.size() || (!days.empty() && days.size() != visits.size()))
    throw InputError("result_mismatch",
                     "The change does not have as many visits as there are images and dates.");
  for (std::size_t v = 0; v < days.size(); ++v) change.visits[v].years = (days[v] - days[0]) / days_in_a_year;

  std::vector<Notice> warnings;
  if (!std::ranges::is_sorted(days)) {
    warnings.push_back({"visits_out_of_order",
                        "By their dates the visits are not in the order of time, so a lesion that is called "
                        "new may be gone."});
  }
  const Acquisition first = acquisition_of(visits[0]);
  for (std::size_t v = 1; v < visits.size(); ++v) {
    for (const std::string& difference : report::differences_between(first, acquisition_of(visits[v]))) {
      warnings.push_back(
          {"acquisitions_differ", "Between visits 1 and " + std::to_string(v + 1) + ", " + difference +
                                      ". That can move the volumes by more than their uncertainty."});
    }
  }
  if (!warnings.empty()) change.verdict = std::max(change.verdict, Verdict::check);
  change.notices.insert(change.notices.begin(), warnings.begin(), warnings.end());
}

}  // namespace mixel::io
