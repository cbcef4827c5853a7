#include "study/folder_walk.hpp"

#include <algorithm>
#include <array>
#include <fstream>
#include <string_view>

#include "mixel/io/read.hpp"
#include "study/bids.hpp"
#include "study/ledger.hpp"
#include "study/text.hpp"

namespace mixel::study {
namespace {

bool is_named(const Path& path, std::string_view start) {
  return path.filename().string().starts_with(start);
}

bool is_dicom_image(const Path& file) {
  if (std::error_code error; !is_regular_file(file, error) || file.filename() == "DICOMDIR") return false;
  const std::string extension = lower_case(file.extension().string());
  if (extension == ".dcm" || extension == ".ima") return true;
  std::array<char, 132> start{};
  if (!std::ifstream(file, std::ios::binary).read(start.data(), start.size())) return false;
  // Old files have no preamble, and begin with an early element of group 8.
  return std::string_view(&start[128], 4) == "DICM" || (start[0] == 8 && start[1] == 0 && start[3] == 0);
}

/// A label map, a mask, or anything else that `mixel segment` wrote.
bool is_derived(const std::string& stem) {
  if (stem.ends_with("_dseg") || stem.ends_with("_probseg") || stem.ends_with("_mask")) return true;
  const std::size_t description = stem.rfind("_desc-");
  return description != std::string::npos && is_present(stem.substr(0, description) + "_stats.json");
}

/// The voxels of a pair, for which its header stands.
bool is_second_half(const Path& file, const std::string& stem) {
  std::string suffix = file.string().substr(stem.size());
  if (!lower_case(suffix).starts_with(".img")) return false;
  return is_present(stem + suffix.replace(1, 3, suffix[1] == 'I' ? "HDR" : "hdr"));
}

class Walk {
 public:
  Walk(Path root, const Search& search) : root_(std::move(root)), search_(search) {}

  Cohort run() && {
    visit(root_);
    if (!cohort_.scans.empty()) return std::move(cohort_);
    const std::string cause = "There is no scan in " + in_quotes(root_) + ". ";
    if (passed_over_other_contrasts_) {
      throw InputError("no_scan_of_contrast", cause + "Its images are named as in BIDS, and none is a " +
                                                  wanted_suffix() + " in an anat folder.");
    }
    throw InputError("no_scan",
                     cause + "Give a BIDS data set, a folder of volume files or DICOM folders, or a list.");
  }

 private:
  std::string wanted_suffix() const { return bids_suffix(search_.contrast); }
  std::string place_of(const Path& path) const { return path.lexically_relative(root_).generic_string(); }

  /// Sorted, and without hidden ones.
  std::vector<Path> entries(const Path& folder) {
    search_.cancel.throw_if_cancelled();
    std::vector<Path> found;
    std::error_code error;
    for (std::filesystem::directory_iterator entry(folder, error); !error && entry != end(entry);
         entry.increment(error)) {
      if (!is_named(entry->path(), ".")) found.push_back(entry->path());
    }
    if (error && folder == root_)
      throw InputError("cannot_read", "Cannot list " + in_quotes(root_) + ": " + error.message());
    if (error) cohort_.warnings.push_back("Left out " + in_quotes(place_of(folder)) + ": " + error.message());
    std::ranges::sort(found);
    return found;
  }

  bool is_ignored(const Path& path) const {
    return std::ranges::any_of(search_.ignored, [&](const Path& other) { return is_same_file(path, other); });
  }

  void add(const Path& path) {
    const std::string place = place_of(path);
    cohort_.scans.push_back({path, place, place == "." ? "dicom" : place});
  }

  std::vector<Path> anatomy_folders(const Path& subject) {
    std::vector<Path> folders;
    for (const Path& entry : entries(subject)) {
      const Path anatomy = is_named(entry, "ses-") ? entry / "anat" : entry;
      if (anatomy.filename() == "anat" && is_folder(anatomy)) folders.push_back(anatomy);
    }
    return folders;
  }

  void visit_subject(const Path& subject) {
    const std::size_t before = cohort_.scans.size();
    for (const Path& folder : anatomy_folders(subject)) {
      for (const Path& file : entries(folder)) {
        if (const auto name = parse_bids_name(file); name && is_wanted(*name, search_.contrast)) add(file);
      }
    }
    if (cohort_.scans.size() > before) return;
    passed_over_other_contrasts_ = true;
    cohort_.warnings.push_back(place_of(subject) + " has no " + wanted_suffix() + " image.");
  }

  /// Visits the subjects, and nothing else, if these are the entries of a BIDS data set.
  bool visit_as_bids(const Path& folder, std::vector<Path> subjects) {
    std::erase_if(subjects, [](const Path& entry) { return !is_named(entry, "sub-") || !is_folder(entry); });
    const bool described = is_present(folder / "dataset_description.json");
    if (!std::ranges::any_of(
            subjects, [&](const Path& subject) { return described || !anatomy_folders(subject).empty(); })) {
      return false;
    }
    for (const Path& subject : subjects) visit_subject(subject);
    return true;
  }

  void visit_volume(const Path& file, const std::string& stem) {
    if (is_derived(stem) || is_second_half(file, stem) || is_ignored(file)) return;
    if (const auto name = parse_bids_name(file); name && !is_wanted(*name, search_.contrast)) {
      passed_over_other_contrasts_ = true;
    } else {
      add(file);
    }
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
    bool has_dicom = false;
    for (const Path& entry : found) {
      if (is_folder(entry)) {
        if (is_worth_entering(entry)) visit(entry);
      } else if (const auto stem = io::strip_volume_suffix(entry)) {
        visit_volume(entry, stem->string());
      } else {
        has_dicom = has_dicom || is_dicom_image(entry);
      }
    }
    ancestors_.pop_back();
    if (has_dicom) add(folder);
  }

  Path root_;
  const Search& search_;
  Cohort cohort_;
  std::vector<Path> ancestors_;
  bool passed_over_other_contrasts_ = false;
};

}  // namespace

Cohort walk_folder(const Path& root, const Search& search) { return Walk(root, search).run(); }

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
