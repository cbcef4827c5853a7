#include "compare/task.hpp"

#include <fmt/format.h>

#include <boost/crc.hpp>

#include "report/run.hpp"

namespace mixel::compare {
namespace {

/// CRC-64/XZ.
using Checksum = boost::crc_optimal<64, 0x42F0E1EBA9EA3693, ~0ULL, ~0ULL, true, true>;

void add_value(Checksum& checksum, double value) {
  const auto single = static_cast<float>(value);
  checksum.process_bytes(&single, sizeof single);
}

void add_images(Checksum& checksum, const std::vector<ImageView>& images) {
  add_value(checksum, static_cast<double>(images.size()));
  for (const ImageView& image : images) {
    image.visit([&](const auto* voxels) {
      for (std::size_t i = 0; i < image.grid.voxels(); ++i) add_value(checksum, voxels[i]);
    });
  }
}

std::string content_hash(const Input& input) {
  Checksum checksum;
  const Grid& grid = input.channels.front().grid;
  for (const std::size_t size : grid.size) add_value(checksum, static_cast<double>(size));
  for (const double spacing : grid.spacing_mm) add_value(checksum, spacing);
  add_images(checksum, input.channels);
  add_images(checksum, input.priors);
  if (input.mask) add_images(checksum, {*input.mask});
  return fmt::format("{:016x}", checksum.checksum());
}

}  // namespace

Task describe_task(const std::vector<std::string>& image_names, const Input& input, const Options& options,
                   const EngineOptions& engine_options) {
  using fmt::to_string;
  return {.images = image_names,
          .grid = input.channels.front().grid,
          .content_hash = content_hash(input),
          .options = {{"classes", to_string(options.classes)},
                      {"contrast", report::contrast_name(options.contrast)},
                      {"smoothing", options.smoothing ? to_string(*options.smoothing) : "auto"},
                      {"neighbours", to_string(options.neighbours)},
                      {"iterations", to_string(options.iterations)},
                      {"tolerance", to_string(options.tolerance)},
                      {"no-bias", to_string(!options.estimate_bias)},
                      {"prior-weight", to_string(options.prior_weight)},
                      {"chunk-ms", to_string(engine_options.chunk_ms)},
                      {"memory-mb", to_string(engine_options.memory_mb)},
                      {"threads", to_string(engine_options.threads)}}};
}

std::string labels_hash(const std::vector<std::uint8_t>& labels) {
  Checksum checksum;
  checksum.process_bytes(labels.data(), labels.size());
  return fmt::format("{:016x}", checksum.checksum());
}

}  // namespace mixel::compare
