#include <algorithm>

#include "mixel/io/read.hpp"
#include "mixel/load.hpp"
#include "mixel/save_regions.hpp"
#include "report/file_plan.hpp"
#include "report/result_prefix.hpp"
#include "support/path_text.hpp"
#include "support/text.hpp"

namespace mixel::io {
namespace {

/// The files of the result that is read, and those of any result that has one of these names.
std::vector<std::filesystem::path> files_of_results(const std::filesystem::path& prefix,
                                                    const std::vector<std::filesystem::path>& names) {
  std::vector<std::filesystem::path> files = earlier_files(report::prefix_of_result(prefix), {});
  for (const std::filesystem::path& name : names) {
    const std::string text = support::text_of(name);
    for (std::size_t cut = text.find('_'); cut != std::string::npos; cut = text.find('_', cut + 1)) {
      const std::filesystem::path other = support::path_of(text.substr(0, cut));
      if (std::error_code absent; exists(report::with_prefix(other, report::statistics_ending), absent))
        std::ranges::copy(earlier_files(other, {}), std::back_inserter(files));
    }
  }
  return files;
}

std::vector<std::filesystem::path> table_and_page(const std::filesystem::path& table,
                                                  const std::filesystem::path& prefix,
                                                  const SubjectFiles& maps) {
  if (support::lower_case(support::text_of(table.extension())) != ".tsv")
    throw InputError("bad_output",
                     "The table's name must end in .tsv, unlike " + support::in_quotes(table) + '.');
  std::vector names{table, std::filesystem::path(table).replace_extension(".html")};
  refuse_to_replace_inputs(maps, names);
  for (const std::filesystem::path& file : files_of_results(prefix, names)) {
    for (const std::filesystem::path& name : names) {
      if (std::error_code absent; equivalent(name, file, absent)) {
        throw InputError("output_is_input",
                         support::in_quotes(name) + " belongs to a saved result. Choose another name.");
      }
    }
  }
  return names;
}

}  // namespace

Result load_result_alone(const std::filesystem::path& prefix, const CancelToken& cancel) {
  const std::filesystem::path start = report::prefix_of_result(prefix);
  const std::filesystem::path statistics = report::with_prefix(start, report::statistics_ending);
  if (std::error_code absent; !exists(statistics, absent)) {
    throw InputError("bad_result", "There is no result with the prefix " + support::in_quotes(start) +
                                       ", since " + support::in_quotes(statistics) + " is missing.");
  }
  return load_result(
      start, {.channels = {read_volume(report::with_prefix(start, "dseg.nii.gz"), {.cancel = cancel})}},
      cancel);
}

RegionWriter::RegionWriter(const std::filesystem::path& table, const std::filesystem::path& prefix,
                           const SubjectFiles& maps, const OutputOptions& options)
    : names_(table_and_page(table, prefix, maps)), files_(names_, options) {}

void RegionWriter::write(const RegionReport& report) {
  files_.write_text(names_[0], report.table);
  files_.write_text(names_[1], report.page);
  files_.commit();
}

}  // namespace mixel::io
