#include "extraction/crew.hpp"

#include <algorithm>
#include <utility>

namespace mixel::extraction {
namespace {

thread_local const support::Workers* own_workers = nullptr;

}  // namespace

Crew::Crew(const support::Workers& workers) : earlier_(std::exchange(own_workers, &workers)) {}

Crew::~Crew() { own_workers = earlier_; }

void share_out(int count, const std::function<void(int)>& work) {
  const support::Workers* const workers = own_workers;
  for (int i = 0; i < count && workers == nullptr; ++i) work(i);
  if (workers == nullptr) return;
  workers->for_each(std::max(count, 0), [&](std::size_t i) {
    const Crew crew(*workers);
    work(static_cast<int>(i));
  });
}

void side_by_side(const std::vector<std::function<void()>>& tasks) {
  share_out(static_cast<int>(tasks.size()), [&](int i) { tasks[i](); });
}

void in_growing_slabs(int planes, const std::function<void(int first, int end)>& solve,
                      const std::function<void(int first, int seam, int end)>& join) {
  constexpr int thinnest = 2;
  share_out((planes + thinnest - 1) / thinnest,
            [&](int i) { solve(i * thinnest, std::min((i + 1) * thinnest, planes)); });
  for (int half = thinnest; half < planes; half *= 2) {
    share_out((planes + half - 1) / (2 * half),
              [&](int i) { join(2 * i * half, (2 * i + 1) * half, std::min(2 * (i + 1) * half, planes)); });
  }
}

}  // namespace mixel::extraction
