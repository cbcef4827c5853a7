#include "study/scan_job.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "mixel/save_change.hpp"
#include "mixel/version.hpp"
#include "study/delivery.hpp"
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

using Outcomes = std::vector<io::CohortScan>;

io::CohortScan::Joint joint_of(const Change& change, const Scan& scan, const Recipe& recipe) {
  const Visit& visit = change.visits[scan.visit];
  io::CohortScan::Joint joint{scan.visits->scans[0].name,
                              recipe.save.report ? scan.visits->record.name + ".html" : "",
                              change.verdict,
                              {},
                              visit.volumes,
                              {},
                              visit.thickness};
  for (const Notice& notice : change.notices) {
    if (notice.level == Notice::Level::warning) joint.reasons.push_back(notice.message);
  }
  for (const ChangedLesion::Kind kind : lesion_change_kinds) {
    if (visit.lesions) joint.changed_lesions.push_back(visit.lesions->total_of(kind).count);
  }
  return joint;
}

class ScanJob {
 public:
  ScanJob(std::span<const Scan> scans, const Recipe& recipe, const Ledger& ledger, const Listener& listener)
      : scans_(scans),
        recipe_(recipe),
        ledger_(ledger),
        listener_(listener),
        work_(ledger.output(), scans[0].name) {
    // The stamps are taken before the reading, so that a scan that changes meanwhile is done again.
    for (const Scan& scan : scans)
      deliveries_.emplace_back(scan, recipe.endings(scan), recipe.stamp(scan, version()), ledger, work_);
  }

  Outcomes run(EnginePool& engines, const CancelToken& cancel) {
    // This comes first, lest an earlier change outlast a failure.
    std::ranges::for_each(deliveries_, &Delivery::withdraw_change);
    Outcomes outcomes =
        scans_[0].visits ? fit_jointly(engines, cancel) : Outcomes{fit_alone(engines, cancel)};
    for (std::size_t v = 0; v < scans_.size(); ++v) {
      deliveries_[v].note(outcomes[v]);
      outcomes[v] = with_warnings_of(scans_[v], std::move(outcomes[v]));
    }
    return outcomes;
  }

  /// Returns the outcomes with the message as it was laid out.
  Outcomes note_error(io::CohortScan::Status status, const char* code, const std::string& message) {
    for (Delivery& delivery : deliveries_)
      delivery.note(
          {.status = status, .error = listener_.explain(code, on_one_line(without_folders(message)))});
    return Outcomes(scans_.size(), {.status = status, .error = listener_.explain(code, message)});
  }

 private:
  io::CohortScan fit_alone(EnginePool& engines, const CancelToken& cancel) {
    if (scans_[0].problem) throw InputError(*scans_[0].problem);
    io::Settings settings = recipe_.for_scan(scans_[0]);
    deliveries_[0].claim(settings.files.paths(), recipe_.save.output.overwrite);
    settings.save.prefix = deliveries_[0].prefix();
    settings.save.output.cancel = cancel;
    io::ResultWriter writer(settings.save, settings.pipeline, settings.counts());

    io::Subject subject = io::load_subject(settings.files, settings.engine.threads, cancel);
    const PipelineOptions options =
        io::keeping_results_for(settings.save, io::options_for(settings, subject));
    Result result;
    engines.run(
        [&](Engine& engine) { result = engine.analyse(subject.input(), options, {.cancel = cancel}); },
        cancel);
    writer.write(subject.input(), subject.geometry(), result, subject.record);
    return deliver(0, subject, result);
  }

  Outcomes fit_jointly(EnginePool& engines, const CancelToken& cancel) {
    const Visits& visits = *scans_[0].visits;
    Delivery of_all(visits.record, io::change_endings(recipe_.save), recipe_.stamp(scans_[0], version()),
                    ledger_, work_);
    io::SaveOptions save = recipe_.save;
    save.prefix = support::path_of(
        support::text_of(of_all.prefix()).substr(0, support::text_of(of_all.prefix()).rfind('_')));
    save.output.cancel = cancel;
    std::vector<io::SubjectFiles> files;
    std::vector<Path> inputs;
    for (const Scan& scan : scans_) {
      const io::Settings settings = recipe_.for_scan(scan);
      save.dicom_segmentation &= settings.save.dicom_segmentation;
      std::ranges::move(files.emplace_back(settings.files).paths(), std::back_inserter(inputs));
    }
    of_all.claim(inputs, save.output.overwrite);
    std::vector<Path> prefixes;
    for (Delivery& delivery : deliveries_) {
      delivery.claim(inputs, save.output.overwrite);
      delivery.join(of_all);
      prefixes.push_back(delivery.prefix());
    }
    const PipelineOptions options = io::keeping_results_for(save, recipe_.pipeline);
    io::ChangeWriter writer(save, options, files, prefixes);

    std::vector<io::Subject> subjects;
    std::vector<Input> images;
    for (std::size_t v = 0; v < scans_.size(); ++v) {
      images.push_back(
          subjects.emplace_back(io::load_subject(files[v], recipe_.engine.threads, cancel)).input());
      io::options_for(recipe_.for_scan(scans_[v]), subjects[v]);
    }
    Change change;
    engines.run([&](Engine& engine) { change = engine.measure_change(images, options, {.cancel = cancel}); },
                cancel);
    io::add_history(change, subjects, visits.days);
    writer.write(subjects, change);
    Outcomes outcomes;
    for (std::size_t v = 0; v < scans_.size(); ++v)
      outcomes.emplace_back(deliver(v, subjects[v], change.visits[v].result)).joint =
          joint_of(change, scans_[v], recipe_);
    of_all.deliver();
    of_all.note({.status = io::CohortScan::Status::done});
    return outcomes;
  }

  io::CohortScan deliver(std::size_t v, const io::Subject& subject, const Result& result) {
    deliveries_[v].deliver();
    recipe_.note(scans_[v], ledger_.output());
    work_.deliver_text(io::cohort_picture(subject.input(), subject.geometry(), result),
                       ledger_.picture_file(scans_[v]));
    return outcome_of(result, subject.record, listener_);
  }

  const std::span<const Scan> scans_;
  const Recipe& recipe_;
  const Ledger& ledger_;
  const Listener& listener_;
  const WorkFolder work_;
  std::vector<Delivery> deliveries_;
};

}  // namespace

std::vector<io::CohortScan> run_scans(std::span<const Scan> scans, const Recipe& recipe, const Ledger& ledger,
                                      EnginePool& engines, const Listener& listener,
                                      const CancelToken& cancel) {
  using enum io::CohortScan::Status;
  ScanJob job(scans, recipe, ledger, listener);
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
