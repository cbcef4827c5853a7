#pragma once

#include <cstddef>

/// The bytes that have been uploaded from pinned memory since MIXEL_FAULTS last changed.
extern "C" std::size_t mixel_faults_pinned_bytes();
