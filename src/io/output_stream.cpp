#include "io/output_stream.hpp"

#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstring>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "support/platform.hpp"
#include "support/workers.hpp"

namespace mixel::io {
namespace {

/// With the compressor's own tables, this stays in a core's L2 cache.
constexpr std::size_t part_bytes = 256 << 10;

using Sink = std::function<void(Bytes)>;

/// Deflate blocks that refer to nothing before them and end on a byte, so they can follow any others.
struct Deflated {
  std::vector<std::byte> blocks;
  std::uint32_t crc = 0;
  std::size_t input_bytes = 0;
};

/// For whole pages.
bool is_blank(Bytes bytes) {
  static constexpr std::array<std::byte, 4096> zeros{};
  for (std::size_t at = 0; at < bytes.size(); at += zeros.size()) {
    if (std::memcmp(&bytes[at], zeros.data(), zeros.size()) != 0) return false;
  }
  return true;
}

/// One thread's compressor and buffers.
class Deflater {
 public:
  std::span<std::byte> scratch() { return scratch_; }

  Deflated deflate(Bytes input) {
    // Whole slices above and below the brain are empty.
    const bool empty = input.size() == part_bytes && is_blank(input);
    if (!empty) return compress(input);
    if (zeros_.blocks.empty()) zeros_ = compress(input);
    return zeros_;
  }

 private:
  Deflated compress(Bytes input) {
    auto* in = const_cast<std::uint8_t*>(reinterpret_cast<const std::uint8_t*>(input.data()));
    isal_deflate_init(&stream_);
    stream_.level = 1;
    stream_.level_buf = tables_.data();
    stream_.level_buf_size = tables_.size();
    stream_.flush = SYNC_FLUSH;
    stream_.next_in = in;
    stream_.next_out = reinterpret_cast<std::uint8_t*>(output_.data());
    stream_.avail_out = output_.size();
    // When ISA-L 2.30's main loop starts a stream, it hashes the stream's address, and equal content then
    // gives unequal files. A few bytes by themselves start it elsewhere.
    const std::size_t lead = std::min<std::size_t>(input.size(), 8);
    feed(lead);
    feed(input.size() - lead);
    const std::uint32_t crc = crc32_gzip_refl(0, in, input.size());
    support::release_wide_registers();
    return {{output_.begin(), output_.begin() + stream_.total_out}, crc, input.size()};
  }

  void feed(std::size_t bytes) {
    stream_.avail_in = bytes;
    if (isal_deflate(&stream_) != COMP_OK || stream_.avail_in > 0 || stream_.avail_out == 0) {
      throw OutputError("cannot_write", "compression failed");
    }
  }

  isal_zstream stream_;
  alignas(64) std::array<std::uint8_t, ISAL_DEF_LVL1_DEFAULT> tables_;
  alignas(64) std::array<std::byte, part_bytes> scratch_;
  std::array<std::byte, part_bytes + part_bytes / 4> output_;
  Deflated zeros_;
};

/// Puts numbered parts back in order, inside gzip's header and trailer.
class GzipMember {
 public:
  explicit GzipMember(const Sink& sink) : sink_(sink) {
    // No name and no time, so equal content gives equal files.
    constexpr std::array<std::uint8_t, 10> header{0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 0xff};
    sink_(std::as_bytes(std::span(header)));
  }

  void add(std::size_t number, Deflated part) {
    const std::scoped_lock lock(mutex_);
    waiting_.emplace(number, std::move(part));
    for (auto next = waiting_.extract(written_); next; next = waiting_.extract(++written_)) {
      const Deflated& ready = next.mapped();
      sink_(ready.blocks);
      crc_ = crc32_combine(crc_, ready.crc, static_cast<z_off_t>(ready.input_bytes));
      length_ += ready.input_bytes;
    }
  }

  void finish() {
    std::array<std::uint8_t, 10> trailer{3, 0};  // An empty final block.
    for (std::size_t i = 0; i < 4; ++i) {
      trailer[2 + i] = crc_ >> 8 * i;
      trailer[6 + i] = length_ >> 8 * i;
    }
    sink_(std::as_bytes(std::span(trailer)));
  }

 private:
  const Sink& sink_;
  std::mutex mutex_;
  std::map<std::size_t, Deflated> waiting_;
  std::size_t written_ = 0;
  std::uint32_t crc_ = 0;
  std::uint32_t length_ = 0;
};

Bytes fetch_part(const Content& content, std::size_t part, std::span<std::byte> scratch) {
  const std::uint64_t offset = std::uint64_t{part} * part_bytes;
  return content.fetch(offset,
                       scratch.first(std::min<std::uint64_t>(part_bytes, content.body_bytes - offset)));
}

}  // namespace

void stream_content(const Content& content, bool gzip, unsigned threads, const CancelToken& cancel,
                    const Sink& sink) {
  cancel.throw_if_cancelled();
  const Bytes head = std::as_bytes(std::span(content.head));
  const std::size_t parts = (content.body_bytes + part_bytes - 1) / part_bytes;
  if (!gzip) {
    sink(head);
    std::vector<std::byte> scratch(parts > 0 ? part_bytes : 0);
    for (std::size_t part = 0; part < parts; ++part) {
      cancel.throw_if_cancelled();
      sink(fetch_part(content, part, scratch));
    }
    return;
  }

  GzipMember member(sink);
  const std::size_t heads = head.empty() ? 0 : 1;
  const std::size_t count = heads + parts;
  const auto workers = std::min<std::size_t>(count, threads > 0 ? threads : support::usable_cores());
  std::atomic<std::size_t> next = 0;
  support::parallel_for(workers, workers, [&](std::size_t) {
    const auto deflater = std::make_unique_for_overwrite<Deflater>();
    try {
      for (std::size_t i = next++; i < count; i = next++) {
        cancel.throw_if_cancelled();
        member.add(i,
                   deflater->deflate(i < heads ? head : fetch_part(content, i - heads, deflater->scratch())));
      }
    } catch (...) {
      next = count;
      throw;
    }
  });
  member.finish();
}

}  // namespace mixel::io
