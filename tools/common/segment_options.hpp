#pragma once

#include <filesystem>
#include <vector>

#include "common/arguments.hpp"
#include "common/usage.hpp"
#include "mixel/settings.hpp"

// The library's table of settings as a command line.
namespace mixel::cli {

using SettingGroup = io::Setting::Group;

OptionGroup option_group(SettingGroup group);
inline OptionGroup device_option_group() { return option_group(SettingGroup::device); }

/// Of those images. What a command does not declare keeps its default. Throws InputError.
io::Settings read_settings(const Arguments& arguments, const std::vector<std::filesystem::path>& images);

/// Reads the device's group alone. Takes the first --device, else MIXEL_DEVICE. Notices go to stderr unless
/// --quiet was given.
EngineOptions read_engine_options(const Arguments& arguments);

}  // namespace mixel::cli
