#include "study/scan_job.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>

#include "mixel/version.hpp"
#include "study/folder_walk.hpp"
#include "study/shown_paths.hpp"
#include "study/text.hpp"
#include "support/path_text.hpp"

namespace mixel::study {
namespace {

/// A list of series, as one cell.
std::string on_one_line(std::string message) {
  for (std::size_t at = 0; (at = message.find("\n  ", at)) != std::string::npos;)
    message.replace(at, 3, message[at - 1] == ':' ? " " : "; ");
  return message;
}

void add_findings(io::CohortScan& outcome, const Result& result, const Listener& listener) {
  if (result.quality) {
    outcome.verdict = result.quality->verdict;
    for (const Notice& reason : result.quality->reasons)
      outcome.reasons.push_back(listener.explain(reason.code, reason.message));
  }
  if (result.anatomy) {
    outcome.intracranial_ml = result.anatomy->intracranial_ml;
    for (const Structure& structure : result.anatomy->structures)
      outcome.structures_ml.emplace_back(structure.name, structure.volume_ml);
  }
  if (result.lesions) {
    outcome.lesions_ml = result.lesions->volume_ml;
    outcome.lesion_count = result.lesions->count;
  }
}

io::CohortScan outcome_of(const Result& result, const io::RunRecord& run, const Listener& listener) {
  io::CohortScan outcome{.status = io::CohortScan::Status::done, .warnings = run.warnings};
  for (const Notice& notice : result.notices) {
    if (notice.level == Notice::Level::warning)
      outcome.warnings.push_back(listener.explain(notice.code, notice.message));
  }
  double least_gap = std::numeric_limits<double>::infinity();
  for (std::size_t k = 0; k < result.classes.size(); ++k) {
    outcome.volumes_ml.push_back(result.classes[k].volume_ml);
    if (k > 0)
      least_gap = std::min(least_gap, std::abs(result.classes[k].mean[0] - result.classes[k - 1].mean[0]));
  }
  const double ratio = least_gap / result.noise_sd.at(0);
  outcome.contrast_to_noise = std::isfinite(ratio) ? ratio : 0;
  add_findings(outcome, result, listener);
  return outcome;
}

class ScanJob {
 public:
  ScanJob(const Scan& scan, const Recipe& recipe, const Ledger& ledger, const Listener& listener)
      : scan_(scan),
        recipe_(recipe),
        ledger_(ledger),
        listener_(listener),
        endings_(recipe.endings(scan)),
        work_(ledger.output(), scan.name) {
    const auto earlier = ledger.read(scan);
    if (earlier) record_.files = earlier->files;
    list_of_files_is_lost_ = earlier && earlier->stamp.empty();
    // Before the reading, so that a scan that changes meanwhile is done again.
    record_.stamp = recipe.stamp(scan, version());
  }

  io::CohortScan run(EnginePool& engines, const CancelToken& cancel) {
    if (scan_.problem) throw InputError(*scan_.problem);
    io::Settings settings = recipe_.for_scan(scan_);
    claim_files(settings.files.paths());
    settings.save.prefix = work_.path() / support::path_of(scan_.name).filename();
    settings.save.output.cancel = cancel;
    io::ResultWriter writer(settings.save, settings.pipeline, settings.counts());

    io::Subject subject = io::load_subject(settings.files, settings.engine.threads, cancel);
    const PipelineOptions options =
        io::keeping_results_for(settings.save, io::options_for(settings, subject));
    const Result result = engines.analyse(subject.input(), options, cancel);
    writer.write(subject.input(), subject.geometry(), result, subject.record);
    deliver();
    work_.deliver_text(io::cohort_picture(subject.input(), subject.geometry(), result),
                       ledger_.picture_file(scan_));
    note(outcome_of(result, subject.record, listener_));
    return with_warnings_of(scan_, record_.outcome);
  }

  /// Returns the outcome with the message as it was laid out.
  io::CohortScan note_error(io::CohortScan::Status status, const char* code, const std::string& message) {
    note({.status = status, .error = listener_.explain(code, on_one_line(without_folders(message)))});
    return {.status = status, .error = listener_.explain(code, message)};
  }

 private:
  void note(io::CohortScan outcome) {
    record_.outcome = std::move(outcome);
    ledger_.write(scan_, record_, work_);
  }

  /// Notes the files that the result will replace or remove, and refuses if one of them must stay.
  void claim_files(const std::vector<Path>& inputs) {
    const auto is_input = [&](const std::string& ending) {
      const Path file = ledger_.output_file(scan_, ending);
      return std::ranges::any_of(inputs, [&](const Path& input) { return is_same_file(file, input); });
    };
    if (std::ranges::any_of(endings_, is_input)) {
      throw InputError("input_is_output",
                       "An input is one of its own outputs. Choose another output folder.");
    }
    std::erase_if(record_.files, [&](const auto& file) { return is_input(file.first); });

    const Path prefix = ledger_.output_file(scan_, "");
    std::set<std::string> touched(endings_.begin(), endings_.end());
    for (const Path& file : io::earlier_files(prefix, inputs))
      touched.insert(support::text_of(file).substr(support::text_of(prefix).size()));
    for (const std::string& ending : touched) {
      const Path file = ledger_.output_file(scan_, ending);
      if (is_folder(file)) throw InputError("bad_output_name", in_quotes(file) + " is a folder. Move it.");
      if (list_of_files_is_lost_) record_.files.try_emplace(ending);
      if (record_.files.contains(ending) || recipe_.save.output.overwrite || !is_present(file)) continue;
      // Another run of the same command may just have put it there.
      if (const auto now = ledger_.read(scan_); now && now->files.contains(ending)) continue;
      throw InputError("foreign_file", in_quotes(file) + " exists, and no batch made it.");
    }
    claimed_ = std::move(touched);
  }

  void deliver() {
    const std::string stem = support::text_of(support::path_of(scan_.name).filename());
    std::vector<std::string> endings;
    for (const std::string& ending : endings_) {
      std::error_code reported_on_delivery;
      const Path made = work_.path() / support::path_of(stem + ending);
      if (status(made, reported_on_delivery).type() != std::filesystem::file_type::not_found) {
        endings.push_back(ending);
        record_.files[ending] = file_size(made, reported_on_delivery);
      } else {
        record_.absent.insert(ending);
      }
    }
    for (const std::string& ending : claimed_) record_.files.try_emplace(ending);
    note({});
    // Earlier files go first, so that old and new never stand side by side.
    for (const auto& [ending, size] : std::map(record_.files)) {
      std::error_code error;
      remove(ledger_.output_file(scan_, ending), error);
      if (!error && std::ranges::count(endings, ending) == 0) record_.files.erase(ending);
    }
    for (const std::string& ending : endings)
      work_.deliver(support::path_of(stem + ending), ledger_.output_file(scan_, ending));
    // The record must not reach the disk before the files' names do.
    make_durable(ledger_.output_file(scan_, "").parent_path());
  }

  const Scan& scan_;
  const Recipe& recipe_;
  const Ledger& ledger_;
  const Listener& listener_;
  const std::vector<std::string> endings_;
  const WorkFolder work_;
  Record record_;
  std::set<std::string> claimed_;
  bool list_of_files_is_lost_ = false;
};

}  // namespace

io::CohortScan run_scan(const Scan& scan, const Recipe& recipe, const Ledger& ledger, EnginePool& engines,
                        const Listener& listener, const CancelToken& cancel) {
  using enum io::CohortScan::Status;
  ScanJob job(scan, recipe, ledger, listener);
  const auto fail = [&](const char* code, const std::string& cause) {
    // Ctrl-C also reaches the process that reads DICOM, whose end is then no fault of the scan.
    cancel.throw_if_cancelled();
    return job.note_error(failed, code, cause);
  };
  try {
    return job.run(engines, cancel);
  } catch (const Cancelled&) {
    throw;
  } catch (const DevicesLost&) {
    throw;
  } catch (const DeviceError& error) {
    job.note_error(pending, error.code(), error.what());
    throw;
  } catch (const OutputError& error) {
    job.note_error(pending, error.code(), error.what());
    throw;
  } catch (const Error& error) {
    return fail(error.code(), error.what());
  } catch (const std::bad_alloc&) {
    return fail("out_of_host_memory", "Out of host memory.");
  } catch (const std::exception& error) {
    return fail("error", error.what());
  }
}

}  // namespace mixel::study
