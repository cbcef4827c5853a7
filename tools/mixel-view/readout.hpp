#pragma once

#include <QString>

#include "scene.hpp"

namespace mixel::view {

/// "2: flair.nii.gz"
QString image_name(const Scan& scan, std::size_t channel);

/// The cursor's place, and what the image and the result hold there.
QString describe_cursor(const Scene& scene);

}  // namespace mixel::view
