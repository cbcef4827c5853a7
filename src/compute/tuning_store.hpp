#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "compute/kernel_variant.hpp"

namespace mixel::compute {

/// The variant that tuning chose for one device and driver, as a small JSON file.
class TuningStore {
 public:
  /// An empty `cache_folder` keeps nothing.
  TuningStore(const std::filesystem::path& cache_folder, DeviceInfo device);

  const std::filesystem::path& file() const { return file_; }

  /// Nothing if the file is missing, damaged, another device's or beyond this one's limits.
  std::optional<KernelVariant> load() const;
  /// Replaces the file in one step. Returns whether it could.
  bool store(const KernelVariant& variant) const;

 private:
  std::string text_for(const KernelVariant& variant) const;

  DeviceInfo device_;
  std::filesystem::path file_;
};

}  // namespace mixel::compute
