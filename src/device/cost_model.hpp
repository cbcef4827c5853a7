#pragma once

#include <cstddef>

namespace mixel::device {

/// Learns what a unit of one kind of work (a group of a kernel, a byte of a transfer) costs, and sizes its
/// chunks.
class CostModel {
 public:
  struct Prior {
    /// Fewer units than this take no less time.
    std::size_t least_units = 1;
    /// The most to risk before anything is measured.
    std::size_t first_units = 1;
    /// A gloomy guess, for until then.
    double ms_per_unit = 0;
    /// Chunks are never sized for a lower cost than this, whatever is measured.
    double least_ms_per_unit = 0;
  };

  explicit CostModel(const Prior& prior) : prior_(prior), cautious_ms_(prior.ms_per_unit) {}

  /// How many of the `remaining` units the next chunk takes; at least 1.
  std::size_t next_chunk(std::size_t remaining, double budget_ms) const;
  /// Whether the next chunk would be larger if only a larger one had been measured.
  bool is_ramping(std::size_t remaining, double budget_ms) const;

  /// A time that the units are unlikely to pass by much.
  double cautious_ms(std::size_t units) const;
  /// The time at the latest measured rate; 0 if there is none.
  double likely_ms(std::size_t units) const;

  void learn(std::size_t units, double ms, double budget_ms);

 private:
  std::size_t units_within(double budget_ms) const;
  std::size_t units_proven() const;

  Prior prior_;
  double cautious_ms_;
  double latest_ms_ = 0;
  std::size_t largest_measured_ = 0;
};

}  // namespace mixel::device
