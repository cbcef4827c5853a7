#include "report/cohort_table.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <nlohmann/json.hpp>
#include <set>

#include "report/json.hpp"
#include "support/readable.hpp"

namespace mixel::report {
namespace {

using Row = const io::CohortScan&;

constexpr const char* not_available = "n/a";

/// `guard` leads a would-be formula.
std::string tsv_field(std::string_view text, std::string_view guard) {
  std::string field;
  for (const char c : support::readable(text)) field.append(c == '"' ? 2 : 1, c);
  const std::size_t first = field.find_first_not_of(' ');
  if (first == std::string::npos) return not_available;
  if (std::string_view("=+-@").find(field[first]) != std::string_view::npos) field.insert(0, guard);
  return field.find('"') == std::string::npos ? field : '"' + field + '"';
}

std::string tsv_list(const std::vector<std::string>& texts) {
  return tsv_text(fmt::format("{}", fmt::join(texts, " | ")));
}

/// The user's cell. A number with a sign stays a number.
std::string tsv_value(const std::string& text) {
  double number = 0;
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data() + (text.starts_with('+') ? 1 : 0), end, number);
  return error == std::errc() && stop == end && std::isfinite(number) && !text.starts_with("+-")
             ? text
             : tsv_text(text);
}

/// The names in such a list of each scan, in the order in which they first come.
template <class List>
std::vector<std::string> names_in(const io::CohortSummary& cohort, List io::CohortScan::*list) {
  std::vector<std::string> names;
  std::set<std::string> seen;
  for (const io::CohortScan& scan : cohort.scans) {
    for (const auto& [name, value] : scan.*list) {
      if (seen.insert(name).second) names.push_back(name);
    }
  }
  return names;
}

template <class Value>
Value value_named(const std::vector<std::pair<std::string, Value>>& list, const std::string& name,
                  const Value& otherwise) {
  const auto found = std::ranges::find(list, name, &std::pair<std::string, Value>::first);
  return found != list.end() ? found->second : otherwise;
}

using NamedFigures = std::vector<std::pair<std::string, double>> io::CohortScan::*;

std::function<double(Row)> figure_named(NamedFigures list, const std::string& name) {
  return [=](Row scan) {
    return scan.status == io::CohortScan::Status::done ? value_named<double>(scan.*list, name, NAN) : NAN;
  };
}

class VolumesTable {
 public:
  VolumesTable(const io::CohortSummary& cohort, const std::vector<Measure>& measures)
      : cohort_(cohort), volumes_(volume_columns(cohort)) {
    add_first_release(measures);
    add_findings();
    add_origin();
    add_users_work();
    const std::vector<Column> cortex = cortex_part();
    add_attributes(cortex);
    columns_.insert(columns_.end(), cortex.begin(), cortex.end());
  }

  TableFiles files() const { return lay_out_table(columns_, cohort_.scans.size()); }

 private:
  void add(const std::string& name, const std::string& description,
           const std::function<std::string(Row)>& cell, const std::string& units = "") {
    columns_.push_back(
        {name, description, [this, cell](std::size_t i) { return cell(cohort_.scans[i]); }, units});
  }

  void add_text(const std::string& name, const std::string& description,
                std::string io::CohortScan::*member) {
    add(name, description, [=](Row scan) { return tsv_text(scan.*member); });
  }

  /// The next of volume_columns().
  void add_volumes(std::size_t count) {
    for (const std::size_t end = next_volume_ + count; next_volume_ < end; ++next_volume_) {
      const VolumeColumn& volume = volumes_[next_volume_];
      add(
          volume.name + "_ml", volume.description,
          [&volume](Row scan) { return tsv_number(volume.of(scan)); }, "mL");
    }
  }

  void add_first_release(const std::vector<Measure>& measures) {
    add("scan", "The prefix of the scan's outputs within this folder",
        [](Row scan) { return tsv_path(scan.name); });
    add_text("participant_id", "The subject, from a BIDS name, the list, or a DICOM patient's folder",
             &io::CohortScan::participant);
    add_text("session_id",
             "The session, from a BIDS name, the list, or the order of a patient's DICOM studies",
             &io::CohortScan::session);
    add("status", "done, failed or pending", [](Row scan) { return status_name(scan.status); });
    add_volumes(cohort_.classes + 1);
    add("contrast_to_noise", "The least gap between neighbouring classes' means, over the noise",
        [](Row scan) {
          const bool is_known = scan.status == io::CohortScan::Status::done && scan.contrast_to_noise > 0;
          return tsv_number(is_known ? scan.contrast_to_noise : NAN, 2);
        });
    columns_.push_back(
        {"outliers",
         "The measures in which the scan stands out, after age and head size where they are known",
         [&measures](std::size_t i) { return tsv_list(outlier_notes(measures, i)); }});
    add("warnings", "What was odd about the scan or its fit",
        [](Row scan) { return tsv_list(scan.warnings); });
    add_text("error", "Why the scan failed or is pending", &io::CohortScan::error);
    add("source", "The input: its path within the input folder or as listed, or the end of an absolute path",
        [](Row scan) { return tsv_path(scan.source); });
  }

  void add_findings() {
    add("verdict", "pass, check or fail: use the result, look at it first, or do not use it",
        [](Row scan) { return scan.verdict ? verdict_name(*scan.verdict) : not_available; });
    add("reasons", "Why the verdict is not pass", [](Row scan) { return tsv_list(scan.reasons); });
    add_volumes(2);
    add("parenchyma_icv_ratio", "parenchyma_ml over icv_ml, also called the brain parenchymal fraction",
        [](Row scan) { return tsv_number(parenchyma_ml(scan) / scan.intracranial_ml.value_or(NAN), 4); });
    add_volumes(1);
    add("lesion_count", "The number of separate lesions",
        [](Row scan) { return scan.lesion_count ? std::to_string(*scan.lesion_count) : not_available; });
    add_volumes(volumes_.size() - next_volume_);
  }

  void add_origin() {
    const auto positive = [](double value) { return value > 0 ? fmt::format("{}", value) : not_available; };
    add("manufacturer", "Of the scanner, from DICOM or a JSON sidecar",
        [](Row scan) { return tsv_text(scan.acquisition.manufacturer); });
    add("model", "Of the scanner", [](Row scan) { return tsv_text(scan.acquisition.model); });
    add(
        "field_strength_t", "Of the scanner",
        [=](Row scan) { return positive(scan.acquisition.field_strength_t); }, "T");
    add("series_number", "Of the series that was chosen",
        [=](Row scan) { return positive(scan.acquisition.series_number); });
    add("series_description", "Of the series that was chosen",
        [](Row scan) { return tsv_text(scan.acquisition.series_description); });
    add_text("further_channels", "The images that were segmented together with the first",
             &io::CohortScan::further_channels);
    add_text("version", "Of the mixel that made the row's figures", &io::CohortScan::version);
    add("contrast_agent",
        "yes if the scan was made after a contrast agent, by its tags, its name or its look",
        [](Row scan) { return scan.acquisition.contrast_agent ? "yes" : "no"; });
  }

  void add_users_work() {
    add("corrected_voxels", "How many voxels the user's corrections decided; n/a without corrections",
        [](Row scan) {
          return scan.corrected_voxels ? std::to_string(*scan.corrected_voxels) : not_available;
        });
    add("review", review_description, [](Row scan) { return io::review_text(scan.review); });
  }

  std::vector<Column> cortex_part() const {
    std::vector<Column> columns;
    const auto add_all = [&](const std::vector<VolumeColumn>& figures, const char* ending,
                             const char* units) {
      for (const auto& [name, description, of] : figures) {
        columns.push_back({name + ending, description,
                           [this, of = of](std::size_t i) { return tsv_number(of(cohort_.scans[i])); },
                           units});
      }
    };
    add_all(cortex_columns(cohort_), "_ml", "mL");
    add_all(thickness_columns(cohort_), "_thickness_mm", "mm");
    return columns;
  }

  /// They keep clear of the names of the columns before them and of the `later` ones.
  void add_attributes(const std::vector<Column>& later) {
    for (const std::string& heading : names_in(cohort_, &io::CohortScan::attributes)) {
      std::string name = support::readable(heading);
      // "format" is the sidecar's own key.
      while (name == "format" || std::ranges::count(columns_, name, &Column::name) > 0 ||
             std::ranges::count(later, name, &Column::name) > 0)
        name.insert(0, "participant_");
      add(name, "From participants.tsv, sessions.tsv or the list",
          [=](Row scan) { return tsv_value(value_named(scan.attributes, heading, {})); });
      if (cohort_.column_entries.contains(heading))
        columns_.back().entry = cohort_.column_entries.at(heading);
    }
  }

  const io::CohortSummary& cohort_;
  const std::vector<VolumeColumn> volumes_;
  std::size_t next_volume_ = 0;
  std::vector<Column> columns_;
};

}  // namespace

std::string tsv_text(std::string_view text) { return tsv_field(text, "'"); }
std::string tsv_path(std::string_view path) { return tsv_field(path, "./"); }

std::string tsv_number(double value, int decimals) {
  return std::isfinite(value) ? fmt::format("{:.{}f}", value, decimals) : not_available;
}

TableFiles lay_out_table(const std::vector<Column>& columns, std::size_t rows) {
  Json sidecar{{"format", 1}};
  std::string table;
  for (const Column& column : columns) {
    Json& entry = sidecar[column.name] = {{"Description", column.description}};
    if (!column.units.empty()) entry["Units"] = column.units;
    if (const Json own = Json::parse(column.entry, nullptr, false); own.is_object()) entry.update(own);
    table += tsv_text(column.name) + (&column == &columns.back() ? '\n' : '\t');
  }
  for (std::size_t row = 0; row < rows; ++row) {
    for (const Column& column : columns)
      table += column.cell(row) + (&column == &columns.back() ? '\n' : '\t');
  }
  return {table, json_text(sidecar)};
}

std::vector<VolumeColumn> volume_columns(const io::CohortSummary& cohort) {
  std::vector<VolumeColumn> columns;
  const auto add = [&](std::string name, const std::string& description,
                       const std::function<double(Row)>& of) {
    // The atlas's CSF is not the tissue of that name.
    while (std::ranges::count(columns, name, &VolumeColumn::name) > 0) name.insert(0, "structure_");
    columns.push_back({name, description, [of](Row scan) {
                         return scan.status == io::CohortScan::Status::done ? of(scan) : NAN;
                       }});
  };
  for (const std::string& name : cohort_class_names(cohort.classes))
    add(name, "The sum of the " + name + " fractions",
        [k = columns.size()](Row scan) { return scan.volumes_ml[k]; });
  add("brain",
      "The whole mask: all classes together, CSF included. For the brain's tissue, see parenchyma_ml",
      total_ml);
  add("icv", "The intracranial volume, where the image shows the skull",
      [](Row scan) { return scan.intracranial_ml.value_or(NAN); });
  add("parenchyma", "GM and WM together", parenchyma_ml);
  add("lesions", "White-matter lesions, which also count as WM",
      [](Row scan) { return scan.lesions_ml.value_or(NAN); });
  for (const std::string& name : names_in(cohort, &io::CohortScan::structures_ml))
    add(name, "The sum of the shares of the structure " + name,
        figure_named(&io::CohortScan::structures_ml, name));
  return columns;
}

std::vector<VolumeColumn> cortex_columns(const io::CohortSummary& cohort) {
  std::vector<VolumeColumn> columns = volume_columns(cohort);
  const std::ptrdiff_t others = std::ssize(columns);
  const std::vector<std::string> structures = names_in(cohort, &io::CohortScan::structures_ml);
  for (const auto& [kind, list] :
       {std::pair<std::string, NamedFigures>{"parcel", &io::CohortScan::parcels_ml},
        {"lobe", &io::CohortScan::lobes_ml}}) {
    for (const std::string& name : names_in(cohort, list)) {
      if (std::ranges::count(structures, name) > 0) continue;
      std::string heading = name;
      while (std::ranges::count(columns, heading, &VolumeColumn::name) > 0) heading.insert(0, kind + '_');
      columns.push_back(
          {heading, fmt::format("The grey matter of the {} {}", kind, name), figure_named(list, name)});
    }
  }
  return {columns.begin() + others, columns.end()};
}

std::vector<VolumeColumn> thickness_columns(const io::CohortSummary& cohort) {
  std::vector<VolumeColumn> columns;
  for (const std::string& name : names_in(cohort, &io::CohortScan::thickness_mm)) {
    const std::string where = name == "mean"                      ? "both hemispheres"
                              : name == "left" || name == "right" ? "the " + name + " hemisphere"
                                                                  : name;
    columns.push_back({name, "The mean thickness of the cortex over " + where + "; n/a if it is withheld",
                       figure_named(&io::CohortScan::thickness_mm, name)});
  }
  return columns;
}

TableFiles volumes_table(const io::CohortSummary& cohort, const std::vector<Measure>& measures) {
  return VolumesTable(cohort, measures).files();
}

std::string passed_over_table(const io::CohortSummary& cohort) {
  std::string table = cohort.passed_over.empty() ? "" : "source\treason\n";
  for (const auto& [source, reason] : cohort.passed_over)
    table += tsv_path(source) + '\t' + tsv_text(reason) + '\n';
  return table;
}

}  // namespace mixel::report
