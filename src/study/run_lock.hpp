#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "support/platform.hpp"

namespace mixel::study {

/// Keeps batches with other options out of an output folder while it lives. Shards share their options, and
/// so the folder. On a file system without locks it keeps nobody out.
class RunLock {
 public:
  /// Throws InputError if such a batch is running.
  RunLock(const std::filesystem::path& output, const std::string& options_digest);
  RunLock(const RunLock&) = delete;
  RunLock& operator=(const RunLock&) = delete;
  ~RunLock();

  /// Whether no other batch was seen at the start.
  bool is_alone() const { return alone_; }

 private:
  void release();

  std::filesystem::path file_;
  std::optional<support::FileLock> lock_;
  bool alone_ = true;
};

}  // namespace mixel::study
