#include "scan_job.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "folder_walk.hpp"
#include "text.hpp"

namespace mixel::cli::batch {
namespace {

/// Further lines may quote a DICOM file's free text, which stays out of outputs.
std::string first_line(const std::string& message) { return message.substr(0, message.find('\n')); }

io::CohortScan outcome_of(const Result& result, const io::RunRecord& run) {
  io::CohortScan outcome{.status = io::CohortScan::Status::done, .warnings = run.warnings};
  outcome.warnings.insert(outcome.warnings.end(), result.warnings.begin(), result.warnings.end());
  double least_gap = std::numeric_limits<double>::infinity();
  for (std::size_t k = 0; k < result.classes.size(); ++k) {
    outcome.volumes_ml.push_back(result.classes[k].volume_ml);
    if (k > 0)
      least_gap = std::min(least_gap, std::abs(result.classes[k].mean[0] - result.classes[k - 1].mean[0]));
  }
  const double ratio = least_gap / result.noise_sd.at(0);
  outcome.contrast_to_noise = std::isfinite(ratio) ? ratio : 0;
  return outcome;
}

class ScanJob {
 public:
  ScanJob(const Scan& scan, const Recipe& recipe, const Ledger& ledger)
      : scan_(scan), recipe_(recipe), ledger_(ledger), work_(ledger.output(), scan.name) {
    const auto earlier = ledger.read(scan);
    if (earlier) record_.files = earlier->files;
    list_of_files_is_lost_ = earlier && earlier->stamp.empty();
    // Before the reading, so that a scan that changes meanwhile is done again.
    record_.stamp = recipe.stamp(scan);
  }

  io::CohortScan run(EnginePool& engines, const EngineOptions& engine_options, const CancelToken& cancel) {
    refuse_to_replace_foreign_files();
    io::SaveOptions save = recipe_.save;
    save.prefix = work_.path() / Path(scan_.name).filename();
    save.output.cancel = cancel;
    io::ResultWriter writer(save, recipe_.options);

    SubjectFiles files = recipe_.inputs;
    files.images = {scan_.path};
    if (!is_folder(scan_.path)) files.series.clear();
    Subject subject = load_subject(files, save.output.threads, cancel);
    const Result result = engines.segment(subject.input(), cancel);
    subject.record.engine = engine_options;
    writer.write(subject.input(), subject.geometry(), result, subject.record);
    deliver();
    return note(outcome_of(result, subject.record));
  }

  io::CohortScan note(io::CohortScan outcome) {
    record_.outcome = outcome;
    record_.outcome.error = first_line(outcome.error);
    ledger_.write(scan_, record_, work_);
    return outcome;
  }

 private:
  void refuse_to_replace_foreign_files() {
    for (const std::string& ending : recipe_.endings()) {
      const Path file = ledger_.output_file(scan_, ending);
      if (list_of_files_is_lost_) record_.files.try_emplace(ending);
      if (record_.files.contains(ending) || recipe_.save.output.overwrite || !is_present(file)) continue;
      // Another run of the same command may just have put it there.
      if (const auto now = ledger_.read(scan_); now && now->files.contains(ending)) continue;
      throw InputError(in_quotes(file) +
                       " exists, and no batch made it. Move it, or replace it with --force.");
    }
    std::vector<std::string> touched = recipe_.endings();
    for (const auto& [ending, size] : record_.files) touched.push_back(ending);
    for (const std::string& ending : touched) {
      if (!is_same_file(ledger_.output_file(scan_, ending), scan_.path)) continue;
      throw InputError("It is one of its own outputs. Choose another output folder.");
    }
  }

  void deliver() {
    const std::string stem = Path(scan_.name).filename().string();
    const std::vector<std::string> endings = recipe_.endings();
    const auto earlier_files = record_.files;
    for (const std::string& ending : endings) {
      std::error_code reported_on_delivery;
      record_.files[ending] = file_size(work_.path() / (stem + ending), reported_on_delivery);
    }
    note({});
    // Earlier files go first, so that old and new never stand side by side.
    for (const auto& [ending, size] : earlier_files) {
      std::error_code error;
      remove(ledger_.output_file(scan_, ending), error);
      if (!error && std::ranges::count(endings, ending) == 0) record_.files.erase(ending);
    }
    for (const std::string& ending : endings)
      work_.deliver(stem + ending, ledger_.output_file(scan_, ending));
  }

  const Scan& scan_;
  const Recipe& recipe_;
  const Ledger& ledger_;
  const WorkFolder work_;
  Record record_;
  bool list_of_files_is_lost_ = false;
};

}  // namespace

io::CohortScan run_scan(const Scan& scan, const Recipe& recipe, const Ledger& ledger, EnginePool& engines,
                        const EngineOptions& engine_options, const CancelToken& cancel) {
  ScanJob job(scan, recipe, ledger);
  const auto fail = [&](const std::string& cause) {
    // Ctrl-C also reaches the process that reads DICOM, whose end is then no fault of the scan.
    cancel.throw_if_cancelled();
    return job.note({.status = io::CohortScan::Status::failed, .error = cause});
  };
  try {
    return job.run(engines, engine_options, cancel);
  } catch (const Cancelled&) {
    throw;
  } catch (const DevicesLost&) {
    throw;
  } catch (const DeviceError& error) {
    job.note({.error = error.what()});
    throw;
  } catch (const OutputError& error) {
    job.note({.error = error.what()});
    throw;
  } catch (const std::bad_alloc&) {
    return fail("Out of host memory. Allow the job more, or lower --jobs.");
  } catch (const std::exception& error) {
    return fail(error.what());
  }
}

}  // namespace mixel::cli::batch
