#include <csignal>
#include <future>

#include "device/discovery.hpp"
#include "device/fixtures.hpp"
#include "device/selection.hpp"

namespace mixel::device {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

DeviceFacts made_up(int index, DeviceInfo::Type type, const char* name, const char* vendor, bool integrated,
                    std::size_t units) {
  DeviceFacts facts;
  facts.info.index = index;
  facts.info.type = type;
  facts.info.name = name;
  facts.info.vendor = vendor;
  facts.info.compute_units = units;
  facts.shares_host_memory = integrated;
  facts.clock_mhz = 1000;
  return facts;
}

TEST(Selection, RanksAndMatchesDevices) {
  using enum DeviceInfo::Type;
  const std::vector devices = {made_up(0, cpu, "Xeon", "Intel", true, 64),
                               made_up(1, gpu, "HD Graphics", "Intel", true, 24),
                               made_up(2, gpu, "Quadro K4000", "NVIDIA", false, 4),
                               made_up(3, gpu, "Tesla C2075", "NVIDIA", false, 14)};
  EXPECT_THAT(matching_devices(devices, ""), ElementsAre(3, 2, 1, 0));
  EXPECT_THAT(matching_devices(devices, "GPU"), ElementsAre(3, 2, 1));
  EXPECT_THAT(matching_devices(devices, "cpu"), ElementsAre(0));
  EXPECT_THAT(matching_devices(devices, "2"), ElementsAre(2));
  EXPECT_THAT(matching_devices(devices, "2075"), ElementsAre(3));
  EXPECT_THAT(matching_devices(devices, "quadro"), ElementsAre(2));
  EXPECT_THAT(matching_devices(devices, "nvidia"), ElementsAre(3, 2));
  for (const char* unknown : {"4", "-1", "FirePro", "99999999999999999999"}) {
    EXPECT_THAT([&] { matching_devices(devices, unknown); }, throws_with<InputError>("2: Quadro K4000"));
  }
}

TEST(Session, RefusesABudgetThatIsNoTime) {
  Session session;
  EXPECT_THROW(session.set_chunk_ms(-1), InputError);
  EXPECT_THROW(session.set_chunk_ms(std::numeric_limits<double>::quiet_NaN()), InputError);
}

TEST(Session, AccountsForMemoryAgainstTheCap) {
  constexpr std::size_t mb = 1 << 20;
  EngineOptions options;
  options.memory_mb = 3;
  on_each_device(
      [&](Session& session) {
        Buffer first = session.allocate(2 * mb);
        EXPECT_THAT([&] { session.allocate(mb + 1); }, throws_code<DeviceError>("memory_cap"));
        first = session.allocate(mb);
        EXPECT_THAT(session.memory(), ::testing::FieldsAre(3 * mb, 3 * mb, mb, 3 * mb));
        first = session.allocate(0);
        session.reset_peak_memory();
        EXPECT_THAT(session.memory(), ::testing::FieldsAre(3 * mb, 3 * mb, 0, 0));
      },
      options);
}

TEST(Session, TwoThreadsPrintNothingAndLeaveSignalHandlersAlone) {
  const auto handlers = [] {
    std::vector<void (*)(int)> found;
#ifndef _WIN32
    for (int number = 1; number < 32; ++number) {
      struct sigaction action = {};
      sigaction(number, nullptr, &action);
      found.push_back(action.sa_handler);
    }
#endif
    return found;
  };
  const auto work = [] {
    Session session;
    session.warm_up_gemm();
    VisitCounter counter(session, 10);
  };
  const auto before = handlers();
  ::testing::internal::CaptureStdout();
  ::testing::internal::CaptureStderr();
  auto other = std::async(std::launch::async, work);
  work();
  other.get();
  EXPECT_EQ(::testing::internal::GetCapturedStdout() + ::testing::internal::GetCapturedStderr(), "");
  EXPECT_EQ(handlers(), before);
}

TEST(Faults, NoPlatformNamesTheRemedy) {
  const ScopedVariable faults("MIXEL_FAULTS", "no_platform");
  EXPECT_THAT([] { Session(); }, throws_with<DeviceError>("pocl-opencl-icd"));
  EXPECT_THAT(list_devices(),
              ::testing::FieldsAre(::testing::IsEmpty(), ElementsAre(HasSubstr("pocl-opencl-icd"))));
}

TEST(Faults, BrokenPlatformIsPassedOver) {
  const ScopedVariable faults("MIXEL_FAULTS", "broken_platform");
  std::vector<std::string> notices;
  EngineOptions options;
  options.on_notice = [&](const std::string& notice) { notices.push_back(notice); };
  const Session session(options);
  EXPECT_THAT(notices, ::testing::Contains(HasSubstr("Broken Platform")));
  EXPECT_THAT(list_devices().warnings, ::testing::Contains(HasSubstr("Broken Platform")));
}

TEST(Faults, BrokenGpuIsPassedOverUnlessAskedFor) {
  const ScopedVariable faults("MIXEL_FAULTS", "broken_gpu");
  std::vector<std::string> notices;
  EngineOptions options;
  options.on_notice = [&](const std::string& notice) { notices.push_back(notice); };
  const Session session(options);
  EXPECT_GT(session.info().index, 0);
  if (session.info().type == DeviceInfo::Type::cpu) {
    EXPECT_THAT(notices, ::testing::Contains(HasSubstr("Broken GPU")));
  }
  options.device = "0";
  EXPECT_THAT([&] { Session{options}; }, throws_with<DeviceError>("CL_DEVICE_NOT_AVAILABLE"));
  EXPECT_FALSE(list_devices().devices.front().usable);
}

TEST(Faults, SoftwareGpuRanksBelowEveryOtherDevice) {
  const ScopedVariable faults("MIXEL_FAULTS", "broken_gpu,software_gpu");
  const std::vector<DeviceFacts> devices = discover().devices;
  ASSERT_EQ(devices.at(0).info.name, "llvmpipe");
  EXPECT_EQ(devices[0].info.type, DeviceInfo::Type::other);
  EXPECT_NE(devices[matching_devices(devices, "").front()].info.type, DeviceInfo::Type::other);
  EXPECT_THAT(matching_devices(devices, "llvmpipe"), ::testing::Contains(0));
}

TEST(Faults, DedicatedGpuHasItsOwnMemoryAndNoDisplay) {
  const ScopedVariable faults("MIXEL_FAULTS", "dedicated_gpu");
  Session session;
  EXPECT_EQ(session.info().type, DeviceInfo::Type::gpu);
  EXPECT_FALSE(session.info().may_drive_display);
  EXPECT_FALSE(discover().devices.at(session.info().index).shares_host_memory);
  EXPECT_GT(session.memory().limit, session.info().memory_bytes / 4 * 3) << "no desktop needs a quarter";

  const Buffer buffer = session.allocate(sizeof(int));
  EXPECT_TRUE(buffer.host_pages().empty());
  int fresh = 0;
  Scheduler scheduler(session);
  scheduler.read(buffer, 0, &fresh, sizeof fresh);
  scheduler.finish();
  EXPECT_NE(fresh, 0);
}

TEST(Faults, HostTimesADriverWithoutAClock) {
  const ScopedVariable faults("MIXEL_FAULTS", "no_clock");
  Session session;
  VisitCounter counter(session, 10);
  Scheduler scheduler(session);
  counter.run(scheduler, 0, 10);
  EXPECT_GT(scheduler.take_spans().at(0).duration_ms, 0);
}

TEST(Faults, TimesOperationsThatADriverMarksCompleteLate) {
  Session session({.chunk_ms = 0});
  VisitCounter counter(session, 10);
  const ScopedVariable faults("MIXEL_FAULTS", "late_status");
  Scheduler scheduler(session);
  for (int launch = 0; launch < 3; ++launch) counter.run(scheduler, 0, 10);
  EXPECT_EQ(scheduler.take_spans().size(), 3);
}

TEST(Faults, GroupsShrinkToTheKernelsOwnLimit) {
  Session session;
  const ScopedVariable faults("MIXEL_FAULTS", "kernel_group=3");
  EXPECT_THAT([&] { VisitCounter(session, 10); }, throws_with<GroupTooLarge>("visit allows groups of 3"));
  Kernel kernel = session.build(VisitCounter::source()).kernel("visit");
  std::vector<std::size_t> tried;
  in_fitting_groups(64, [&](std::size_t group_size) {
    tried.push_back(group_size);
    kernel.require_group(group_size);
  });
  EXPECT_THAT(tried, ElementsAre(64, 2));
  EXPECT_TRUE(list_devices().devices.at(session.info().index).usable);
}

TEST(Faults, SelfTestGivesTheReason) {
  for (const auto& [fault, reason] : {std::pair("skipped_kernels", "wrong results"),
                                      {"failed_build", "injected build failure"},
                                      {"failed_build,unknown_cpu", "apt install pocl-opencl-icd"},
                                      {"refuse_after=0", "allocate"},
                                      {"lost_after=0", "CL_OUT_OF_RESOURCES"}}) {
    const ScopedVariable faults("MIXEL_FAULTS", fault);
    EXPECT_THAT(list_devices().devices.at(0), ::testing::FieldsAre(::testing::_, false, HasSubstr(reason)));
  }
}

TEST(Faults, RefusedAllocationLeavesTheAccountClean) {
  Session session;
  const ScopedVariable faults("MIXEL_FAULTS", "refuse_after=0");
  EXPECT_THAT([&] { session.allocate(100); }, throws_code<DeviceError>("out_of_device_memory"));
  EXPECT_EQ(session.memory().current, 0);
}

TEST(Faults, SmallDeviceSetsTheLimits) {
  const ScopedVariable faults("MIXEL_FAULTS", "memory_mb=64,buffer_mb=16");
  EngineOptions options;
  options.memory_mb = 1000;
  Session session(options);
  EXPECT_LT(session.memory().limit, 64 << 20);
  EXPECT_EQ(session.allocate(16 << 20).bytes(), session.memory().buffer_limit);
  EXPECT_THAT([&] { session.allocate(17 << 20); }, throws_with<DeviceError>("allows 16 MB"));
}

TEST(Faults, LostDeviceThrowsAndTheSessionOutlivesIt) {
  Session session;
  VisitCounter counter(session, 10);
  Scheduler scheduler(session);
  const auto work = [&] {
    for (int i = 0; i < 10; ++i) counter.run(scheduler, 0, 10);
    scheduler.finish();
  };
  for (const char* fault : {"lost_after=0", "lost_after=5", "lost_waiting=0", "lost_waiting=5"}) {
    const ScopedVariable faults("MIXEL_FAULTS", fault);
    EXPECT_THAT(work, throws_code<DeviceError>("device_reset")) << fault;
  }
  EXPECT_NO_THROW(work());
}

}  // namespace
}  // namespace mixel::device
