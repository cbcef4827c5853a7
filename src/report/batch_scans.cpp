#include <algorithm>
#include <nlohmann/json.hpp>
#include <tuple>

#include "mixel/review.hpp"
#include "report/batch_note.hpp"
#include "support/json_file.hpp"
#include "support/path_text.hpp"

namespace mixel::io {
namespace {

void read_verdict(BatchScan& scan) {
  const auto statistics = support::read_json_file(std::filesystem::path(scan.prefix) += "_stats.json");
  if (!statistics.contains("quality") || statistics.at("quality").is_null()) return;
  const nlohmann::json& quality = statistics.at("quality");
  for (const Verdict verdict : {Verdict::pass, Verdict::check, Verdict::fail}) {
    if (quality.at("verdict") == verdict_name(verdict)) scan.verdict = verdict;
  }
  for (const nlohmann::json& reason : quality.at("reasons")) scan.reasons.push_back(reason.at("message"));
}

/// Unset for the record of a scan that has no statistics, and for that of a participant's change.
std::optional<BatchScan> scan_of_record(const std::filesystem::path& folder,
                                        const std::filesystem::path& record) {
  try {
    const auto stored = support::read_json_file(record);
    const auto bytes = stored.value("scan_bytes", std::vector<std::uint8_t>());
    const std::string name =
        bytes.empty() ? stored.at("scan").get<std::string>() : std::string(bytes.begin(), bytes.end());
    // A damaged record must not lead the user's work out of the folder.
    const std::filesystem::path place = support::path_of(name);
    if (place.has_root_path() || std::count(place.begin(), place.end(), "..") > 0) return std::nullopt;
    BatchScan scan{.folder = folder, .name = name, .prefix = folder / place};
    read_verdict(scan);
    return scan;
  } catch (const InputError&) {
    return std::nullopt;
  } catch (const nlohmann::json::exception&) {
    return std::nullopt;
  }
}

bool is_worse(const BatchScan& a, const BatchScan& b) {
  return std::tuple(b.verdict, b.reasons.size(), a.name) < std::tuple(a.verdict, a.reasons.size(), b.name);
}

}  // namespace

bool is_batch_folder(const std::filesystem::path& folder) {
  std::error_code absent;
  return is_directory(folder / batch_state_folder / "scans", absent);
}

std::vector<BatchScan> batch_scans(const std::filesystem::path& folder, const CancelToken& cancel) {
  std::vector<BatchScan> scans;
  report::PathFinder finder(folder);
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder / batch_state_folder / "scans", error);
       !error && entry != end(entry); entry.increment(error)) {
    cancel.throw_if_cancelled();
    std::optional<BatchScan> scan = scan_of_record(folder, entry->path());
    if (!scan) continue;
    report::find_inputs(*scan, finder);
    try {
      scan->review = read_review(scan->prefix);
    } catch (const InputError&) {
      scan->review = {};  // The user can decide again, which replaces the damaged file.
    }
    scans.push_back(std::move(*scan));
  }
  if (error) {
    throw InputError(
        "not_a_batch",
        support::in_quotes(folder) + " cannot be read as a batch's output folder: " + error.message() + '.');
  }
  std::ranges::sort(scans, is_worse);
  return scans;
}

}  // namespace mixel::io
