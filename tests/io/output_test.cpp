#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <future>
#include <mutex>
#include <set>
#include <thread>

#include "io/nifti_maker.hpp"

namespace mixel::io::test {
namespace {

using testing::Key;
using testing::ThrowsMessage;

/// Several of the compressor's parts, with empty ones at both ends as in a brain.
const Grid wide{{81, 80, 79}, {1, 1.5, 2}};

std::vector<float> brain_like(std::uint32_t seed = 1) {
  auto values = pattern<float>(wide.voxels(), seed);
  std::fill_n(values.begin(), 140000, 0);
  std::fill_n(values.rbegin(), 140000, 0);
  return values;
}

VoxelMap map_of(const std::vector<float>& values) {
  return {values.size(), [&values](std::size_t first, std::size_t count, float* out) {
            std::copy_n(&values.at(first), count, out);
          }};
}

OutputOptions overwriting() {
  OutputOptions options;
  options.overwrite = true;
  return options;
}

/// Makes writes past a size fail, as they do on a full disk.
class FileSizeLimit {
 public:
  explicit FileSizeLimit(rlim_t bytes) : handler_(std::signal(SIGXFSZ, SIG_IGN)) {
    getrlimit(RLIMIT_FSIZE, &before_);
    const rlimit limit{bytes, before_.rlim_max};
    setrlimit(RLIMIT_FSIZE, &limit);
  }
  ~FileSizeLimit() {
    setrlimit(RLIMIT_FSIZE, &before_);
    std::signal(SIGXFSZ, handler_);
  }

 private:
  void (*handler_)(int);
  rlimit before_{};
};

class Outputs : public InFolder {
 protected:
  template <class Voxels>
  fs::path write(const fs::path& name, const Voxels& voxels, const Geometry& geometry,
                 const OutputOptions& options = overwriting()) const {
    OutputSet set({folder / name}, options);
    set.write_volume(folder / name, voxels, geometry);
    set.commit();
    return folder / name;
  }

  std::string copy_of(const std::string& bytes, const OutputOptions& options = overwriting()) const {
    const Volume volume = read_volume(save("in.nii", bytes));
    return load(write("out.nii", volume.view(), volume.geometry(), options));
  }
};

TEST_F(Outputs, ComeInEightFormatsThatTheReferenceLibraryReads) {
  const Volume volume = read_volume(save("in.nii", NiftiFile().bytes()));
  for (const bool nifti2 : {false, true}) {
    for (const char* name : {"a.nii", "b.nii.gz", "c.hdr", "d.img.gz"}) {
      SCOPED_TRACE(name);
      OutputOptions options = overwriting();
      options.nifti2 = nifti2;
      const fs::path file = write(name, volume.view(), volume.geometry(), options);
      expect_clean(file);
      int version = 0;
      std::free(nifti_read_header(file.c_str(), &version, 1));
      EXPECT_EQ(version, nifti2 ? 2 : 1);
      const std::unique_ptr<nifti_image, void (*)(nifti_image*)> image(nifti_image_read(file.c_str(), 1),
                                                                       nifti_image_free);
      ASSERT_TRUE(image);
      EXPECT_EQ(std::string(static_cast<const char*>(image->data), image->nvox * image->nbyper),
                NiftiFile().voxels);
      EXPECT_EQ(image->sto_xyz.m[1][3], -4);
    }
  }
  EXPECT_THAT(snapshot(), ElementsAre(Key("a.nii"), Key("b.nii.gz"), Key("c.hdr"), Key("c.img"),
                                      Key("d.hdr.gz"), Key("d.img.gz"), Key("in.nii")));
}

TEST_F(Outputs, AreOneGzipMemberWhateverTheThreads) {
  const auto values = brain_like();
  const std::string plain = load(write("plain.nii", map_of(values), Geometry(wide)));
  EXPECT_TRUE(plain.substr(352) == bytes_of(values));
  std::set<std::string> files;
  for (const unsigned threads : {1, 2, 5}) {
    OutputOptions options = overwriting();
    options.threads = threads;
    files.insert(load(write("a.nii.gz", map_of(values), Geometry(wide), options)));
  }
  ASSERT_EQ(files.size(), 1U);
  EXPECT_TRUE(gunzipped(*files.begin()) == plain);
  EXPECT_LT(files.begin()->size(), plain.size() / 4);
}

TEST_F(Outputs, HoldAnyBytesOfAnyLength) {
  std::uint32_t state = 5;
  for (const std::size_t side : {1, 3, 511, 512, 513, 1024}) {
    for (const int kind : {0, 1, 2, 3}) {
      const Grid grid{{side, std::min<std::size_t>(side, 512), 1}};
      std::vector<std::uint8_t> bytes(grid.voxels(), kind == 1 ? 0xff : 0);
      // Runs of 0 and 0xff take a path of their own in ISA-L, and so does noise that does not shrink.
      for (std::size_t i = kind == 3 ? bytes.size() / 2 : 0; kind >= 2 && i < bytes.size(); ++i) {
        bytes[i] = (state = state * 1664525 + 1013904223) >> 24;
      }
      const fs::path file = write("a.nii.gz", ImageView(bytes.data(), grid), Geometry(grid));
      EXPECT_TRUE(gunzipped(load(file)).substr(352) == bytes_of(bytes)) << side << ' ' << kind;
    }
  }
}

TEST_F(Outputs, ReadAMapInPartsWithinTheThreadCap) {
  std::mutex mutex;
  std::set<std::thread::id> threads;
  std::size_t largest = 0;
  const VoxelMap map(wide.voxels(), [&](std::size_t, std::size_t count, float* out) {
    std::fill_n(out, count, 1.0F);
    const std::scoped_lock lock(mutex);
    threads.insert(std::this_thread::get_id());
    largest = std::max(largest, count);
  });
  OutputOptions options;
  options.threads = 1;
  write("a.nii.gz", map, Geometry(wide), options);
  EXPECT_THAT(threads, ElementsAre(std::this_thread::get_id()));
  EXPECT_LT(largest, wide.voxels() / 4);
}

TEST_F(Outputs, CarryTheInputsGeometryBitForBitAndNoneOfItsText) {
  for (const auto& [qform, sform] : {std::pair(1, 4), std::pair(0, 2), std::pair(3, 0), std::pair(0, 0)}) {
    NiftiFile file;
    file.h.qform_code = qform;
    file.h.sform_code = sform;
    file.h.quatern_b = 0.1F;
    file.h.quatern_d = -0.3F;
    file.h.pixdim[0] = -1;
    file.h.xyzt_units = NIFTI_UNITS_MICRON | NIFTI_UNITS_MSEC;
    file.set_sform({{{0.013, 1.51, 0, 7.1}, {-0.99, 0.02, 0.01, 8.2}, {0, 0.03, 2.01, 9.3}}});
    for (char* field : {file.h.descrip, file.h.aux_file, file.h.db_name, file.h.intent_name}) {
      std::memcpy(field, "Doe^Jane", 9);
    }
    file.extension = bytes_of<std::int32_t>({1, 16, NIFTI_ECODE_COMMENT}) + "Doe^Jane";
    file.h.vox_offset += 16;
    const std::string in = file.bytes();
    const std::string out = copy_of(in);
    EXPECT_EQ(out.substr(76, 32), in.substr(76, 32)) << "pixdim";
    EXPECT_EQ(out[123], in[123]) << "units";
    EXPECT_EQ(out.substr(252, 76), in.substr(252, 76)) << "codes, qform and sform";
    EXPECT_EQ(out.find("Doe"), std::string::npos);
  }
}

TEST_F(Outputs, AreNifti2OnlyIfNifti1WouldRoundTheGeometry) {
  NiftiFile<nifti_2_header> file;
  EXPECT_EQ(copy_of(file.bytes()).substr(344, 3), "n+1");
  file.h.srow_x[3] = 0.1;
  EXPECT_EQ(copy_of(file.bytes()).substr(344, 152), file.bytes().substr(344, 152));
  OutputOptions options = overwriting();
  options.nifti2 = false;
  EXPECT_EQ(copy_of(file.bytes(), options).substr(344, 3), "n+1");
}

TEST_F(Outputs, StateAnAffineInBothTransforms) {
  const Affine oblique{{{0, 0.6, -1.6, 10}, {-1.5, 0, 0, 20}, {0, -0.8, -1.2, 30}}};
  const auto voxels = pattern<float>(clean_voxels);
  const Geometry geometry(clean_size, oblique);
  std::string bytes = load(write("a.nii", map_of(voxels), geometry));
  EXPECT_LT(largest_difference(read_volume(folder / "a.nii").geometry().affine(), oblique), 1e-6);
  bytes.replace(254, 2, 2, '\0');  // sform_code
  EXPECT_LT(largest_difference(read_volume(save("b.nii", bytes)).geometry().affine(), oblique), 1e-5);
}

TEST_F(Outputs, AppearOnlyOnCommitAndInNewFolders) {
  const fs::path text = folder / "a/b/stats.json";
  const fs::path image = folder / "a/c/labels.nii.gz";
  const auto values = brain_like();
  OutputSet set({text, image});
  auto other =
      std::async(std::launch::async, [&] { set.write_volume(image, map_of(values), Geometry(wide)); });
  set.write_text(text, "{}");
  other.get();
  EXPECT_FALSE(exists(text) || exists(image));
  set.commit();
  EXPECT_THAT(snapshot(),
              ElementsAre(Key("a"), Key("a/b"), Key("a/b/stats.json"), Key("a/c"), Key("a/c/labels.nii.gz")));
  EXPECT_EQ(load(text), "{}");
}

TEST_F(Outputs, RefuseToReplaceUnlessAsked) {
  save("a.img", "earlier");
  const auto before = snapshot();
  EXPECT_THAT(
      [&] {
        OutputSet({folder / "new/b.txt", folder / "a.hdr"});
      },
      ThrowsMessage<InputError>(HasSubstr("a.img' already exists")));
  EXPECT_THROW(OutputSet({folder / "b.txt", folder / "./b.txt"}), InputError);
  EXPECT_EQ(snapshot(), before);

  OutputSet set({folder / "b.txt"});
  set.write_text(folder / "b.txt", "ours");
  save("b.txt", "theirs");
  EXPECT_THROW(set.commit(), OutputError);
  EXPECT_EQ(load(folder / "b.txt"), "theirs");
}

TEST_F(Outputs, FindAnUnwritablePlaceBeforeTheWork) {
  save("file", "x");
  create_directory(folder / "folder");
  ASSERT_EQ(mkfifo((folder / "pipe").c_str(), 0600), 0);
  const auto before = snapshot();
  for (const auto& name :
       std::vector<std::string>{"file/a.nii", "folder", "pipe", "new/" + std::string(300, 'x')}) {
    EXPECT_THROW(OutputSet({folder / "made/a.txt", folder / name}, overwriting()), OutputError) << name;
  }
  {
    const FileSizeLimit full(0);
    EXPECT_THROW(OutputSet({folder / "a.txt"}), OutputError);
  }
  EXPECT_EQ(snapshot(), before);
}

TEST_F(Outputs, FindAReadOnlyFolderBeforeTheWork) {
  fs::permissions(folder, fs::perms::owner_read | fs::perms::owner_exec | fs::perms::others_exec);
  const uid_t user = geteuid();
  if (user == 0 && seteuid(65534) != 0) GTEST_SKIP() << "root can write anywhere";
  EXPECT_THAT([&] { OutputSet({folder / "a.txt"}); },
              ThrowsMessage<OutputError>(HasSubstr("Permission denied")));
  ASSERT_EQ(seteuid(user), 0);
}

TEST_F(Outputs, LeaveEarlierFilesWhenTheDiskFillsAtAnyPoint) {
  const auto values = brain_like();
  for (const char* name : {"a.nii", "a.nii.gz"}) {
    const std::size_t size = file_size(write(name, map_of(values), Geometry(wide)));
    const auto before = snapshot();
    for (const std::size_t room : {std::size_t{5}, std::size_t{400}, size / 2, size - 1}) {
      const FileSizeLimit limit(room);
      EXPECT_THAT([&] { write(name, map_of(values), Geometry(wide)); },
                  ThrowsMessage<OutputError>(HasSubstr("Free some space")));
      EXPECT_TRUE(snapshot() == before) << name << ' ' << room;
    }
  }
}

TEST_F(Outputs, LeaveNothingWhenAbandonedCancelledOrUnfinished) {
  const fs::path earlier = save("a.txt", "earlier");
  const fs::path image = folder / "new/deep/b.nii.gz";
  const auto before = snapshot();
  {
    const OutputOptions options = overwriting();
    OutputSet set({earlier, image}, options);
    set.write_text(earlier, "later");
    EXPECT_THROW(set.commit(), OutputError);
    EXPECT_THROW(set.write_text(folder / "unlisted.txt", ""), OutputError);
    EXPECT_THROW(set.write_volume(image, VoxelMap(), Geometry(wide)), OutputError);
    const VoxelMap cancelling(wide.voxels(), [&](std::size_t, std::size_t count, float* out) {
      std::fill_n(out, count, 1.0F);
      options.cancel.cancel();
    });
    EXPECT_THROW(set.write_volume(folder / "a.txt", cancelling, Geometry(wide)), OutputError);
    const Grid many_parts{{1024, 1024, 64}};
    const VoxelMap vast(many_parts.voxels(),
                        [&](std::size_t, std::size_t count, float* out) { cancelling.read(0, count, out); });
    EXPECT_THROW(set.write_volume(image, vast, Geometry(many_parts)), Cancelled);
    EXPECT_THROW(set.commit(), Cancelled);
  }
  EXPECT_EQ(snapshot(), before);
}

TEST_F(Outputs, PutEarlierFilesBackWhenARenameFails) {
  const std::vector<fs::path> files{save("a.txt", "earlier"), folder / "b.txt", folder / "c.txt"};
  {
    OutputSet set(files, overwriting());
    for (const auto& file : files) set.write_text(file, "later");
    create_directory(files[2]);
    EXPECT_THROW(set.commit(), OutputError);
  }
  EXPECT_THAT(snapshot(), ElementsAre(testing::Pair("a.txt", "earlier"), Key("c.txt")));
}

TEST_F(Outputs, AreWholeAfterAKillAtAnyMoment) {
  const std::array versions{brain_like(1), brain_like(2)};
  OutputOptions options = overwriting();
  options.threads = 1;
  std::set<std::string> whole;
  for (const auto& values : versions) whole.insert(load(write("a.nii.gz", map_of(values), Geometry(wide))));
  for (int delay = 0; delay < 30; ++delay) {
    const pid_t child = fork();
    ASSERT_GE(child, 0);
    if (child == 0) {
      try {
        for (int turn = 0;; ++turn) write("a.nii.gz", map_of(versions[turn % 2]), Geometry(wide), options);
      } catch (const Error&) {
        _exit(1);
      }
    }
    std::this_thread::sleep_for(std::chrono::microseconds(700 * delay));
    kill(child, SIGKILL);
    int status = 0;
    waitpid(child, &status, 0);
    ASSERT_TRUE(WIFSIGNALED(status));
    ASSERT_TRUE(whole.contains(load(folder / "a.nii.gz")));
  }
}

}  // namespace
}  // namespace mixel::io::test
