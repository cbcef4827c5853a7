#include "compute/queue.hpp"

#include "compute/reduction.hpp"
#include "compute/trials.hpp"
#include "device/faults/opencl_faults.hpp"
#include "device/fixtures.hpp"
#include "support/pages.hpp"

namespace mixel::testing {
namespace {

using compute::Range;
using device::ScopedVariable;
using Words = std::vector<std::uint32_t>;

/// A kernel with a block for each plane, which shows what the queue gave it.
class Adder {
 public:
  explicit Adder(device::Session& session)
      : kernels_(session, {.text = R"(
          __kernel void add(uint first_block, uint end_block, int width, int planes, int first_from, __global const uint* from,
                            int first_to, __global uint* to) {
            const int z = first_block + get_group_id(0);
            for (int x = get_local_id(0); x < width && z < (int)end_block; ++x)
              to[(z - first_to) * width + x] += from[(min(z + 1, planes - 1) - first_from) * width + x];
          })"},
                 1, {compute::kernel<int, int, int, DeviceImage, int, DeviceImage>("add")}) {}

  /// Adds to each plane of `to` the next plane of `from`, or to the last the last.
  void add(Queue& queue, const DeviceImage& from, const DeviceImage& to) {
    const compute::Reach own = compute::reach_of_items(1);
    const compute::Reach with_next = [](Range blocks) { return Range{blocks.first, blocks.end + 1}; };
    queue.run(kernels_["add"], 1, {to.planes()}, int(to.grid.size[0]), int(to.planes()), with_next,
              reads(from, with_next), own, writes(to, own));
  }

  static void add(const Words& from, std::size_t width, Words& to) {
    for (std::size_t i = 0; i < to.size(); ++i) to[i] += from[i + width < to.size() ? i + width : i];
  }

 private:
  compute::KernelSet kernels_;
};

Words random_words(std::size_t count, unsigned seed) {
  return Random(seed).values<std::uint32_t>(count, 0, 0x1p32);
}

DeviceImage planes_of(const Words& words, std::size_t width) {
  return compute::image_of({{width, 1, words.size() / width}}, words);
}

/// It can then come back only from the device.
void leave_on_device(Queue& queue, const DeviceImage& image) {
  queue.place({writes(image)});
  ASSERT_EQ(image.storage->host, nullptr);
}

Profile profile_of(Queue& queue) {
  Profile profile;
  queue.describe(profile);
  return profile;
}

void expect_round_trip(Queue& queue, std::size_t bytes) {
  const std::vector<std::uint8_t> sent = Random(bytes).values<std::uint8_t>(bytes, 0, 256);
  const DeviceImage table = compute::table_of(sent);
  leave_on_device(queue, table);
  EXPECT_TRUE(queue.download<std::uint8_t>(table) == sent) << bytes;
  std::vector<std::uint8_t> middle(bytes - 65);
  queue.download(table, middle.data(), {64, bytes - 1});
  EXPECT_TRUE(std::ranges::equal(middle, std::span(sent).subspan(64, middle.size()))) << bytes;
}

TEST(Queue, CarriesAnyNumberOfBytesThereAndBack) {
  // The last takes a GPU through both halves of its pinned memory, and through the first again.
  constexpr std::array<std::size_t, 3> sizes{1000, 3 << 20, (17 << 20) + 13};
  for (const std::string kind : {"", "dedicated_gpu", "dedicated_gpu,refused_pinned"}) {
    const ScopedVariable faults("MIXEL_FAULTS", kind);
    on_each_device([&](device::Session& session) {
      Bench bench(&session);
      const std::size_t before = mixel_faults_pinned_bytes();
      for (const std::size_t bytes : sizes) expect_round_trip(bench.queue, bytes);
      const bool may_pin = session.info().type == DeviceInfo::Type::gpu && !kind.ends_with("refused_pinned");
      EXPECT_EQ(mixel_faults_pinned_bytes() - before, may_pin ? sizes.back() : 0) << kind;
    });
  }
}

TEST(Queue, IsTheOnlyWayToVoxelsThatAKernelMayHaveWritten) {
  on_each_device([](device::Session& session) {
    Bench bench(&session);
    const DeviceImage image = planes_of({1, 2, 3}, 1);
    leave_on_device(bench.queue, image);
    EXPECT_THROW(image.values<std::uint32_t>(), std::logic_error);
  });
}

TEST(Queue, StreamsAtAnyCapThatHoldsOneBlock) {
  constexpr std::size_t width = 101;
  constexpr std::size_t planes = 23;
  const Words from = random_words(width * planes, 1);
  const Words before = random_words(width * planes, 2);
  Words expected = before;
  Adder::add(from, width, expected);
  on_each_device(
      [&](device::Session& session) {
        Adder adder(session);
        for (const auto& [room, slabs] : {std::pair<std::size_t, std::size_t>{2 * planes, 1},
                                          {2 * planes - 1, 2},
                                          {11, 5},
                                          {3, planes}}) {
          Bench bench(&session);
          const device::Buffer held = ballast(bench.device, room * width * sizeof(int));
          const DeviceImage to = planes_of(before, width);
          // What is only on the device must come back before it streams.
          if (room > planes) leave_on_device(bench.queue, to);
          adder.add(bench.queue, planes_of(from, width), to);
          EXPECT_EQ(bench.queue.download<std::uint32_t>(to), expected) << room;
          EXPECT_EQ(profile_of(bench.queue).slabs, slabs);
        }
      },
      {.memory_mb = 1});
}

TEST(Queue, RefusesALaunchWhoseThinnestSlabDoesNotFit) {
  on_each_device(
      [](device::Session& session) {
        Adder adder(session);
        Bench bench(&session);
        const DeviceImage image = planes_of(Words(300'000), 100'000);
        EXPECT_THAT([&] { adder.add(bench.queue, image, DeviceImage(image.grid)); },
                    device::throws_code<DeviceError>("memory_cap"));
        expect_round_trip(bench.queue, 1000);
      },
      {.memory_mb = 1});
}

TEST(Queue, StreamsAnImageThatIsLargerThanAnyBuffer) {
  const ScopedVariable faults("MIXEL_FAULTS", "display_gpu,buffer_mb=1");
  on_each_device([](device::Session& session) {
    Adder adder(session);
    Bench bench(&session);
    const Words from = random_words(400'000, 1);
    Words expected = random_words(from.size(), 2);
    const DeviceImage to = planes_of(expected, 1000);
    adder.add(bench.queue, planes_of(from, 1000), to);
    Adder::add(from, 1000, expected);
    EXPECT_TRUE(bench.queue.download<std::uint32_t>(to) == expected);
    EXPECT_EQ(profile_of(bench.queue).slabs, 2);
  });
}

TEST(Queue, SlabsCoverAnImageAndOverlapByOnePlane) {
  on_each_device(
      [](device::Session& session) {
        Bench bench(&session);
        const DeviceImage image(Grid{{1000, 10, 61}});
        for (const std::size_t beside : {0, 500'000, 5'000'000}) {
          std::size_t end = 1;
          for (const Range slab : bench.queue.slabs_of(image, beside)) {
            EXPECT_EQ(slab.first, std::exchange(end, slab.end) - 1);
            EXPECT_TRUE(slab.size() == 2 ||
                        (slab.size() > 2 && beside + 2 * slab.size() * image.plane_bytes() <= 1 << 20));
          }
          EXPECT_EQ(end, image.planes());
        }
      },
      {.memory_mb = 1});
}

TEST(Queue, ThatIsCancelledLeavesItsDeviceAndItsImagesUsable) {
  on_each_device([](device::Session& session) {
    Adder adder(session);
    compute::Device device(&session);
    support::ThreadPool pool(1);
    const Words words = random_words(10'000, 1);
    const DeviceImage sent = planes_of(words, 100);
    const DeviceImage waiting = planes_of(words, 100);
    {
      const CancelToken cancel;
      Queue queue(device, {pool, cancel});
      leave_on_device(queue, sent);
      cancel.cancel();
      EXPECT_THROW(adder.add(queue, waiting, sent), Cancelled);
      EXPECT_THROW(queue.download<std::uint32_t>(waiting), Cancelled);
    }
    Queue queue(device, {pool});
    adder.add(queue, waiting, sent);
    Words expected = words;
    Adder::add(words, 100, expected);
    EXPECT_EQ(queue.download<std::uint32_t>(sent), expected);
  });
}

TEST(Arena, KeepsEveryImageThroughAnyOrderOfEvictions) {
  for (const char* kind : {"", "dedicated_gpu"}) {
    const ScopedVariable faults("MIXEL_FAULTS", kind);
    on_each_device(
        [](device::Session& session) {
          Adder adder(session);
          Bench bench(&session);
          Random random(1);
          // Two of the smallest fit several times over, and two of the largest stream.
          constexpr std::array<std::size_t, 4> widths{3001, 5003, 9001, 17'011};
          std::vector<Words> expected;
          std::vector<DeviceImage> images;
          for (unsigned k = 0; k < 2 * widths.size(); ++k) {
            expected.push_back(random_words(widths[k / 2] * 11, k));
            images.push_back(planes_of(expected[k], widths[k / 2]));
          }
          for (int step = 0; step < 100; ++step) {
            const std::size_t k = random.below(images.size());
            adder.add(bench.queue, images[k ^ 1], images[k]);
            Adder::add(expected[k ^ 1], widths[k / 2], expected[k]);
            if (step % 7 == 0)
              images[k] = planes_of(bench.queue.download<std::uint32_t>(images[k]), widths[k / 2]);
          }
          for (std::size_t k = 0; k < images.size(); ++k)
            EXPECT_TRUE(bench.queue.download<std::uint32_t>(images[k]) == expected[k]) << k;
        },
        {.memory_mb = 1});
  }
}

TEST(Arena, EvictsWhatWasUsedLongestAgo) {
  on_each_device(
      [](device::Session& session) {
        Bench bench(&session);
        std::array<DeviceImage, 3> images;
        for (DeviceImage& image : images) image = planes_of(Words(100'000), 100);
        for (const int k : {0, 1, 0, 2}) bench.queue.send_ahead(images[k]);
        EXPECT_NE(images[0].storage->buffer, nullptr);
        EXPECT_EQ(images[1].storage->buffer, nullptr);
        EXPECT_NE(images[2].storage->buffer, nullptr);
      },
      {.memory_mb = 1});
}

TEST(Arena, ThatIsFullLeavesRoomToBuildAProgram) {
  on_each_device(
      [](device::Session& session) {
        Bench bench(&session);
        const DeviceImage all = compute::blank_table<std::uint8_t>(bench.device.arena().capacity());
        leave_on_device(bench.queue, all);
        EXPECT_NO_THROW(Adder{session});
      },
      {.memory_mb = 1});
}

TEST(Arena, KeepsBuffersForTheNextRunAndNoLonger) {
  on_each_device([](device::Session& session) {
    const std::size_t at_first = session.memory().current;
    compute::Device device(&session);
    support::ThreadPool pool(1);
    const auto held_after = [&](std::initializer_list<std::size_t> sizes) {
      {
        Queue queue(device, {pool});
        for (const std::size_t bytes : sizes) expect_round_trip(queue, bytes);
      }
      return session.memory().current - at_first;
    };
    EXPECT_EQ(held_after({100'000, 90'000, 100'000}), 100'000);
    EXPECT_EQ(held_after({80'000}), 100'000);
    EXPECT_EQ(held_after({10'000}), 10'000);
    EXPECT_EQ(held_after({}), 0);
  });
}

TEST(Arena, NeverGivesTheCallersPagesToAnotherImage) {
  on_each_device([](device::Session& session) {
    Bench bench(&session);
    // A CPU device works in pages of this size, without a copy.
    constexpr std::size_t bytes = 2 << 20;
    const auto pages = support::allocate_array<std::uint8_t>(bytes);
    std::fill_n(pages.get(), bytes, 7);
    bench.queue.send_ahead(compute::borrowed({pages.get(), {{bytes, 1, 1}}}));
    expect_round_trip(bench.queue, bytes);
    EXPECT_EQ(std::count(pages.get(), pages.get() + bytes, 7), bytes);
  });
}

TEST(Reduction, IsAMatrixProductOverMoreThanOnePanel) {
  constexpr std::size_t cells = 7;
  constexpr std::size_t rows = 2100;
  constexpr std::size_t terms = 5;
  on_each_device([&](device::Session& session) {
    Bench bench(&session);
    Random random(1);
    const std::vector<float> from = random.values<float>(cells * rows, -1, 1);
    const std::vector<float> basis = random.values<float>(cells * terms, -1, 1);
    const std::vector<float> totals = bench.queue.download<float>(
        compute::contract_cells(bench.queue, compute::image_of({{rows, 1, cells}}, from),
                                compute::image_of({{terms, 1, cells}}, basis), "totals"));
    ASSERT_EQ(totals.size(), rows * terms);
    for (std::size_t i = 0; i < totals.size(); ++i) {
      double sum = 0;
      for (std::size_t cell = 0; cell < cells; ++cell)
        sum += from[cell * rows + i / terms] * basis[cell * terms + i % terms];
      ASSERT_NEAR(totals[i], sum, 1e-5) << i;
    }
  });
}

}  // namespace
}  // namespace mixel::testing
