// Each subject's later sessions against the first.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <map>
#include <tuple>

#include "report/cohort_likeness.hpp"
#include "report/cohort_table.hpp"
#include "support/words.hpp"

namespace mixel::report {
namespace {

using Visit = const io::CohortScan*;

bool is_usable(Visit scan) {
  return scan->status == io::CohortScan::Status::done && scan->verdict != Verdict::fail;
}

/// Why no change is given between them; empty if it is.
std::vector<std::string> obstacles_between(Visit first, Visit later) {
  if (is_usable(first) && is_usable(later)) return differences_between(*first, *later);
  std::vector<std::string> found;
  for (const auto& [scan, which] : {std::pair{first, "the first scan"}, {later, "this scan"}}) {
    if (is_usable(scan)) continue;
    found.push_back(which + std::string(scan->status == io::CohortScan::Status::done ? " has the verdict fail"
                                        : scan->status == io::CohortScan::Status::failed ? " failed"
                                                                                         : " is pending"));
  }
  return found;
}

struct JointChange {
  double percent;
  double uncertainty_percent;
};

struct Change {
  Visit first;
  Visit later;
  bool is_joint = later->joint && is_usable(first) && is_usable(later);
  std::vector<std::string> obstacles =
      is_joint ? std::vector<std::string>() : obstacles_between(first, later);

  template <class Part>
  std::optional<JointChange> measured(std::vector<Part> io::CohortScan::Joint::*list,
                                      const std::string& name) const {
    if (!is_joint) return std::nullopt;
    const std::vector<Part>& parts = later->joint.value().*list;
    const auto found = std::ranges::find(parts, name, &Part::name);
    if (found == parts.end()) return std::nullopt;
    return JointChange{found->change_percent, found->uncertainty_percent};
  }

  std::optional<Verdict> verdict() const {
    if (!is_usable(first) || !is_usable(later)) return Verdict::fail;
    if (is_joint) return later->joint->verdict;
    return obstacles.empty() ? std::max(first->verdict, later->verdict) : Verdict::check;
  }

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

/// Those that have this time go into its order, within the places that they hold. The others stay.
void sort_by(std::optional<double> io::CohortScan::*time, std::vector<Visit>& visits) {
  const auto has_it = [time](Visit scan) { return (scan->*time).has_value(); };
  std::vector<Visit> timed;
  std::ranges::copy_if(visits, std::back_inserter(timed), has_it);
  std::ranges::stable_sort(timed, {}, [time](Visit scan) { return scan->*time; });
  auto next = timed.begin();
  for (Visit& scan : visits) {
    if (has_it(scan)) scan = *next++;
  }
}

void sort_in_time(std::vector<Visit>& visits) {
  std::ranges::stable_sort(visits, {}, [](Visit scan) { return session_order(scan->session); });
  sort_by(&io::CohortScan::age_years, visits);
  sort_by(&io::CohortScan::time_years, visits);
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

/// Of the scans in the session of `first`, the one that is most like `later`.
Visit counterpart_of(Visit later, Visit first, const std::vector<Visit>& visits) {
  return std::ranges::min(visits, {}, [&](Visit scan) {
    return std::tuple(!in_one_session(scan, first), !is_usable(scan), obstacles_between(scan, later).size(),
                      kind_of(scan) != kind_of(later));
  });
}

/// Each one's scans are in the order of time.
std::map<std::string, std::vector<Visit>> by_participant(const std::vector<io::CohortScan>& scans) {
  std::map<std::string, std::vector<Visit>> subjects;
  for (const io::CohortScan& scan : scans) {
    if (!scan.participant.empty()) subjects[scan.participant].push_back(&scan);
  }
  for (auto& [participant, visits] : subjects) sort_in_time(visits);
  return subjects;
}

std::vector<Change> changes_in(const io::CohortSummary& cohort) {
  std::vector<Change> changes;
  for (const auto& [participant, visits] : by_participant(cohort.scans)) {
    // A DICOM study without a T1 is segmented from another image, which makes a poor baseline.
    const Visit first = std::ranges::min(visits, {}, [](Visit scan) {
      const std::vector<std::string>& contrasts = scan->basis.contrasts;
      return std::pair(!is_usable(scan), !contrasts.empty() && contrasts.front() != "t1");
    });
    for (const Visit later : visits) {
      if (later->joint) {
        const auto base = std::ranges::find(visits, later->joint->first, &io::CohortScan::name);
        if (base != visits.end() && *base != later) changes.push_back({*base, later});
      } else if (!in_one_session(later, first)) {
        changes.push_back({counterpart_of(later, first, visits), later});
      }
    }
  }
  return changes;
}

/// A column of volumes.tsv whose change is given.
struct Followed {
  /// Starts the names of its columns.
  std::string name;
  /// As in those names, and as BIDS spells it.
  std::string unit;
  std::string bids_unit;
  std::function<double(const io::CohortScan&)> of;
  /// Nothing unless a joint fit measured it.
  std::function<std::optional<JointChange>(const Change&)> measured;
};

Followed as_volume(const VolumeColumn& volume) {
  // The column CSF is the tissue, and not the atlas's structure of that name.
  const std::string part = volume.name == "structure_CSF" ? "CSF" : volume.name == "CSF" ? "" : volume.name;
  return {volume.name, "ml", "mL", volume.of,
          [part](const Change& pair) { return pair.measured(&io::CohortScan::Joint::volumes, part); }};
}

Followed as_thickness(const VolumeColumn& thickness) {
  return {thickness.name + "_thickness", "mm", "mm", thickness.of,
          [part = thickness.name](const Change& pair) {
            return pair.measured(&io::CohortScan::Joint::thickness, part);
          }};
}

void add_change_columns(const Followed& figure, const std::vector<Change>& changes,
                        std::vector<Column>& columns) {
  const auto gain = [&changes, figure](std::size_t i) {
    const Change& pair = changes[i];
    if (const auto joint = figure.measured(pair)) return figure.of(*pair.first) * joint->percent / 100;
    return pair.obstacles.empty() ? figure.of(*pair.later) - figure.of(*pair.first) : NAN;
  };
  columns.push_back(
      {figure.name + "_change_" + figure.unit,
       fmt::format(
           "The later {}_{} less the first, or the joint fit's change if it has an uncertainty; n/a if "
           "no_change_because gives a reason",
           figure.name, figure.unit),
       [=](std::size_t i) { return tsv_number(gain(i)); }, figure.bids_unit});
  columns.push_back({figure.name + "_change_percent", "That change as a share of the first",
                     [&changes, gain, of = figure.of](std::size_t i) {
                       return tsv_number(100 * gain(i) / of(*changes[i].first));
                     },
                     "%"});
  // A cortex thins by thousandths of a millimetre a year.
  const int decimals = figure.unit == "mm" ? 4 : 3;
  columns.push_back({figure.name + '_' + figure.unit + "_per_year", "That change over the years",
                     [&changes, gain, decimals](std::size_t i) {
                       return tsv_number(gain(i) / changes[i].years(), decimals);
                     },
                     figure.bids_unit + "/year"});
}

void add_uncertainty_column(const Followed& figure, const std::vector<Change>& changes,
                            std::vector<Column>& columns) {
  if (std::ranges::none_of(changes, [&](const Change& pair) { return figure.measured(pair).has_value(); }))
    return;
  columns.push_back({figure.name + "_uncertainty_percent",
                     "Half of the 95% interval of " + figure.name + "_change_percent",
                     [&changes, measured = figure.measured](std::size_t i) {
                       const auto joint = measured(changes[i]);
                       return tsv_number(joint ? joint->uncertainty_percent : NAN);
                     },
                     "%"});
}

void add_joint_columns(const io::CohortSummary& cohort, const std::vector<Change>& changes,
                       std::vector<Column>& columns) {
  for (const VolumeColumn& volume : volume_columns(cohort))
    add_uncertainty_column(as_volume(volume), changes, columns);
  for (std::size_t k = 0; k < lesion_change_kinds.size(); ++k) {
    const std::string kind = kind_name(lesion_change_kinds[k]);
    columns.push_back(
        {"lesions_" + kind, "How many lesions are " + kind + " since the visit before",
         [&changes, k](std::size_t i) {
           const bool is_known = changes[i].is_joint && k < changes[i].later->joint->changed_lesions.size();
           return tsv_number(is_known ? double(changes[i].later->joint->changed_lesions[k]) : NAN, 0);
         }});
  }
  columns.push_back({"reasons", "Why the verdict on the joint fit is not pass", [&changes](std::size_t i) {
                       return tsv_text(
                           changes[i].is_joint
                               ? fmt::format("{}", fmt::join(changes[i].later->joint->reasons, " | "))
                               : "");
                     }});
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
  add("first_scan", "The scan of the subject's first session that has a usable result",
      [](Pair pair) { return tsv_path(pair.first->name); });
  add("first_session_id", "That session", [](Pair pair) { return tsv_text(pair.first->session); });
  add(
      "years", "Between the two, by their dates or else their ages",
      [](Pair pair) { return tsv_number(pair.years()); }, "year");
  add("verdict",
      "The worse of the two scans' verdicts; check if they are unlike, and fail if one has no usable result",
      [](Pair pair) {
        const auto worse = pair.verdict();
        return tsv_text(worse ? verdict_name(*worse) : "");
      });
  for (const VolumeColumn& volume : volume_columns(cohort))
    add_change_columns(as_volume(volume), changes, columns);
  add("no_change_because", "Why no change is given: the scans are unlike, or one has no usable result",
      [](Pair pair) { return tsv_text(fmt::format("{}", fmt::join(pair.obstacles, " | "))); });
  if (std::ranges::any_of(changes, &Change::is_joint)) add_joint_columns(cohort, changes, columns);
  std::vector<Followed> cortex;
  std::ranges::transform(cortex_columns(cohort), std::back_inserter(cortex), as_volume);
  std::ranges::transform(thickness_columns(cohort), std::back_inserter(cortex), as_thickness);
  for (const Followed& figure : cortex) {
    add_change_columns(figure, changes, columns);
    add_uncertainty_column(figure, changes, columns);
  }
  return lay_out_table(columns, changes.size());
}

}  // namespace mixel::report

namespace mixel::io {

std::vector<std::vector<std::size_t>> visits_in_time(const std::vector<CohortScan>& scans) {
  std::vector<std::vector<std::size_t>> subjects;
  for (const auto& [participant, visits] : report::by_participant(scans)) {
    std::vector<std::size_t> chosen;
    for (const CohortScan* scan : visits) {
      const auto is_unlike = [&, first = visits[0]](std::size_t i) {
        return report::kind_of(&scans[i]) != report::kind_of(first);
      };
      const std::size_t own = scan - scans.data();
      const auto rival = std::ranges::find_if(
          chosen, [&](std::size_t i) { return report::in_one_session(&scans[i], scan); });
      if (rival == chosen.end()) {
        chosen.push_back(own);
      } else if (is_unlike(*rival) && !is_unlike(own)) {
        *rival = own;
      }
    }
    if (chosen.size() > 1) subjects.push_back(std::move(chosen));
  }
  return subjects;
}

std::vector<std::string> withheld_changes(const CohortSummary& cohort) {
  std::vector<std::string> warnings;
  for (const report::Change& change : report::changes_in(cohort)) {
    // A scan without a usable result is reported by itself.
    if (change.obstacles.empty() || change.verdict() == Verdict::fail) continue;
    warnings.push_back(fmt::format("No change is given from '{}' to '{}', because {}.", change.first->name,
                                   change.later->name, fmt::join(change.obstacles, "; ")));
  }
  return warnings;
}

}  // namespace mixel::io
