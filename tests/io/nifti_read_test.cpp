#include <cmath>
#include <limits>

#include "io/nifti_maker.hpp"

namespace mixel::io::test {
namespace {

class NiftiRead : public InFolder {
 protected:
  template <class T>
  void check_type(int datatype, ScalarType kept) {
    NiftiFile file;
    file.set_voxels(datatype, pattern<T>(clean_voxels));
    expect_clean(save("little.nii", file.bytes()));
    EXPECT_EQ(read_volume(folder / "little.nii").view().type, kept);
    file.make_big_endian();
    expect_clean(save("big.nii.gz", gzipped(file.bytes())));
  }
};

TEST_F(NiftiRead, TakesAnySpellingAndWhateverCompressionTheBytesShow) {
  const std::string bytes = NiftiFile().bytes();
  for (const char* name : {"a.nii", "b.nii.gz", "C.NII", "D.NII.GZ", "tête à tête/scan 1.v2.nii.gz"}) {
    expect_clean(save(name, bytes));
    expect_clean(save(name, gzipped(bytes)));
  }
  EXPECT_THAT(read_volume(folder / "a.nii").warnings(), IsEmpty());
}

TEST_F(NiftiRead, TakesManyGzipMembersANameAndPadding) {
  const std::string bytes = NiftiFile().bytes();
  std::string members;
  for (std::size_t at = 0; at < bytes.size(); at += 100) members += gzipped(bytes.substr(at, 100));
  expect_clean(save("members.nii.gz", members + gzipped("")));
  expect_clean(save("padded.nii.gz", gzipped(bytes) + std::string(512, '\0')));
  std::string named = gzipped(bytes);
  named[3] = 8;
  expect_clean(save("named.nii.gz", named.insert(10, "scan.nii", 9)));
}

TEST_F(NiftiRead, TakesALargeFileWhoseMembersStraddleTheBuffer) {
  NiftiFile file;
  file.h.dim[1] = file.h.dim[2] = file.h.dim[3] = 90;
  file.set_voxels(DT_UINT8, pattern<std::uint8_t>(90 * 90 * 90));
  const std::string bytes = file.bytes();
  std::string members;
  for (std::size_t at = 0; at < bytes.size(); at += 65280) members += gzipped(bytes.substr(at, 65280));
  EXPECT_TRUE(values_of(read_volume(save("a.nii.gz", members))) == pattern(90 * 90 * 90));
}

TEST_F(NiftiRead, TakesEitherHalfOfAPair) {
  NiftiFile file;
  file.make_pair();
  const std::vector<std::pair<std::string, std::string>> pairs{
      {"a.hdr", "a.img"}, {"b.hdr.gz", "b.img.gz"}, {"c.hdr", "c.img.gz"}, {"D.HDR", "D.IMG"}};
  for (const auto& [header, image] : pairs) {
    save(header, header.ends_with("gz") ? gzipped(file.header()) : file.header());
    save(image, image.ends_with("gz") ? gzipped(file.voxels) : file.voxels);
    expect_clean(folder / header);
    expect_clean(folder / image);
  }
  EXPECT_THAT(refusal(save("alone.hdr", file.header())), HasSubstr("'alone.img' is missing"));
  EXPECT_THAT(refusal(save("orphan.img", file.voxels)), HasSubstr("'orphan.hdr' is missing"));
}

TEST_F(NiftiRead, TakesAnalyzeWithSpmsOriginAndScale) {
  for (const bool big_endian : {false, true}) {
    NiftiFile file;
    file.make_pair();
    file.h.scl_slope = 2;
    if (big_endian) file.make_big_endian();
    // From byte 252 on, Analyze has an orientation code, SPM's origin and text.
    const std::string origin = big_endian ? std::string("\0\2\0\3\0\4", 6) : std::string("\2\0\3\0\4\0", 6);
    save("a.img", file.voxels);
    const Volume volume =
        read_volume(save("a.hdr", file.header().substr(0, 252) + '\0' + origin + std::string(89, 'x')));
    EXPECT_EQ(values_of(volume)[9], 2 * pattern(clean_voxels)[9]);
    EXPECT_EQ(volume.geometry().affine(), (Affine{{{-1, 0, 0, 1}, {0, 1.5, 0, -3}, {0, 0, 2, -6}}}));
    EXPECT_THAT(volume.warnings(), ElementsAre(HasSubstr("no orientation")));
    EXPECT_FALSE(volume.view().grid.orientation);
  }
}

TEST_F(NiftiRead, TakesEveryScalarTypeInEitherByteOrder) {
  check_type<std::uint8_t>(DT_UINT8, ScalarType::uint8);
  check_type<std::int8_t>(DT_INT8, ScalarType::int8);
  check_type<std::uint16_t>(DT_UINT16, ScalarType::uint16);
  check_type<std::int16_t>(DT_INT16, ScalarType::int16);
  check_type<std::uint32_t>(DT_UINT32, ScalarType::uint32);
  check_type<std::int32_t>(DT_INT32, ScalarType::int32);
  check_type<std::uint64_t>(DT_UINT64, ScalarType::float64);
  check_type<std::int64_t>(DT_INT64, ScalarType::float64);
  check_type<float>(DT_FLOAT32, ScalarType::float32);
  check_type<double>(DT_FLOAT64, ScalarType::float64);
}

TEST_F(NiftiRead, TakesNifti2) {
  NiftiFile<nifti_2_header> file;
  expect_clean(save("a.nii.gz", gzipped(file.bytes())));
  file.make_pair();
  file.make_big_endian();
  save("b.img", file.voxels);
  expect_clean(save("b.hdr", file.header()));
}

TEST_F(NiftiRead, SkipsExtensions) {
  NiftiFile file;
  file.extension = bytes_of<std::int32_t>({1, 20000, NIFTI_ECODE_COMMENT}) + std::string(19992, 'x');
  file.h.vox_offset = 20352;
  expect_clean(save("a.nii", file.bytes()));
  expect_clean(save("b.nii.gz", gzipped(file.bytes())));
}

TEST_F(NiftiRead, AppliesSlopeAndIntercept) {
  NiftiFile file;
  auto stored = pattern<std::int16_t>(clean_voxels);
  for (auto& value : stored) value = (value - 50) * 4;
  file.set_voxels(DT_INT16, stored);
  file.h.scl_slope = 0.25;
  file.h.scl_inter = 50;
  expect_clean(save("a.nii", file.bytes()));

  NiftiFile unset;
  unset.h.scl_slope = unset.h.scl_inter = NAN;
  expect_clean(save("b.nii", unset.bytes()));
}

TEST_F(NiftiRead, KeepsABackgroundOfZeroThroughARoundedScale) {
  NiftiFile file;
  auto stored = pattern<std::int16_t>(clean_voxels);
  stored[0] = -32767;
  stored[1] = -32766;
  file.set_voxels(DT_INT16, stored);
  file.h.scl_slope = 1234.5 / 65534;
  file.h.scl_inter = 1234.5 / 2;
  ASSERT_NE(-32767.0 * file.h.scl_slope + file.h.scl_inter, 0);
  const auto values = values_of(read_volume(save("a.nii", file.bytes())));
  EXPECT_EQ(values[0], 0);
  EXPECT_NEAR(values[1], file.h.scl_slope, 1e-4);
}

TEST_F(NiftiRead, PassesNanAndInfinityThrough) {
  NiftiFile file;
  auto stored = pattern<float>(clean_voxels);
  stored[0] = NAN;
  stored[1] = -INFINITY;
  file.set_voxels(DT_FLOAT32, stored);
  for (const float slope : {0.0F, 2.0F}) {
    file.h.scl_slope = slope;
    const auto values = values_of(read_volume(save("a.nii", file.bytes())));
    EXPECT_TRUE(std::isnan(values[0]));
    EXPECT_EQ(values[1], -INFINITY);
  }
}

TEST_F(NiftiRead, ConvertsMetresAndMicrons) {
  for (const auto& [units, per_mm] :
       {std::pair(NIFTI_UNITS_METER, 1e-3), std::pair(NIFTI_UNITS_MICRON, 1e3)}) {
    NiftiFile file;
    file.h.xyzt_units = units | NIFTI_UNITS_SEC;
    for (float* row : {file.h.srow_x, file.h.srow_y, file.h.srow_z}) {
      for (std::size_t i = 0; i < 4; ++i) row[i] *= per_mm;
    }
    for (std::size_t i = 1; i <= 3; ++i) file.h.pixdim[i] *= per_mm;
    expect_clean(save("a.nii", file.bytes()));
  }
  NiftiFile mislabelled;
  mislabelled.h.xyzt_units = NIFTI_UNITS_METER;
  EXPECT_THAT(read_volume(save("b.nii", mislabelled.bytes())).warnings(),
              ElementsAre(HasSubstr("implausible")));
}

TEST_F(NiftiRead, PrefersTheSformThenTheQform) {
  NiftiFile file;
  const Affine sheared{{{1, 0.03125, 0, 7}, {0, 1.5, 0, 8}, {0, 0.0625, 2, 9}}};
  file.set_sform(sheared);
  EXPECT_EQ(read_volume(save("a.nii", file.bytes())).geometry().affine(), sheared);
  file.h.sform_code = 0;
  expect_clean(save("b.nii", file.bytes()));
  file.h.sform_code = 1;
  file.set_sform({});
  expect_clean(save("c.nii", file.bytes()));
  EXPECT_THAT(read_volume(folder / "c.nii").warnings(), ElementsAre(HasSubstr("sform is damaged")));
}

TEST_F(NiftiRead, SaysWhichVoxelSizeItFollowsWhenTwoDisagree) {
  NiftiFile file;
  file.set_sform({{{2, 0, 0, 0}, {0, 2, 0, 0}, {0, 0, 2, 0}}});
  const Volume registered = read_volume(save("a.nii", file.bytes()));
  EXPECT_THAT(registered.geometry().grid().spacing_mm, ElementsAre(1, 1.5, 2));
  EXPECT_THAT(registered.warnings(), ElementsAre(HasSubstr("follow pixdim")));
  file.h.qform_code = 0;
  const Volume stale = read_volume(save("b.nii", file.bytes()));
  EXPECT_THAT(stale.geometry().grid().spacing_mm, ElementsAre(2, 2, 2));
  EXPECT_THAT(stale.warnings(), ElementsAre(HasSubstr("follow the sform")));
}

TEST_F(NiftiRead, TakesAFourthDimensionOfOneAndASingleSlice) {
  NiftiFile file;
  file.h.dim[0] = 5;
  expect_clean(save("a.nii", file.bytes()));
  file.h.dim[0] = 2;
  const Volume slice = read_volume(save("b.nii", file.bytes()));
  EXPECT_EQ(slice.geometry().grid().size, (Size{7, 6, 1}));
  EXPECT_EQ(values_of(slice), pattern(7 * 6));
}

TEST_F(NiftiRead, RefusesSeveralVolumesRgbAndComplex) {
  NiftiFile series;
  series.h.dim[0] = 4;
  series.h.dim[4] = 2;
  EXPECT_THAT(refusal(save("a.nii", series.bytes() + series.voxels)),
              HasSubstr("several volumes (2 of 7x6x5"));
  NiftiFile file;
  file.h.datatype = DT_RGB24;
  EXPECT_THAT(refusal(save("b.nii", file.bytes() + file.voxels)), HasSubstr("RGB"));
  file.set_voxels(DT_COMPLEX64, pattern(clean_voxels));
  EXPECT_THAT(refusal(save("c.nii", file.bytes())), HasSubstr("complex"));
}

TEST_F(NiftiRead, RefusesAFileCutAnywhere) {
  const std::string plain = NiftiFile().bytes();
  for (const std::string& bytes : {plain, gzipped(plain)}) {
    for (std::size_t size = 1; size < bytes.size(); ++size) {
      ASSERT_THAT(refusal(save("a.nii.gz", bytes.substr(0, size))), HasSubstr("cut short")) << size;
    }
  }
  EXPECT_THAT(refusal(save("b.nii.gz", gzipped(plain.substr(0, plain.size() - 1)))), HasSubstr("cut short"));
  EXPECT_THAT(refusal(save("c.nii.gz", "")), HasSubstr("empty"));
}

TEST_F(NiftiRead, NeverTakesWrongVoxelsFromADamagedGzipStream) {
  const std::string sound = gzipped(NiftiFile().bytes());
  std::size_t refused = 0;
  for (std::size_t at = 0; at < sound.size(); ++at) {
    std::string bytes = sound;
    bytes[at] ^= 1 << at % 8;
    if (refusal(save("a.nii.gz", bytes)) == "accepted") {
      expect_clean(folder / "a.nii.gz");
    } else {
      ++refused;
    }
  }
  EXPECT_GT(refused, sound.size() - 12);
}

TEST_F(NiftiRead, ReadsTheNamedFileAmongOthersOfItsStem) {
  NiftiFile other;
  other.set_voxels(DT_INT16, pattern<std::int16_t>(clean_voxels, 2));
  save("x.nii", other.bytes());
  expect_clean(save("x.nii.gz", gzipped(NiftiFile().bytes())));

  NiftiFile pair;
  pair.make_pair();
  save("x.hdr", pair.header());
  save("x.img", other.voxels);
  expect_clean(save("x.img.gz", gzipped(pair.voxels)));
  expect_clean(save("x.hdr.gz", gzipped(pair.header())));
  save("y.nii.gz", gzipped(other.bytes()));
  EXPECT_THAT(refusal(folder / "y.nii"), HasSubstr("No such file"));
}

TEST_F(NiftiRead, RefusesClaimsPastTheLimitOrTheFile) {
  NiftiFile<nifti_2_header> file;
  file.h.dim[1] = file.h.dim[2] = file.h.dim[3] = std::numeric_limits<std::int64_t>::max();
  EXPECT_THAT(refusal(save("a.nii", file.bytes())), HasSubstr("limit"));
  file.h.dim[1] = file.h.dim[2] = file.h.dim[3] = 1025;
  EXPECT_THAT(refusal(save("b.nii", file.bytes())), HasSubstr("limit"));
  // A whole head at 0.25 mm is within the limit, so it is the file's size that refuses these.
  file.h.dim[1] = file.h.dim[2] = file.h.dim[3] = 1024;
  EXPECT_THAT(refusal(save("c.nii", file.bytes())), HasSubstr("calls for 2147484192 bytes"));
  EXPECT_THAT(refusal(save("d.nii.gz", gzipped(file.bytes()))), HasSubstr("calls for 2147484192 bytes"));
}

TEST_F(NiftiRead, NamesThePathAndTheCause) {
  EXPECT_THAT(refusal(save("page.nii.gz", std::string(600, '<'))),
              AllOf(HasSubstr("page.nii.gz"), HasSubstr("NIfTI header")));
  EXPECT_THAT(refusal(save("scan.mnc", "x")), HasSubstr("format is unknown"));
}

TEST_F(NiftiRead, StopsWhenCancelled) {
  const ReadOptions options;
  options.cancel.cancel();
  EXPECT_THROW(read_volume(save("a.nii", NiftiFile().bytes()), options), Cancelled);
}

TEST(VolumeNames, LoseTheirSuffix) {
  for (const char* suffix : {".nii", ".NII.gz", ".hdr", ".img.gz", ".nrrd", ".nhdr", ".mha", ".MHD"}) {
    EXPECT_EQ(strip_volume_suffix(std::string("a.b/t1.v2") + suffix), fs::path("a.b/t1.v2"));
  }
  for (const char* name : {"t1", "t1.gz", "t1.tar.gz", "t1.nii.json", "a.nii/b", ""}) {
    EXPECT_FALSE(strip_volume_suffix(name)) << name;
  }
}

TEST_F(NiftiRead, BeginsTheVoxelsNoEarlierThanTheStandardAllows) {
  for (const int offset : {0, 100, 348, 351}) {
    NiftiFile first;
    first.h.vox_offset = offset;
    expect_clean(save("a.nii", first.bytes()));
    NiftiFile<nifti_2_header> second;
    second.h.vox_offset = offset + 192;
    expect_clean(save("b.nii", second.bytes()));
  }
}

TEST_F(NiftiRead, OrientsTheGridOnlyIfTheFileDoes) {
  NiftiFile file;
  EXPECT_EQ(read_volume(save("a.nii", file.bytes())).view().grid.orientation, clean_affine);
  file.h.sform_code = 0;
  EXPECT_EQ(read_volume(save("b.nii", file.bytes())).view().grid.orientation, clean_affine);
  file.h.qform_code = 0;
  EXPECT_FALSE(read_volume(save("c.nii", file.bytes())).view().grid.orientation);

  EXPECT_EQ(Geometry(Grid{clean_size, {1, 1.5, 2}, clean_affine}).affine(), clean_affine);
  EXPECT_EQ(Geometry(clean_size, clean_affine).grid().orientation, clean_affine);
  EXPECT_FALSE(Geometry(Grid{clean_size}).grid().orientation);
  EXPECT_THROW(Geometry(Grid{clean_size, {1, 1, 1}, Affine{}}), InputError);
}

TEST_F(NiftiRead, NamesTheKindOfFault) {
  EXPECT_EQ(refusal_code(folder / "absent.nii"), "cannot_read");
  EXPECT_EQ(refusal_code(save("a.nii", NiftiFile().header())), "damaged_file");
  EXPECT_EQ(refusal_code(save("a.txt", "text")), "unknown_format");
}

}  // namespace
}  // namespace mixel::io::test
