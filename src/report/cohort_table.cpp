#include <fmt/format.h>
#include <fmt/ranges.h>

#include <boost/locale/encoding_utf.hpp>
#include <nlohmann/json.hpp>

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

Json table_columns(int classes) {
  const auto text = [](const std::string& description) { return Json{{"Description", description}}; };
  const auto volume = [](const std::string& description) {
    return Json{{"Description", description}, {"Units", "mL"}};
  };
  Json columns{{"scan", text("The prefix of the scan's outputs within this folder")},
               {"participant_id", text("The subject, from a BIDS file name")},
               {"session_id", text("The session, from a BIDS file name")},
               {"status", text("done, failed or pending")}};
  for (const std::string& name : cohort_class_names(classes)) {
    columns[name + "_ml"] = volume("The sum of the " + name + " fractions");
  }
  columns["brain_ml"] = volume("All classes together");
  columns["contrast_to_noise"] = text("The least gap between neighbouring classes' means, over the noise");
  columns["outliers"] = text("The measures in which the scan stands out from the cohort");
  columns["warnings"] = text("What was odd about the scan or its fit");
  columns["error"] = text("Why the scan failed or is pending");
  columns["source"] = text("The input: its path within the input folder, or as listed");
  return columns;
}

}  // namespace

std::string cohort_columns(const io::CohortSummary& cohort) {
  Json sidecar{{"format", 1}};
  sidecar.update(table_columns(cohort.classes));
  return json_text(sidecar);
}

std::string cohort_table(const io::CohortSummary& cohort, const std::vector<Measure>& measures) {
  std::vector<std::string> fields;
  const Json columns = table_columns(cohort.classes);
  for (const auto& column : columns.items()) fields.push_back(column.key());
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
    table += fmt::format("{}\n", fmt::join(fields, "\t"));
  }
  return table;
}

}  // namespace mixel::report
