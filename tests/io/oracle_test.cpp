// Compares with other programs: nibabel, and dcm2niix's conversions. The real files are in ../shared/data.

#include <algorithm>
#include <cmath>
#include <numeric>

#include "io/nifti_maker.hpp"
#include "support/platform.hpp"

namespace mixel::io::test {
namespace {

fs::path shared_data() { return fs::path(MIXEL_SOURCE_DIR) / "../shared/data"; }

class Nibabel {
 public:
  explicit Nibabel(const fs::path& folder)
      : process_(fs::path(MIXEL_SOURCE_DIR) / "tests/io/nibabel_oracle.py", folder.c_str()) {}

  static bool installed() { return fs::exists("/usr/lib/python3/dist-packages/nibabel"); }

  /// Returns the number of files.
  std::size_t expect_agreement() {
    std::size_t files = 0;
    for (auto path = next<std::string>(); !path.empty(); path = next<std::string>(), ++files) {
      SCOPED_TRACE(path);
      const auto verdict = next<std::string>();
      if (verdict == "accepted") {
        expect_equal(read_volume(path));
      } else {
        EXPECT_THAT(refusal(path), HasSubstr(verdict));
      }
    }
    return files;
  }

 private:
  template <class Array = std::vector<double>>
  Array next() {
    std::uint64_t bytes = 0;
    EXPECT_TRUE(process_.read(&bytes, sizeof bytes)) << "nibabel failed";
    Array array(bytes / sizeof(typename Array::value_type), 0);
    EXPECT_TRUE(process_.read(array.data(), bytes));
    return array;
  }

  void expect_equal(const Volume& volume) {
    EXPECT_TRUE(std::ranges::equal(next(), volume.geometry().grid().size));
    const auto affine = next();
    for (std::size_t i = 0; i < 12; ++i)
      EXPECT_NEAR(volume.geometry().affine()[i / 4][i % 4], affine.at(i), 1e-4);
    const auto theirs = next();
    const auto ours = values_of(volume);
    EXPECT_TRUE(std::equal(theirs.data(), theirs.data() + theirs.size(), ours.data(),
                           ours.data() + ours.size(), [](double a, double b) {
                             return a == b || std::abs(a - b) <= 1e-7 * std::abs(a) ||
                                    (std::isnan(a) && std::isnan(b));
                           }));
  }

  support::ChildProcess process_;
};

using Oracles = InFolder;

TEST_F(Oracles, NibabelAgreesOnOtherLibrariesTestFiles) {
  if (!exists(shared_data() / "nifti")) GTEST_SKIP() << "../shared/data/nifti is not there";
  if (!Nibabel::installed()) GTEST_SKIP() << "python3-nibabel is not installed";
  const auto files = std::ranges::count_if(fs::recursive_directory_iterator(shared_data() / "nifti"),
                                           [](const auto& entry) { return entry.is_regular_file(); });
  EXPECT_EQ(Nibabel(shared_data() / "nifti").expect_agreement(), files);
}

TEST_F(Oracles, NibabelReadsEveryOutputFormat) {
  if (!Nibabel::installed()) GTEST_SKIP() << "python3-nibabel is not installed";
  const Geometry geometry({60, 50, 40}, {{{0, 0.6, -1.6, 10}, {-1.5, 0, 0, 20}, {0, -0.8, -1.2, 30}}});
  const auto voxels = pattern<float>(geometry.grid().voxels());
  for (const bool nifti2 : {false, true}) {
    for (const char* name : {"a.nii", "b.nii.gz", "c.hdr", "d.hdr.gz"}) {
      OutputOptions options;
      options.nifti2 = nifti2;
      const fs::path file = folder / (nifti2 ? "2" : "1") / name;
      OutputSet set({file}, options);
      set.write_volume(file, ImageView(voxels.data(), geometry.grid()), geometry);
      set.commit();
    }
  }
  EXPECT_EQ(Nibabel(folder).expect_agreement(), 12U);
}

TEST_F(Oracles, NibabelAgreesOnAnObliqueMgz) {
  if (!Nibabel::installed()) GTEST_SKIP() << "python3-nibabel is not installed";
  NiftiFile file;
  file.set_sform({{{0, 0.6, -1.6, 10}, {-1.5, 0, 0, 20}, {0, -0.8, -1.2, 30}}});
  save("a.to-mgz.nii", file.bytes());
  EXPECT_EQ(Nibabel(folder).expect_agreement(), 2U);
}

void expect_same_up_to_scale(const Volume& ours, const Volume& theirs) {
  // The corners must meet far more closely than conform() demands.
  const Affine& a = ours.geometry().affine();
  const Affine& b = theirs.geometry().affine();
  const auto corner = [](const Affine& affine, const Size& size, unsigned which, std::size_t row) {
    double world = affine[row][3];
    for (std::size_t axis = 0; axis < 3; ++axis)
      world += (which >> axis & 1U) * (size[axis] - 1) * affine[row][axis];
    return world;
  };
  for (unsigned i = 0; i < 8; ++i) {
    double nearest = INFINITY;
    for (unsigned j = 0; j < 8; ++j) {
      const auto gap = [&](std::size_t row) {
        return corner(a, ours.view().grid.size, i, row) - corner(b, theirs.view().grid.size, j, row);
      };
      nearest = std::min(nearest, std::hypot(gap(0), gap(1), gap(2)));
    }
    EXPECT_LT(nearest, 0.02) << "mm";
  }
  const auto x = values_of(conform(ours, theirs.geometry(), "the series"));
  const auto y = values_of(theirs);
  const double scale = std::accumulate(y.data(), y.data() + y.size(), 0.0) /
                       std::accumulate(x.data(), x.data() + x.size(), 0.0);
  EXPECT_TRUE(std::equal(x.data(), x.data() + x.size(), y.data(),
                         [&](double p, double q) { return std::abs(p * scale - q) <= 1e-6 * std::abs(q); }));
}

TEST_F(Oracles, Dcm2niixAgreesOnRealSeries) {
  const fs::path dicom = shared_data() / "dicom";
  if (!exists(dicom)) GTEST_SKIP() << "../shared/data/dicom is not there";
  std::size_t compared = 0;
  for (const auto& series : fs::directory_iterator(dicom)) {
    const std::string name = series.path().filename().string();
    if (name == "expected") continue;
    SCOPED_TRACE(name);
    const fs::path expected = name == "philips_classic_mprage"
                                  ? shared_data() / "heads/philips_mprage/t1.nii.gz"
                                  : dicom / "expected" / (name + ".nii.gz");
    expect_same_up_to_scale(read_volume(series), read_volume(expected));
    ++compared;
  }
  EXPECT_GT(compared, 0U);
  EXPECT_EQ(list_series(dicom).size(), compared);
}

}  // namespace
}  // namespace mixel::io::test
