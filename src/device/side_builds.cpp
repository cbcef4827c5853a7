#include "device/side_builds.hpp"

#include <cstdlib>
#include <iostream>
#include <memory>
#include <mutex>
#include <system_error>
#include <thread>
#include <utility>
#include <vector>

#include "device/session.hpp"
#include "support/platform.hpp"

// A copy is sent a line with the device's index, and a program's text up to a NUL. No text asks for
// CLBlast's.
namespace mixel::device {
namespace {

using Copy = std::shared_ptr<support::ChildProcess>;

struct SideBuilds {
  std::mutex mutex;
  std::filesystem::path program;
  std::string argument;
  bool products_begun = false;
  Copy products;
  std::vector<Copy> copies;
};

SideBuilds& side_builds() {
  static SideBuilds builds;
  return builds;
}

/// Null if it did not start. The caller holds the mutex.
Copy start_copy(SideBuilds& builds, const DeviceInfo& device, const std::string& text) {
  const std::string request = std::to_string(device.index) + '\n' + text + '\0';
  try {
    const Copy copy = std::make_shared<support::ChildProcess>(builds.program, builds.argument.c_str());
    return copy->write(request.data(), request.size()) ? builds.copies.emplace_back(copy) : nullptr;
  } catch (const std::system_error&) {
    return nullptr;
  }
}

void await_end_of(const Copy& copy) {
  char output = 0;
  while (copy && copy->read(&output, 1)) {
  }
}

}  // namespace

void allow_side_builds(const std::filesystem::path& program, const std::string& argument) {
  SideBuilds& builds = side_builds();
  const std::lock_guard lock(builds.mutex);
  builds.program = program;
  builds.argument = argument;
}

bool start_side_build(const DeviceInfo& device, const std::string& text) {
  SideBuilds& builds = side_builds();
  const std::lock_guard lock(builds.mutex);
  return !builds.program.empty() && start_copy(builds, device, text) != nullptr;
}

void start_side_products(const DeviceInfo& device) {
  SideBuilds& builds = side_builds();
  const std::lock_guard lock(builds.mutex);
  if (!builds.program.empty() && !std::exchange(builds.products_begun, true))
    builds.products = start_copy(builds, device, "");
}

void await_side_products() {
  SideBuilds& builds = side_builds();
  std::unique_lock lock(builds.mutex);
  builds.products_begun = true;
  const Copy products = builds.products;
  lock.unlock();
  await_end_of(products);
}

void await_side_builds() {
  SideBuilds& builds = side_builds();
  std::unique_lock lock(builds.mutex);
  const std::vector<Copy> copies = std::exchange(builds.copies, {});
  lock.unlock();
  for (const Copy& copy : copies) await_end_of(copy);
}

void run_side_build() {
  EngineOptions options;
  std::string text;
  std::getline(std::cin, options.device);
  if (!std::getline(std::cin, text, '\0') || std::cin.eof()) return;
  // The input ends when the parent does.
  std::thread([] {
    std::cin.get();
    std::_Exit(EXIT_FAILURE);
  }).detach();
  Session session(options);
  if (text.empty()) {
    session.warm_up_gemm();
  } else {
    session.build({.files = {}, .text = text});
  }
}

}  // namespace mixel::device
