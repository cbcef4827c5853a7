// An engine must not disturb the process that hosts it.
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <optional>

#include "guest/fixtures.hpp"

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace mixel::guest {
namespace {

#ifndef _WIN32
std::vector<void (*)(int)> signal_handlers() {
  std::vector<void (*)(int)> found;
  for (int number = 1; number < NSIG; ++number) {
    struct sigaction action = {};
    sigaction(number, nullptr, &action);
    found.push_back(action.sa_handler);
  }
  return found;
}

void* signal_stack() {
  stack_t stack{};
  sigaltstack(nullptr, &stack);
  return stack.ss_sp;
}

/// Drivers install their handlers once, so this needs a process in which none has been loaded.
[[noreturn]] void exit_with_changed_handlers() {
  for (const int number : {SIGINT, SIGTERM, SIGUSR1, SIGFPE}) std::signal(number, [](int) {});
  const auto before = signal_handlers();
  const void* const stack = signal_stack();
  bool changed = false;
  const auto check = [&] { changed = changed || signal_handlers() != before || signal_stack() != stack; };
  {
    list_devices();
    check();
    Engine engine;
    check();
    engine.segment(phantom().view(), {}, {.on_progress = [&](const Progress&) { check(); }});
    running_job(engine);
    engine.analyse(head().view(), all_maps(), {.on_progress = [&](const Progress&) { check(); }});
  }
  check();
  std::fflush(nullptr);
  std::_Exit(changed ? 1 : 0);
}

TEST(Host, KeepsItsSignalHandlersAndHearsNothing) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto with_output_in_errors = [] {
    std::fflush(stdout);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    exit_with_changed_handlers();
  };
  EXPECT_EXIT(with_output_in_errors(), ::testing::ExitedWithCode(0), ::testing::Eq(std::string()));
}
#endif

TEST(Host, GetsItsContextBackFromTheLastEngine) {
  const Application first;
  const Application second;
  const Application::References before = first.references();
  std::optional<Engine> last = second.open_engine();
  const Result expected = last->segment(phantom().view());
  Result kept;
  {
    Engine engine = first.open_engine();
    kept = engine.segment(phantom().view());
    EXPECT_GT(first.references(), before);
    running_job(engine);
  }
  EXPECT_TRUE(identical(last->segment(phantom().view()), expected));
  // CLBlast's cache holds both contexts until now.
  last.reset();
  EXPECT_TRUE(first.references_fall_to(before));
  EXPECT_TRUE(second.references_fall_to(before));
  EXPECT_EQ(first.references(), before);
  EXPECT_TRUE(identical(kept, expected));
}

TEST(Host, UsesItsQueueDuringARun) {
  const Application application;
  Engine engine = application.open_engine();
  const Job job = running_job(engine);
  const cl::Buffer cell(application.context, CL_MEM_READ_WRITE, sizeof(int));
  for (int sent = 0; sent < 20; ++sent) {
    int received = -1;
    application.queue.enqueueWriteBuffer(cell, CL_TRUE, 0, sizeof sent, &sent);
    application.queue.enqueueReadBuffer(cell, CL_TRUE, 0, sizeof received, &received);
    EXPECT_EQ(received, sent);
  }
  EXPECT_FALSE(job.ready());
}

TEST(Host, GetsItsContextBackAfterAnAnalysis) {
  const Application application;
  const Application::References before = application.references();
  const Result kept = application.open_engine().analyse(head().view(), all_maps());
  EXPECT_TRUE(application.references_fall_to(before));
  EXPECT_TRUE(identical_analyses(kept, Engine().analyse(head().view(), all_maps())));
}

#ifdef __linux__
// A CPU device works in the application's own pages, if they are aligned as these are.
TEST(Host, MayGiveAScanThatIsReadOnlyAndFreeItAfterwards) {
  const std::size_t bytes = head().image.size() * sizeof(float);
  void* const pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  ASSERT_NE(pages, MAP_FAILED);
  std::memcpy(pages, head().image.data(), bytes);
  ASSERT_EQ(mprotect(pages, bytes, PROT_READ), 0);
  Engine engine;
  const Result result = engine.analyse(ImageView(static_cast<const float*>(pages), head().grid), all_maps());
  ASSERT_EQ(munmap(pages, bytes), 0);
  EXPECT_TRUE(identical_analyses(result, engine.analyse(head().view(), all_maps())));
}
#endif

}  // namespace
}  // namespace mixel::guest
