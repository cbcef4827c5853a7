#include "support/platform.hpp"

#ifndef _WIN32

#include <dlfcn.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <ctime>
#include <thread>

#include "support/address_space.hpp"

#ifdef __GLIBC__
#include <link.h>
#endif

namespace mixel::support {
namespace {

class SavedSignalHandlers {
 public:
  SavedSignalHandlers() {
    for (int number = 1; number < standard_signals; ++number) sigaction(number, nullptr, &saved_[number]);
    sigaltstack(nullptr, &stack_);
  }
  SavedSignalHandlers(const SavedSignalHandlers&) = delete;
  SavedSignalHandlers& operator=(const SavedSignalHandlers&) = delete;
  ~SavedSignalHandlers() {
    for (int number = 1; number < standard_signals; ++number) sigaction(number, &saved_[number], nullptr);
    sigaltstack(&stack_, nullptr);
  }

 private:
  static constexpr int standard_signals = 32;
  std::array<struct sigaction, standard_signals> saved_{};
  /// LLVM also gives the calling thread a new stack for its handlers.
  stack_t stack_{};
};

/// Whether it could be written to, once made.
bool can_write_to(std::filesystem::path folder) {
  std::error_code error;
  while (!exists(folder, error) && folder.has_relative_path()) folder = folder.parent_path();
  folder /= ".";
  return access(folder.c_str(), W_OK | X_OK) == 0;
}

/// Later runs find it again. It will hold code, so one that another user could have filled is not taken.
std::filesystem::path make_temporary_cache() {
  for (const std::filesystem::path& base : {environment_path("TMPDIR"), std::filesystem::path("/tmp")}) {
    if (base.empty()) continue;
    std::string name = base / ("mixel-cache-" + std::to_string(geteuid()));
    mkdir(name.c_str(), S_IRWXU);
    struct stat found = {};
    const bool ours = lstat(name.c_str(), &found) == 0 && S_ISDIR(found.st_mode) &&
                      found.st_uid == geteuid() && (found.st_mode & (S_IWGRP | S_IWOTH)) == 0;
    if ((ours && can_write_to(name)) || mkdtemp(name.append("-XXXXXX").data()) != nullptr) return name;
  }
  return {};
}

const std::filesystem::path& temporary_cache() {
  static const std::filesystem::path folder = make_temporary_cache();
  return folder;
}

void (*interrupt_handler)() = nullptr;

std::vector<std::string> copy_of_environment() {
  std::vector<std::string> copy;
  for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) copy.emplace_back(*entry);
  return copy;
}

/// Children get this copy, because a driver that is loading on another thread may free `environ` by setenv.
const std::vector<std::string> environment_at_load = copy_of_environment();

}  // namespace

std::filesystem::path environment_path(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::filesystem::path home_folder() { return environment_path("HOME"); }

std::vector<std::string> command_line(int argc, char** argv) { return {argv + 1, argv + argc}; }

void run_as_program(const std::function<int()>& body) {
  // A file size limit should fail the write, which cleans up, and not end the process.
  std::signal(SIGXFSZ, SIG_IGN);
  give_pocl_a_writable_cache();
  fit_heaps_to_address_space();
  // PoCL would compile each kernel twice, for its launches and for the binary, and gain no speed by it.
  setenv("POCL_WORK_GROUP_SPECIALIZATION", "0", 0);
  // PoCL sets this while it loads. A new variable would then move `environ` under other threads' getenv.
  setenv("HWLOC_PLUGINS_PATH", "/dev/null", 0);
  std::_Exit(body());
}

void on_interrupt(void (*handler)()) {
  interrupt_handler = handler;
  const auto forward = [](int) { interrupt_handler(); };
  for (const int number : {SIGINT, SIGTERM}) std::signal(number, forward);
  // Under nohup it stays ignored.
  if (std::signal(SIGHUP, SIG_IGN) != SIG_IGN) std::signal(SIGHUP, forward);
}

void preserving_signal_handlers(const std::function<void()>& work) {
  const SavedSignalHandlers saved;
  work();
}

std::uintptr_t signal_handlers_digest() {
  std::uintptr_t digest = 0;
  for (int number = 1; number < NSIG; ++number) {
    struct sigaction action = {};
    sigaction(number, nullptr, &action);
    digest = 31 * digest + reinterpret_cast<std::uintptr_t>(action.sa_handler);
  }
  return digest;
}

void sleep_briefly(std::chrono::microseconds time) { std::this_thread::sleep_for(time); }

double cpu_seconds() { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

bool stderr_is_terminal() { return isatty(STDERR_FILENO) != 0; }

std::filesystem::path writable_cache_folder() {
  std::filesystem::path folder = cache_folder();
  const bool chosen = !environment_path("MIXEL_CACHE_DIR").empty();
  return chosen || folder.empty() || can_write_to(folder / "programs") ? folder : temporary_cache();
}

void give_pocl_a_writable_cache() {
  if (std::getenv("POCL_CACHE_DIR") != nullptr) return;
  std::filesystem::path base = environment_path("XDG_CACHE_HOME");
  if (base.empty()) base = std::getenv("HOME") != nullptr ? environment_path("HOME") += "/.cache" : "/tmp";
  if (can_write_to(base / "pocl" / "kcache") || temporary_cache().empty()) return;
  setenv("POCL_CACHE_DIR", (temporary_cache() / "pocl").c_str(), 0);
}

std::string host_name() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

std::error_code sync_to_disk(const std::filesystem::path& path) {
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  const int error = file < 0 || fsync(file) != 0 ? errno : 0;
  if (file >= 0) close(file);
  // A folder may be writable and yet not readable.
  const bool unsupported = error == EINVAL || error == ENOTSUP || error == ENOSYS || error == EACCES;
  return {unsupported ? 0 : error, std::generic_category()};
}

FileLock::FileLock(const std::filesystem::path& file) : handle_(open(file.c_str(), O_RDWR | O_CLOEXEC)) {
  if (held() && flock(handle_, LOCK_EX | LOCK_NB) != 0) release();
}

void FileLock::release() {
  if (held()) close(handle_);
  handle_ = -1;
}

std::filesystem::path this_binary() {
  static const char marker = 0;
  Dl_info found{};
#ifdef __GLIBC__
  // For the main program, dladdr gives only what it was called by.
  link_map* object = nullptr;
  dladdr1(&marker, &found, reinterpret_cast<void**>(&object), RTLD_DL_LINKMAP);
  if (object == nullptr || object->l_name[0] == '\0') return std::filesystem::read_symlink("/proc/self/exe");
#else
  dladdr(&marker, &found);
#endif
  return std::filesystem::weakly_canonical(found.dli_fname);
}

ChildProcess::ChildProcess(const std::filesystem::path& program, const char* argument) {
  // A socket, since writing to a pipe whose reader has died raises SIGPIPE in the host program.
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw std::system_error(errno, std::generic_category());
  }
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
  const std::array<char*, 3> arguments{const_cast<char*>(program.c_str()), const_cast<char*>(argument),
                                       nullptr};
  std::vector<char*> variables;
  variables.reserve(environment_at_load.size() + 1);
  for (const std::string& variable : environment_at_load)
    variables.push_back(const_cast<char*>(variable.c_str()));
  variables.push_back(nullptr);
  pid_t child = 0;
  const int error =
      posix_spawn(&child, program.c_str(), &actions, nullptr, arguments.data(), variables.data());
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  if (error != 0) {
    close(ends[0]);
    throw std::system_error(error, std::generic_category());
  }
  process_ = child;
  to_child_ = from_child_ = ends[0];
}

ChildProcess::~ChildProcess() {
  shutdown(to_child_, SHUT_RDWR);
  close(to_child_);
  while (waitpid(process_, nullptr, 0) < 0 && errno == EINTR) {
  }
}

bool ChildProcess::write(const void* data, std::size_t bytes) const {
  for (std::size_t done = 0; done < bytes;) {
    const ssize_t count = send(to_child_, static_cast<const char*>(data) + done, bytes - done, MSG_NOSIGNAL);
    if (count < 0 && errno != EINTR) return false;
    done += std::max<ssize_t>(count, 0);
  }
  return true;
}

bool ChildProcess::read(void* data, std::size_t bytes) const {
  for (std::size_t done = 0; done < bytes;) {
    const ssize_t count = recv(from_child_, static_cast<char*>(data) + done, bytes - done, MSG_WAITALL);
    if (count == 0 || (count < 0 && errno != EINTR)) return false;
    done += std::max<ssize_t>(count, 0);
  }
  return true;
}

std::FILE* channel_to_parent() {
  const int channel = dup(STDOUT_FILENO);
  dup2(STDERR_FILENO, STDOUT_FILENO);
  return fdopen(channel, "wb");
}

}  // namespace mixel::support

#endif
