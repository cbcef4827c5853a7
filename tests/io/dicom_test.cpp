#include <functional>
#include <future>

#include "io/dicom_maker.hpp"

namespace mixel::io::test {
namespace {

constexpr const char* jpeg_lossless = "1.2.840.10008.1.2.4.70";

ReadOptions choosing(std::size_t series) {
  ReadOptions options;
  options.series = series;
  return options;
}

class Dicom : public InFolder {
 protected:
  using Change = std::function<void(DataSet&, std::size_t index)>;

  /// The names follow neither the slices' order nor any convention.
  std::vector<fs::path> save_series(const fs::path& under = {}, const Change& change = {},
                                    std::uint32_t seed = 1) const {
    std::vector<fs::path> files;
    for (const char* name : {"m.dcm", "Z", "sub folder/é.IMA", "1.2.3", "a"}) {
      DataSet slice = classic_slice(files.size(), seed);
      if (change) change(slice, files.size());
      files.push_back(save(under / name, slice.file()));
    }
    return files;
  }

  static void expect_series(const Volume& volume, std::uint32_t seed = 1) {
    EXPECT_EQ(volume.geometry().grid().size, series_size);
    EXPECT_LT(largest_difference(volume.geometry().affine(), series_affine), 1e-9);
    EXPECT_TRUE(values_of(volume) == series_values(seed));
  }
};

TEST_F(Dicom, SortsClassicSlicesByPlaceAmongStrayFiles) {
  save_series("study", [](DataSet& slice, std::size_t index) {
    slice.set(0x0020'0013, "IS", std::to_string(index * 3 % 5));
  });
  save("notes.txt", std::string(500, 'x'));
  save("empty", "");
  save("DICOMDIR",
       DataSet().set(0x0004'1130, "CS", "DISC").set_items(0x0004'1220, {}).file("1.2.840.10008.1.3.10"));
  save("report", DataSet().set(0x0020'000e, "UI", "2.25.777").file("1.2.840.10008.5.1.4.1.1.88.22"));
  save("screenshot", classic_slice(0).erase(0x0020'0032).file("1.2.840.10008.5.1.4.1.1.7"));
  const Volume volume = read_volume(folder);
  expect_series(volume);
  EXPECT_EQ(volume.view().type, ScalarType::uint16);
  EXPECT_THAT(volume.warnings(), IsEmpty());
  expect_series(read_volume(folder / "DICOMDIR"));
}

TEST_F(Dicom, DecodesEachTransferSyntax) {
  const std::vector<std::pair<const char*, unsigned>> syntaxes{
      {"1.2.840.10008.1.2", 0},      {"1.2.840.10008.1.2.2", 0},
      {"1.2.840.10008.1.2.1.99", 0}, {jpeg_lossless, 0},
      {jpeg_lossless, 400},          {"1.2.840.10008.1.2.4.80", 0},
      {"1.2.840.10008.1.2.4.90", 0}, {"1.2.840.10008.1.2.4.90", 400},
      {"1.2.840.10008.1.2.5", 0}};
  for (const auto& [syntax, fragment_bytes] : syntaxes) {
    SCOPED_TRACE(syntax);
    for (const auto& file : save_series()) transcode(file, syntax, fragment_bytes);
    expect_series(read_volume(folder));
  }
}

TEST_F(Dicom, TakesFilesWithoutAPreamble) {
  for (std::size_t i = 0; i < 5; ++i) save(std::to_string(i), classic_slice(i).bytes());
  expect_series(read_volume(folder));
}

TEST_F(Dicom, SortsAndScalesTheFramesOfAnEnhancedFile) {
  expect_series(read_volume(save("a", enhanced_file({4, 3, 2, 1, 0}))));
  const fs::path file = save("a", enhanced_file({2, 0, 4, 1, 3}, true));
  expect_series(read_volume(folder));
  transcode(file, jpeg_lossless);
  expect_series(read_volume(folder));
  save("a", enhanced_file({0, 1, 2}));
  save("b", enhanced_file({3, 4}));
  expect_series(read_volume(folder));
}

TEST_F(Dicom, AppliesEachSlicesOwnScale) {
  save_series({}, [](DataSet& slice, std::size_t index) {
    slice.set(0x0028'1052, "DS", std::to_string(-1.0 * index))
        .set(0x0028'1053, "DS", std::to_string(1 + index * 0.5));
  });
  auto expected = series_values();
  for (std::size_t i = 0; i < expected.size(); ++i) {
    const std::size_t index = i / slice_pixels;
    expected[i] = expected[i] * (1 + index * 0.5) - index;
  }
  EXPECT_TRUE(values_of(read_volume(folder)) == expected);
}

TEST_F(Dicom, ShiftsSignedPixelsIntoTheUnsignedRange) {
  save_series({}, [](DataSet& slice, std::size_t) {
    slice.set_short(0x0028'0103, 1).set(0x0028'1052, "DS", "32768").set(0x0028'1053, "DS", "1");
  });
  EXPECT_EQ(values_of(read_volume(folder))[3], series_values()[3] + 32768);
}

TEST_F(Dicom, ShearsATiltedStack) {
  save_series({}, [](DataSet& slice, std::size_t index) {
    slice.set(0x0020'0032, "DS", std::to_string(10 - 3.0 * index) + "\\-20\\" + std::to_string(30 + index));
  });
  const Geometry geometry = read_volume(folder).geometry();
  EXPECT_EQ(geometry.affine()[2][2], 1);
  EXPECT_NEAR(geometry.grid().voxel_ml(), 0.5 * 0.75 * 3 / 1000, 1e-12);
}

TEST_F(Dicom, ListsSeveralSeriesAndReadsTheChosenOne) {
  save_series("a");
  const auto other = [](DataSet& slice, std::size_t) {
    slice.set(0x0020'000e, "UI", "2.25.888").set(0x0020'0011, "IS", "3");
    slice.set(0x0008'0005, "CS", "ISO_IR 100").set(0x0008'103e, "LO", "t\xeate\x1b[2J");
  };
  save_series("b", other, 2);
  EXPECT_THAT(refusal(folder), AllOf(HasSubstr("Choose one"), HasSubstr("1: series 3, tête?[2J, 40x36x5"),
                                     HasSubstr("2: series 7, t1_mprage, 40x36x5")));
  const auto list = list_series(folder);
  ASSERT_EQ(list.size(), 2U);
  EXPECT_EQ(list[1].number, 7);
  EXPECT_EQ(list[1].size, series_size);
  auto first = std::async(std::launch::async, [&] { return read_volume(folder, choosing(list[0].index)); });
  expect_series(read_volume(folder, choosing(list[1].index)));
  expect_series(first.get(), 2);
  EXPECT_THAT(refusal(folder, choosing(0)), HasSubstr("no entry 0"));
  EXPECT_THAT(refusal(folder, choosing(3)), HasSubstr("no entry 3"));
}

TEST_F(Dicom, SeparatesEchoesAndImageTypesUnderOneUid) {
  save_series("a");
  save_series(
      "b", [](DataSet& slice, std::size_t) { slice.set(0x0018'0081, "DS", "80"); }, 2);
  EXPECT_THAT(refusal(folder), AllOf(HasSubstr("TE 2.5 ms"), HasSubstr("TE 80 ms")));
  expect_series(read_volume(folder, choosing(2)), 2);
  save_series(
      "b", [](DataSet& slice, std::size_t) { slice.set(0x0008'0008, "CS", "ORIGINAL\\PRIMARY\\P"); }, 2);
  EXPECT_THAT(refusal(folder), HasSubstr("2: series 7, t1_mprage, ORIGINAL PRIMARY P, 40x36x5"));
}

TEST_F(Dicom, SeparatesMagnitudeAndPhaseByGesPrivateTag) {
  for (const std::uint16_t kind : {0, 1}) {
    save_series(
        std::to_string(kind),
        [=](DataSet& slice, std::size_t) {
          slice.set(0x0008'0008, "CS", "ORIGINAL\\PRIMARY\\OTHER")
              .set(0x0008'0070, "LO", "GE MEDICAL SYSTEMS");
          slice.set(0x0043'0010, "LO", "GEMS_PARM_01")
              .set(0x0043'102f, "SS", bytes_of<std::uint16_t>({kind}));
        },
        1 + kind);
  }
  EXPECT_THAT(refusal(folder), AllOf(HasSubstr("t1_mprage, magnitude"), HasSubstr("t1_mprage, phase")));
  expect_series(read_volume(folder, choosing(1)));
  expect_series(read_volume(folder, choosing(2)), 2);
}

TEST_F(Dicom, SeparatesTheInversionTimesAndStacksOfAnEnhancedFile) {
  const std::vector<std::size_t> twice{0, 1, 2, 3, 4, 0, 1, 2, 3, 4};
  save("a", enhanced_file(twice, false, [](DataSet& frame, std::size_t i) {
         frame.set_items(0x0018'9115,
                         {DataSet().set(0x0018'9079, "FD", bytes_of<double>({i < 5 ? 700.0 : 2500.0}))});
       }));
  EXPECT_THAT(refusal(folder), AllOf(HasSubstr("TI 700 ms, 40x36x5"), HasSubstr("TI 2500 ms, 40x36x5")));
  expect_series(read_volume(folder, choosing(2)));

  const auto stacks_of = [](std::size_t slices) {
    return [=](DataSet& frame, std::size_t i) {
      frame.set_items(0x0020'9111, {DataSet().set(0x0020'9056, "SH", std::to_string(1 + i / slices))});
    };
  };
  save("a", enhanced_file(twice, false, stacks_of(5)));
  EXPECT_THAT(refusal(folder), AllOf(HasSubstr("stack 1, 40x36x5"), HasSubstr("stack 2, 40x36x5")));
  expect_series(read_volume(folder, choosing(2)));
  // Slabs that continue each other stay one volume.
  expect_series(read_volume(save("a", enhanced_file({0, 1, 2, 3, 4}, false, stacks_of(3)))));
}

TEST_F(Dicom, TakesPhilipssInversionTimeFromItsPrivateTags) {
  save_series({}, [](DataSet& slice, std::size_t) {
    slice.set(0x0008'0070, "LO", "Philips Medical Systems").set(0x2001'0010, "LO", "Philips Imaging DD 001");
    slice.set(0x2001'101b, "FL", bytes_of<float>({900})).set(0x2001'101c, "CS", "INV");
  });
  const Acquisition acquisition = read_volume(folder).series()->acquisition;
  EXPECT_EQ(acquisition.manufacturer, "Philips");
  EXPECT_EQ(acquisition.inversion_time_s, 0.9);
}

TEST_F(Dicom, LeavesOutAPictureWithoutAPosition) {
  save_series();
  save("picture", classic_slice(0, 2).erase(0x0020'0032).erase(0x0020'0037).file());
  const Volume volume = read_volume(folder);
  expect_series(volume);
  EXPECT_THAT(volume.warnings(), ElementsAre(HasSubstr("no position")));
}

TEST_F(Dicom, FollowsLinksButNotUpwards) {
  save_series("store");
  save("neighbour/a", classic_slice(0, 2).file());
  save("study/dicomdir", DataSet().set(0x0004'1130, "CS", "DISC").file("1.2.840.10008.1.3.10"));
  fs::create_directory_symlink("../store", folder / "study/series");
  fs::create_directory_symlink("..", folder / "study/up");
  fs::create_directory_symlink(".", folder / "store/loop");
  expect_series(read_volume(folder / "study"));
  expect_series(read_volume(folder / "study/dicomdir"));
}

TEST(SeriesChoice, PrefersTheContrastThen3dThenOriginalsInAnyOrder) {
  const auto named = [](int number, const char* name, Series series) {
    series.number = number;
    series.description = name;
    return series;
  };
  std::vector list{
      named(1, "scout", {.objection = "a localiser", .three_dimensional = true}),
      named(2, "t1_se", {.contrast = Contrast::t1}),
      named(3, "T1 MPR", {.contrast = Contrast::t1, .three_dimensional = true}),
      named(4, "T1 MPR cor", {.contrast = Contrast::t1, .three_dimensional = true, .derived = true}),
      named(5, "flair", {.contrast = Contrast::flair, .three_dimensional = true})};
  const auto chosen = [&](const SeriesChoice& choice, Contrast contrast = Contrast::t1) {
    return list[choose_series(list, choice, contrast)].number;
  };
  do {
    EXPECT_EQ(chosen({}), 3);
    EXPECT_EQ(chosen({}, Contrast::flair), 5);
    EXPECT_EQ(chosen(parse_series_choice("number:1")), 1);
    EXPECT_EQ(chosen(parse_series_choice("name:t1*")), 3);
    EXPECT_EQ(chosen(parse_series_choice("name:T[0-9]_?E")), 2);
  } while (std::ranges::next_permutation(list, {}, &Series::number).found);
  EXPECT_THROW(chosen(parse_series_choice("number:9")), InputError);
  EXPECT_THROW(parse_series_choice("mprage"), InputError);
  list.push_back(named(6, "again", {.three_dimensional = true}));
  EXPECT_EQ(chosen({}), 3);
  list.back().contrast = Contrast::t1;
  EXPECT_THROW(chosen({}), InputError);
}

TEST_F(Dicom, UsesTheSameSliceOnceButRefusesSeveralVolumes) {
  save_series("a");
  save("copy", classic_slice(0).file());
  save("exported again", classic_slice(2).set(0x0008'0018, "UI", "2.25.5").file());
  expect_series(read_volume(folder));
  save_series("repeat", {}, 2);
  EXPECT_THAT(refusal(folder), HasSubstr("several volumes"));
}

TEST_F(Dicom, NamesTheGapOfAMissingSlice) {
  const auto files = save_series();
  fs::remove(files[1]);
  EXPECT_THAT(refusal(folder), HasSubstr("1 slice is missing between instance 1 (at -10 mm) and instance 3"));
  fs::remove(files[3]);
  EXPECT_THAT(refusal(folder), HasSubstr("the gap is 6 mm where slices are 3 mm apart"));
  EXPECT_THAT(refusal(save("enhanced/a", enhanced_file({0, 1, 4}))),
              HasSubstr("2 slices are missing between frame 2"));
}

TEST_F(Dicom, WarnsThatTheFirstSliceMayBeMissing) {
  fs::remove(save_series().front());
  EXPECT_THAT(read_volume(folder).warnings(), ElementsAre(HasSubstr("numbered from 2")));
}

TEST_F(Dicom, RefusesUnevenSlicesAndMosaics) {
  save_series();
  save("Z", classic_slice(1).set(0x0020'0032, "DS", "7.6\\-20\\30").file());
  EXPECT_THAT(refusal(folder), HasSubstr("not evenly spaced"));
  save_series({}, [](DataSet& slice, std::size_t) { slice.set(0x0008'0008, "CS", "ORIGINAL\\M\\MOSAIC"); });
  EXPECT_THAT(refusal(folder), HasSubstr("mosaic"));
}

TEST_F(Dicom, RefusesALastSliceThatIsCutShort) {
  for (const bool compressed : {false, true}) {
    const fs::path last = save_series().back();
    if (compressed) transcode(last, jpeg_lossless, 400);
    const std::string bytes = load(last);
    const std::size_t pixels = bytes.find("\xe0\x7f\x10");
    for (const std::size_t size :
         {bytes.find("2.25.777") + 8, pixels, pixels + 12, pixels + 500, bytes.size() - 2}) {
      save("a", bytes.substr(0, size));
      EXPECT_THAT(refusal(folder), AllOf(HasSubstr("/a'"), HasSubstr("cut short"))) << size;
    }
  }
}

TEST_F(Dicom, OutlivesADamagedStrayFileInSilence) {
  save_series();
  save("0 broken", std::string(128, '\0') + "DICM" + std::string(100, '\xff'));
  testing::internal::CaptureStderr();
  const Volume volume = read_volume(folder);
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
  expect_series(volume);
  EXPECT_THAT(volume.warnings(), ElementsAre(HasSubstr("left out: 1")));
}

TEST_F(Dicom, ExplainsAnEmptyFolderAndASingleSlice) {
  EXPECT_THAT(refusal(folder), HasSubstr("no DICOM files"));
  EXPECT_THAT(list_series(folder), IsEmpty());
  EXPECT_THAT(refusal(save("a.dcm", classic_slice(0).file())), HasSubstr("Name the folder"));
  EXPECT_THAT(read_volume(folder).geometry().grid().spacing_mm, ElementsAre(0.5, 0.75, 2.5));
}

TEST_F(Dicom, KeepsThePatientOutOfOutputs) {
  save_series("in");
  const Volume volume = read_volume(folder / "in");
  OutputSet set({folder / "out.nii"});
  set.write_volume(folder / "out.nii", volume.view(), volume.geometry());
  set.commit();
  expect_series(read_volume(folder / "out.nii"));
  for (const char* secret : {"Doe", "ID4711", "19991231", "2.25.777"}) {
    EXPECT_EQ(load(folder / "out.nii").find(secret), std::string::npos);
  }
}

TEST_F(Dicom, StopsWhenCancelled) {
  save_series();
  const ReadOptions options;
  options.cancel.cancel();
  EXPECT_THROW(read_volume(folder, options), Cancelled);
}

}  // namespace
}  // namespace mixel::io::test
