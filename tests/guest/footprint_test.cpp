// The memory and the threads that an engine takes, and gives back.
#include <malloc.h>

#include <atomic>
#include <cstdio>
#include <filesystem>

#include "guest/fixtures.hpp"

namespace mixel::guest {
namespace {

/// The bytes that mixel has from mmap, which the heap's own figures leave out.
std::atomic<std::ptrdiff_t> mapped_bytes = 0;

}  // namespace
}  // namespace mixel::guest

#ifdef __linux__
// The linker sends this program's calls here, and not a driver's. It also dictates the names.
// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" {
void* __real_mmap(void* address, std::size_t bytes, int protection, int flags, int file, off_t offset);
int __real_munmap(void* address, std::size_t bytes);

void* __wrap_mmap(void* address, std::size_t bytes, int protection, int flags, int file, off_t offset) {
  mixel::guest::mapped_bytes += static_cast<std::ptrdiff_t>(bytes);
  return __real_mmap(address, bytes, protection, flags, file, offset);
}

int __wrap_munmap(void* address, std::size_t bytes) {
  mixel::guest::mapped_bytes -= static_cast<std::ptrdiff_t>(bytes);
  return __real_munmap(address, bytes);
}
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
#endif

namespace mixel::guest {
namespace {

/// Of the whole process. It is 0 under a sanitizer, which has a heap and a leak check of its own.
std::ptrdiff_t heap_bytes() {
#ifdef _WIN32
  std::size_t bytes = 0;
  for (_HEAPINFO block{}; _heapwalk(&block) == _HEAPOK;)
    bytes += block._useflag == _USEDENTRY ? block._size : 0;
#else
  const std::size_t bytes = mallinfo2().uordblks + mallinfo2().hblkhd;
#endif
  return static_cast<std::ptrdiff_t>(bytes);
}

/// A driver may let go of a buffer a little after its release, and a thread is listed a little after its end.
template <class Condition>
bool soon(Condition holds) {
  for (int i = 0; i < 500 && !holds(); ++i) std::this_thread::sleep_for(std::chrono::milliseconds(10));
  return holds();
}

TEST(Footprint, DoesNotGrowOver200Runs) {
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
  const std::ptrdiff_t bytes = heap_bytes() + mapped_bytes;

  for (int i = 0; i < 100; ++i) ASSERT_EQ(run_both(), device_mb);
  EXPECT_GT(device_mb, 0);
  EXPECT_TRUE(application.references_fall_to(references));
  // The allocator's own caches vary by some tens of kB.
  EXPECT_LE(heap_bytes() + mapped_bytes, bytes + 200 * 500);
}

TEST(Footprint, DoesNotGrowFromHeadToHead) {
  Engine engine;
  const auto bytes_after = [&](int runs) {
    for (int i = 0; i < runs; ++i) engine.analyse(head().view(), all_maps());
    return heap_bytes() + mapped_bytes;
  };
  const std::ptrdiff_t settled = bytes_after(3);
  const std::ptrdiff_t later = bytes_after(4);
  std::printf("An open engine has %td bytes mapped. Four more heads added %td bytes.\n", mapped_bytes.load(),
              later - settled);
  // One map of bytes that each run kept would add 1.2 MB.
  EXPECT_LE(later, settled + 200'000);
}

#ifdef __linux__
std::ptrdiff_t thread_count() {
  return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {});
}

/// Lets an engine on that device analyse a head, and checks that nothing of it remains. Returns how much the
/// heap grew.
std::ptrdiff_t heap_left_by_an_engine(const std::string& device) {
  head();
  // The driver starts its own threads here, and ThreadSanitizer starts one with the first other thread.
  list_devices();
  const std::ptrdiff_t threads = thread_count();
  const std::ptrdiff_t heap = heap_bytes();
  {
    Engine engine({.device = device, .threads = 3});
    const Result result = engine.start_analysis(head().view(), all_maps()).get();
    EXPECT_TRUE(result.anatomy);
    EXPECT_GT(thread_count(), threads);
#ifndef __SANITIZE_ADDRESS__
    if (engine.device().type == DeviceInfo::Type::cpu) {
      EXPECT_GT(mapped_bytes, 0) << "this test no longer sees how mixel gets its pages";
    }
#endif
    std::printf("Open: %td bytes mapped, %td on the heap, %td threads.\n", mapped_bytes.load(),
                heap_bytes() - heap, thread_count() - threads);
  }
  EXPECT_TRUE(soon([] { return mapped_bytes == 0; }));
  EXPECT_TRUE(soon([&] { return thread_count() <= threads; }));
  const std::ptrdiff_t left = heap_bytes() - heap;
  std::printf("Closed: %td bytes mapped, %td on the heap, %td threads.\n", mapped_bytes.load(), left,
              thread_count() - threads);
  // Making the head unpacked the atlas too, so the heap's growth would not show that it was kept.
  const std::weak_ptr<const Atlas> atlas = atlas::built_in();
  EXPECT_TRUE(atlas.expired());
  return left;
}

TEST(Footprint, NothingRemainsOfTheLastEngine) {
  // A driver keeps its compiler and its kernels on the heap, so only a second engine is held to a limit.
  heap_left_by_an_engine("");
  EXPECT_LE(heap_left_by_an_engine(""), 1'000'000);
}

TEST(Footprint, NothingRemainsOfTheFirstEngineWhereThereIsNoDriver) {
  EXPECT_LE(heap_left_by_an_engine("reference"), 100'000);
}
#endif

}  // namespace
}  // namespace mixel::guest
