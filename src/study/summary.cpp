#include "study/summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "mixel/io/bids.hpp"
#include "mixel/version.hpp"
#include "study/bids.hpp"
#include "study/folder_walk.hpp"
#include "study/participants.hpp"
#include "study/shown_paths.hpp"
#include "study/stored_statistics.hpp"
#include "study/text.hpp"
#include "study/visits.hpp"
#include "support/json_file.hpp"

namespace mixel::study {
namespace {

using Description = nlohmann::ordered_json;

constexpr const char* description_name = "dataset_description.json";
constexpr std::array summary_names{"volumes.tsv", "volumes.json", "index.html"};
/// These are there only for some cohorts.
constexpr std::array occasional_names{"volume_changes.tsv", "volume_changes.json", "passed_over.tsv"};

/// Null if it is absent or damaged.
Description read_description(const Path& output) {
  try {
    return support::read_json_file<Description>(output / description_name, small_file_limit_mib);
  } catch (const InputError& error) {
    if (is_too_large(error)) throw;
    return {};
  }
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
  std::vector<std::string> patterns{"*_stats.json",       "*_report.html", "*_xfm.nii.gz", "*_ch[2-4].nii.gz",
                                    "*_desc-filled_*",    "*_dseg.ctbl",   "*_dseg.label", "*_dseg.lut",
                                    "*_seg.dcm",          "index-*.html",  "*_change.*",   "*_space-midway_*",
                                    "*_thickness.nii.gz", "*_review.json", "*_lesions.tsv"};
  patterns.insert(patterns.end(), occasional_names.begin(), occasional_names.end());
  patterns.insert(patterns.end(), summary_names.begin(), summary_names.end());
  for (const std::string& pattern : patterns) {
    if (('\n' + text).find('\n' + pattern + '\n') == std::string::npos) text += pattern + '\n';
  }
  return text;
}

std::string channel_names(const Scan& scan) {
  std::string names;
  for (const Image& channel : scan.channels)
    names.append(names.empty() ? "" : "+").append(bids_suffix(channel.contrast));
  return names;
}

void add_review(io::CohortScan& row, const Path& statistics) {
  try {
    row.review = io::read_review(statistics);
  } catch (const InputError& error) {
    row.warnings.emplace_back(error.what());
  }
}

void remove_if_there(const Path& file) {
  std::error_code error;
  if (remove(file, error); error)
    throw OutputError("cannot_write", "Cannot remove " + in_quotes(file) + ": " + error.message() + '.');
}

void remove_pages_from(std::size_t page, const Path& output) {
  for (; is_present(output / io::cohort_page_name(page)); ++page)
    remove_if_there(output / io::cohort_page_name(page));
}

}  // namespace

std::string mixed_versions(const io::CohortSummary& summary) {
  std::set<std::string> versions;
  for (const io::CohortScan& scan : summary.scans) {
    if (scan.status == io::CohortScan::Status::done) versions.insert(scan.version);
  }
  if (versions.size() < 2) return {};
  return fmt::format(
      "The table mixes the results of mixel {}, whose volumes cannot be compared, so it gives no change "
      "between "
      "them. Run the batch again to renew the older ones.",
      fmt::join(versions, " and "));
}

void refuse_foreign_folder(const Path& output, bool force) {
  // The ledger is looked for last: another shard makes it before any of these files.
  if (is_present(output / description_name) && !is_by_mixel(read_description(output)) &&
      !is_present(output / ledger_folder)) {
    throw InputError("foreign_data_set",
                     in_quotes(output) +
                         " is another BIDS data set. Choose a folder for mixel alone, such as " +
                         in_quotes(output / "derivatives" / "mixel") + '.');
  }
  std::vector<const char*> names(summary_names.begin(), summary_names.end());
  names.insert(names.end(), occasional_names.begin(), occasional_names.end());
  for (const char* name : names) {
    if (force || !is_present(output / name) || is_present(output / ledger_folder)) continue;
    throw InputError("foreign_file", in_quotes(output / name) + " exists, and no batch made it.");
  }
}

void describe_data_set(const Recipe& recipe, const Ledger& ledger) {
  const Path& output = ledger.output();
  const WorkFolder work(output, "");
  work.deliver_text(updated_description(output), output / description_name);
  work.deliver_text(updated_bidsignore(output), output / ".bidsignore");
  // BIDS requires this of the corrected images and the fields, which all inherit it from here.
  const Path sidecar = output / (bids_suffix(recipe.named_contrast()) + std::string(".json"));
  const auto saying = [](bool stripped) { return Description{{"SkullStripped", stripped}}.dump(2) + '\n'; };
  const bool whole_heads = recipe.save.for_fmriprep;
  if ((recipe.save.corrected || recipe.save.bias || whole_heads) &&
      (!is_present(sidecar) || file_text(sidecar) == saying(whole_heads))) {
    work.deliver_text(saying(!whole_heads), sidecar);
  }
}

io::CohortScan state_of(const Scan& scan, const Recipe& recipe, const Ledger& ledger) {
  const auto record = ledger.read(scan);
  if (!record) return {};
  if (!recipe.fits(scan, *record)) return {.error = "It was last run with other options or inputs."};
  io::CohortScan state = record->outcome;
  if (state.status != io::CohortScan::Status::done) return state;
  if (!has_outputs(scan, *record, recipe, ledger)) return {.error = "An output is missing or changed."};
  if (const std::string report = "_report.html"; is_present(ledger.output_file(scan, report))) {
    state.report = scan.name + report;
  }
  if (!record->is_of_first_release) state.picture = file_text(ledger.picture_file(scan));
  return state;
}

bool is_settled(const Cohort& cohort, const Recipe& recipe, const Ledger& ledger) {
  // From the end, where a shard that is still at work has scans to do.
  return std::all_of(cohort.scans.rbegin(), cohort.scans.rend(), [&](const Scan& scan) {
    const io::CohortScan state = state_of(scan, recipe, ledger);
    return state.status != io::CohortScan::Status::pending && state.version == version();
  });
}

io::CohortSummary summarise(const Cohort& cohort, const Recipe& recipe, const Ledger& ledger,
                            const std::set<std::string>& to_do, const CancelToken& cancel) {
  io::CohortSummary summary{.classes = recipe.pipeline.model.classes,
                            .warnings = cohort.warnings,
                            .passed_over = cohort.passed_over,
                            .column_entries = cohort.column_entries};
  for (const Scan& scan : cohort.scans) {
    cancel.throw_if_cancelled();
    io::CohortScan& row = summary.scans.emplace_back(with_warnings_of(
        scan, to_do.contains(scan.name) ? io::CohortScan() : state_of(scan, recipe, ledger)));
    if (row.status != io::CohortScan::Status::done && is_present(ledger.output_file(scan, "_stats.json"))) {
      row.error += row.error.empty() ? "" : row.error.ends_with('.') ? " " : ". ";
      row.error += "The files under its name are stale: they are from an earlier run.";
    }
    row.name = scan.name;
    row.source = scan.source;
    row.participant = scan.participant;
    row.session = scan.session;
    std::vector<std::string> told_on_reading;
    row.acquisition = scan.image.series ? scan.image.series->acquisition
                                        : io::acquisition_in_sidecars(scan.image.path, told_on_reading);
    if (row.status == io::CohortScan::Status::done) {
      StoredStatistics stored = read_statistics(ledger.output_file(scan, "_stats.json"));
      row.basis = stored.basis;
      row.corrected_voxels = stored.corrected_voxels;
      row.acquisition.contrast_agent |= stored.contrast_agent;
      // A result that has more than is now asked for is still current.
      if (recipe.save.wants_parcels()) {
        row.parcels_ml = std::move(stored.parcels_ml);
        row.lobes_ml = std::move(stored.lobes_ml);
      }
      if (recipe.save.thickness) row.thickness_mm = std::move(stored.thickness_mm);
    }
    add_review(row, ledger.output_file(scan, "_stats.json"));
    row.further_channels = channel_names(scan);
    row.attributes = scan.attributes;
    row.age_years = age_in_years(scan, cohort);
    if (scan.day) row.time_years = *scan.day / days_in_a_year;
  }
  if (const std::string mixed = mixed_versions(summary); !mixed.empty()) summary.warnings.push_back(mixed);
  hide_folders(summary);
  return summary;
}

bool has_summary(const Ledger& ledger) {
  return std::ranges::any_of(summary_names,
                             [&](const char* name) { return is_present(ledger.output() / name); });
}

void write_summary(const io::CohortSummary& summary, const Ledger& ledger) {
  const Path& output = ledger.output();
  const WorkFolder work(output, "");
  const auto put = [&](const std::string& name, const std::string& text) {
    if (text.empty()) return remove_if_there(output / name);
    work.deliver_text(text, output / name);
    make_durable(output / name);
  };
  const io::CohortFiles files = io::cohort_files(summary);
  put("volumes.json", files.columns_json);
  put("volumes.tsv", files.table_tsv);
  put("volume_changes.json", files.change_columns_json);
  put("volume_changes.tsv", files.changes_tsv);
  put("passed_over.tsv", files.passed_over_tsv);
  for (std::size_t i = 0; i < files.further_pages_html.size(); ++i)
    put(io::cohort_page_name(i + 1), files.further_pages_html[i]);
  remove_pages_from(files.further_pages_html.size() + 1, output);
  put(io::cohort_page_name(0), files.page_html);
  make_durable(output);
}

void remove_summary(const Ledger& ledger) {
  for (const char* name : summary_names) remove_if_there(ledger.output() / name);
  for (const char* name : occasional_names) remove_if_there(ledger.output() / name);
  remove_pages_from(1, ledger.output());
  make_durable(ledger.output());
}

}  // namespace mixel::study
