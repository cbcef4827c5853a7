#include "mixel/settings.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "support/path_text.hpp"

namespace mixel::io {
namespace {

struct AsText {
  std::string operator()(std::monostate /*unset*/) const { return "auto"; }
  std::string operator()(const std::vector<std::string>& words) const {
    return fmt::format("{}", fmt::join(words, ","));
  }
  template <class Scalar>
  std::string operator()(const Scalar& value) const {
    return fmt::to_string(value);
  }
};

}  // namespace

PipelineOptions options_for(const Settings& settings, Subject& subject) {
  const auto is_on_first_grid = [&](const Volume& channel) {
    const Geometry& first = subject.geometry();
    return channel.geometry().grid().size == first.grid().size &&
           channel.geometry().affine() == first.affine();
  };
  if (settings.save.dicom_segmentation && !subject.geometry().is_from_dicom()) {
    throw InputError("needs_dicom",
                     "A DICOM Segmentation refers to a DICOM series, and the first image is none.");
  }
  RunRecord& record = subject.record;
  record.engine = settings.engine;
  if (!settings.atlas_folder.empty())
    record.atlas =
        support::text_of((absolute(settings.atlas_folder) / "").lexically_normal().parent_path().filename());
  record.channels_trusted = !settings.align_chosen && !settings.wants_atlas() &&
                            std::ranges::all_of(subject.channels, is_on_first_grid);
  PipelineOptions options = settings.pipeline;
  options.align &= !record.channels_trusted;
  return options;
}

void apply_setting(const Setting& setting, const std::string& text, Settings& settings) {
  try {
    setting.parse(settings, text);
  } catch (const InputError& error) {
    if (std::string_view(error.code()) != "bad_value") throw;
    throw InputError("bad_setting", setting.name + ' ' + error.what());
  }
}

std::string setting_text(const Setting& setting, const Settings& settings) {
  if (!setting.read) return "";
  const Setting::Value value = setting.read(settings);
  return setting.placeholder.empty() ? fmt::to_string(value != setting.read({}))
                                     : std::visit(AsText(), value);
}

}  // namespace mixel::io
