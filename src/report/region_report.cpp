#include <fmt/core.h>

#include <algorithm>

#include "mixel/io/read.hpp"
#include "mixel/save_regions.hpp"
#include "report/cohort_table.hpp"
#include "report/region_page.hpp"
#include "support/path_text.hpp"
#include "support/text.hpp"

namespace mixel::io {
namespace {

/// A choice for each image, which is open unless the image is a folder that was given one.
std::vector<SeriesChoice> series_of_maps(const SubjectFiles& maps) {
  std::vector<SeriesChoice> choices(maps.images.size());
  std::size_t folders = 0;
  for (std::size_t i = 0; i < choices.size(); ++i) {
    std::error_code left_to_the_reader;
    if (is_directory(maps.images[i], left_to_the_reader) && folders++ < maps.series.size())
      choices[i] = maps.series[folders - 1];
  }
  if (!maps.series.empty() && maps.series.size() != folders) {
    throw InputError("series_count",
                     fmt::format("The images hold {}, but {} series were chosen.",
                                 support::count_of(folders, "DICOM folder"), maps.series.size()));
  }
  return choices;
}

Volume read_one_frame(const std::filesystem::path& path, const SeriesChoice& choice,
                      const CancelToken& cancel) try {
  // An open choice would take the anatomical series.
  return read_volume(path,
                     {.cancel = cancel, .choice = choice.is_open() ? std::nullopt : std::optional(choice)});
} catch (const InputError& error) {
  if (std::string_view(error.code()) != "several_volumes") throw;
  throw InputError(error.code(), support::in_quotes(path) +
                                     " is a 4D image, with several volumes. Give their mean or a map that "
                                     "was fitted to them, or give each frame as a 3D image of its own.");
}

/// It is unlike the names that are `taken`. DICOM files and their folders are often named after the patient.
std::string name_of_map(const std::filesystem::path& path, const Volume& map,
                        const std::vector<std::string>& taken) {
  std::string name =
      map.series() ? fmt::format("DICOM series {}", map.series()->number) : support::text_of(path.filename());
  while (std::ranges::count(taken, name) > 0) name += fmt::format(" (image {})", taken.size() + 1);
  return name;
}

std::string rows_of_map(const std::string& name, const RegionTable& table) {
  std::string rows;
  for (const RegionValues& region : table.regions) {
    rows += fmt::format("{}\t{}\t{}\t{}\t{}\t{}\t{}\n", report::tsv_text(name), region.code,
                        report::tsv_text(region.name), report::tsv_number(region.volume_ml),
                        report::region_figure(region.mean), report::region_figure(region.sd),
                        report::region_figure(region.median));
  }
  return rows;
}

}  // namespace

RegionReport tabulate_maps(Engine& engine, const Result& result, const SubjectFiles& maps,
                           const RegionOptions& options, const Control& control) {
  validate(result, options);
  const std::vector<SeriesChoice> choices = series_of_maps(maps);
  RegionReport done{"image\tcode\tname\tvolume_ml\tmean\tsd\tmedian\n"};
  std::vector<std::string> names;
  std::string sections;
  for (std::size_t i = 0; i < maps.images.size(); ++i) {
    if (control.on_progress) control.on_progress({"measuring", 0, double(i) / double(maps.images.size())});
    const std::filesystem::path& path = maps.images[i];
    const auto lent = maps.in_memory.find(path);
    const Volume map =
        lent != maps.in_memory.end() ? lent->second : read_one_frame(path, choices[i], control.cancel);
    RegionTable table;
    try {
      table = measure_regions(engine, result, map.view(), options, control.cancel);
    } catch (const InputError& error) {
      throw InputError(error.code(), support::in_quotes(path) + ": " + error.what());
    }
    for (const std::string& warning : map.warnings()) table.notices.push_back({"odd_file", warning});
    const std::string name = names.emplace_back(name_of_map(path, map, names));
    done.table += rows_of_map(name, table);
    sections += report::region_section(name, result, table, i + 1);
    if (table.match)
      done.notices.push_back({"map_aligned", name + ": " + report::placing_text(table), Notice::Level::note});
    for (const Notice& notice : table.notices)
      done.notices.push_back({notice.code, name + ": " + notice.message, notice.level});
  }
  done.page = report::region_page(sections);
  return done;
}

}  // namespace mixel::io
