#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <string_view>

#include "mixel/error.hpp"

// Files that are compiled in, by mixel_embed() in tools/cmake/targets.cmake.
namespace mixel::support {

struct EmbeddedFile {
  std::string_view name;
  std::string_view bytes;
};

/// cl_kernels/, in src/device.
std::span<const EmbeddedFile> embedded_kernels();
/// volumes/atlas/, in src/atlas.
std::span<const EmbeddedFile> embedded_atlas();
/// volumes/network/, in src/network.
std::span<const EmbeddedFile> embedded_network();

/// The content of the file of that name among them.
inline std::string_view bytes_of(std::span<const EmbeddedFile> files, std::string_view name) {
  const auto found = std::ranges::find(files, name, &EmbeddedFile::name);
  if (found == files.end())
    throw Error("incomplete_build", "This build of mixel lacks its file " + std::string(name) + '.');
  return found->bytes;
}

}  // namespace mixel::support
