// mixel-itk-reader reads DICOM, NRRD and MetaImage, and writes DICOM, for mixel_io, which starts it. In a
// process of its own, GDCM's slow start is paid only for such files, and its aborts and prints on damaged
// ones stay out of the host program.

#include <cstdio>
#include <cstdlib>
#include <exception>
#include <filesystem>
#include <new>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

#include "io/itk_reader/dicom_segmentation.hpp"
#include "io/itk_reader/dicom_tags.hpp"
#include "io/itk_reader/itk_image.hpp"
#include "io/itk_reader/limits.hpp"
#include "io/itk_reader/protocol.hpp"
#include "support/path_text.hpp"
#include "support/platform.hpp"

namespace mixel::io::reader {
namespace {

class Server {
 public:
  void run() {
    send(std::span(&protocol::greeting, 1));
    for (protocol::Request request{}; std::fread(&request, sizeof request, 1, stdin) == 1;) {
      std::string path(request.path_bytes, '\0');
      if (std::fread(path.data(), 1, path.size(), stdin) != path.size()) return;
      std::string attachment(request.attachment_bytes, '\0');
      if (std::fread(attachment.data(), 1, attachment.size(), stdin) != attachment.size()) return;
      try {
        request.task == protocol::Task::write_segmentation ? write_segmentation(attachment)
                                                           : serve(request.task, support::path_of(path));
      } catch (const std::bad_alloc&) {
        reply(true, std::span(std::string_view("it calls for more memory than its size explains")));
      } catch (const std::exception& error) {
        reply(true, std::span(std::string_view(error.what())));
      }
    }
  }

 private:
  void serve(protocol::Task task, const std::filesystem::path& path) {
    const std::uint64_t file_bytes = file_size(path);
    if (task == protocol::Task::read_voxels) {
      if (!image_) throw std::runtime_error("no file is open");
      limit_task(file_bytes + image_->bytes());
      reply(false, image_->read());
      return;
    }
    image_.reset();
    limit_task(file_bytes);
    if (task == protocol::Task::list_frames) {
      const auto frames = list_frames(path);
      reply(false, std::span(frames));
    } else {
      const protocol::ImageInfo info = image_.emplace(task, path).info();
      reply(false, std::span(&info, 1));
    }
  }

  void write_segmentation(std::string_view request) {
    limit_task(request.size());
    const std::string file = encode_segmentation(request);
    reply(false, std::span(file));
  }

  template <class T>
  void reply(bool failed, std::span<const T> payload) {
    const protocol::Reply head{failed, payload.size_bytes()};
    send(std::span(&head, 1));
    if (!payload.empty()) send(payload);
  }

  template <class T>
  void send(std::span<const T> values) {
    const bool sent = std::fwrite(values.data(), sizeof(T), values.size(), out_) == values.size();
    if (!sent || std::fflush(out_) != 0) std::_Exit(EXIT_FAILURE);
  }

  std::FILE* out_ = support::channel_to_parent();
  std::optional<ItkImage> image_;
};

}  // namespace
}  // namespace mixel::io::reader

int main(int argc, char**) {
  if (argc != 2) {
    std::fputs("mixel starts this program to read DICOM, NRRD and MetaImage. It has no use by itself.\n",
               stderr);
    return 2;
  }
  mixel::io::reader::Server().run();
  std::_Exit(EXIT_SUCCESS);
}
