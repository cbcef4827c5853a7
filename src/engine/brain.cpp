#include "engine/brain.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "model/start_values.hpp"
#include "model/validation.hpp"
#include "ops/histogram.hpp"

namespace mixel::engine {
namespace {

/// Zeros mark missing data, so they are left out unless too few values remain without them.
model::Histogram channel_histogram(Queue& queue, const DeviceImage& intensities, int channel,
                                   const std::array<float, 2>& range, int classes) {
  model::DistinctValues values(classes);
  if (range[0] < range[1]) {
    model::Histogram histogram = ops::histogram_of(queue, intensities, channel, range, /*skip_zeros=*/true);
    if (histogram.counts.size() - std::ranges::count(histogram.counts, 0) >= values.needed())
      return histogram;
  }
  const auto packed = ops::download_packed<float>(queue, intensities);
  for (std::size_t s = 0; s < packed.strips(); ++s) {
    for (const float value : std::span(packed.strip(s, channel), model::strip_voxels)) {
      if (!std::isnan(value)) values.add(value);
    }
  }
  values.require_enough(channel, packed.maps());
  return ops::histogram_of(queue, intensities, channel, range, /*skip_zeros=*/false);
}

}  // namespace

ops::Mask given_mask(Queue& queue, const DeviceImage& first, const DeviceImage& mask) {
  return mask ? ops::mask_of(queue, mask, ops::Test::above(0.5F))
              : ops::mask_of(queue, first, ops::Test::other_than(0));
}

Selection::Selection(Queue& queue, ops::Mask mask)
    : on_device(std::move(mask)), bits(ops::download(queue, on_device)) {}

void Selection::drop_non_finite(Queue& queue, const DeviceImage& scan, bool mask_is_given) {
  if (scan.type == ScalarType::float32) {
    const DeviceImage counter = compute::table_of(std::vector<std::uint32_t>(1));
    ops::narrow(queue, on_device, scan, ops::Test::finite(), counter);
    const std::uint32_t dropped = queue.download<std::uint32_t>(counter)[0];
    if (dropped > 0) {
      model::BitMask gone = std::exchange(bits, ops::download(queue, on_device));
      std::ranges::transform(gone.words, bits.words, gone.words.begin(), std::bit_xor());
      if (mask_is_given) std::ranges::copy(gone.runs(), std::back_inserter(gaps));
    }
    non_finite_voxels += dropped;
  }
  if (std::ranges::all_of(bits.words, std::logical_not()))
    model::refuse_empty(bits.grid, mask_is_given, non_finite_voxels > 0);
}

void Selection::take_out(const std::vector<model::Run>& runs) {
  if (runs.empty()) return;
  bits.flip(runs);
  on_device = ops::upload(bits);
}

void Selection::leave_out(const std::vector<model::Run>& runs) {
  take_out(runs);
  gaps.insert(gaps.end(), runs.begin(), runs.end());
}

void Selection::put_back(const std::vector<model::Run>& runs) {
  // Taking voxels out turns their bits over, so doing it again brings them back.
  take_out(runs);
  gaps.resize(gaps.size() - runs.size());
}

Brain gather_brain(Queue& queue, model::Layout layout, const std::vector<DeviceImage>& channels,
                   const std::vector<DeviceImage>& priors, const Options& options,
                   const std::vector<double>& zeros) {
  if (layout.mask_voxels == 0) model::refuse_empty(layout.grid, true, false);
  const auto shared = std::make_shared<const model::Layout>(std::move(layout));
  Brain brain{{shared}, ops::Strips(shared)};
  const ops::PackedScans packed = ops::pack(queue, brain.strips, channels);
  brain.intensities = packed.voxels;
  brain.priors = ops::pack(queue, brain.strips, priors).voxels;

  std::vector<model::Histogram> histograms;
  for (const std::array<float, 2>& range : ops::download_ranges(queue, packed)) {
    histograms.push_back(
        channel_histogram(queue, brain.intensities, brain.channels(), range, options.classes));
    brain.scales.push_back(model::scale_of(histograms.back(), zeros.empty() ? 0 : zeros[brain.channels()]));
  }
  model::StartVoxels voxels;
  if (model::needs_voxels_to_start(options, channels.size(), !priors.empty()))
    voxels = {ops::download_packed<float>(queue, brain.intensities),
              ops::download_packed<float>(queue, brain.priors)};
  brain.start = model::start_tissues(brain, histograms[0], voxels, options, queue.workers());
  return brain;
}

}  // namespace mixel::engine
