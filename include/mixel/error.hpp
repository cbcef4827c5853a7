#pragma once

#include <stdexcept>
#include <string>

#include "mixel/export.hpp"

namespace mixel {

/// Base of all that mixel throws. what() gives the cause and, where there is one, the remedy.
struct MIXEL_API Error : std::runtime_error {
  using std::runtime_error::runtime_error;
  /// `cause` must be a string literal.
  Error(const char* cause, const std::string& message) : std::runtime_error(message), code_(cause) {}

  /// Names the kind of cause, such as "empty_mask", so that a program can add a remedy of its own.
  const char* code() const noexcept { return code_; }

 private:
  const char* code_ = "error";
};

/// An option, image or file that cannot be used.
struct MIXEL_API InputError : Error {
  using Error::Error;
};

/// No usable OpenCL device, or one that failed.
struct MIXEL_API DeviceError : Error {
  using Error::Error;
};

/// A result that could not be written.
struct MIXEL_API OutputError : Error {
  using Error::Error;
};

/// The caller cancelled the work.
struct MIXEL_API Cancelled : Error {
  Cancelled() : Error("cancelled", "cancelled") {}
};

}  // namespace mixel
