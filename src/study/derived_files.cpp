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
  if (is_among(words.back(), {"lesion", "lesions", "wmh", "ventricles", "roi", "gt", "atlas", "bias"}))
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

}  // namespace mixel::study
