// The codes are those of DICOM PS3.16: CID 7150 for the categories, CID 7140 and 7153 for the anatomy.

#include "io/dicom_segments.hpp"

#include <algorithm>
#include <map>
#include <string_view>

#include "mixel/colours.hpp"

namespace mixel::io {
namespace {

using protocol::Code;

constexpr Code anatomical_structure{{"123037004"}, {"SCT"}, {"Anatomical Structure"}};
constexpr Code abnormal_structure{{"49755003"}, {"SCT"}, {"Morphologically Abnormal Structure"}};
constexpr Code body_substance{{"91720002"}, {"SCT"}, {"Body Substance"}};
constexpr Code any_tissue{{"85756007"}, {"SCT"}, {"Tissue"}};
constexpr Code any_structure{{"128319008"}, {"SCT"}, {"Intracranial structure"}};
constexpr Code any_lesion{{"52988006"}, {"SCT"}, {"Lesion"}};
constexpr Code cerebrospinal_fluid{{"65216001"}, {"SCT"}, {"Cerebrospinal Fluid"}};
constexpr Code left_side{{"7771000"}, {"SCT"}, {"Left"}};
constexpr Code right_side{{"24028007"}, {"SCT"}, {"Right"}};

/// FreeSurfer's colour for lesions.
constexpr std::array<std::uint8_t, 3> lesion_rgb{200, 70, 255};

/// By name and not by number, which in a user's atlas may mean anything.
Code type_of(std::string_view name, const Code& otherwise) {
  static const std::map<std::string_view, Code> types{
      {"CSF", cerebrospinal_fluid},
      {"GM", {{"389081007"}, {"SCT"}, {"Gray Matter"}}},
      {"WM", {{"389080008"}, {"SCT"}, {"White Matter"}}},
      {"Cerebral-White-Matter", {{"68523003"}, {"SCT"}, {"Cerebral White Matter"}}},
      {"Cerebral-Cortex", {{"40146001"}, {"SCT"}, {"Cerebral cortex"}}},
      {"Lateral-Ventricle", {{"66720007"}, {"SCT"}, {"Lateral ventricle"}}},
      {"Inf-Lat-Vent", {{"53118009"}, {"SCT"}, {"Inferior Horn of Lateral Ventricle"}}},
      {"Cerebellum-White-Matter", {{"33060004"}, {"SCT"}, {"Cerebellar white matter"}}},
      {"Cerebellum-Cortex", {{"25991003"}, {"SCT"}, {"Cerebellar Cortex"}}},
      {"Thalamus", {{"42695009"}, {"SCT"}, {"Thalamus"}}},
      {"Caudate", {{"11000004"}, {"SCT"}, {"Caudate nucleus"}}},
      {"Putamen", {{"89278009"}, {"SCT"}, {"Putamen"}}},
      {"Pallidum", {{"14738005"}, {"SCT"}, {"Globus pallidus"}}},
      {"Hippocampus", {{"5366008"}, {"SCT"}, {"Hippocampus"}}},
      {"Amygdala", {{"4958002"}, {"SCT"}, {"Amygdala"}}},
      {"Accumbens-area", {{"427667007"}, {"SCT"}, {"Nucleus accumbens"}}},
      {"VentralDC", {{"110700"}, {"DCM"}, {"Ventral Diencephalon"}}},
      {"3rd-Ventricle", {{"49841001"}, {"SCT"}, {"Third ventricle"}}},
      {"4th-Ventricle", {{"35918002"}, {"SCT"}, {"Fourth ventricle"}}},
      {"Brain-Stem", {{"119238007"}, {"SCT"}, {"Brain stem"}}},
      {"WM-hypointensities", {{"110701"}, {"DCM"}, {"White Matter T1 Hypointensity"}}}};
  const auto found = types.find(name);
  return found != types.end() ? found->second : otherwise;
}

/// At most 64 characters that mean the same in every character set; a backslash would start a second value.
protocol::Text segment_label(std::string name) {
  std::ranges::replace_if(
      name, [](char letter) { return letter < ' ' || letter > '~' || letter == '\\'; }, '_');
  protocol::Text label{};
  name.copy(label.data(), 64);
  return label;
}

SegmentLayer tissue_layer(const Result& result) {
  SegmentLayer layer{&result.labels};
  for (std::size_t k = 0; k < result.classes.size(); ++k) {
    const std::string& name = result.classes[k].name;
    const auto channel = [&](int shift) { return static_cast<std::uint8_t>(class_rgb(k) >> shift); };
    layer.segments.emplace_back(
        k + 1, protocol::Segment{.label = segment_label(result.classes.size() == 3 ? name : "Class " + name),
                                 .category = name == "CSF" ? body_substance : any_tissue,
                                 .type = type_of(name, any_tissue),
                                 .rgb = {channel(16), channel(8), channel(0)}});
  }
  return layer;
}

protocol::Segment structure_segment(const Structure& structure, const Result& result) {
  const std::string_view name = structure.name;
  const bool left = name.starts_with("Left-");
  const bool right = name.starts_with("Right-");
  // FreeSurfer's "CSF" is only the fluid outside the ventricles.
  const bool is_taken = std::ranges::count(result.classes, name, &TissueClass::name) > 0;
  return {.label = segment_label(is_taken ? "Other-" + structure.name : structure.name),
          .category = name == "CSF" ? body_substance : anatomical_structure,
          .type = type_of(left || right ? name.substr(name.find('-') + 1) : name, any_structure),
          .side = left    ? left_side
                  : right ? right_side
                          : Code(),
          .rgb = structure.colour};
}

}  // namespace

std::vector<SegmentLayer> segment_layers(const Result& result) {
  std::vector<SegmentLayer> layers{tissue_layer(result)};
  if (result.anatomy) {
    SegmentLayer& layer = layers.emplace_back(SegmentLayer{&result.anatomy->labels});
    for (const Structure& structure : result.anatomy->structures) {
      if (structure.code != lesion_code || !result.lesions)
        layer.segments.emplace_back(structure.code, structure_segment(structure, result));
    }
  }
  if (result.lesions) {
    const protocol::Segment lesions{
        .label = {"Lesions"}, .category = abnormal_structure, .type = any_lesion, .rgb = lesion_rgb};
    layers.push_back({&result.lesions->mask, {{1, lesions}}});
  }
  return layers;
}

}  // namespace mixel::io
