#include "study/folder_walk.hpp"

#include <algorithm>
#include <array>
#include <string_view>

#include "mixel/io/read.hpp"
#include "study/bids.hpp"
#include "study/bids_ignore.hpp"
#include "study/derived_files.hpp"
#include "study/dicom_studies.hpp"
#include "study/ledger.hpp"
#include "study/text.hpp"
#include "support/path_text.hpp"

namespace mixel::study {
namespace {

bool is_named(const Path& path, std::string_view start) {
  return support::text_of(path.filename()).starts_with(start);
}

/// Whether `mixel segment` wrote it.
bool is_output(const std::string& stem) {
  return std::ranges::any_of(std::array{"_desc-", "_label-", "_space-", "_from-", "_dseg"},
                             [&](const char* part) {
                               const std::size_t start = stem.rfind(part);
                               return start != std::string::npos &&
                                      is_present(support::path_of(stem.substr(0, start) + "_stats.json"));
                             });
}

/// The voxels of a pair, for which its header stands.
bool is_second_half(const Path& file, const std::string& stem) {
  std::string suffix = support::text_of(file).substr(stem.size());
  if (!lower_case(suffix).starts_with(".img")) return false;
  return is_present(support::path_of(stem + suffix.replace(1, 3, suffix[1] == 'I' ? "HDR" : "hdr")));
}

class Walk {
 public:
  Walk(Path root, const Search& search) : root_(std::move(root)), search_(search) {}

  Cohort run() && {
    visit(root_);
    for (const auto& [visit, has_image] : has_image_by_visit_) {
      if (!has_image) pass_over_visit(visit);
    }
    add_dicom_studies(cohort_, root_, std::move(other_files_), search_);
    pass_over_processed_copies(cohort_, search_.include);
    if (dangling_links_ > 0) {
      cohort_.warnings.push_back("Left out " + count_of(dangling_links_, "file") +
                                 " that git-annex has not fetched. Run 'datalad get' on them.");
    }
    const std::string cause = "There is no scan in " + in_quotes(root_) + ". ";
    if (passed_over_other_contrasts_) {
      refuse_empty(cohort_, "no_scan_of_contrast",
                   cause + "Its images are named as in BIDS, and none is a " + wanted_suffix() +
                       " in an anat folder.");
    }
    refuse_empty(cohort_, "no_scan",
                 cause + (dangling_links_ > 0
                              ? cohort_.warnings.back()
                              : "Give a BIDS data set, a folder of volume files or DICOM, or a list."));
    return std::move(cohort_);
  }

 private:
  std::string wanted_suffix() const { return bids_suffix(search_.contrast); }
  std::string place_of(const Path& path) const {
    return support::generic_text_of(path.lexically_relative(root_));
  }

  std::vector<Path> entries(const Path& folder) {
    search_.cancel.throw_if_cancelled();
    std::error_code error;
    std::vector<Path> found = folder_entries(folder, error);
    if (error && folder == root_)
      throw InputError("cannot_read", "Cannot list " + in_quotes(root_) + ": " + error.message());
    if (error) cohort_.warnings.push_back("Left out " + in_quotes(place_of(folder)) + ": " + error.message());
    return found;
  }

  bool is_ignored(const Path& path) const {
    return std::ranges::any_of(search_.ignored, [&](const Path& other) { return is_same_file(path, other); });
  }

  void add(const Path& path) {
    const std::string place = place_of(path);
    if (const std::string reason = why_no_scan(path, search_.include); reason.empty()) {
      cohort_.scans.push_back({{path}, place, place});
    } else {
      cohort_.passed_over.push_back({place, reason});
    }
  }

  bool has_anatomy_folder(const Path& subject) {
    return is_folder(subject / "anat") || std::ranges::any_of(entries(subject), [](const Path& entry) {
             return is_named(entry, "ses-") && is_folder(entry / "anat");
           });
  }

  bool is_left_out(const Path& path, const Path& data_set, const BidsIgnore& ignore) {
    if (!ignore.covers(path.lexically_relative(data_set), is_folder(path))) return false;
    cohort_.passed_over.push_back({place_of(path), "listed in .bidsignore"});
    return true;
  }

  void visit_subject(const Path& subject, const BidsIgnore& ignore) {
    const std::vector<std::string>& chosen = search_.participants;
    if (!chosen.empty() && std::ranges::count(chosen, support::text_of(subject.filename()).substr(4)) == 0)
      return;
    if (is_left_out(subject, subject.parent_path(), ignore)) return;
    const std::size_t before = cohort_.scans.size();
    std::vector<Path> visits = entries(subject);
    std::erase_if(visits, [](const Path& entry) { return !is_named(entry, "ses-") || !is_folder(entry); });
    if (visits.empty() || is_folder(subject / "anat")) visits.insert(visits.begin(), subject);
    for (const Path& visit : visits) visit_session(visit, subject.parent_path(), ignore);
    if (cohort_.scans.size() == before)
      cohort_.warnings.push_back(place_of(subject) + " has no " + wanted_suffix() + " image.");
  }

  /// `visit` is a session's folder, or that of a subject without sessions.
  void visit_session(const Path& visit, const Path& data_set, const BidsIgnore& ignore) {
    bool has_image = false;
    for (const Path& file : is_folder(visit / "anat") ? entries(visit / "anat") : std::vector<Path>()) {
      const auto name = parse_bids_name(file);
      if (!name || !is_wanted(*name, search_.contrast)) continue;
      has_image = true;
      if (!is_left_out(file, data_set, ignore)) add(file);
    }
    if (!has_image) pass_over_visit(place_of(visit));
  }

  void pass_over_visit(const std::string& visit) {
    passed_over_other_contrasts_ = true;
    cohort_.passed_over.push_back({visit, "a visit with no " + wanted_suffix() + " image"});
  }

  /// Visits the subjects, and nothing else, if these are the entries of a BIDS data set.
  bool visit_as_bids(const Path& folder, std::vector<Path> subjects) {
    std::erase_if(subjects, [](const Path& entry) { return !is_named(entry, "sub-") || !is_folder(entry); });
    const bool described = is_present(folder / "dataset_description.json");
    if (!std::ranges::any_of(subjects,
                             [&](const Path& subject) { return described || has_anatomy_folder(subject); })) {
      return false;
    }
    for (const std::string& label : search_.participants) {
      if (folder == root_ && !is_folder(folder / support::path_of("sub-" + label)))
        throw InputError("no_such_scan", in_quotes(root_) + " has no participant '" + label + "'.");
    }
    const BidsIgnore ignore(folder);
    for (const Path& subject : subjects) visit_subject(subject, ignore);
    return true;
  }

  void visit_volume(const Path& file, const std::string& stem) {
    if (is_output(stem) || is_second_half(file, stem) || is_ignored(file)) return;
    const auto name = parse_bids_name(file);
    const bool is_scan = !name || is_wanted(*name, search_.contrast);
    if (is_scan) add(file);
    if (!name) return;
    const std::string session = name->entity("ses");
    has_image_by_visit_[name->entity("sub") + (session.empty() ? "" : '/' + session)] |= is_scan;
  }

  bool is_worth_entering(const Path& folder) const {
    const auto leads_back = [&](const Path& ancestor) { return is_same_file(folder, ancestor); };
    return folder.filename() != "__MACOSX" && !is_ignored(folder) && !is_present(folder / ledger_folder) &&
           std::ranges::none_of(ancestors_, leads_back);
  }

  void visit(const Path& folder) {
    const std::vector<Path> found = entries(folder);
    if (visit_as_bids(folder, found)) return;
    ancestors_.push_back(folder);
    for (const Path& entry : found) {
      if (is_folder(entry)) {
        if (is_worth_entering(entry)) visit(entry);
      } else if (const auto stem = io::strip_volume_suffix(entry)) {
        visit_volume(entry, support::text_of(*stem));
      } else if (std::error_code error; is_regular_file(entry, error)) {
        other_files_.push_back(support::text_of(entry));
      } else if (support::generic_text_of(read_symlink(entry, error)).find("/annex/objects/") !=
                 std::string::npos) {
        ++dangling_links_;
      }
    }
    ancestors_.pop_back();
  }

  Path root_;
  const Search& search_;
  Cohort cohort_;
  std::vector<Path> ancestors_;
  /// Any of them may be DICOM.
  std::vector<std::string> other_files_;
  /// For files with BIDS names that lie in no data set.
  std::map<std::string, bool> has_image_by_visit_;
  std::size_t dangling_links_ = 0;
  bool passed_over_other_contrasts_ = false;
};

}  // namespace

Cohort walk_folder(const Path& root, const Search& search) { return Walk(root, search).run(); }

std::vector<Path> folder_entries(const Path& folder, std::error_code& error) {
  std::vector<Path> found;
  for (std::filesystem::directory_iterator entry(folder, error); !error && entry != end(entry);
       entry.increment(error)) {
    if (!is_named(entry->path(), ".")) found.push_back(entry->path());
  }
  std::ranges::sort(found);
  return found;
}

void refuse_empty(const Cohort& cohort, const char* code, const std::string& cause) {
  if (!cohort.scans.empty()) return;
  constexpr std::size_t most_shown = 10;
  std::string message = cause + (cohort.passed_over.empty() ? "" : " Passed over:");
  for (std::size_t i = 0; i < std::min(most_shown, cohort.passed_over.size()); ++i)
    message += "\n  " + cohort.passed_over[i].source + ": " + cohort.passed_over[i].reason;
  throw InputError(code, message);
}

bool lies_below(const Path& path, const Path& folder) {
  const auto [in_folder, in_path] = std::ranges::mismatch(folder, path);
  return in_folder == folder.end() && in_path != path.end();
}

bool is_listed(const Path& path) {
  std::error_code unreachable;
  return exists(symlink_status(path, unreachable));
}

bool is_folder(const Path& path) {
  std::error_code unreachable;
  return is_directory(path, unreachable);
}

bool is_present(const Path& path) {
  std::error_code unreachable;
  return exists(path, unreachable);
}

bool is_same_file(const Path& a, const Path& b) {
  std::error_code unreachable;
  return equivalent(a, b, unreachable);
}

}  // namespace mixel::study
