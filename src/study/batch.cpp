#include "study/batch.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "mixel/io/read.hpp"
#include "study/derived_files.hpp"
#include "study/folder_walk.hpp"
#include "study/rerun.hpp"
#include "study/run_lock.hpp"
#include "study/summary.hpp"
#include "study/text.hpp"
#include "study/visits.hpp"

namespace mixel::study {
namespace {

/// Gives each scan the corrections that the user has saved beside its outputs.
void add_saved_corrections(Cohort& cohort, const BatchOptions& options) {
  const Ledger ledger(options.output);
  for (Scan& scan : cohort.scans) {
    const Path saved = io::corrections_file(ledger.output_file(scan, "_stats.json"));
    if (!is_listed(saved)) continue;
    if (!options.recipe.wants_atlas()) {
      scan.warnings.emplace_back("Its saved corrections are not used, since they need an atlas.");
      continue;
    }
    if (!scan.listed_corrections.empty() && !is_same_file(scan.listed_corrections, saved))
      scan.warnings.emplace_back("Its saved corrections are used in place of those that the list gives.");
    scan.saved_corrections = saved;
  }
}

Cohort read_cohort(const BatchOptions& options) {
  const Recipe& recipe = options.recipe;
  refuse_foreign_folder(options.output, recipe.save.output.overwrite);
  if (is_same_file(options.input, options.output)) {
    throw InputError("input_is_output", "The outputs need a folder of their own, such as " +
                                            in_quotes(options.input / "derivatives" / "mixel") + '.');
  }
  Search search = options.search;
  search.contrast = recipe.named_contrast();
  if (!recipe.files.series.empty()) search.series = recipe.files.series.front();
  search.threads = recipe.engine.threads;
  search.cancel = options.work.cancel;
  search.is_known_name = [ledger = Ledger(options.output)](const std::string& name) {
    return ledger.read({.name = name}).has_value();
  };
  search.ignored = recipe.files.priors;
  for (const Path& mask : {recipe.files.mask, recipe.files.lesions}) {
    if (!mask.empty()) search.ignored.push_back(mask);
  }
  // A bad mask or prior is no fault of the scans.
  for (const Path& shared : search.ignored) io::read_volume(shared, {.cancel = search.cancel});
  search.ignored.push_back(options.output);
  if (!recipe.atlas_folder.empty()) search.ignored.push_back(recipe.atlas_folder);
  Cohort cohort = find_cohort(options.input, search);
  if (recipe.save.for_fmriprep) keep_one_scan_per_participant(cohort, options.output);
  if (recipe.longitudinal && !recipe.wants_atlas())
    throw InputError("change_needs_atlas",
                     "Measuring change needs an atlas, three classes and no priors of your own.");
  add_saved_corrections(cohort, options);
  if (recipe.longitudinal) join_visits(cohort);
  // It refuses outputs that the options cannot give.
  for (const Scan& scan : cohort.scans) recipe.endings(scan);
  const std::size_t not_dicom = std::ranges::count_if(
      cohort.scans, [](const Scan& scan) { return io::strip_volume_suffix(scan.image.path).has_value(); });
  if (recipe.save.dicom_segmentation && not_dicom > 0)
    cohort.warnings.push_back("A DICOM Segmentation needs a DICOM series, so " + count_of(not_dicom, "scan") +
                              " will have none.");
  std::ranges::for_each(cohort.warnings, options.work.listener.warned);
  options.work.listener.passed_over(cohort.passed_over);
  return cohort;
}

std::vector<Scan> share_of(const Cohort& cohort, const BatchOptions& options) {
  std::map<std::string, std::size_t> participants;
  std::vector<Scan> mine;
  for (std::size_t units = 0; const Scan& scan : cohort.scans) {
    const bool by_participant = options.recipe.longitudinal && !scan.participant.empty();
    const std::size_t unit =
        by_participant ? participants.try_emplace(scan.participant, units).first->second : units;
    units += unit == units ? 1 : 0;
    if (unit % options.shard.count == options.shard.index) mine.push_back(scan);
  }
  return mine;
}

std::set<std::string> names_of(const std::vector<Scan>& scans) {
  std::set<std::string> names;
  for (const Scan& scan : scans) names.insert(scan.name);
  return names;
}

std::string options_digest(const BatchOptions& options) {
  std::string facts = options.recipe.options_text();
  for (const Contrast contrast : options.search.with) facts += std::to_string(static_cast<int>(contrast));
  return digest(facts);
}

io::CohortSummary publish(const Cohort& cohort, const BatchOptions& options, const Ledger& ledger,
                          const CancelToken& cancel, const std::set<std::string>& to_do = {}) {
  io::CohortSummary summary = summarise(cohort, options.recipe, ledger, to_do, cancel);
  write_summary(summary, ledger);
  return summary;
}

}  // namespace

BatchOutcome run_batch(const BatchOptions& options) {
  const Recipe& recipe = options.recipe;
  const Cohort cohort = read_cohort(options);
  const Ledger ledger(options.output);
  ledger.create();
  const RunLock lock(options.output, options_digest(options));
  const bool is_whole = options.shard.count == 1 && options.summarises;
  const std::vector<Scan> mine = share_of(cohort, options);
  const std::vector<Scan> to_do = scans_to_do(mine, recipe, ledger, options.work);
  if (!is_whole) ledger.clear_leftovers(mine);
  if (is_whole && lock.is_alone()) ledger.clear_all_leftovers();
  describe_data_set(recipe, ledger);
  // The inputs of a scan that is up to date may have moved.
  for (const std::set<std::string> renewed = names_of(to_do); const Scan& scan : mine) {
    if (!renewed.contains(scan.name)) recipe.note(scan, options.output);
  }
  // Wherever this run is killed, no table may vouch for a file that it has replaced.
  if (!to_do.empty() && !is_whole) remove_summary(ledger);
  if (!to_do.empty() && is_whole && has_summary(ledger))
    publish(cohort, options, ledger, options.work.cancel, names_of(to_do));

  options.work.listener.planned(to_do.size(), mine.size() - to_do.size());
  BatchOutcome outcome{mine.size(), to_do.size()};
  try {
    outcome.tally = work_through(to_do, recipe, ledger, options.work);
  } catch (const Cancelled&) {
    if (is_whole) publish(cohort, options, ledger, CancelToken());
    throw;
  }
  if (is_whole || (options.summarises && is_settled(cohort, recipe, ledger)))
    outcome.summary = publish(cohort, options, ledger, options.work.cancel);
  if (recipe.strict) {
    outcome.poor = std::ranges::count_if(
        mine, [&](const Scan& scan) { return state_of(scan, recipe, ledger).verdict == Verdict::fail; });
  }
  return outcome;
}

io::CohortSummary merge_batch(const BatchOptions& options) {
  const Cohort cohort = read_cohort(options);
  const Ledger ledger(options.output);
  ledger.create();
  const RunLock lock(options.output, options_digest(options));
  describe_data_set(options.recipe, ledger);
  return publish(cohort, options, ledger, options.work.cancel);
}

BatchPlan plan_batch(const BatchOptions& options) {
  const Cohort cohort = read_cohort(options);
  BatchPlan plan{share_of(cohort, options), {}, cohort.passed_over};
  plan.to_do = names_of(scans_to_do(plan.scans, options.recipe, Ledger(options.output), options.work));
  return plan;
}

}  // namespace mixel::study
