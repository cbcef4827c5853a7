#pragma once

#include <filesystem>

#include "common/segment_options.hpp"

// What `mixel segment` and `mixel change` share.
namespace mixel::cli {

/// The settings' group, with --output, --trace, --quiet and --verbose.
OptionGroup output_options();

/// Adds those options and the signals to the settings, and keeps the maps that are to be saved.
void read_outputs(const Arguments& arguments, const Control& control, io::Settings& settings);

/// Cancels on Ctrl-C, and fills the progress bar from 0.1 to 0.9.
Control terminal_control(bool quiet);
void show_stage(bool quiet, const std::string& stage, double done);

/// Prints where the files are, and how long the run and its solving took.
void tell_time(const io::SaveOptions& save, std::chrono::steady_clock::time_point started,
               const Result& result);

/// Prints the verdict, and returns the exit status.
int tell_verdict(const Quality& quality, bool quiet, bool strict);

}  // namespace mixel::cli
