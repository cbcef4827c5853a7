#include "extraction/quantiles.hpp"

#include <algorithm>
#include <functional>
#include <mutex>
#include <numeric>

namespace mixel::extraction {
namespace {

constexpr int quantile_bins = 8192;
constexpr float bins_per_unit = quantile_bins / 4.0F;

}  // namespace

Quantiles::Quantiles(const Field& field, const Region& region) : so_far_(quantile_bins) {
  constexpr int tasks = 8;
  std::mutex merging;
  share_out(tasks, [&](int task) {
    std::vector<int> counts(quantile_bins);
    for (int z = task; z < region.box.size[2]; z += tasks) {
      region.for_each_run(z, [&](const Run& run) {
        for (const float value : std::span(&field[index_of(run, region.box)], run.end - run.first))
          ++counts[static_cast<int>(std::min(quantile_bins - 1.0F, std::max(0.0F, value * bins_per_unit)))];
      });
    }
    const std::scoped_lock lock(merging);
    std::ranges::transform(so_far_, counts, so_far_.begin(), std::plus());
  });
  std::partial_sum(so_far_.begin(), so_far_.end(), so_far_.begin());
}

float Quantiles::at(double share) const {
  if (so_far_.back() == 0) return 0;
  const auto rank = static_cast<int>(share * (so_far_.back() - 1));
  const auto bin = std::ranges::upper_bound(so_far_, rank);
  const int below = bin == so_far_.begin() ? 0 : bin[-1];
  const double within = (rank - below + 0.5) / (*bin - below);
  return static_cast<float>(static_cast<double>(bin - so_far_.begin()) + within) / bins_per_unit;
}

}  // namespace mixel::extraction
