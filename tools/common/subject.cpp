#include "common/subject.hpp"

#include <algorithm>

#include "mixel/io/read.hpp"
#include "support/parallel.hpp"

namespace mixel::cli {
namespace {

struct Source {
  std::filesystem::path path;
  std::string role;
  std::optional<std::size_t> series;
};

bool is_folder(const std::filesystem::path& path) {
  std::error_code left_to_the_reader;
  return std::filesystem::is_directory(path, left_to_the_reader);
}

/// The images, then the priors, then the mask.
std::vector<Source> list_sources(const SubjectFiles& files) {
  std::vector<Source> sources;
  std::size_t folders = 0;
  for (const auto& path : files.images) {
    sources.push_back({path, "image", std::nullopt});
    if (is_folder(path) && folders++ < files.series.size()) sources.back().series = files.series[folders - 1];
  }
  if (!files.series.empty() && files.series.size() != folders) {
    throw InputError("Give --series once for each DICOM folder: there are " + std::to_string(folders) +
                     " folders among the images, and " + std::to_string(files.series.size()) + " --series.");
  }
  for (const auto& path : files.priors) sources.push_back({path, "prior", std::nullopt});
  if (!files.mask.empty()) sources.push_back({files.mask, "mask", std::nullopt});
  return sources;
}

/// For the outputs. Folders and DICOM files are often named after the patient, so their names stay out.
std::string recorded_name(const Source& source) {
  if (!is_folder(source.path) && io::strip_volume_suffix(source.path)) return source.path.filename().string();
  return source.series ? "DICOM series " + std::to_string(*source.series) : "DICOM series";
}

void find_mask(Subject& subject, const SubjectFiles& files, unsigned threads, const CancelToken& cancel) {
  const auto started = std::chrono::steady_clock::now();
  const auto found = std::make_shared<BrainMask>(
      choose_mask(subject.channels.front().view(), files.mask_mode, {files.contrast, threads, cancel}));
  if (!found->voxels.empty()) {
    subject.mask.emplace(std::shared_ptr<const void>(found, found->voxels.data()), ScalarType::uint8,
                         subject.geometry());
  }
  io::RunRecord& record = subject.record;
  record.mask = found->extracted || files.mask_mode == MaskMode::brain ? "auto" : "nonzero";
  if (!found->note.empty()) record.notes.push_back(found->note);
  record.warnings.insert(record.warnings.end(), found->warnings.begin(), found->warnings.end());
  record.stages.push_back(stage_since(started, "mask"));
}

}  // namespace

Input Subject::input() const {
  Input views;
  for (const io::Volume& channel : channels) views.channels.push_back(channel.view());
  for (const io::Volume& prior : priors) views.priors.push_back(prior.view());
  if (mask) views.mask = mask->view();
  return views;
}

Subject load_subject(const SubjectFiles& files, unsigned threads, const CancelToken& cancel) {
  Subject subject;
  io::RunRecord& record = subject.record;
  const std::vector<Source> sources = list_sources(files);
  std::vector<io::Volume> volumes(sources.size());
  support::parallel_for(sources.size(), threads, [&](std::size_t i) {
    volumes[i] = io::read_volume(sources[i].path, {.series = sources[i].series, .cancel = cancel});
  });
  for (std::size_t i = 0; i < sources.size(); ++i) {
    const Source& source = sources[i];
    const std::string name = recorded_name(source);
    if (i > 0) {
      volumes[i] = io::conform(volumes[i], volumes[0].geometry(),
                               "the " + source.role + " '" + source.path.string() + "'");
    }
    const std::string lead = sources.size() > 1 ? name + ": " : "";
    for (const std::string& warning : volumes[i].warnings()) record.warnings.push_back(lead + warning);
    if (source.role == "mask") {
      subject.mask = volumes[i];
      record.mask = name;
    } else {
      (source.role == "image" ? subject.channels : subject.priors).push_back(volumes[i]);
      (source.role == "image" ? record.images : record.priors).push_back(name);
    }
  }
  record.stages.push_back(stage_since(record.started, "read"));
  if (!subject.mask) find_mask(subject, files, threads, cancel);
  return subject;
}

Span stage_since(std::chrono::steady_clock::time_point start, std::string name) {
  const std::chrono::duration<double, std::milli> elapsed = std::chrono::steady_clock::now() - start;
  return {.name = std::move(name), .start = start, .duration_ms = elapsed.count()};
}

}  // namespace mixel::cli
