#pragma once

#include <span>
#include <string_view>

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

}  // namespace mixel::support
