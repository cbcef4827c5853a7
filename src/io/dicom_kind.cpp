#include "io/dicom_kind.hpp"

#include <array>
#include <cmath>

#include "io/series_name.hpp"
#include "io/text.hpp"
#include "support/words.hpp"

namespace mixel::io {
namespace {

using support::has_word;

/// A brain in 8 mm slices has 15.
constexpr std::size_t least_brain_slices = 10;
/// A series in three planes has few slices in each. More are a volume with its reference pictures.
constexpr std::size_t most_localiser_slices = 32;
/// A newborn's brain is about this wide. Stacks through the pituitary, the ears or the spine are thinner.
constexpr double least_brain_mm = 80;

// These limits, in ms, lie between the usual clinical ranges of the weightings.
constexpr double longest_t1_echo = 30;
constexpr double shortest_t1_inversion = 300;
constexpr double shortest_flair_inversion = 1500;
constexpr double shortest_t1_spin_echo_repetition = 250;
constexpr double shortest_t2_repetition = 1000;
constexpr double shortest_t2_echo = 60;
constexpr double shortest_pd_repetition = 1800;
constexpr double shortest_pd_echo = 8;
constexpr double shortest_t2_star_echo = 12;

std::optional<Contrast> contrast_in_timing(const protocol::Frame& frame) {
  const double echo = frame.echo_ms;
  const double inversion = frame.inversion_ms;
  const double repetition = frame.repetition_ms;
  if (echo <= 0) return std::nullopt;
  if (echo >= shortest_t2_echo && repetition >= shortest_t2_repetition)
    return inversion >= shortest_flair_inversion ? Contrast::flair : Contrast::t2;
  if (inversion <= 0 && echo >= shortest_pd_echo && repetition >= shortest_pd_repetition) return Contrast::pd;
  const bool is_t1 = inversion > 0
                         ? inversion >= shortest_t1_inversion && inversion < shortest_flair_inversion
                         : !frame.gradient_echo && repetition >= shortest_t1_spin_echo_repetition &&
                               repetition < shortest_t2_repetition;
  return is_t1 && echo <= longest_t1_echo ? std::optional(Contrast::t1) : std::nullopt;
}

std::optional<Contrast> likely_contrast(const protocol::Frame& frame, const SeriesName& name) {
  const auto named = name.contrast();
  const auto timed = contrast_in_timing(frame);
  // Siemens names its FLAIR sequences "t2_...", and both echoes of a dual spin echo have one name.
  const bool is_loose = named == Contrast::t2 || named == Contrast::pd;
  return !named || (is_loose && timed && timed != Contrast::t1) ? timed : named;
}

bool is_localiser(const std::string& type, const SeriesName& name, const StackShape& shape) {
  return has_word(type, {"localizer"}) ||
         name.has_part({"localiz", "localis", "lokalis", "scout", "survey", "smartbrain"}) ||
         name.has({"loc", "locator", "3 plane", "3 pl", "tripilot"}) ||
         (shape.planes >= 3 && shape.places <= most_localiser_slices);
}

/// Images that are computed from others, and may keep the name of a T1.
std::string objection_to_product(const std::string& type, const SeriesName& name) {
  if (has_word(type, {"mip", "mnip", "projection"}) || name.has({"mip", "minip", "mnip"}))
    return "a projection";
  if (has_word(type, {"sub", "subtraction"}) || name.has_part({"subtr"}) || name.ends_with({"sub"}))
    return "a subtraction";
  const bool is_named_map =
      name.ends_with({"map", "maps"}) || name.has_part({"fieldmap"}) ||
      name.has({"t1 map", "t2 map", "t1 mapping", "t2 mapping", "field map", "field mapping"});
  // Siemens calls the map of an MP2RAGE "..._T1_Images".
  if (is_named_map || has_word(type, {"map", "t1map", "t2map"}) ||
      (name.has({"mp 2 rage"}) && name.has({"t1 images"})))
    return "a map";
  return has_word(type, {"fat", "f"}) ? "an image of the fat alone" : "";
}

/// Sequences that show something other than the tissues. Many have "T2" in their name.
std::string objection_to_sequence(const protocol::Frame& frame, const SeriesName& name) {
  if (name.has({"perfusion", "perf", "dce", "dsc"})) return "a perfusion image";
  if (name.contrast() == Contrast::t1) return "";
  const std::string type = frame.key.image_type.data();
  const bool has_late_gradient_echo =
      frame.gradient_echo && frame.inversion_ms <= 0 && frame.echo_ms >= shortest_t2_star_echo &&
      frame.echo_ms < shortest_t2_echo && frame.repetition_ms < shortest_pd_repetition;
  if (has_late_gradient_echo || has_word(type, {"swi"}) ||
      name.has({"swi", "swip", "swan", "eswan", "fsbb", "qsm", "venbold", "t2 *", "t2 star", "hemo",
                "mag images", "pha images"}))
    return "a susceptibility image";
  if (has_word(type, {"angio"}) ||
      name.has({"tof", "mra", "mrv", "angio", "pca", "inhance", "twist", "tricks", "3 di mc"}))
    return "an angiogram";
  if (name.has({"ciss", "trufi", "truefisp", "bffe", "b ffe", "basg"}) || name.has_part({"fiesta", "ssfp"}))
    return "a steady-state image of the fluid";
  if (name.has({"dwi", "dti", "adc", "diff", "diffusion", "trace", "bold", "fmri", "asl", "pcasl"}))
    return "a diffusion or functional image";
  if (name.has({"dir", "double ir", "double inversion"})) return "a double inversion recovery";
  return name.has({"calibration", "cal", "refscan", "shimming"}) ? "a calibration" : "";
}

std::string objection_to(const protocol::Frame& frame, const SeriesName& name, const StackShape& shape) {
  const std::string modality = frame.modality.data();
  const std::string type = frame.key.image_type.data();
  if (!modality.empty() && modality != "MR") return modality + ", not MR";
  if (frame.key.component != protocol::Component::magnitude)
    return text("the ", component_name(frame.key.component), " part of a signal");
  if (is_localiser(type, name, shape)) return "a localiser";
  if (has_word(type, {"mosaic", "diffusion", "adc", "fa", "tracew", "perfusion", "asl", "fmri"}) ||
      frame.echo_planar) {
    return "an echo-planar image or a map";
  }
  for (const std::string& objection :
       {objection_to_product(type, name), objection_to_sequence(frame, name)}) {
    if (!objection.empty()) return objection;
  }
  if (shape.places < least_brain_slices)
    return text("a localiser or a slab, with ", support::count_of(shape.places, "slice"));
  return shape.pictures >= 2 * shape.places ? "several volumes" : "";
}

std::string drawback_of(const protocol::Frame& frame, const SeriesName& name, const StackShape& shape) {
  if (const double mm = shape.spacing_mm * shape.places; mm < least_brain_mm)
    return text("a slab of ", std::lround(mm), " mm");
  const bool is_elsewhere = support::has_part(frame.body_part.data(), {"spine"}) ||
                            name.has_part({"spine"}) ||
                            name.has({"cervical", "thoracic", "lumbar", "hws", "bws", "lws", "neck", "orbit",
                                      "orbits", "iac", "iam", "pituitary", "sella"});
  if (is_elsewhere && !name.has({"brain", "head"})) return "not aimed at the whole brain";
  if (name.has({"inv 1", "inv 2"})) return "one of MP2RAGE's two inversions";
  if (name.has({"stir", "fgatir", "wmn", "flaws"}))
    return "an inversion recovery that hides fat or white matter";
  const bool is_opposed =
      has_word(frame.key.image_type.data(), {"opp", "op"}) || name.has({"opp", "outphase"});
  return is_opposed ? "an opposed-phase image" : "";
}

int corrections_of(const std::string& type, const SeriesName& name) {
  const bool for_distortion = has_word(type, {"dis2d", "dis3d"});
  const bool for_shading = has_word(type, {"norm"}) || name.has({"pure", "scic"});
  // These are MP2RAGE's UNI with its background cleared, and the mean of an MPRAGE's echoes.
  const bool for_noise = name.has({"uni den", "uniden", "rms"});
  // GE marks the copy that it has not filtered.
  return int{for_distortion} + int{for_shading} + int{for_noise} - int{name.has({"orig"})};
}

std::string plain_manufacturer(const std::string& name) {
  for (const char* maker : {"Siemens", "Philips", "GE", "Toshiba", "Canon", "Hitachi", "Bruker", "UIH"}) {
    if (has_word(name, {support::lower_case(maker)})) return maker;
  }
  return name;
}

Acquisition acquisition_of(const protocol::Frame& frame, const SeriesName& name) {
  return {.series_number = frame.key.series_number,
          .series_description = frame.description.data(),
          .manufacturer = plain_manufacturer(frame.manufacturer.data()),
          .model = frame.model.data(),
          .field_strength_t = frame.field_strength_t,
          .echo_time_s = frame.echo_ms / 1000,
          .repetition_time_s = frame.repetition_ms / 1000,
          .inversion_time_s = frame.inversion_ms / 1000,
          // The name comes first, since an agent that is entered for the study may be in every series' tags.
          .contrast_agent = name.is_after_agent().value_or(names_an_agent(frame.contrast_agent.data())),
          .scanner = frame.scanner};
}

}  // namespace

const char* component_name(protocol::Component component) {
  return std::array{"magnitude", "phase", "real", "imaginary"}.at(static_cast<std::size_t>(component));
}

void describe_kind(Series& series, const protocol::Frame& frame, const StackShape& shape) {
  const SeriesName name(frame.description.data());
  const std::string type = frame.key.image_type.data();
  series.acquisition = acquisition_of(frame, name);
  series.objection = objection_to(frame, name, shape);
  series.contrast = likely_contrast(frame, name);
  series.three_dimensional = frame.three_dimensional;
  series.derived = type.starts_with("DERIVED");
  series.drawback = drawback_of(frame, name, shape);
  series.reformatted = has_word(type, {"mpr", "reformatted"}) || name.has_part({"reformat", "rfmt"});
  series.slice_spacing_mm = shape.spacing_mm;
  series.corrections = corrections_of(type, name);
}

}  // namespace mixel::io
