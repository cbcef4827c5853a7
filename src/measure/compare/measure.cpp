#include "measure/compare/measure.hpp"

#include <algorithm>
#include <chrono>

#include "api/engine_impl.hpp"
#include "measure/compare/task.hpp"
#include "measure/roofline/benchmarks.hpp"
#include "mixel/version.hpp"

namespace mixel::compare {
namespace {

EngineOptions options_for(const Plan& plan, const std::string& device) {
  EngineOptions options = plan.engine;
  options.device = device;
  return options;
}

/// An entry for each device, with the failure of those that cannot be opened.
std::vector<Entry> find_devices(const Plan& plan, std::vector<std::string>& warnings) {
  std::vector<Entry> entries;
  if (plan.devices.empty()) {
    const DeviceList list = list_devices();
    warnings = list.warnings;
    for (const DeviceStatus& status : list.devices) {
      entries.push_back({.device = status.info, .failure = status.usable ? "" : status.reason});
    }
  }
  for (const std::string& wanted : plan.devices) {
    try {
      const DeviceInfo info = device::Session(options_for(plan, wanted)).info();
      const auto is_same = [&](const Entry& entry) { return entry.device.index == info.index; };
      if (std::ranges::none_of(entries, is_same)) entries.push_back({.device = info});
    } catch (const DeviceError& error) {
      entries.push_back({.device = {.name = "device " + wanted}, .failure = error.what()});
    }
  }
  return entries;
}

void require_a_working_device(const Run& run) {
  std::string reasons;
  for (const Entry& entry : run.devices) {
    if (entry.failure.empty()) return;
    reasons += '\n' + entry.device.name + ": " + entry.failure;
  }
  for (const std::string& warning : run.warnings) reasons += '\n' + warning;
  throw DeviceError("no_working_device", "No device works, so there is nothing to compare." + reasons);
}

/// Reports the progress of one step among several, under the device's name.
Control step_control(const Control& control, const std::string& stage, int step = 0, int steps = 1) {
  Control part;
  part.cancel = control.cancel;
  if (control.on_progress) {
    part.on_progress = [report = control.on_progress, stage, step, steps](const Progress& progress) {
      report({stage, progress.round, (step + progress.done) / steps});
    };
  }
  return part;
}

void record_result(Entry& entry, const Result& reference, const Result& result) {
  entry.iterations = result.iterations;
  for (const TissueClass& tissue : result.classes) entry.volumes_ml.push_back(tissue.volume_ml);
  entry.agreement = agreement_with(reference, result);
}

void record_profile(Entry& entry, const Profile& profile) {
  entry.solve_ms = profile.solve_ms;
  entry.chunks = profile.chunks;
  entry.device_memory_mb = profile.device_memory_mb;
  entry.slabs = profile.slabs;
  entry.kernel_ms = device::total_ms(profile.spans, Span::Kind::kernel);
  entry.transfer_ms = device::total_ms(profile.spans, Span::Kind::transfer);
}

/// Returns the profile of the median repeat.
Profile measure_job(Entry& entry, const Input& input, const Plan& plan, const Result& reference,
                    const Control& control) {
  const auto started = std::chrono::steady_clock::now();
  const EngineOptions options = options_for(plan, std::to_string(entry.device.index));
  Engine::Impl engine(std::make_unique<device::Session>(options), options);
  entry.variant = compute::variant_name(
      engine.prepare_analysis(plan.options, input.channels.size(), !input.priors.empty()));
  entry.start_ms =
      std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - started).count();

  const auto segment = [&](int step) {
    return engine.analyse(input, plan.options,
                          step_control(control, entry.device.name, step, plan.repeats + 1));
  };
  // The first run pays for fresh memory and for learning the size of chunks.
  record_result(entry, reference, segment(0));
  std::vector<Profile> profiles;
  for (int step = 1; step <= plan.repeats; ++step) profiles.push_back(segment(step).profile);
  std::ranges::sort(profiles, {}, &Profile::solve_ms);
  for (const Profile& profile : profiles) entry.repeats_ms.push_back(profile.solve_ms);
  const Profile& median = profiles.at((profiles.size() - 1) / 2);
  record_profile(entry, median);
  return median;
}

roofline::Roofline measure_roofline(const DeviceInfo& device, const Plan& plan, const Profile& profile,
                                    const Control& control) {
  EngineOptions options = options_for(plan, std::to_string(device.index));
  // The job has already given this device's notices.
  options.on_notice = nullptr;
  device::Session session(options);
  roofline::Roofline measured;
  measured.roofs = roofline::measure_roofs(session, step_control(control, "roofline of " + device.name));
  measured.kernels = roofline::place_kernels(measured.roofs, profile);
  return measured;
}

}  // namespace

Run measure_run(const Input& input, const Plan& plan, const Control& control) {
  Run run{.version = version()};
  run.devices = find_devices(plan, run.warnings);
  require_a_working_device(run);

  const Result reference =
      Engine(options_for(plan, "reference")).analyse(input, plan.options, step_control(control, "reference"));
  run.reference.device = reference.device;
  run.warnings.insert(run.warnings.end(), reference.warnings.begin(), reference.warnings.end());
  run.reference_labels_hash = labels_hash(reference.labels);
  record_result(run.reference, reference, reference);
  record_profile(run.reference, reference.profile);

  for (Entry& entry : run.devices) {
    if (!entry.failure.empty()) continue;
    Profile profile;
    try {
      profile = measure_job(entry, input, plan, reference, control);
    } catch (const DeviceError& error) {
      entry = {.device = entry.device, .failure = error.what()};
      continue;
    }
    try {
      entry.roofline = measure_roofline(entry.device, plan, profile, control);
    } catch (const DeviceError& error) {
      run.warnings.push_back(entry.device.name + " has no roofline: " + error.what());
    }
  }
  require_a_working_device(run);
  return run;
}

}  // namespace mixel::compare
