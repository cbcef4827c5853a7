#pragma once

#include <span>
#include <string_view>

namespace mixel::device {

struct EmbeddedFile {
  std::string_view name;
  std::string_view text;
};

/// Every file under cl_kernels/. Defined in a source that the build generates.
std::span<const EmbeddedFile> embedded_kernels();

}  // namespace mixel::device
