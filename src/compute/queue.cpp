#include "compute/queue.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "mixel/error.hpp"

namespace mixel::compute {
namespace {

using Storages = std::vector<std::shared_ptr<Storage>>;

bool has_image(const Argument& argument) {
  return argument.operand.image != nullptr && *argument.operand.image;
}

bool can_stream(const Argument& argument) { return has_image(argument) && argument.operand.reach != nullptr; }

Storages storages_of(std::span<const Argument> arguments) {
  Storages storages;
  for (const Argument& argument : arguments) {
    if (has_image(argument) && std::ranges::count(storages, argument.operand.image->storage) == 0)
      storages.push_back(argument.operand.image->storage);
  }
  return storages;
}

/// The planes of an image that those blocks touch; at least one, since a buffer cannot be empty.
Range planes_of(const Operand& operand, Range blocks) {
  const Range reached = (*operand.reach)(blocks);
  return {reached.first, std::min(std::max(reached.end, reached.first + 1), operand.image->planes())};
}

std::size_t bytes_of(const Operand& operand, Range blocks) {
  if (operand.reach == nullptr) return operand.image->bytes();
  return planes_of(operand, blocks).size() * operand.image->plane_bytes();
}

std::string whole_mb(std::size_t bytes) { return std::to_string(divided_up(bytes, 1 << 20)); }

}  // namespace

Queue::Queue(Device& device, support::Workers workers) : device_(device), workers_(std::move(workers)) {
  if (is_reference()) return;
  device.session().reset_peak_memory();
  scheduler_.emplace(device.session(), workers_.cancel);
}

Queue::~Queue() {
  scheduler_.reset();
  if (!is_reference()) device_.arena().trim(/*only_stale=*/true);
}

bool Queue::leaves_host_idle() const {
  return !is_reference() && device_.session().info().type != DeviceInfo::Type::cpu;
}

void Queue::finish() {
  scheduler_->finish();
  in_transit_.clear();
}

void Queue::place(std::span<const Argument> arguments) {
  device_.arena().place(storages_of(arguments), {*scheduler_, workers_, in_transit_});
  for (const Argument& argument : arguments) {
    if (has_image(argument) && argument.operand.is_written) argument.operand.image->storage->host.reset();
  }
}

device::Scheduler& Queue::place(std::initializer_list<Argument> images) {
  place(std::span(images));
  return *scheduler_;
}

void Queue::send_ahead(const DeviceImage& image) {
  const auto held = hold();
  if (!is_reference() && device_.arena().fits({&image.storage, 1})) place({image});
}

void Queue::launch(device::Kernel& kernel, std::size_t group_size, const Blocks& blocks,
                   std::span<const Argument> arguments) {
  if (blocks.end <= blocks.first) return;
  const auto held = hold();
  if (!device_.arena().fits(storages_of(arguments))) return stream(kernel, group_size, blocks, arguments);
  place(arguments);
  for (unsigned index = 2; const Argument& argument : arguments) {
    if (has_image(argument)) {
      kernel.set(index++, *argument.operand.image->storage->buffer);
    } else if (argument.operand.image != nullptr) {
      kernel.set(index++, device::Buffer());
    } else if (argument.operand.reach != nullptr) {
      kernel.set(index++, 0);
    } else if (argument.buffer != nullptr) {
      kernel.set(index++, *argument.buffer);
    } else {
      kernel.set_bytes(index++, argument.bytes, argument.value);
    }
  }
  scheduler_->run(kernel, {.first_block = static_cast<std::uint32_t>(blocks.first),
                           .end_block = static_cast<std::uint32_t>(blocks.end),
                           .group_size = group_size,
                           .bytes_per_block = blocks.bytes,
                           .flops_per_block = blocks.flops});
  const KernelResources* const resources = &device_.resources_of(kernel, group_size);
  if (std::ranges::count(launched_, resources) == 0) launched_.push_back(resources);
}

/// Of the largest slab that begins at the first of those blocks and fits.
std::size_t Queue::end_of_slab(const Blocks& blocks, std::span<const Argument> arguments) const {
  const Arena& arena = device_.arena();
  std::size_t total = 0;
  const auto fits = [&](std::size_t end) {
    std::size_t largest = total = 0;
    for (const Argument& argument : arguments) {
      const std::size_t bytes = has_image(argument) ? bytes_of(argument.operand, {blocks.first, end}) : 0;
      total += bytes;
      largest = std::max(largest, bytes);
    }
    return total <= arena.capacity() && largest <= arena.largest_buffer();
  };
  if (!fits(blocks.first + 1)) {
    throw DeviceError("memory_cap", "this volume needs at least " + whole_mb(total) +
                                        " MB of device memory even in the thinnest slabs, but may use " +
                                        whole_mb(device_.session().memory().limit) + " MB");
  }
  std::size_t end = blocks.first + 1;
  for (std::size_t step = std::bit_floor(blocks.end - blocks.first); step > 0; step /= 2)
    end += end + step <= blocks.end && fits(end + step) ? step : 0;
  return end;
}

void Queue::stream(device::Kernel& kernel, std::size_t group_size, Blocks blocks,
                   std::span<const Argument> arguments) {
  for (const Argument& argument : arguments) {
    if (!has_image(argument)) continue;
    // An image that stays whole is placed anew if its buffer is larger than it needs.
    Storage& storage = *argument.operand.image->storage;
    if (can_stream(argument) || (storage.buffer && storage.buffer->bytes() > storage.bytes))
      Arena::evict(storage, *scheduler_);
  }
  for (std::size_t slabs = 1; blocks.first < blocks.end; most_slabs_ = std::max(most_slabs_, slabs++)) {
    const Range range{blocks.first, end_of_slab(blocks, arguments)};
    // Each slab is a launch of its own, on images that are parts of the host's copies.
    std::vector<Argument> of_slab(arguments.begin(), arguments.end());
    std::vector<DeviceImage> parts(arguments.size());
    std::vector<int> first_planes(arguments.size());
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      const Operand& operand = arguments[i].operand;
      if (operand.reach != nullptr) first_planes[i] = static_cast<int>((*operand.reach)(range).first);
      if (operand.reach != nullptr && operand.image == nullptr) of_slab[i] = first_planes[i];
      if (!can_stream(arguments[i])) continue;
      Storage& whole = *operand.image->storage;
      std::byte* const first = whole.on_host() + first_planes[i] * operand.image->plane_bytes();
      parts[i] =
          DeviceImage(Grid{{1, 1, bytes_of(operand, range)}}, ScalarType::uint8, 1, {whole.host, first});
      of_slab[i] = Operand{&parts[i], nullptr, operand.is_written};
    }
    launch(kernel, group_size, {range.end, blocks.bytes, blocks.flops, range.first}, of_slab);
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      const Operand& operand = arguments[i].operand;
      if (!parts[i] || !operand.is_written) continue;
      download(parts[i], operand.image->storage->on_host() + first_planes[i] * operand.image->plane_bytes(),
               {0, parts[i].planes()});
    }
    finish();
    blocks.first = range.end;
  }
}

void Queue::download(const DeviceImage& image, void* to, Range planes) {
  if (!image) return;
  workers_.cancel.throw_if_cancelled();
  const std::size_t offset = planes.first * image.plane_bytes();
  const std::size_t bytes = planes.size() * image.plane_bytes();
  const auto held = hold();
  if (image.storage->buffer) {
    scheduler_->read(*image.storage->buffer, offset, to, bytes);
    finish();
  } else {
    std::memcpy(to, image.storage->on_host() + offset, bytes);
  }
}

std::vector<Range> Queue::slabs_of(const DeviceImage& image, std::size_t beside) const {
  const auto held = hold();
  const Arena& arena = device_.arena();
  // The other half is for the kernel's results.
  const std::size_t room = (arena.capacity() - std::min(beside, arena.capacity())) / 2;
  const std::size_t planes =
      std::max<std::size_t>(std::min(room, arena.largest_buffer()) / image.plane_bytes(), 2);
  std::vector<Range> slabs{{0, std::min(planes, image.planes())}};
  while (slabs.back().end < image.planes())
    slabs.push_back({slabs.back().end - 1, std::min(slabs.back().end - 1 + planes, image.planes())});
  return slabs;
}

void Queue::yield_memory() {
  if (is_reference() || leaves_host_idle()) return;
  finish();
  device_.arena().trim();
}

void Queue::describe(Profile& profile) {
  if (is_reference()) return;
  std::ranges::move(scheduler_->take_spans(), std::back_inserter(profile.spans));
  for (const KernelResources* resources : launched_) profile.kernels.push_back(*resources);
  profile.slabs = most_slabs_;
  profile.device_memory_mb = static_cast<double>(device_.session().memory().peak) / (1 << 20);
}

}  // namespace mixel::compute
