#include "study/cohort.hpp"

#include <algorithm>
#include <set>

#include "mixel/io/read.hpp"
#include "study/bids.hpp"
#include "study/channels.hpp"
#include "study/folder_walk.hpp"
#include "study/participants.hpp"
#include "study/scan_list.hpp"
#include "study/text.hpp"
#include "support/glob.hpp"
#include "support/path_text.hpp"

namespace mixel::study {
namespace {

/// Renames each scan that shares its name, or would in the table or on a file system that ignores case.
template <class Rename>
void rename_clashing(std::vector<Scan>& scans, const Rename& rename) {
  std::map<std::string, int> uses;
  for (const Scan& scan : scans) ++uses[lower_case(as_shown(scan.name))];
  for (Scan& scan : scans) {
    if (uses[lower_case(as_shown(scan.name))] > 1) scan.name = rename(scan);
  }
}

const std::string& whole_source(const Scan& scan) { return scan.listed.empty() ? scan.source : scan.listed; }

/// A BIDS name gives the participant and the session, unless a list has done so.
void take_bids_labels(std::vector<Scan>& scans) {
  std::map<std::string, std::set<std::string>> subjects_of;
  for (Scan& scan : scans) {
    const auto bids = parse_bids_name(support::path_of(scan.name));
    if (!bids) continue;
    if (scan.participant.empty()) scan.participant = bids->entity("sub");
    subjects_of[scan.participant].insert(bids->entity("sub"));
  }
  for (Scan& scan : scans) {
    const auto bids = parse_bids_name(support::path_of(scan.name));
    if (!bids || !scan.session.empty()) continue;
    scan.session = bids->entity("ses");
    // A list may join subjects that are one person, and their first sessions are then different visits.
    if (!scan.session.empty() && subjects_of[scan.participant].size() > 1)
      scan.session.insert(0, bids->entity("sub") + '_');
  }
}

/// Each scan comes with its place among the inputs as its name. A name that others make ambiguous changes
/// for all who share it, so that it does not depend on their order.
void choose_names(std::vector<Scan>& scans) {
  std::map<std::string, std::string> mirrored;
  for (Scan& scan : scans) {
    const Path place = support::path_of(scan.name);
    mirrored[whole_source(scan)] = support::generic_text_of(io::strip_volume_suffix(place).value_or(place));
    const auto bids = parse_bids_name(place);
    scan.name = bids ? derivative_prefix(*bids) : mirrored[whole_source(scan)];
  }
  rename_clashing(scans, [&](const Scan& scan) { return mirrored[whole_source(scan)]; });
  rename_clashing(scans,
                  [](const Scan& scan) { return scan.name + '-' + digest(whole_source(scan)).substr(0, 8); });
}

bool is_included(const Scan& scan, const std::string& pattern) {
  const auto matches = [wanted = as_shown(pattern)](const Path& path) {
    return support::matches_glob(wanted, as_shown(support::generic_text_of(path)));
  };
  const Path source = support::path_of(whole_source(scan));
  const Path name = support::path_of(scan.name);
  return matches(source) || std::any_of(source.begin(), source.end(), matches) || matches(name) ||
         matches(name.filename());
}

/// Keeps the scans that one of the choices, if there are any, names.
template <class Names>
void keep_chosen(Cohort& cohort, const std::vector<std::string>& choices, const std::string& kind,
                 const Names& names) {
  if (choices.empty()) return;
  const auto unmet = std::ranges::find_if(choices, [&](const std::string& choice) {
    return std::ranges::none_of(cohort.scans, [&](const Scan& scan) { return names(scan, choice); });
  });
  if (unmet != choices.end())
    throw InputError("no_such_scan", "No scan has the " + kind + " '" + *unmet + "'.");
  std::erase_if(cohort.scans, [&](const Scan& scan) {
    return std::ranges::none_of(choices, [&](const std::string& choice) { return names(scan, choice); });
  });
}

}  // namespace

io::CohortScan with_warnings_of(const Scan& scan, io::CohortScan outcome) {
  outcome.warnings.insert(outcome.warnings.begin(), scan.warnings.begin(), scan.warnings.end());
  return outcome;
}

Cohort find_cohort(const Path& input, const Search& search) {
  Cohort cohort = is_folder(input) ? walk_folder(input, search) : read_scan_list(input, search);
  take_bids_labels(cohort.scans);
  choose_names(cohort.scans);
  std::ranges::sort(cohort.scans, {}, &Scan::name);
  std::ranges::stable_sort(cohort.passed_over, {}, &io::PassedOver::source);
  keep_chosen(cohort, search.include, "name", is_included);
  add_participants(cohort, is_folder(input) ? input : input.parent_path());
  keep_chosen(cohort, search.participants, "participant label",
              [](const Scan& scan, const std::string& label) { return scan.participant == "sub-" + label; });
  keep_chosen(cohort, search.sessions, "session label",
              [](const Scan& scan, const std::string& label) { return scan.session == "ses-" + label; });
  refuse_doubtful_dates(cohort);
  add_channels(cohort, search);
  return cohort;
}

}  // namespace mixel::study
