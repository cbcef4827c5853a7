#pragma once

#include <functional>

// Guards the host's signal handlers, which belong to the whole process.
namespace mixel::device {

/// Runs `work`, in which a driver may install signal handlers, and puts the host's back. Callers take turns,
/// lest one mistake the driver's handlers for the host's.
void guarding_signal_handlers(const std::function<void()>& work);

/// Runs `work`, which compiles on PoCL. Its LLVM installs handlers once: at start-up on x86, else at the
/// first compilation. Only until then is `work` guarded, since that would undo a handler that the host sets
/// meanwhile.
void guarding_first_compilation(const std::function<void()>& work);

}  // namespace mixel::device
