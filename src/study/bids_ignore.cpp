#include "study/bids_ignore.hpp"

#include <span>

#include "study/text.hpp"
#include "support/glob.hpp"
#include "support/path_text.hpp"

namespace mixel::study {
namespace {

using Parts = std::span<const std::string>;

std::vector<std::string> parts_of(const std::filesystem::path& path) {
  std::vector<std::string> parts;
  for (const auto& part : path.relative_path()) {
    if (!part.empty()) parts.push_back(support::text_of(part));
  }
  return parts;
}

bool matches_parts(Parts pattern, Parts path) {
  if (pattern.empty() || path.empty()) return pattern.empty() && path.empty();
  if (pattern.front() != "**")
    return support::matches_glob(pattern.front(), path.front()) &&
           matches_parts(pattern.subspan(1), path.subspan(1));
  return pattern.size() == 1 || matches_parts(pattern.subspan(1), path) ||
         matches_parts(pattern, path.subspan(1));
}

}  // namespace

BidsIgnore::BidsIgnore(const std::filesystem::path& data_set) {
  for (const std::string& whole : lines_of(file_text(data_set / ".bidsignore"))) {
    std::string_view line = trimmed(whole);
    if (line.empty() || line.starts_with('#')) continue;
    Rule rule{.negated = line.starts_with('!'), .folders_only = line.ends_with('/')};
    line.remove_prefix(rule.negated ? 1 : 0);
    const bool is_anchored = line.find('/') < line.size() - 1;
    rule.parts = parts_of(support::path_of((is_anchored ? "" : "**/") + std::string(line)));
    rules_.push_back(std::move(rule));
  }
}

bool BidsIgnore::covers(const std::filesystem::path& place, bool is_folder) const {
  const std::vector<std::string> parts = parts_of(place);
  for (std::size_t depth = 1; depth <= parts.size(); ++depth) {
    bool ignored = false;
    for (const Rule& rule : rules_) {
      const bool applies = !rule.folders_only || is_folder || depth < parts.size();
      if (applies && matches_parts(rule.parts, Parts(parts).first(depth))) ignored = !rule.negated;
    }
    if (ignored) return true;
  }
  return false;
}

}  // namespace mixel::study
