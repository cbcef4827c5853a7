#pragma once

#include <filesystem>
#include <functional>

// All that standard C++ does not offer.
namespace mixel::support {

/// The cores that this process may run on, which a cluster's scheduler may have limited.
unsigned usable_cores();

/// MIXEL_CACHE_DIR, else mixel's folder in the user's cache; empty if the user has none. It may not exist.
std::filesystem::path cache_folder();

/// Runs `work`, then puts back any signal handlers that it replaced.
void preserving_signal_handlers(const std::function<void()>& work);

bool stderr_is_terminal();

}  // namespace mixel::support
