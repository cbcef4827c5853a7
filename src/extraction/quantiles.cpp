#include "extraction/quantiles.hpp"

#include <algorithm>
#include <functional>
#include <numeric>
#include <utility>

#include "support/large_vector.hpp"

namespace mixel::extraction {
namespace {

constexpr int quantile_tasks = 8;
constexpr int quantile_bins = 1024;

int bin_of(float value) {
  return static_cast<int>(std::min(quantile_bins - 1.0F, std::max(0.0F, value * (quantile_bins / 4.0F))));
}

}  // namespace

template <class Visit>
void Quantiles::for_each_run(Visit visit) const {
  share_out(quantile_tasks, [&](int task) {
    for (int z = task; z < region_.box.size[2]; z += quantile_tasks) {
      region_.for_each_run(z, [&](const Run& run) {
        visit(task, std::span(&field_[index_of(run, region_.box)], run.end - run.first));
      });
    }
  });
}

Quantiles::Quantiles(const Field& field, Region region)
    : field_(field), region_(std::move(region)), so_far_(quantile_bins) {
  std::vector<std::array<int, quantile_bins>> of_tasks(quantile_tasks);
  for_each_run([&](int task, std::span<const float> values) {
    for (const float value : values) ++of_tasks[task][bin_of(value)];
  });
  for (const auto& counts : of_tasks) std::ranges::transform(so_far_, counts, so_far_.begin(), std::plus());
  std::partial_sum(so_far_.begin(), so_far_.end(), so_far_.begin());
}

float Quantiles::at(double share) const {
  if (so_far_.back() == 0) return 0;
  const auto rank = static_cast<int>(share * (so_far_.back() - 1));
  const auto bin = static_cast<int>(std::ranges::upper_bound(so_far_, rank) - so_far_.begin());
  std::vector<std::vector<float>> of_tasks(quantile_tasks);
  for_each_run([&](int task, std::span<const float> values) {
    for (const float value : values) {
      if (bin_of(value) == bin) of_tasks[task].push_back(value);
    }
  });
  std::vector<float> in_bin = support::joined(of_tasks);
  const auto wanted = in_bin.begin() + (rank - (bin > 0 ? so_far_[bin - 1] : 0));
  std::ranges::nth_element(in_bin, wanted);
  return *wanted;
}

}  // namespace mixel::extraction
