#include "device/cost_model.hpp"

#include <algorithm>

namespace mixel::device {
namespace {

/// A chunk aims at this share of the budget: two can be in flight, so the device never waits for the host,
/// and blocks three times dearer than the last overrun the budget only by half.
constexpr double aimed_share = 0.5;
/// How far one cheaper measurement lowers the cautious estimate.
constexpr double recovery_rate = 0.25;

std::size_t divided_up(std::size_t a, std::size_t b) { return (a + b - 1) / b; }

}  // namespace

std::size_t CostModel::units_within(double budget_ms) const {
  constexpr double plenty = 1 << 30;
  const double ms = std::max(cautious_ms_, prior_.least_ms_per_unit);
  const double units = ms > 0 ? std::min(aimed_share * budget_ms / ms, plenty) : plenty;
  return std::max(prior_.least_units, static_cast<std::size_t>(units));
}

std::size_t CostModel::units_proven() const {
  return std::max({prior_.least_units, prior_.first_units, 2 * largest_measured_});
}

std::size_t CostModel::next_chunk(std::size_t remaining, double budget_ms) const {
  if (budget_ms <= 0) return remaining;
  const std::size_t most = std::min(units_within(budget_ms), units_proven());
  if (remaining <= most) return remaining;

  // Even chunks leave no small last one, and whole waves leave no compute unit idle.
  const std::size_t wave = prior_.least_units;
  const std::size_t waves = divided_up(remaining, wave);
  return wave * divided_up(waves, divided_up(waves, most / wave));
}

bool CostModel::is_ramping(std::size_t remaining, double budget_ms) const {
  if (budget_ms <= 0) return false;
  return largest_measured_ == 0 || units_proven() < std::min(remaining, units_within(budget_ms));
}

double CostModel::cautious_ms(std::size_t units) const {
  return cautious_ms_ * static_cast<double>(std::max(units, prior_.least_units));
}

double CostModel::likely_ms(std::size_t units) const { return latest_ms_ * static_cast<double>(units); }

void CostModel::learn(std::size_t units, double ms, double budget_ms) {
  units = std::max(units, prior_.least_units);
  const double measured = ms / static_cast<double>(units);
  // The time of a small and harmless operation is mostly overhead, which says nothing of large ones.
  const bool is_overhead = measured > cautious_ms_ && units < largest_measured_ / 4 && ms < 0.25 * budget_ms;
  if (is_overhead) return;

  latest_ms_ = measured;
  if (measured > cautious_ms_ || 2 * units > 3 * largest_measured_) {
    cautious_ms_ = measured;
  } else {
    cautious_ms_ += recovery_rate * (measured - cautious_ms_);
  }
  largest_measured_ = std::max(largest_measured_, units);
}

}  // namespace mixel::device
