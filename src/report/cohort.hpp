#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "mixel/cohort.hpp"

namespace mixel::report {

/// Something that is measured of a finished scan.
struct Quantity {
  std::string name;
  std::string unit;
  /// NaN where there is none.
  std::function<double(const io::CohortScan&)> of;
  /// Keeps a cohort of near copies from flagging trifles: a share of the expected value, and a step in
  /// `unit`.
  double least_sd_share = 0;
  double least_sd = 0;
  bool follows_head_size = true;
  /// For sizes that vary by factors, as the ventricles' do. Its `least_sd` is then a logarithm.
  bool logarithmic = false;
};

/// A quantity across the cohort.
struct Measure {
  struct Judged {
    double value = 0;
    double expected = 0;
    /// Values beyond these are outliers. They are infinite in a cohort that is too small to tell.
    double low = 0;
    double high = 0;
    bool after_age = false;
    bool after_head_size = false;
  };

  std::string name;
  std::string unit;
  /// By the scan's index; the value is NaN where there is none.
  std::vector<Judged> scans;
  /// NaN if no scan has a value.
  double median = 0;

  bool is_outlier(std::size_t i) const {
    return scans[i].value < scans[i].low || scans[i].value > scans[i].high;
  }
};

inline constexpr std::size_t least_scans_for_outliers = 5;

Measure measure_cohort(const io::CohortSummary& cohort, const Quantity& quantity);

/// The brain's volume first, then each class's share of it, the contrast-to-noise ratio and, where known, the
/// head's size, the hippocampi and the ventricles.
std::vector<Measure> cohort_measures(const io::CohortSummary& cohort);

/// Those of the volumes to draw against age that some scan has.
std::vector<Measure> measures_by_age(const io::CohortSummary& cohort);

/// A phrase for each measure in which the scan stands out.
std::vector<std::string> outlier_notes(const std::vector<Measure>& measures, std::size_t scan);

std::vector<std::string> cohort_class_names(int classes);
double total_ml(const io::CohortScan& scan);
/// NaN unless there are three classes.
double parenchyma_ml(const io::CohortScan& scan);

/// The charts of the index page.
std::string cohort_charts(const io::CohortSummary& cohort, const std::vector<Measure>& measures);

/// The index page, and any that its contact sheet goes on to.
std::vector<std::string> cohort_pages(const io::CohortSummary& cohort, const std::vector<Measure>& measures);

}  // namespace mixel::report
