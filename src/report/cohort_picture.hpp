#pragma once

namespace mixel::report {

/// Of io::cohort_picture(), in pixels.
inline constexpr int thumbnail_width = 288;
inline constexpr int thumbnail_height = 112;

}  // namespace mixel::report
