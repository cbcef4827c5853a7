#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "io/dicom_data_set.hpp"
#include "io/files.hpp"

namespace mixel::io::test {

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
