#include "study/rerun.hpp"

#include <algorithm>
#include <cstdint>
#include <set>

#include "mixel/version.hpp"
#include "study/stored_statistics.hpp"
#include "study/text.hpp"
#include "study/visits.hpp"
#include "support/contrast_name.hpp"
#include "support/workers.hpp"

namespace mixel::study {
namespace {

struct Standing {
  enum State : std::uint8_t { untried, tried, current };

  State state = untried;
  /// Why finished results give way; empty if there are none, or they only lack a file.
  std::string replaces;
  /// That of its earlier results, if this run's is another.
  std::string other_contrast;
};

/// The statistics tell it, for every version of mixel.
std::string other_contrast(const Scan& scan, const Recipe& recipe, const Ledger& ledger) {
  const StoredStatistics stored = read_statistics(ledger.output_file(scan, "_stats.json"));
  const std::string now = support::contrast_name(recipe.named_contrast());
  if (stored.named_contrast != "auto") return stored.named_contrast == now ? "" : stored.named_contrast;
  const std::string found = stored.basis.contrasts.empty() ? "" : stored.basis.contrasts.front();
  return !recipe.pipeline.contrast || found == now ? "" : found;
}

Standing standing_of(const Scan& scan, const Recipe& recipe, const Ledger& ledger) {
  const auto record = ledger.read(scan);
  if (!record || recipe.save.output.overwrite) return {};
  Standing standing{.state = record->outcome.error.empty() ? Standing::untried : Standing::tried};
  const bool is_done = record->outcome.status == io::CohortScan::Status::done;
  const bool is_alike = recipe.fits(scan, *record);
  if (is_done && record->outcome.version != version()) {
    standing.replaces = "made by mixel " + record->outcome.version + "; this is " + version();
  } else if (is_done && !is_alike) {
    standing.replaces = "made from another input or with other options";
  } else if (is_done && has_outputs(scan, *record, recipe, ledger)) {
    standing.state = Standing::current;
  }
  if (!is_done || !is_alike) standing.other_contrast = other_contrast(scan, recipe, ledger);
  return standing;
}

}  // namespace

std::vector<Scan> scans_to_do(const std::vector<Scan>& scans, const Recipe& recipe, const Ledger& ledger,
                              const WorkOptions& options) {
  std::vector<Standing> standings(scans.size());
  support::parallel_for(scans.size(), recipe.engine.threads, [&](std::size_t i) {
    options.cancel.throw_if_cancelled();
    standings[i] = standing_of(scans[i], recipe, ledger);
  });
  std::map<std::string, std::size_t> replaced;
  for (std::size_t i = 0; i < scans.size(); ++i) {
    if (!standings[i].replaces.empty()) ++replaced[standings[i].replaces];
    if (standings[i].other_contrast.empty()) continue;
    throw InputError("other_contrast", in_quotes(ledger.output()) + " has results of the contrast " +
                                           standings[i].other_contrast + " for " + in_quotes(scans[i].name) +
                                           ", which this run would replace.");
  }
  for (const auto& [cause, count] : replaced)
    options.listener.warned("Replacing the results of " + count_of(count, "scan") + ", " + cause + '.');
  std::vector<Scan> to_do;
  std::set<const Visits*> taken;
  for (const Standing::State state : {Standing::untried, Standing::tried}) {
    for (std::size_t i = 0; i < scans.size(); ++i) {
      if (standings[i].state != state || (scans[i].visits && !taken.insert(scans[i].visits.get()).second))
        continue;
      std::ranges::move(with_other_visits(scans[i]), std::back_inserter(to_do));
    }
  }
  return to_do;
}

}  // namespace mixel::study
