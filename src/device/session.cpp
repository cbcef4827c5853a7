#include "device/session.hpp"

#include <cmath>
#include <string>

#include "device/discovery.hpp"
#include "device/state.hpp"
#include "mixel/error.hpp"
#include "support/pages.hpp"

namespace mixel::device {
namespace {

/// Drivers allocate lazily, so only a round trip of data shows that a device works. Returns whether the
/// driver has a clock: Rusticl 22.3 gives every operation the times 0 to 3.
bool probe(const cl::Context& context, const cl::CommandQueue& queue) {
  const cl_uint sent = 0x6d69786cU;
  cl_uint received = 0;
  cl_int status = CL_SUCCESS;
  const cl::Buffer buffer(context, CL_MEM_READ_WRITE, sizeof sent, nullptr, &status);
  check(status, "allocate a buffer");
  check(queue.enqueueWriteBuffer(buffer, CL_TRUE, 0, sizeof sent, &sent), "write to the device");
  cl::Event read;
  check(queue.enqueueReadBuffer(buffer, CL_TRUE, 0, sizeof sent, &received, nullptr, &read),
        "read from the device");
  if (received != sent)
    throw DeviceError("device_failed", "It does not return the data written to it. Update its driver.");
  return read.getProfilingInfo<CL_PROFILING_COMMAND_END>() > 3;
}

void open_device(Session::State& state, const cl::Device& device, const DeviceFacts& facts) {
  if (!facts.defect.empty()) throw DeviceError("device_failed", facts.defect);
  const cl_context_properties properties[] = {
      CL_CONTEXT_PLATFORM, reinterpret_cast<cl_context_properties>(device.getInfo<CL_DEVICE_PLATFORM>()), 0};
  cl_int status = CL_SUCCESS;
  guarding_signal_handlers(
      [&] { state.context = cl::Context(device, properties, nullptr, nullptr, &status); });
  check(status, "create a context");
  state.queue = cl::CommandQueue(state.context, device, CL_QUEUE_PROFILING_ENABLE, &status);
  check(status, "create a command queue");
  if (!probe(state.context, state.queue)) {
    // The host times the operations of such a queue.
    state.queue = cl::CommandQueue(state.context, device, 0, &status);
    check(status, "create a command queue");
  }
  state.device = device;
  state.facts = facts;
}

void open_best_device(Session::State& state, const EngineOptions& options) {
  const Discovery found = discover();
  std::vector<std::string> failures = found.warnings;
  const auto with_failures = [&](std::string message) {
    for (const std::string& failure : failures) message += "\n" + failure;
    return message;
  };
  if (found.devices.empty()) throw DeviceError("no_device", with_failures(no_device_message));

  std::vector<std::size_t> matching;
  try {
    matching = matching_devices(found.devices, options.device);
  } catch (const InputError& error) {
    throw InputError(error.code(), with_failures(error.what()));
  }
  for (const std::size_t i : matching) {
    try {
      open_device(state, found.handles[i], found.devices[i]);
    } catch (const DeviceError& error) {
      failures.push_back("Passing over device " + std::to_string(i) + ", " + found.devices[i].info.name +
                         ": " + error.what());
      continue;
    }
    for (const std::string& failure : failures) {
      if (options.on_notice) options.on_notice("warning: " + failure);
    }
    return;
  }
  throw DeviceError(
      "device_failed",
      with_failures(options.device.empty() ? "No OpenCL device works."
                                           : "No device that matches \"" + options.device + "\" works."));
}

void adopt_queue(Session::State& state, const HostQueue& host) {
  if (host.context == nullptr || host.device == nullptr || host.queue == nullptr) {
    throw InputError("bad_queue", "An OpenCL context, device and queue are all needed, but one is null.");
  }
  state.device = cl::Device(host.device);
  state.context = cl::Context(host.context, true);
  state.queue = cl::CommandQueue(host.queue, true);
  if (state.queue.getInfo<CL_QUEUE_CONTEXT>()() != host.context ||
      state.queue.getInfo<CL_QUEUE_DEVICE>()() != host.device) {
    throw InputError("bad_queue",
                     "The OpenCL queue belongs to another context or device than those given with it.");
  }
  if ((state.queue.getInfo<CL_QUEUE_PROPERTIES>() & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0) {
    throw InputError("bad_queue", "The OpenCL queue runs out of order. Give an in-order queue.");
  }
  state.facts = describe(state.device);
  if (!state.facts.defect.empty())
    throw DeviceError("device_failed", state.facts.info.name + " cannot be used. " + state.facts.defect);
}

std::shared_ptr<MemoryAccount> account_for(const DeviceInfo& info, std::size_t cap_mb) {
  // The driver needs some of the memory, and a desktop more.
  std::size_t limit = info.memory_bytes - info.memory_bytes / (info.may_drive_display ? 4 : 10);
  if (cap_mb != 0 && cap_mb <= info.memory_bytes >> 20) limit = cap_mb << 20;
  return std::make_shared<MemoryAccount>(limit, info.max_buffer_bytes);
}

std::unique_ptr<Multiplier> multiplier_for([[maybe_unused]] const DeviceFacts& facts) {
  if constexpr (has_clblast) {
    return clblast_multiplier(facts);
  } else {
    return eigen_multiplier();
  }
}

}  // namespace

Session::Session(const EngineOptions& options) : state_(std::make_unique<State>()) {
  set_chunk_ms(options.chunk_ms);
  state_->on_notice = options.on_notice;
  open_best_device(*state_, options);
  state_->memory = account_for(info(), options.memory_mb);
  state_->multiplier = multiplier_for(state_->facts);
}

Session::Session(const HostQueue& host, const EngineOptions& options) : state_(std::make_unique<State>()) {
  set_chunk_ms(options.chunk_ms);
  state_->on_notice = options.on_notice;
  adopt_queue(*state_, host);
  state_->memory = account_for(info(), options.memory_mb);
  state_->multiplier = multiplier_for(state_->facts);
}

Session::~Session() = default;

const DeviceInfo& Session::info() const { return state_->facts.info; }

HostQueue Session::queue() const { return {state_->context(), state_->device(), state_->queue()}; }

std::size_t Session::vector_width() const { return state_->facts.vector_width; }

unsigned Session::nvidia_capability() const { return state_->facts.nvidia_capability; }

Buffer Session::allocate(std::size_t bytes, std::shared_ptr<void> host_pages) {
  if (bytes == 0) return {};
  if (info().type != DeviceInfo::Type::cpu) return {state_->memory, state_->context(), bytes};
  return {state_->memory, state_->context(), bytes,
          host_pages ? std::move(host_pages) : support::allocate_pages(bytes)};
}

std::shared_ptr<void> Session::try_allocate_pinned(std::size_t bytes) {
  cl_int status = CL_SUCCESS;
  const cl::Buffer buffer(state_->context, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, bytes, nullptr,
                          &status);
  if (status != CL_SUCCESS) return nullptr;
  const cl::CommandQueue queue = state_->queue;
  void* const mapped = queue.enqueueMapBuffer(buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, bytes, nullptr,
                                              nullptr, &status);
  if (status != CL_SUCCESS) return nullptr;
  return {mapped, [buffer, queue](void* memory) {
            cl::Event unmapped;
            if (queue.enqueueUnmapMemObject(buffer, memory, nullptr, &unmapped) == CL_SUCCESS)
              unmapped.wait();
          }};
}

Buffer Session::try_allocate_image(const ImageSize& size) {
  const cl::Device& device = state_->device;
  const MemoryUse use = memory();
  const bool fits = info().has_images && size.width <= device.getInfo<CL_DEVICE_IMAGE3D_MAX_WIDTH>() &&
                    size.height <= device.getInfo<CL_DEVICE_IMAGE3D_MAX_HEIGHT>() &&
                    size.depth <= device.getInfo<CL_DEVICE_IMAGE3D_MAX_DEPTH>() &&
                    size.plane_bytes() * size.depth <= std::min(use.buffer_limit, use.limit - use.current);
  return fits ? Buffer(state_->memory, state_->context(), size) : Buffer();
}

MemoryUse Session::memory() const { return state_->memory->use(); }

void Session::reset_peak_memory() { state_->memory->reset_peak(); }

void Session::set_chunk_ms(double chunk_ms) {
  if (!std::isfinite(chunk_ms) || chunk_ms < 0) {
    throw InputError("bad_chunk_budget",
                     "The chunk budget must be a positive number of milliseconds, or 0 to lift it.");
  }
  state_->chunk_ms = chunk_ms;
}

double Session::chunk_ms() const { return state_->chunk_ms; }

}  // namespace mixel::device
