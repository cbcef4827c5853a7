#pragma once

#include <array>
#include <optional>
#include <vector>

#include "model/dimensions.hpp"

namespace mixel::model {

/// An intensity, told by the tissues': from one's mean, `lean` of the way towards another's, and then
/// `deviations` of the first's standard deviations up.
struct Level {
  int tissue = 0;
  int towards = 0;
  double lean = 0;
  double deviations = 0;
};

/// A density that is even within limits, and falls off beyond them as fast as WM's, the last tissue's. It is
/// for outliers: nothing of it is estimated.
struct Flat {
  /// For each channel; unset is no limit.
  std::array<std::optional<Level>, max_channels> low{};
  std::array<std::optional<Level>, max_channels> high{};
  /// It is as high as its tissue's Gaussian is this many standard deviations from the mean.
  double height_in_deviations = 3;
};

/// What a pure voxel may consist of: a Gaussian, unless it is flat.
struct Component {
  /// The label and the fraction that it adds to.
  int tissue = 0;
  /// Where the mean of a further Gaussian starts, and returns to if it has few voxels.
  Level start{};
  std::optional<Flat> flat{};
};

/// Two Gaussians that may share a voxel.
struct Pair {
  int first = 0;
  int second = 0;
  /// Whether an atlas has a map for it. Otherwise its prior follows from those of its components.
  bool has_own_prior = false;
};

/// A point among the MRF's states. Neighbours repel each other by their squared distance.
using Place = std::array<double, max_state_axes>;

/// All that sets one model apart from another. Kernels are built from it, and the reference reads it.
struct Description {
  enum class Priors {
    none,
    /// Floats on any scale, a map a tissue. A pair takes the mean of its tissues', and nothing is ruled out.
    given,
    /// Bytes, a map for each component and then for each pair that has its own. Another pair takes the lesser
    /// of its components'. 0 rules a class out.
    atlas
  };

  /// One a tissue, in label order, with no coordinate below 0. A voxel's state is the mean place of its
  /// tissues. With one axis fewer than tissues it holds each tissue's share; fewer axes cost less.
  std::vector<Place> places;
  /// The first are the tissues' main Gaussians, in label order. They alone inform the bias field.
  std::vector<Component> components;
  std::vector<Pair> pairs;
  Priors priors = Priors::none;
  /// A muted channel has its means and its bias field estimated, but no say in which tissue a voxel is.
  std::array<bool, max_channels> muted{};

  int tissues() const { return static_cast<int>(places.size()); }
  int component_count() const { return static_cast<int>(components.size()); }
  /// The components that follow the main ones. Each gets a map of its own.
  int parts() const { return component_count() - tissues(); }
  int state_axes() const;

  /// The classes of the EM are the components, each as a pair of itself, and then the pairs.
  int classes() const { return static_cast<int>(components.size() + pairs.size()); }
  Pair pair_of(int index) const;
  bool is_flat(int index) const { return index < component_count() && components[index].flat; }
  /// Which of an atlas's maps is a class's prior; -1 if none.
  int own_prior(int index) const;
  int prior_maps() const;
};

/// The model of intensities alone: a Gaussian a tissue, each of which mixes with the next.
Description tissue_chain(int tissues, bool with_priors = false);

}  // namespace mixel::model
