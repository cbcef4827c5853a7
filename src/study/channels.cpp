#include "study/channels.hpp"

#include <algorithm>

#include "study/bids.hpp"
#include "study/bids_ignore.hpp"
#include "study/folder_walk.hpp"
#include "study/text.hpp"

namespace mixel::study {
namespace {

/// The BIDS images of each folder, by subject and session. A folder is listed once, as one may hold a cohort.
class Siblings {
 public:
  using Images = std::vector<std::pair<Path, BidsName>>;

  const Images& of(const Path& file, const BidsName& name) {
    const auto [known, is_new] = folders_.try_emplace(file.parent_path());
    if (is_new) list(file, known->second);
    return known->second[visit_of(name)];
  }

 private:
  static std::string visit_of(const BidsName& name) { return name.entity("sub") + '_' + name.entity("ses"); }

  static void list(const Path& member, std::map<std::string, Images>& visits) {
    const Path root = data_set_of(member).value_or(member.parent_path());
    const BidsIgnore ignore(root);
    std::error_code error;
    for (const Path& file : folder_entries(member.parent_path(), error)) {
      const auto name = parse_bids_name(file);
      if (name && !ignore.covers(file.lexically_relative(root)))
        visits[visit_of(*name)].emplace_back(file, *name);
    }
  }

  std::map<Path, std::map<std::string, Images>> folders_;
};

/// Entities that only one of them has count against a pair, and those in which they differ count more.
int distance_between(const BidsName& a, const BidsName& b) {
  int distance = 0;
  for (const auto& [one, other] : {std::pair{&a, &b}, std::pair{&b, &a}}) {
    for (const std::string& entity : one->entities) {
      const std::string counterpart = other->entity(entity.substr(0, entity.find('-')));
      distance += counterpart.empty() ? 1 : counterpart == entity ? 0 : 2;
    }
  }
  return distance;
}

void add_bids_channel(Scan& scan, const BidsName& own, const Siblings::Images& siblings, Contrast contrast) {
  std::multimap<int, Path> candidates;
  for (const auto& [file, name] : siblings) {
    const bool in_its_space = name.entity("space") == own.entity("space");
    if (is_wanted(name, contrast) && in_its_space && file != scan.image.path)
      candidates.emplace(distance_between(own, name), file);
  }
  if (candidates.empty()) return;
  const auto [nearest, end] = candidates.equal_range(candidates.begin()->first);
  scan.channels.push_back({.path = nearest->second, .contrast = contrast});
  if (std::next(nearest) == end) return;
  scan.warnings.push_back(std::string("The session has several ") + bids_suffix(contrast) + " images, and " +
                          in_quotes(nearest->second.filename()) + " was taken. A list can name another.");
}

}  // namespace

void add_channels(Cohort& cohort, const Search& search) {
  Siblings siblings;
  for (const Contrast contrast : search.with) {
    const auto has_it = [&](const Scan& scan) {
      return std::ranges::count(scan.channels, contrast, &Image::contrast) > 0;
    };
    const std::string suffix = bids_suffix(contrast);
    for (Scan& scan : cohort.scans) {
      const auto name = parse_bids_name(scan.image.path);
      if (name && !has_it(scan)) add_bids_channel(scan, *name, siblings.of(scan.image.path, *name), contrast);
      if (!has_it(scan))
        scan.warnings.push_back("There is no " + suffix + " image, so it is segmented without one.");
    }
    // One subject of many may well lack it.
    if (std::ranges::none_of(cohort.scans, has_it) && search.include.empty() && search.participants.empty()) {
      throw InputError("no_channel", "No scan has a " + suffix +
                                         " image in its BIDS session or DICOM study. " +
                                         "Other files need a list with a column '" +
                                         support::contrast_name(contrast) + "'.");
    }
  }
  for (Scan& scan : cohort.scans) {
    std::ranges::stable_sort(scan.channels, {}, [&](const Image& channel) {
      return std::ranges::find(search.with, channel.contrast);
    });
  }
}

}  // namespace mixel::study
