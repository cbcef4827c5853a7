#include "study/batch.hpp"

#include <algorithm>

#include "mixel/io/read.hpp"
#include "study/folder_walk.hpp"
#include "study/summary.hpp"
#include "study/text.hpp"

namespace mixel::study {
namespace {

Cohort read_cohort(const BatchOptions& options) {
  const Recipe& recipe = options.recipe;
  // It refuses outputs that the options cannot give.
  recipe.endings();
  refuse_foreign_folder(options.output, recipe.save.output.overwrite);
  if (is_same_file(options.input, options.output)) {
    throw InputError("input_is_output", "The outputs need a folder of their own, such as " +
                                            in_quotes(options.input / "derivatives" / "mixel") + '.');
  }
  Search search{recipe.named_contrast(), recipe.files.priors, options.work.cancel};
  for (const Path& mask : {recipe.files.mask, recipe.files.lesions}) {
    if (!mask.empty()) search.ignored.push_back(mask);
  }
  // A bad mask or prior is no fault of the scans.
  for (const Path& shared : search.ignored) io::read_volume(shared, {.cancel = search.cancel});
  search.ignored.push_back(options.output);
  if (!recipe.atlas_folder.empty()) search.ignored.push_back(recipe.atlas_folder);
  Cohort cohort = find_cohort(options.input, search);
  std::ranges::for_each(cohort.warnings, options.work.listener.warned);
  return cohort;
}

io::CohortSummary publish(const Cohort& cohort, const BatchOptions& options, const Ledger& ledger) {
  io::CohortSummary summary = summarise(cohort, options.recipe, ledger, options.work.cancel);
  write_summary(summary, options.recipe, ledger);
  return summary;
}

}  // namespace

BatchOutcome run_batch(const BatchOptions& options) {
  const Cohort cohort = read_cohort(options);
  const Ledger ledger(options.output);
  const Shard& shard = options.shard;
  std::vector<Scan> mine;
  for (std::size_t i = 0; i < cohort.scans.size(); ++i) {
    if (i % shard.count == shard.index) mine.push_back(cohort.scans[i]);
  }
  const std::vector<Scan> to_do = scans_to_do(mine, options.recipe, ledger, options.work);
  shard.count == 1 ? ledger.clear_all_leftovers() : ledger.clear_leftovers(mine);
  options.work.listener.planned(to_do.size(), mine.size() - to_do.size());
  BatchOutcome outcome{mine.size(), to_do.size(), work_through(to_do, options.recipe, ledger, options.work)};
  if (shard.count == 1 || is_settled(cohort, options.recipe, ledger))
    outcome.summary = publish(cohort, options, ledger);
  if (options.recipe.strict) {
    outcome.poor = std::ranges::count(summarise({mine}, options.recipe, ledger, options.work.cancel).scans,
                                      Verdict::fail, &io::CohortScan::verdict);
  }
  return outcome;
}

io::CohortSummary merge_batch(const BatchOptions& options) {
  const Cohort cohort = read_cohort(options);
  return publish(cohort, options, Ledger(options.output));
}

}  // namespace mixel::study
