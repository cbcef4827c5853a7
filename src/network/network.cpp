#include "network/network.hpp"

#include <algorithm>
#include <cstring>
#include <map>
#include <sstream>

#include "image/affine.hpp"
#include "mixel/error.hpp"
#include "support/embedded_files.hpp"

namespace mixel::network {
namespace {

std::string_view embedded(std::string_view name) {
  return support::bytes_of(support::embedded_network(), name);
}

}  // namespace

std::vector<float> Layer::values() const {
  Eigen::Array<Eigen::half, Eigen::Dynamic, 1> stored(value_count());
  std::memcpy(static_cast<void*>(stored.data()), halves.data(), halves.size());
  std::vector<float> floats(value_count());
  Eigen::ArrayXf::Map(floats.data(), stored.size()) = stored.cast<float>();
  return floats;
}

Grid Layer::grid_in(const Grid& box) const {
  const double side = cell;
  return image::grid_of({box.size[0] / cell, box.size[1] / cell, box.size[2] / cell},
                        image::voxel_to_world(box) *
                            Eigen::Translation3d(image::Vector::Constant((side - 1) / 2)) *
                            Eigen::Scaling(side));
}

Network::Network(std::string_view table, std::string_view halves) {
  using enum Layer::Kind;
  using enum Layer::Activation;
  const std::map<std::string, Layer::Kind> kinds{
      {"point", point}, {"cube", cube}, {"down", down}, {"up", up}};
  const std::map<std::string, Layer::Activation> activations{
      {"none", none}, {"relu", relu}, {"softmax", softmax}};
  std::map<std::string, int> numbers{{"image", Layer::no_layer}, {"-", Layer::no_layer}};
  std::istringstream rows{std::string(table.substr(table.find('\n')))};
  Layer layer;
  for (std::string kind, source, activation, added;
       rows >> layer.name >> kind >> source >> layer.inputs >> layer.outputs >> activation >> added;) {
    layer.kind = kinds.at(kind);
    layer.activation = activations.at(activation);
    layer.source = numbers.at(source);
    layer.added = numbers.at(added);
    const int source_cell = layer.source == Layer::no_layer ? 1 : layers[layer.source].cell;
    layer.cell = layer.kind == down ? 2 * source_cell : layer.kind == up ? source_cell / 2 : source_cell;
    layer.halves = halves.substr(0, 2 * layer.value_count());
    if (layer.halves.size() != 2 * layer.value_count()) break;
    halves.remove_prefix(layer.halves.size());
    numbers[layer.name] = static_cast<int>(layers.size());
    layers.push_back(layer);
  }
  if (!rows.eof() || !halves.empty())
    throw Error("incomplete_build", "A network's weights do not match its layers.");
}

std::size_t Network::coarsest_cell() const { return std::ranges::max(layers, {}, &Layer::cell).cell; }

const Network& locator() {
  static const Network network(embedded("locator.tsv"), embedded("locator.f16"));
  return network;
}

const Network& labeller() {
  static const Network network(embedded("labeller.tsv"), embedded("labeller.f16"));
  return network;
}

}  // namespace mixel::network
