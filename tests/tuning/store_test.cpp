#include <gtest/gtest.h>

#include <fstream>
#include <random>

#include "api/engine_impl.hpp"
#include "compute/tuning_store.hpp"
#include "device/fixtures.hpp"

namespace mixel::compute {
namespace {

class StoredTuning : public ::testing::Test {
 protected:
  StoredTuning() { std::filesystem::create_directories(store.file().parent_path()); }
  ~StoredTuning() override { std::filesystem::remove_all(folder); }

  const std::filesystem::path folder =
      std::filesystem::temp_directory_path() / ("mixel-tuning-" + std::to_string(std::random_device()()));
  const DeviceInfo card{.name = "Card \"X\"",
                        .driver = "1.0",
                        .platform = "Some OpenCL",
                        .max_group_size = 256,
                        .local_memory_bytes = 32 << 10};
  const TuningStore store{folder, card};
  const KernelVariant variant{2, 16, KernelVariant::NeighbourReads::tile};
};

TEST_F(StoredTuning, TheNetworksVariantIsKeptBesideTheModels) {
  const ConvolutionVariant convolution{8, 5, 64};
  ASSERT_TRUE(store.store(variant));
  EXPECT_FALSE(store.load_convolution());
  ASSERT_TRUE(store.store_convolution(convolution));
  EXPECT_EQ(store.load_convolution(), convolution);
  EXPECT_EQ(store.load(), variant);
}

TEST_F(StoredTuning, Format1KeepsOpening) {
  std::filesystem::copy_file(MIXEL_TUNING_TESTS_FOLDER "/tuning_format_1.json", store.file());
  EXPECT_EQ(store.load(), variant);
}

TEST_F(StoredTuning, BelongsToOneDeviceAndDriverWithinItsLimits) {
  ASSERT_TRUE(store.store(variant));
  EXPECT_EQ(TuningStore(folder, card).load(), variant);
  std::vector<DeviceInfo> others(3, card);
  others[0].name = "Card Y";
  others[1].driver = "2.0";
  others[2].max_group_size = 64;
  for (const DeviceInfo& other : others) EXPECT_EQ(TuningStore(folder, other).load(), std::nullopt);
}

TEST_F(StoredTuning, DamageIsIgnoredAndReplaced) {
  for (const char* damage : {"", "\xff\xfe", R"({"format": 2})"}) {
    std::ofstream(store.file()) << damage;
    EXPECT_EQ(store.load(), std::nullopt);
  }
  ASSERT_TRUE(store.store(variant));
  EXPECT_EQ(store.load(), variant);
  const auto size = std::filesystem::file_size(store.file());
  std::filesystem::resize_file(store.file(), 2 << 20);
  EXPECT_EQ(store.load(), std::nullopt);
  std::filesystem::resize_file(store.file(), size - 4);
  EXPECT_EQ(store.load(), std::nullopt);
}

TEST_F(StoredTuning, AnUnwritableCacheKeepsNothing) {
  std::ofstream(folder / "file") << "in the way";
  std::filesystem::create_directory(store.file());
  for (const auto& cache : {folder, folder / "file", std::filesystem::path()}) {
    EXPECT_FALSE(TuningStore(cache, card).store(variant)) << cache;
    EXPECT_EQ(TuningStore(cache, card).load(), std::nullopt) << cache;
  }
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(store.file().parent_path()), {}), 1);
}

TEST_F(StoredTuning, ANewEngineUsesItUnlessItIsDamaged) {
  const device::ScopedVariable cache("MIXEL_CACHE_DIR", folder.string());
  const auto built = [] {
    return Engine::Impl(std::make_unique<device::Session>(), {}).prepare({}, 1, false);
  };
  const DeviceInfo device = device::Session().info();
  KernelVariant tuned = default_variant(device);
  tuned.neighbour_reads = KernelVariant::NeighbourReads::tile;
  const TuningStore own(folder, device);
  ASSERT_TRUE(own.store(tuned));
  EXPECT_EQ(built(), tuned);
  std::filesystem::resize_file(own.file(), 20);
  EXPECT_EQ(built(), default_variant(device));
}

}  // namespace
}  // namespace mixel::compute
