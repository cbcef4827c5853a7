#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "mixel/cohort.hpp"

namespace mixel::report {

/// One number for each scan that is done.
struct Measure {
  std::string name;
  std::string unit;
  /// By the scan's index; NaN where there is none.
  std::vector<double> values;
  double median = 0;
  /// Values beyond these are outliers. They are infinite in a cohort that is too small to tell.
  double low = 0;
  double high = 0;

  bool is_outlier(std::size_t scan) const { return values[scan] < low || values[scan] > high; }
};

inline constexpr std::size_t least_scans_for_outliers = 5;

/// The brain's volume, each class's share of it, and the contrast-to-noise ratio.
std::vector<Measure> cohort_measures(const io::CohortSummary& cohort);

/// A phrase for each measure in which the scan stands out.
std::vector<std::string> outlier_notes(const std::vector<Measure>& measures, std::size_t scan);

std::vector<std::string> cohort_class_names(int classes);
double total_ml(const io::CohortScan& scan);

std::string cohort_table(const io::CohortSummary& cohort, const std::vector<Measure>& measures);
std::string cohort_columns(const io::CohortSummary& cohort);
std::string cohort_page(const io::CohortSummary& cohort, const std::vector<Measure>& measures);

}  // namespace mixel::report
