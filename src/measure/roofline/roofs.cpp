#include "measure/roofline/roofs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <map>

namespace mixel::roofline {
namespace {

/// A working set belongs to a level while it reaches this share of the level's bandwidth.
constexpr double same_level_share = 0.75;

struct KernelTotals {
  KernelPoint point;
  /// The bytes of each unbroken run of its chunks.
  std::vector<double> passes;
};

std::map<std::string, KernelTotals> totals_by_kernel(const std::vector<Span>& spans) {
  std::map<std::string, KernelTotals> kernels;
  const Span* previous = nullptr;
  for (const Span& span : spans) {
    if (span.kind == Span::Kind::host) continue;
    const bool continues = previous != nullptr && previous->name == span.name && previous->kind == span.kind;
    previous = &span;
    if (span.kind != Span::Kind::kernel) continue;

    auto& [point, passes] = kernels[span.name];
    point.name = span.name;
    ++point.launches;
    point.time_ms += span.duration_ms;
    point.bytes += span.bytes;
    point.flops += span.flops;
    if (!continues) passes.push_back(0);
    passes.back() += span.bytes;
  }
  return kernels;
}

/// The size of the pass in which the median byte moves, so that many small passes do not hide a large one.
double typical_pass(std::vector<double> passes, double total) {
  std::ranges::sort(passes);
  double moved = 0;
  for (const double bytes : passes) {
    moved += bytes;
    if (moved >= total / 2) return bytes;
  }
  return passes.back();
}

const MemoryRoof& level_holding(const std::vector<MemoryRoof>& levels, double bytes) {
  for (const MemoryRoof& level : levels) {
    if (bytes <= static_cast<double>(level.working_set_bytes)) return level;
  }
  return levels.back();
}

}  // namespace

std::string size_text(double bytes) {
  constexpr double kib = 1024;
  if (bytes < 1000 * kib) return fmt::format("{:.3g} KiB", std::min(bytes / kib, 999.0));
  return bytes < 99 * kib * kib ? fmt::format("{:.3g} MiB", bytes / kib / kib)
                                : fmt::format("{:.0f} MiB", bytes / kib / kib);
}

std::vector<MemoryRoof> memory_roofs(const std::vector<Bandwidth>& bandwidths) {
  // A smaller working set is never truly slower, so a dip is noise.
  std::vector<Bandwidth> curve = bandwidths;
  for (std::size_t i = curve.size() - 1; i > 0; --i) {
    curve[i - 1].gb_per_s = std::max(curve[i - 1].gb_per_s, curve[i].gb_per_s);
  }

  const Bandwidth& uncached = curve.back();
  const auto is_cached = [&](std::size_t i) {
    return same_level_share * curve[i].gb_per_s > uncached.gb_per_s;
  };
  std::vector<MemoryRoof> levels;
  for (std::size_t first = 0, end = 0; is_cached(first); first = end) {
    end = first + 1;
    while (is_cached(end) && curve[end].gb_per_s >= same_level_share * curve[first].gb_per_s) ++end;
    // A lone point is the slope from one level to the next, where the faster one still bounds it.
    if (levels.empty() || end - first > 1) levels.push_back({.name = "", .gb_per_s = curve[first].gb_per_s});
    levels.back().working_set_bytes = curve[end - 1].working_set_bytes;
    levels.back().name = "cache up to " + size_text(static_cast<double>(levels.back().working_set_bytes));
  }
  levels.push_back({"device memory", uncached.working_set_bytes, uncached.gb_per_s});
  return levels;
}

std::vector<KernelPoint> place_kernels(const Roofs& roofs, const Profile& profile) {
  std::vector<KernelPoint> points;
  for (auto& [name, totals] : totals_by_kernel(profile.spans)) {
    KernelPoint& point = totals.point;
    if (point.time_ms <= 0 || point.bytes + point.flops <= 0) continue;
    point.working_set_bytes = typical_pass(totals.passes, point.bytes);
    if (profile.device_memory_mb > 0) {
      point.working_set_bytes = std::min(point.working_set_bytes, profile.device_memory_mb * (1 << 20));
    }
    const MemoryRoof& level = level_holding(roofs.memory, point.working_set_bytes);
    const double memory_share = point.gb_per_s() / level.gb_per_s;
    const double compute_share = point.gflops() / roofs.single_gflops;
    point.roof = memory_share >= compute_share ? level.name : single_peak_name;
    point.share_of_roof = std::max(memory_share, compute_share);
    points.push_back(std::move(point));
  }
  std::ranges::stable_sort(points, std::greater(), &KernelPoint::time_ms);
  return points;
}

}  // namespace mixel::roofline
