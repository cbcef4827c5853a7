#pragma once

#include <memory>

#include "analysis.hpp"
#include "mixel/corrections.hpp"

namespace mixel::python {

/// A subject that was read, and stays on the device to be fitted again with other corrections.
class OpenSubject {
 public:
  OpenSubject(Engine& engine, Analysis read);
  OpenSubject(const OpenSubject&) = delete;
  OpenSubject& operator=(const OpenSubject&) = delete;
  /// Call it with the GIL held.
  ~OpenSubject();

  /// `settings` are those that the subject was read with, and may add corrections.
  Analysis fit(const io::Settings& settings, bool is_preview, const Control& control);

 private:
  Analysis read_;
  std::unique_ptr<OpenAnalysis> open_;
};

}  // namespace mixel::python
