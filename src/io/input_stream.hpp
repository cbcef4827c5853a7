#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <memory>
#include <span>

#include "mixel/cancel.hpp"

namespace mixel::io {

/// No deflate stream inflates to more than this many times its size.
inline constexpr std::uint64_t best_deflate_ratio = 1032;

/// Opens a regular file for reading, or throws InputError with the reason.
std::ifstream open_input(const std::filesystem::path& path);

/// The bytes of a file, inflated if it is gzipped. Whatever is missing or damaged is an InputError.
class InputStream {
 public:
  /// The first bytes decide, since browsers unzip and people rename. Bare voxels could look like gzip by
  /// chance, hence `may_be_gzip`. The stream begins at byte `start` of the file.
  InputStream(const std::filesystem::path& path, bool may_be_gzip, const CancelToken& cancel,
              std::uint64_t start = 0);
  ~InputStream();

  /// Refuses at once a file that is too small to hold this many bytes.
  void require(std::uint64_t bytes) const;
  void read(std::span<std::byte> out);
  void skip_to(std::uint64_t position);
  /// Verifies the checksum, which comes at the end.
  void finish();

 private:
  class Inflater;

  std::size_t read_some(std::span<std::byte> out);

  std::ifstream file_;
  std::uint64_t file_bytes_;
  std::uint64_t position_ = 0;
  std::unique_ptr<Inflater> inflater_;
  CancelToken cancel_;
};

}  // namespace mixel::io
