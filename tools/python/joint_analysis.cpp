#include "joint_analysis.hpp"

#include "mixel/io/read.hpp"

namespace mixel::python {

JointAnalysis::JointAnalysis(Engine& engine, const std::vector<Analysis*>& visits,
                             const std::vector<double>& days, const Control& control)
    : options_(visits.at(0)->settings().pipeline) {
  std::vector<Input> inputs;
  for (const Analysis* visit : visits) {
    files_.push_back(visit->settings().files);
    inputs.push_back(subjects_.emplace_back(visit->subject()).input());
  }
  change_ = engine.measure_change(inputs, options_, control);
  io::add_history(change_, subjects_, days);
  for (std::size_t v = 0; v < visits.size(); ++v) visits[v]->adopt(change_.visits[v].result);
}

std::vector<std::filesystem::path> JointAnalysis::save(const io::Settings& settings,
                                                       const std::filesystem::path& prefix,
                                                       const CancelToken& cancel) const {
  io::SaveOptions save = settings.save;
  save.prefix = io::strip_volume_suffix(prefix).value_or(prefix);
  save.output.cancel = cancel;
  io::ChangeWriter writer(save, options_, files_);
  writer.write(subjects_, change_);
  return writer.files();
}

}  // namespace mixel::python
