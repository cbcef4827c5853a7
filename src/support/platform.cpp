#include "support/platform.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <new>
#include <string>
#include <system_error>
#include <thread>

#ifdef _WIN32
#ifndef NOMINMAX
#define NOMINMAX
#endif
#include <fcntl.h>
#include <io.h>
#include <windows.h>
#else
#include <dlfcn.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>
#endif
#ifdef __linux__
#include <link.h>
#include <sched.h>
#include <sys/mman.h>
#endif

namespace mixel::support {
namespace {

std::filesystem::path environment_path(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

#ifndef _WIN32
class SavedSignalHandlers {
 public:
  SavedSignalHandlers() {
    for (int number = 1; number < standard_signals; ++number) sigaction(number, nullptr, &saved_[number]);
  }
  SavedSignalHandlers(const SavedSignalHandlers&) = delete;
  SavedSignalHandlers& operator=(const SavedSignalHandlers&) = delete;
  ~SavedSignalHandlers() {
    for (int number = 1; number < standard_signals; ++number) sigaction(number, &saved_[number], nullptr);
  }

 private:
  static constexpr int standard_signals = 32;
  std::array<struct sigaction, standard_signals> saved_{};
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
#endif

}  // namespace

unsigned usable_cores() {
#ifdef __linux__
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
#endif
  return std::max(1U, std::thread::hardware_concurrency());
}

std::filesystem::path cache_folder() {
  if (auto chosen = environment_path("MIXEL_CACHE_DIR"); !chosen.empty()) return chosen;
  for (const char* name : {"XDG_CACHE_HOME", "LOCALAPPDATA"}) {
    if (const auto base = environment_path(name); !base.empty()) return base / "mixel";
  }
  const auto home = environment_path("HOME");
  return home.empty() ? home : home / ".cache" / "mixel";
}

void preserving_signal_handlers(const std::function<void()>& work) {
#ifndef _WIN32
  const SavedSignalHandlers saved;
#endif
  work();
}

bool stderr_is_terminal() { return isatty(fileno(stderr)) != 0; }

#ifdef _WIN32

std::filesystem::path writable_cache_folder() { return cache_folder(); }

void give_pocl_a_writable_cache() {}

std::string host_name() { return environment_path("COMPUTERNAME").string(); }

std::error_code sync_to_disk(const std::filesystem::path& path) {
  // A folder does not open this way, and NTFS journals its names.
  HANDLE file = CreateFileW(path.c_str(), GENERIC_WRITE, FILE_SHARE_READ, nullptr, OPEN_EXISTING, 0, nullptr);
  if (file == INVALID_HANDLE_VALUE) return {};
  const DWORD error = FlushFileBuffers(file) ? 0 : GetLastError();
  CloseHandle(file);
  return {static_cast<int>(error), std::system_category()};
}

FileLock::FileLock(const std::filesystem::path& file)
    : handle_(reinterpret_cast<std::intptr_t>(
          CreateFileW(file.c_str(), GENERIC_WRITE, 0, nullptr, OPEN_EXISTING, 0, nullptr))) {}

void FileLock::release() {
  if (held()) CloseHandle(reinterpret_cast<HANDLE>(handle_));
  handle_ = -1;
}

std::filesystem::path this_binary() {
  static const wchar_t marker = 0;
  HMODULE module = nullptr;
  GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT,
                     &marker, &module);
  std::wstring name(32768, L'\0');
  name.resize(GetModuleFileNameW(module, name.data(), name.size()));
  return name;
}

ChildProcess::ChildProcess(const std::filesystem::path& program, const char* argument) {
  SECURITY_ATTRIBUTES inherited{sizeof inherited, nullptr, TRUE};
  STARTUPINFOW startup{};
  startup.cb = sizeof startup;
  startup.dwFlags = STARTF_USESTDHANDLES;
  startup.hStdError =
      CreateFileW(L"NUL", GENERIC_WRITE, FILE_SHARE_WRITE, &inherited, OPEN_EXISTING, 0, nullptr);
  HANDLE to_child = nullptr;
  HANDLE from_child = nullptr;
  PROCESS_INFORMATION child{};
  std::wstring command = L'"' + program.native() + L"\" " + std::filesystem::path(argument).native();
  const bool started = CreatePipe(&startup.hStdInput, &to_child, &inherited, 0) &&
                       CreatePipe(&from_child, &startup.hStdOutput, &inherited, 0) &&
                       SetHandleInformation(to_child, HANDLE_FLAG_INHERIT, 0) &&
                       SetHandleInformation(from_child, HANDLE_FLAG_INHERIT, 0) &&
                       CreateProcessW(program.c_str(), command.data(), nullptr, nullptr, TRUE,
                                      CREATE_NO_WINDOW, nullptr, nullptr, &startup, &child);
  const DWORD error = GetLastError();
  for (HANDLE theirs : {startup.hStdInput, startup.hStdOutput, startup.hStdError, child.hThread})
    CloseHandle(theirs);
  if (!started) {
    for (HANDLE ours : {to_child, from_child}) CloseHandle(ours);
    throw std::system_error(static_cast<int>(error), std::system_category());
  }
  process_ = reinterpret_cast<std::intptr_t>(child.hProcess);
  to_child_ = reinterpret_cast<std::intptr_t>(to_child);
  from_child_ = reinterpret_cast<std::intptr_t>(from_child);
}

ChildProcess::~ChildProcess() {
  CloseHandle(reinterpret_cast<HANDLE>(to_child_));
  CloseHandle(reinterpret_cast<HANDLE>(from_child_));
  WaitForSingleObject(reinterpret_cast<HANDLE>(process_), INFINITE);
  CloseHandle(reinterpret_cast<HANDLE>(process_));
}

bool ChildProcess::write(const void* data, std::size_t bytes) const {
  DWORD count = 0;
  return WriteFile(reinterpret_cast<HANDLE>(to_child_), data, bytes, &count, nullptr) && count == bytes;
}

bool ChildProcess::read(void* data, std::size_t bytes) const {
  DWORD count = 0;
  for (auto* next = static_cast<char*>(data); bytes > 0; next += count, bytes -= count) {
    if (!ReadFile(reinterpret_cast<HANDLE>(from_child_), next, bytes, &count, nullptr)) return false;
  }
  return true;
}

#else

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
  pid_t child = 0;
  const int error = posix_spawn(&child, program.c_str(), &actions, nullptr, arguments.data(), environ);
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

#endif

void start_sync_to_disk([[maybe_unused]] const std::filesystem::path& file) {
#ifdef __linux__
  const int opened = open(file.c_str(), O_RDONLY | O_CLOEXEC);
  if (opened < 0) return;
  sync_file_range(opened, 0, 0, SYNC_FILE_RANGE_WRITE);
  close(opened);
#endif
}

std::FILE* channel_to_parent() {
  const int channel = dup(fileno(stdout));
  dup2(fileno(stderr), fileno(stdout));
#ifdef _WIN32
  _setmode(fileno(stdin), _O_BINARY);
  _setmode(channel, _O_BINARY);
#endif
  return fdopen(channel, "wb");
}

std::uintptr_t signal_handlers_digest() {
  std::uintptr_t digest = 0;
#ifndef _WIN32
  for (int number = 1; number < NSIG; ++number) {
    struct sigaction action = {};
    sigaction(number, nullptr, &action);
    digest = 31 * digest + reinterpret_cast<std::uintptr_t>(action.sa_handler);
  }
#endif
  return digest;
}

void prefer_large_pages([[maybe_unused]] void* memory, [[maybe_unused]] std::size_t bytes) {
#ifdef __linux__
  if (std::align(large_page_bytes, large_page_bytes, memory, bytes) == nullptr) return;
  madvise(memory, bytes / large_page_bytes * large_page_bytes, MADV_HUGEPAGE);
#endif
}

std::shared_ptr<void> allocate_pages(std::size_t bytes) {
  const std::size_t page = bytes >= large_page_bytes / 2 ? large_page_bytes : page_bytes;
  bytes = (bytes + page - 1) / page * page;
#ifdef __linux__
  // Mapped directly: the heap would keep what is freed, in pieces that later runs cannot use.
  if (page == large_page_bytes) {
    const std::size_t mapped = bytes + page;
    void* start = mmap(nullptr, mapped, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED) throw std::bad_alloc();
    void* aligned = start;
    std::size_t space = mapped;
    prefer_large_pages(std::align(page, bytes, aligned, space), bytes);
    return {aligned, [start, mapped](void*) { munmap(start, mapped); }};
  }
#endif
  return {operator new (bytes, std::align_val_t{page_bytes}),
          [](void* memory) { operator delete (memory, std::align_val_t{page_bytes}); }};
}

void release_wide_registers() {
#if defined(__x86_64__) && defined(__GNUC__) && !defined(__AVX__)
  if (__builtin_cpu_supports("avx")) asm volatile("vzeroupper");
#endif
}

}  // namespace mixel::support
