#pragma once

#include "stages/judge/examination.hpp"

// The measures of one image's quality.
namespace mixel::judge {

/// Its voxels' size, its grey levels and its clipping.
Measures measure_storage(const Examination& examination, std::size_t channel);

/// Its noise, its blur, and the WM that it does not show. This and the next need a fit of three classes.
Measures measure_clarity(const Examination& examination, std::size_t channel);

/// The ripples of its WM within cubes of 24 mm, and the shading between those cubes.
Measures measure_evenness(const Examination& examination, std::size_t channel);

/// The ghosts that motion leaves in the air above the ears. It needs the atlas.
Measures measure_air(const Examination& examination, std::size_t channel);

}  // namespace mixel::judge
