#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "measure/compare/agreement.hpp"
#include "measure/roofline/roofs.hpp"
#include "mixel/engine.hpp"

namespace mixel::compare {

/// What every run of a comparison has in common.
struct Task {
  std::vector<std::string> images;
  Grid grid;
  /// Of the voxels of the images, the mask and the priors.
  std::string content_hash;
  /// Names as on the command line, with their values.
  std::vector<std::pair<std::string, std::string>> options;
};

/// One device's part in a run. The times are those of the median repeat.
struct Entry {
  DeviceInfo device;
  /// If not empty, the device failed, and nothing below is known.
  std::string failure;

  std::string variant;
  /// To open the device and build or load its kernels.
  double start_ms = 0;
  double solve_ms = 0;
  /// The solve times of all repeats, rising. Empty for the reference, and in files that predate them.
  std::vector<double> repeats_ms;
  double kernel_ms = 0;
  double transfer_ms = 0;
  ChunkStatistics chunks;
  double device_memory_mb = 0;
  std::size_t slabs = 1;
  int iterations = 0;
  std::vector<double> volumes_ml;
  Agreement agreement;
  /// Absent for the reference, and if the benchmarks failed.
  std::optional<roofline::Roofline> roofline;

  /// Whether the repeats differ so much that other work must have held them up.
  bool is_unsteady() const;
  /// Of its kernels, each under the roof that binds it, weighted by their time. Needs the roofline.
  double share_of_roof() const;
};

/// What one `mixel compare` measured on one machine.
struct Run {
  /// Empty unless the user named it.
  std::string machine;
  std::string version;
  Entry reference;
  /// Devices of two runs can be compared label by label if this is the same in both.
  std::string reference_labels_hash;
  std::vector<Entry> devices;
  std::vector<std::string> warnings;
};

struct Comparison {
  Task task;
  std::vector<Run> runs;
};

/// A device with its run, and a name that is unique in the comparison.
struct Contender {
  const Run* run = nullptr;
  const Entry* entry = nullptr;
  std::string name;

  double speed_up() const { return run->reference.solve_ms / entry->solve_ms; }
};

/// The devices that worked, the fastest first.
std::vector<Contender> contenders(const Comparison& comparison);
/// The reference of each run.
std::vector<Contender> references(const Comparison& comparison);

/// Nothing where it cannot be told: the two references differ, or a device is too far from its own.
std::optional<std::size_t> labels_differing_between(const Contender& a, const Contender& b);

/// Failures, disagreements, and what makes runs hard to compare.
std::vector<std::string> warnings_of(const Comparison& comparison);

}  // namespace mixel::compare
