#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "compute/convolution_variant.hpp"
#include "compute/kernel_variant.hpp"

namespace mixel::compute {

/// The variants that tuning chose for one device and driver, as two small JSON files: one for the model's
/// kernels and one for the network's.
class TuningStore {
 public:
  /// An empty `cache_folder` keeps nothing.
  TuningStore(const std::filesystem::path& cache_folder, DeviceInfo device);

  const std::filesystem::path& file() const { return file_; }
  const std::filesystem::path& convolution_file() const { return convolution_file_; }

  /// Nothing if the file is missing, damaged, another device's or beyond this one's limits.
  std::optional<KernelVariant> load() const;
  std::optional<ConvolutionVariant> load_convolution() const;
  /// Replaces the file in one step. Returns whether it could.
  bool store(const KernelVariant& variant) const;
  bool store_convolution(const ConvolutionVariant& variant) const;

 private:
  DeviceInfo device_;
  std::filesystem::path file_;
  std::filesystem::path convolution_file_;
};

}  // namespace mixel::compute
