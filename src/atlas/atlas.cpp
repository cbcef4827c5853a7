#include "atlas/atlas.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "image/resample.hpp"
#include "mixel/error.hpp"
#include "support/large_vector.hpp"
#include "support/thread_pool.hpp"
#include "support/wide_vectors.hpp"

namespace mixel {
namespace {

using Bytes = std::vector<std::uint8_t>;

Grid grid_from(const image::Vector& corner, const std::array<std::size_t, 3>& size, double spacing_mm) {
  return image::grid_of(size, Eigen::Translation3d(corner) * Eigen::Scaling(spacing_mm));
}

Bytes bytes_on(const Grid& grid, const AtlasParts& parts, const std::string& name,
               image::Interpolation interpolation = image::Interpolation::linear) {
  const ImageView map = parts.map(name);
  if (!map.grid.orientation)
    throw InputError("bad_atlas", "The atlas's map '" + name + "' has no orientation.");
  if (map.type == ScalarType::uint8 && image::same_grid(map.grid, grid)) {
    Bytes bytes = support::large_vector<std::uint8_t>(grid.voxels());
    std::copy_n(static_cast<const std::uint8_t*>(map.data), bytes.size(), bytes.begin());
    return bytes;
  }
  support::ThreadPool alone(1);
  const std::vector<float> values =
      image::resample(map, grid, image::Affine::Identity(), interpolation, 0, {alone});
  if (!std::ranges::all_of(values, [](float value) { return value > -0.5F && value < 255.5F; }) ||
      std::ranges::max(values) <= 1) {
    throw InputError("bad_atlas", "The atlas's map '" + name +
                                      "' must lie in MNI space and hold values on a scale from 0 to 255.");
  }
  Bytes bytes(values.size());
  std::ranges::transform(values, bytes.begin(), [](float value) { return std::lrint(value); });
  return bytes;
}

image::Volume floats_on(const Grid& grid, const AtlasParts& parts, const std::string& name, float unit) {
  image::Volume volume{grid, support::large_vector<float>(grid.voxels())};
  std::ranges::transform(bytes_on(grid, parts, name), volume.values.begin(),
                         [unit](std::uint8_t byte) { return byte / unit; });
  return volume;
}

MIXEL_WIDE_VECTORS void interleave(const std::uint8_t* __restrict maps, std::size_t cells,
                                   Atlas::Priors* __restrict priors) {
  for (std::size_t i = 0; i < cells; ++i) {
    Atlas::Priors here{};
    for (int k = 0; k < Atlas::prior_count; ++k) here[k] = maps[k * cells + i];
    // Whatever the atlas says, some class must be possible.
    here[Atlas::csf] = std::max<std::uint8_t>(here[Atlas::csf], 1);
    for (std::size_t k = 0; k < here.size(); ++k) priors[i][k] = here[k];
  }
}

void add_priors(const AtlasParts& parts, Atlas& atlas) {
  constexpr std::array names{"csf",      "gm",      "wm",     "thalamus", "putamen",
                             "pallidum", "caudate", "lesion", "stem",     "wall"};
  static_assert(names.size() == Atlas::prior_count);
  const std::size_t cells = atlas.tissues.values.size();
  // One after another, and then transposed.
  Bytes maps = support::large_vector<std::uint8_t>(Atlas::prior_count * cells);
  for (int k = 0; k < Atlas::prior_count; ++k)
    std::ranges::copy(bytes_on(atlas.tissues.grid, parts, std::string("prior_") + names[k]),
                      &maps[k * cells]);
  atlas.priors = support::large_vector<Atlas::Priors>(cells);
  interleave(maps.data(), cells, atlas.priors.data());
}

MIXEL_WIDE_VECTORS void interleave(const std::uint8_t* csf, const std::uint8_t* gm, const std::uint8_t* wm,
                                   std::size_t cells, Atlas::Territories* __restrict territories) {
  for (std::size_t i = 0; i < cells; ++i) {
    territories[i][0] = csf[i];
    territories[i][1] = gm[i];
    territories[i][2] = wm[i];
  }
}

void add_territories(const AtlasParts& parts, Atlas& atlas) {
  std::array<Bytes, 3> maps;
  for (int k = 0; const std::string name : {"regions_csf", "regions_gm", "regions_wm"}) {
    const Bytes& map = maps[k++] = bytes_on(atlas.region_grid, parts, name, image::Interpolation::nearest);
    // Not std::minmax_element, which does not vectorise.
    std::uint8_t lowest = 255;
    std::uint8_t highest = 0;
    for (const std::uint8_t region : map) {
      lowest = std::min(lowest, region);
      highest = std::max(highest, region);
    }
    for (int region = lowest; region <= highest; ++region) {
      if (atlas.regions.codes[region][0].structure != 0 ||
          std::memchr(map.data(), region, map.size()) == nullptr)
        continue;
      throw InputError("bad_atlas",
                       "The atlas's map '" + name + "' holds " + std::to_string(region) +
                           ", which is no region of regions.tsv. Regions must fill the whole map.");
    }
  }
  atlas.territories = support::large_vector<Atlas::Territories>(maps[0].size());
  interleave(maps[0].data(), maps[1].data(), maps[2].data(), maps[0].size(), atlas.territories.data());
}

}  // namespace

std::shared_ptr<const Atlas> make_atlas(const AtlasParts& parts) {
  const auto made = std::make_shared<Atlas>();
  atlas::TableRow about =
      atlas::table_rows(parts.table("about"), "about", {"name", "version", "space"}).front();
  made->name = about["name"];
  made->version = about["version"];
  made->space = about["space"];
  made->regions = atlas::parse_regions(parts.table("regions"));

  const image::Vector brain_corner(-78, -114, -78);
  made->tissues = floats_on(grid_from(brain_corner, {105, 131, 111}, 1.5), parts, "template", 100);
  made->region_grid = grid_from(brain_corner, {157, 196, 166}, 1);
  add_priors(parts, *made);
  add_territories(parts, *made);
  const Grid head = grid_from({-96, -132, -78}, {65, 77, 65}, 3);
  for (int k = 0; const std::string name : {"csf", "gm", "wm", "outer_t1", "outer_t2"})
    made->head.at(k++) = floats_on(head, parts, "head_" + name, 255);
  return made;
}

}  // namespace mixel
