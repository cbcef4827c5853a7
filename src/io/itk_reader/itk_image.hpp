#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <span>

#include "io/itk_reader/protocol.hpp"

namespace mixel::io::reader {

/// A file whose header ITK has read. Failures are std::runtime_error.
class ItkImage {
 public:
  ItkImage(protocol::Task format, const std::filesystem::path& path);
  ~ItkImage();

  protocol::ImageInfo info() const;
  std::size_t bytes() const;
  /// The voxels, of info().type, which stay valid as long as this does.
  std::span<const std::byte> read();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace mixel::io::reader
