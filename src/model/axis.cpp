#include "model/axis.hpp"

#include <algorithm>

namespace mixel::model {

std::vector<int> Axis::cell_edges() const {
  // Enough cells to resolve the polynomial, laid outwards from the centre so that they mirror.
  constexpr int fewest_cells = 16;
  const int width = std::clamp(size / fewest_cells, 1, widest_cell);
  const int central_width = size % 2 == 0 ? 0 : (width - 1) | 1;
  std::vector<int> edges{0, size};
  for (int edge = (size + central_width) / 2; edge < size; edge += width) {
    edges.push_back(edge);
    if (size - edge != edge) edges.push_back(size - edge);
  }
  std::ranges::sort(edges);
  return edges;
}

std::vector<double> Axis::cell_coordinates() const {
  const std::vector<int> edges = cell_edges();
  std::vector<double> centres;
  for (std::size_t i = 1; i < edges.size(); ++i)
    centres.push_back(coordinate((edges[i - 1] + edges[i] - 1) / 2.0));
  return centres;
}

}  // namespace mixel::model
