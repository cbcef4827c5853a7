#pragma once

#include <functional>
#include <future>

#include "engine/solver.hpp"
#include "engine/timeline.hpp"
#include "network/work.hpp"
#include "pipeline/atlas_views.hpp"
#include "registration/work.hpp"
#include "support/workers.hpp"

namespace mixel::pipeline {

/// What the steps of one analysis work with.
struct Context {
  engine::Solver& solver;
  /// Null if there is neither an atlas nor a channel to align.
  registration::Work* registration;
  const support::Workers& workers;
  engine::Timeline& timeline;
  /// Not valid without an atlas. It is first needed after the networks, and may be in the making until then.
  std::shared_future<AtlasViews> views = {};
  /// The networks' kernels are built at the first call, since many runs without an atlas need none.
  std::function<network::Work&()> network = {};
};

}  // namespace mixel::pipeline
