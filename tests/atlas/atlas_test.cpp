#include "atlas/atlas.hpp"

#include <gmock/gmock.h>

#include <filesystem>
#include <random>
#include <regex>
#include <span>

#include "mixel/error.hpp"
#include "mixel/io/atlas.hpp"
#include "mixel/io/read.hpp"
#include "support/text_file.hpp"

namespace mixel {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

const std::filesystem::path folder = MIXEL_ATLAS;

using TableEdit = std::function<std::string(const std::string&)>;
using MapEdit = std::function<void(image::Volume&)>;

/// The project's atlas, with one of its parts changed.
std::shared_ptr<const Atlas> edited(const std::string& part, const TableEdit& edit_table,
                                    const MapEdit& edit_map = {}) {
  const auto table = [&](const std::string& name) {
    const std::string text = support::read_text_file(folder / (name + ".tsv"));
    return name == part ? edit_table(text) : text;
  };
  io::Volume stored;
  image::Volume changed;
  const auto map = [&](const std::string& name) {
    stored = io::read_volume(folder / (name + ".nii.gz"));
    if (name != part) return stored.view();
    changed.grid = stored.view().grid;
    stored.view().visit(
        [&](const auto* voxels) { changed.values.assign(voxels, voxels + changed.grid.voxels()); });
    edit_map(changed);
    return changed.view();
  };
  return make_atlas({table, map});
}

TableEdit replacing(const std::string& pattern, const std::string& with) {
  return [=](const std::string& text) { return std::regex_replace(text, std::regex(pattern), with); };
}

void expect_built_in(const Atlas& found) {
  const std::shared_ptr<const Atlas> held = atlas::built_in();
  const Atlas& own = *held;
  EXPECT_EQ(std::tie(found.name, found.version, found.space), std::tie(own.name, own.version, own.space));
  EXPECT_TRUE(found.tissues.values == own.tissues.values);
  const auto priors = [](const Atlas& of) { return std::span(of.priors.get(), of.tissues.grid.voxels()); };
  EXPECT_TRUE(std::ranges::equal(priors(found), priors(own)));
  const auto territories = [](const Atlas& of) {
    return std::span(of.territories.get(), 3 * of.region_grid.voxels());
  };
  EXPECT_TRUE(std::ranges::equal(territories(found), territories(own)));
  EXPECT_TRUE(std::ranges::equal(found.head, own.head, {}, &image::Volume::values, &image::Volume::values));
  const auto row = [](const Structure& part) { return std::tuple(part.code, part.name, part.colour); };
  EXPECT_TRUE(std::ranges::equal(found.regions.structures, own.regions.structures, {}, row, row));
  EXPECT_TRUE(std::ranges::equal(found.regions.parcels, own.regions.parcels, {}, row, row));
}

TEST(Atlas, TheBuiltInOneIsItsFolder) { expect_built_in(*io::read_atlas(folder)); }

TEST(Atlas, TheBuiltInOneIsSharedAndGoesWithItsLastHolder) {
  std::shared_ptr<const Atlas> held = atlas::built_in();
  EXPECT_EQ(atlas::built_in(), held);
  const std::weak_ptr<const Atlas> watched = held;
  held.reset();
  EXPECT_TRUE(watched.expired());
}

TEST(Atlas, IsTheSameFromASpreadsheetsTableAndFromFloatsStoredBackwards) {
  expect_built_in(*edited("regions", [](const std::string& text) {
    return "\xEF\xBB\xBF" + replacing("\n", " \t\r\n")(text) + "\t\t\r\n";
  }));
  expect_built_in(*edited("prior_gm", {}, [](image::Volume& map) {
    std::ranges::reverse(map.values);
    const image::Vector last(map.grid.size[0] - 1, map.grid.size[1] - 1, map.grid.size[2] - 1);
    map.grid = image::grid_of(map.grid.size, image::voxel_to_world(map.grid).translate(last).scale(-1.0));
  }));
}

TEST(Atlas, WithABadTableIsRefusedWithTheCause) {
  for (const auto& [part, pattern, with, cause] : std::vector<std::array<std::string, 4>>{
           {"about", "space", "place", "about.tsv has no space in line 2"},
           {"about", "\n.*", "", "about.tsv has no rows"},
           {"regions", "\t", ",", "regions.tsv has no region"},
           {"regions", "\tleft\t17\t", "\tlinks\t17\t", "'links' as a side"},
           {"regions", "\tleft\t17\t", "\tleft\t300\t", "'300' as a code"},
           {"regions", "\tleft\t17\t", "\tleft\t17.5\t", "'17.5' as a code"},
           {"regions", "\tleft\t17\t", "\tleft\t10\t", "one to one: see 'Left-Hippocampus'"},
           {"regions", "#1b9e77", "green", "'green' as a colour"},
           {"regions", "\n15\tright.*", "", "each side of region 15"},
           {"regions", "\n16\t", "\n15\t", "two rows for the left side of region 15"},
           {"regions", "\n1\t.*", "", "each side of region 1"},
           {"regions", "\n15\t.*", "", "holds 15, which is no region"}}) {
    const auto make = std::bind(edited, part, replacing(pattern, with), MapEdit());
    EXPECT_THAT(make, ThrowsMessage<InputError>(HasSubstr(cause)));
  }
}

/// The project's atlas, with `value` wherever one map is over half its scale, and 0 elsewhere.
template <class Voxel>
std::shared_ptr<const Atlas> with_mask_as(const std::string& part, Voxel value) {
  io::Volume stored;
  std::vector<Voxel> mask;
  const auto map = [&](const std::string& name) {
    stored = io::read_volume(folder / (name + ".nii.gz"));
    const ImageView view = stored.view();
    if (name != part) return view;
    for (const auto weight : std::span(static_cast<const std::uint8_t*>(view.data), view.grid.voxels()))
      mask.push_back(weight > 127 ? value : Voxel{0});
    return ImageView(mask.data(), view.grid);
  };
  return make_atlas(
      {[](const std::string& name) { return support::read_text_file(folder / (name + ".tsv")); }, map});
}

TEST(Atlas, WithAMapOfZerosAndOnesIsRefusedInAnyType) {
  for (const std::string part : {"prior_thalamus", "prior_gm", "template", "head_wm"}) {
    const auto refused = ThrowsMessage<InputError>(testing::AllOf(HasSubstr(part), HasSubstr("0 to 255")));
    EXPECT_THAT([&] { with_mask_as<std::uint8_t>(part, 1); }, refused);
    EXPECT_THAT([&] { with_mask_as<float>(part, 1); }, refused);
  }
  EXPECT_NO_THROW(with_mask_as<std::uint8_t>("prior_thalamus", 255));
  EXPECT_NO_THROW(with_mask_as<std::uint8_t>("head_outer_t1", 1));
}

TEST(Atlas, MayRuleOutAComponentButNotATissue) {
  EXPECT_NO_THROW(with_mask_as<std::uint8_t>("prior_lesion", 0));
  EXPECT_NO_THROW(with_mask_as<float>("prior_lesion", 0));
  EXPECT_THROW(with_mask_as<std::uint8_t>("prior_wm", 0), InputError);
}

TEST(Atlas, WithAHugeTableIsRefused) {
  const auto huge =
      std::filesystem::temp_directory_path() / ("mixel-atlas-" + std::to_string(std::random_device()()));
  create_directory(huge);
  copy_file(folder / "about.tsv", huge / "about.tsv");
  resize_file(huge / "about.tsv", 2 << 20);
  EXPECT_THAT([&] { io::read_atlas(huge); }, ThrowsMessage<InputError>(HasSubstr("larger than 1 MiB")));
  remove_all(huge);
}

TEST(Atlas, WithABadMapIsRefusedByItsName) {
  const auto scaled = [](float times) {
    return [times](image::Volume& map) {
      for (float& value : map.values) value *= times;
    };
  };
  for (const auto& [edit, cause] : std::vector<std::pair<MapEdit, std::string>>{
           {[](image::Volume& map) { map.grid.orientation.reset(); }, "has no orientation"},
           {[](image::Volume& map) { map.grid.orientation.value()[0][3] += 900; }, "must lie in MNI space"},
           {scaled(1 / 255.0F), "0 to 255"},
           {scaled(4), "0 to 255"},
           {scaled(NAN), "0 to 255"}}) {
    EXPECT_THAT(std::bind(edited, "template", TableEdit(), edit),
                ThrowsMessage<InputError>(testing::AllOf(HasSubstr("'template'"), HasSubstr(cause))));
  }
  EXPECT_THAT([] { io::read_atlas(folder / ".."); }, ThrowsMessage<InputError>(HasSubstr("about.tsv")));
}

}  // namespace
}  // namespace mixel
