#include "model/description.hpp"

#include <algorithm>

namespace mixel::model {

int Description::state_axes() const {
  int axes = 1;
  for (const Place& place : places) {
    for (int a = axes; a < max_state_axes; ++a) axes = place[a] != 0 ? a + 1 : axes;
  }
  return axes;
}

Pair Description::pair_of(int index) const {
  return index < component_count() ? Pair{index, index, true} : pairs[index - component_count()];
}

int Description::own_prior(int index) const {
  if (priors != Priors::atlas || !pair_of(index).has_own_prior) return -1;
  int map = 0;
  for (int i = 0; i < index; ++i) map += static_cast<int>(pair_of(i).has_own_prior);
  return map;
}

int Description::prior_maps() const {
  if (priors != Priors::atlas) return priors == Priors::given ? tissues() : 0;
  return component_count() + static_cast<int>(std::ranges::count(pairs, true, &Pair::has_own_prior));
}

Description tissue_chain(int tissues, bool with_priors) {
  Description chain{.priors = with_priors ? Description::Priors::given : Description::Priors::none};
  for (int k = 0; k < tissues; ++k) {
    chain.places.push_back({static_cast<double>(k)});
    chain.components.push_back({.tissue = k});
    if (k > 0) chain.pairs.push_back({k - 1, k});
  }
  return chain;
}

}  // namespace mixel::model
