#include <map>

#include "io/dicom_maker.hpp"
#include "io/series_name.hpp"
#include "mixel/io/subject.hpp"

namespace mixel::io::test {
namespace {

/// A series as a clinic's scanner writes it. The times are in ms.
struct Protocol {
  std::string name;
  std::string kind = "3D";
  double repetition = 0;
  double echo = 0;
  double inversion = 0;
  std::string sequence = "GR";
  std::string type = R"(ORIGINAL\PRIMARY\M)";
  std::string agent;
  int slices = 20;
  double spacing_mm = 6;
  std::string patient = "a";
};

const Protocol spin_echo_t1{"t1_se_tra", "2D", 500, 9, 0, "SE"};
const Protocol spin_echo_t2{"t2_tse_tra", "2D", 5000, 100, 0, "SE"};
const Protocol thick_flair{"t2_tirm_tra_dark-fluid", "2D", 9000, 90, 2500, R"(SE\IR)"};

Protocol mprage(const std::string& name, const std::string& type = R"(ORIGINAL\PRIMARY\M)") {
  return {name, "3D", 2300, 3, 900, R"(GR\IR)", type};
}

class Clinic : public InFolder {
 protected:
  void save_study(const std::vector<Protocol>& protocols) const {
    for (int number = 1; const Protocol& made : protocols) {
      DataSet slice = classic_slice(0);
      slice.set(0x0008'0008, "CS", made.type).set(0x0008'103e, "LO", made.name);
      slice.set(0x0010'0020, "LO", made.patient)
          .set(0x0020'000d, "UI", "2.25." + std::to_string(made.patient[0]));
      slice.set(0x0018'0010, "LO", made.agent).set(0x0018'0020, "CS", made.sequence);
      slice.set(0x0018'0023, "CS", made.kind).set(0x0018'0080, "DS", std::to_string(made.repetition));
      slice.set(0x0018'0081, "DS", std::to_string(made.echo))
          .set(0x0018'0082, "DS", std::to_string(made.inversion));
      slice.set(0x0020'000e, "UI", "2.25.7" + std::to_string(number))
          .set(0x0020'0011, "IS", std::to_string(number));
      slice.erase(0x0018'0088);
      for (int z = 0; z < made.slices; ++z) {
        slice.set(0x0020'0013, "IS", std::to_string(z + 1));
        slice.set(0x0020'0032, "DS", std::to_string(-z * made.spacing_mm) + R"(\0\0)");
        save(std::to_string(number) + '/' + std::to_string(z), slice.file());
      }
      ++number;
    }
  }

  /// Expects `right` to be chosen over each of the `others`, and returns the series of them all.
  std::vector<Series> expect_preferred(const Protocol& right, std::vector<Protocol> others,
                                       Contrast contrast = Contrast::t1) const {
    others.push_back(right);
    fs::remove_all(folder);
    save_study(others);
    std::vector<Series> list = list_series(folder);
    EXPECT_EQ(list.size(), others.size());
    for (std::size_t i = 0; i + 1 < list.size(); ++i) {
      EXPECT_THAT(reasons_against({list[i], list.back()}, {}, contrast), ElementsAre(testing::Ne(""), ""))
          << list[i].description;
    }
    return list;
  }
};

TEST(SeriesNames, GiveTheContrastByWholeWords) {
  const std::map<std::optional<Contrast>, std::vector<const char*>> names{
      {Contrast::t1,
       {"MPRAGE_iPAT2", "t1_mpr_sag_PAT2", "AXT1", "3DT1", "SagT13D", "sT1W_3D_TFE", "Ax FSPGR BRAVO",
        "MP-RAGE", "Sag T1 FLAIR", "t1_gre_fsp_3d_sag", "mp2rage_UNI_Images", "anat-T1w_acq-tfl", "cs_T1W_3D",
        "T1c"}},
      {Contrast::t2, {"t2_spc_sag_iPAT1", "Ax T2 PROPELLER", "eT2W_TSE", "AxT2", "t2_mx3d_sag"}},
      {Contrast::flair,
       {"3D_Brain_VIEW_FLAIR", "T2FLAIR", "t2_space_da-fl_sag", "Sag CUBE FLAIR", "t2_tirm_tra_dark-fluid"}},
      {Contrast::pd, {"PDW_TSE", "Ax PD"}},
      {std::nullopt, {"tse_iPAT2", "repeat1", "PD+T2", "pdt2", "3T 1mm", "T12", "update", "Head 3T_2D", ""}}};
  for (const auto& [contrast, list] : names) {
    for (const char* name : list) EXPECT_EQ(SeriesName(name).contrast(), contrast) << name;
  }
}

TEST(SeriesNames, TellBeforeFromAfterAContrastAgent) {
  const std::map<std::optional<bool>, std::vector<const char*>> names{
      {true,
       {"Ax T1 +C", "T1 FS C+", "t1_gre_fsp_3d_sag_ACS+C", "t1_mprage_KM", "T1W_3D Gd", "T1Gd", "T1 POST",
        "T1postGad", "SAG T1 POSTCONTRAST", "T1c", "t1ce", "T1 GADO", "T1 w contrast", "pre op T1 +C",
        "AX T1+"}},
      {false,
       {"T1 PRE", "T1 pre-contrast", "T1_preGad", "t1 nativ", "T1 ohne KM", "T1 w/o contrast", "T1 sans gado",
        "T1 non contrast", "anat-T1w_ce-none"}},
      {std::nullopt,
       {"T1 post op", "T1 post fossa", "T1 preop", "anat_ses-post_T1w", "t1_space", "PD+T2", "T1+FS", "T1-C",
        "T1 cor", "BRAIN W/WO CONTRAST T1", "T1 posterior", "t1 prescan"}}};
  for (const auto& [said, list] : names) {
    for (const char* name : list) EXPECT_EQ(SeriesName(name).is_after_agent(), said) << name;
  }
  for (const char* value : {"GADOLINIUM", "15ml Dotarem", "0.1 mmol/kg", "yes", "UNKNOWN"})
    EXPECT_TRUE(names_an_agent(value)) << value;
  for (const char* value : {"", "NONE", "no", "N/A", "0", "0.0 ml", "no contrast", "-"})
    EXPECT_FALSE(names_an_agent(value)) << value;
}

TEST_F(Clinic, ImagesThatDoNotShowTheTissuesAreNeverChosen) {
  const std::vector<Series> list =
      expect_preferred(spin_echo_t1, {{"Mag_Images", "3D", 28, 20},
                                      {"t2_swi_tra_p2", "3D", 28, 20},
                                      {"Ax SWAN"},
                                      {"SWIp"},
                                      {"FSBB"},
                                      {"Series 9", "3D", 28, 20},
                                      {"T2W_FFE", "2D", 700, 23},
                                      {"Ax T2* GRE", "2D"},
                                      {"TOF_3D_multi-slab", "3D", 21, 3.4},
                                      {"s3DI_MC_HR", "3D", 23, 3.5},
                                      {"Ax 3D FIESTA-C", "3D", 5, 2},
                                      {"t2_ciss3d_tra", "3D", 6, 2.7},
                                      {"Ax DWI PROPELLER", "2D", 4000, 80, 0, "SE"},
                                      {"b1000", "2D", 4000, 80, 0, R"(EP\SE)"},
                                      {"t2_spc_DIR_sag", "3D", 7500, 310, 3000, R"(SE\IR)"},
                                      {"AAHead_Scout", "3D", 3, 1.4},
                                      {"SmartBrain", "3D", 4, 2},
                                      {"3-pl T2* FGRE"},
                                      {"Locator"},
                                      {"ASSET Cal"},
                                      mprage("t1_mprage_SUB", R"(DERIVED\PRIMARY\SUB)"),
                                      mprage("t1_mprage_MIP_COR"),
                                      mprage("t1_mp2rage_T1_Images", R"(DERIVED\PRIMARY\T1 MAP\ND)"),
                                      mprage("t1_vibe_dixon_F", R"(DERIVED\PRIMARY\DIXON\FAT)")});
  for (std::size_t i = 0; i + 1 < list.size(); ++i) EXPECT_NE(list[i].objection, "") << list[i].description;
}

TEST_F(Clinic, AThickT1BeatsWhatIsUnknownPartialOrAfterContrast) {
  Protocol tagged = mprage("t1_mprage");
  tagged.agent = "Gadovist";
  Protocol slab = mprage("t1_thin");
  slab.spacing_mm = 2;
  expect_preferred(spin_echo_t1, {{"3D volume", "3D", 20, 4},
                                  {"Sag CUBE", "3D", 2500, 90, 0, "SE"},
                                  tagged,
                                  slab,
                                  mprage("Ax BRAVO +C"),
                                  mprage("C-SPINE T1"),
                                  mprage("mp2rage_INV1"),
                                  {"mp2rage_INV2", "3D", 5000, 3, 2500}});
}

TEST_F(Clinic, OfVolumesTheCorrectedOriginalIsChosen) {
  Protocol before = mprage("t1_mprage pre", R"(ORIGINAL\PRIMARY\M\NORM\DIS3D)");
  before.agent = "Dotarem";
  Protocol thick = mprage("T1 3D FFE", before.type);
  thick.spacing_mm = 10;
  expect_preferred(before, {spin_echo_t1, thick, mprage("t1_mprage_ND", R"(ORIGINAL\PRIMARY\M\ND\NORM)"),
                            mprage("t1_mprage_MPR_cor", R"(DERIVED\PRIMARY\MPR\NORM\DIS3D)"),
                            mprage("t1_mprage post", before.type)});
  expect_preferred({"mp2rage_UNI_Images", "3D", 5000, 3, 0, "GR", R"(DERIVED\PRIMARY\M\ND\UNI)"},
                   {spin_echo_t1,
                    {"mp2rage_INV1", "3D", 5000, 3, 700},
                    {"mp2rage_INV2", "3D", 5000, 3, 2500},
                    mprage("mp2rage_UNI_Images_MPR_tra", R"(DERIVED\PRIMARY\MPR\ND)")});
  expect_preferred(mprage("no name"), {spin_echo_t1, spin_echo_t2});
  expect_preferred(mprage("MAP study T1"), {spin_echo_t1, mprage("T1map")});
}

TEST_F(Clinic, OtherContrastsAreChosenAlike) {
  const Protocol dir{"3D DIR", "3D", 7500, 310, 3000, R"(SE\IR)"};
  expect_preferred(spin_echo_t2,
                   {mprage("MPRAGE_iPAT2"),
                    thick_flair,
                    {"t2_ciss3d", "3D", 6, 2.7},
                    {"t2_fl3d_tra", "3D", 28, 20},
                    {"t2_tse_dual", "2D", 3000, 12, 0, "SE"},
                    {"Cor STIR", "2D", 4000, 60, 150, R"(SE\IR)"}},
                   Contrast::t2);
  expect_preferred(thick_flair, {dir, spin_echo_t2, {"Sag T1 FLAIR", "3D", 2000, 20, 800, R"(SE\IR)"}},
                   Contrast::flair);
}

TEST_F(Clinic, OnlyTheUserChoosesBetweenPatients) {
  Protocol stranger = mprage("t1_mprage");
  stranger.patient = "b";
  save_study({spin_echo_t1, stranger});
  EXPECT_THROW(choose_series(list_series(folder), {}), InputError);
}

TEST_F(Clinic, ASubjectTellsOfItsChoiceAndOfAContrastAgent) {
  Protocol tagged = mprage("t1_mprage");
  tagged.agent = "Gadovist";
  save_study({spin_echo_t1, tagged});
  const RunRecord open = load_subject({.images = {folder}}).record;
  EXPECT_THAT(open.notes, ElementsAre(AllOf(HasSubstr("is DICOM series number 1, t1_se_tra"),
                                            HasSubstr("t1_mprage, 40x36x20 (made after a contrast agent)"))));
  EXPECT_THAT(open.notices, IsEmpty());
  const RunRecord forced = load_subject({.images = {folder}, .series = {{.number = 2}}}).record;
  ASSERT_EQ(forced.notices.size(), 1U);
  EXPECT_EQ(forced.notices[0].code, "contrast_agent");
  EXPECT_EQ(forced.notices[0].level, Notice::Level::note);
}

TEST_F(Clinic, AnEnhancedFileSaysOfEachFrameWhetherTheAgentWasGiven) {
  for (const std::string given : {"YES", "NO"}) {
    save("a", enhanced_file({0, 1, 2}, false, [&](DataSet& groups, std::size_t) {
           groups.set_items(0x0018'9341, {DataSet().set(0x0018'9342, "CS", given)});
         }));
    EXPECT_EQ(list_series(folder).at(0).acquisition.contrast_agent, given == "YES");
  }
}

}  // namespace
}  // namespace mixel::io::test
