#include "atlas/atlas.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "image/resample.hpp"
#include "mixel/error.hpp"
#include "support/pages.hpp"
#include "support/thread_pool.hpp"
#include "support/wide_vectors.hpp"

namespace mixel {
namespace {

using Bytes = std::vector<std::uint8_t>;

Grid grid_from(const image::Vector& corner, const std::array<std::size_t, 3>& size, double spacing_mm) {
  return image::grid_of(size, Eigen::Translation3d(corner) * Eigen::Scaling(spacing_mm));
}

/// The voxels of a map. They last until the atlas's next map is asked for.
struct ByteMap {
  Bytes resampled;
  std::span<const std::uint8_t> voxels;
};

/// What a map holds, which decides how it is resampled and checked.
enum class Content {
  /// Weights from 0 to 255.
  weights,
  /// The same, or all zeros to rule a component out.
  weights_or_nothing,
  /// The numbers of regions, which have no scale.
  regions,
  /// No result depends on it.
  unused
};

/// Not std::ranges::max, which does not vectorise.
MIXEL_WIDE_VECTORS std::uint8_t highest_of(std::span<const std::uint8_t> voxels) {
  std::uint8_t highest = 0;
  for (const std::uint8_t value : voxels) highest = std::max(highest, value);
  return highest;
}

bool is_all_zero(const ImageView& map) {
  return map.visit([&](const auto* voxels) {
    return std::all_of(voxels, voxels + map.grid.voxels(), [](auto value) { return value == 0; });
  });
}

ByteMap bytes_on(const Grid& grid, const AtlasParts& parts, const std::string& name, Content content) {
  const ImageView map = parts.map(name);
  if (!map.grid.orientation)
    throw InputError("bad_atlas", "The atlas's map '" + name + "' has no orientation.");
  const auto off_scale = [&] {
    return InputError("bad_atlas", "The atlas's map '" + name +
                                       "' must lie in MNI space and hold values on a scale from 0 to 255.");
  };
  // A mask or a probability from 0 to 1 would count for next to nothing beside the other maps.
  const auto check_scale = [&](float highest) {
    if (highest > 1 || content == Content::regions || content == Content::unused) return;
    if (content == Content::weights || !is_all_zero(map)) throw off_scale();
  };
  if (map.type == ScalarType::uint8 && image::same_grid(map.grid, grid)) {
    const std::span voxels(static_cast<const std::uint8_t*>(map.data), grid.voxels());
    check_scale(highest_of(voxels));
    return {{}, voxels};
  }
  support::ThreadPool alone(1);
  const auto interpolation =
      content == Content::regions ? image::Interpolation::nearest : image::Interpolation::linear;
  const std::vector<float> values =
      image::resample(map, grid, image::Affine::Identity(), interpolation, 0, {alone});
  if (!std::ranges::all_of(values, [](float value) { return value > -0.5F && value < 255.5F; }))
    throw off_scale();
  check_scale(std::rint(std::ranges::max(values)));
  ByteMap bytes{Bytes(values.size())};
  std::ranges::transform(values, bytes.resampled.begin(), [](float value) { return std::lrint(value); });
  bytes.voxels = bytes.resampled;
  return bytes;
}

image::Volume floats_on(const Grid& grid, const AtlasParts& parts, const std::string& name, float unit,
                        Content content) {
  const ByteMap map = bytes_on(grid, parts, name, content);
  image::Volume volume{grid, {map.voxels.begin(), map.voxels.end()}};
  for (float& value : volume.values) value /= unit;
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
  // The maps lie one after another at first, and are then transposed.
  const auto maps = support::allocate_array<std::uint8_t>(Atlas::prior_count * cells);
  for (int k = 0; k < Atlas::prior_count; ++k) {
    const Content content = k <= Atlas::wm ? Content::weights : Content::weights_or_nothing;
    std::ranges::copy(bytes_on(atlas.tissues.grid, parts, std::string("prior_") + names[k], content).voxels,
                      maps.get() + k * cells);
  }
  atlas.priors = support::allocate_array<Atlas::Priors>(cells);
  interleave(maps.get(), cells, atlas.priors.get());
}

void add_territories(const AtlasParts& parts, Atlas& atlas) {
  atlas.territories = support::allocate_array<std::uint8_t>(3 * atlas.region_grid.voxels());
  std::uint8_t* next = atlas.territories.get();
  for (const std::string name : {"regions_csf", "regions_gm", "regions_wm"}) {
    const ByteMap read = bytes_on(atlas.region_grid, parts, name, Content::regions);
    const std::span map = read.voxels;
    next = std::ranges::copy(map, next).out;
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
  made->tissues =
      floats_on(grid_from(brain_corner, {105, 131, 111}, 1.5), parts, "template", 100, Content::weights);
  made->region_grid = grid_from(brain_corner, {157, 196, 166}, 1);
  add_priors(parts, *made);
  add_territories(parts, *made);
  const Grid head = grid_from({-96, -132, -78}, {65, 77, 65}, 3);
  for (int k = 0; const std::string name : {"csf", "gm", "wm", "outer_t1", "outer_t2"}) {
    const Content content = name.starts_with("outer") ? Content::unused : Content::weights_or_nothing;
    made->head.at(k++) = floats_on(head, parts, "head_" + name, 255, content);
  }
  return made;
}

}  // namespace mixel
