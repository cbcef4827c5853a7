#include "model/sums.hpp"

namespace mixel::model {

Sums::Sums(const Description& model, int channels)
    : tissues_(model.tissues()), components_(model.component_count()), channels_(channels) {
  for (int quantity = 0; quantity < quantities(); ++quantity) {
    const int tissue = quantity / quantities_per_component(channels);
    int highest_power = 0;
    if (tissue >= first_bias_tissue() && tissue < tissues_ && quantity < product(tissue, 0, 0)) {
      highest_power = quantity == weight(tissue) ? 2 * bias_degree : bias_degree;
    }
    first_column_.push_back(static_cast<int>(columns_.size()));
    for (int power = 0; power <= highest_power; ++power) columns_.push_back({quantity, power});
  }
  values_.resize(columns_.size() * powers * powers);
}

}  // namespace mixel::model
