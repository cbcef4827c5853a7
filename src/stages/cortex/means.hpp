#pragma once

#include "stages/cortex/thickness.hpp"

namespace mixel::stages {

/// Downloads the thickness, and averages it over the hemispheres and over the lobes and parcels of `anatomy`.
/// Gives nothing if too little cortex could be measured.
std::optional<Thickness> collect_thickness(Queue& queue, const Atlas& atlas, const engine::Brain& brain,
                                           const PooledColumns& pooled, const Anatomy& anatomy,
                                           engine::ResultMemory& memory);

}  // namespace mixel::stages
