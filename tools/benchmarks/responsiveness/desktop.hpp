#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "mixel/engine.hpp"

namespace mixel::benchmark {

/// An application that draws at 60 Hz on an in-order queue, which it shares with an engine. The queue stands
/// in for a card that cannot pre-empt.
class Desktop {
 public:
  /// `device` is as EngineOptions::device.
  Desktop(const std::string& device, bool profiling);
  ~Desktop();

  Engine open_engine() const;

  /// Draws while `work` runs. Gives, for each frame, the time in ms from when it was due until it was drawn.
  /// Frames that fall due while an earlier one waits count as drawn with that one.
  std::vector<double> frame_delays_during(const std::function<void()>& work) const;

  /// Rises on most drivers with each buffer, program or queue that is alive.
  unsigned context_references() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace mixel::benchmark
