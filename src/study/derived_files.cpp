#include "study/derived_files.hpp"

#include <algorithm>

#include "mixel/io/read.hpp"
#include "study/bids.hpp"
#include "study/text.hpp"
#include "support/path_text.hpp"
#include "support/words.hpp"

namespace mixel::study {
namespace {

using support::is_among;

bool is_asked_for(const std::string& word, const std::vector<std::string>& include) {
  return std::ranges::any_of(
      include, [&](const std::string& pattern) { return support::has_part(pattern, {lower_case(word)}); });
}

/// Words that also name groups of subjects, such as "lesion", count only at the very end.
std::string telling_word(const std::string& stem) {
  std::vector<std::string> words = support::words_in(stem);
  if (words.empty()) return "";
  if (is_among(words.back(),
               {"lesion", "lesions", "wmh", "ventricles", "roi", "gt", "atlas", "bias", "thickness"}))
    return words.back();
  const auto is_detail = [](const std::string& word) {
    return word.find_first_not_of("0123456789") == std::string::npos || is_among(word, {"csf", "gm", "wm"});
  };
  while (words.size() > 1 && is_detail(words.back())) words.pop_back();
  for (const std::string& word : {words.back(), words.front()}) {
    if (word.ends_with("mask") ||
        is_among(word, {"truth", "groundtruth", "label", "labels", "seg", "segmentation", "dseg", "probseg",
                        "aseg", "aparc", "wmparc", "pve", "pveseg", "mixeltype", "fraction", "prob"})) {
      return word;
    }
  }
  return "";
}

void refuse_other_results(const Scan& scan, const Path& output) {
  const std::string ending = "_stats.json";
  const Path own = support::path_of(scan.name + ending).filename();
  std::error_code absent;
  std::filesystem::recursive_directory_iterator entry(output / support::path_of(scan.participant), absent);
  for (; !absent && entry != end(entry); entry.increment(absent)) {
    if (entry->path().filename() == own || !support::text_of(entry->path()).ends_with(ending)) continue;
    throw InputError("other_result",
                     in_quotes(entry->path()) +
                         " is the result of another of this participant's scans, and fMRIPrep "
                         "would mix the two. Choose another output folder.");
  }
}

}  // namespace

std::string why_no_scan(const Path& file, const std::vector<std::string>& include) {
  if (const auto bids = parse_bids_name(file)) {
    if (is_asked_for("space-", include) || is_asked_for("res-", include)) return "";
    for (const std::string key : {"space", "res"}) {
      const std::string entity = bids->entity(key);
      if (!entity.empty()) return "resampled by another tool, as '" + entity + "' says";
    }
    return "";
  }
  const std::string word =
      telling_word(support::text_of(io::strip_volume_suffix(file.filename()).value_or("")));
  return word.empty() || is_asked_for(word, include) ? "" : "a mask or a map, as '" + word + "' says";
}

void pass_over_processed_copies(Cohort& cohort, const std::vector<std::string>& include) {
  if (is_asked_for("desc-", include)) return;
  const auto rank = [](const BidsName& name) {
    const std::string description = name.entity("desc");
    return description.empty() ? 0 : description == "desc-preproc" ? 1 : 2;
  };
  std::map<std::string, std::pair<int, std::string>> best;
  for (const Scan& scan : cohort.scans) {
    const auto name = parse_bids_name(scan.image.path);
    if (!name) continue;
    const std::pair entry(rank(*name), scan.source);
    auto& known = best.try_emplace(derivative_prefix(*name), entry).first->second;
    known = std::min(known, entry);
  }
  std::erase_if(cohort.scans, [&](const Scan& scan) {
    const auto name = parse_bids_name(scan.image.path);
    if (!name) return false;
    const auto& [least, source] = best.at(derivative_prefix(*name));
    if (rank(*name) > least)
      cohort.passed_over.push_back({scan.source, "a processed copy of " + in_quotes(source)});
    return rank(*name) > least;
  });
}

void keep_one_scan_per_participant(Cohort& cohort, const Path& output) {
  const auto is_enhanced = [](const Scan& scan) {
    const auto name = parse_bids_name(scan.image.path);
    return name && !name->entity("ce").empty();
  };
  std::map<std::string, Scan> kept;
  for (const Scan& scan : cohort.scans) {
    Scan& best = kept.try_emplace(scan.participant, scan).first->second;
    if (is_enhanced(best) && !is_enhanced(scan)) best = scan;
  }
  std::erase_if(cohort.scans, [&](const Scan& scan) {
    const Scan& best = kept.at(scan.participant);
    if (scan.participant.empty() || scan.name == best.name) return false;
    cohort.passed_over.push_back(
        {scan.source, "fMRIPrep takes one T1 of a participant, which is " + in_quotes(best.source)});
    return true;
  });
  kept.erase("");
  for (const auto& [participant, scan] : kept) refuse_other_results(scan, output);
}

}  // namespace mixel::study
