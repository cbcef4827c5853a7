// Seeded damage to headers. Whatever comes of it must be a sound volume or an InputError, within caps on
// memory and CPU time. These matter most in a build with MIXEL_SANITIZE=address,undefined.

#include <sys/resource.h>

#include <cmath>
#include <random>

#include "io/dicom_maker.hpp"
#include "io/itk_maker.hpp"
#include "io/nifti_maker.hpp"

namespace mixel::io::test {
namespace {

struct Usage {
  double cpu_seconds = 0;
  long peak_mib = 0;
};

Usage usage_so_far() {
  Usage total;
  for (const int who : {RUSAGE_SELF, RUSAGE_CHILDREN}) {
    rusage usage{};
    getrusage(who, &usage);
    total.cpu_seconds += usage.ru_utime.tv_sec + usage.ru_stime.tv_sec;
    total.peak_mib = std::max(total.peak_mib, usage.ru_maxrss / 1024);
  }
  return total;
}

class DamagedHeaders : public InFolder {
 protected:
  void TearDown() override {
    EXPECT_GT(refused_, 0) << "the damage never mattered";
    EXPECT_GT(accepted_, 0) << "the damage never got past the first check";
    // Not measures of speed: they catch a parser that believes a damaged length. The memory has room for
    // ASan's.
    EXPECT_LT(usage_so_far().cpu_seconds - before_.cpu_seconds, 60);
    EXPECT_LT(usage_so_far().peak_mib, before_.peak_mib + 512);
  }

  /// Overwrites up to three places in [begin, end) with noise, or with values at the edge of some type.
  std::string damaged(std::string bytes, std::size_t begin, std::size_t end) {
    static const std::vector<std::string> edges{std::string(8, '\0'),
                                                std::string(8, '\xff'),
                                                "\xff\x7f",
                                                "\xff\xff\xff\x7f",
                                                std::string("\0\x80", 2),
                                                std::string("\0\4", 2),
                                                bytes_of<float>({INFINITY}),
                                                bytes_of<float>({1e-40F}),
                                                bytes_of<float>({3e38F}),
                                                bytes_of<double>({1e300}),
                                                bytes_of<double>({-1e-300}),
                                                "99999",
                                                "-1"};
    for (std::size_t places = 1 + random_() % 3; places > 0; --places) {
      const bool noise = random_() % 2 == 0;
      const std::string patch =
          noise ? std::string(1, static_cast<char>(random_())) : edges[random_() % edges.size()];
      const std::size_t at = (begin + random_() % (end - begin)) & ~std::size_t{noise ? 0U : 1U};
      bytes.replace(at, patch.size(), patch);
    }
    return bytes;
  }

  /// What loads must also survive all that is done with a volume.
  void try_reading(const fs::path& path) {
    Volume volume;
    try {
      volume = read_volume(path);
    } catch (const InputError&) {
      ++refused_;
      return;
    }
    ++accepted_;
    const Geometry& geometry = volume.geometry();
    for (const double spacing : geometry.grid().spacing_mm)
      ASSERT_TRUE(spacing > 0 && std::isfinite(spacing));
    ASSERT_EQ(values_of(conform(volume, geometry, geometry.describe())).size(), geometry.grid().voxels());
    OutputSet set({folder / "out.nii"});
    set.write_volume(folder / "out.nii", volume.view(), geometry);
  }

  template <class Header>
  void damage_nifti() {
    for (int round = 0; round < 1500; ++round) {
      SCOPED_TRACE(round);
      NiftiFile<Header> file;
      if (round % 3 == 1) file.h.sform_code = 0;
      if (round % 5 == 0) file.make_pair();
      if (round % 10 == 0) file.h.magic[0] = 0;  // Analyze.
      if (round % 7 == 0) file.make_big_endian();
      const std::string bytes = damaged(file.bytes(), 0, sizeof file.h);
      if (round % 5 == 0) save("a.img", file.voxels);
      try_reading(save(round % 5 == 0 ? "a.hdr" : "a.nii", round % 4 == 0 ? gzipped(bytes) : bytes));
    }
  }

 private:
  std::mt19937 random_{2024};
  Usage before_ = usage_so_far();
  int accepted_ = 0;
  int refused_ = 0;
};

TEST_F(DamagedHeaders, Nifti1) { damage_nifti<nifti_1_header>(); }

TEST_F(DamagedHeaders, Nifti2) { damage_nifti<nifti_2_header>(); }

TEST_F(DamagedHeaders, Dicom) {
  save("series/0", classic_slice(0).file());
  save("series/2", classic_slice(2).file());
  transcode(save("jpeg", classic_slice(1).file()), "1.2.840.10008.1.2.4.70", 400);
  const std::array sound{classic_slice(1).file(), load(folder / "jpeg"), enhanced_file({1})};
  for (int round = 0; round < 45; ++round) {
    SCOPED_TRACE(round);
    const std::string& bytes = sound[round % sound.size()];
    save("series/1", damaged(bytes, 128, bytes.find("\xe0\x7f\x10") + 80));
    try_reading(folder / "series");
  }
}

TEST_F(DamagedHeaders, NrrdAndMetaImage) {
  for (int round = 0; round < 40; ++round) {
    SCOPED_TRACE(round);
    const std::string header = round % 2 == 0 ? nrrd_header("raw") : metaimage_header();
    try_reading(
        save(round % 2 == 0 ? "a.nrrd" : "a.mha", damaged(header + NiftiFile().voxels, 0, header.size())));
  }
}

}  // namespace
}  // namespace mixel::io::test
