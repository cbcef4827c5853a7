#pragma once

#include <string>
#include <vector>

#include "mixel/settings.hpp"
#include "study/ledger.hpp"

namespace mixel::study {

/// What is done to every scan. It has no image and no prefix, and its `overwrite` allows replacing files that
/// no batch made.
struct Recipe : io::Settings {
  /// Whether each participant's visits are fitted jointly.
  bool longitudinal = false;

  /// With that scan's files.
  io::Settings for_scan(const Scan& scan) const;

  /// Keeps those settings in the output folder, for a viewer. Throws OutputError.
  void note(const Scan& scan, const Path& output) const;

  /// The contrast that chooses BIDS scans and names files.
  Contrast named_contrast() const { return pipeline.contrast.value_or(Contrast::t1); }

  /// What follows the prefix in the name of each output: "_dseg.nii.gz". The statistics come last.
  std::vector<std::string> endings(const Scan& scan) const;

  /// Changes with all that changes this scan's results: mixel's version, the options, and the size and time
  /// of each input file, those of its other visits too. The device is not among them.
  std::string stamp(const Scan& scan, const std::string& mixel_version) const;

  /// Whether the record is of these options and inputs, whichever version wrote it.
  bool fits(const Scan& scan, const Record& record) const;

  /// Equal for two batches that would write the same files for a scan.
  std::string options_text() const;
};

}  // namespace mixel::study
