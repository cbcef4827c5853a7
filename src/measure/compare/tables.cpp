#include "measure/compare/tables.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "measure/roofline/svg.hpp"
#include "report/json.hpp"

namespace mixel::compare {
namespace {

using roofline::figure_text;

std::string percent(double share) { return fmt::format("{:.0f}%", 100 * share); }

std::string small_figure(double value) { return value == 0 ? "0" : fmt::format("{:.1e}", value); }

std::string volumes_text(const Entry& entry) {
  return fmt::format("{:.2f}", fmt::join(entry.volumes_ml, " / "));
}

std::string spread_text(const Entry& entry) {
  if (entry.repeats_ms.size() < 2) return "-";
  return figure_text(entry.repeats_ms.front()) + " to " + figure_text(entry.repeats_ms.back());
}

double largest_difference(const std::vector<double>& a, const std::vector<double>& b) {
  double largest = 0;
  for (std::size_t k = 0; k < std::min(a.size(), b.size()); ++k)
    largest = std::max(largest, std::abs(a[k] - b[k]));
  return largest;
}

std::string kernel_cell(const Entry& entry, const std::string& name) {
  if (!entry.roofline) return "-";
  const auto kernel = std::ranges::find(entry.roofline->kernels, name, &roofline::KernelPoint::name);
  if (kernel == entry.roofline->kernels.end()) return "-";
  return fmt::format("{} ms, {} of {}", figure_text(kernel->time_ms), percent(kernel->share_of_roof),
                     kernel->roof);
}

}  // namespace

Table device_table(const Comparison& comparison) {
  Table table{{"device", "type", "platform", "driver", "units", "kernel variant"}, {}, "llllrl"};
  for (const Contender& one : contenders(comparison)) {
    const DeviceInfo& device = one.entry->device;
    table.rows.push_back({one.name, report::type_name(device.type), device.platform, device.driver,
                          std::to_string(device.compute_units), one.entry->variant});
  }
  return table;
}

Table speed_table(const Comparison& comparison) {
  Table table{{"device", "wall ms", "spread ms", "kernel ms", "transfer ms", "launch us", "longest chunk ms",
               "of roof", "speed-up"},
              {},
              "lrrrrrrrr"};
  for (const Contender& one : contenders(comparison)) {
    const Entry& entry = *one.entry;
    table.rows.push_back({one.name, figure_text(entry.solve_ms), spread_text(entry),
                          figure_text(entry.kernel_ms), figure_text(entry.transfer_ms),
                          entry.roofline ? figure_text(entry.roofline->roofs.launch_latency_us) : "-",
                          figure_text(entry.chunks.max_ms),
                          entry.roofline ? percent(entry.share_of_roof()) : "-",
                          figure_text(one.speed_up()) + 'x'});
  }
  for (const Contender& one : references(comparison)) {
    table.rows.push_back({one.name, figure_text(one.entry->solve_ms), "-", "-", "-", "-", "-", "-", "1x"});
  }
  return table;
}

Table kernel_table(const Comparison& comparison) {
  const std::vector<Contender> devices = contenders(comparison);
  Table table{{"kernel"}, {}, std::string(devices.size() + 1, 'l')};
  std::vector<std::string> names;
  for (const Contender& one : devices) {
    table.headings.push_back(one.name);
    const auto& measured = one.entry->roofline;
    if (!measured) continue;
    for (const roofline::KernelPoint& kernel : measured->kernels) {
      if (std::ranges::find(names, kernel.name) == names.end()) names.push_back(kernel.name);
    }
  }
  for (const std::string& name : names) {
    std::vector<std::string>& row = table.rows.emplace_back(1, name);
    for (const Contender& one : devices) row.push_back(kernel_cell(*one.entry, name));
  }
  return table;
}

Table agreement_table(const Comparison& comparison) {
  Table table{{"device", "labels differing", "fractions: mean", "largest", "rounds", "volumes ml", "agrees"},
              {},
              "lrrrrrr"};
  for (const Contender& one : contenders(comparison)) {
    const Agreement& agreement = one.entry->agreement;
    table.rows.push_back({one.name, fmt::format("{} of {}", agreement.labels_differing, agreement.voxels),
                          small_figure(agreement.mean_fraction_difference),
                          small_figure(agreement.largest_fraction_difference),
                          std::to_string(one.entry->iterations), volumes_text(*one.entry),
                          agreement.is_close() ? "yes" : "NO"});
  }
  for (const Contender& one : references(comparison)) {
    table.rows.push_back(
        {one.name, "-", "-", "-", std::to_string(one.entry->iterations), volumes_text(*one.entry), "-"});
  }
  return table;
}

Table pair_table(const Comparison& comparison) {
  Table table{{"device", "against", "labels differing", "largest volume difference ml"}, {}, "llrr"};
  const std::vector<Contender> devices = contenders(comparison);
  for (auto a = devices.begin(); a != devices.end(); ++a) {
    for (auto b = a + 1; b != devices.end(); ++b) {
      const std::optional<std::size_t> differing = labels_differing_between(*a, *b);
      table.rows.push_back(
          {a->name, b->name, differing ? std::to_string(*differing) : "unknown",
           fmt::format("{:.4f}", largest_difference(a->entry->volumes_ml, b->entry->volumes_ml))});
    }
  }
  return table;
}

}  // namespace mixel::compare
