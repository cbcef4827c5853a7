#include <algorithm>
#include <nlohmann/json.hpp>

#include "mixel/io/read.hpp"
#include "mixel/save_change.hpp"
#include "report/change_pictures.hpp"
#include "report/change_tables.hpp"
#include "support/json_file.hpp"
#include "support/text.hpp"
#include "support/thread_pool.hpp"

namespace mixel::io {
namespace {

SavedVisit load_visit(const report::Json& stored, const std::filesystem::path& folder,
                      const support::Workers& workers) {
  const auto read = [&](const char* ending) {
    return read_volume(folder / support::path_of(stored.at("prefix").get<std::string>() + ending),
                       {.cancel = workers.cancel});
  };
  SavedVisit visit{read(report::midway_ending), {}, report::visit_from(stored)};
  if (!visit.figures.lesions) return visit;
  visit.changed = report::labels_at_midway(read(report::lesion_change_ending).view(), visit.figures,
                                           visit.image.geometry().grid(), workers);
  std::ranges::replace_if(
      visit.changed, [](std::uint8_t label) { return label > lesion_change_kinds.size(); }, 0);
  for (ChangedLesion& lesion : visit.figures.lesions->parts)
    lesion.tissue.centre_mm = report::place_at_midway(lesion.tissue.centre_mm, visit.figures);
  return visit;
}

}  // namespace

bool names_change(const std::filesystem::path& file) {
  return support::text_of(file.stem()).ends_with("_change") &&
         std::ranges::count(change_endings({}), support::text_of(file.extension())) > 0;
}

SavedChange load_change(const std::filesystem::path& file, const CancelToken& cancel) {
  const std::filesystem::path figures = std::filesystem::path(file).replace_extension(".json");
  const auto damaged = [&] {
    return InputError("bad_result",
                      support::in_quotes(figures) + " is not a change that mixel saved, or is damaged.");
  };
  support::ThreadPool pool(support::useful_threads(0));
  try {
    const auto stored = support::read_json_file<report::Json>(figures);
    if (stored.at("format").get<int>() > report::change_format)
      throw InputError("newer_format", support::in_quotes(figures) + " was written by a newer mixel.");
    SavedChange change;
    for (const Verdict verdict : {Verdict::check, Verdict::fail}) {
      if (stored.at("verdict") == verdict_name(verdict)) change.verdict = verdict;
    }
    for (const auto& [key, level] :
         {std::pair{"reasons", Notice::Level::warning}, {"notes", Notice::Level::note}}) {
      for (const report::Json& notice : stored.at(key))
        change.notices.push_back({notice.at("code"), notice.at("message"), level});
    }
    if (stored.at("visits").size() < 2 || stored.at("visits").size() > most_visits) throw damaged();
    for (const report::Json& visit : stored.at("visits")) {
      const Grid& grid = change.visits.emplace_back(load_visit(visit, figures.parent_path(), {pool, cancel}))
                             .image.geometry()
                             .grid();
      if (grid.size != change.visits[0].image.geometry().grid().size) throw damaged();
    }
    return change;
  } catch (const nlohmann::json::exception&) {
    throw damaged();
  }
}

}  // namespace mixel::io
