#include "mixel/io/subject.hpp"

#include <utility>

#include "mixel/io/bids.hpp"
#include "mixel/io/read.hpp"
#include "support/path_text.hpp"
#include "support/span.hpp"
#include "support/text.hpp"
#include "support/workers.hpp"

namespace mixel::io {
namespace {

struct Source {
  std::filesystem::path path;
  std::string role;
  std::optional<SeriesChoice> series;
};

bool is_folder(const std::filesystem::path& path) {
  std::error_code left_to_the_reader;
  return std::filesystem::is_directory(path, left_to_the_reader);
}

/// The images, then the priors, the mask, the lesions and the corrections.
std::vector<Source> list_sources(const SubjectFiles& files) {
  std::vector<Source> sources;
  std::size_t folders = 0;
  for (const auto& path : files.images) {
    sources.push_back({path, "image", std::nullopt});
    if (is_folder(path) && folders++ < files.series.size()) sources.back().series = files.series[folders - 1];
  }
  if (!sources.empty() && !sources.front().series) sources.front().series.emplace();
  if (!files.series.empty() && files.series.size() != folders) {
    throw InputError("series_count", "The images hold " + support::count_of(folders, "DICOM folder") +
                                         ", but " + std::to_string(files.series.size()) +
                                         " series were chosen.");
  }
  for (const auto& path : files.priors) sources.push_back({path, "prior", std::nullopt});
  if (!files.mask.empty()) sources.push_back({files.mask, "mask", std::nullopt});
  if (!files.lesions.empty()) sources.push_back({files.lesions, "lesion mask", std::nullopt});
  if (!files.corrections.empty()) sources.push_back({files.corrections, "corrections", std::nullopt});
  return sources;
}

/// For the outputs. Folders and DICOM files are often named after the patient, so their names stay out.
std::string recorded_name(const Source& source) {
  if (!is_folder(source.path) && strip_volume_suffix(source.path))
    return support::text_of(source.path.filename());
  return source.series && source.series->index ? "DICOM series " + std::to_string(*source.series->index)
                                               : "DICOM series";
}

Volume conformed_if_alike(const Volume& volume, const Geometry& target, const std::string& name) {
  try {
    return conform(volume, target, name);
  } catch (const InputError&) {
    if (volume.geometry().grid().orientation && target.grid().orientation) return volume;
    throw;
  }
}

void note_series(RunRecord& record, const Source& source, const Series& series) {
  if (!series.objection.empty())
    record.notes.push_back("By its tags, the series is " + series.objection + '.');
  std::string note = "The " + source.role + " is DICOM series number " + std::to_string(series.number) +
                     ", " + series.description;
  const char* lead = ". Passed over:\n  ";
  for (const std::string& other : series.passed_over) note += std::exchange(lead, ";\n  ") + other;
  record.notes.push_back(note + '.');
}

/// Of further images only a T1 counts, since an agent hardly changes the others.
void note_contrast_agent(RunRecord& record, const Source& source, const Volume& volume, std::size_t place) {
  const auto& series = volume.series();
  const auto name = parse_bids_name(source.path);
  const bool is_t1 = series ? series->contrast == Contrast::t1 : name && name->suffix == "T1w";
  if (!record.notices.empty() || (place > 0 && !is_t1)) return;
  if (!(series ? series->acquisition : acquisition_in_sidecars(source.path, record.warnings)).contrast_agent)
    return;
  record.notices.push_back({"contrast_agent",
                            (place == 0 ? "The image" : "Image " + std::to_string(place + 1)) +
                                " was made after a contrast agent such as gadolinium, by its name or tags. "
                                "Compare its volumes only with those of other such scans.",
                            Notice::Level::note});
}

}  // namespace

Input Subject::input() const {
  Input views;
  for (const Volume& channel : channels) views.channels.push_back(channel.view());
  for (const Volume& prior : priors) views.priors.push_back(prior.view());
  if (mask) views.mask = mask->view();
  if (lesions) views.lesions = lesions->view();
  if (corrections) views.corrections = corrections->view();
  return views;
}

Subject load_subject(const SubjectFiles& files, unsigned threads, const CancelToken& cancel) {
  Subject subject;
  RunRecord& record = subject.record;
  const std::vector<Source> sources = list_sources(files);
  std::vector<Volume> volumes(sources.size());
  support::parallel_for(sources.size(), threads, [&](std::size_t i) {
    const auto given = files.in_memory.find(sources[i].path);
    volumes[i] =
        given != files.in_memory.end()
            ? given->second
            : read_volume(sources[i].path,
                          {.cancel = cancel, .choice = sources[i].series, .contrast = files.likely_contrast});
  });
  for (std::size_t i = 0; i < sources.size(); ++i) {
    const Source& source = sources[i];
    const std::string name =
        files.in_memory.contains(source.path) ? support::text_of(source.path) : recorded_name(source);
    if (const auto& series = volumes[i].series()) {
      if (i == 0) record.source = series->acquisition;
      note_series(record, source, *series);
    }
    if (source.role == "image" && !files.in_memory.contains(source.path))
      note_contrast_agent(record, source, volumes[i], i);
    if (i > 0) {
      volumes[i] = (files.on_one_grid ? conform : conformed_if_alike)(
          volumes[i], volumes[0].geometry(),
          "the " + source.role + " '" + support::text_of(source.path) + "'");
    }
    const std::string lead = sources.size() > 1 ? name + ": " : "";
    for (const std::string& warning : volumes[i].warnings()) record.warnings.push_back(lead + warning);
    if (source.role == "mask") {
      subject.mask = volumes[i];
      record.mask = name;
    } else if (source.role == "lesion mask") {
      subject.lesions = volumes[i];
      record.lesions = name;
    } else if (source.role == "corrections") {
      subject.corrections = volumes[i];
      record.corrections = name;
    } else {
      (source.role == "image" ? subject.channels : subject.priors).push_back(volumes[i]);
      (source.role == "image" ? record.images : record.priors).push_back(name);
    }
  }
  for (const auto& path : files.paths()) {
    // The working folder may change before the result is saved.
    if (!files.in_memory.contains(path)) record.input_files.push_back(absolute(path));
  }
  record.stages.push_back(support::span_since(record.started, "read"));
  return subject;
}

void refuse_to_replace_inputs(const SubjectFiles& files, const std::vector<std::filesystem::path>& outputs) {
  const std::vector<std::filesystem::path> inputs = files.paths();
  for (const auto& output : outputs) {
    for (const auto& input : inputs) {
      if (std::error_code absent; std::filesystem::equivalent(output, input, absent)) {
        throw InputError("output_is_input", "'" + support::text_of(output) +
                                                "' is both an input and an output. Choose another name.");
      }
    }
  }
}

}  // namespace mixel::io
