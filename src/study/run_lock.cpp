#include "study/run_lock.hpp"

#include <fstream>
#include <random>
#include <thread>

#include "study/folder_walk.hpp"
#include "study/ledger.hpp"
#include "study/text.hpp"

namespace mixel::study {
namespace {

/// Removes the file of a run that has gone.
bool is_running(const Path& file) {
  if (!support::FileLock(file).held()) return is_present(file);
  std::error_code left_to_the_next_run;
  remove(file, left_to_the_next_run);
  return false;
}

}  // namespace

RunLock::RunLock(const Path& output, const std::string& options_digest) {
  const Path folder = output / ledger_folder / "runs";
  std::error_code error;
  create_directories(folder, error);
  // Another run may take the file for a leftover before it is locked.
  for (int tries = 0; tries < 3 && !(lock_ && lock_->held() && is_present(file_)); ++tries) {
    release();
    file_ = folder / (options_digest + '.' + std::to_string(std::random_device()()));
    std::ofstream(file_).close();
    lock_.emplace(file_);
  }
  if (!lock_->held()) return;
  for (const Path& other : folder_entries(folder, error)) {
    if (other == file_ || !is_running(other)) continue;
    alone_ = false;
    if (other.stem() == options_digest) continue;
    // It may have been held by a shard that was removing it.
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    if (!is_running(other)) continue;
    release();
    throw InputError("folder_in_use", "Another batch is running in " + in_quotes(output) +
                                          " with other options. Wait for it, or choose another folder.");
  }
}

RunLock::~RunLock() { release(); }

void RunLock::release() {
  lock_.reset();
  std::error_code left_to_the_next_run;
  remove(file_, left_to_the_next_run);
}

}  // namespace mixel::study
