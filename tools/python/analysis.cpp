#include "analysis.hpp"

#include <algorithm>

#include "mixel/io/read.hpp"

namespace mixel::python {

Analysis::Analysis(io::Settings settings, const CancelToken& cancel) : settings_(std::move(settings)) {
  validate(settings_.pipeline.model);
  settings_.pipeline = io::keeping_results_for(settings_.save, settings_.pipeline);
  settings_.save.prefix = "any";
  io::result_files(settings_.save, settings_.pipeline, settings_.counts());  // Refuses what cannot be made.
  subject_ = io::load_subject(settings_.files, settings_.engine.threads, cancel);
  options_ = io::options_for(settings_, subject_);

  // The working folder may change before save() checks that it replaces no input.
  const auto anchor = [](std::filesystem::path& path) { path = path.empty() ? path : absolute(path); };
  std::ranges::for_each(settings_.files.images, anchor);
  std::ranges::for_each(settings_.files.priors, anchor);
  anchor(settings_.files.mask);
  anchor(settings_.files.lesions);
}

void Analysis::run(Engine& engine, const Control& control) {
  result_ = engine.analyse(subject_.input(), options_, control);
  statistics_ = io::statistics_text(settings_.save, settings_.pipeline, subject_.input(), geometry(), result_,
                                    subject_.record);
  time_taken_ = std::chrono::steady_clock::now() - subject_.record.started;
}

std::vector<std::filesystem::path> Analysis::save(const io::Settings& settings,
                                                  const std::filesystem::path& prefix,
                                                  const CancelToken& cancel) const {
  io::SaveOptions save = settings.save;
  save.prefix = io::strip_volume_suffix(prefix).value_or(prefix);
  save.output.cancel = cancel;
  auto outputs = io::result_files(save, settings_.pipeline, settings_.counts());
  io::refuse_to_replace_inputs(settings_.files, outputs);
  io::RunRecord record = subject_.record;
  record.started = std::chrono::steady_clock::now() - time_taken_;  // The wait for this call is no work.
  io::ResultWriter(save, settings_.pipeline, settings_.counts())
      .write(subject_.input(), geometry(), result_, record);
  return outputs;
}

io::Geometry first_geometry(const io::SubjectFiles& files) {
  io::SubjectFiles first{
      .images = {files.images.at(0)}, .likely_contrast = files.likely_contrast, .in_memory = files.in_memory};
  if (std::error_code absent; !files.series.empty() && is_directory(files.images[0], absent))
    first.series = {files.series[0]};
  return io::load_subject(first).geometry();
}

}  // namespace mixel::python
