#include <algorithm>
#include <cstring>
#include <mutex>

#include "atlas/atlas.hpp"
#include "mixel/error.hpp"
#include "support/embedded_files.hpp"
#include "support/pages.hpp"

#define ZLIB_CONST
#include <zlib.h>

namespace mixel::atlas {
namespace {

std::string_view embedded(std::string_view name) {
  return support::bytes_of(support::embedded_atlas(), name);
}

template <class T>
T stored_at(const void* bytes, std::size_t offset) {
  T value;
  std::memcpy(&value, static_cast<const char*>(bytes) + offset, sizeof value);
  return value;
}

void gunzip(std::string_view packed, std::vector<std::uint8_t>& bytes) {
  // A gzip file ends in the size of its content.
  bytes.resize(stored_at<std::uint32_t>(packed.data(), packed.size() - 4));
  z_stream stream{.next_in = reinterpret_cast<const Bytef*>(packed.data()),
                  .avail_in = static_cast<uInt>(packed.size()),
                  .next_out = bytes.data(),
                  .avail_out = static_cast<uInt>(bytes.size())};
  constexpr int gzip_window = 16 + MAX_WBITS;
  // These bytes are the program's own, so their checksum would only cost time.
  const bool whole = inflateInit2(&stream, gzip_window) == Z_OK && inflateValidate(&stream, 0) == Z_OK &&
                     inflate(&stream, Z_FINISH) == Z_STREAM_END;
  inflateEnd(&stream);
  if (!whole) throw Error("The built-in atlas cannot be unpacked.");
}

/// The engine has no file reader. These are NIfTI-1 files of bytes with an sform, as tools/atlas writes them.
ImageView view_of(const std::vector<std::uint8_t>& nifti) {
  constexpr std::size_t sizes = 42;
  constexpr std::size_t sform = 280;
  constexpr std::size_t voxels = 352;
  std::array<std::size_t, 3> size{};
  image::Affine to_world = image::Affine::Identity();
  for (int a = 0; a < 3; ++a) {
    size[a] = stored_at<std::int16_t>(nifti.data(), sizes + 2 * a);
    for (int c = 0; c < 4; ++c) to_world(a, c) = stored_at<float>(nifti.data(), sform + 4 * (4 * a + c));
  }
  return {&nifti[voxels], image::grid_of(size, to_world)};
}

std::shared_ptr<const Atlas> unpack_built_in() {
  std::vector<std::uint8_t> latest;
  latest.reserve(6 << 20);
  support::prefer_large_pages(latest.data(), latest.capacity());
  const auto map = [&](const std::string& name) {
    gunzip(embedded(name + ".nii.gz"), latest);
    return view_of(latest);
  };
  return make_atlas({[](const std::string& name) { return std::string(embedded(name + ".tsv")); }, map});
}

}  // namespace

std::shared_ptr<const Atlas> built_in() {
  static std::mutex mutex;
  static std::weak_ptr<const Atlas> in_use;
  const std::scoped_lock lock(mutex);
  std::shared_ptr<const Atlas> unpacked = in_use.lock();
  if (!unpacked) in_use = unpacked = unpack_built_in();
  return unpacked;
}

}  // namespace mixel::atlas

std::string mixel::atlas_space(const Atlas* atlas) {
  if (atlas != nullptr) return atlas->space;
  return atlas::table_rows(std::string(atlas::embedded("about.tsv")), "about", {"space"}).front()["space"];
}
