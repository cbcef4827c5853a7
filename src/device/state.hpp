#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "device/cost_model.hpp"
#include "device/gemm.hpp"
#include "device/memory_account.hpp"
#include "device/multiplier.hpp"
#include "device/opencl.hpp"
#include "device/process_guard.hpp"
#include "device/program.hpp"
#include "device/selection.hpp"
#include "device/session.hpp"

// What lies behind this layer's classes. For its own sources only.
namespace mixel::device {

struct Program::State {
  cl::Program program;
  cl::Device device;
  unsigned nvidia_capability = 0;
  std::string log;
};

struct Kernel::State {
  std::shared_ptr<const Program::State> program;
  cl::Kernel kernel;
  std::string name;
  std::size_t max_group_size = 0;
};

/// A kind of work: its program (none for transfers and products), a name, and the classes of its bytes and of
/// its arithmetic.
using WorkKind = std::tuple<const Program::State*, std::string, long, long>;
using CostModels = std::map<WorkKind, CostModel>;

struct Session::State {
  DeviceFacts facts;
  cl::Device device;
  cl::Context context;
  cl::CommandQueue queue;
  std::shared_ptr<MemoryAccount> memory;
  std::atomic<double> chunk_ms = 0;
  std::function<void(const std::string&)> on_notice;

  std::mutex programs_mutex;
  std::map<std::string, Program> programs;
  bool told_of_compiling = false;

  std::mutex costs_mutex;
  CostModels costs;

  std::unique_ptr<Multiplier> multiplier;
};

struct ProductSteps {
  /// To be written to the result first.
  std::span<const float> zeros;
  /// For a Multiplier.
  std::vector<Gemm> parts;
};

/// A GPU does a product in one launch. Elsewhere a thin one goes column by column, which is as fast, because
/// CLBlast's program for that takes a third as long to compile.
ProductSteps steps_of(const DeviceInfo& device, Gemm product);

}  // namespace mixel::device
