#pragma once

#include <functional>

#include "compute/queue.hpp"
#include "engine/timeline.hpp"
#include "stages/register/atlas_views.hpp"

namespace mixel::pipeline {

/// What the stages of one run work with.
struct Context {
  Queue& queue;
  engine::Timeline& timeline;
  /// This is empty if no atlas is wanted. It may wait for the atlas to be unpacked, so it is first called
  /// after the networks.
  std::function<const stages::AtlasViews&()> atlas = {};
};

}  // namespace mixel::pipeline
