#pragma once

#include <filesystem>
#include <string>

#include "support/platform.hpp"

// Hidden files that are being written, and those that a killed writer has left.
namespace mixel::io {

/// Starts the names of one writer's hidden files.
std::string new_hidden_tag();

/// While it lives, the folder's files of that tag are in use.
class Claim {
 public:
  Claim(const std::filesystem::path& folder, const std::string& tag);
  Claim(const Claim&) = delete;
  Claim& operator=(const Claim&) = delete;
  ~Claim();

 private:
  std::filesystem::path file_;
  support::FileLock lock_;
};

/// Removes the hidden files of writers that have gone. A process lists each folder once, since a cohort's may
/// be vast.
void sweep_leftovers(const std::filesystem::path& folder);

}  // namespace mixel::io
