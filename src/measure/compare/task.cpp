#include "measure/compare/task.hpp"

#include "support/checksum.hpp"

namespace mixel::compare {
namespace {

using support::Checksum;

void add_value(Checksum& checksum, double value) {
  const auto single = static_cast<float>(value);
  checksum.add(&single, sizeof single);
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
  if (input.lesions) add_images(checksum, {*input.lesions});
  if (input.corrections) add_images(checksum, {*input.corrections});
  return checksum.text();
}

}  // namespace

Task describe_task(const std::vector<std::string>& image_names, const Input& input,
                   const io::Settings& settings) {
  Task task{.images = image_names, .grid = input.channels.front().grid, .content_hash = content_hash(input)};
  for (const io::Setting& setting : io::all_settings()) {
    using enum io::Setting::Effect;
    const std::string text = io::setting_text(setting, settings);
    if ((setting.effect == results || setting.effect == speed) && text != setting.neutral) {
      task.options.emplace_back(setting.name, text);
    }
  }
  // The mask that an atlas leads to is no part of the content.
  if (!input.mask && settings.wants_atlas() && settings.pipeline.mask != MaskMode::by_image) {
    task.options.emplace_back("mask", settings.pipeline.mask == MaskMode::brain ? "auto" : "nonzero");
  }
  return task;
}

std::string labels_hash(const std::vector<std::uint8_t>& labels) {
  return Checksum().add(labels.data(), labels.size()).text();
}

}  // namespace mixel::compare
