#include <filesystem>
#include <fstream>
#include <random>

#include "device/fixtures.hpp"
#include "device/nvidia_resources.hpp"
#include "device/program_cache.hpp"

namespace mixel::device {
namespace {

class Cache : public ::testing::Test {
 protected:
  void TearDown() override { std::filesystem::remove_all(folder_); }

  std::filesystem::path only_entry() const {
    return *std::filesystem::directory_iterator(folder_ / "programs");
  }

  /// Builds and runs a program on a new session; returns how many notices that gave.
  static int notices_of_a_run(const std::filesystem::path& cache, const std::string& device = "") {
    const ScopedVariable variable("MIXEL_CACHE_DIR", cache.string());
    int notices = 0;
    EngineOptions options{.device = device};
    options.on_notice = [&](const std::string& notice) {
      notices += notice.starts_with("compiling kernels");
    };
    Session session(options);
    VisitCounter counter(session, 10);
    Scheduler scheduler(session);
    counter.run(scheduler, 0, 10);
    EXPECT_THAT(counter.visits(), ::testing::Each(1));
    return notices;
  }

  const std::filesystem::path folder_ =
      std::filesystem::temp_directory_path() / ("mixel-cache-" + std::to_string(std::random_device()()));
};

TEST_F(Cache, ReturnsOnlyWhatIsWholeAndUnderTheSameKey) {
  const ProgramCache cache(folder_);
  const std::string binary("\0\n\r\xff binary", 11);
  cache.store("key", {"a\nlog", binary});
  EXPECT_THAT(cache.load("key"), ::testing::Optional(::testing::FieldsAre("a\nlog", binary)));
  EXPECT_FALSE(cache.load("other key"));

  const auto size = std::filesystem::file_size(only_entry());
  for (std::uintmax_t at = 0; at < size; ++at) {
    cache.store("key", {"a\nlog", binary});
    std::fstream(only_entry(), std::ios::in | std::ios::out | std::ios::binary).seekp(at).put('#');
    EXPECT_FALSE(cache.load("key")) << at;
    std::filesystem::resize_file(only_entry(), at);
    EXPECT_FALSE(cache.load("key")) << at;
  }
}

TEST_F(Cache, OnlyAColdBuildGivesNoticeAndDamageIsMended) {
  EXPECT_EQ(notices_of_a_run(folder_), 1);
  EXPECT_EQ(notices_of_a_run(folder_), 0);
  std::filesystem::resize_file(only_entry(), 20);
  EXPECT_EQ(notices_of_a_run(folder_), 1);
  EXPECT_EQ(notices_of_a_run(folder_), 0);
}

TEST_F(Cache, RefusedBinaryFallsBackToTheSource) {
  // No binary is kept for an NVIDIA card, so it would have none to refuse.
  EXPECT_EQ(notices_of_a_run(folder_, "cpu"), 1);
  EXPECT_EQ(notices_of_a_run(folder_, "cpu"), 0);
  const ScopedVariable faults("MIXEL_FAULTS", "refused_binary");
  EXPECT_EQ(notices_of_a_run(folder_, "cpu"), 1) << "a whole entry is compiled again only if it was refused";
}

TEST_F(Cache, UnwritableFolderIsHarmless) {
  std::ofstream(folder_) << "a file where the folder should be";
  EXPECT_EQ(notices_of_a_run(folder_), 1);
}

TEST(Program, FailedBuildShowsTheLog) {
  on_each_device([](Session& session) {
    const ProgramSource source{{"self_test.cl"}, {{"GROUP_SIZE", "not_declared"}}};
    EXPECT_THAT([&] { session.build(source); }, throws_with<DeviceError>("not_declared"));
  });
  EXPECT_THAT([] { kernel_source("absent.cl"); }, throws_with<Error>("absent.cl"));
}

TEST(Program, TellsAKernelsResources) {
  on_each_device([](Session& session) {
    const Program program = session.build({{"self_test.cl"}, {{"GROUP_SIZE", "64"}}});
    const Kernel kernel = program.kernel("self_test");
    EXPECT_THAT(kernel.max_group_size(), ::testing::AllOf(::testing::Ge(64), ::testing::Le(256)));
    // PoCL 5 answers 0 for this kernel.
    if (session.info().platform != "Portable Computing Language" ||
        !session.info().driver.starts_with("5.")) {
      EXPECT_GE(kernel.resources(64).local_bytes, 64 * sizeof(float));
    }
    EXPECT_THAT([&] { program.kernel("absent"); }, throws_with<DeviceError>("absent"));
  });
}

TEST(NvidiaResources, ReadsRegistersAndEstimatesOccupancy) {
  const std::string log =
      "ptxas info    : Compiling entry function 'sweep_all' for 'sm_20'\n"
      "ptxas info    : Used 63 registers, 48 bytes cmem[0]\n"
      "ptxas info    : Compiling entry function 'sweep' for 'sm_20'\n"
      "ptxas info    : Used 20 registers, 1024 bytes smem\n";
  EXPECT_EQ(nvidia_registers(log, "sweep"), 20);
  EXPECT_EQ(nvidia_registers(log, "sweep_all"), 63);
  EXPECT_EQ(nvidia_registers(log, "absent"), 0);
  EXPECT_DOUBLE_EQ(nvidia_occupancy(20, {"", 256, 20}), 1);
  EXPECT_DOUBLE_EQ(nvidia_occupancy(20, {"", 256, 63}), 1.0 / 3);
  EXPECT_DOUBLE_EQ(nvidia_occupancy(35, {"", 256, 20, 0, 20000}), 0.25);
}

}  // namespace
}  // namespace mixel::device
