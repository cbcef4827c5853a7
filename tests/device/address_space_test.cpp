#ifdef __linux__

#include <sys/resource.h>
#include <unistd.h>

#include <fstream>

#include "device/fixtures.hpp"
#include "device/gemm.hpp"

namespace mixel::device {
namespace {

/// Leaves the process that many more MiB of address space while it lives.
class ScopedRoom {
 public:
  explicit ScopedRoom(rlim_t mib) {
    rlim_t pages = 0;
    std::ifstream("/proc/self/statm") >> pages;
    getrlimit(RLIMIT_AS, &before_);
    const rlimit limit{pages * getpagesize() + (mib << 20), before_.rlim_max};
    EXPECT_EQ(setrlimit(RLIMIT_AS, &limit), 0);
  }
  ScopedRoom(const ScopedRoom&) = delete;
  ScopedRoom& operator=(const ScopedRoom&) = delete;
  ~ScopedRoom() { setrlimit(RLIMIT_AS, &before_); }

 private:
  rlimit before_{};
};

TEST(AddressSpace, TooLittleForPoclIsAnErrorAndNoCrash) {
  const ScopedVariable no_cache("MIXEL_CACHE_DIR", "/dev/null");
  Session session(EngineOptions{.device = "Portable Computing Language"});
  {
    const ScopedRoom room(200);
    EXPECT_THAT([&] { session.build(VisitCounter::source()); }, throws_with<DeviceError>("ulimit -v"));
    if (has_clblast) {
      EXPECT_THAT([&] { session.warm_up_gemm(); }, throws_code<DeviceError>("address_space_limit"));
    }
  }
  const ScopedRoom room(600);
  EXPECT_NO_THROW(session.build(VisitCounter::source()));
}

}  // namespace
}  // namespace mixel::device

#endif
