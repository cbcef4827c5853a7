#include "atlas/parts.hpp"

#include <algorithm>
#include <map>

namespace mixel::atlas {
namespace {

const std::map<int, const char*> deep_structures{
    {10, "left thalamus"},    {49, "right thalamus"},    {11, "left caudate"},
    {50, "right caudate"},    {12, "left putamen"},      {51, "right putamen"},
    {17, "left hippocampus"}, {53, "right hippocampus"}, {16, "brain stem"}};
constexpr std::array cerebellum_codes{7, 8, 46, 47};

std::size_t nearest_index(const image::Point& voxel, const Grid& grid) {
  const auto along = [&](int a) {
    return static_cast<std::size_t>(std::clamp(voxel[a] + 0.5F, 0.0F, static_cast<float>(grid.size[a] - 1)));
  };
  return (along(2) * grid.size[1] + along(1)) * grid.size[0] + along(0);
}

int side_of(const image::Point& place) { return place[0] > 0 ? 1 : 0; }

}  // namespace

const char* lobe_of(int parcel) {
  // Each region of the cingulate goes to the lobe beside it.
  static const std::vector<std::pair<const char*, std::vector<int>>> regions{
      {"frontal", {2, 3, 12, 14, 17, 18, 19, 20, 24, 26, 27, 28}},
      {"parietal", {8, 10, 22, 23, 25, 29, 31}},
      {"temporal", {6, 7, 9, 15, 16, 30, 34}},
      {"occipital", {5, 11, 13, 21}},
      {"insular", {35}}};
  if (parcel / 1000 != 1 && parcel / 1000 != 2) return nullptr;
  for (const auto& [lobe, numbers] : regions) {
    if (std::ranges::count(numbers, parcel % 1000) > 0) return lobe;
  }
  return nullptr;
}

Parts::Parts(const Atlas& atlas)
    : atlas_(atlas),
      to_prior_(image::voxel_to_world(atlas.tissues.grid).inverse()),
      to_region_(image::voxel_to_world(atlas.region_grid).inverse()) {}

const Regions::Codes& Parts::codes_at(const image::Point& place, int tissue) const {
  const int region = atlas_.territory(nearest_index(to_region_(place), atlas_.region_grid), tissue);
  return atlas_.regions.codes[region][side_of(place)];
}

const Atlas::Priors& Parts::priors_at(const image::Point& place) const {
  return atlas_.priors.get()[nearest_index(to_prior_(place), atlas_.tissues.grid)];
}

int Parts::deep_structure_at(const image::Point& place) const {
  constexpr int half = 127;
  const Atlas::Priors& priors = priors_at(place);
  const auto* nucleus = std::max_element(&priors[Atlas::thalamus], &priors[Atlas::lesion]);
  int code = 0;
  if (*nucleus > half) {
    code = atlas_.regions.codes[1 + nucleus - &priors[Atlas::thalamus]][side_of(place)].structure;
  } else if (priors[Atlas::gm] > half) {
    code = codes_at(place, Atlas::gm).structure;
  } else if (priors[Atlas::stem] > half) {
    code = codes_at(place, Atlas::wm).structure;
  }
  return deep_structures.contains(code) ? code : 0;
}

std::string Parts::name_at(const image::Point& place) const {
  if (const int code = deep_structure_at(place)) return deep_structure_name(code);
  const std::string side = side_of(place) == 1 ? "the right " : "the left ";
  const Regions::Codes& nearest_grey = codes_at(place, Atlas::gm);
  if (std::ranges::count(cerebellum_codes, nearest_grey.structure) > 0) return side + "cerebellum";
  const char* const lobe = lobe_of(nearest_grey.parcel);
  return lobe != nullptr ? side + lobe + " lobe" : "the depth of " + side + "hemisphere";
}

std::string deep_structure_name(int code) { return std::string("the ") + deep_structures.at(code); }

}  // namespace mixel::atlas
