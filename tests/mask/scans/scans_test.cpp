#include <gmock/gmock.h>

#include <algorithm>
#include <filesystem>
#include <string>

#include "mask/overlap.hpp"
#include "mixel/brain_mask.hpp"
#include "mixel/io.hpp"
#include "ops/kernels.hpp"
#include "ops/mask.hpp"
#include "ops/parts.hpp"
#include "support/thread_pool.hpp"

namespace mixel::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::IsEmpty;

class Scans : public ::testing::Test {
 protected:
  void SetUp() override {
    if (!std::filesystem::is_directory(MIXEL_SCANS)) GTEST_SKIP() << "no test data at " << MIXEL_SCANS;
  }

  static io::Volume read(const std::string& name) {
    return io::read_volume(std::filesystem::path(MIXEL_SCANS) / (name + ".nii.gz"));
  }

  static Mask without_holes(const ImageView& mask) {
    support::ThreadPool pool(1);
    compute::Device host(nullptr);
    Queue queue(host, {pool});
    model::BitMask whole =
        ops::download(queue, ops::mask_of(queue, ops::scan_of(mask), ops::Test::other_than(0)));
    ops::fill_holes(whole);
    return whole.voxels();
  }

  static void expect_dice(const std::string& folder, double least, const std::string& image = "t1") {
    SCOPED_TRACE(folder);
    const BrainMask mask = choose_mask(read(folder + '/' + image).view());
    ASSERT_TRUE(mask.extracted);
    EXPECT_THAT(mask.warnings, IsEmpty());
    EXPECT_GE(dice(mask.voxels, without_holes(read(folder + "/mask").view())), least);
  }
};

TEST_F(Scans, SimulatedHeadsMatchTheirMasks) {
  for (const char* folder : {"sim/s04_n3_b30", "sim/s20_n7_b50"}) expect_dice(folder, 0.975);
  for (const char* folder : {"brainweb/2mm_mritc", "brainweb/3mm_pn3_rf20"}) expect_dice(folder, 0.963);
}

TEST_F(Scans, ARealHeadMatchesItsTighterMask) { expect_dice("heads/philips_mprage", 0.975); }

TEST_F(Scans, RealHeadsGiveBrainsOfAdultSize) {
  for (const char* name : {"heads/openneuro_uts01/t1", "dicom/expected/siemens_enhanced_t1"}) {
    const io::Volume head = read(name);
    const BrainMask mask = choose_mask(head.view());
    const double ml = static_cast<double>(std::ranges::count(mask.voxels, 1)) * head.view().grid.voxel_ml();
    EXPECT_THAT(ml, ::testing::AllOf(::testing::Gt(1200), ::testing::Lt(1700))) << name;
    EXPECT_THAT(mask.warnings, IsEmpty()) << name;
  }
}

TEST_F(Scans, APartOfAHeadAndABottleRaiseWarnings) {
  EXPECT_THAT(choose_mask(read("dicom/expected/siemens_classic_2d_t1_hfdl").view()).warnings,
              ::testing::Contains(HasSubstr("field of view")));
  EXPECT_THAT(choose_mask(read("dicom/expected/siemens_jpeg_lossless_t1_fragmented").view()).warnings,
              ::testing::ElementsAre(HasSubstr("neither a head")));
}

TEST_F(Scans, T2HeadsMatchTheirMasks) {
  for (const char* folder : {"sim/s04_n3_b30", "sim/s20_n7_b50"}) expect_dice(folder, 0.975, "t2");
}

TEST_F(Scans, StrippedBrainsAreNoHeads) {
  for (const char* name : {"brainweb/pn0_rf0/t1", "brainweb/pn0_rf0/t2", "brainweb/pn9_rf20/t1"})
    EXPECT_FALSE(is_whole_head(read(name).view())) << name;
}

}  // namespace
}  // namespace mixel::testing
