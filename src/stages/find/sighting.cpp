#include "stages/find/sighting.hpp"

#include <algorithm>
#include <cmath>

#include "ops/kernels.hpp"

namespace mixel::stages {
namespace {

/// A tenth of a small child's brain.
constexpr double least_brain_ml = 100;
/// The cavity of the template's skull.
constexpr double template_cavity_ml = 1950;

// These are volumes beyond the cavity, as shares of the cavity's.

/// A scalp alone is a third, and a rim of 4 mm under a fifth.
constexpr double least_head = 0.25;
/// The network misplaces a clean edge by less than this.
constexpr double least_rim = 0.01;
constexpr double least_halo = 0.03;

Surroundings surroundings_of(float background, const Sighting& sighting, const std::vector<float>& values) {
  constexpr int surely = 230;
  const auto& [csf, gm, wm, darkest] = sighting.levels;
  // The scalp is not as bright as a T2's CSF, and ripples are far fainter than any tissue.
  const double faint = 0.2 * std::max(std::abs(gm - background), std::abs(wm - background));
  int cavity = 0;
  int beyond = 0;
  int lit = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const int outside = sighting.summaries.cells[i].outside;
    const bool is_seen = !std::isnan(values[i]);
    cavity += is_seen ? network::whole_cell - outside : 0;
    beyond += int(is_seen && outside >= surely && values[i] != background);
    lit += int(outside >= surely && std::abs(values[i] - background) > faint);
  }
  cavity = 1 + cavity / network::whole_cell;
  if (lit > least_head * cavity) return Surroundings::head;
  if (lit > least_rim * cavity) return Surroundings::rim;
  return beyond > least_halo * cavity ? Surroundings::halo : Surroundings::nothing;
}

double cavity_ml(const Sighting& sighting) {
  std::int64_t total = 0;
  for (const CellSummary& cell : sighting.summaries.cells) total += cell.cavity_of_cube;
  return static_cast<double>(total) / network::whole_cell * sighting.labelling.grid.voxel_ml();
}

}  // namespace

bool may_show_brain(const Scan& scan) {
  const Grid& grid = scan.voxels.grid;
  return std::ranges::min(grid.size) >= 2 &&
         grid.voxel_ml() * static_cast<double>(grid.voxels()) >= least_brain_ml &&
         scan.limits.high > scan.limits.low;
}

std::optional<Located> locate_brain(Queue& queue, const Scan& scan) {
  DeviceImage cells = network_overview(queue, scan);
  image::Volume on_host = ops::download(queue, cells);
  std::optional<Pose> pose = locate(queue, cells, on_host);
  if (!pose) return std::nullopt;
  return Located{std::move(*pose), std::move(cells), std::move(on_host)};
}

std::optional<Sighting> sighting_of(Queue& queue, const Scan& scan, Located located, DeviceImage labelling) {
  Sighting sighting{std::move(located.pose), std::move(located.overview), std::move(labelling)};
  sighting.summaries = summarise(queue, sighting.labelling);
  sighting.cavity_ml = cavity_ml(sighting);
  if (sighting.cavity_ml < least_brain_ml) return std::nullopt;
  const std::vector<float> values = values_at(queue, sighting.summaries, scan.shown);
  sighting.levels = tissue_levels(sighting.summaries, values);
  sighting.bright_dura = bright_dura(sighting.summaries, values, sighting.levels);
  sighting.surroundings = surroundings_of(scan.dark(), sighting, values);
  return sighting;
}

std::optional<Sighting> find_brain(Queue& queue, const Scan& scan) {
  std::optional<Located> located = locate_brain(queue, scan);
  if (!located) return std::nullopt;
  DeviceImage labelling = label(queue, scan, located->overview, located->pose);
  return sighting_of(queue, scan, std::move(*located), std::move(labelling));
}

DeviceImage label_further(Queue& queue, const Sighting& sighting, const Scan& further) {
  return label(queue, further, ops::download(queue, network_overview(queue, further)), sighting.pose);
}

FlairLabellings label_flair(Queue& queue, const Scan& sighted, const Sighting& sighting, const Scan* flair) {
  const Scan& scan = flair != nullptr ? *flair : sighted;
  const image::Volume cells =
      flair != nullptr ? ops::download(queue, network_overview(queue, scan)) : sighting.overview;
  Pose mirror = sighting.pose;
  mirror.to_subject.scale(image::Vector(-1, 1, 1));
  return {flair != nullptr ? label(queue, scan, cells, sighting.pose) : sighting.labelling,
          label(queue, scan, cells, mirror),
          flair != nullptr ? view_at(queue, sighting.labelling.grid, scan.voxels) : DeviceImage()};
}

std::optional<std::string> objection_to(const Sighting& sighting) {
  // From a child of one year to a third more than the largest adult.
  const double scale = sighting.pose.scale();
  if (scale < 0.66 || scale > 1.14)
    return "it is too " + std::string(scale < 1 ? "small" : "large") +
           " for a human brain, or its voxel size is wrong";
  if (sighting.cavity_ml < 0.25 * template_cavity_ml * std::pow(scale, 3))
    return "the image shows too little of a head";
  return std::nullopt;
}

}  // namespace mixel::stages
