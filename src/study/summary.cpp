#include "study/summary.hpp"

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "mixel/version.hpp"
#include "study/bids.hpp"
#include "study/folder_walk.hpp"
#include "study/text.hpp"

namespace mixel::study {
namespace {

using Description = nlohmann::ordered_json;

constexpr const char* description_name = "dataset_description.json";
constexpr std::array summary_names{"volumes.tsv", "volumes.json", "index.html"};

Description read_description(const Path& output) {
  return Description::parse(file_text(output / description_name), nullptr, false);
}

bool is_by_mixel(const Description& description) {
  const Description::json_pointer maker("/GeneratedBy/0/Name");
  return description.is_object() && description.contains(maker) && description.at(maker) == "mixel";
}

/// Keeps what the user has added, such as authors.
std::string updated_description(const Path& output) {
  Description description = read_description(output);
  if (!is_by_mixel(description)) {
    description = {
        {"Name", "mixel tissue segmentation"}, {"BIDSVersion", "1.9.0"}, {"DatasetType", "derivative"}};
  }
  description["GeneratedBy"][0]["Name"] = "mixel";
  description["GeneratedBy"][0]["Version"] = version();
  return description.dump(2) + '\n';
}

/// Keeps the user's lines.
std::string updated_bidsignore(const Path& output) {
  std::string text = file_text(output / ".bidsignore");
  if (!text.empty() && !text.ends_with('\n')) text += '\n';
  std::vector<std::string> patterns{"*_stats.json", "*_report.html"};
  patterns.insert(patterns.end(), summary_names.begin(), summary_names.end());
  for (const std::string& pattern : patterns) {
    if (('\n' + text).find('\n' + pattern + '\n') == std::string::npos) text += pattern + '\n';
  }
  return text;
}

io::CohortScan state_of(const Scan& scan, const Recipe& recipe, const Ledger& ledger) {
  const auto record = ledger.read(scan);
  if (!record) return {};
  const std::string stamp = recipe.stamp(scan);
  if (record->stamp != stamp)
    return {.error = "It was last run with other options, inputs or another mixel."};
  io::CohortScan state = record->outcome;
  if (state.status != io::CohortScan::Status::done) return state;
  if (!ledger.is_current(scan, *record, stamp, recipe.endings()))
    return {.error = "An output is missing or changed."};
  if (const std::string report = "_report.html"; is_present(ledger.output_file(scan, report))) {
    state.report = scan.name + report;
  }
  return state;
}

}  // namespace

void refuse_foreign_folder(const Path& output, bool force) {
  // The ledger is looked for last: another shard makes it before any of these files.
  if (is_present(output / description_name) && !is_by_mixel(read_description(output)) &&
      !is_present(output / ledger_folder)) {
    throw InputError("foreign_data_set",
                     in_quotes(output) +
                         " is another BIDS data set. Choose a folder for mixel alone, such as " +
                         in_quotes(output / "derivatives" / "mixel") + '.');
  }
  for (const char* name : summary_names) {
    if (force || !is_present(output / name) || is_present(output / ledger_folder)) continue;
    throw InputError("foreign_file", in_quotes(output / name) + " exists, and no batch made it.");
  }
}

bool is_settled(const Cohort& cohort, const Recipe& recipe, const Ledger& ledger) {
  // From the end, where a shard that is still at work has scans to do.
  return std::none_of(cohort.scans.rbegin(), cohort.scans.rend(), [&](const Scan& scan) {
    return state_of(scan, recipe, ledger).status == io::CohortScan::Status::pending;
  });
}

io::CohortSummary summarise(const Cohort& cohort, const Recipe& recipe, const Ledger& ledger,
                            const CancelToken& cancel) {
  io::CohortSummary summary{.classes = recipe.pipeline.model.classes, .warnings = cohort.warnings};
  for (const Scan& scan : cohort.scans) {
    cancel.throw_if_cancelled();
    io::CohortScan& row = summary.scans.emplace_back(state_of(scan, recipe, ledger));
    row.name = scan.name;
    row.source = scan.source;
    if (const auto bids = parse_bids_name(scan.path)) {
      row.participant = bids->entity("sub");
      row.session = bids->entity("ses");
    }
  }
  return summary;
}

void write_summary(const io::CohortSummary& summary, const Recipe& recipe, const Ledger& ledger) {
  const Path& output = ledger.output();
  const WorkFolder work(output, "");
  work.deliver_text(updated_description(output), output / description_name);
  work.deliver_text(updated_bidsignore(output), output / ".bidsignore");
  // BIDS requires this of the corrected images and the fields, which all inherit it from here.
  const Path sidecar = output / (bids_suffix(recipe.named_contrast()) + std::string(".json"));
  if ((recipe.save.corrected || recipe.save.bias) && !is_present(sidecar)) {
    work.deliver_text(Description{{"SkullStripped", true}}.dump(2) + '\n', sidecar);
  }
  const io::CohortFiles files = io::cohort_files(summary);
  work.deliver_text(files.columns_json, output / "volumes.json");
  work.deliver_text(files.table_tsv, output / "volumes.tsv");
  work.deliver_text(files.page_html, output / "index.html");
}

}  // namespace mixel::study
