#include "device/program.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "device/nvidia_resources.hpp"
#include "device/pocl_room.hpp"
#include "device/program_cache.hpp"
#include "device/state.hpp"
#include "mixel/error.hpp"
#include "support/embedded_files.hpp"
#include "support/platform.hpp"

namespace mixel::device {
namespace {

std::string joined_text(const ProgramSource& source, const DeviceFacts& facts) {
  std::string text(facts.is_clover ? kernel_source("clover.cl") : "");
  for (const auto& [name, value] : source.defines) {
    text.append("#define ").append(name).append(" ").append(value).append("\n");
  }
  for (const std::string& file : source.files) {
    text.append("#line 1 \"").append(file).append("\"\n").append(kernel_source(file)).append("\n");
  }
  return text + source.text;
}

/// Without -w, PoCL counts its warnings on stderr.
const char* build_options(const DeviceFacts& facts) {
  return facts.nvidia_capability != 0 ? "-cl-std=CL1.1 -cl-nv-verbose" : "-cl-std=CL1.1 -w";
}

/// Empty if the driver refuses it.
cl::Program built_from_binary(const Session::State& session, const std::string& binary) {
  cl_int status = CL_SUCCESS;
  const cl::Program program(session.context, {session.device}, {{binary.begin(), binary.end()}}, nullptr,
                            &status);
  if (status == CL_SUCCESS) status = program.build(session.device, build_options(session.facts));
  return status == CL_SUCCESS ? program : cl::Program();
}

DeviceError build_failure(const DeviceFacts& facts, const std::string& log) {
  if (facts.is_pocl && log.find("unknown target CPU") != std::string::npos) {
    return {"device_unfit", "PoCL " + facts.info.driver +
                                " is too old to know this processor. Install a PoCL that does: Debian 12's "
                                "(apt install pocl-opencl-icd), or without root conda-forge's pocl-cpu, as "
                                "the manual's page on installing describes."};
  }
  return {"device_unfit", "The kernels did not build for " + facts.info.name +
                              ". Update its driver. The compiler said:\n" + log};
}

cl::Program built_from_text(const Session::State& session, const std::string& text) {
  cl_int status = CL_SUCCESS;
  cl::Program program(session.context, text, false, &status);
  check(status, "create a program");
  const auto compile = [&] { status = program.build(session.device, build_options(session.facts)); };
  session.facts.is_pocl ? guarding_first_compilation(compile) : compile();
  if (status == CL_BUILD_PROGRAM_FAILURE)
    throw build_failure(session.facts, program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(session.device));
  check(status, "build the kernels");
  return program;
}

std::string binary_of(const cl::Program& program, const cl::Device& device) {
  const auto devices = program.getInfo<CL_PROGRAM_DEVICES>();
  const auto binaries = program.getInfo<CL_PROGRAM_BINARIES>();
  for (std::size_t i = 0; i < std::min(devices.size(), binaries.size()); ++i) {
    if (devices[i]() == device()) return {binaries[i].begin(), binaries[i].end()};
  }
  return {};
}

void tell_of_compiling(Session::State& session) {
  if (std::exchange(session.told_of_compiling, true) || !session.on_notice) return;
  session.on_notice("compiling kernels for " + session.facts.info.name + "; later runs start faster");
}

Program build_program(Session::State& session, const std::string& text) {
  const DeviceInfo& info = session.facts.info;
  const std::string key = info.platform + '\n' + info.name + '\n' + info.driver + '\n' + info.opencl_version +
                          '\n' + build_options(session.facts) + '\n' + text;
  const ProgramCache cache(support::writable_cache_folder());
  std::optional<CachedProgram> cached = cache.load(key);

  const auto require_room = [&] {
    if (session.facts.is_pocl) require_room_for_pocl(cached ? pocl_loading_mib : pocl_binary_mib);
  };
  require_room();

  cl::Program program;
  if (cached && !cached->binary.empty()) {
    program = built_from_binary(session, cached->binary);
    if (program() == nullptr) cached.reset();
  }
  if (!cached) tell_of_compiling(session);
  if (program() == nullptr) program = built_from_text(session, text);
  if (!cached) {
    require_room();  // The compiler has grown meanwhile.
    cached = {.log = program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(session.device), .binary = {}};
    // NVIDIA's binary is PTX, which it would compile again; its own cache keeps the machine code.
    if (session.facts.nvidia_capability == 0) cached->binary = binary_of(program, session.device);
    cache.store(key, *cached);
  }
  return Program(std::make_shared<Program::State>(
      Program::State{program, session.device, session.facts.nvidia_capability, cached->log}));
}

}  // namespace

std::string_view kernel_source(std::string_view file) {
  return support::bytes_of(support::embedded_kernels(), file);
}

Program Session::build(const ProgramSource& source) {
  const std::string text = joined_text(source, state_->facts);
  const std::lock_guard lock(state_->programs_mutex);
  const auto found = state_->programs.find(text);
  if (found != state_->programs.end()) return found->second;
  return state_->programs.emplace(text, build_program(*state_, text)).first->second;
}

Kernel Program::kernel(const std::string& name) const {
  cl_int status = CL_SUCCESS;
  const cl::Kernel kernel(state_->program, name.c_str(), &status);
  check(status, "create the kernel " + name);
  constexpr std::size_t portable_limit = 256;
  std::size_t limit = 0;
  check(kernel.getWorkGroupInfo(state_->device, CL_KERNEL_WORK_GROUP_SIZE, &limit), "query a kernel");
  return Kernel(
      std::make_shared<Kernel::State>(Kernel::State{state_, kernel, name, std::min(limit, portable_limit)}));
}

void Kernel::set(unsigned index, const Buffer& buffer) {
  cl_mem handle = buffer.handle();
  set_bytes(index, sizeof(cl_mem), &handle);
}

void Kernel::set_bytes(unsigned index, std::size_t size, const void* value) {
  const cl_int status = state_->kernel.setArg(index, size, value);
  if (status != CL_SUCCESS) check(status, "set argument " + std::to_string(index) + " of " + name());
}

const std::string& Kernel::name() const { return state_->name; }

std::size_t Kernel::max_group_size() const { return state_->max_group_size; }

void Kernel::require_group(std::size_t group_size) const {
  if (group_size <= max_group_size()) return;
  throw GroupTooLarge("The kernel " + name() + " allows groups of " + std::to_string(max_group_size()) +
                          " on this device, not " + std::to_string(group_size) + '.',
                      max_group_size());
}

KernelResources Kernel::resources(std::size_t group_size) const {
  const Program::State& program = *state_->program;
  cl_ulong private_bytes = 0;
  cl_ulong local_bytes = 0;
  state_->kernel.getWorkGroupInfo(program.device, CL_KERNEL_PRIVATE_MEM_SIZE, &private_bytes);
  state_->kernel.getWorkGroupInfo(program.device, CL_KERNEL_LOCAL_MEM_SIZE, &local_bytes);

  KernelResources resources{.name = name(),
                            .group_size = group_size,
                            .private_bytes = static_cast<std::size_t>(private_bytes),
                            .local_bytes = static_cast<std::size_t>(local_bytes)};
  if (program.nvidia_capability != 0) {
    resources.registers = nvidia_registers(program.log, name());
    resources.occupancy = nvidia_occupancy(program.nvidia_capability, resources);
  }
  return resources;
}

}  // namespace mixel::device
