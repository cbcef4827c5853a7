#include "desktop.hpp"

#include <chrono>
#include <future>

#include "device/discovery.hpp"
#include "mixel/opencl.hpp"

namespace mixel::benchmark {
namespace {

constexpr std::size_t pixels = 64 * 64;
constexpr const char* drawing = "kernel void draw(global uint* image) { image[get_global_id(0)] += 1; }";

}  // namespace

struct Desktop::State {
  cl::Device device;
  cl::Context context;
  cl::CommandQueue queue;
  cl::Buffer image;
  cl::Kernel kernel;

  void draw() const {
    cl::Event drawn;
    device::check(queue.enqueueNDRangeKernel(kernel, cl::NullRange, pixels, cl::NullRange, nullptr, &drawn),
                  "queue a frame");
    device::check(queue.flush(), "send a frame");
    device::check(drawn.wait(), "draw a frame");
  }
};

Desktop::Desktop(const std::string& device, bool profiling) : state_(std::make_unique<State>()) {
  const device::Discovery found = device::discover();
  if (found.devices.empty()) throw DeviceError(device::no_device_message);
  State& state = *state_;
  state.device = found.handles[device::matching_devices(found.devices, device).front()];
  cl_int status = CL_SUCCESS;
  state.context = cl::Context(state.device, nullptr, nullptr, nullptr, &status);
  device::check(status, "create a context");
  state.queue =
      cl::CommandQueue(state.context, state.device, profiling ? CL_QUEUE_PROFILING_ENABLE : 0, &status);
  device::check(status, "create a command queue");
  const cl::Program program(state.context, drawing, true, &status);
  device::check(status, "build the drawing kernel");
  state.image = cl::Buffer(state.context, CL_MEM_READ_WRITE, pixels * sizeof(cl_uint));
  state.kernel = cl::Kernel(program, "draw");
  device::check(state.kernel.setArg(0, state.image), "set up the drawing kernel");
  state.draw();
}

Desktop::~Desktop() = default;

Engine Desktop::open_engine() const {
  return engine_on_queue(state_->context(), state_->device(), state_->queue());
}

std::vector<double> Desktop::frame_delays_during(const std::function<void()>& work) const {
  using Clock = std::chrono::steady_clock;
  constexpr std::chrono::microseconds frame(16667);
  auto working = std::async(std::launch::async, work);
  std::vector<double> delays;
  for (auto due = Clock::now() + frame; working.wait_until(due) == std::future_status::timeout;) {
    state_->draw();
    for (const auto drawn = Clock::now(); due <= drawn; due += frame) {
      delays.push_back(std::chrono::duration<double, std::milli>(drawn - due).count());
    }
  }
  working.get();
  return delays;
}

unsigned Desktop::context_references() const { return state_->context.getInfo<CL_CONTEXT_REFERENCE_COUNT>(); }

}  // namespace mixel::benchmark
