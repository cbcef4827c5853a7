#include "io/nifti_maker.hpp"

namespace mixel::io::test {
namespace {

template <class T>
std::string big_endian(std::vector<T> values) {
  if (sizeof(T) > 1) nifti_swap_Nbytes(values.size(), sizeof(T), values.data());
  return bytes_of(values);
}

/// The clean volume, for a test to alter.
struct MghFile {
  std::int32_t version = 1;
  std::int32_t frames = 1;
  std::int32_t type = 4;
  std::int16_t placed = 1;
  std::vector<float> directions{1, 0, 0, 0, 1, 0, 0, 0, 1};
  std::string voxels = big_endian(pattern<std::int16_t>(clean_voxels));

  std::string bytes() const {
    std::string header = big_endian<std::int32_t>({version, 7, 6, 5, frames, type, 0}) +
                         big_endian<std::int16_t>({placed}) + big_endian<float>({1, 1.5, 2}) +
                         big_endian(directions) + big_endian<float>({0.5, 0.5, 0});
    header.resize(284);
    return header + voxels + big_endian<float>({2300, 0.16, 2.9, 900, 256});
  }
};

using MghRead = InFolder;

TEST_F(MghRead, ReadsEachNameAndType) {
  expect_clean(save("a.mgh", MghFile().bytes()));
  expect_clean(save(
      "b.mgz", gzipped(MghFile{.type = 0, .voxels = bytes_of(pattern<std::uint8_t>(clean_voxels))}.bytes())));
  expect_clean(
      save("C.MGZ",
           gzipped(MghFile{.type = 1, .voxels = big_endian(pattern<std::int32_t>(clean_voxels))}.bytes())));
  expect_clean(save("d.mgh.gz",
                    gzipped(MghFile{.type = 3, .voxels = big_endian(pattern<float>(clean_voxels))}.bytes())));
  EXPECT_EQ(read_volume(folder / "b.mgz").view().grid.orientation, clean_affine);
  EXPECT_EQ(strip_volume_suffix("mri/orig.mgz"), "mri/orig");
}

TEST_F(MghRead, ReadsAFileWithAnIntent) {
  for (const std::int32_t version : {0x101, 0x201, 0xFFFF01})
    expect_clean(save("a.mgz", gzipped(MghFile{.version = version}.bytes())));
  EXPECT_EQ(refusal_code(save("b.mgh", MghFile{.version = 0x102}.bytes())), "damaged_file");
}

TEST_F(MghRead, WarnsOfAFileWithoutGeometry) {
  const Volume volume = read_volume(save("a.mgh", MghFile{.placed = 0}.bytes()));
  EXPECT_FALSE(volume.view().grid.orientation);
  EXPECT_THAT(volume.warnings(), ElementsAre(HasSubstr("no orientation"), HasSubstr("lacks a voxel size")));
}

TEST_F(MghRead, RefusesWhatItCannotUse) {
  EXPECT_EQ(refusal_code(save("a.mgh", MghFile{.frames = 2}.bytes())), "several_volumes");
  EXPECT_EQ(refusal_code(save("b.mgh", MghFile{.type = 5}.bytes())), "unsupported_voxels");
  EXPECT_EQ(refusal_code(save("c.mgh", MghFile{.directions = std::vector<float>(9)}.bytes())),
            "bad_geometry");
  EXPECT_EQ(refusal_code(save("d.mgh", NiftiFile().bytes())), "damaged_file");
  const std::string whole = gzipped(MghFile().bytes());
  for (std::size_t length = 0; length < whole.size(); length += 7) {
    EXPECT_EQ(refusal_code(save("e.mgz", whole.substr(0, length))), "damaged_file") << length;
  }
}

}  // namespace
}  // namespace mixel::io::test
