// A saved change in its window.

#include <fstream>

#include "mixel-view/change_window.hpp"
#include "view/fixtures.hpp"

namespace mixel::view {
namespace {

class SavedVisits : public Viewer {
 protected:
  /// The sample, and then the same with a dark ball in its white matter.
  void save_change() const {
    const io::SubjectFiles first{.images = {MIXEL_SOURCE_DIR "/volumes/ch2bet.nii.gz"}};
    std::vector visits{io::load_subject(first)};
    const ImageView sample = visits[0].channels[0].view();
    const auto* const stored = static_cast<const std::uint8_t*>(sample.data);
    std::vector voxels(stored, stored + sample.grid.voxels());
    for (int i = 0; i < std::ssize(voxels); ++i) {
      const Place place{i % 181, i / 181 % 217, i / 181 / 217};
      if (std::hypot(place[0] - 116, place[1] - 110, place[2] - 106) < 4) voxels[i] = 75;
    }
    const io::SubjectFiles second{
        .images = {write("later.nii", {voxels.data(), sample.grid}, visits[0].geometry())}};
    visits.push_back(io::load_subject(second));
    io::ChangeWriter({.prefix = folder / "p", .report = false}, {}, {first, second})
        .write(visits, Engine().measure_change({visits[0].input(), visits[1].input()}));
  }

  ChangeWindow& opened(const char* name) {
    window.open_change(folder / name);
    return *window.findChildren<ChangeWindow*>().back();
  }
};

TEST_F(SavedVisits, GoesToANewLesionAndFlickers) {
  save_change();
  const ChangeWindow& shown = opened("p_change.tsv");
  auto& lesions = *shown.findChild<QListWidget*>("lesions");
  ASSERT_TRUE(eventually([&] { return shown.findChild<QLabel*>("verdict")->text() != "Reading…"; }));
  ASSERT_EQ(lesions.count(), 1);
  EXPECT_TRUE(lesions.item(0)->text().startsWith("new"));
  lesions.setCurrentRow(0);
  const Scene& scene = shown.scene();
  const std::size_t cursor = scene.scan->voxel_axes.offset(scene.cursor);
  EXPECT_EQ(scene.changed->at(cursor), 1);
  const auto shade = [&] {
    return static_cast<const std::uint8_t*>(scene.image(scene.channel).value().data)[cursor];
  };
  const int later = shade();
  shown.findChild<QCheckBox*>("flicker")->setChecked(true);
  ASSERT_TRUE(eventually([&] { return scene.channel == 0; }));
  EXPECT_GT(shade(), 1.3 * later);
  EXPECT_TRUE(eventually([&] { return scene.channel == 1; }));
}

TEST_F(SavedVisits, ADamagedFileGetsItsCause) {
  std::ofstream(folder / "bad_change.json") << R"({"format": 1, "visits": 3})";
  const QLabel& verdict = *opened("bad_change.json").findChild<QLabel*>("verdict");
  EXPECT_TRUE(eventually([&] { return verdict.text().contains("damaged"); }));
}

}  // namespace
}  // namespace mixel::view
