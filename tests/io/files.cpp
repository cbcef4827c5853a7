#include "io/files.hpp"

#include <zlib.h>

#include <cmath>
#include <fstream>
#include <random>
#include <sstream>

namespace mixel::io::test {
namespace {

constexpr int gzip_window = 15 + 16;

std::string deflated(std::string bytes, int window) {
  z_stream stream{};
  deflateInit2(&stream, 6, Z_DEFLATED, window, 8, Z_DEFAULT_STRATEGY);
  std::string out(deflateBound(&stream, bytes.size()), '\0');
  stream.next_in = reinterpret_cast<Bytef*>(bytes.data());
  stream.avail_in = bytes.size();
  stream.next_out = reinterpret_cast<Bytef*>(out.data());
  stream.avail_out = out.size();
  EXPECT_EQ(deflate(&stream, Z_FINISH), Z_STREAM_END);
  out.resize(stream.total_out);
  deflateEnd(&stream);
  return out;
}

}  // namespace

InFolder::InFolder() : folder(fs::temp_directory_path() / "mixel-io-") {
  folder += std::to_string(std::random_device()());
  create_directories(folder);
}

InFolder::~InFolder() {
  std::error_code ignored;
  remove_all(folder, ignored);
}

fs::path InFolder::save(const fs::path& name, const std::string& bytes) const {
  create_directories((folder / name).parent_path());
  fs::remove(folder / name);  // Some file systems flush a file that is written over.
  std::ofstream(folder / name, std::ios::binary) << bytes;
  return folder / name;
}

std::map<std::string, std::string> InFolder::snapshot() const {
  std::map<std::string, std::string> files;
  for (const auto& entry : fs::recursive_directory_iterator(folder)) {
    files[entry.path().lexically_relative(folder).string()] = entry.is_regular_file() ? load(entry) : "";
  }
  return files;
}

std::string load(const fs::path& file) {
  std::ostringstream bytes;
  bytes << std::ifstream(file, std::ios::binary).rdbuf();
  return bytes.str();
}

std::string gzipped(const std::string& bytes) { return deflated(bytes, gzip_window); }
std::string zlib_compressed(const std::string& bytes) { return deflated(bytes, 15); }

std::string gunzipped(const std::string& bytes) {
  z_stream stream{};
  inflateInit2(&stream, gzip_window);
  stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(bytes.data()));
  stream.avail_in = bytes.size();
  std::string out;
  int status = Z_OK;
  while (status == Z_OK) {
    out.resize(stream.total_out + (1 << 18));
    stream.next_out = reinterpret_cast<Bytef*>(&out[stream.total_out]);
    stream.avail_out = 1 << 18;
    status = inflate(&stream, Z_NO_FLUSH);
  }
  EXPECT_EQ(status, Z_STREAM_END);
  EXPECT_EQ(stream.avail_in, 0U);
  out.resize(stream.total_out);
  inflateEnd(&stream);
  return out;
}

std::vector<double> values_of(const Volume& volume) {
  const ImageView view = volume.view();
  return view.visit(
      [&](const auto* voxels) { return std::vector<double>(voxels, voxels + view.grid.voxels()); });
}

double largest_difference(const Affine& a, const Affine& b) {
  double largest = 0;
  for (std::size_t i = 0; i < 12; ++i) {
    const double difference = std::abs(a[i / 4][i % 4] - b[i / 4][i % 4]);
    if (std::isnan(difference) || difference > largest) largest = difference;
  }
  return largest;
}

std::string refusal(const fs::path& path, const ReadOptions& options) {
  try {
    read_volume(path, options);
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

std::string refusal_code(const fs::path& path) try {
  read_volume(path);
  return "accepted";
} catch (const InputError& error) {
  return error.code();
}

}  // namespace mixel::io::test
