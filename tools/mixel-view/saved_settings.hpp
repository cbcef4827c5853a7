#pragma once

#include <filesystem>

#include "mixel/settings.hpp"

namespace mixel::view {

/// The prefix of a result that is named by it, or by one of the files that io::load_result() accepts.
std::filesystem::path prefix_of(const std::filesystem::path& result);

/// The settings that a saved result was made with, by its statistics, with the corrections that lie beside
/// it. Throws InputError if it was made from files that are not among the `open` ones.
io::Settings saved_settings(const std::filesystem::path& prefix, const io::SubjectFiles& open);

}  // namespace mixel::view
