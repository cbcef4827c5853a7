#include "image/separable.hpp"

namespace mixel::image {

RowFilter::RowFilter(const Taps& taps) : outputs_(taps.size()) {
  std::size_t most = 0;
  for (const std::vector<Tap>& own : taps) most = std::max(most, own.size());
  for (std::size_t k = 0; k < most; ++k) {
    for (const std::vector<Tap>& own : taps) {
      // A spare tap reads what the output reads anyway, so no NaN spreads further.
      indices_.push_back(static_cast<std::int32_t>(own[std::min(k, own.size() - 1)].index));
      weights_.push_back(k < own.size() ? own[k].weight : 0);
    }
  }
}

void RowFilter::apply(const float* __restrict row, float* __restrict out) const {
  std::fill_n(out, outputs_, 0.0F);
  for (std::size_t first = 0; first < indices_.size(); first += outputs_) {
    for (std::size_t x = 0; x < outputs_; ++x) out[x] += weights_[first + x] * row[indices_[first + x]];
  }
}

}  // namespace mixel::image
