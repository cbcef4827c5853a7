#include "study/dicom_studies.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <set>
#include <tuple>

#include "study/folder_walk.hpp"
#include "study/text.hpp"
#include "support/path_text.hpp"
#include "support/words.hpp"
#include "support/workers.hpp"

namespace mixel::study {
namespace {

using Study = std::vector<io::Series>;

Path common_folder(Path a, const Path& b) {
  while (a != b && !lies_below(b, a) && a.has_relative_path()) a = a.parent_path();
  return a;
}

/// The first folder that holds it whole, or else the one above all its parts.
Path home_of(const io::Series& series) {
  if (!series.whole_in.empty()) return series.whole_in.front();
  Path home = support::path_of(series.files.front()).parent_path();
  for (const Path& file : support::paths_of(series.files)) home = common_folder(home, file.parent_path());
  return home;
}

std::string title_of(const io::Series& series) {
  return fmt::format("series {}, {}", series.number, series.description);
}

bool is_fit(const io::Series& series) { return series.objection.empty(); }

/// Null, and the scan's problem, if there is no one such series.
std::shared_ptr<const io::Series> chosen_series(Scan& scan, const Study& study,
                                                const io::SeriesChoice& choice, Contrast contrast) {
  try {
    return std::make_shared<const io::Series>(study[io::choose_series(study, choice, contrast)]);
  } catch (const InputError& error) {
    if (!scan.problem)
      scan.problem.emplace(error.code(), std::string("cannot read the study: ") + error.what());
    return nullptr;
  }
}

/// Whether there is anything to segment or to choose from. A lone localiser is none, even as entry 1.
bool offers_a_scan(const Study& study, const io::SeriesChoice& choice) {
  if (std::ranges::any_of(study, is_fit)) return true;
  Scan trial;
  const bool by_tag = choice.number || choice.name;
  const bool by_place = choice.index && study.size() > 1;
  return (by_tag || by_place) && chosen_series(trial, study, choice, Contrast::t1);
}

void choose_images(Scan& scan, const Study& study, const Search& search) {
  scan.image.series = chosen_series(scan, study, search.series, search.contrast);
  // A list's own date comes first, since an anonymiser may have changed the tags.
  if (study.front().day && !scan.day) scan.day = *study.front().day;
  if (!scan.image.series) return;
  for (const Contrast contrast : search.with) {
    if (std::ranges::count(scan.channels, contrast, &Image::contrast) > 0) continue;
    Study candidates = study;
    std::erase_if(candidates, [&](const io::Series& series) {
      return !is_fit(series) || series.contrast != contrast || series.stack == scan.image.series->stack;
    });
    if (candidates.empty()) continue;
    if (const auto series = chosen_series(scan, candidates, {}, contrast))
      scan.channels.push_back({home_of(*series), series, contrast});
  }
}

/// Why a series of the scan's study is not among its images; empty if it is, or if the choice is still open.
std::string why_not_taken(const io::Series& series, const Scan& scan, const std::string& reason) {
  const auto is_it = [&](const Image& image) { return image.series && image.series->stack == series.stack; };
  if (is_it(scan.image) || std::ranges::any_of(scan.channels, is_it)) return "";
  if (!is_fit(series)) return series.objection;
  return scan.image.series ? "the study's scan is " + title_of(*scan.image.series) + ", and this is " + reason
                           : "";
}

template <class Place>
void note_passed_over(Cohort& cohort, const Study& study, const Scan& scan, const Search& search,
                      const Place& place_of) {
  const std::vector<std::string> reasons = io::reasons_against(study, search.series, search.contrast);
  for (const io::Series& series : study) {
    const std::string reason = why_not_taken(series, scan, reasons[&series - study.data()]);
    const std::string home = place_of(home_of(series));
    if (!reason.empty()) cohort.passed_over.push_back({home + ": " + title_of(series), reason});
    for (std::size_t i = 1; reason.empty() && i < series.whole_in.size(); ++i) {
      const std::string copy = place_of(series.whole_in[i]);
      if (copy == home) continue;
      cohort.passed_over.push_back({copy + ": " + title_of(series), "a copy of " + in_quotes(home)});
      cohort.warnings.push_back(in_quotes(copy) + " holds the same series as " + in_quotes(home) +
                                ", which counts once.");
    }
  }
}

std::vector<Study> studies_of(std::vector<io::Series> list) {
  std::map<std::tuple<std::uint64_t, std::uint64_t, Path>, Study> by_key;
  for (io::Series& series : list) {
    Study& study = by_key[{series.patient, series.study, series.study == 0 ? home_of(series) : Path()}];
    series.index = study.size() + 1;
    study.push_back(std::move(series));
  }
  std::vector<Study> studies;
  studies.reserve(by_key.size());
  for (auto& [key, study] : by_key) studies.push_back(std::move(study));
  return studies;
}

/// A patient goes by the topmost folder that holds all their scans and nobody else's, or else by their first
/// scan. Several studies are sessions in the order of their dates.
void name_patients(std::vector<Scan>& scans, const std::vector<std::uint64_t>& patient_of) {
  std::map<std::uint64_t, std::vector<Scan*>> patients;
  std::map<Path, std::size_t> scans_below;
  for (Scan& scan : scans) {
    for (Path folder = support::path_of(scan.name); folder.has_relative_path(); folder = folder.parent_path())
      ++scans_below[folder];
    if (const std::uint64_t patient = patient_of[&scan - scans.data()]) patients[patient].push_back(&scan);
  }
  for (auto& [patient, own] : patients) {
    std::ranges::sort(own, {}, [](const Scan* scan) { return std::tie(scan->day, scan->name); });
    Path folder = support::path_of(own.front()->name);
    for (const Scan* scan : own) folder = common_folder(folder, support::path_of(scan->name));
    std::string label = own.front()->name;
    for (; folder.has_relative_path() && scans_below[folder] == own.size(); folder = folder.parent_path())
      label = support::generic_text_of(folder);
    for (std::size_t i = 0; i < own.size(); ++i) {
      own[i]->participant = label;
      if (own.size() > 1) own[i]->session = "ses-" + std::to_string(i + 1);
    }
  }
}

class DicomTree {
 public:
  DicomTree(Cohort& cohort, const Path& root, const Search& search)
      : cohort_(cohort), root_(root), search_(search) {}

  void add_study(const Study& study) {
    Scan scan{.image = {home_of(study.front())}};
    for (const io::Series& series : study) {
      scan.image.path = common_folder(scan.image.path, home_of(series));
      for (const Path& file : support::paths_of(series.files)) {
        for (Path up = file.parent_path();
             up.has_relative_path() && used_folders_.insert(place_of(up)).second;)
          up = up.parent_path();
      }
    }
    if (offers_a_scan(study, search_.series)) {
      choose_images(scan, study, search_);
      if (scan.image.series) scan.image.path = home_of(*scan.image.series);
      add_scan(scan, study.front().study != 0 ? study.front().study : study.front().stack,
               study.front().patient);
    } else {
      cohort_.warnings.push_back("The study in " + in_quotes(place_of(scan.image.path)) +
                                 " has no anatomical MR series.");
    }
    note_passed_over(cohort_, study, scan, search_, [&](const Path& folder) { return place_of(folder); });
  }

  /// A folder of nothing but damaged DICOM is a scan that fails.
  void add_damaged(const std::vector<Path>& files) {
    for (const Path& file : files) {
      const Path folder = file.parent_path();
      const bool is_dicom =
          support::is_among(lower_case(support::text_of(file.extension())), {".dcm", ".ima"}) ||
          has_dicom_preamble(file);
      if (is_dicom && used_folders_.insert(place_of(folder)).second) {
        const std::string cause =
            "the DICOM file " + in_quotes(file) + " is damaged or cannot be opened. Copy or export it again";
        add_scan({.image = {folder}, .problem = InputError("damaged_file", cause)}, 0, 0);
      } else {
        cohort_.passed_over.push_back({place_of(file), "damaged or unreadable"});
      }
    }
  }

  void finish() && {
    std::map<std::string, int> uses;
    for (const Scan& scan : scans_) ++uses[scan.name];
    for (std::size_t i = 0; i < scans_.size(); ++i) {
      if (uses[scans_[i].name] == 1) continue;
      const std::string tag = fmt::format("{:08x}", studies_[i] >> 32);
      scans_[i].name += '-' + tag;
      scans_[i].source += " (study " + tag + ')';
    }
    name_patients(scans_, patients_);
    std::ranges::move(scans_, std::back_inserter(cohort_.scans));
  }

 private:
  std::string place_of(const Path& path) const {
    return support::generic_text_of(path.lexically_relative(root_));
  }

  static bool has_dicom_preamble(const Path& file) {
    std::string start(132, '\0');
    std::ifstream(file, std::ios::binary).read(start.data(), std::ssize(start));
    return start.ends_with("DICM");
  }

  void add_scan(Scan scan, std::uint64_t study, std::uint64_t patient) {
    scan.source = place_of(scan.image.path);
    scan.name = scan.source == "." ? "dicom" : scan.source;
    scans_.push_back(std::move(scan));
    studies_.push_back(study);
    patients_.push_back(patient);
  }

  Cohort& cohort_;
  const Path& root_;
  const Search& search_;
  std::vector<Scan> scans_;
  /// Of each scan.
  std::vector<std::uint64_t> studies_;
  std::vector<std::uint64_t> patients_;
  /// Those with a series in or below them.
  std::set<std::string> used_folders_;
};

/// Empty for a file, and for a folder that cannot be read, whose reading will say why.
Study listed_study(const Path& path, const CancelToken& cancel) {
  try {
    return is_folder(path) ? io::list_series(path, cancel) : Study();
  } catch (const InputError&) {
    return {};
  }
}

}  // namespace

void add_dicom_studies(Cohort& cohort, const Path& root, std::vector<std::string> files,
                       const Search& search) {
  std::ranges::sort(files);
  io::SeriesSurvey survey = io::survey_series(files, search.threads, search.cancel);
  files = {};
  DicomTree tree(cohort, root, search);
  for (const Study& study : studies_of(std::move(survey.series))) tree.add_study(study);
  tree.add_damaged(survey.unreadable);
  std::move(tree).finish();
}

void choose_listed_series(Cohort& cohort, const Search& search) {
  std::vector<Cohort> outcomes(cohort.scans.size());
  support::parallel_for(outcomes.size(), search.threads, [&](std::size_t i) {
    Scan& scan = cohort.scans[i];
    for (Image& channel : scan.channels) {
      const Study study = listed_study(channel.path, search.cancel);
      if (!study.empty()) channel.series = chosen_series(scan, study, {}, channel.contrast);
    }
    const Study study = listed_study(scan.image.path, search.cancel);
    const bool is_scan = study.empty() || offers_a_scan(study, search.series);
    if (is_scan && !study.empty()) choose_images(scan, study, search);
    if (!is_scan) outcomes[i].warnings.push_back(in_quotes(scan.source) + " has no anatomical MR series.");
    note_passed_over(outcomes[i], study, scan, search, [&](const Path&) { return scan.source; });
    if (is_scan) outcomes[i].scans.push_back(std::move(scan));
  });
  cohort.scans.clear();
  for (Cohort& outcome : outcomes) {
    std::ranges::move(outcome.scans, std::back_inserter(cohort.scans));
    std::ranges::move(outcome.warnings, std::back_inserter(cohort.warnings));
    std::ranges::move(outcome.passed_over, std::back_inserter(cohort.passed_over));
  }
}

}  // namespace mixel::study
