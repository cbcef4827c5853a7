#include <algorithm>
#include <chrono>
#include <future>
#include <thread>

#include "device/discovery.hpp"
#include "device/fixtures.hpp"

namespace mixel::device {
namespace {

using namespace std::chrono_literals;

/// An application's own OpenCL objects.
struct Application {
  cl::Device device;
  cl::Context context;
  cl::CommandQueue queue;

  HostQueue handles() const { return {context(), device(), queue()}; }

  /// Holds up the queue until the event is completed.
  cl::UserEvent block_queue() const {
    cl::UserEvent gate(context);
    const std::vector<cl::Event> gates = {gate};
    const cl::Buffer cells(context, CL_MEM_READ_WRITE, 8);
    queue.enqueueCopyBuffer(cells, cells, 0, 4, 4, &gates);
    return gate;
  }
};

/// One on each usable device that offers such a queue. The test fails if there is none.
std::vector<Application> applications(cl_command_queue_properties properties) {
  const Discovery found = discover();
  std::vector<Application> made;
  for (const DeviceStatus& status : list_devices().devices) {
    if (!status.usable) continue;
    const cl::Device& device = found.handles[status.info.index];
    const cl::Context context(device);
    const cl::CommandQueue queue(context, device, properties);
    if (queue() != nullptr) made.push_back({device, context, queue});
  }
  EXPECT_FALSE(made.empty()) << "no usable OpenCL device offers a queue with properties " << properties;
  return made;
}

TEST(HostQueue, WorksWithoutProfilingAndKeepsNoReference) {
  for (const Application& application : applications(0)) {
    const auto references = [&] {
      return std::pair(application.context.getInfo<CL_CONTEXT_REFERENCE_COUNT>(),
                       application.queue.getInfo<CL_QUEUE_REFERENCE_COUNT>());
    };
    const auto before = references();
    {
      Session session(application.handles(), {});
      EXPECT_EQ(session.info().index, -1);
      EXPECT_NE(references(), before);
      session.warm_up_gemm();
      VisitCounter counter(session, 1000);
      Scheduler scheduler(session);
      counter.run(scheduler, 0, 1000);
      EXPECT_GT(chunk_statistics(scheduler.take_spans()).max_ms, 0);
      EXPECT_THAT(counter.visits(), ::testing::Each(1));
    }
    // A driver's own threads may let go of the last event a little later.
    for (int i = 0; i < 500 && references() != before; ++i) std::this_thread::sleep_for(10ms);
    EXPECT_EQ(references(), before);
  }
}

TEST(HostQueue, IsRefusedIfItCannotBeUsed) {
  for (const Application& application : applications(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)) {
    EXPECT_THAT([&] { Session(application.handles(), {}); }, throws_with<InputError>("in-order"));
    const cl::Context other(application.device);
    const HostQueue mixed{other(), application.device(), application.queue()};
    EXPECT_THAT([&] { Session(mixed, {}); }, throws_with<InputError>("another context"));
  }
  EXPECT_THROW(Session(HostQueue(), {}), InputError);
}

TEST(HostQueue, WorkWithinTheBudgetIsQueuedWithoutWaiting) {
  for (const Application& application : applications(CL_QUEUE_PROFILING_ENABLE)) {
    Session session(application.handles(), {});
    session.set_chunk_ms(1e6);
    VisitCounter counter(session, 1);
    Scheduler scheduler(session);
    counter.run(scheduler, 0, 1);
    scheduler.finish();

    cl::UserEvent gate = application.block_queue();
    auto submitting = std::async(std::launch::async, [&] {
      for (int i = 0; i < 20; ++i) counter.run(scheduler, 0, 1);
    });
    EXPECT_EQ(submitting.wait_for(20s), std::future_status::ready);
    gate.setStatus(CL_COMPLETE);
    submitting.get();
    EXPECT_THAT(counter.visits(), ::testing::Each(21));
  }
}

TEST(HostQueue, WorkInFlightIsBoundedAndCancelStopsTheRest) {
  for (const Application& application : applications(CL_QUEUE_PROFILING_ENABLE)) {
    Session session(application.handles(), {});
    VisitCounter counter(session, 1);
    const CancelToken cancel;
    Scheduler scheduler(session, cancel);
    counter.run(scheduler, 0, 1);
    scheduler.finish();

    session.set_chunk_ms(0.1);
    cl::UserEvent gate = application.block_queue();
    auto submitting = std::async(std::launch::async, [&] {
      for (int i = 0; i < 1000; ++i) counter.run(scheduler, 0, 1);
    });
    EXPECT_EQ(submitting.wait_for(100ms), std::future_status::timeout);
    cancel.cancel();
    gate.setStatus(CL_COMPLETE);
    EXPECT_THROW(submitting.get(), Cancelled);
    EXPECT_LE(counter.visits().front(), 12);
  }
}

TEST(HostQueue, AThrowLeavesNoTransferInFlight) {
  for (const Application& application : applications(CL_QUEUE_PROFILING_ENABLE)) {
    Session session(application.handles(), {});
    const Buffer buffer = session.allocate(sizeof(int));
    const int sent = 7;
    int received = 0;
    const CancelToken cancel;
    Scheduler scheduler(session, cancel);
    scheduler.write(buffer, 0, &sent, sizeof sent);
    scheduler.finish();

    cl::UserEvent gate = application.block_queue();
    const std::jthread opener([&] {
      std::this_thread::sleep_for(50ms);
      gate.setStatus(CL_COMPLETE);
    });
    scheduler.read(buffer, 0, &received, sizeof received);
    cancel.cancel();
    EXPECT_THROW(scheduler.write(buffer, 0, &sent, sizeof sent), Cancelled);
    EXPECT_EQ(received, sent);
  }
}

}  // namespace
}  // namespace mixel::device
