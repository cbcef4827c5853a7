#pragma once

#include <functional>
#include <vector>

#include "support/workers.hpp"

namespace mixel::extraction {

/// While it lives, the operations on volumes that this thread calls are shared among those workers, and can
/// be cancelled. That keeps a parameter out of every expression.
class Crew {
 public:
  explicit Crew(const support::Workers& workers);
  Crew(const Crew&) = delete;
  Crew& operator=(const Crew&) = delete;
  ~Crew();

 private:
  const support::Workers* earlier_;
};

/// Calls `work(i)` for each i below `count`, on the thread's crew if it has one.
void share_out(int count, const std::function<void(int)>& work);

void side_by_side(const std::vector<std::function<void()>>& tasks);

/// Calls `solve(first, end)` for thin slabs of planes, and then `join(first, seam, end)` for ever thicker
/// pairs of them, until one is left. Calls that run at once share no plane.
void in_growing_slabs(int planes, const std::function<void(int first, int end)>& solve,
                      const std::function<void(int first, int seam, int end)>& join);

}  // namespace mixel::extraction
