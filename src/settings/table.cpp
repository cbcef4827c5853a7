// A new option is an entry here, and a member of the struct that it sets.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <sstream>

#include "mixel/settings.hpp"

#include "mixel/io/atlas.hpp"
#include "support/contrast_name.hpp"
#include "support/parse_number.hpp"
#include "support/path_text.hpp"
#include "support/text.hpp"

namespace mixel::io {
namespace {

using Effect = Setting::Effect;
using Group = Setting::Group;
using Value = Setting::Value;
using Text = const std::string&;
using support::parse_number;

/// The place of `word` among `choices`.
std::size_t choose(Text word, const std::vector<std::string>& choices) {
  const auto found = std::ranges::find(choices, support::lower_case(word));
  if (found != choices.end()) return found - choices.begin();
  throw InputError("bad_value",
                   fmt::format("does not know '{}'. Choose from {}.", word, fmt::join(choices, ", ")));
}

/// Completes a setting that is the number which `member` finds in a Settings. A {} in its help is the
/// default.
template <class Member>
Setting number(Setting setting, Member member) {
  Settings defaults;
  using Number = std::remove_reference_t<decltype(member(defaults))>;
  using Stored = std::conditional_t<std::is_integral_v<Number>, std::int64_t, double>;
  setting.help = fmt::format(fmt::runtime(setting.help), member(defaults));
  setting.parse = [member](Settings& s, Text text) { member(s) = parse_number<Number>(text); };
  setting.read = [member](const Settings& s) { return Value(static_cast<Stored>(member(s))); };
  return setting;
}

void parse_mask(Settings& s, Text text) {
  s.pipeline.mask = text == "nonzero" ? MaskMode::nonzero
                    : text == "auto"  ? MaskMode::brain
                                      : MaskMode::by_image;
  s.files.mask = support::path_of(s.pipeline.mask == MaskMode::by_image ? text : "");
}

Value read_mask(const Settings& s) {
  if (!s.files.mask.empty() || s.pipeline.mask == MaskMode::by_image) return support::text_of(s.files.mask);
  return std::string(s.pipeline.mask == MaskMode::brain ? "auto" : "nonzero");
}

Value read_priors(const Settings& s) {
  std::vector<std::string> names;
  names.reserve(s.files.priors.size());
  for (const auto& prior : s.files.priors) names.push_back(support::text_of(prior));
  return names;
}

void parse_align(Settings& s, Text text) {
  s.pipeline.align = choose(text, {"auto", "none"}) == 0;
  s.align_chosen = true;
}

Value read_align(const Settings& s) {
  return std::string(s.pipeline.align && s.files.images.size() > 1 ? "auto" : "none");
}

void parse_lesions(Settings& s, Text text) {
  s.pipeline.find_lesions = text == "auto";
  s.files.lesions = support::path_of(text == "auto" || text == "none" ? "" : text);
}

Value read_lesions(const Settings& s) {
  if (!s.files.lesions.empty()) return support::text_of(s.files.lesions.filename());
  return std::string(s.pipeline.find_lesions && s.wants_atlas() ? "auto" : "none");
}

std::vector<Setting> input_settings() {
  return {
      {.name = "mask",
       .key = "mask",
       .placeholder = "FILE|nonzero|auto",
       .help =
           "What to segment: the voxels of FILE above 0.5, those that are not 0, or the brain extracted from "
           "a head scan. Default: nonzero for a stripped image, auto for a whole head.",
       .effect = Effect::input,
       .parse = parse_mask,
       .read = read_mask},
      {.name = "series",
       .placeholder = "N|number:N|name:GLOB",
       .help =
           "Which DICOM series: by its place in the list that is printed, its Series Number or its "
           "description. Give it once for each folder, in their order. Default: the one anatomical series.",
       .effect = Effect::input,
       .repeatable = true,
       .parse = [](Settings& s, Text text) { s.files.series.push_back(parse_series_choice(text)); }},
      {.name = "align",
       .key = "align",
       .placeholder = "auto|none",
       .help = "auto aligns further images rigidly to the first; none trusts their headers. Default: auto, "
               "but none "
               "for images on one grid without an atlas.",
       .effect = Effect::results,
       .neutral = "none",
       .parse = parse_align,
       .read = read_align},
      {.name = "lesions",
       .key = "lesions",
       .placeholder = "auto|none|FILE",
       .help = "auto finds white-matter lesions. FILE is a mask of lesions, or of anything else to keep out "
               "of the fit. "
               "Default: auto with an atlas.",
       .effect = Effect::results,
       .neutral = "none",
       .parse = parse_lesions,
       .read = read_lesions},
      {.name = "corrections",
       .placeholder = "FILE",
       .help =
           "Your corrections, as a label volume: 0 leaves a voxel to mixel, a structure's code forces that "
           "structure, 77 forces a lesion, and 255 takes the voxel out of the brain.",
       .effect = Effect::input,
       .parse = [](Settings& s, Text text) { s.files.corrections = support::path_of(text); }},
      {.name = "priors",
       .key = "priors",
       .placeholder = "FILE",
       .help = "A probability map. Give it once for each class, from CSF to white matter.",
       .effect = Effect::input,
       .repeatable = true,
       .parse = [](Settings& s, Text text) { s.files.priors.push_back(support::path_of(text)); },
       .read = read_priors},
      number(
          {.name = "prior-weight",
           .key = "prior_weight",
           .placeholder = "W",
           .help = "Exponent of the priors; at 0 they only set the start values. Default: {}.",
           .effect = Effect::results},
          [](auto& s) -> auto& { return s.pipeline.model.prior_weight; }),
  };
}

void parse_atlas(Settings& s, Text text) {
  s.pipeline.use_atlas = text != "none";
  s.atlas_folder = support::path_of(text == "auto" || text == "none" ? "" : text);
  s.pipeline.atlas = s.atlas_folder.empty() ? nullptr : io::read_atlas(s.atlas_folder);
}

Value read_atlas_name(const Settings& s) {
  if (!s.wants_atlas()) return std::string("none");
  if (!s.pipeline.atlas) return std::string("auto");
  return s.atlas_folder.empty() ? "given" : support::text_of(s.atlas_folder);
}

void parse_contrast(Settings& s, Text text) {
  std::vector<std::string> choices{"auto"};
  choices.insert(choices.end(), support::contrast_names.begin(), support::contrast_names.end());
  const std::size_t place = choose(text, choices);
  s.pipeline.contrast = place > 0 ? std::optional(static_cast<Contrast>(place - 1)) : std::nullopt;
  s.files.likely_contrast = s.pipeline.contrast.value_or(Contrast::t1);
}

Value read_contrast(const Settings& s) {
  if (!s.pipeline.contrast && s.wants_atlas()) return std::string("auto");
  return std::string(support::contrast_name(s.pipeline.contrast.value_or(Contrast::t1)));
}

std::vector<Setting> model_settings() {
  return {
      {.name = "atlas",
       .key = "atlas",
       .placeholder = "auto|none|DIR",
       .help = "The built-in atlas, intensities alone, or your own atlas. Priors, or classes other than 3, "
               "imply none. "
               "Default: auto.",
       .effect = Effect::results,
       .neutral = "none",
       .parse = parse_atlas,
       .read = read_atlas_name},
      number(
          {.name = "classes",
           .key = "classes",
           .placeholder = "K",
           .help = "2 to 8. Default: {}.",
           .effect = Effect::results},
          [](auto& s) -> auto& { return s.pipeline.model.classes; }),
      {.name = "contrast",
       .key = "contrast",
       .placeholder = "auto|t1|t2|pd|flair",
       .help = "The weighting of the first image, which decides which class is which tissue. Default: auto, "
               "which recognises it; without an atlas, t1.",
       .effect = Effect::results,
       .parse = parse_contrast,
       .read = read_contrast},
      {.name = "smoothing",
       .key = "smoothing",
       .placeholder = "BETA",
       .help =
           "Weight of the neighbours (the MRF); 0 is a plain mixture. Default: it follows from the noise.",
       .effect = Effect::results,
       .parse = [](Settings& s, Text text) { s.pipeline.model.smoothing = parse_number<double>(text); },
       .read =
           [](const Settings& s) {
             return s.pipeline.model.smoothing ? Value(*s.pipeline.model.smoothing) : Value();
           }},
      number(
          {.name = "neighbours",
           .key = "neighbours",
           .placeholder = "6|18|26",
           .help = "The MRF's neighbourhood. Default: {}.",
           .effect = Effect::results},
          [](auto& s) -> auto& { return s.pipeline.model.neighbours; }),
      number(
          {.name = "iterations",
           .key = "iterations",
           .placeholder = "N",
           .help = "The most EM rounds. Default: {}.",
           .effect = Effect::results},
          [](auto& s) -> auto& { return s.pipeline.model.iterations; }),
      number(
          {.name = "tolerance",
           .key = "tolerance",
           .placeholder = "T",
           .help =
               "Stop when a round moves the model by less than this share of the contrast between tissues. "
               "Default: {}.",
           .effect = Effect::results},
          [](auto& s) -> auto& { return s.pipeline.model.tolerance; }),
      {.name = "no-bias",
       .key = "bias",
       .help = "Do not estimate a bias field.",
       .effect = Effect::results,
       .parse = [](Settings& s, Text) { s.pipeline.model.estimate_bias = false; },
       .read = [](const Settings& s) { return Value(s.pipeline.model.estimate_bias); }},
  };
}

void parse_chunk_ms(Settings& s, Text text) {
  s.engine.chunk_ms = parse_number<double>(text);
  if (!std::isfinite(s.engine.chunk_ms) || s.engine.chunk_ms < 0) {
    throw InputError("bad_value", "takes a time of 0 or more, not '" + text + "'.");
  }
}

std::vector<Setting> device_settings() {
  return {
      {.name = "device",
       .key = "device",
       .placeholder = "SPEC|gpu|cpu|reference",
       .help =
           "SPEC is an index from 'mixel devices' or part of a name; reference is the double-precision C++ "
           "model. Default: MIXEL_DEVICE, else the best working GPU, else a CPU device.",
       .parse = [](Settings& s, Text text) { s.engine.device = text; },
       .read = [](const Settings& s) { return Value(s.engine.device); }},
      {.name = "chunk-ms",
       .key = "chunk_ms",
       .placeholder = "N",
       .help = fmt::format("Time budget of one device operation, which keeps a display alive. Fractions are "
                           "allowed; 0 lifts it. Default: {}.",
                           EngineOptions().chunk_ms),
       .effect = Effect::speed,
       .parse = parse_chunk_ms,
       .read = [](const Settings& s) { return Value(s.engine.chunk_ms); }},
      number(
          {.name = "memory-mb",
           .key = "memory_mb",
           .placeholder = "N",
           .help = "Cap on device memory; a larger volume streams through in slabs.",
           .effect = Effect::speed},
          [](auto& s) -> auto& { return s.engine.memory_mb; }),
      {.name = "threads",
       .key = "threads",
       .placeholder = "N",
       .help = "Cap on host threads. Default: one a core.",
       .effect = Effect::speed,
       .parse = [](Settings& s,
                   Text text) { s.save.output.threads = s.engine.threads = parse_number<unsigned>(text); },
       .read = [](const Settings& s) { return Value(std::int64_t{s.engine.threads}); }},
  };
}

using Extra = std::pair<const char*, bool SaveOptions::*>;
constexpr std::array extras{Extra{"bias", &SaveOptions::bias},
                            Extra{"corrected", &SaveOptions::corrected},
                            Extra{"posteriors", &SaveOptions::posteriors},
                            Extra{"mask", &SaveOptions::mask},
                            Extra{"mni", &SaveOptions::standard_space},
                            Extra{"parcels", &SaveOptions::parcels},
                            Extra{"thickness", &SaveOptions::thickness},
                            Extra{"filled", &SaveOptions::filled},
                            Extra{"dicom-seg", &SaveOptions::dicom_segmentation},
                            Extra{"colours", &SaveOptions::colours}};

std::vector<std::string> extra_names() {
  std::vector<std::string> names(extras.size());
  std::ranges::transform(extras, names.begin(), &Extra::first);
  return names;
}

void parse_extras(Settings& s, Text text) {
  std::istringstream names(text);
  for (std::string name; std::getline(names, name, ',');)
    s.save.*extras.at(choose(name, extra_names())).second = true;
}

Value read_extras(const Settings& s) {
  std::vector<std::string> names;
  for (const auto& [name, wanted] : extras) {
    if (s.save.*wanted) names.emplace_back(name);
  }
  return names;
}

std::vector<std::string> label_orders() { return {"fast", "bids"}; }

std::vector<Setting> output_settings() {
  return {
      {.name = "save",
       .key = "save",
       .placeholder = fmt::format("{}", fmt::join(extra_names(), ",")),
       .help = "More outputs: any of these, with commas between them.",
       .repeatable = true,
       .parse = parse_extras,
       .read = read_extras},
      {.name = "fmriprep",
       .help = "Write what fMRIPrep takes as precomputed: labels in BIDS's order, the mask and the whole "
               "corrected head. A batch then segments one T1 for each participant.",
       .effect = Effect::results,
       .neutral = "false",
       .parse =
           [](Settings& s, Text) {
             s.save.for_fmriprep = true;
             s.save.label_order = LabelOrder::bids;
           },
       .read = [](const Settings& s) { return Value(s.save.for_fmriprep); }},
      {.name = "label-order",
       .key = "label_order",
       .placeholder = "fast|bids",
       .help = "fast: 1 CSF, 2 GM, 3 WM. bids: 1 GM, 2 WM, 3 CSF. Default: fast.",
       .effect = Effect::results,
       .neutral = "fast",
       .parse = [](Settings& s,
                   Text text) { s.save.label_order = static_cast<LabelOrder>(choose(text, label_orders())); },
       .read =
           [](const Settings& s) {
             return Value(label_orders().at(static_cast<std::size_t>(s.save.label_order)));
           }},
      {.name = "strict",
       .help = "Exit with status 5 if the verdict on a scan is 'fail'. The outputs are still written.",
       .parse = [](Settings& s, Text) { s.strict = true; }},
      {.name = "no-report",
       .help = "Do not write the HTML report.",
       .parse = [](Settings& s, Text) { s.save.report = false; }},
      {.name = "force",
       .help =
           "Replace the whole earlier result of this prefix. Without it, that is refused before any work.",
       .parse = [](Settings& s, Text) { s.save.output.overwrite = true; }},
  };
}

}  // namespace

const std::vector<Setting>& all_settings() {
  static const std::vector<Setting> table = [] {
    std::vector<Setting> all;
    const auto add = [&](Group group, std::vector<Setting> members) {
      for (Setting& setting : members) all.emplace_back(std::move(setting)).group = group;
    };
    add(Group::input, input_settings());
    add(Group::model, model_settings());
    add(Group::device, device_settings());
    add(Group::output, output_settings());
    return all;
  }();
  return table;
}

}  // namespace mixel::io
