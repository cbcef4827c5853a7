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

std::vector<SubjectFiles> files_of_visits(const Settings& settings,
                                          const std::vector<std::vector<std::filesystem::path>>& images) {
  const SubjectFiles& shared = settings.files;
  if (!shared.mask.empty() || !shared.lesions.empty())
    throw InputError("not_for_visits",
                     "A mask or lesions in a file belong to one scan, so they cannot serve several visits.");
  if (!shared.corrections.empty())
    throw InputError("not_for_visits",
                     "Corrections belong to one scan, so they cannot serve several visits.");
  if (!settings.wants_atlas())
    throw InputError("change_needs_atlas",
                     "Measuring change needs an atlas, three classes and no priors of your own.");
  if (images.size() < 2 || images.size() > most_visits)
    throw InputError("visit_count",
                     fmt::format("Change is measured over 2 to {} visits, but the count is {}.", most_visits,
                                 images.size()));
  std::vector<SubjectFiles> visits;
  std::size_t folders = 0;
  for (const std::vector<std::filesystem::path>& own : images) {
    SubjectFiles& visit = visits.emplace_back(shared);
    visit.images = own;
    visit.series.clear();
    for (const std::filesystem::path& image : own) {
      if (std::error_code absent; is_directory(image, absent) && folders++ < shared.series.size())
        visit.series.push_back(shared.series[folders - 1]);
    }
  }
  if (!shared.series.empty() && shared.series.size() != folders)
    throw InputError("series_count",
                     fmt::format("The visits hold {} DICOM folders, but {} series were chosen.", folders,
                                 shared.series.size()));
  return visits;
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
