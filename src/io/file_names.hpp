#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace mixel::io {

enum class FileKind { nifti, pair_header, pair_image, mgh, nrrd, metaimage };

/// A volume file's name, taken apart.
struct VolumeName {
  std::filesystem::path stem;
  FileKind kind = FileKind::nifti;
  bool gzip = false;

  bool is_pair() const { return kind == FileKind::pair_header || kind == FileKind::pair_image; }
  bool needs_itk() const { return kind == FileKind::nrrd || kind == FileKind::metaimage; }
};

/// The last suffix, in lower case.
std::string lower_extension(const std::filesystem::path& path);

std::optional<VolumeName> parse_volume_name(const std::filesystem::path& path);

/// Given either half of a pair, the name of the wanted half, in the same case and compression.
std::filesystem::path pair_half(const std::filesystem::path& path, FileKind wanted);

}  // namespace mixel::io
