#include "io/input_stream.hpp"

#include <isa-l/igzip_lib.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <system_error>
#include <utility>

#include "io/text.hpp"
#include "support/platform.hpp"

namespace mixel::io {
namespace {

constexpr const char* copy_again = ". Copy or download it again";

bool is_gzip(const std::uint8_t* bytes, std::size_t count) {
  return count >= 3 && bytes[0] == 0x1f && bytes[1] == 0x8b && bytes[2] == 8;
}

std::size_t read_file(std::ifstream& file, void* out, std::size_t count) {
  file.read(static_cast<char*>(out), static_cast<std::streamsize>(count));
  if (file.bad()) throw InputError("cannot_read", std::generic_category().message(errno));
  return file.gcount();
}

}  // namespace

std::ifstream open_input(const std::filesystem::path& path) {
  std::error_code error;
  const auto status = std::filesystem::status(path, error);
  if (error) throw InputError("cannot_read", error.message() + ". Check the path");
  if (!is_regular_file(status)) throw InputError("cannot_read", "it is not a regular file");
  std::ifstream file(path, std::ios::binary);
  if (!file) throw InputError("cannot_read", std::generic_category().message(errno));
  return file;
}

/// A gzip file of one member or, as bgzip writes it, of many.
class InputStream::Inflater {
 public:
  explicit Inflater(std::ifstream& file) : file_(file) {
    isal_inflate_init(&state_);
    state_.next_in = input_.data();
    begin_member();
  }

  /// Returns 0 only at the end.
  std::size_t read(std::span<std::byte> out) {
    state_.next_out = reinterpret_cast<std::uint8_t*>(out.data());
    state_.avail_out = out.size();
    while (state_.avail_out > 0 && (state_.block_state != ISAL_BLOCK_FINISH || begin_member())) {
      if (state_.avail_in == 0) refill();
      const auto before = std::pair(state_.avail_in, state_.avail_out);
      const int status = isal_inflate(&state_);
      support::release_wide_registers();
      if (status != ISAL_DECOMP_OK) {
        throw InputError("damaged_file", text("its gzip stream is damaged", copy_again));
      }
      if (state_.block_state != ISAL_BLOCK_FINISH && before == std::pair(state_.avail_in, state_.avail_out)) {
        throw InputError("damaged_file", text("it is cut short: its gzip stream does not end", copy_again));
      }
    }
    return out.size() - state_.avail_out;
  }

 private:
  /// ISA-L 2.30 forgets a gzip header's flags between calls, so it is given the whole header at once.
  static constexpr std::size_t longest_header = 80 << 10;

  void refill() {
    std::memmove(input_.data(), state_.next_in, state_.avail_in);
    state_.next_in = input_.data();
    state_.avail_in += read_file(file_, input_.data() + state_.avail_in, input_.size() - state_.avail_in);
  }

  /// Like gzip itself, ignores what follows the last member.
  bool begin_member() {
    if (state_.avail_in < longest_header) refill();
    if (!is_gzip(state_.next_in, state_.avail_in)) return false;
    isal_inflate_reset(&state_);
    state_.crc_flag = ISAL_GZIP;
    return true;
  }

  std::ifstream& file_;
  inflate_state state_;
  std::array<std::uint8_t, 256 << 10> input_;
};

InputStream::InputStream(const std::filesystem::path& path, bool may_be_gzip, const CancelToken& cancel,
                         std::uint64_t start)
    : file_(open_input(path)), file_bytes_(file_.seekg(0, std::ios::end).tellg()), cancel_(cancel) {
  if (file_bytes_ == 0) throw InputError("damaged_file", text("it is empty", copy_again));
  std::array<std::uint8_t, 3> magic{};
  file_.seekg(static_cast<std::streamoff>(start));
  const std::size_t count = read_file(file_, magic.data(), magic.size());
  file_.clear();
  file_.seekg(static_cast<std::streamoff>(start));
  if (may_be_gzip && is_gzip(magic.data(), count)) inflater_ = std::make_unique<Inflater>(file_);
}

InputStream::~InputStream() = default;

void InputStream::require(std::uint64_t bytes) const {
  if (bytes > file_bytes_ * (inflater_ ? best_deflate_ratio : 1)) {
    throw InputError("damaged_file",
                     text("it is cut short: its header calls for ", bytes, " bytes, and it holds ",
                          file_bytes_, inflater_ ? " compressed" : "", copy_again));
  }
}

std::size_t InputStream::read_some(std::span<std::byte> out) {
  constexpr std::size_t between_cancel_checks = 8 << 20;
  cancel_.throw_if_cancelled();
  out = out.first(std::min(out.size(), between_cancel_checks));
  const std::size_t count = inflater_ ? inflater_->read(out) : read_file(file_, out.data(), out.size());
  position_ += count;
  return count;
}

void InputStream::read(std::span<std::byte> out) {
  while (!out.empty()) {
    const std::size_t count = read_some(out);
    if (count == 0)
      throw InputError("damaged_file", text("it is cut short after ", position_, " bytes", copy_again));
    out = out.subspan(count);
  }
}

void InputStream::skip_to(std::uint64_t position) {
  std::array<std::byte, 16 << 10> ignored;
  while (position_ < position) {
    read(std::span(ignored).first(std::min<std::uint64_t>(ignored.size(), position - position_)));
  }
}

void InputStream::finish() {
  std::array<std::byte, 16 << 10> ignored;
  while (inflater_ && read_some(ignored) > 0) {
  }
}

}  // namespace mixel::io
