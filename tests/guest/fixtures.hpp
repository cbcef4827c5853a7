#pragma once

#include <gtest/gtest.h>

#include <future>
#include <memory>
#include <thread>
#include <vector>

#include "device/discovery.hpp"
#include "device/fixtures.hpp"
#include "made_up/phantom.hpp"
#include "made_up/scan.hpp"
#include "mixel/engine.hpp"
#include "mixel/opencl.hpp"

// Every test keeps to the default classes, channels and neighbours, since each other shape costs a compile.
namespace mixel::guest {

inline const testing::Phantom& phantom() {
  static const testing::Phantom made = testing::make_phantom();
  return made;
}

/// A T1 of a whole head, which takes `analyse` through every stage.
inline const testing::MadeUpScan& head() {
  static const testing::MadeUpScan made =
      testing::make_scan({.whole_head = true, .lesions = {{.centre = {26, -10, 30}}}});
  return made;
}

/// Asks for every map, after few rounds.
inline PipelineOptions all_maps() {
  return {.model = {.iterations = 4, .keep_bias = true, .keep_corrected = true, .keep_posteriors = true},
          .keep_parcels = true,
          .keep_standard_space = true,
          .keep_filled = true};
}

/// Options with which a run goes on until it is stopped.
inline Options endless() { return {.iterations = 1 << 30, .tolerance = 0}; }

/// Starts an endless run, and returns once it has finished a round.
inline Job running_job(Engine& engine, const CancelToken& cancel = {}) {
  const auto under_way = std::make_shared<std::promise<void>>();
  const auto on_progress = [under_way](const Progress& progress) {
    if (progress.round == 1) under_way->set_value();
  };
  Job job = engine.start(phantom().view(), endless(), {.on_progress = on_progress, .cancel = cancel});
  EXPECT_EQ(under_way->get_future().wait_for(std::chrono::minutes(4)), std::future_status::ready);
  return job;
}

/// Starts an analysis whose last fit is endless, and returns once that has begun.
inline Job running_analysis(Engine& engine) {
  const auto under_way = std::make_shared<std::promise<void>>();
  const auto on_progress = [under_way](const Progress& progress) {
    if (progress.round == 6) under_way->set_value();
  };
  Job job = engine.start_analysis(head().view(), {.model = endless()}, {.on_progress = on_progress});
  EXPECT_EQ(under_way->get_future().wait_for(std::chrono::minutes(4)), std::future_status::ready);
  return job;
}

/// To the last bit.
inline ::testing::AssertionResult identical(const Result& a, const Result& b) {
  if (a.labels.empty() || a.labels != b.labels) return ::testing::AssertionFailure() << "the labels differ";
  if (a.changes != b.changes) return ::testing::AssertionFailure() << "the rounds differ";
  for (std::size_t k = 0; k < a.fractions.size(); ++k) {
    if (a.fractions[k].to_vector() != b.fractions[k].to_vector() || a.classes[k].mean != b.classes[k].mean) {
      return ::testing::AssertionFailure() << "class " << k + 1 << " differs";
    }
  }
  return ::testing::AssertionSuccess();
}

/// The same, with what `analyse` adds for all_maps().
inline ::testing::AssertionResult identical_analyses(const Result& a, const Result& b) {
  if (!a.anatomy || !b.anatomy) return ::testing::AssertionFailure() << "the atlas was not used";
  const auto maps = [](const Result& result) {
    const StandardSpace& space = result.anatomy.value().standard_space.value();
    return std::array{result.bias.at(0).to_vector(),
                      result.lesions.value().probability.to_vector(),
                      result.lesions.value().filled.to_vector(),
                      result.quality.value().misfit.to_vector(),
                      space.modulated.at(1).to_vector(),
                      space.to_atlas[0].to_vector()};
  };
  if (a.anatomy->labels != b.anatomy->labels || a.anatomy->parcel_labels != b.anatomy->parcel_labels)
    return ::testing::AssertionFailure() << "the structures differ";
  if (a.quality.value().measures != b.quality.value().measures)
    return ::testing::AssertionFailure() << "the verdict's measures differ";
  if (maps(a) != maps(b)) return ::testing::AssertionFailure() << "the further maps differ";
  return identical(a, b);
}

/// An application's own OpenCL objects, on the best device.
struct Application {
  static cl::Device best_device() {
    const device::Discovery found = device::discover();
    return found.handles[device::matching_devices(found.devices, "").front()];
  }

  cl::Device device = best_device();
  cl::Context context{device};
  cl::CommandQueue queue{context, device};

  Engine open_engine() const { return engine_on_queue(context(), device(), queue()); }

  using References = std::pair<cl_uint, cl_uint>;
  References references() const {
    return {context.getInfo<CL_CONTEXT_REFERENCE_COUNT>(), queue.getInfo<CL_QUEUE_REFERENCE_COUNT>()};
  }

  /// A driver's own threads may let go of the last event a little later.
  bool references_fall_to(const References& most) const {
    for (int i = 0; i < 500; ++i) {
      if (const References now = references(); now.first <= most.first && now.second <= most.second)
        return true;
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
    return false;
  }
};

}  // namespace mixel::guest
