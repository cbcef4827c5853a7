#include <nlohmann/json.hpp>

#include "mixel/review.hpp"
#include "report/cohort_row.hpp"
#include "report/json.hpp"
#include "report/result_prefix.hpp"
#include "support/checksum.hpp"
#include "support/json_file.hpp"

namespace mixel::io {
namespace {

std::filesystem::path review_file(const std::filesystem::path& prefix) {
  return std::filesystem::path(prefix) += "_review.json";
}

/// Equal labels give equal files, so a decision outlasts a rerun that finds the same.
std::string labels_checksum(const std::filesystem::path& prefix) {
  constexpr std::size_t limit_mib = 1024;
  support::Checksum sum;
  for (const char* ending : {"_dseg.nii.gz", "_desc-aseg_dseg.nii.gz", "_label-L_mask.nii.gz"}) {
    const std::filesystem::path file = std::filesystem::path(prefix) += ending;
    if (std::error_code absent; !is_regular_file(file, absent)) continue;
    const std::string bytes = support::read_text_file(file, limit_mib);
    sum.add(bytes.data(), bytes.size());
  }
  return sum.text();
}

}  // namespace

std::string review_text(const Review& review) {
  if (review.decision == Decision::none) return "n/a";
  return std::string(review.is_current ? "" : "outdated-") +
         (review.decision == Decision::accept ? "accept" : "reject");
}

Review read_review(const std::filesystem::path& prefix) {
  const std::filesystem::path own = report::prefix_of_result(prefix);
  const std::filesystem::path file = review_file(own);
  if (std::error_code absent; !exists(file, absent)) return {};
  const auto stored = support::read_json_file(file, support::short_file_limit_mib);
  for (const Decision decision : {Decision::accept, Decision::reject}) {
    if (stored.contains("decision") && stored.at("decision") == review_text({decision}))
      return {decision, stored.contains("labels") && stored.at("labels") == labels_checksum(own)};
  }
  throw InputError("bad_review", support::in_quotes(file) + " is damaged: it holds no decision.");
}

Review record_decision(const BatchScan& scan, Decision decision) {
  const std::filesystem::path file = review_file(scan.prefix);
  OutputSet files({file}, {.overwrite = true});
  if (decision == Decision::none) {
    files.leave_out(file);
  } else {
    files.write_text(file, report::json_text({{"format", 1},
                                              {"decision", review_text({decision})},
                                              {"labels", labels_checksum(scan.prefix)}}));
  }
  files.commit();
  return refresh_review(scan);
}

Review refresh_review(const BatchScan& scan) {
  const Review review = read_review(scan.prefix);
  report::update_row(scan, review);
  return review;
}

}  // namespace mixel::io
