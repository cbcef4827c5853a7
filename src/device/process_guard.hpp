#pragma once

#include <atomic>
#include <functional>

// The only process-wide state in mixel. It guards state that belongs to others: signal handlers and
// CLBlast's caches.
namespace mixel::device {

/// Runs `work`, in which a driver may install signal handlers, and puts the host's back. Callers take turns,
/// lest one mistake the driver's handlers for the host's.
void guarding_signal_handlers(const std::function<void()>& work);

/// Runs `work`, which compiles on PoCL. Its LLVM installs handlers once: at start-up on x86, else at the
/// first compilation. Only until then is `work` guarded, since that would undo a handler that the host sets
/// meanwhile.
void guarding_first_compilation(const std::function<void()>& work);

/// One session's use of CLBlast. When the last such use ends, CLBlast's cache is cleared, as it keeps
/// contexts alive.
class ClblastUse {
 public:
  ClblastUse() = default;
  ClblastUse(const ClblastUse&) = delete;
  ClblastUse& operator=(const ClblastUse&) = delete;
  ~ClblastUse();

  /// Runs `routine`, which returns CLBlast's status. Until one has succeeded they take turns with those of
  /// other sessions, because CLBlast 1.5 races in filling its caches.
  int call(bool on_pocl, const std::function<int()>& routine);

 private:
  bool counted_ = false;
  std::atomic<bool> cached_ = false;
};

}  // namespace mixel::device
