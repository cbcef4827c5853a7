#include <algorithm>
#include <nlohmann/json.hpp>
#include <utility>

#include "mixel/save_change.hpp"
#include "report/change_page.hpp"
#include "report/change_tables.hpp"
#include "report/file_plan.hpp"
#include "support/json_file.hpp"
#include "support/path_text.hpp"
#include "support/thread_pool.hpp"

namespace mixel::io {
namespace {

using Paths = std::vector<std::filesystem::path>;

std::filesystem::path followed_by(std::filesystem::path start, const std::string& ending) {
  return start += ending;
}

std::filesystem::path numbered_prefix(const SaveOptions& save, std::size_t visit) {
  return report::with_prefix(save.prefix, "ses-" + std::to_string(visit + 1));
}

Paths prefixes_of(const SaveOptions& save, const PipelineOptions& options, std::size_t visits, Paths given) {
  // This refuses a prefix that names a folder.
  result_files(save, options, {});
  for (std::size_t v = given.size(); v < visits; ++v) given.push_back(numbered_prefix(save, v));
  return given;
}

/// The figures come last, so that whoever finds them finds the rest.
Paths files_of_change(const SaveOptions& save, const PipelineOptions& options, const Paths& prefixes) {
  Paths files;
  for (std::size_t v = 0; v < prefixes.size(); ++v) {
    for (const std::string& ending : visit_endings(v, options))
      files.push_back(followed_by(prefixes[v], ending));
  }
  for (const std::string& ending : change_endings(save))
    files.push_back(report::with_prefix(save.prefix, "change" + ending));
  return files;
}

/// How many visits the earlier change of this prefix wrote under numbers. Files with a later number are not
/// that one's.
std::size_t earlier_visits(const SaveOptions& save) {
  try {
    const nlohmann::json earlier = support::read_json_file(report::with_prefix(save.prefix, "change.json"));
    const auto is_numbered = [&](std::size_t v) {
      const nlohmann::json::json_pointer prefix("/visits/" + std::to_string(v) + "/prefix");
      return earlier.contains(prefix) &&
             earlier.at(prefix) == support::text_of(numbered_prefix(save, v).filename());
    };
    std::size_t count = 0;
    while (is_numbered(count)) ++count;
    return count;
  } catch (const InputError&) {
    return 0;
  }
}

/// The files of the earlier change that the new one neither replaces nor reads.
Paths stale_files(const SaveOptions& save, std::size_t visits, const Paths& written, const Paths& inputs) {
  Paths prefixes(earlier_visits(save));
  if (prefixes.empty()) return {};
  for (std::size_t v = 0; v < prefixes.size(); ++v) prefixes[v] = numbered_prefix(save, v);
  Paths stale = files_of_change({.prefix = save.prefix}, {}, prefixes);
  std::erase_if(stale, [&](const std::filesystem::path& file) {
    std::error_code absent;
    const auto is_this = [&](const std::filesystem::path& input) { return equivalent(input, file, absent); };
    return !is_regular_file(file, absent) || std::ranges::count(written, file) > 0 ||
           std::ranges::any_of(inputs, is_this);
  });
  for (std::size_t v = visits; v < prefixes.size(); ++v)
    std::ranges::move(earlier_files(prefixes[v], inputs), std::back_inserter(stale));
  return stale;
}

}  // namespace

std::string change_text(const Change& change) { return report::json_text(report::change_json(change, {})); }

std::vector<std::string> visit_endings(std::size_t visit, const PipelineOptions& options) {
  if (visit == 0 || !options.find_lesions) return {report::midway_ending};
  return {report::midway_ending, report::lesion_change_ending, report::lesion_kinds_ending};
}

std::vector<std::string> change_endings(const SaveOptions& save) {
  return save.report ? std::vector<std::string>{".html", ".tsv", ".json"}
                     : std::vector<std::string>{".tsv", ".json"};
}

ChangeWriter::ChangeWriter(SaveOptions save, const PipelineOptions& options,
                           const std::vector<SubjectFiles>& visits, Paths visit_prefixes)
    : save_(std::move(save)),
      prefixes_(prefixes_of(save_, options, visits.size(), std::move(visit_prefixes))),
      names_(files_of_change(save_, options, prefixes_)),
      files_(names_, save_.output) {
  Paths inputs;
  for (const SubjectFiles& visit : visits) std::ranges::move(visit.paths(), std::back_inserter(inputs));
  const Paths own = std::exchange(names_, {});
  refuse_to_replace_inputs({.images = inputs}, own);
  for (const std::filesystem::path& file : stale_files(save_, visits.size(), own, inputs))
    files_.remove(file);
  for (std::size_t v = 0; v < visits.size(); ++v) {
    endings_.push_back(visit_endings(v, options));
    SaveOptions of_visit = save_;
    of_visit.prefix = prefixes_[v];
    // Every result has the timeline of all visits.
    if (v > 0) of_visit.trace.clear();
    const InputCounts counts{visits[v].images.size(), 0, !visits[v].lesions.empty()};
    results_.emplace_back(of_visit, options, counts).check(inputs);
    std::ranges::move(result_files(of_visit, options, counts), std::back_inserter(names_));
  }
  names_.insert(names_.end(), own.begin(), own.end());
}

void ChangeWriter::write(const std::vector<Subject>& visits, const Change& change) {
  if (visits.size() != results_.size() || change.visits.size() != results_.size())
    throw InputError("result_mismatch", "The change does not have the visits that it is saved with.");
  Paths inputs;
  for (const Subject& visit : visits) std::ranges::copy(visit.record.input_files, std::back_inserter(inputs));
  for (std::size_t v = 0; v < visits.size(); ++v) {
    // One visit's files must not replace another's scan.
    RunRecord record = visits[v].record;
    record.input_files = inputs;
    results_[v].stage(visits[v].input(), visits[v].geometry(), change.visits[v].result, record);
  }

  support::ThreadPool pool(support::useful_threads(save_.output.threads));
  const report::MidwayImages images(visits, change, {pool, save_.output.cancel});
  std::vector<std::string> relative;
  for (std::size_t v = 0; v < visits.size(); ++v) {
    relative.push_back(support::generic_text_of(
        absolute(prefixes_[v]).lexically_relative(absolute(save_.prefix).parent_path())));
    files_.write_volume(followed_by(prefixes_[v], report::midway_ending),
                        ImageView(images.shades[v].data(), images.grid), Geometry(images.grid));
    if (endings_[v].size() == 1) continue;
    const auto labels = followed_by(prefixes_[v], report::lesion_change_ending);
    const auto kinds = followed_by(prefixes_[v], report::lesion_kinds_ending);
    if (const Visit& visit = change.visits[v]; visit.lesions) {
      files_.write_volume(labels, ImageView(visit.lesions->labels.data(), visit.result.grid),
                          visits[v].geometry());
      files_.write_text(kinds, report::lesion_kinds_table(*visit.lesions));
    } else {
      files_.leave_out(labels);
      files_.leave_out(kinds);
    }
  }
  const auto named = [&](const char* ending) { return report::with_prefix(save_.prefix, ending); };
  if (save_.report)
    files_.write_text(named("change.html"),
                      report::change_page(support::text_of(save_.prefix.filename()), change, images));
  files_.write_text(named("change.tsv"), report::change_table(change));
  files_.write_text(named("change.json"), report::json_text(report::change_json(change, relative)));
  save_.output.cancel.throw_if_cancelled();
  for (ResultWriter& result : results_) result.commit();
  files_.commit();
}

}  // namespace mixel::io
