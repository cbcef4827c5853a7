#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "io/files.hpp"

namespace mixel::io::test {

/// A DICOM data set, in explicit little-endian form. A tag has its group in the upper half.
class DataSet {
 public:
  DataSet& set(std::uint32_t tag, const std::string& vr, std::string value);
  DataSet& set_short(std::uint32_t tag, std::uint16_t value);
  DataSet& set_items(std::uint32_t tag, const std::vector<DataSet>& items);
  DataSet& erase(std::uint32_t tag);

  std::string bytes() const;
  /// With the preamble and the meta group.
  std::string file(const std::string& sop_class = "1.2.840.10008.5.1.4.1.1.4") const;

 private:
  std::map<std::uint32_t, std::string> elements_;
};

/// A sagittal series, with pixels that are not square.
inline constexpr Size series_size{40, 36, 5};
inline constexpr std::size_t slice_pixels = 40 * 36;
inline constexpr Affine series_affine{{{0, 0, 3, -10}, {-0.5, 0, 0, 20}, {0, -0.75, 0, 30}}};

std::vector<double> series_values(std::uint32_t seed = 1);
DataSet classic_slice(std::size_t index, std::uint32_t seed = 1);
/// The given slices of the series as one file. With `scaled`, each frame has a slope of its own.
std::string enhanced_file(const std::vector<std::size_t>& order, bool scaled = false,
                          const std::function<void(DataSet& groups, std::size_t frame)>& change = {});

/// Rewrites a file in another transfer syntax, in fragments of the given size unless that is 0.
void transcode(const fs::path& file, const char* syntax_uid, unsigned fragment_bytes = 0);

}  // namespace mixel::io::test
