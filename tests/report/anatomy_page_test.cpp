// What Engine::analyse adds to the report.
#include <gmock/gmock.h>

#include <cmath>

#include "fixtures.hpp"
#include "report/anatomy_sections.hpp"
#include "report/quality_sections.hpp"
#include "report/segmentation_page.hpp"

namespace mixel::report {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

/// A cube of 80 mm.
class AnalysedPage : public testing::Test {
 protected:
  static std::size_t voxel(std::size_t x, std::size_t y, std::size_t z) { return (z * 40 + y) * 40 + x; }

  /// The captions of the slices, such as "z = 20".
  static std::vector<std::string> positions(const std::string& html) {
    const std::string start = "<figcaption>";
    std::vector<std::string> found;
    for (auto at = html.find(start); at != std::string::npos; at = html.find(start, at)) {
      at += start.size();
      found.push_back(html.substr(at, html.find(" mm", at) - at));
    }
    return found;
  }

  std::string section(std::string (*make)(const Album&)) const {
    const report::Run run = job.run();
    return make(Album(run, 256));
  }

  RandomRun job{{{40, 40, 40}, {2, 2, 2}}, 3, 2};
  Result& result = job.result;
};

TEST_F(AnalysedPage, BeginsWithTheVerdictAndGivesNoReasonTwice) {
  result.quality = {Verdict::fail, {{"motion", "<b>It moved."}}, {{"<ghosts>", 0.25}}};
  result.warnings = {"<b>It moved.", "Something else."};
  const std::string page = segmentation_page(job.run());
  EXPECT_EQ(page.find("<section"), page.find(R"(<section class="warnings verdict fail"><h2>Verdict: fail)"));
  EXPECT_EQ(page.find("It moved."), page.rfind("It moved."));
  EXPECT_THAT(page,
              AllOf(HasSubstr("&#60;b&#62;It moved."), HasSubstr("1 warning</h2><ul><li>Something else."),
                    HasSubstr(R"(&#60;ghosts&#62;</td><td class="r">0.25)")));
  result.quality = Quality();
  result.warnings.clear();
  EXPECT_THAT(verdict_section(job.run()), AllOf(HasSubstr("Verdict: pass"), Not(HasSubstr("No warnings"))));
}

TEST_F(AnalysedPage, CutsEachImageThroughThePlaceOfAReason) {
  Quality& quality =
      result.quality.emplace(Quality{Verdict::check, {{"noisy", "Anywhere."}, {"signal_lost", "<b>Here."}}});
  EXPECT_EQ(section(places_section), "");
  quality.places = {std::nullopt, std::array<std::size_t, 3>{5, 30, 7}};
  const std::string html = section(places_section);
  EXPECT_THAT(positions(html), AllOf(testing::SizeIs(6), testing::IsSupersetOf({"z = 14", "y = 60"})));
  EXPECT_THAT(html, AllOf(HasSubstr("&#60;b&#62;Here."), HasSubstr("<ellipse"), Not(HasSubstr("Anywhere"))));
}

TEST_F(AnalysedPage, PairsStructuresAndCutsThroughTheDeepOnes) {
  Anatomy& anatomy = result.anatomy.emplace();
  anatomy.structures = {{16, "<Stem>", {1, 2, 3}, 20},
                        {17, "Left-Hippocampus", {220, 216, 20}, 4.2},
                        {18, "Left-Alone", {}, 0},
                        {53, "Right-Hippocampus", {220, 216, 20}, 3.8}};
  anatomy.labels.assign(job.voxels.size(), 16);
  anatomy.labels[voxel(5, 30, 7)] = 17;
  anatomy.labels[voxel(35, 30, 7)] = 53;
  anatomy.intracranial_ml = 1432.1;
  const std::string html = section(structures_section);
  EXPECT_THAT(positions(html), AllOf(testing::SizeIs(8), testing::IsSupersetOf({"z = 14", "y = 60"})));
  EXPECT_THAT(
      html,
      AllOf(
          HasSubstr(R"(>Hippocampus</td><td class="r">4.20</td><td class="r">3.80</td><td class="r">+10.0<)"),
          HasSubstr("Left-Alone</td>"), HasSubstr("<title>Right-Hippocampus</title>"), HasSubstr("#dcd814"),
          Not(HasSubstr("<Stem>"))));
  EXPECT_THAT(segmentation_page(job.run()), HasSubstr("Intracranial<strong>1432.1"));
}

TEST_F(AnalysedPage, ShowsLesionsWhereTheyAreOnTheFlair) {
  result.contrasts = {Contrast::t1, Contrast::flair};
  Lesions& lesions = result.lesions.emplace();
  lesions.mask.resize(job.voxels.size());
  EXPECT_EQ(section(lesions_section), "");
  EXPECT_THAT(segmentation_page(job.run()), HasSubstr("Lesions<strong>0.0"));
  lesions.mask[voxel(3, 4, 5)] = lesions.mask.back() = 1;
  const std::string html = section(lesions_section);
  EXPECT_THAT(positions(html), ElementsAre("z = 10", "z = 78"));
  EXPECT_THAT(html, HasSubstr("image 2 (FLAIR)"));
}

TEST_F(AnalysedPage, RingsTheWorstFitsWhicheverWayTheAxesRun) {
  result.quality.emplace().misfit = {job.voxels.size(), [](std::size_t first, std::size_t count, float* out) {
                                       for (std::size_t i = first; i < first + count; ++i) {
                                         *out++ = i == voxel(9, 11, 31)    ? 0.9F
                                                  : i == voxel(11, 11, 31) ? 0.8F
                                                  : i == voxel(31, 31, 5)  ? 0.4F
                                                                           : 0;
                                       }
                                     }};
  std::string html = section(misfit_section);
  EXPECT_THAT(positions(html), ElementsAre("z = 62", "y = 22", "z = 10", "y = 62"));
  EXPECT_THAT(html, AllOf(HasSubstr("90%, 40% at"), HasSubstr(R"(cx="19.0" cy="57.0")")));

  job.geometry = {result.grid.size, {{{0, 0, -2, 0}, {2, 0, 0, 0}, {0, -2, 0, 0}}}};
  html = section(misfit_section);
  EXPECT_THAT(positions(html), ElementsAre("z = -22", "y = 18", "z = -62", "y = 62"));
  EXPECT_THAT(html, HasSubstr(R"(cx="17.0" cy="61.0")"));
}

TEST_F(AnalysedPage, GivesEachChannelsMotionEvenIfItSeesNothing) {
  const std::vector<float> unseen(job.voxels.size(), NAN);
  job.input.channels[1] = ImageView(unseen.data(), result.grid);
  result.alignments = {{.translation_mm = 3.14, .rotation_degrees = 2, .coverage = 0}};
  EXPECT_THAT(segmentation_page(job.run()),
              AllOf(HasSubstr("Alignment of image 2"), HasSubstr("Moved by 3.1 mm and 2.0°; it covers 0%"),
                    Not(HasSubstr("nan,"))));
}

}  // namespace
}  // namespace mixel::report
