#include "study/cohort.hpp"

#include <algorithm>
#include <map>

#include "mixel/io/read.hpp"
#include "study/bids.hpp"
#include "study/folder_walk.hpp"
#include "study/scan_list.hpp"
#include "study/text.hpp"

namespace mixel::study {
namespace {

/// Renames each scan that shares its name, or would on a file system that ignores case.
template <class Rename>
void rename_clashing(std::vector<Scan>& scans, const Rename& rename) {
  std::map<std::string, int> uses;
  for (const Scan& scan : scans) ++uses[lower_case(scan.name)];
  for (Scan& scan : scans) {
    if (uses[lower_case(scan.name)] > 1) scan.name = rename(scan);
  }
}

/// Each scan comes with its place among the inputs as its name. A name that others make ambiguous changes
/// for all who share it, so that it does not depend on their order.
void choose_names(std::vector<Scan>& scans) {
  std::map<Path, std::string> mirrored;
  for (Scan& scan : scans) {
    const Path place = scan.name;
    mirrored[scan.path] = io::strip_volume_suffix(place).value_or(place).generic_string();
    const auto bids = parse_bids_name(place);
    scan.name = bids ? derivative_prefix(*bids) : mirrored[scan.path];
  }
  rename_clashing(scans, [&](const Scan& scan) { return mirrored[scan.path]; });
  rename_clashing(scans, [](const Scan& scan) { return scan.name + '-' + digest(scan.source).substr(0, 8); });
}

}  // namespace

Cohort find_cohort(const Path& input, const Search& search) {
  Cohort cohort = is_folder(input) ? walk_folder(input, search) : read_scan_list(input);
  choose_names(cohort.scans);
  std::ranges::sort(cohort.scans, {}, &Scan::name);
  return cohort;
}

}  // namespace mixel::study
