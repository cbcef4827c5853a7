#include <gmock/gmock.h>

#include <random>

#include "mixel/io.hpp"

namespace mixel::io {
namespace {

class LoadingASubject : public testing::Test {
 protected:
  ~LoadingASubject() override { std::filesystem::remove_all(folder_); }

  /// A row of the values 1 to 4 along x.
  std::filesystem::path row(const std::string& name, double first_mm, double step_mm) const {
    const Geometry geometry({4, 1, 1}, {{{step_mm, 0, 0, first_mm}, {0, 1, 0, 0}, {0, 0, 1, 0}}});
    const std::array<float, 4> voxels{1, 2, 3, 4};
    OutputSet files({folder_ / name});
    files.write_volume(folder_ / name, ImageView(voxels.data(), geometry.grid()), geometry);
    files.commit();
    return folder_ / name;
  }

  std::filesystem::path folder_ =
      std::filesystem::temp_directory_path() / ("mixel-subject-" + std::to_string(std::random_device()()));
};

TEST_F(LoadingASubject, ReordersTheSameGridAndLeavesAnotherAsItIs) {
  SubjectFiles files{.images = {row("t1.nii", 0, 1), row("flipped.nii", 3, -1)},
                     .lesions = row("moved.nii", 2, 1)};
  const Subject subject = load_subject(files);
  const Input input = subject.input();
  EXPECT_EQ(input.channels.at(1).grid.orientation, input.channels[0].grid.orientation);
  EXPECT_EQ(*static_cast<const float*>(input.channels[1].data), 4);
  EXPECT_EQ(input.lesions.value_or(ImageView()).grid.orientation,
            read_volume(files.lesions).geometry().affine());
  EXPECT_EQ(subject.record.lesions, "moved.nii");

  files.on_one_grid = true;
  EXPECT_THAT([&] { load_subject(files); },
              testing::ThrowsMessage<InputError>(testing::HasSubstr("moved.nii")));
}

}  // namespace
}  // namespace mixel::io
