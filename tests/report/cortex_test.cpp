// Parcels, lobes and thickness in the files, the report and the tables.
#include <gmock/gmock.h>

#include <cmath>
#include <nlohmann/json.hpp>
#include <numeric>
#include <sstream>

#include "fixtures.hpp"
#include "mixel/cohort.hpp"
#include "mixel/io.hpp"
#include "mixel/load.hpp"
#include "report/change_tables.hpp"
#include "report/cortex_section.hpp"
#include "report/hemisphere_views.hpp"
#include "report/segmentation_page.hpp"
#include "support/json_file.hpp"
#include "support/thickness_colours.hpp"

namespace mixel::report {
namespace {

using testing::AllOf;
using testing::Each;
using testing::ElementsAre;
using testing::EndsWith;
using testing::FieldsAre;
using testing::HasSubstr;
using testing::Not;

VoxelMap map_of(const std::vector<float>& values) {
  return {values.size(), [values](std::size_t first, std::size_t count, float* out) {
            std::copy_n(&values[first], count, out);
          }};
}

/// Each hemisphere is a ball of white matter in a shell of cortex. On the left that is 1 mm thick in front
/// and 4 mm behind. On the right it is 2.5 mm on the outer side, and 1 mm on the inner.
class TwoHemispheres : public testing::Test {
 protected:
  TwoHemispheres() {
    job.save = {.prefix = folder / "s", .thickness = true};
    job.result.anatomy = {
        .structures = {{2, "Left-Cerebral-White-Matter", {}, 7}, {3, "Left-Cerebral-Cortex", {}, 5}},
        .parcels = {{2, "Left-Cerebral-White-Matter", {}, 7},
                    {1035, "ctx-lh-insula", {1, 2, 3}, 5},
                    {2035, "ctx-rh-insula", {4, 5, 6}, 4},
                    {2036, "<odd>", {}, 0}},
        .intracranial_ml = 1000,
        .lobes = {{"Left-Insula", 5}, {"Right-Insula", 4}},
        .thickness = Thickness{{},
                               2.25,
                               2.5,
                               2,
                               {{"Left-Insula", 2.5}, {"Right-Insula", 2}},
                               {{"ctx-lh-insula", 2.5}, {"ctx-rh-insula", 2}, {"<odd>", {}}}}};
    paint({{{1, 0, 0, -32}, {0, 1, 0, -32}, {0, 0, 1, -32}}});
  }
  ~TwoHemispheres() override { std::filesystem::remove_all(folder); }

  void paint(const Orientation& to_world) {
    job.geometry = io::Geometry(job.result.grid.size, to_world);
    const std::size_t voxels = job.voxels.size();
    std::vector<float> white(voxels);
    std::vector<float> mm(voxels);
    anatomy().labels.assign(voxels, 0);
    anatomy().parcel_labels.assign(voxels, 0);
    for (std::size_t i = 0; i < voxels; ++i) {
      const std::array<std::size_t, 4> voxel{i % 64, i / 64 % 64, i / 64 / 64, 1};
      const auto along = [&](int a) {
        return std::inner_product(voxel.begin(), voxel.end(), to_world[a].begin(), 0.0);
      };
      const bool is_left = along(0) < 0;
      const double radius = std::hypot(std::abs(along(0)) - 16, along(1), along(2));
      if (radius > 15) continue;
      white[i] = std::clamp(12.5 - radius, 0.0, 1.0);
      anatomy().labels[i] = (is_left ? 2 : 41) + (radius > 12 ? 1 : 0);
      if (radius <= 12) continue;
      anatomy().parcel_labels[i] = is_left ? 1035 : 2035;
      mm[i] = is_left ? (along(1) > 0 ? 1 : 4) : along(0) > 16 ? 2.5 : 1;
    }
    job.result.fractions[2] = map_of(white);
    anatomy().thickness.value().map = map_of(mm);
  }

  Anatomy& anatomy() { return job.result.anatomy.value(); }

  void withhold() {
    anatomy().thickness.reset();
    job.result.notices = {{"thickness_withheld", "The slices are <thick>."}};
  }

  nlohmann::ordered_json write() {
    job.save.output.overwrite = true;
    io::ResultWriter(job.save, PipelineOptions(), {}).write(job.input, job.geometry, job.result);
    return support::read_json_file<nlohmann::ordered_json>(folder / "s_stats.json");
  }

  Result load() const {
    const io::Volume image({std::shared_ptr<void>(), job.voxels.data()}, ScalarType::uint8, job.geometry);
    return io::load_result(folder / "s", {.channels = {image}});
  }

  /// The thickness whose colour a view has, that far from its left edge and half way up.
  static double shown_mm(const HemisphereView& view, double across) {
    const std::uint8_t* rgb = &view.pixels.at(3 * (view.height / 2 * view.width + int(across * view.width)));
    const auto likeness = [&](std::uint32_t colour) {
      const std::array<double, 3> own{double(colour >> 16), double(colour >> 8 & 255), double(colour & 255)};
      return std::inner_product(own.begin(), own.end(), rgb, 0.0) / std::hypot(own[0], own[1], own[2]);
    };
    const auto best = std::ranges::max_element(support::thickness_colours, {}, likeness) -
                      support::thickness_colours.begin();
    return std::lerp(support::thinnest_shown_mm, support::thickest_shown_mm,
                     double(best) / (support::thickness_colours.size() - 1));
  }

  const std::filesystem::path folder =
      std::filesystem::temp_directory_path() / ("mixel-cortex-" + std::to_string(std::random_device()()));
  RandomRun job{{{64, 64, 64}}, 3};
};

TEST_F(TwoHemispheres, ThicknessBringsTheParcelsAndIsReadBack) {
  const PipelineOptions kept = io::keeping_results_for(job.save, {});
  EXPECT_TRUE(kept.keep_thickness && kept.keep_parcels);
  const auto statistics = write();
  EXPECT_EQ(statistics["thickness_mm"].dump(),
            R"({"mean":2.25,"left":2.5,"right":2.0,"Left-Insula":2.5,"Right-Insula":2.0,)"
            R"("ctx-lh-insula":2.5,"ctx-rh-insula":2.0,"<odd>":null})");
  EXPECT_EQ(statistics["lobes_ml"].dump(), R"({"Left-Insula":5.0,"Right-Insula":4.0})");

  const Anatomy loaded = load().anatomy.value();
  EXPECT_EQ(loaded.parcel_labels, anatomy().parcel_labels);
  EXPECT_THAT(loaded.parcels.at(2), FieldsAre(2035, "ctx-rh-insula", ElementsAre(4, 5, 6), 4));
  EXPECT_THAT(loaded.lobes, ElementsAre(FieldsAre("Left-Insula", 5), FieldsAre("Right-Insula", 4)));
  EXPECT_EQ(loaded.thickness.value().map.to_vector(), anatomy().thickness.value().map.to_vector());
  EXPECT_THAT(
      loaded.thickness.value(),
      FieldsAre(testing::_, 2.25, 2.5, 2, ElementsAre(FieldsAre("Left-Insula", 2.5), testing::_),
                ElementsAre(FieldsAre("ctx-lh-insula", 2.5), testing::_, FieldsAre("<odd>", std::nullopt))));

  remove(folder / "s_thickness.nii.gz");
  EXPECT_FALSE(load().anatomy.value().thickness);
}

TEST_F(TwoHemispheres, NoThicknessOutlastsAResultThatHasNone) {
  const Grid mni{{2, 2, 2}, {1, 1, 1}, Orientation{{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}}};
  const VoxelMap small = map_of(std::vector<float>(8, 3));
  const VoxelMap large = job.result.fractions[0];
  anatomy().standard_space = {"MNI152NLin2009cSym",  mni,  {3, small}, {3, small}, {small, small, small},
                              {large, large, large}, small};
  job.save.standard_space = true;
  const std::array files{folder / "s_thickness.nii.gz",
                         folder / "s_space-MNI152NLin2009cSym_thickness.nii.gz"};
  const auto is_there = [&] { return std::array{exists(files[0]), exists(files[1])}; };
  write();
  EXPECT_EQ(io::read_volume(files[1]).geometry().grid().size, mni.size);
  job.save.thickness = false;
  EXPECT_FALSE(write().contains("thickness_mm"));
  EXPECT_THAT(is_there(), Each(false));

  job.save.thickness = true;
  write();
  EXPECT_THAT(is_there(), Each(true));
  withhold();
  EXPECT_TRUE(write().at("thickness_mm").is_null());
  EXPECT_THAT(is_there(), Each(false));
  EXPECT_THAT(load().notices,
              testing::Contains(FieldsAre("thickness_withheld", HasSubstr("thick"), testing::_)));
}

TEST_F(TwoHemispheres, AThicknessThatWasNeverMeasuredIsNotSavedAsWithheld) {
  anatomy().thickness.reset();
  EXPECT_THAT([&] { write(); }, testing::ThrowsMessage<InputError>(HasSubstr("lacks a map")));
  EXPECT_THAT([&] { io::result_files(job.save, PipelineOptions{.use_atlas = false}, {}); },
              testing::ThrowsMessage<InputError>(HasSubstr("need an atlas")));
}

TEST_F(TwoHemispheres, EachViewShowsItsSideWhicheverWayTheAxesRun) {
  for (const Orientation& to_world : {Orientation{{{1, 0, 0, -32}, {0, 1, 0, -32}, {0, 0, 1, -32}}},
                                      Orientation{{{0, 0, -1, 32}, {-1, 0, 0, 32}, {0, 1, 0, -32}}}}) {
    paint(to_world);
    const std::vector<HemisphereView> views = hemisphere_views(job.result, job.geometry);
    ASSERT_EQ(views.size(), 4);
    const auto seen = [&](std::size_t k) {
      return std::tuple(views[k].name, shown_mm(views[k], 0.35), shown_mm(views[k], 0.65));
    };
    EXPECT_THAT(seen(0), FieldsAre("Left, lateral", 1, 4));
    EXPECT_THAT(seen(1), FieldsAre("Left, medial", 4, 1));
    EXPECT_THAT(seen(2), FieldsAre("Right, lateral", 2.5, 2.5));
    EXPECT_THAT(seen(3), FieldsAre("Right, medial", 1, 1));
    EXPECT_EQ(views[0].pixels[2], 0);
  }
  std::ranges::replace(anatomy().labels, 41, 0);
  std::ranges::replace(anatomy().labels, 42, 0);
  EXPECT_THAT(hemisphere_views(job.result, job.geometry), testing::IsEmpty());
}

TEST_F(TwoHemispheres, TheReportHasTheFiguresOrTheReason) {
  const auto row = [](const std::string& name, const std::vector<std::string>& cells) {
    std::string html = "<td>" + name + "</td>";
    for (const std::string& cell : cells) html += R"(<td class="r">)" + cell + "</td>";
    return HasSubstr(html + "</tr>");
  };
  EXPECT_THAT(segmentation_page(job.run()),
              AllOf(row("Insula", {"2.50", "2.00", "5.0", "4.0", "0.90"}),
                    row("insula", {"2.50", "2.00", "5.0", "4.0", "0.90"}), HasSubstr("Right, medial"),
                    HasSubstr("Mean thickness<strong>2.25"), HasSubstr("% of ICV</small>"),
                    HasSubstr("Cortical thickness was"), Not(HasSubstr("<odd>"))));
  withhold();
  anatomy().intracranial_ml.reset();
  EXPECT_THAT(
      segmentation_page(job.run()),
      AllOf(row("insula", {"5.0", "4.0"}), HasSubstr("<p>The slices are &#60;thick&#62;.</p>"),
            Not(HasSubstr("medial")), Not(HasSubstr("ICV")), Not(HasSubstr("Cortical thickness was"))));
  job.save.thickness = false;
  EXPECT_EQ(cortex_section(job.run()), "");
}

std::vector<std::string> lines_of(const std::string& text) {
  std::vector<std::string> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

io::CohortSummary visits_with_cortex() {
  io::CohortSummary cohort;
  for (const double mm : {2.5, 2.4, double(NAN)}) {
    const double age = 60 + 2.0 * cohort.scans.size();
    cohort.scans.push_back({.name = std::to_string(cohort.scans.size()),
                            .participant = "p",
                            .session = std::to_string(cohort.scans.size()),
                            .status = io::CohortScan::Status::done,
                            .volumes_ml = {250, 700, 550},
                            .structures_ml = {{"Brain-Stem", 20}},
                            .attributes = {{"mean_thickness_mm", "mine"}},
                            .age_years = age,
                            .parcels_ml = {{"Brain-Stem", 20}, {"ctx-lh-insula", 70 - age}},
                            .lobes_ml = {{"Left-Insula", 8}},
                            .thickness_mm = {{"mean", mm}}});
  }
  return cohort;
}

TEST(CohortCortex, ItsColumnsComeLast) {
  const io::CohortFiles files = io::cohort_files(visits_with_cortex());
  EXPECT_THAT(
      lines_of(files.table_tsv),
      ElementsAre(
          EndsWith("\tparticipant_mean_thickness_mm\tctx-lh-insula_ml\tLeft-Insula_ml\tmean_thickness_mm"),
          EndsWith("\tmine\t10.000\t8.000\t2.500"), testing::_, EndsWith("\t6.000\t8.000\tn/a")));
  EXPECT_EQ(nlohmann::json::parse(files.columns_json)["mean_thickness_mm"]["Units"], "mm");
  EXPECT_THAT(
      lines_of(files.changes_tsv),
      ElementsAre(
          AllOf(HasSubstr("\tno_change_because\tctx-lh-insula_change_ml\t"),
                EndsWith(
                    "\tmean_thickness_change_mm\tmean_thickness_change_percent\tmean_thickness_mm_per_year")),
          EndsWith("\t-2.000\t-20.000\t-1.000\t0.000\t0.000\t0.000\t-0.100\t-4.000\t-0.0500"),
          EndsWith("\t0.000\tn/a\tn/a\tn/a")));
}

TEST(CohortCortex, AJointFitGivesItsOwnChangesAndUncertainties) {
  io::CohortSummary cohort = visits_with_cortex();
  for (io::CohortScan& scan : cohort.scans)
    scan.joint = {.first = "0", .volumes = {{"Left-Insula", 8, 5, 3}}, .thickness = {{"mean", 2.4, -2, 1.5}}};
  cohort.scans[2].joint.value().thickness = {{"mean", NAN, NAN, NAN}};
  EXPECT_THAT(lines_of(io::cohort_files(cohort).changes_tsv),
              ElementsAre(EndsWith("\tmean_thickness_uncertainty_percent"),
                          EndsWith("\t0.400\t5.000\t0.200\t3.000\t-0.050\t-2.000\t-0.0250\t1.500"),
                          EndsWith("\t3.000\tn/a\tn/a\tn/a\tn/a")));
}

TEST(ChangeTables, ThicknessStandsBesideTheVolumeOfItsPart) {
  Change change{{{.result = {.anatomy = Anatomy(), .quality = Quality()},
                  .volumes = {{"GM", 600, 1, 2}, {"Left-Insula", 8, 3, 4}},
                  .years = 2}}};
  const std::string plain = lines_of(change_table(change)).at(0);
  EXPECT_THAT(plain, EndsWith("\tchange_percent_per_year\tuncertainty_percent_per_year"));
  EXPECT_THAT(visit_from(change_json(change, {})["visits"][0]).thickness, testing::IsEmpty());

  change.visits[0].thickness = {{"mean", 2.5, -1, 0.5}, {"Left-Insula", 3, -4, 6}};
  EXPECT_THAT(
      lines_of(change_table(change)),
      ElementsAre(testing::StartsWith(plain + "\tthickness_mm\tthickness_change_percent\t"),
                  EndsWith("\t1.0000\tn/a\tn/a\tn/a\tn/a\tn/a"),
                  EndsWith("\t1.5000\t2.0000\t3.0000\t-4.0000\t6.0000\t-2.0000\t3.0000"),
                  "1\t2.0000\tmean\tn/a\tn/a\tn/a\tn/a\tn/a\t2.5000\t-1.0000\t0.5000\t-0.5000\t0.2500"));
  EXPECT_THAT(visit_from(change_json(change, {})["visits"][0]).thickness,
              ElementsAre(FieldsAre("mean", 2.5, -1, 0.5), FieldsAre("Left-Insula", 3, -4, 6)));
}

}  // namespace
}  // namespace mixel::report
