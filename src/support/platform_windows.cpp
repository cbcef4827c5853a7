#include "support/platform.hpp"

#ifdef _WIN32

#include <fcntl.h>
#include <io.h>
#include <windows.h>

// After windows.h.
#include <shellapi.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdlib>

#include "support/path_text.hpp"

namespace mixel::support {
namespace {

std::atomic<void (*)()> interrupt_handler = nullptr;

BOOL WINAPI on_console_event(DWORD event) {
  interrupt_handler.load()();
  // When the window is closed, Windows ends the process as soon as this returns, or else a few seconds later.
  if (event != CTRL_C_EVENT && event != CTRL_BREAK_EVENT) Sleep(INFINITE);
  return TRUE;
}

DWORD piece_of(std::size_t bytes) { return static_cast<DWORD>(std::min<std::size_t>(bytes, 1 << 24)); }

/// The child inherits its three streams alone. Any other handle would keep an output from being renamed, or
/// another child's pipe from ending.
bool start_process(const std::filesystem::path& program, const char* argument, std::array<HANDLE, 3> streams,
                   PROCESS_INFORMATION& child) {
  SIZE_T bytes = 0;
  InitializeProcThreadAttributeList(nullptr, 1, 0, &bytes);
  std::vector<char> storage(bytes);
  STARTUPINFOEXW startup{};
  startup.StartupInfo.cb = sizeof startup;
  startup.StartupInfo.dwFlags = STARTF_USESTDHANDLES;
  startup.StartupInfo.hStdInput = streams[0];
  startup.StartupInfo.hStdOutput = streams[1];
  startup.StartupInfo.hStdError = streams[2];
  startup.lpAttributeList = reinterpret_cast<LPPROC_THREAD_ATTRIBUTE_LIST>(storage.data());
  if (!InitializeProcThreadAttributeList(startup.lpAttributeList, 1, 0, &bytes)) return false;
  std::wstring command = L'"' + program.native() + L"\" " + path_of(argument).native();
  // It shares the console if there is one, so that Ctrl-C reaches it.
  const DWORD flags = EXTENDED_STARTUPINFO_PRESENT | (GetConsoleCP() == 0 ? CREATE_NO_WINDOW : 0);
  const bool started =
      UpdateProcThreadAttribute(startup.lpAttributeList, 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST, streams.data(),
                                sizeof streams, nullptr, nullptr) &&
      CreateProcessW(program.c_str(), command.data(), nullptr, nullptr, TRUE, flags, nullptr, nullptr,
                     &startup.StartupInfo, &child);
  DeleteProcThreadAttributeList(startup.lpAttributeList);
  return started;
}

}  // namespace

std::filesystem::path environment_path(const char* name) {
  const wchar_t* value = _wgetenv(path_of(name).c_str());
  return value != nullptr ? value : L"";
}

std::filesystem::path home_folder() { return environment_path("USERPROFILE"); }

std::vector<std::string> command_line(int /*argc*/, char** /*argv*/) {
  int count = 0;
  const std::unique_ptr<wchar_t*, decltype(&LocalFree)> wide(CommandLineToArgvW(GetCommandLineW(), &count),
                                                             LocalFree);
  std::vector<std::string> words;
  for (int i = 1; i < count; ++i) words.push_back(text_of(wide.get()[i]));
  return words;
}

void run_as_program(const std::function<int()>& body) {
  const UINT code_page = GetConsoleOutputCP();
  SetConsoleOutputCP(CP_UTF8);
  const int status = body();
  SetConsoleOutputCP(code_page);
  // _Exit would still have each DLL clean up, after killing the threads that may hold its locks.
  TerminateProcess(GetCurrentProcess(), status);
  std::_Exit(status);
}

void on_interrupt(void (*handler)()) {
  // signal() would last for one Ctrl-C, and miss Ctrl-Break.
  if (interrupt_handler.exchange(handler) == nullptr) SetConsoleCtrlHandler(on_console_event, TRUE);
}

void preserving_signal_handlers(const std::function<void()>& work) { work(); }

std::uintptr_t signal_handlers_digest() { return 0; }

void sleep_briefly(std::chrono::microseconds time) {
  // CREATE_WAITABLE_TIMER_HIGH_RESOLUTION, which came with Windows 10. Other timers tick every 16 ms.
  constexpr DWORD high_resolution = 2;
  HANDLE timer = CreateWaitableTimerExW(nullptr, nullptr, high_resolution, TIMER_ALL_ACCESS);
  if (timer == nullptr) return void(SwitchToThread());
  LARGE_INTEGER from_now{};
  from_now.QuadPart = -10 * time.count();
  if (SetWaitableTimer(timer, &from_now, 0, nullptr, nullptr, FALSE)) WaitForSingleObject(timer, INFINITE);
  CloseHandle(timer);
}

double cpu_seconds() {
  FILETIME created{}, ended{}, kernel{}, user{};
  GetProcessTimes(GetCurrentProcess(), &created, &ended, &kernel, &user);
  const auto seconds = [](FILETIME time) {
    return (0x1p32 * time.dwHighDateTime + time.dwLowDateTime) / 1e7;
  };
  return seconds(kernel) + seconds(user);
}

bool stderr_is_terminal() {
  HANDLE console = GetStdHandle(STD_ERROR_HANDLE);
  DWORD mode = 0;
  return GetConsoleMode(console, &mode) && SetConsoleMode(console, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
}

std::filesystem::path writable_cache_folder() { return cache_folder(); }

void give_pocl_a_writable_cache() {}

std::string host_name() { return text_of(environment_path("COMPUTERNAME")); }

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
  name.resize(GetModuleFileNameW(module, name.data(), static_cast<DWORD>(name.size())));
  return name;
}

ChildProcess::ChildProcess(const std::filesystem::path& program, const char* argument) {
  SECURITY_ATTRIBUTES inherited{sizeof inherited, nullptr, TRUE};
  std::array<HANDLE, 3> theirs{};
  auto& [input, output, errors] = theirs;
  errors = CreateFileW(L"NUL", GENERIC_WRITE, FILE_SHARE_WRITE, &inherited, OPEN_EXISTING, 0, nullptr);
  HANDLE to_child = nullptr;
  HANDLE from_child = nullptr;
  PROCESS_INFORMATION child{};
  const bool started = CreatePipe(&input, &to_child, &inherited, 0) &&
                       CreatePipe(&from_child, &output, &inherited, 0) &&
                       SetHandleInformation(to_child, HANDLE_FLAG_INHERIT, 0) &&
                       SetHandleInformation(from_child, HANDLE_FLAG_INHERIT, 0) &&
                       start_process(program, argument, theirs, child);
  const DWORD error = GetLastError();
  for (HANDLE handle : {input, output, errors, child.hThread}) CloseHandle(handle);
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
  for (const auto* next = static_cast<const char*>(data); bytes > 0; next += count, bytes -= count) {
    if (!WriteFile(reinterpret_cast<HANDLE>(to_child_), next, piece_of(bytes), &count, nullptr)) return false;
  }
  return true;
}

bool ChildProcess::read(void* data, std::size_t bytes) const {
  DWORD count = 0;
  for (auto* next = static_cast<char*>(data); bytes > 0; next += count, bytes -= count) {
    if (!ReadFile(reinterpret_cast<HANDLE>(from_child_), next, piece_of(bytes), &count, nullptr))
      return false;
  }
  return true;
}

std::FILE* channel_to_parent() {
  const int channel = _dup(_fileno(stdout));
  _dup2(_fileno(stderr), _fileno(stdout));
  _setmode(_fileno(stdin), _O_BINARY);
  _setmode(channel, _O_BINARY);
  return _fdopen(channel, "wb");
}

}  // namespace mixel::support

#endif
