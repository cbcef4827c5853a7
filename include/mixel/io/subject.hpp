#pragma once

// A subject's files as the input of Engine::analyse. Link mixel::io.

#include <cstddef>
#include <filesystem>
#include <map>
#include <optional>
#include <vector>

#include "mixel/export.hpp"
#include "mixel/io/volume.hpp"
#include "mixel/save.hpp"

namespace mixel::io {

struct SubjectFiles {
  /// Volume files or DICOM folders, one a channel.
  std::vector<std::filesystem::path> images;
  /// None, or a choice for each folder among the images.
  std::vector<SeriesChoice> series;
  /// May be empty.
  std::filesystem::path mask;
  std::vector<std::filesystem::path> priors;
  /// May be empty.
  std::filesystem::path lesions;
  /// Whether to refuse a volume on another grid, as Engine::segment needs.
  bool on_one_grid = false;
  /// The first image's, should its series be left open.
  Contrast likely_contrast = Contrast::t1;
  /// Volumes that need no reading, by the names that stand for them above.
  std::map<std::filesystem::path, Volume> in_memory;
  /// The files that those volumes came from, if any. They count as inputs, so no result replaces them.
  std::vector<std::filesystem::path> in_memory_from;
  /// The user's corrections, which mixel/corrections.hpp describes. May be empty.
  std::filesystem::path corrections = {};

  /// Every file and folder that is named above.
  std::vector<std::filesystem::path> paths() const {
    std::vector<std::filesystem::path> all;
    for (const auto* list : {&images, &priors, &in_memory_from})
      all.insert(all.end(), list->begin(), list->end());
    if (!mask.empty()) all.push_back(mask);
    if (!lesions.empty()) all.push_back(lesions);
    if (!corrections.empty()) all.push_back(corrections);
    return all;
  }
};

/// One subject's volumes. One that has the first image's voxels, in any axis order, is on its geometry; any
/// other keeps its own, for Engine::analyse to resample. Copies share the voxels.
struct MIXEL_API Subject {
  std::vector<Volume> channels;
  std::optional<Volume> mask;
  std::vector<Volume> priors;
  std::optional<Volume> lesions;
  /// The inputs' names, warnings, notes and the time taken; its `engine` is the caller's to fill in.
  RunRecord record;
  std::optional<Volume> corrections = {};

  const Geometry& geometry() const { return channels.front().geometry(); }
  /// Valid while this subject or a copy of it lives.
  Input input() const;
};

/// Reads the files, on at most `threads` threads (0: one a core). Throws InputError or Cancelled.
MIXEL_API Subject load_subject(const SubjectFiles& files, unsigned threads = 0,
                               const CancelToken& cancel = {});

/// Throws InputError if an output is one of these files, as when a corrected image is segmented again. Not
/// even leave to overwrite may cost the user a scan.
MIXEL_API void refuse_to_replace_inputs(const SubjectFiles& files,
                                        const std::vector<std::filesystem::path>& outputs);

}  // namespace mixel::io
