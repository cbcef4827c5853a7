#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <vector>

#include "mixel/brain_mask.hpp"
#include "mixel/io/volume.hpp"
#include "mixel/save.hpp"

namespace mixel::cli {

struct SubjectFiles {
  /// Volume files or DICOM folders, one a channel.
  std::vector<std::filesystem::path> images;
  /// None, or an index for each folder among the images.
  std::vector<std::size_t> series;
  /// If empty, `mask_mode` decides.
  std::filesystem::path mask;
  MaskMode mask_mode = MaskMode::by_image;
  Contrast contrast = Contrast::t1;
  std::vector<std::filesystem::path> priors;
};

/// One subject's volumes, all on the first image's geometry. Copies share the voxels.
struct Subject {
  std::vector<io::Volume> channels;
  std::optional<io::Volume> mask;
  std::vector<io::Volume> priors;
  /// The inputs' names, warnings, notes and the time taken; its `engine` is the caller's to fill in.
  io::RunRecord record;

  const io::Geometry& geometry() const { return channels.front().geometry(); }
  /// Valid while this subject or a copy of it lives.
  Input input() const;
};

/// Reads the files, on at most `threads` threads (0: one a core), and finds the mask. It prints nothing, and
/// throws InputError or Cancelled.
Subject load_subject(const SubjectFiles& files, unsigned threads, const CancelToken& cancel);

/// A host stage that ends now.
Span stage_since(std::chrono::steady_clock::time_point start, std::string name);

}  // namespace mixel::cli
