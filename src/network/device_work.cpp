#include "network/device_work.hpp"

#include <algorithm>
#include <cstring>
#include <iterator>

namespace mixel::network {
namespace {

using compute::DeviceImage;

DeviceImage output_shape(const Layer& layer, const Grid& box) {
  if (layer.activation == Layer::Activation::softmax)
    return {layer.grid_in(box), ScalarType::uint8, SHARE_BYTES};
  return {layer.grid_in(box), ScalarType::float32, std::size_t(layer.output_blocks()) * CHANNEL_BLOCK};
}

bool is_read_after(const Network& network, int map, std::size_t layer) {
  return std::any_of(network.layers.begin() + std::ptrdiff_t(layer) + 1, network.layers.end(),
                     [map](const Layer& later) { return later.source == map || later.added == map; });
}

}  // namespace

class Device::Run final : public Work {
 public:
  Run(Device& device, const support::Workers& workers)
      : device_(device),
        scheduler_(device.session_, workers.cancel),
        queue_{scheduler_, device.arena_, workers} {}

  void describe(Profile& profile) override {
    std::ranges::move(scheduler_.take_spans(), std::back_inserter(profile.spans));
    std::ranges::move(device_.kernels_.resources(), std::back_inserter(profile.kernels));
  }

 private:
  /// A feature map on the host, for streaming.
  struct HostMap {
    explicit HostMap(const DeviceImage& map_shape) : shape(map_shape), bytes(map_shape.bytes()) {}

    DeviceImage shape;
    std::vector<std::byte> bytes;

    std::byte* plane(std::size_t z) { return &bytes[z * shape.plane_bytes()]; }
  };

  void run(const Network& network, const View& view, std::span<std::byte> cells) override {
    try {
      fits(network, view) ? run_resident(network, view, cells) : run_streamed(network, view, cells);
    } catch (...) {
      // A refused allocation leaves earlier transfers queued, and their host memory is about to go.
      scheduler_.abandon();
      throw;
    }
    // A CPU's memory is the host's, and a small GPU needs it for the model.
    if (!device_.session_.has_memory_to_spare()) device_.arena_.trim();
  }

  /// Two of the finest feature maps are alive at once, beside the image and maps of a quarter of their size.
  bool fits(const Network& network, const View& view) const {
    const std::size_t finest = output_shape(network.layers.front(), view.box).bytes();
    std::size_t weights = 0;
    for (const Layer& layer : network.layers) weights += layer.value_count() * sizeof(float);
    return finest <= device_.arena_.largest_buffer() && 4 * finest + weights <= device_.arena_.room();
  }

  DeviceImage send_weights(const Layer& layer) {
    const std::vector<float>& values = in_transit_.emplace_back(layer.values());
    return compute::upload({values.data(), Grid{{values.size(), 1, 1}}}, queue_);
  }

  void finish() {
    scheduler_.finish();
    in_transit_.clear();
  }

  void run_resident(const Network& network, const View& view, std::span<std::byte> cells) {
    std::map<const Layer*, DeviceImage> weights = device_.weights_;
    for (const Layer& layer : network.layers) {
      if (!weights.contains(&layer)) weights[&layer] = send_weights(layer);
    }
    std::map<int, DeviceImage> maps;
    maps[Layer::no_layer] =
        device_.kernels_.resampler().resample(view.scan, view.box, view.scaling, 0, view.box.size[2], queue_);
    for (std::size_t i = 0; i < network.layers.size(); ++i) {
      const Layer& layer = network.layers[i];
      const DeviceImage* const added = layer.added == Layer::no_layer ? nullptr : &maps.at(layer.added);
      const bool in_place = added != nullptr && layer.added != layer.source &&
                            layer.activation != Layer::Activation::softmax &&
                            !is_read_after(network, layer.added, i);
      maps[int(i)] = in_place ? *added : compute::allocate(output_shape(layer, view.box), queue_);
      device_.kernels_.launch(layer, {weights.at(&layer), maps.at(layer.source), added, maps.at(int(i))},
                              scheduler_);
      std::erase_if(maps, [&](const auto& map) {
        return map.first != int(i) && (map.first == Layer::no_layer || !is_read_after(network, map.first, i));
      });
    }
    compute::download(maps.rbegin()->second, cells.data(), queue_);
    finish();
    // Only now are they known to have arrived.
    if (device_.session_.memory().limit >= std::size_t{256} << 20) device_.weights_ = std::move(weights);
  }

  DeviceImage send_planes(HostMap& map, std::size_t first, std::size_t end) {
    DeviceImage slab = map.shape;
    slab.grid.size[2] = end - first;
    slab = compute::allocate(slab, queue_);
    scheduler_.write(*slab.buffer, 0, map.plane(first), slab.bytes());
    return slab;
  }

  /// An even number, so that a slab holds whole cells of the next level.
  std::size_t planes_at_once(std::size_t bytes_per_plane) const {
    return std::max<std::size_t>(device_.arena_.largest_buffer() / bytes_per_plane / 4, 1) * 2;
  }

  void stream_layer(const Layer& layer, HostMap& source, HostMap* added, HostMap& output) {
    device_.arena_.trim();
    const DeviceImage weights = send_weights(layer);
    const std::size_t depth = output.shape.grid.size[2];
    const auto planes_of = [depth](const HostMap& map, std::size_t z) {
      return z * map.shape.grid.size[2] / depth;
    };
    const std::size_t step = planes_at_once((source.bytes.size() + 2 * output.bytes.size()) / depth);
    const std::size_t halo = layer.kind == Layer::Kind::cube ? 1 : 0;
    for (std::size_t first = 0; first < depth; first += step) {
      const std::size_t end = std::min(first + step, depth);
      const std::size_t lead = std::min(halo, first);
      const DeviceImage inputs = send_planes(source, planes_of(source, first) - lead,
                                             planes_of(source, std::min(end + halo, depth)));
      const DeviceImage more = added != nullptr
                                   ? send_planes(*added, planes_of(*added, first), planes_of(*added, end))
                                   : DeviceImage{};
      DeviceImage slab = output.shape;
      slab.grid.size[2] = end - first;
      slab = compute::allocate(slab, queue_);
      device_.kernels_.launch(layer, {weights, inputs, added != nullptr ? &more : nullptr, slab, lead > 0},
                              scheduler_);
      compute::download(slab, output.plane(first), queue_);
    }
    finish();
  }

  void run_streamed(const Network& network, const View& view, std::span<std::byte> cells) {
    device_.release_weights();
    device_.arena_.trim();
    HostMap& image =
        streamed_.insert_or_assign(Layer::no_layer, HostMap(DeviceImage{view.box})).first->second;
    const std::size_t step = planes_at_once(image.shape.plane_bytes());
    for (std::size_t first = 0; first < view.box.size[2]; first += step) {
      const std::size_t planes = std::min(step, view.box.size[2] - first);
      compute::download(
          device_.kernels_.resampler().resample(view.scan, view.box, view.scaling, first, planes, queue_),
          image.plane(first), queue_);
      finish();
      device_.arena_.trim();
    }
    for (std::size_t i = 0; i < network.layers.size(); ++i) {
      const Layer& layer = network.layers[i];
      HostMap& output =
          streamed_.insert_or_assign(int(i), HostMap{output_shape(layer, view.box)}).first->second;
      stream_layer(layer, streamed_.at(layer.source),
                   layer.added == Layer::no_layer ? nullptr : &streamed_.at(layer.added), output);
      std::erase_if(streamed_, [&](const auto& map) {
        return map.first != int(i) && !is_read_after(network, map.first, i);
      });
    }
    std::memcpy(cells.data(), streamed_.rbegin()->second.bytes.data(), cells.size());
    streamed_.clear();
  }

  Device& device_;
  /// Host memory that transfers use. It comes before the scheduler, which leaves nothing queued when it goes.
  std::vector<std::vector<float>> in_transit_;
  std::map<int, HostMap> streamed_;
  device::Scheduler scheduler_;
  const compute::Queue queue_;
};

std::unique_ptr<Work> Device::work(const support::Workers& workers) {
  return std::make_unique<Run>(*this, workers);
}

}  // namespace mixel::network
