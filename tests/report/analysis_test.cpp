#include <gmock/gmock.h>
#include <zlib.h>

#include <cstring>
#include <fstream>
#include <nlohmann/json.hpp>
#include <numeric>
#include <sstream>

#include "fixtures.hpp"
#include "mixel/io.hpp"
#include "mixel/load.hpp"
#include "mixel/settings.hpp"
#include "mixel/version.hpp"

namespace mixel::report {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// Voxel i holds start + i.
VoxelMap ramp(const Grid& grid, float start) {
  return {grid.voxels(), [start](std::size_t first, std::size_t count, float* out) {
            std::iota(out, out + count, start + first);
          }};
}

/// A result with all that the pipeline can add, and a folder to save it in.
class SavingAnalysis : public testing::Test {
 protected:
  SavingAnalysis() {
    job_.save = {
        .prefix = folder_ / "s", .colours = true, .standard_space = true, .parcels = true, .filled = true};
    Result& result = job_.result;
    const Grid& grid = result.grid;
    result.network = {"unet", "7"};
    StandardSpace space{.name = "MNI152NLin2009cSym", .grid = mni_};
    for (int k = 0; k < 3; ++k) {
      space.fractions.push_back(ramp(mni_, k));
      space.modulated.push_back(ramp(mni_, 10 + k));
      space.to_subject.at(k) = ramp(mni_, 100 * (k + 1));
      space.to_atlas.at(k) = ramp(grid, 1000 * (k + 1));
    }
    result.anatomy =
        Anatomy{"CerebrA",
                "1",
                std::vector<std::uint8_t>(grid.voxels(), 17),
                {{17, "Left-Hippocampus", {220, 216, 20}, 3.5}, {99, "my \"own\"\tpart", {1, 2, 3}, 1}},
                std::vector<std::uint16_t>(grid.voxels(), 2035),
                {{2035, "ctx-rh-insula", {255, 192, 32}, 7}},
                1500,
                space};
    result.lesions =
        Lesions{std::vector<std::uint8_t>(grid.voxels(), 1), ramp(grid, 0), 2.5, 3, ramp(grid, 5)};
    result.lesions->parts = {
        {2, {1, -2.04, 3}, {{-4, 5, 6}}, LesionSite::juxtacortical}, {0.4, {}}, {0.1, {}}};
    result.unexplained = Unexplained{std::vector<std::uint8_t>(grid.voxels(), 1), 12.5};
    result.contrasts = {Contrast::flair};
    result.notices = {{"brain_extracted", "Cut out.", Notice::Level::note}};
    result.extracted = true;
    result.quality = Quality{Verdict::check, {{"blurred", "It is blurred."}}, {{"sharpness", 0.25}}};
    result.quality->places = {std::array<std::size_t, 3>{1, 2, 3}};
  }
  ~SavingAnalysis() override { std::filesystem::remove_all(folder_); }

  void write() {
    io::ResultWriter(job_.save, PipelineOptions(), {.channels = job_.input.channels.size()})
        .write(job_.input, job_.geometry, job_.result, job_.record);
  }
  std::vector<std::string> names() const {
    std::vector<std::string> found;
    for (const auto& entry : std::filesystem::directory_iterator(folder_))
      found.push_back(entry.path().filename().string());
    return found;
  }
  /// Unpacked, if it is packed.
  std::string bytes(const std::string& ending) const {
    std::string content(8 << 20, '\0');
    gzFile file = gzopen((folder_ / ("s_" + ending)).c_str(), "rb");
    content.resize(std::max(0, gzread(file, content.data(), content.size())));
    gzclose(file);
    return content;
  }
  io::Volume volume(const std::string& name) const {
    return io::read_volume(folder_ / ("s_" + name + ".nii.gz"));
  }
  float first_voxel(const std::string& name) const {
    return volume(name).view().visit([](const auto* voxels) { return static_cast<float>(voxels[0]); });
  }
  nlohmann::json statistics() const { return nlohmann::json::parse(bytes("stats.json")); }

  std::filesystem::path folder_ =
      std::filesystem::temp_directory_path() / ("mixel-analysis-" + std::to_string(std::random_device()()));
  RandomRun job_{{{8, 7, 6}}, 3};
  // Large enough that a field is fetched in several parts, which end within its components.
  Grid mni_{
      {61, 53, 47}, {1.5, 1.5, 1.5}, Orientation{{{1.5, 0, 0, -96}, {0, 1.5, 0, -132}, {0, 0, 1.5, -78}}}};
};

TEST_F(SavingAnalysis, EachMapHasItsFile) {
  write();
  EXPECT_EQ(names().size(), 33);
  EXPECT_EQ(names().size(), io::result_files(job_.save, PipelineOptions(), {}).size());
  for (const auto& [name, value] : {std::pair{"desc-aseg_dseg", 17},
                                    {"desc-aparcaseg_dseg", 2035},
                                    {"label-L_mask", 1},
                                    {"label-L_probseg", 0},
                                    {"desc-unexplained_mask", 1},
                                    {"desc-filled_T1w", 5},
                                    {"space-MNI152NLin2009cSym_label-GM_probseg", 1},
                                    {"space-MNI152NLin2009cSym_label-WM_desc-modulated_probseg", 12}}) {
    EXPECT_EQ(first_voxel(name), value) << name;
  }
  EXPECT_EQ(volume("space-MNI152NLin2009cSym_label-CSF_probseg").geometry().affine(), mni_.orientation);
}

TEST_F(SavingAnalysis, DisplacementsAreStoredAsItkReadsThem) {
  write();
  const auto check = [&](const std::string& name, const Grid& grid, const std::array<VoxelMap, 3>& ras) {
    const std::string file = bytes(name + "_mode-image_xfm.nii.gz");
    constexpr std::size_t voxel_offset = 352;
    ASSERT_EQ(file.size(), voxel_offset + 3 * grid.voxels() * sizeof(float)) << name;
    // From dim[0] to the data type.
    std::array<std::int16_t, 16> header{};
    std::memcpy(header.data(), &file[40], sizeof header);
    EXPECT_THAT(header, ElementsAre(5, grid.size[0], grid.size[1], grid.size[2], 1, 3, 1, 1, 0, 0, 0, 0, 0, 0,
                                    1007, 16));
    for (std::size_t axis = 0; axis < 3; ++axis) {
      std::vector<float> stored(grid.voxels());
      std::memcpy(stored.data(), &file[voxel_offset + axis * stored.size() * sizeof(float)],
                  stored.size() * sizeof(float));
      for (float& mm : stored) mm *= axis < 2 ? -1 : 1;
      EXPECT_EQ(stored, ras.at(axis).to_vector()) << name << axis;
    }
  };
  const StandardSpace& space = job_.result.anatomy.value().standard_space.value();
  check("from-T1w_to-MNI152NLin2009cSym", mni_, space.to_subject);
  check("from-MNI152NLin2009cSym_to-T1w", job_.result.grid, space.to_atlas);
}

TEST_F(SavingAnalysis, TablesNameTheLabelsInEachReadersFormat) {
  job_.save.label_order = io::LabelOrder::bids;
  write();
  EXPECT_EQ(bytes("dseg.tsv"),
            "index\tname\tabbreviation\tcolor\tmapping\n"
            "1\tGray Matter\tGM\t#d55e00\t1\n2\tWhite Matter\tWM\t#f0e442\t2\n3\tCerebrospinal "
            "Fluid\tCSF\t#56b4e9\t3\n");
  EXPECT_EQ(statistics().at("classes").at(0).at("label"), 3);
  EXPECT_EQ(bytes("dseg.lut"), "0 Unknown 0 0 0 0\n1 GM 213 94 0 0\n2 WM 240 228 66 0\n3 CSF 86 180 233 0\n");
  EXPECT_EQ(bytes("desc-aseg_dseg.tsv"),
            "index\tname\tcolor\n17\tLeft-Hippocampus\t#dcd814\n99\tmy__own__part\t#010203\n");
  EXPECT_THAT(bytes("desc-aseg_dseg.ctbl"), HasSubstr("\n17 Left-Hippocampus 220 216 20 255\n"));
  EXPECT_THAT(bytes("desc-aparcaseg_dseg.label"), HasSubstr("\n2035 255 192 32 1 1 1 \"ctx-rh-insula\"\n"));

  job_.save = {.prefix = folder_ / "s", .output = {.overwrite = true}};
  write();
  EXPECT_THAT(bytes("dseg.tsv"),
              HasSubstr("\n1\tCerebrospinal Fluid\tCSF\t#56b4e9\t3\n2\tGray Matter\tGM\t#d55e00\t1\n"));
}

TEST_F(SavingAnalysis, EachLesionHasARowAndTheReportCountsThemBySite) {
  write();
  EXPECT_THAT(bytes("lesions.tsv"),
              testing::StartsWith("lesion\tvolume_ml\tx\ty\tz\tmni_x\tmni_y\tmni_z\tlocation\n"
                                  "1\t2.0000\t1.0\t-2.0\t3.0\t-4.0\t5.0\t6.0\tjuxtacortical\n"
                                  "2\t0.4000\t0.0\t0.0\t0.0\tn/a\tn/a\tn/a\tn/a\n"));
  EXPECT_THAT(bytes("report.html"),
              HasSubstr(R"(juxtacortical</td><td class="r">1</td><td class="r">2.00<)"));
}

TEST_F(SavingAnalysis, TheStatisticsHoldEachFinding) {
  write();
  const nlohmann::json stats = statistics();
  const auto expected = nlohmann::json::parse(R"({"format": 1, "atlas": {"name": "CerebrA", "version": "1"},
      "network": {"name": "unet", "version": "7"},
      "contrasts": ["flair"], "structures_ml": {"Left-Hippocampus": 3.5, "my \"own\"\tpart": 1},
      "parcels_ml": {"ctx-rh-insula": 7}, "icv_ml": 1500,
      "lesions": {"volume_ml": 2.5, "count": 3, "parts": [
        {"volume_ml": 2, "centre_mm": [1, -2.04, 3], "mni_mm": [-4, 5, 6], "location": "juxtacortical"},
        {"volume_ml": 0.4, "centre_mm": [0, 0, 0], "mni_mm": null, "location": null},
        {"volume_ml": 0.1, "centre_mm": [0, 0, 0], "mni_mm": null, "location": null}]},
      "quality": {"verdict": "check", "measures": {"sharpness": 0.25},
                  "reasons": [{"code": "blurred", "message": "It is blurred.", "voxel": [1, 2, 3]}]},
      "unexplained_ml": 12.5,
      "notes": ["Cut out."], "notices": [{"code": "brain_extracted", "level": "note", "message": "Cut out."}]})");
  for (const auto& item : expected.items()) EXPECT_EQ(stats.at(item.key()), item.value()) << item.key();
  EXPECT_EQ(stats.at("parenchyma_ml"), job_.result.classes[1].volume_ml + job_.result.classes[2].volume_ml);
  for (const char* key : {"mask", "atlas", "contrast", "lesions"})
    EXPECT_EQ(stats.at("options").at(key), "auto") << key;
}

TEST_F(SavingAnalysis, AChannelOnAnotherGridIsShownAsAligned) {
  const Grid grid = job_.result.grid;
  const std::uint8_t one_voxel = 0;
  job_.input.channels.emplace_back(&one_voxel, Grid{{1, 1, 1}});
  const RandomRun two(grid, 3, 2);
  job_.result.classes = two.result.classes;
  job_.result.noise_sd = two.result.noise_sd;
  EXPECT_THROW(write(), InputError);
  job_.result.alignments = {
      {.translation_mm = 10, .rotation_degrees = 5, .coverage = 0.5, .image = ramp(grid, 0)}};
  write();
  EXPECT_THAT(bytes("report.html"), HasSubstr("image 2"));
  EXPECT_EQ(statistics().at("alignments"), nlohmann::json::parse(R"([{"image": 2, "translation_mm": 10,
      "rotation_degrees": 5, "coverage": 0.5, "motion": [[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 0]]}])"));
}

TEST_F(SavingAnalysis, WhereTheAtlasDidNotFitEarlierFilesGoWithTheCommitAndNoSooner) {
  write();
  job_.save.output.overwrite = true;
  job_.result.anatomy.reset();
  job_.result.lesions.reset();
  job_.result.unexplained.reset();
  const VoxelMap whole = std::exchange(job_.result.fractions[2], {});
  EXPECT_THROW(write(), OutputError);
  EXPECT_EQ(names().size(), 33);

  job_.result.fractions[2] = whole;
  write();
  EXPECT_THAT(names(), testing::UnorderedElementsAre(
                           "s_dseg.nii.gz", "s_dseg.tsv", "s_dseg.ctbl", "s_dseg.label", "s_dseg.lut",
                           "s_label-CSF_probseg.nii.gz", "s_label-GM_probseg.nii.gz",
                           "s_label-WM_probseg.nii.gz", "s_stats.json", "s_report.html"));
  const nlohmann::json stats = statistics();
  for (const char* key : {"/atlas", "/icv_ml", "/unexplained_ml", "/lesions/volume_ml", "/lesions/count"}) {
    EXPECT_EQ(stats.at(nlohmann::json::json_pointer(key)), nullptr) << key;
  }
}

TEST_F(SavingAnalysis, ALaterResultRemovesEveryEarlierFileWithItsCommitAndNoSooner) {
  job_.save.mask = job_.save.bias = true;
  write();
  for (const char* ending : {"seg.dcm", "desc-preproc_ch4.nii.gz", "label-8_desc-posterior_probseg.nii.gz",
                             "desc-posteriorGM_probseg.nii.gz", "desc-filled_FLAIR.nii.gz",
                             "from-PDw_to-MNI152NLin2009cSym_mode-image_xfm.nii.gz"})
    std::ofstream(folder_ / (std::string("s_") + ending)) << "earlier";
  std::filesystem::create_symlink("nowhere", folder_ / "s_desc-biasfield_T2w.nii.gz");
  const std::vector<std::string> earlier = names();
  const auto write_plainly = [&] {
    const io::SaveOptions save{.prefix = folder_ / "s", .report = false, .output = {.overwrite = true}};
    io::ResultWriter(save, job_.options).write(job_.input, job_.geometry, job_.result);
  };
  const VoxelMap whole = std::exchange(job_.result.fractions[2], {});
  EXPECT_THROW(write_plainly(), OutputError);
  EXPECT_THAT(names(), testing::UnorderedElementsAreArray(earlier));

  job_.result.fractions[2] = whole;
  write_plainly();
  EXPECT_THAT(names(), testing::UnorderedElementsAre(
                           "s_dseg.nii.gz", "s_dseg.tsv", "s_stats.json", "s_label-CSF_probseg.nii.gz",
                           "s_label-GM_probseg.nii.gz", "s_label-WM_probseg.nii.gz"));
}

TEST_F(SavingAnalysis, ALaterResultSparesInputsAndTheFilesOfOthers) {
  const std::vector<std::string> others{"s_desc-corrections_dseg.nii.gz",
                                        "s_dseg.nii",
                                        "s_report.html.bak",
                                        "s_run-2_dseg.nii.gz",
                                        "s2_seg.dcm",
                                        "s_space-Mine_label-GM_probseg.nii.gz",
                                        "s_space-MNI152NLin2009cSym_label-GM_probseg.nii.gz",
                                        "s_space-MNI152NLin2009cSym_stats.json",
                                        "s_desc-brain_mask.nii.gz"};
  std::filesystem::create_directories(folder_ / "s_seg.dcm");
  for (const std::string& name : others) std::ofstream(folder_ / name) << "kept";
  std::filesystem::create_symlink("s_desc-brain_mask.nii.gz", folder_ / "mask.nii.gz");
  job_.record.input_files = {folder_ / "mask.nii.gz"};
  for (const bool overwrite : {false, true}) {
    job_.save = {.prefix = folder_ / "s", .output = {.overwrite = overwrite}};
    write();
    EXPECT_THAT(names(), testing::AllOf(testing::IsSupersetOf(others), testing::Contains("s_seg.dcm")));
  }
  job_.save.mask = true;
  EXPECT_THAT([&] { write(); }, testing::ThrowsMessage<InputError>(HasSubstr("both an input and an output")));
}

TEST_F(SavingAnalysis, MapsInStandardSpaceSaySoInTheirHeaders) {
  write();
  const auto codes = [&](const std::string& name) {
    constexpr std::size_t qform_code_offset = 252;
    std::array<std::int16_t, 2> both{};
    std::memcpy(both.data(), &bytes(name + ".nii.gz").at(qform_code_offset), sizeof both);
    return both;
  };
  EXPECT_THAT(codes("space-MNI152NLin2009cSym_label-GM_probseg"), ElementsAre(4, 4));
  EXPECT_THAT(codes("from-T1w_to-MNI152NLin2009cSym_mode-image_xfm"), ElementsAre(4, 4));
  EXPECT_THAT(codes("from-MNI152NLin2009cSym_to-T1w_mode-image_xfm"), ElementsAre(1, 1));
}

TEST_F(SavingAnalysis, TheReportEndsWithMethodsThatAreTrueToTheRun) {
  const auto methods = [&] {
    job_.save.output.overwrite = true;
    write();
    const std::string page = bytes("report.html");
    return page.substr(page.rfind("<section"));
  };
  job_.result.anatomy.value().atlas_name = "<mine>";
  std::string text = methods();
  for (const char* words : {"The FLAIR image was segmented with mixel ", version(), "extracted the brain",
                            "&#60;mine&#62;", "seeds in the FLAIR image", "filled", "cortical regions",
                            "MNI152NLin2009cSym space at 1.5 mm", "bias field"})
    EXPECT_THAT(text, HasSubstr(words));
  const std::size_t references = text.find("</p>");
  for (const char* author : {"Ashburner", "Billot", "Fonov", "Manera", "Schmidt", "Vercauteren"}) {
    EXPECT_THAT(text.substr(0, references), HasSubstr(author));
    EXPECT_THAT(text.substr(references), HasSubstr(author));
  }

  job_.input.mask = job_.input.lesions = job_.input.channels[0];
  job_.result.anatomy.reset();
  job_.result.extracted = false;
  text = methods();
  for (const char* words : {"mask was made beforehand", "with no atlas", "Lesions were outlined beforehand"})
    EXPECT_THAT(text, HasSubstr(words));
  for (const char* words : {"network", "doi:", "MNI", "aligned", "Markov"})
    EXPECT_THAT(text, testing::Not(HasSubstr(words)));
}

TEST_F(SavingAnalysis, RefusesAResultThatLacksWhatIsAskedFor) {
  const Result whole = job_.result;
  for (const auto& spoil : std::vector<std::function<void(Result&)>>{
           [](Result& result) { result.anatomy.value().parcel_labels.clear(); },
           [](Result& result) { result.anatomy.value().standard_space.reset(); },
           [](Result& result) { result.lesions.value().filled = {}; }}) {
    spoil(job_.result = whole);
    EXPECT_THROW(write(), InputError);
  }
  const PipelineOptions kept = io::keeping_results_for(job_.save, {});
  EXPECT_TRUE(kept.keep_parcels && kept.keep_standard_space && kept.keep_filled && kept.model.keep_bias);
}

TEST(SettingsTable, EachWordOfAnOptionThatChangesResultsIsReadBack) {
  int tried = 0;
  for (const io::Setting& setting : io::all_settings()) {
    if (setting.effect != io::Setting::Effect::results) continue;
    std::istringstream words(setting.placeholder);
    for (std::string word; std::getline(words, word, '|'); ++tried) {
      if (word == "DIR") continue;
      const std::string text = std::isupper(word[0]) != 0 ? "3" : word;
      io::Settings settings{.files = {.images = {"t1.nii", "t2.nii"}}};
      io::apply_setting(setting, text, settings);
      EXPECT_EQ(io::setting_text(setting, settings), text) << setting.name;
    }
  }
  EXPECT_GT(tried, 20);
}

class LoadingAnalysis : public SavingAnalysis {
 protected:
  Result load(const char* name, const Grid& grid) const {
    const io::Volume image({std::shared_ptr<void>(), job_.voxels.data()}, ScalarType::uint8,
                           io::Geometry(grid));
    return io::load_result(folder_ / name, {.channels = {image, image}});
  }
};

TEST_F(LoadingAnalysis, GivesBackWhatWasSavedInEitherLabelOrder) {
  Result& saved = job_.result;
  job_.input.channels.push_back(job_.input.channels[0]);
  for (TissueClass& tissue : saved.classes) tissue.mean = tissue.sd = {tissue.mean[0], 7};
  saved.alignments = {{.motion = {{{1, 0, 0, 1}, {0, 1, 0, 0}, {0, 0, 1, 0}}}, .translation_mm = 1}};
  job_.save = {.prefix = folder_ / "s", .report = false, .label_order = io::LabelOrder::bids};
  write();
  const Result loaded = load("s_dseg.nii.gz", saved.grid);
  EXPECT_EQ(loaded.labels, saved.labels);
  EXPECT_EQ(loaded.classes.at(2).volume_ml, saved.classes[2].volume_ml);
  EXPECT_EQ(loaded.fractions.at(1).to_vector(), saved.fractions[1].to_vector());
  EXPECT_EQ(loaded.contrasts, saved.contrasts);
  EXPECT_THAT(loaded.network, testing::Optional(testing::FieldsAre("unet", "7")));
  ASSERT_TRUE(loaded.anatomy && loaded.lesions && loaded.quality);
  EXPECT_EQ(loaded.anatomy->labels, saved.anatomy->labels);
  EXPECT_EQ(loaded.anatomy->intracranial_ml, 1500);
  EXPECT_THAT(loaded.anatomy->structures.at(1),
              testing::FieldsAre(99, "my \"own\"\tpart", ElementsAre(1, 2, 3), 1));
  EXPECT_EQ(loaded.lesions->mask, saved.lesions->mask);
  EXPECT_EQ(loaded.lesions->count, 3);
  EXPECT_THAT(loaded.lesions->parts.at(0),
              testing::FieldsAre(2, ElementsAre(1, -2.04, 3), testing::Optional(ElementsAre(-4, 5, 6)),
                                 LesionSite::juxtacortical));
  EXPECT_FALSE(loaded.lesions->parts.at(2).site);
  EXPECT_THAT(loaded.unexplained, testing::Optional(testing::FieldsAre(saved.unexplained->mask, 12.5)));
  EXPECT_EQ(loaded.quality->places, saved.quality->places);
  EXPECT_EQ(loaded.quality->verdict, Verdict::check);
  EXPECT_EQ(loaded.quality->reasons.at(0).message, "It is blurred.");
  EXPECT_EQ(loaded.alignments.at(0).image.to_vector().at(0), job_.voxels[1]);
}

TEST_F(LoadingAnalysis, AReasonKeepsItsPlaceInTheHeadOnAFlippedOrPermutedImage) {
  const auto size = job_.result.grid.size;
  job_.geometry = io::Geometry(size, {{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}});
  write();
  using Voxel = std::array<std::size_t, 3>;
  const auto place_on = [&](const Voxel& extents, const io::Affine& affine) {
    return load("s", io::Geometry(extents, affine).grid()).quality.value().places.at(0);
  };
  EXPECT_EQ(place_on(size, {{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}}), (Voxel{1, 2, 3}));
  EXPECT_EQ(place_on(size, {{{-1, 0, 0, 7}, {0, 1, 0, 0}, {0, 0, 1, 0}}}), (Voxel{6, 2, 3}));
  EXPECT_EQ(place_on({6, 8, 7}, {{{0, 1, 0, 0}, {0, 0, -1, 6}, {1, 0, 0, 0}}}), (Voxel{3, 1, 4}));
}

TEST_F(LoadingAnalysis, TellsWhetherTheResultWasCorrected) {
  job_.save.output.overwrite = true;
  for (const std::optional<std::size_t> voxels : {std::optional<std::size_t>(), {0}, {12}}) {
    job_.result.corrected_voxels = voxels;
    write();
    EXPECT_EQ(load("s_desc-corrections_dseg.nii.gz", job_.result.grid).corrected_voxels, voxels);
  }
}

TEST_F(LoadingAnalysis, OpensTheFilesOfEngineSegment) {
  io::ResultWriter({.prefix = folder_ / "s"}, job_.options).write(job_.input, job_.geometry, job_.result);
  const Result loaded = load("s", job_.result.grid);
  EXPECT_EQ(loaded.labels, job_.result.labels);
  EXPECT_FALSE(loaded.anatomy || loaded.lesions || loaded.quality);
}

TEST_F(LoadingAnalysis, NamesTheFileThatIsWrong) {
  write();
  const auto refuses = [](const char* words) { return testing::ThrowsMessage<InputError>(HasSubstr(words)); };
  const Grid& grid = job_.result.grid;
  EXPECT_THAT([&] { load("s", {{7, 8, 6}}); }, refuses("the result of another image"));
  EXPECT_THAT([&] { load("t", grid); }, refuses("t_stats.json' cannot be opened"));
  std::ofstream(folder_ / "s_desc-aseg_dseg.tsv") << "index\n";
  EXPECT_THAT([&] { load("s", grid); }, refuses(".tsv' does not match"));
  std::ofstream(folder_ / "s_stats.json") << R"({"format": 1})";
  EXPECT_THAT([&] { load("s_stats.json", grid); }, refuses("is damaged"));
  std::ofstream(folder_ / "s_stats.json")
      << R"({"a": )" << std::string(300'000, '[') << std::string(300'000, ']') << R"(, "format": 1})";
  EXPECT_THAT([&] { load("s", grid); }, refuses("levels deep"));
  resize_file(folder_ / "s_stats.json", 65 << 20);
  EXPECT_THAT([&] { load("s", grid); }, refuses("larger than 64 MiB"));
}

}  // namespace
}  // namespace mixel::report
