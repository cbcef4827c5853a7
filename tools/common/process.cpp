#include "common/process.hpp"

#include <iostream>
#include <new>
#include <system_error>

#include "common/arguments.hpp"
#include "common/console.hpp"
#include "common/remedies.hpp"
#include "support/address_space.hpp"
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
    return fail(exit_failure,
                "Out of host memory. Free some, or allow this job more." + support::address_space_remark());
  } catch (const std::system_error& error) {
    if (error.code() != std::errc::resource_unavailable_try_again) return fail(exit_failure, error.what());
    return fail(exit_failure, "The system would not start another thread or process. Lower --threads." +
                                  support::address_space_remark());
  } catch (const std::exception& error) {
    return fail(exit_failure, error.what());
  }
}

}  // namespace

void run_and_exit(const std::string& command, const std::function<int()>& body) {
  support::run_as_program([&] {
    const int status = status_of(command, body);
    std::cout.flush();
    return status;
  });
}

CancelToken cancel_on_signals() {
  support::on_interrupt([] { interrupted.cancel(); });
  return interrupted;
}

}  // namespace mixel::cli
