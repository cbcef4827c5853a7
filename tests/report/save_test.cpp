#include "mixel/save.hpp"

#include <gmock/gmock.h>

#include "fixtures.hpp"

namespace mixel::report {
namespace {

class Saving : public testing::Test {
 protected:
  Saving() { job_.save.prefix = folder_ / "sub-01"; }
  ~Saving() override { std::filesystem::remove_all(folder_); }

  void write() { io::ResultWriter(job_.save, job_.options).write(job_.input, job_.geometry, job_.result); }

  std::filesystem::path folder_ =
      std::filesystem::temp_directory_path() / ("mixel-save-" + std::to_string(std::random_device()()));
  RandomRun job_{{{8, 8, 8}}, 3};
};

TEST(ResultFiles, FollowTheClassesContrastAndChannels) {
  const io::SaveOptions save{.prefix = "s", .report = false, .bias = true, .posteriors = true};
  EXPECT_THAT(
      io::result_files(save, {.classes = 2, .contrast = Contrast::flair}, 2),
      testing::UnorderedElementsAre("s_dseg.nii.gz", "s_dseg.tsv", "s_stats.json", "s_label-1_probseg.nii.gz",
                                    "s_label-2_probseg.nii.gz", "s_label-1_desc-posterior_probseg.nii.gz",
                                    "s_label-2_desc-posterior_probseg.nii.gz",
                                    "s_desc-biasfield_FLAIR.nii.gz", "s_desc-biasfield_ch2.nii.gz"));
}

TEST(ResultFiles, RefuseAPrefixThatIsOnlyAFolder) {
  for (const char* prefix : {"", "out/", ".", "out/.."})
    EXPECT_THROW(io::result_files({.prefix = prefix}, {}), InputError);
}

TEST_F(Saving, WritesTheListedFilesAndNoOthers) {
  job_.save.mask = true;
  job_.save.trace = folder_ / "trace.json";
  write();
  const std::vector<std::filesystem::path> found(std::filesystem::directory_iterator(folder_), {});
  EXPECT_THAT(found, testing::UnorderedElementsAreArray(io::result_files(job_.save, job_.options)));
}

TEST_F(Saving, RefusesAResultThatLacksAMap) {
  job_.save.corrected = true;
  EXPECT_THROW(write(), InputError);
  EXPECT_FALSE(exists(folder_));
}

TEST_F(Saving, RefusesAnotherGeometry) {
  job_.geometry = io::Geometry(Grid{{8, 8, 9}});
  EXPECT_THROW(write(), InputError);
}

TEST_F(Saving, LeavesNothingWhenCancelledMidway) {
  job_.result.fractions[2] = {512, [&](std::size_t, std::size_t count, float* out) {
                                std::fill_n(out, count, 0);
                                job_.save.output.cancel.cancel();
                              }};
  EXPECT_THROW(write(), Cancelled);
  EXPECT_FALSE(exists(folder_));
}

}  // namespace
}  // namespace mixel::report
