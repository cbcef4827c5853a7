#pragma once

// What Engine::measure_change finds between the visits of one person. docs/change.md gives the method.

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "mixel/result.hpp"

namespace mixel {

inline constexpr std::size_t most_visits = 12;
inline constexpr double days_in_a_year = 365.25;

/// "Visit 1" for the index 0.
inline std::string visit_name(std::size_t visit) { return "Visit " + std::to_string(visit + 1); }

/// One part of the brain at one visit.
struct VolumeChange {
  /// "parenchyma", "GM", "WM", "ventricles", or the name of a structure, a lobe or a parcel.
  std::string name;
  /// The mean of all visits' segmentations, as it was at this visit. It is steadier than the visit's own.
  double volume_ml = 0;
  /// From the first visit. It is NaN for a part that is absent, or mostly beyond some visit's view.
  double change_percent = 0;
  /// Half of an interval that holds the true change 95 times in 100.
  double uncertainty_percent = 0;
  /// Whether it is a lobe or a parcel. A saved change does not tell.
  bool divides_cortex = false;

  bool exceeds_uncertainty() const {
    return change_percent > uncertainty_percent || change_percent < -uncertainty_percent;
  }
};

/// The thickness of one part of the cortex at one visit. A figure that is not known is NaN.
struct ThicknessChange {
  /// "mean", "left", "right", or the name of a lobe or a parcel.
  std::string name;
  /// The visit's own.
  double thickness_mm = 0;
  /// These two are as in VolumeChange. They are NaN where this visit or the first has no thickness.
  double change_percent = 0;
  double uncertainty_percent = 0;

  bool exceeds_uncertainty() const {
    return change_percent > uncertainty_percent || change_percent < -uncertainty_percent;
  }
};

/// Lesion tissue that came or went since the visit before.
struct ChangedLesion {
  /// These are the values of LesionChanges::labels.
  enum class Kind : std::uint8_t { appeared = 1, enlarged, shrunk, gone };

  Kind kind = Kind::appeared;
  /// The tissue that changed, in this visit's world. It has no place in standard space.
  Lesion tissue;
};

inline constexpr std::array lesion_change_kinds{ChangedLesion::Kind::appeared, ChangedLesion::Kind::enlarged,
                                                ChangedLesion::Kind::shrunk, ChangedLesion::Kind::gone};

inline const char* kind_name(ChangedLesion::Kind kind) {
  constexpr std::array names{"new", "enlarged", "shrunk", "gone"};
  return names.at(static_cast<std::size_t>(kind) - 1);
}

/// As 0xRRGGBB: warm for what came and cool for what went, from a palette for colour-blind readers.
inline std::uint32_t kind_rgb(ChangedLesion::Kind kind) {
  constexpr std::array<std::uint32_t, 4> colours{0xff4b00, 0xf6aa00, 0x03af7a, 0x4dc4ff};
  return colours.at(static_cast<std::size_t>(kind) - 1);
}

struct LesionChanges {
  /// Of the images that were subtracted.
  Contrast contrast = Contrast::flair;
  /// On Result::grid: 0, or a ChangedLesion::Kind.
  std::vector<std::uint8_t> labels;
  /// By kind, and then the largest first.
  std::vector<ChangedLesion> parts;

  struct Total {
    std::size_t count = 0;
    double volume_ml = 0;
  };

  Total total_of(ChangedLesion::Kind kind) const {
    Total total;
    for (const ChangedLesion& part : parts) {
      if (part.kind == kind) total = {total.count + 1, total.volume_ml + part.tissue.volume_ml};
    }
    return total;
  }
};

struct Visit {
  /// Its times are those of all visits together.
  Result result;
  /// From Change::midway's world to that of this visit's first image. It is rigid.
  Orientation from_midway{};
  /// How much larger the skull's volume is in this scan than in the first. That is put down to the scanner,
  /// and left out of every change. It is unset unless all visits show the skull alike.
  std::optional<double> drift_percent;
  /// Every visit has the same names in the same order, which begins with the four sums. With the parcels
  /// kept, it ends with the lobes and the cortical parcels.
  std::vector<VolumeChange> volumes;
  /// Unset at the first visit, without PipelineOptions::find_lesions, and if the visit before has no image of
  /// the same contrast.
  std::optional<LesionChanges> lesions;
  /// The time since the first visit. The engine leaves it unset, for the caller or io::add_history().
  std::optional<double> years;
  /// With PipelineOptions::keep_thickness. Every visit has the same names in the same order, which begins
  /// with "mean", "left" and "right".
  std::vector<ThicknessChange> thickness = {};

  /// It is NaN without the time, and between visits of one day.
  double per_year(double since_first) const {
    return years.value_or(0) != 0 ? since_first / *years : std::numeric_limits<double>::quiet_NaN();
  }
};

struct Change {
  /// In the order in which they were given.
  std::vector<Visit> visits;
  /// Cells around the brain, in a world midway between the visits. Its axes are those of an upright head, and
  /// its origin is the middle of the brain.
  Grid midway;
  /// Of the images that the volumes were compared on. It is unset if the visits share none, and the network's
  /// maps of the tissues were compared.
  std::optional<Contrast> contrast;
  /// It is no better than that of the worst visit.
  Verdict verdict = Verdict::pass;
  /// The warnings among these are the verdict's reasons.
  std::vector<Notice> notices;
};

}  // namespace mixel
