#include "engine/timeline.hpp"

#include <algorithm>
#include <cmath>

#include "device/scheduler.hpp"

namespace mixel::engine {

void Timeline::report(const std::string& stage, double done, int round) {
  done_ = std::max(done_, std::lerp(part_.first, part_.second, done));
  if (control_.on_progress) control_.on_progress({stage, round, done_});
  control_.cancel.throw_if_cancelled();
}

void Timeline::end_stage(const std::string& name) {
  const auto now = std::chrono::steady_clock::now();
  stages_.push_back(
      {name, Span::Kind::host, began_, std::chrono::duration<double, std::milli>(now - began_).count()});
  began_ = now;
}

void Timeline::finish(Result& result) const {
  Profile& profile = result.profile;
  profile.chunks = device::chunk_statistics(profile.spans);
  profile.spans.insert(profile.spans.end(), stages_.begin(), stages_.end());
  // Finding the mask is reported apart.
  for (const Span& stage : stages_) profile.solve_ms += stage.name == "mask" ? 0 : stage.duration_ms;
  if (control_.on_progress) control_.on_progress({"done", result.iterations, 1});
}

}  // namespace mixel::engine
