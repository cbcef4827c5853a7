#include "classes.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <utility>

namespace mixel::fast {
namespace {

template <class Item>
std::vector<Item> in_order(const std::vector<Item>& items, const std::vector<std::size_t>& order) {
  std::vector<Item> ordered(items.size());
  for (std::size_t k = 0; k < items.size(); ++k) ordered[k] = items[order[k]];
  return ordered;
}

void add_last_to_previous(std::vector<VoxelMap>& maps) {
  if (maps.empty()) return;
  const VoxelMap last = maps.back();
  maps.pop_back();
  maps.back() = {last.size(),
                 [last, previous = maps.back()](std::size_t first, std::size_t count, float* out) {
                   std::vector<float> added(count);
                   last.read(first, count, added.data());
                   previous.read(first, count, out);
                   for (std::size_t i = 0; i < count; ++i) out[i] = std::min(out[i] + added[i], 1.0F);
                 }};
}

TissueClass pooled(const TissueClass& a, const TissueClass& b) {
  TissueClass both{.name = a.name + '+' + b.name, .volume_ml = a.volume_ml + b.volume_ml};
  const double share = both.volume_ml > 0 ? b.volume_ml / both.volume_ml : 0;
  for (std::size_t c = 0; c < a.mean.size(); ++c) {
    const double gap = b.mean[c] - a.mean[c];
    both.mean.push_back(a.mean[c] + share * gap);
    both.sd.push_back(
        std::sqrt(std::lerp(a.sd[c] * a.sd[c], b.sd[c] * b.sd[c], share) + share * (1 - share) * gap * gap));
  }
  return both;
}

}  // namespace

std::vector<std::size_t> order_of(const std::vector<double>& means, bool falling) {
  std::vector<std::size_t> order(means.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t k) { return std::pair(falling ? -means[k] : means[k], k); });
  return order;
}

void sort_classes(Result& result, bool falling) {
  std::vector<double> means(result.classes.size());
  std::ranges::transform(result.classes, means.begin(), [](const TissueClass& c) { return c.mean.front(); });
  const std::vector<std::size_t> order = order_of(means, falling);
  if (std::ranges::is_sorted(order)) return;
  std::vector<std::uint8_t> new_label(order.size() + 1);
  for (std::size_t k = 0; k < order.size(); ++k) new_label[order[k] + 1] = k + 1;
  for (std::uint8_t& label : result.labels) label = new_label[label];
  result.classes = in_order(result.classes, order);
  result.fractions = in_order(result.fractions, order);
  result.posteriors = in_order(result.posteriors, order);
}

void join_grey_and_white(Result& result) {
  result.classes = {result.classes[0], pooled(result.classes[1], result.classes[2])};
  add_last_to_previous(result.fractions);
  add_last_to_previous(result.posteriors);
  const std::vector<float> csf = result.fractions[0].to_vector();
  for (std::size_t i = 0; i < csf.size(); ++i) {
    if (result.labels[i] != 0) result.labels[i] = csf[i] >= 0.5F ? 1 : 2;
  }
}

}  // namespace mixel::fast
