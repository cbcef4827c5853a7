#include "io/itk_client.hpp"

#include <algorithm>
#include <string>
#include <system_error>

#include "io/text.hpp"
#include "support/path_text.hpp"

namespace mixel::io {
namespace {

std::filesystem::path reader_program() {
#ifdef _WIN32
  const std::filesystem::path relative = "libexec/mixel/mixel-itk-reader.exe";
#else
  const std::filesystem::path relative = "libexec/mixel/mixel-itk-reader";
#endif
  const std::filesystem::path home = support::this_binary().parent_path();
  for (const auto& folder : {home.parent_path(), home.parent_path().parent_path(), home}) {
    std::error_code ignored;
    if (is_regular_file(folder / relative, ignored)) return folder / relative;
  }
  throw InputError(
      "no_itk_reader",
      text("DICOM, NRRD and MetaImage need ", in_quotes(relative),
           ", which this installation lacks. Install all of mixel, or convert the scan to NIfTI"));
}

template <class T>
std::span<std::byte> storage_of(T& value) {
  return std::as_writable_bytes(std::span(&value, 1));
}

}  // namespace

void ItkClient::start() {
  const auto program = reader_program();
  std::uint64_t greeting = 0;
  try {
    process_ = std::make_unique<support::ChildProcess>(program, "--serve");
  } catch (const std::system_error& error) {
    throw InputError("no_itk_reader",
                     text("cannot start ", in_quotes(program), ": ", error.code().message()));
  }
  if (!process_->read(&greeting, sizeof greeting) || greeting != protocol::greeting) {
    process_.reset();
    cancel_.throw_if_cancelled();
    throw InputError("no_itk_reader", text(in_quotes(program),
                                           " does not start, or is of another version. Run it to see why"));
  }
}

void ItkClient::lost() {
  process_.reset();
  cancel_.throw_if_cancelled();  // Ctrl-C reaches the reader too.
  throw DamagedFile("the decoder broke down on it");
}

void ItkClient::receive(std::span<std::byte> out) {
  while (!out.empty()) {
    cancel_.throw_if_cancelled();
    const std::size_t count = std::min<std::size_t>(out.size(), 8 << 20);
    if (!process_->read(out.data(), count)) lost();
    out = out.subspan(count);
  }
}

std::size_t ItkClient::ask(protocol::Task task, const std::filesystem::path& file,
                           std::string_view attachment) {
  cancel_.throw_if_cancelled();
  if (!process_) start();
  const std::string path = support::text_of(file);
  const protocol::Request request{task, static_cast<std::uint32_t>(path.size()), attachment.size()};
  if (!process_->write(&request, sizeof request) || !process_->write(path.data(), path.size())) lost();
  if (!process_->write(attachment.data(), attachment.size())) lost();
  protocol::Reply reply{};
  receive(storage_of(reply));
  if (reply.failed == 0) return reply.bytes;

  std::string reason(std::min<std::uint64_t>(reply.bytes, 200), ' ');
  receive(std::as_writable_bytes(std::span(reason)));
  std::ranges::replace_if(
      reason, [](char letter) { return letter < ' ' || letter > '~'; }, ' ');
  // A parser that has failed may have spoilt its own memory.
  process_.reset();
  throw DamagedFile(reason);
}

std::vector<protocol::Frame> ItkClient::list_frames(const std::filesystem::path& file) {
  const std::size_t bytes = ask(protocol::Task::list_frames, file);
  if (bytes % sizeof(protocol::Frame) != 0) lost();
  std::vector<protocol::Frame> frames(bytes / sizeof(protocol::Frame));
  receive(std::as_writable_bytes(std::span(frames)));
  return frames;
}

protocol::ImageInfo ItkClient::open(protocol::Task format, const std::filesystem::path& file) {
  protocol::ImageInfo info{};
  if (ask(format, file) != sizeof info) lost();
  receive(storage_of(info));
  return info;
}

void ItkClient::read_voxels(const std::filesystem::path& file, std::span<std::byte> out) {
  if (ask(protocol::Task::read_voxels, file) != out.size()) lost();
  receive(out);
}

std::string ItkClient::encode_segmentation(std::string_view request) {
  std::string file(ask(protocol::Task::write_segmentation, {}, request), '\0');
  receive(std::as_writable_bytes(std::span(file)));
  return file;
}

}  // namespace mixel::io
