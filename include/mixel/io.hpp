#pragma once

// Files to volumes and back. Link mixel::io. The formats and their limits are in docs/formats.md.

#include "mixel/io/atlas.hpp"
#include "mixel/io/geometry.hpp"
#include "mixel/io/output.hpp"
#include "mixel/io/read.hpp"
#include "mixel/io/series.hpp"
#include "mixel/io/subject.hpp"
#include "mixel/io/volume.hpp"
