#pragma once

#include "model/description.hpp"

namespace mixel::testing {

/// For two channels: the three tissues as a triangle rather than a chain, with a CSF/WM pair, a second
/// Gaussian for a darker kind of GM, and a class for outliers in WM that are bright in the second channel.
inline model::Description wider_model() {
  model::Description model = model::tissue_chain(3);
  model.places = {{0, 0}, {1, 0}, {0.5, 0.87}};
  model.pairs.push_back({0, 2});
  model.components.push_back({.tissue = 1, .start = {1, 2, -0.3}});
  model::Flat outliers;
  outliers.low[1] = model::Level{0, 2, -0.6};
  model.components.push_back({.tissue = 2, .start = {2, 2}, .flat = outliers});
  return model;
}

}  // namespace mixel::testing
