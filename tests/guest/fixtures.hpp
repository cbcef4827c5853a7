#pragma once

#include <gtest/gtest.h>

#include <future>
#include <memory>
#include <vector>

#include "made_up/phantom.hpp"
#include "mixel/engine.hpp"

// Every test keeps to the default classes, channels and neighbours, since each other shape costs a compile.
namespace mixel::guest {

inline const testing::Phantom& phantom() {
  static const testing::Phantom made = testing::make_phantom();
  return made;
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

}  // namespace mixel::guest
