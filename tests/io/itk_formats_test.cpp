#include "io/itk_maker.hpp"
#include "io/nifti_maker.hpp"

namespace mixel::io::test {
namespace {

class ItkFormats : public InFolder {
 protected:
  const std::string voxels = NiftiFile().voxels;
  const std::string compressed = "CompressedData = True\n";
};

TEST_F(ItkFormats, ReadNrrd) {
  expect_clean(save("é 1.nrrd", nrrd_header("raw") + voxels));
  expect_clean(save("B.NRRD", nrrd_header("gzip") + gzipped(voxels)));
  expect_clean(
      save("c.nrrd", nrrd_header("raw", "", "int64") + bytes_of(pattern<std::int64_t>(clean_voxels))));
  save("d.raw", voxels);
  expect_clean(save("d.nhdr", nrrd_header("raw", "data file: d.raw\n")));
}

TEST_F(ItkFormats, ReadMetaImage) {
  expect_clean(save("é 1.mha", metaimage_header() + voxels));
  const std::string packed = zlib_compressed(voxels);
  const std::string size = "CompressedDataSize = " + std::to_string(packed.size()) + "\n";
  expect_clean(save("B.MHA", metaimage_header(compressed + size) + packed));
  save("c.zraw", packed);
  expect_clean(save("c.mhd", metaimage_header(compressed, "c.zraw")));
}

TEST_F(ItkFormats, RefuseMissingOrDamagedVoxels) {
  const auto cut = [](const std::string& bytes) { return bytes.substr(0, bytes.size() - 30); };
  const auto spoilt = [](std::string bytes) {
    bytes[bytes.size() - 40] ^= 4;
    return bytes;
  };
  const std::string packed = zlib_compressed(voxels);
  const std::string size = "CompressedDataSize = " + std::to_string(packed.size()) + "\n";
  save("short.zraw", cut(packed));
  save("spoilt.raw.gz", spoilt(gzipped(voxels)));
  const std::map<std::string, std::string> files{
      {"a.nrrd", nrrd_header("raw") + cut(voxels)},
      {"b.nrrd", nrrd_header("gzip") + cut(gzipped(voxels))},
      {"c.nrrd", nrrd_header("gzip") + spoilt(gzipped(voxels))},
      {"d.nhdr", nrrd_header("raw", "data file: none.raw\n")},
      {"d2.nhdr", nrrd_header("gz", "data file: spoilt.raw.gz\n")},
      {"e.mha", metaimage_header() + cut(voxels)},
      {"f.mha", metaimage_header(compressed + size) + cut(packed)},
      {"g.mha", metaimage_header(compressed + size) + spoilt(packed)},
      {"h.mhd", metaimage_header(compressed, "short.zraw")},
      {"i.mhd", metaimage_header("", "none.raw")},
      {"j.mha", "not a header"}};
  for (const auto& [name, bytes] : files)
    EXPECT_THAT(refusal(save(name, bytes)), HasSubstr("damaged")) << name;
}

TEST_F(ItkFormats, RefuseColourAndVastClaims) {
  EXPECT_THAT(
      refusal(save("a.mha", metaimage_header("ElementNumberOfChannels = 3\n") + voxels + voxels + voxels)),
      HasSubstr("3 values a voxel"));
  EXPECT_THAT(refusal(save("b.nrrd", nrrd_header("raw", "", "short", "2000 2000 2000"))), HasSubstr("limit"));
  EXPECT_THAT(refusal(save("c.nrrd", nrrd_header("raw", "", "short", "1000 1000 1000"))),
              HasSubstr("calls for"));
  EXPECT_THAT(refusal(save("d.nhdr", std::string(1000, '\0'))), HasSubstr("does not begin with an NRRD"));
}

TEST_F(ItkFormats, LeaveAGridUnorientedIfTheHeaderDoes) {
  EXPECT_EQ(read_volume(save("a.nrrd", nrrd_header("raw") + voxels)).view().grid.orientation, clean_affine);
  EXPECT_EQ(read_volume(save("a.mha", metaimage_header() + voxels)).view().grid.orientation, clean_affine);
  const std::map<std::string, std::string> headers{
      {"b.nrrd",
       "NRRD0004\ntype: short\ndimension: 3\nsizes: 7 6 5\nspacings: 1 1.5 2\nendian: little\n"
       "encoding: raw\n\n"},
      {"b.mha",
       "ObjectType = Image\nNDims = 3\nBinaryData = True\nElementSpacing = 1 1.5 2\nDimSize = 7 6 5\n"
       "ElementType = MET_SHORT\nElementDataFile = LOCAL\n"}};
  for (const auto& [name, header] : headers) {
    const Volume volume = read_volume(save(name, header + voxels));
    EXPECT_FALSE(volume.view().grid.orientation) << name;
    EXPECT_THAT(volume.view().grid.spacing_mm, ElementsAre(1, 1.5, 2));
    EXPECT_THAT(volume.warnings(), ElementsAre(HasSubstr("no orientation")));
  }
}

}  // namespace
}  // namespace mixel::io::test
