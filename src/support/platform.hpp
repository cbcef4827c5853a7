#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <system_error>
#include <vector>

// All that standard C++ does not offer.
namespace mixel::support {

/// The cores that this process may run on, which a cluster's scheduler may have limited.
unsigned usable_cores();

/// Empty if the variable is not set.
std::filesystem::path environment_path(const char* name);
/// Empty if the user has none.
std::filesystem::path home_folder();

/// The words after the program's name, as text_of() would give them. On Windows, argv has lost what the local
/// code page lacks.
std::vector<std::string> command_line(int argc, char** argv);

/// Readies the process and its console for a command, and ends it with the status that `body` returns.
/// Nothing is flushed or torn down.
[[noreturn]] void run_as_program(const std::function<int()>& body);

/// From now on, Ctrl-C, a request to end and the loss of the terminal call `handler` instead. It must be safe
/// in a signal handler and on any thread.
void on_interrupt(void (*handler)());

/// For well under a millisecond, where sleep_for() on Windows can take a whole frame. It may return early.
void sleep_briefly(std::chrono::microseconds time);

/// What this process has used. On Windows, std::clock() counts waiting too.
double cpu_seconds();

/// MIXEL_CACHE_DIR, else mixel's folder in the user's cache; empty if the user has none. It may not exist.
std::filesystem::path cache_folder();

/// cache_folder(), or a private temporary folder where the user's cache is read-only.
std::filesystem::path writable_cache_folder();

/// PoCL offers no device unless it can write its cache, so where it cannot, this points POCL_CACHE_DIR at a
/// private temporary folder. As that changes the environment, a program calls it before it starts threads.
void give_pocl_a_writable_cache();

std::string host_name();

/// Waits until a file's content, or a folder's names, are on the disk. It is no error if the file system
/// cannot promise that.
std::error_code sync_to_disk(const std::filesystem::path& path);
/// Lets the disk begin on a file, so that sync_to_disk() has less to wait for.
void start_sync_to_disk(const std::filesystem::path& file);

/// An exclusive lock on a file that exists. It is not waited for, and ends with the process at the latest.
class FileLock {
 public:
  explicit FileLock(const std::filesystem::path& file);
  FileLock(const FileLock&) = delete;
  FileLock& operator=(const FileLock&) = delete;
  ~FileLock() { release(); }

  /// Not if another holds it, the file is absent, or its file system has no locks.
  bool held() const { return handle_ != -1; }
  void release();

 private:
  std::intptr_t handle_ = -1;
};

/// Runs `work`, then puts back any signal handlers that it replaced.
void preserving_signal_handlers(const std::function<void()>& work);

/// One that obeys escape sequences.
bool stderr_is_terminal();

/// The program or shared library that this code is linked into, with links resolved.
std::filesystem::path this_binary();

/// A program that is talked to through its standard input and output. What it prints to stderr is dropped.
class ChildProcess {
 public:
  /// Throws std::system_error.
  ChildProcess(const std::filesystem::path& program, const char* argument);
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  /// Ends its input and waits for it to exit.
  ~ChildProcess();

  /// Both move all the bytes, or return false because the program has gone.
  bool write(const void* data, std::size_t bytes) const;
  bool read(void* data, std::size_t bytes) const;

 private:
  std::intptr_t process_ = 0;
  std::intptr_t to_child_ = 0;
  std::intptr_t from_child_ = 0;
};

/// For the program in a ChildProcess: takes over standard output, where libraries can then print no more, and
/// makes it and standard input binary.
std::FILE* channel_to_parent();

/// A number that changes when a signal handler is replaced.
std::uintptr_t signal_handlers_digest();

/// To follow a call into ISA-L, which leaves the AVX registers in use. That slows all later SSE code on an
/// Intel core severalfold, in this thread and those that it starts.
void release_wide_registers();

}  // namespace mixel::support
