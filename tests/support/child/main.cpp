// What platform_test.cpp and check-wine need at the other end: support_child echo|interrupt|WORD...
#include <atomic>
#include <cstdio>
#include <thread>

#include "support/platform.hpp"

namespace mixel::support {
namespace {

std::atomic<int> interruptions = 0;

void send(std::FILE* parent, const std::string& line) {
  std::fputs((line + '\n').c_str(), parent);
  std::fflush(parent);
}

int run(const std::vector<std::string>& words) {
  std::FILE* parent = channel_to_parent();
  if (words.at(0) == "echo") {
    for (int byte = 0; (byte = std::getchar()) != EOF; std::fflush(parent)) std::fputc(byte, parent);
  } else if (words[0] == "interrupt") {
    on_interrupt([] { ++interruptions; });
    for (int awaited = 1; awaited <= 2; ++awaited) {
      send(parent, "waiting for " + std::to_string(awaited));
      while (interruptions < awaited) std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
    return 130;
  } else {
    for (const std::string& word : words) send(parent, word);
  }
  return 0;
}

}  // namespace
}  // namespace mixel::support

int main(int argc, char** argv) {
  using namespace mixel::support;
  run_as_program([&] { return run(command_line(argc, argv)); });
}
