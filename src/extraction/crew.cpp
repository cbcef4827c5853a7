#include "extraction/crew.hpp"

#include <algorithm>
#include <memory>
#include <utility>

namespace mixel::extraction {
namespace {

thread_local const support::Workers* own_workers = nullptr;

}  // namespace

Crew::Crew(const support::Workers& workers) : earlier_(std::exchange(own_workers, &workers)) {}

Crew::~Crew() { own_workers = earlier_; }

void share_out(int count, const std::function<void(int)>& work) {
  const auto give_back = [](const support::Workers* workers) { own_workers = workers; };
  const std::unique_ptr<const support::Workers, decltype(give_back)> taken(
      std::exchange(own_workers, nullptr));
  if (taken) return taken->for_each(std::max(count, 0), [&](std::size_t i) { work(static_cast<int>(i)); });
  for (int i = 0; i < count; ++i) work(i);
}

void in_growing_slabs(int planes, const std::function<void(int first, int end)>& solve,
                      const std::function<void(int first, int seam, int end)>& join) {
  constexpr int thinnest = 4;
  share_out((planes + thinnest - 1) / thinnest,
            [&](int i) { solve(i * thinnest, std::min((i + 1) * thinnest, planes)); });
  for (int half = thinnest; half < planes; half *= 2) {
    share_out((planes + half - 1) / (2 * half),
              [&](int i) { join(2 * i * half, (2 * i + 1) * half, std::min(2 * (i + 1) * half, planes)); });
  }
}

}  // namespace mixel::extraction
