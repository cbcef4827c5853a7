#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <boost/locale/encoding_utf.hpp>
#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "report/cohort.hpp"
#include "report/json.hpp"

namespace mixel::report {
namespace {

constexpr const char* not_available = "n/a";

/// One field on one line, which a spreadsheet shows and does not compute: `guard` leads a would-be formula.
std::string tsv_text(std::string_view text, std::string_view guard = "'") {
  std::string field;
  for (const char c : boost::locale::conv::utf_to_utf<char>(text.data(), text.data() + text.size())) {
    field += static_cast<unsigned char>(c) < ' ' ? ' ' : c;
    if (c == '"') field += c;
  }
  const std::size_t first = field.find_first_not_of(' ');
  if (first == std::string::npos) return not_available;
  if (std::string_view("=+-@").find(field[first]) != std::string_view::npos) field.insert(0, guard);
  return field.find('"') == std::string::npos ? field : '"' + field + '"';
}

/// It stays a path to the same file.
std::string tsv_path(std::string_view path) { return tsv_text(path, "./"); }

std::string tsv_list(const std::vector<std::string>& texts) {
  return tsv_text(fmt::format("{}", fmt::join(texts, " | ")));
}

bool is_analysed(const io::CohortSummary& cohort) {
  return std::ranges::any_of(cohort.scans, [](const io::CohortScan& scan) {
    return scan.verdict || scan.lesions_ml || !scan.structures_ml.empty();
  });
}

/// In the order in which the scans have them.
std::vector<std::string> structure_names(const io::CohortSummary& cohort) {
  std::vector<std::string> names;
  std::set<std::string> seen;
  for (const io::CohortScan& scan : cohort.scans) {
    for (const auto& [name, ml] : scan.structures_ml) {
      if (seen.insert(name).second) names.push_back(name);
    }
  }
  return names;
}

std::string tsv_ml(std::optional<double> ml) { return ml ? fmt::format("{:.3f}", *ml) : not_available; }

void add_analysis_fields(std::vector<std::string>& fields, const io::CohortScan& scan,
                         const std::vector<std::string>& structures) {
  const std::vector<double>& tissues = scan.volumes_ml;
  fields.insert(
      fields.end(),
      {scan.verdict ? verdict_name(*scan.verdict) : not_available, tsv_list(scan.reasons),
       tsv_ml(scan.intracranial_ml), tissues.size() == 3 ? tsv_ml(tissues[1] + tissues[2]) : not_available,
       tsv_ml(scan.lesions_ml), scan.lesion_count ? std::to_string(*scan.lesion_count) : not_available});
  const std::map<std::string, double> volumes(scan.structures_ml.begin(), scan.structures_ml.end());
  for (const std::string& name : structures)
    fields.push_back(volumes.contains(name) ? tsv_ml(volumes.at(name)) : not_available);
}

Json table_columns(const io::CohortSummary& cohort) {
  const auto text = [](const std::string& description) { return Json{{"Description", description}}; };
  const auto volume = [](const std::string& description) {
    return Json{{"Description", description}, {"Units", "mL"}};
  };
  Json columns{{"scan", text("The prefix of the scan's outputs within this folder")},
               {"participant_id", text("The subject, from a BIDS file name")},
               {"session_id", text("The session, from a BIDS file name")},
               {"status", text("done, failed or pending")}};
  for (const std::string& name : cohort_class_names(cohort.classes)) {
    columns[name + "_ml"] = volume("The sum of the " + name + " fractions");
  }
  columns["brain_ml"] = volume("All classes together");
  columns["contrast_to_noise"] = text("The least gap between neighbouring classes' means, over the noise");
  columns["outliers"] = text("The measures in which the scan stands out from the cohort");
  columns["warnings"] = text("What was odd about the scan or its fit");
  columns["error"] = text("Why the scan failed or is pending");
  columns["source"] = text("The input: its path within the input folder, or as listed");
  if (!is_analysed(cohort)) return columns;
  columns["verdict"] = text("pass, check or fail: use the result, look at it first, or do not use it");
  columns["reasons"] = text("Why the verdict is not pass");
  columns["icv_ml"] = volume("The intracranial volume, where the image shows the skull");
  columns["parenchyma_ml"] = volume("GM and WM together");
  columns["lesions_ml"] = volume("White-matter lesions, which also count as WM");
  columns["lesion_count"] = text("The number of separate lesions");
  for (const std::string& name : structure_names(cohort)) {
    // The atlas's CSF is not the tissue of that name.
    std::string column = name + "_ml";
    while (columns.contains(column)) column.insert(0, "structure_");
    columns[column] = volume("The sum of the shares of the structure " + name);
  }
  return columns;
}

}  // namespace

std::string cohort_columns(const io::CohortSummary& cohort) {
  Json sidecar{{"format", 1}};
  sidecar.update(table_columns(cohort));
  return json_text(sidecar);
}

std::string cohort_table(const io::CohortSummary& cohort, const std::vector<Measure>& measures) {
  std::vector<std::string> fields;
  const Json columns = table_columns(cohort);
  for (const auto& column : columns.items()) fields.push_back(tsv_text(column.key()));
  const bool analysed = is_analysed(cohort);
  const std::vector<std::string> structures = structure_names(cohort);
  std::string table = fmt::format("{}\n", fmt::join(fields, "\t"));
  for (std::size_t i = 0; i < cohort.scans.size(); ++i) {
    const io::CohortScan& scan = cohort.scans[i];
    const bool done = scan.status == io::CohortScan::Status::done;
    fields = {tsv_path(scan.name), tsv_text(scan.participant), tsv_text(scan.session),
              status_name(scan.status)};
    for (int k = 0; k <= cohort.classes; ++k) {
      fields.push_back(done ? fmt::format("{:.3f}", k < cohort.classes ? scan.volumes_ml[k] : total_ml(scan))
                            : not_available);
    }
    fields.insert(
        fields.end(),
        {done && scan.contrast_to_noise > 0 ? fmt::format("{:.2f}", scan.contrast_to_noise) : not_available,
         tsv_list(outlier_notes(measures, i)), tsv_list(scan.warnings), tsv_text(scan.error),
         tsv_path(scan.source)});
    if (analysed) add_analysis_fields(fields, scan, structures);
    table += fmt::format("{}\n", fmt::join(fields, "\t"));
  }
  return table;
}

}  // namespace mixel::report
