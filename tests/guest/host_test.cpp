// What an engine leaves behind in the process that hosts it.
#include <malloc.h>
#include <unistd.h>

#include <csignal>
#include <optional>
#include <thread>

#include "device/discovery.hpp"
#include "guest/fixtures.hpp"
#include "mixel/opencl.hpp"

namespace mixel::guest {
namespace {

/// An application's own OpenCL objects, on the best device.
struct Application {
  static cl::Device best_device() {
    const device::Discovery found = device::discover();
    return found.handles[device::matching_devices(found.devices, "").front()];
  }

  cl::Device device = best_device();
  cl::Context context{device};
  cl::CommandQueue queue{context, device};

  Engine open_engine() const { return engine_on_queue(context(), device(), queue()); }

  using References = std::pair<cl_uint, cl_uint>;
  References references() const {
    return {context.getInfo<CL_CONTEXT_REFERENCE_COUNT>(), queue.getInfo<CL_QUEUE_REFERENCE_COUNT>()};
  }

  /// A driver's own threads may let go of the last event a little later.
  bool references_fall_to(const References& most) const {
    for (int i = 0; i < 500; ++i) {
      if (const References now = references(); now.first <= most.first && now.second <= most.second)
        return true;
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
    return false;
  }
};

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

/// Drivers install their handlers once, so this needs a process in which none has been loaded.
[[noreturn]] void exit_with_changed_handlers() {
  for (const int number : {SIGINT, SIGTERM, SIGUSR1, SIGFPE}) std::signal(number, [](int) {});
  const auto before = signal_handlers();
  bool changed = false;
  const auto check = [&] { changed = changed || signal_handlers() != before; };
  {
    list_devices();
    check();
    Engine engine;
    check();
    engine.segment(phantom().view(), {}, {.on_progress = [&](const Progress&) { check(); }});
    running_job(engine);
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

/// 0 under a sanitizer, which has a heap and a leak check of its own.
std::size_t heap_bytes() {
#ifdef _WIN32
  std::size_t bytes = 0;
  for (_HEAPINFO block{}; _heapwalk(&block) == _HEAPOK;)
    bytes += block._useflag == _USEDENTRY ? block._size : 0;
  return bytes;
#else
  return mallinfo2().uordblks + mallinfo2().hblkhd;
#endif
}

TEST(Host, SeesNoGrowthOver200Runs) {
  const Application application;
  Engine engine = application.open_engine();
  const std::array scans{testing::make_phantom({.size = {20, 22, 18}}),
                         testing::make_phantom({.size = {16, 14, 18}})};
  const auto run_both = [&] {
    engine.start(scans[0].view(), {.iterations = 2}).get();
    return engine.segment(scans[1].view(), {.iterations = 2}).profile.device_memory_mb;
  };
  for (int i = 0; i < 5; ++i) run_both();
  const double device_mb = run_both();
  const Application::References references = application.references();
  const std::size_t heap = heap_bytes();

  for (int i = 0; i < 100; ++i) ASSERT_EQ(run_both(), device_mb);
  EXPECT_GT(device_mb, 0);
  EXPECT_TRUE(application.references_fall_to(references));
  // The allocator's own caches vary by some tens of kB.
  EXPECT_LE(heap_bytes(), heap + 200 * 500);
}

}  // namespace
}  // namespace mixel::guest
