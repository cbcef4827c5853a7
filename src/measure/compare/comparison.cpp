#include "measure/compare/comparison.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace mixel::compare {
namespace {

std::string machine_name(const Comparison& comparison, const Run& run) {
  const std::string place = std::to_string(&run - comparison.runs.data() + 1);
  if (run.machine.empty()) return "run " + place;
  const bool shared = std::ranges::count(comparison.runs, run.machine, &Run::machine) > 1;
  return shared ? run.machine + ", run " + place : run.machine;
}

Contender contender(const Comparison& comparison, const Run& run, const Entry& entry) {
  std::string name = entry.device.name;
  if (std::ranges::count(run.devices, name, [](const Entry& other) { return other.device.name; }) > 1) {
    name += fmt::format(" #{}", entry.device.index);
  }
  if (comparison.runs.size() > 1) name += " (" + machine_name(comparison, run) + ')';
  return {&run, &entry, name};
}

}  // namespace

bool Entry::is_unsteady() const {
  // An idle machine's repeats lie within a quarter of each other, or within a few of its scheduler's ticks.
  return !repeats_ms.empty() &&
         repeats_ms.back() > std::max(1.25 * repeats_ms.front(), repeats_ms.front() + 10);
}

double Entry::share_of_roof() const {
  double time_ms = 0;
  double least_ms = 0;
  if (!roofline) return 0;
  for (const roofline::KernelPoint& kernel : roofline->kernels) {
    time_ms += kernel.time_ms;
    least_ms += kernel.time_ms * kernel.share_of_roof;
  }
  return time_ms > 0 ? least_ms / time_ms : 0;
}

std::vector<Contender> contenders(const Comparison& comparison) {
  std::vector<Contender> all;
  for (const Run& run : comparison.runs) {
    for (const Entry& entry : run.devices) {
      if (entry.failure.empty()) all.push_back(contender(comparison, run, entry));
    }
  }
  std::ranges::stable_sort(all, {}, [](const Contender& one) { return one.entry->solve_ms; });
  return all;
}

std::vector<Contender> references(const Comparison& comparison) {
  std::vector<Contender> all;
  all.reserve(comparison.runs.size());
  for (const Run& run : comparison.runs) all.push_back(contender(comparison, run, run.reference));
  return all;
}

std::optional<std::size_t> labels_differing_between(const Contender& a, const Contender& b) {
  if (a.run->reference_labels_hash != b.run->reference_labels_hash) return std::nullopt;
  return labels_differing_between(a.entry->agreement, b.entry->agreement);
}

std::vector<std::string> warnings_of(const Comparison& comparison) {
  std::vector<std::string> warnings;
  for (const Run& run : comparison.runs) {
    const std::string machine = machine_name(comparison, run);
    const std::string lead = comparison.runs.size() > 1 ? machine + ": " : "";
    for (const std::string& warning : run.warnings) warnings.push_back(lead + warning);
    for (const Entry& entry : run.devices) {
      const std::string name = contender(comparison, run, entry).name;
      if (!entry.failure.empty()) {
        warnings.push_back(name + " failed: " + entry.failure);
      } else if (!entry.agreement.is_close()) {
        warnings.push_back(name + " differs from the reference by more than 1 part in 10,000.");
      }
      if (entry.is_unsteady()) {
        warnings.push_back(fmt::format(
            "The repeats on {} took from {:.0f} to {:.0f} ms, so the machine was probably busy and all its "
            "times may be too long. Measure again when it is idle.",
            name, entry.repeats_ms.front(), entry.repeats_ms.back()));
      }
    }
    const Run& first = comparison.runs.front();
    if (run.version != first.version) {
      warnings.push_back(fmt::format("{}It used mixel {}, and {} used {}.", lead, run.version,
                                     machine_name(comparison, first), first.version));
    }
    if (run.reference_labels_hash != first.reference_labels_hash) {
      warnings.push_back(fmt::format(
          "{}Its reference labels are not those of {}, so their devices can be compared by volumes only.",
          lead, machine_name(comparison, first)));
    }
  }
  return warnings;
}

}  // namespace mixel::compare
