#include "report/run.hpp"

#include <cmath>

namespace mixel::report {

std::vector<std::string> all_warnings(const Run& run) {
  std::vector<std::string> warnings = run.record.warnings;
  warnings.insert(warnings.end(), run.result.warnings.begin(), run.result.warnings.end());
  return warnings;
}

double brain_volume_ml(const Result& result) {
  double total = 0;
  for (const TissueClass& tissue : result.classes) total += tissue.volume_ml;
  return total;
}

std::vector<double> contrast_to_noise(const Result& result) {
  std::vector<double> ratios;
  for (std::size_t k = 1; k < result.classes.size(); ++k) {
    const double gap = result.classes[k].mean.at(0) - result.classes[k - 1].mean.at(0);
    ratios.push_back(std::abs(gap) / result.noise_sd.at(0));
  }
  return ratios;
}

}  // namespace mixel::report
