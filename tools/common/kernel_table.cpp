#include "common/kernel_table.hpp"

#include <algorithm>

#include "common/console.hpp"

namespace mixel::cli {
namespace {

/// 0 stands for unknown.
std::string known(double value, int decimals) { return value > 0 ? fixed(value, decimals) : "-"; }

std::string giga_per_second(double amount, double duration_ms) {
  return known(duration_ms > 0 ? amount / duration_ms / 1e6 : 0, 1);
}

}  // namespace

std::vector<SpanTotal> span_totals(const std::vector<Span>& spans) {
  std::vector<SpanTotal> totals;
  for (const Span& span : spans) {
    auto total = std::ranges::find_if(
        totals, [&](const SpanTotal& other) { return other.name == span.name && other.kind == span.kind; });
    if (total == totals.end()) total = totals.insert(total, {span.name, span.kind});
    total->count += 1;
    total->duration_ms += span.duration_ms;
    total->bytes += span.bytes;
    total->flops += span.flops;
  }
  std::ranges::sort(totals, std::greater{}, &SpanTotal::duration_ms);
  return totals;
}

std::string kernel_table(const Profile& profile) {
  std::vector<std::vector<std::string>> rows{{"kernel or transfer", "launches", "ms", "GB/s", "GFLOP/s",
                                              "group", "registers", "private B", "local B", "occupancy %"}};
  for (const SpanTotal& total : span_totals(profile.spans)) {
    if (total.kind == Span::Kind::host) continue;
    const auto found = std::ranges::find(profile.kernels, total.name, &KernelResources::name);
    const KernelResources kernel = found != profile.kernels.end() ? *found : KernelResources{};
    rows.push_back({total.name, std::to_string(total.count), fixed(total.duration_ms, 2),
                    giga_per_second(total.bytes, total.duration_ms),
                    giga_per_second(total.flops, total.duration_ms), known(kernel.group_size, 0),
                    known(kernel.registers, 0), known(kernel.private_bytes, 0), known(kernel.local_bytes, 0),
                    known(100 * kernel.occupancy, 0)});
  }
  if (rows.size() == 1) return "";
  const ChunkStatistics& chunks = profile.chunks;
  return format_table(rows, "lrrrrrrrrr") + std::to_string(chunks.count) + " device operations: 99% within " +
         fixed(chunks.p99_ms, 2) + " ms, the longest " + fixed(chunks.max_ms, 2) + " ms. " +
         fixed(profile.device_memory_mb, 0) + " MB of device memory" +
         (profile.slabs > 1 ? ", " + std::to_string(profile.slabs) + " slabs.\n" : ".\n");
}

}  // namespace mixel::cli
