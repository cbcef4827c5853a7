#include "io/dicom_kind.hpp"

#include <array>

#include "io/text.hpp"
#include "support/words.hpp"

namespace mixel::io {
namespace {

using support::has_part;
using support::has_word;

/// A brain in 8 mm slices has 15.
constexpr std::size_t least_brain_slices = 10;
/// A series in three planes has few slices in each. More are a volume with its reference pictures.
constexpr std::size_t most_localiser_slices = 32;

std::optional<Contrast> contrast_in_description(const std::string& name) {
  const bool t1 = has_part(name, {"t1", "mprage", "mp-rage", "mp2rage", "spgr", "bravo"});
  // A "T1 FLAIR" is weighted by T1.
  if (!t1 && has_part(name, {"flair", "dark-fluid", "dark_fluid", "da-fl"})) return Contrast::flair;
  const bool t2 = has_part(name, {"t2"});
  const bool pd = has_word(name, {"pd", "pdw", "pdt2"});
  if (int{t1} + int{t2} + int{pd} != 1) return std::nullopt;
  return t1 ? Contrast::t1 : t2 ? Contrast::t2 : Contrast::pd;
}

/// Spin echoes with a long repetition time. The limits, in ms, lie between the usual clinical ranges.
std::optional<Contrast> contrast_in_timing(const protocol::Frame& frame) {
  const double echo = frame.key.echo_microseconds / 1000.0;
  const int inversion = frame.key.inversion_milliseconds;
  if (frame.repetition_ms < 1800 || echo < 8) return std::nullopt;
  if (echo >= 60) return inversion >= 1500 ? Contrast::flair : Contrast::t2;
  return inversion <= 0 ? std::optional(Contrast::pd) : std::nullopt;
}

std::string plain_manufacturer(const std::string& name) {
  for (const char* maker : {"Siemens", "Philips", "GE", "Toshiba", "Canon", "Hitachi", "Bruker", "UIH"}) {
    if (has_word(name, {support::lower_case(maker)})) return maker;
  }
  return name;
}

}  // namespace

const char* component_name(protocol::Component component) {
  return std::array{"magnitude", "phase", "real", "imaginary"}.at(static_cast<std::size_t>(component));
}

std::string objection_to(const protocol::Frame& frame, const StackShape& shape) {
  const std::string modality = frame.modality.data();
  const std::string type = frame.key.image_type.data();
  const std::string name = frame.description.data();
  if (!modality.empty() && modality != "MR") return modality + ", not MR";
  if (frame.key.component != protocol::Component::magnitude)
    return text("the ", component_name(frame.key.component), " part of a signal");
  if (has_word(type, {"localizer"}) || has_part(name, {"localiz", "localis", "scout", "survey"}) ||
      has_word(name, {"loc", "3plane", "tripilot"}) ||
      (shape.planes >= 3 && shape.places <= most_localiser_slices)) {
    return "a localiser";
  }
  if (has_word(type, {"mosaic", "diffusion", "adc", "fa", "tracew", "perfusion", "asl", "fmri"}) ||
      frame.echo_planar) {
    return "an echo-planar image or a map";
  }
  if (has_word(type, {"mip", "mnip", "projection"})) return "a projection";
  if (!contrast_in_description(name) &&
      has_word(name, {"dwi", "dti", "adc", "bold", "fmri", "asl", "tof", "mra", "angio", "swi", "swan", "mip",
                      "fieldmap", "calibration"})) {
    return "not anatomical, by its description";
  }
  if (shape.places < least_brain_slices)
    return text("a localiser or a slab, with ", support::count_of(shape.places, "slice"));
  return shape.pictures >= 2 * shape.places ? "several volumes" : "";
}

std::optional<Contrast> likely_contrast(const protocol::Frame& frame) {
  const auto named = contrast_in_description(frame.description.data());
  const auto timed = contrast_in_timing(frame);
  // Siemens names its FLAIR sequences "t2_...".
  return !named || (named == Contrast::t2 && timed == Contrast::flair) ? timed : named;
}

Acquisition acquisition_of(const protocol::Frame& frame) {
  return {.series_number = frame.key.series_number,
          .series_description = frame.description.data(),
          .manufacturer = plain_manufacturer(frame.manufacturer.data()),
          .model = frame.model.data(),
          .field_strength_t = frame.field_strength_t,
          .echo_time_s = frame.echo_ms / 1000,
          .repetition_time_s = frame.repetition_ms / 1000,
          .inversion_time_s = frame.inversion_ms / 1000};
}

}  // namespace mixel::io
