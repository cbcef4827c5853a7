#include "stages/fit/anatomical_model.hpp"

#include <algorithm>

#include "atlas/atlas.hpp"

namespace mixel::stages {
namespace {

model::Level between(int tissue, int towards, double lean, double deviations = 0) {
  return {tissue, towards, lean, deviations};
}

/// It is wide, since it only keeps what may be lesions away from the tissues' Gaussians until find_lesions()
/// decides.
model::Flat lesion_density(const std::vector<Contrast>& contrasts) {
  using enum Atlas::Prior;
  constexpr double flair_deviations_above_gm = 2.5;
  model::Flat flat{.height_in_deviations = 2.5};
  const bool has_flair = std::ranges::count(contrasts, Contrast::flair) > 0;
  for (std::size_t c = 0; c < contrasts.size(); ++c) {
    if (contrasts[c] == Contrast::t1) {
      flat.low[c] = between(csf, gm, has_flair ? 0 : 0.5);
      flat.high[c] = between(wm, gm, has_flair ? 0 : 0.6);
    } else {
      flat.low[c] = between(gm, gm, 0, contrasts[c] == Contrast::flair ? flair_deviations_above_gm : 0);
      if (contrasts[c] == Contrast::t2 && !has_flair) flat.high[c] = between(gm, csf, 0.5);
    }
  }
  return flat;
}

}  // namespace

model::Description anatomical_model(const std::vector<Contrast>& contrasts) {
  using enum Atlas::Prior;
  model::Description model = model::tissue_chain(3);
  model.priors = model::Description::Priors::atlas;
  // A FLAIR shows iron and gliosis more than it shows GM and WM, so beside a T1 it only finds lesions.
  for (std::size_t c = 0; c < contrasts.size(); ++c)
    model.muted[c] = contrasts[c] == Contrast::flair && std::ranges::count(contrasts, Contrast::t1) > 0;
  // In the order of Atlas::Prior. The nuclei start where the template's T1 has them.
  model.components.insert(model.components.end(), {{gm, between(gm, wm, 0.35)},
                                                   {gm, between(gm, wm, 0.35)},
                                                   {gm, between(gm, wm, 0.65)},
                                                   {gm, between(gm, wm, 0.1)},
                                                   {wm, between(wm, wm, 0), lesion_density(contrasts)},
                                                   {wm, between(wm, gm, 0.2)}});
  // Thin cortex also lies between CSF and WM, so the atlas says where those two may meet.
  model.pairs.insert(model.pairs.end(), {{csf, wm, true},
                                         {csf, thalamus},
                                         {thalamus, wm},
                                         {putamen, wm},
                                         {putamen, pallidum},
                                         {pallidum, wm},
                                         {csf, caudate},
                                         {caudate, wm},
                                         {gm, stem}});
  return model;
}

}  // namespace mixel::stages
