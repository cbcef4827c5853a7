#include "common/segment_options.hpp"

#include <boost/algorithm/string/predicate.hpp>
#include <cmath>
#include <cstdlib>
#include <sstream>

#include "common/console.hpp"

namespace mixel::cli {
namespace {

/// The value that `word` stands for.
template <class Value>
Value choose(const std::string& option, const std::string& word,
             std::initializer_list<std::pair<const char*, Value>> choices) {
  std::string names;
  for (const auto& [name, value] : choices) {
    if (boost::iequals(word, name)) return value;
    names += (names.empty() ? "" : ", ") + std::string(name);
  }
  throw UsageError("--" + option + " does not know '" + word + "'. Choose from " + names + '.');
}

}  // namespace

OptionGroup input_option_group() {
  return {
      "Input",
      {{"mask", "FILE|nonzero|auto",
        "What to segment: the voxels of FILE above 0.5, those that are not 0, or the brain extracted from "
        "a T1 head scan. Default: nonzero for a stripped image, auto for a whole head."},
       {.name = "series",
        .value = "N",
        .help = "Which series of a DICOM folder: its index in the list that is printed when there are "
                "several. Give it once for each folder, in their order.",
        .repeatable = true},
       {.name = "priors",
        .value = "FILE",
        .help = "A probability map on the image's grid. Give it once for each class, in label order.",
        .repeatable = true},
       {"prior-weight", "W", "Exponent of the priors; at 0 they only set the start values. Default: 1."}}};
}

SubjectFiles read_subject_files(const Arguments& arguments, const std::vector<std::filesystem::path>& images,
                                const Options& options) {
  SubjectFiles files;
  files.images = images;
  files.contrast = options.contrast;
  for (const std::string& index : arguments.texts("series")) {
    files.series.push_back(parse_number<std::size_t>(index, "series"));
  }
  for (const std::string& path : arguments.texts("priors")) files.priors.emplace_back(path);
  if (!files.priors.empty() && std::ssize(files.priors) != options.classes) {
    throw UsageError("--priors must be given once for each of the " + std::to_string(options.classes) +
                     " classes, but its count is " + std::to_string(files.priors.size()) + '.');
  }
  if (files.priors.empty() && arguments.has("prior-weight"))
    throw UsageError("--prior-weight needs --priors.");
  if (const std::string mask = arguments.text("mask"); mask == "nonzero") {
    files.mask_mode = MaskMode::nonzero;
  } else if (mask == "auto") {
    files.mask_mode = MaskMode::brain;
  } else {
    files.mask = mask;
  }
  return files;
}

OptionGroup model_option_group() {
  const Options defaults;
  std::ostringstream tolerance;
  tolerance << defaults.tolerance;
  return {"Model",
          {{"classes", "K", "2 to 8. Default: " + std::to_string(defaults.classes) + '.'},
           {"contrast", "t1|t2|pd|flair",
            "The weighting of the first image, which decides which class is which tissue. Default: t1."},
           {"smoothing", "BETA",
            "Weight of the neighbours (the MRF); 0 is a plain mixture. Default: it follows from the noise."},
           {"neighbours", "6|18|26",
            "The MRF's neighbourhood. Default: " + std::to_string(defaults.neighbours) + '.'},
           {"iterations", "N", "The most EM rounds. Default: " + std::to_string(defaults.iterations) + '.'},
           {"tolerance", "T",
            "Stop when a round moves the model by less than this share of the contrast between tissues. "
            "Default: " +
                tolerance.str() + '.'},
           {"no-bias", "", "Do not estimate a bias field."}}};
}

Options read_model_options(const Arguments& arguments) {
  Options options;
  options.classes = arguments.number("classes", options.classes);
  options.contrast = choose<Contrast>(
      "contrast", arguments.text("contrast", "t1"),
      {{"t1", Contrast::t1}, {"t2", Contrast::t2}, {"pd", Contrast::pd}, {"flair", Contrast::flair}});
  if (arguments.has("smoothing")) options.smoothing = arguments.number("smoothing", 0.0);
  options.neighbours = arguments.number("neighbours", options.neighbours);
  options.iterations = arguments.number("iterations", options.iterations);
  options.tolerance = arguments.number("tolerance", options.tolerance);
  options.estimate_bias = !arguments.has("no-bias");
  options.prior_weight = arguments.number("prior-weight", options.prior_weight);
  validate(options);
  return options;
}

OptionGroup device_option_group() {
  return {
      "Device",
      {{"device", "SPEC|gpu|cpu|reference",
        "SPEC is an index from 'mixel devices' or part of a name; reference is the double-precision C++ "
        "model. Default: MIXEL_DEVICE, else the best working GPU, else a CPU device."},
       {"chunk-ms", "N",
        "Time budget of one device operation, which keeps a display alive. Fractions are allowed; 0 lifts "
        "it. Default: 4."},
       {"memory-mb", "N", "Cap on device memory; a larger volume streams through in slabs."},
       {"threads", "N", "Cap on host threads. Default: one a core."}}};
}

EngineOptions read_engine_options(const Arguments& arguments) {
  EngineOptions options;
  const char* from_environment = std::getenv("MIXEL_DEVICE");
  options.device = arguments.text("device", from_environment != nullptr ? from_environment : "");
  options.chunk_ms = arguments.number("chunk-ms", options.chunk_ms);
  if (!std::isfinite(options.chunk_ms) || options.chunk_ms < 0) {
    throw UsageError("--chunk-ms takes a time of 0 or more, not '" + arguments.text("chunk-ms") + "'.");
  }
  options.memory_mb = arguments.number("memory-mb", options.memory_mb);
  options.threads = arguments.number("threads", options.threads);
  options.on_notice = [quiet = arguments.has("quiet")](const std::string& notice) {
    if (!quiet || notice.starts_with("warning: ")) print_notice(notice);
  };
  return options;
}

OptionGroup output_option_group() {
  return {"Output",
          {{.name = "save",
            .value = "bias,corrected,posteriors,mask",
            .help = "More outputs: any of these, with commas between them.",
            .repeatable = true},
           {"no-report", "", "Do not write the HTML report."},
           {"force", "", "Replace outputs that exist. Without it they are refused before any work."}}};
}

io::SaveOptions read_save_options(const Arguments& arguments) {
  io::SaveOptions save;
  for (const std::string& list : arguments.texts("save")) {
    std::istringstream names(list);
    for (std::string name; std::getline(names, name, ',');) {
      *choose<bool*>("save", name,
                     {{"bias", &save.bias},
                      {"corrected", &save.corrected},
                      {"posteriors", &save.posteriors},
                      {"mask", &save.mask}}) = true;
    }
  }
  save.report = !arguments.has("no-report");
  save.output.overwrite = arguments.has("force");
  save.output.threads = arguments.number("threads", save.output.threads);
  return save;
}

}  // namespace mixel::cli
