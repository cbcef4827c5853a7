#include "study/workers.hpp"

#include <algorithm>
#include <atomic>
#include <mutex>

#include "study/scan_job.hpp"
#include "support/background.hpp"
#include "support/platform.hpp"
#include "support/span.hpp"
#include "support/workers.hpp"

namespace mixel::study {
namespace {

/// One unwritable place is that scan's trouble; more look like a full disk.
constexpr int most_unwritten_in_a_row = 3;

/// Hears from the workers how each scan went.
class Tracker {
 public:
  Tracker(std::size_t scans, const Listener& listener) : scans_(scans), listener_(listener) {}

  Tally tally() const { return tally_; }

  void finished(const Scan& scan, io::CohortScan outcome) {
    const std::scoped_lock lock(mutex_);
    const bool done = outcome.status == io::CohortScan::Status::done;
    ++(done ? tally_.done : tally_.failed);
    if (done) unwritten_in_a_row_ = 0;
    outcome.name = scan.name;
    listener_.finished(outcome, tally_.done + tally_.failed, scans_);
  }

  /// Call these while handling the error.
  void left_pending(const Scan& scan, const Error& error, bool unwritten) {
    const std::scoped_lock lock(mutex_);
    listener_.warned(scan.name +
                     " is left for the next run: " + listener_.explain(error.code(), error.what()));
    tally_.trouble = std::current_exception();
    if (unwritten && ++unwritten_in_a_row_ >= most_unwritten_in_a_row) give_up_ = true;
  }
  void lost_devices() {
    const std::scoped_lock lock(mutex_);
    tally_.trouble = std::current_exception();
    give_up_ = true;
  }
  /// The scans in hand may still finish.
  bool has_given_up() const { return give_up_; }

 private:
  std::size_t scans_;
  const Listener& listener_;
  std::mutex mutex_;
  Tally tally_;
  int unwritten_in_a_row_ = 0;
  std::atomic<bool> give_up_ = false;
};

}  // namespace

Tally work_through(const std::vector<Scan>& scans, Recipe recipe, const Ledger& ledger,
                   const WorkOptions& options) {
  if (scans.empty()) return {};
  std::vector<std::span<const Scan>> units;
  for (std::size_t first = 0; first < scans.size(); first += units.back().size())
    units.emplace_back(&scans[first], scans[first].visits ? scans[first].visits->scans.size() : 1);
  EngineOptions& engine = recipe.engine;
  const std::vector devices = options.devices.empty() ? std::vector{engine.device} : options.devices;
  const unsigned threads = engine.threads > 0 ? engine.threads : support::usable_cores();
  // Even one core can read while a GPU solves, and every device needs a worker.
  const auto least_jobs = static_cast<unsigned>(engine.threads > 0 ? 1 : devices.size() + 1);
  const unsigned jobs =
      std::min<std::size_t>(options.jobs > 0 ? options.jobs : std::max(threads, least_jobs), units.size());
  engine.threads = recipe.save.output.threads = std::max(1U, threads / jobs);

  auto engines = EnginePool::open({.engine = engine,
                                   .devices = devices,
                                   .queues = options.queues,
                                   .callers = jobs,
                                   .pipeline = io::keeping_results_for(recipe.save, recipe.pipeline),
                                   .with_priors = !recipe.files.priors.empty(),
                                   .listener = options.listener},
                                  options.cancel);
  const auto started = std::chrono::steady_clock::now();
  options.listener.began(scans.size());
  Tracker tracker(scans.size(), options.listener);
  support::parallel_for(units.size(), jobs, [&](std::size_t i) {
    options.cancel.throw_if_cancelled();
    if (tracker.has_given_up()) return;
    try {
      const auto outcomes = run_scans(units[i], recipe, ledger, *engines, options.listener, options.cancel);
      for (std::size_t v = 0; v < outcomes.size(); ++v) tracker.finished(units[i][v], outcomes[v]);
    } catch (const DevicesLost&) {
      tracker.lost_devices();
    } catch (const DeviceError& error) {
      tracker.left_pending(units[i][0], error, false);
    } catch (const OutputError& error) {
      tracker.left_pending(units[i][0], error, true);
    }
  });
  Tally tally = tracker.tally();
  tally.devices = engines->description();
  tally.seconds = support::span_since(started).duration_ms / 1000;
  // Drivers are slow to close, and the process ends soon.
  support::in_background([closing = std::move(engines)]() mutable { closing.reset(); });
  return tally;
}

}  // namespace mixel::study
