#include "common/process.hpp"

#include <csignal>
#include <cstdlib>
#include <iostream>
#include <new>

#include "common/arguments.hpp"
#include "common/console.hpp"
#include "common/remedies.hpp"
#include "support/platform.hpp"

namespace mixel::cli {
namespace {

const CancelToken interrupted;

int fail(ExitStatus status, const std::string& message) {
  print_message("mixel: error: " + message);
  return status;
}

int status_of(const std::string& command, const std::function<int()>& body) {
  try {
    const int status = body();
    if (!std::cout.flush()) throw OutputError("Cannot write to standard output.");
    return status;
  } catch (const Cancelled&) {
    print_message("mixel: interrupted");
    return exit_interrupted;
  } catch (const UsageError& error) {
    return fail(exit_bad_input, error.what() + ("\nSee '" + command + " --help'."));
  } catch (const InputError& error) {
    return fail(exit_bad_input, with_remedy(error.code(), error.what()));
  } catch (const DeviceError& error) {
    return fail(exit_device_failure, with_remedy(error.code(), error.what()));
  } catch (const OutputError& error) {
    return fail(exit_not_written, with_remedy(error.code(), error.what()));
  } catch (const std::bad_alloc&) {
    return fail(exit_failure, "Out of host memory. Free some, or allow this job more.");
  } catch (const std::exception& error) {
    return fail(exit_failure, error.what());
  }
}

}  // namespace

void run_and_exit(const std::string& command, const std::function<int()>& body) {
#ifdef SIGXFSZ
  // A file size limit should fail the write, which cleans up, and not end the process.
  std::signal(SIGXFSZ, SIG_IGN);
#endif
  support::give_pocl_a_writable_cache();
  const int status = status_of(command, body);
  std::cout.flush();
  std::_Exit(status);
}

CancelToken cancel_on_signals() {
  const auto cancel = [](int) { interrupted.cancel(); };
  for (const int number : {SIGINT, SIGTERM}) std::signal(number, cancel);
#ifdef SIGHUP
  // Under nohup it stays ignored.
  if (std::signal(SIGHUP, SIG_IGN) != SIG_IGN) std::signal(SIGHUP, cancel);
#endif
  return interrupted;
}

}  // namespace mixel::cli
