#include "network/inference.hpp"

#include <algorithm>
#include <map>

#include "network/kernels.hpp"
#include "network/reference.hpp"

namespace mixel::network {
namespace {

bool is_read_after(const Network& network, int map, std::size_t layer) {
  return std::any_of(network.layers.begin() + std::ptrdiff_t(layer) + 1, network.layers.end(),
                     [map](const Layer& later) {
                       return later.source == map || (later.added == map && map != Layer::no_layer);
                     });
}

}  // namespace

DeviceImage blank_output(const Layer& layer, const Grid& box) {
  if (layer.activation == Layer::Activation::softmax)
    return DeviceImage(layer.grid_in(box), ScalarType::uint8, SHARE_BYTES);
  return DeviceImage(layer.grid_in(box), ScalarType::float32,
                     std::size_t(layer.output_blocks()) * CHANNEL_BLOCK);
}

DeviceImage infer(Queue& queue, const Network& network, DeviceImage image) {
  const Grid box = image.grid;
  if (queue.is_reference()) {
    DeviceImage answer = blank_output(network.layers.back(), box);
    infer_plainly(network, image, answer, queue.workers());
    return answer;
  }
  const auto held = queue.hold();
  auto& kernels = queue.device().kept<Kernels>();
  std::map<int, DeviceImage> maps;
  maps[Layer::no_layer] = std::move(image);
  for (std::size_t i = 0; i < network.layers.size(); ++i) {
    const Layer& layer = network.layers[i];
    const DeviceImage added = layer.added == Layer::no_layer ? DeviceImage() : maps.at(layer.added);
    const bool in_place = added && layer.added != layer.source &&
                          layer.activation != Layer::Activation::softmax &&
                          !is_read_after(network, layer.added, i);
    const DeviceImage& output = maps[int(i)] = in_place ? added : blank_output(layer, box);
    kernels.launch(queue, layer, maps.at(layer.source), added, output);
    std::erase_if(
        maps, [&](const auto& map) { return map.first != int(i) && !is_read_after(network, map.first, i); });
  }
  return maps.begin()->second;
}

}  // namespace mixel::network
