#pragma once

#include <filesystem>
#include <vector>

#include "common/arguments.hpp"
#include "common/subject.hpp"
#include "common/usage.hpp"
#include "mixel/engine.hpp"
#include "mixel/save.hpp"

// The options that commands share: each group for a Usage, and the function that reads it. A command may
// declare only some of a group; the rest keep their defaults. The readers throw InputError.
namespace mixel::cli {

/// --mask, --series, --priors, --prior-weight
OptionGroup input_option_group();
SubjectFiles read_subject_files(const Arguments& arguments, const std::vector<std::filesystem::path>& images,
                                const Options& options);

/// --classes, --contrast, --smoothing, --neighbours, --iterations, --tolerance, --no-bias
OptionGroup model_option_group();
Options read_model_options(const Arguments& arguments);

/// --device, --chunk-ms, --memory-mb, --threads
OptionGroup device_option_group();
/// Takes the first --device, else MIXEL_DEVICE. Notices go to stderr unless --quiet was given.
EngineOptions read_engine_options(const Arguments& arguments);

/// --save, --no-report, --force
OptionGroup output_option_group();
/// The prefix is left empty.
io::SaveOptions read_save_options(const Arguments& arguments);

}  // namespace mixel::cli
