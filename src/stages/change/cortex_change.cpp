#include "stages/change/cortex_change.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "image/volume.hpp"
#include "stages/change/visit_view.hpp"
#include "support/cortex_figures.hpp"

namespace mixel::stages {
namespace {

/// A parcel is not compared if more of it than this lies beyond some visit's view.
constexpr double most_unseen_share = 0.01;

const Anatomy& anatomy_at(const Visit& visit) { return visit.result.anatomy.value(); }

/// By a parcel's code, the largest share of it that one visit shows and another does not.
std::map<int, double> unseen_shares(const Change& change, const support::Workers& workers) {
  std::vector<std::map<int, Eigen::Array2d>> counts(change.visits.size());
  workers.for_each(counts.size(), [&](std::size_t v) {
    const Visit& visit = change.visits[v];
    const Grid& grid = visit.result.grid;
    const image::Affine to_midway =
        image::affine_of(visit.from_midway).inverse() * image::voxel_to_world(grid);
    std::vector<VisitView> views;
    views.reserve(change.visits.size());
    for (const Visit& other : change.visits)
      views.emplace_back(other.result.grid, image::affine_of(other.from_midway) * to_midway);
    const std::vector<std::uint16_t>& codes = anatomy_at(visit).parcel_labels;
    // A prime step samples all rows and planes alike.
    for (std::size_t i = 0; i < codes.size(); i += 29) {
      if (codes[i] == anatomy_at(visit).labels[i]) continue;
      const std::size_t row = i / grid.size[0];
      const image::Point voxel =
          image::point_of(std::array{i % grid.size[0], row % grid.size[1], row / grid.size[1]});
      const bool is_seen =
          std::ranges::all_of(views, [&](const VisitView& view) { return view.index_of(voxel).has_value(); });
      counts[v].try_emplace(codes[i], 0, 0).first->second += Eigen::Array2d(is_seen ? 0 : 1, 1);
    }
  });
  std::map<int, double> shares;
  for (const auto& of_visit : counts) {
    for (const auto& [code, count] : of_visit) shares[code] = std::max(shares[code], count[0] / count[1]);
  }
  return shares;
}

/// A lobe, a parcel, a hemisphere's cortex or all of it.
struct CortexPart {
  std::string name;
  bool is_parcel = false;
  bool is_compared = true;
  /// Each visit's own figures, or NaN.
  std::vector<double> ml;
  std::vector<double> mm;

  double mean_ml() const { return std::reduce(ml.begin(), ml.end()) / double(ml.size()); }
};

/// In the order of support::thickness_figures(). A sum is compared only if all parcels are.
std::vector<CortexPart> parts_of_cortex(const Change& change, const support::Workers& workers) {
  std::map<int, double> unseen = unseen_shares(change, workers);
  const bool is_whole =
      std::ranges::none_of(unseen, [](const auto& share) { return share.second > most_unseen_share; });
  std::vector<CortexPart> parts;
  for (const Visit& visit : change.visits) {
    const Anatomy& anatomy = anatomy_at(visit);
    const std::vector<RegionThickness> thickness =
        anatomy.thickness ? support::thickness_figures(*anatomy.thickness) : std::vector<RegionThickness>();
    std::size_t next = 0;
    const auto add = [&](const CortexPart& kind, double ml) {
      CortexPart& part = next < parts.size() ? parts[next] : parts.emplace_back(kind);
      ++next;
      const auto found = std::ranges::find(thickness, part.name, &RegionThickness::name);
      part.ml.push_back(ml);
      part.mm.push_back(found != thickness.end() ? found->mm.value_or(NAN) : NAN);
    };
    const std::vector<Structure> parcels = support::cortical_parcels(anatomy);
    double total_ml = 0;
    for (const Structure& parcel : parcels) total_ml += parcel.volume_ml;
    for (std::size_t k = 0; const char* name : support::whole_cortex_names)
      add({name, false, is_whole}, k++ == 0 ? total_ml : total_ml / 2);
    for (const Lobe& lobe : anatomy.lobes) add({lobe.name, false, is_whole}, lobe.volume_ml);
    for (const Structure& parcel : parcels)
      add({parcel.name, true, unseen[parcel.code] <= most_unseen_share}, parcel.volume_ml);
  }
  return parts;
}

/// The visit must have that part.
const VolumeChange& volume_named(const Visit& visit, const std::string& name) {
  return *std::ranges::find(visit.volumes, name, &VolumeChange::name);
}

/// The cortex as the field between the visits measured it. Its volume is NaN if a side is not in view.
VolumeChange cortex_at(const Visit& visit) {
  VolumeChange cortex;
  for (const Structure& structure : anatomy_at(visit).structures) {
    if (std::ranges::count(cortex_codes, structure.code) == 0) continue;
    const VolumeChange side = volume_named(visit, structure.name);
    cortex.volume_ml += side.volume_ml;
    cortex.uncertainty_percent = std::max(cortex.uncertainty_percent, side.uncertainty_percent);
  }
  return cortex.volume_ml != 0 ? cortex : volume_named(visit, "GM");
}

/// What chance adds to the change of each part, in percent and for 95%. It follows from how far the parcels'
/// changes scatter about their median. A disease that takes many regions adds to that, and so errs towards a
/// wide interval.
std::vector<double> chance_percents(const std::vector<CortexPart>& parts,
                                    const std::vector<double>& percents) {
  // From the median absolute deviation to the interval. A normal distribution has 2.9, and rescans have
  // longer tails.
  constexpr double deviations = 3.5;
  // Neighbours err alike, so the error falls only with the cube root of the volume.
  const auto size = [&](std::size_t k) { return std::cbrt(parts[k].mean_ml()); };
  std::vector<std::size_t> known;
  std::vector<float> values;
  for (std::size_t k = 0; k < parts.size(); ++k) {
    if (!parts[k].is_parcel || !std::isfinite(percents[k])) continue;
    known.push_back(k);
    values.push_back(float(percents[k]));
  }
  const double median = image::quantile(values, 0.5);
  for (std::size_t i = 0; i < known.size(); ++i)
    values[i] = float(std::abs(values[i] - median) * size(known[i]));
  const double scatter = deviations * image::quantile(std::move(values), 0.5);
  std::vector<double> chances(parts.size());
  for (std::size_t k = 0; k < parts.size(); ++k) chances[k] = scatter / size(k);
  return chances;
}

/// The sum of the parcels that are compared, in that visit's segmentation.
double compared_ml(const std::vector<CortexPart>& parts, std::size_t v) {
  double ml = 0;
  for (const CortexPart& part : parts) ml += part.is_parcel && part.is_compared ? part.ml[v] : 0;
  return ml;
}

/// From the first visit's figure to this one's, in percent. It is NaN for a part that one of them lacks.
double percent_between(double first, double later) {
  return first > 0 && later > 0 ? 100 * (later / first - 1) : NAN;
}

void add_cortex_volumes(const std::vector<CortexPart>& parts, Change& change) {
  const std::size_t visits = change.visits.size();
  std::vector<VolumeChange> cortex;
  double scale = 0;
  for (std::size_t v = 0; v < visits; ++v)
    scale +=
        compared_ml(parts, v) / cortex.emplace_back(cortex_at(change.visits[v])).volume_ml / double(visits);
  const auto ml_of = [&](const CortexPart& part, std::size_t v) {
    return part.is_compared ? part.ml[v] / compared_ml(parts, v) * scale * cortex[v].volume_ml : NAN;
  };
  for (std::size_t v = 0; v < visits; ++v) {
    std::vector<double> percents(parts.size());
    for (std::size_t k = 0; k < parts.size(); ++k)
      percents[k] = percent_between(ml_of(parts[k], 0), ml_of(parts[k], v));
    const std::vector<double> chances = chance_percents(parts, percents);
    for (std::size_t k = support::whole_cortex_names.size(); k < parts.size(); ++k) {
      const double percent = std::hypot(cortex[v].uncertainty_percent, chances[k]);
      change.visits[v].volumes.push_back({parts[k].name, ml_of(parts[k], v), percents[k],
                                          v == 0 || std::isnan(percents[k]) ? percents[k] : percent, true});
    }
  }
}

/// The part of the uncertainty that all thicknesses of a visit share, in percent and for 95%.
double shared_uncertainty(const Visit& first, const Visit& later, double mean_percent, Likeness likeness) {
  // The floor allows for a mean error of 0.6% in a rescan. The one for another protocol is a cautious guess.
  const double least = likeness == Likeness::alike ? 1.5 : 5;
  // Noise, blur or contrast alone can move the thickness, but hardly moves the field. So what the field does
  // not bear out is in doubt. It tells of the thickness by the cortex's volume over the white matter's area.
  const double by_field = percent_between(cortex_at(first).volume_ml, cortex_at(later).volume_ml) -
                          2.0 / 3 * volume_named(later, "WM").change_percent;
  return std::hypot(least, 1.2 * (std::isnan(by_field) ? mean_percent : mean_percent - by_field));
}

void add_thicknesses(const std::vector<CortexPart>& parts, Likeness likeness, Change& change) {
  for (std::size_t v = 0; v < change.visits.size(); ++v) {
    Visit& visit = change.visits[v];
    const double drift = std::cbrt(1 + visit.drift_percent.value_or(0) / 100);
    std::vector<double> percents(parts.size());
    Eigen::Array2d of_parcels(0, 0);
    for (std::size_t k = 0; k < parts.size(); ++k) {
      percents[k] = parts[k].is_compared ? percent_between(parts[k].mm[0], parts[k].mm[v] / drift) : NAN;
      if (parts[k].is_parcel && !std::isnan(percents[k]))
        of_parcels += parts[k].mean_ml() * Eigen::Array2d(percents[k], 1);
    }
    const double mean = std::isnan(percents[0]) ? of_parcels[0] / of_parcels[1] : percents[0];
    const double shared = shared_uncertainty(change.visits[0], visit, mean, likeness);
    const std::vector<double> chances = chance_percents(parts, percents);
    for (std::size_t k = 0; k < parts.size(); ++k) {
      visit.thickness.push_back(
          {parts[k].name, parts[k].mm[v], percents[k],
           v == 0 || std::isnan(percents[k]) ? percents[k] : std::hypot(shared, chances[k])});
    }
  }
}

}  // namespace

void add_cortex_changes(Change& change, Likeness likeness, const support::Workers& workers) {
  if (anatomy_at(change.visits[0]).parcel_labels.empty()) return;
  const std::vector<CortexPart> parts = parts_of_cortex(change, workers);
  add_cortex_volumes(parts, change);
  if (!parts[0].is_compared) {
    change.notices.push_back({"cortex_partly_seen",
                              "Some of the cortex lies beyond one visit's view. No change is given for those "
                              "regions, nor for the lobes or the mean thickness.",
                              Notice::Level::note});
  }
  bool wants_thickness = false;
  for (std::size_t v = 0; v < change.visits.size(); ++v) {
    const Notice* reason = support::why_no_thickness(change.visits[v].result);
    wants_thickness |= reason != nullptr || anatomy_at(change.visits[v]).thickness;
    if (reason != nullptr)
      change.notices.push_back(
          {"thickness_not_compared", visit_name(v) + ": " + reason->message, Notice::Level::note});
  }
  if (wants_thickness) add_thicknesses(parts, likeness, change);
}

}  // namespace mixel::stages
