#include "scene.hpp"

#include <algorithm>
#include <cmath>

#include "mixel/colours.hpp"
#include "support/thickness_colours.hpp"

namespace mixel::view {
namespace {

constexpr std::uint32_t opaque = 0xff000000;
constexpr double checker_mm = 24;
/// Marks what the user has taken out of the brain. No structure has a colour like it.
constexpr std::uint32_t not_brain_rgb = 0x00a0ff;

/// `weight` is the colour's share, out of 256.
std::uint32_t tinted(std::uint32_t grey, std::uint32_t colour, std::uint32_t weight) {
  std::uint32_t mixed = opaque;
  for (int shift = 0; shift < 24; shift += 8) {
    mixed |= (grey * (256 - weight) + (colour >> shift & 0xff) * weight) >> 8 << shift;
  }
  return mixed;
}

/// A volume's voxels in the slice through the cursor.
template <class Voxel, class Convert>
auto cut(const Scene& scene, Plane plane, const Voxel* voxels, const Convert& convert) {
  const VoxelAxes& volume = scene.scan->voxel_axes;
  const PlaneAxes axes = axes_of(plane);
  const int width = volume.size(axes.across);
  const std::ptrdiff_t step = volume.stride(axes.across);
  std::vector<decltype(convert(*voxels))> pixels(static_cast<std::size_t>(width) * volume.size(axes.up));
  Place row{};
  row[axes.through] = scene.cursor[axes.through];
  for (auto* out = pixels.data(); row[axes.up] < volume.size(axes.up); ++row[axes.up]) {
    const Voxel* in = voxels + volume.offset(row);
    for (int x = 0; x < width; ++x) *out++ = convert(in[x * step]);
  }
  return pixels;
}

Labels shades_of(const Scene& scene, Plane plane, const ImageView& image, const GreyWindow& grey) {
  const double black = grey.level - grey.width / 2;
  const double gain = 255 / grey.width;
  return image.visit([&](const auto* voxels) {
    return cut(scene, plane, voxels, [=](double value) {
      const double scaled = (value - black) * gain;
      // Written so that NaN is black.
      return static_cast<std::uint8_t>(scaled > 0 ? std::min(scaled, 255.0) : 0);
    });
  });
}

Labels shown_shades(const Scene& scene, Plane plane) {
  const ImageView first = scene.scan->subject.channels[0].view();
  Labels shades = shades_of(scene, plane, scene.image(scene.channel).value_or(first), scene.grey);
  if (!scene.checkerboard || scene.channel == 0) return shades;
  const Labels others = shades_of(scene, plane, first, scene.scan->greys[0]);
  const VoxelAxes& volume = scene.scan->voxel_axes;
  const PlaneAxes axes = axes_of(plane);
  const auto square = [&](int axis, int at) {
    return static_cast<int>(at * volume.spacing_mm(axis) / checker_mm);
  };
  for (int y = 0, i = 0; y < volume.size(axes.up); ++y) {
    for (int x = 0; x < volume.size(axes.across); ++x, ++i) {
      if ((square(axes.across, x) + square(axes.up, y)) % 2 != 0) shades[i] = others[i];
    }
  }
  return shades;
}

/// A slice's colours, where 0 is none.
struct Layer {
  std::vector<std::uint32_t> colours;
  double opacity = 1;
};

/// The colour of each code up to the highest that a structure has.
std::vector<std::uint32_t> palette_of(const std::vector<Structure>& structures) {
  std::vector<std::uint32_t> palette;
  for (const Structure& one : structures) {
    palette.resize(std::max<std::size_t>(palette.size(), one.code + 1));
    palette[one.code] = colour_of(one);
  }
  return palette;
}

template <class Code>
Layer label_layer(const Scene& scene, Plane plane, const std::vector<Code>& labels,
                  const std::vector<std::uint32_t>& palette) {
  return {
      cut(scene, plane, labels.data(), [&](Code code) { return code < palette.size() ? palette[code] : 0U; }),
      scene.opacity};
}

/// It is twice as opaque as labels are, since its colours are read against a scale.
Layer thickness_layer(const Scene& scene, Plane plane) {
  return {cut(scene, plane, scene.done->thickness_mm.data(),
              [](float mm) { return mm > 0 ? opaque | support::thickness_rgb(mm) : 0U; }),
          std::min(2 * scene.opacity, 1.0)};
}

/// With the colours that the overlay of the structures has.
Layer correction_layer(const Scene& scene, Plane plane) {
  std::vector<std::uint32_t> palette = palette_of(scene.result()->anatomy.value().structures);
  palette.resize(256);
  palette[lesion_code] = lesion_colour();
  palette[not_brain] = opaque | not_brain_rgb;
  return label_layer(scene, plane, *scene.corrections, palette);
}

/// Puts the strokes that the result does not follow yet in place of what the layers have there.
void add_new_strokes(const Scene& scene, Plane plane, std::vector<Layer>& layers) {
  const auto codes_in = [&](const Labels& codes) {
    return cut(scene, plane, codes.data(), [](std::uint8_t code) { return code; });
  };
  const Labels wanted = codes_in(*scene.corrections);
  const Labels fitted = scene.done->corrections ? codes_in(*scene.done->corrections) : Labels(wanted.size());
  Layer strokes = correction_layer(scene, plane);
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    const bool is_new = wanted[i] != fitted[i] && wanted[i] != uncorrected;
    if (!is_new || wanted[i] == not_brain) strokes.colours[i] = 0;
    if (!is_new) continue;
    for (Layer& layer : layers) layer.colours[i] = 0;
  }
  layers.push_back(std::move(strokes));
}

/// A later one covers an earlier one.
std::vector<Layer> shown_layers(const Scene& scene, Plane plane) {
  std::vector<Layer> layers;
  const auto add = [&](const auto& labels, const std::vector<std::uint32_t>& palette) {
    layers.push_back(label_layer(scene, plane, labels, palette));
  };
  if (scene.changed && scene.show_labels) {
    std::vector<std::uint32_t> palette(256);
    for (const ChangedLesion::Kind kind : lesion_change_kinds) palette[int(kind)] = opaque | kind_rgb(kind);
    add(*scene.changed, palette);
  }
  if (!scene.labels || !scene.show_labels) return layers;
  const Result* result = scene.result();
  const Overlay overlay = scene.shown_overlay();
  if (overlay == Overlay::corrections) return {correction_layer(scene, plane)};
  if (overlay == Overlay::tissues) {
    std::vector<std::uint32_t> palette(256);
    for (int label = 1; label < std::ssize(palette); ++label) palette[label] = label_colour(label);
    add(*scene.labels, palette);
  } else if (overlay == Overlay::structures && result->anatomy) {
    add(result->anatomy->labels, palette_of(result->anatomy->structures));
  } else if (overlay == Overlay::parcels && result->anatomy) {
    add(result->anatomy->parcel_labels, palette_of(result->anatomy->parcels));
  } else if (overlay == Overlay::thickness) {
    layers.push_back(thickness_layer(scene, plane));
  }
  if (result != nullptr && result->lesions) add(result->lesions->mask, {0, lesion_colour()});
  if (scene.has(Overlay::corrections) && scene.corrections != scene.done->corrections)
    add_new_strokes(scene, plane, layers);
  return layers;
}

}  // namespace

PlaneAxes axes_of(Plane plane) {
  return {static_cast<int>(plane), plane == Plane::sagittal ? 1 : 0, plane == Plane::axial ? 1 : 2};
}

std::uint32_t label_colour(int label) { return opaque | class_rgb(label - 1); }

std::uint32_t colour_of(const Structure& structure) {
  const auto [red, green, blue] = structure.colour;
  return opaque | red << 16 | green << 8 | blue;
}

std::uint32_t lesion_colour() { return opaque | lesion_rgb; }

void Scene::go_to(const Place& place) {
  cursor = place;
  for (int axis = 0; axis < 3 && zoom > 1; ++axis) centre[axis] = place[axis] + 0.5;
}

void Scene::reset_view() {
  for (int axis = 0; axis < 3; ++axis) {
    cursor[axis] = scan->voxel_axes.size(axis) / 2;
    centre[axis] = scan->voxel_axes.size(axis) / 2.0;
  }
  zoom = 1;
  show_channel(channel);
}

std::optional<ImageView> Scene::image(std::size_t index) const {
  if (index >= scan->subject.channels.size()) return std::nullopt;
  const io::Geometry& first = scan->subject.geometry();
  if (done && index > 0 && index <= done->aligned->size() && !(*done->aligned)[index - 1].empty()) {
    return ImageView((*done->aligned)[index - 1].data(), first.grid());
  }
  const io::Geometry& own = scan->subject.channels[index].geometry();
  if (own.grid().size != first.grid().size || own.affine() != first.affine()) return std::nullopt;
  return scan->subject.channels[index].view();
}

void Scene::show_channel(std::size_t index) {
  channel = image(index) ? index : 0;
  grey = usual_grey();
}

const Result* Scene::result() const {
  return done && labels.get() == &done->result.labels ? &done->result : nullptr;
}

bool Scene::has(Overlay kind) const {
  if (kind == Overlay::tissues) return true;
  const Result* shown = result();
  if (shown == nullptr) return false;
  if (kind == Overlay::lesions) return shown->lesions.has_value();
  if (kind == Overlay::corrections) return corrections && shown->anatomy;
  if (kind == Overlay::thickness) return !done->thickness_mm.empty();
  return shown->anatomy && (kind == Overlay::structures || !shown->anatomy->parcel_labels.empty());
}

Overlay Scene::shown_overlay() const {
  if (has(overlay)) return overlay;
  return has(Overlay::structures) ? Overlay::structures : Overlay::tissues;
}

std::uint8_t Scene::structure_at(std::size_t voxel) const {
  if (const std::uint8_t code = corrections ? (*corrections)[voxel] : uncorrected; code != uncorrected)
    return code == not_brain ? 0 : code;
  const Result& shown = done->result;
  return shown.lesions && shown.lesions->mask[voxel] != 0 ? lesion_code : shown.anatomy.value().labels[voxel];
}

Slice Scene::slice(Plane plane) const {
  const Labels shades = shown_shades(*this, plane);
  Slice shown{std::vector<std::uint32_t>(shades.size())};
  std::ranges::transform(shades, shown.pixels.begin(),
                         [](std::uint32_t shade) { return opaque | shade * 0x010101; });
  // The thickness has no patches of one colour.
  const bool is_outlined = outlines && shown_overlay() != Overlay::thickness;
  if (is_outlined) shown.outlined.resize(shades.size());
  for (const Layer& layer : shown_layers(*this, plane)) {
    const std::uint32_t weight = std::lround(256 * layer.opacity);
    for (std::size_t i = 0; i < shades.size(); ++i) {
      const std::uint32_t colour = layer.colours[i];
      if (colour == 0) continue;
      if (is_outlined) {
        shown.outlined[i] = colour;
      } else {
        shown.pixels[i] = tinted(shades[i], colour, weight);
      }
    }
  }
  return shown;
}

}  // namespace mixel::view
