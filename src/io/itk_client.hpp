#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/itk_reader/protocol.hpp"
#include "mixel/cancel.hpp"
#include "support/platform.hpp"

namespace mixel::io {

/// ITK refused a file, or crashed on it.
struct DamagedFile : InputError {
  explicit DamagedFile(const std::string& reason) : InputError("damaged_file", reason) {}
};

/// Asks mixel-itk-reader, which it starts on first use and again after a crash.
class ItkClient {
 public:
  explicit ItkClient(const CancelToken& cancel) : cancel_(cancel) {}

  std::vector<protocol::Frame> list_frames(const std::filesystem::path& file);
  protocol::ImageInfo open(protocol::Task format, const std::filesystem::path& file);
  /// Of the file that was opened last.
  void read_voxels(const std::filesystem::path& file, std::span<std::byte> out);
  /// `request` is laid out as segmentation_protocol.hpp says.
  std::string encode_segmentation(std::string_view request);

 private:
  void start();
  /// Returns the size of the answer, which is then to be received.
  std::size_t ask(protocol::Task task, const std::filesystem::path& file, std::string_view attachment = {});
  void receive(std::span<std::byte> out);
  [[noreturn]] void lost();

  CancelToken cancel_;
  std::unique_ptr<support::ChildProcess> process_;
};

}  // namespace mixel::io
