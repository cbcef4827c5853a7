#include "report/album.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>

#include "report/html.hpp"
#include "report/picture.hpp"

namespace mixel::report {
namespace {

/// Wider than the brain's intensities: CSF differs from the background, and lines show on white matter.
Range grey_window(const IntensitySample& sample) {
  const auto [low, high] = central_range(sample.observed, 0.005);
  const double black = low - 0.15 * (high - low);
  return {low >= 0 ? std::max(black, 0.0) : black, high + 0.25 * (high - low)};
}

}  // namespace

Album::Album(const Run& finished, int most_pixels)
    : run(finished), slicer(run.geometry, run.result.labels), max_pixels(most_pixels) {
  for (std::size_t c = 0; c < run.input.channels.size(); ++c) {
    samples.push_back(sample_intensities(run.input, run.result, c));
    grey_windows.push_back(grey_window(samples.back()));
  }
}

std::vector<std::uint8_t> Album::grey_pixels(const Slice& slice, std::size_t channel) const {
  const Range window = grey_windows[channel];
  const double gain = 255 / (window.high - window.low);
  return run.input.channels[channel].visit([&](const auto* voxels) {
    return gather<std::uint8_t>(slice, voxels, [=](double value) {
      // In this order, NaN becomes black.
      return static_cast<std::uint8_t>(std::min(std::max(0.0, (value - window.low) * gain), 255.0));
    });
  });
}

std::string Album::scan(const Slice& slice, std::size_t channel) const {
  return embedded_image(slice, grey_pixels(slice, channel));
}

std::string Album::channel_name(std::size_t channel) const {
  const std::vector<Contrast>& contrasts = run.result.contrasts;
  if (channel >= contrasts.size()) return fmt::format("image {}", channel + 1);
  return fmt::format("image {} ({})", channel + 1, support::bids_suffix(contrasts[channel]));
}

std::vector<std::uint8_t> slice_of(const Slice& slice, const std::vector<std::uint8_t>& labels) {
  return gather<std::uint8_t>(slice, labels.data(), std::identity{});
}

std::string slice_row(const std::string& figures_html) {
  return fmt::format(R"(<div class="slices">{}</div>)", figures_html);
}

std::string marked_mosaic(const std::string& id, const std::string& button_text,
                          const std::string& rows_html) {
  return fmt::format(R"(<input type="checkbox" class="switch" id="{0}" checked><label for="{0}">{1}</label>)"
                     R"(<div class="mosaic">{2}</div>)",
                     id, escape(button_text), rows_html);
}

}  // namespace mixel::report
