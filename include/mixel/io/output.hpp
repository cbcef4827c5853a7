#pragma once

#include <array>
#include <filesystem>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "mixel/cancel.hpp"
#include "mixel/export.hpp"
#include "mixel/image.hpp"
#include "mixel/io/geometry.hpp"
#include "mixel/result.hpp"

namespace mixel::io {

struct OutputOptions {
  /// Whether commit() may replace files that exist.
  bool overwrite = false;
  /// NIfTI-2 or NIfTI-1. Unset: NIfTI-1, unless it would round the geometry of a NIfTI-2 input.
  std::optional<bool> nifti2;
  /// The most threads that one write uses; 0 is one a core. The bytes written do not depend on it.
  unsigned threads = 0;
  CancelToken cancel;
};

/// Files that appear together or not at all. They are written under temporary names, and commit() renames
/// them. A set that is destroyed before that removes all that it made and leaves earlier files as they were.
///
/// A volume's suffix chooses its format: .nii, .nii.gz, or a pair, .hdr/.img or .hdr.gz/.img.gz. Either name
/// of a pair stands for both files. Different files may be written from different threads at once.
class MIXEL_API OutputSet {
 public:
  /// Make it before the work: it creates missing folders, and throws InputError if a file exists and may not
  /// be replaced, or OutputError if one cannot be written.
  explicit OutputSet(const std::vector<std::filesystem::path>& files, const OutputOptions& options = {});
  OutputSet(OutputSet&&) noexcept;
  OutputSet& operator=(OutputSet&&) noexcept;
  ~OutputSet();

  /// `file` is one of those given to the constructor. These throw OutputError or Cancelled.
  void write_text(const std::filesystem::path& file, std::string_view bytes);
  /// Stored in the image's own type.
  void write_volume(const std::filesystem::path& file, const ImageView& image, const Geometry& geometry);
  /// Stored as float32.
  void write_volume(const std::filesystem::path& file, const VoxelMap& map, const Geometry& geometry);
  /// Takes mm along R, A and S, and stores them as ITK and ANTs read a displacement field: five dimensions,
  /// the intent "vector", and float32 components along L, P and S.
  void write_displacements(const std::filesystem::path& file, const std::array<VoxelMap, 3>& ras_mm,
                           const Geometry& geometry);
  /// The tissues, structures and lesions, as a DICOM Segmentation of the series that `geometry` was read
  /// from. Its files must still be there.
  void write_dicom_segmentation(const std::filesystem::path& file, const Result& result,
                                const Geometry& geometry);
  /// In place of writing a file that is no pair: commit() then removes an earlier one of that name.
  void leave_out(const std::filesystem::path& file);
  /// Makes commit() remove a file that is not one of the set's. Call it while no other thread uses the set.
  /// Throws InputError unless files may be replaced.
  void remove(const std::filesystem::path& file);

  /// Gives the files their final names, in the order given; each must have been written or left out. Throws
  /// OutputError or Cancelled, and then earlier files are as they were.
  void commit();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace mixel::io
