#include "io/dicom_scan.hpp"

#include <algorithm>
#include <array>
#include <fstream>
#include <map>
#include <string>
#include <string_view>
#include <system_error>

#include "io/lps.hpp"
#include "io/text.hpp"

namespace mixel::io {
namespace {

/// Slices nearer than this, in mm, lie in the same place.
constexpr double same_place = 0.005;

std::vector<std::filesystem::path> files_under(const std::filesystem::path& path, const CancelToken& cancel) {
  namespace fs = std::filesystem;
  std::error_code error;
  if (is_regular_file(path, error)) return {path};
  std::vector<fs::path> files;
  if (const fs::directory_iterator can_list(path, error); error)
    throw InputError("cannot_read", error.message());
  fs::recursive_directory_iterator entry(path, fs::directory_options::skip_permission_denied, error);
  for (; !error && entry != fs::end(entry); entry.increment(error)) {
    cancel.throw_if_cancelled();
    if (std::error_code ignored; entry->is_regular_file(ignored)) files.push_back(entry->path());
  }
  if (error) throw InputError("cannot_read", error.message());
  std::ranges::sort(files);
  return files;
}

bool same_plane(const Slice& a, const Slice& b) {
  const auto near = [](const auto& x, const auto& y) { return vector_of(x).isApprox(vector_of(y), 1e-3); };
  return near(a.across, b.across) && near(a.down, b.down);
}

Stack stack_of(std::vector<Slice> slices) {
  const image::Vector normal = vector_of(slices.front().across).cross(vector_of(slices.front().down));
  for (Slice& slice : slices) slice.depth = vector_of(slice.position).dot(normal) / normal.norm();
  // Of copies, a whole one comes first.
  std::ranges::stable_sort(slices, {},
                           [](const Slice& slice) { return std::pair(slice.depth, !slice.whole); });
  Stack stack;
  for (const Slice& slice : slices) {
    if (stack.places.empty() || slice.depth - stack.places.back().front().depth > same_place) {
      stack.places.emplace_back();
    }
    stack.places.back().push_back(slice);
  }
  return stack;
}

/// What tells apart the stacks of one series.
std::string distinction(const protocol::StackKey& key, const std::vector<Stack>& stacks) {
  bool echo = false;
  bool inversion = false;
  bool type = false;
  for (const Stack& stack : stacks) {
    const protocol::StackKey& other = stack.first().key;
    if (other.series_uid != key.series_uid) continue;
    echo = echo || other.echo_number != key.echo_number || other.echo_microseconds != key.echo_microseconds;
    inversion = inversion || other.inversion_milliseconds != key.inversion_milliseconds;
    type = type || other.image_type != key.image_type;
  }
  std::string words;
  if (echo && key.echo_number > 0) words += text(", echo ", key.echo_number);
  if (echo) words += text(", TE ", key.echo_microseconds / 1000.0, " ms");
  if (inversion) words += text(", TI ", key.inversion_milliseconds, " ms");
  if (type) words += text(", ", key.image_type.data());
  std::ranges::replace(words, '\\', ' ');
  return words.substr(0, words.find_last_not_of(' ') + 1);
}

}  // namespace

std::vector<Series> DicomScan::series() const {
  std::vector<Series> list;
  for (const Stack& stack : stacks) {
    const protocol::StackKey& key = stack.first().key;
    const std::string_view name = stack.first().description.data();
    list.push_back(
        {list.size() + 1,
         key.series_number,
         text(name.empty() ? "no description" : name, distinction(key, stacks)),
         {static_cast<std::size_t>(key.columns), static_cast<std::size_t>(key.rows), stack.places.size()}});
  }
  return list;
}

bool looks_like_dicom(const std::filesystem::path& file) {
  std::array<char, 132> bytes{};
  if (!std::ifstream(file, std::ios::binary).read(bytes.data(), bytes.size())) return false;
  // Old files have no preamble, and begin with an early element of group 2 or 8.
  const bool bare = (bytes[0] == 2 || bytes[0] == 8) && bytes[1] == 0 && bytes[3] == 0;
  return bare || std::string_view(&bytes[128], 4) == "DICM";
}

DicomScan scan_dicom(const std::filesystem::path& path, ItkClient& itk, const CancelToken& cancel) {
  DicomScan scan;
  std::map<protocol::StackKey, std::vector<std::vector<Slice>>> planes_by_key;
  for (const auto& file : files_under(path, cancel)) {
    cancel.throw_if_cancelled();
    if (!looks_like_dicom(file)) {
      if (!std::ifstream(file)) scan.unreadable.push_back(file);
      continue;
    }
    try {
      for (const protocol::Frame& frame : itk.list_frames(file)) {
        const Slice slice{frame, scan.files.size()};
        auto& planes = planes_by_key[slice.key];
        const auto plane =
            std::ranges::find_if(planes, [&](auto& known) { return same_plane(known[0], slice); });
        (plane == planes.end() ? planes.emplace_back() : *plane).push_back(slice);
      }
      scan.files.push_back(file);
    } catch (const DamagedFile&) {
      scan.unreadable.push_back(file);
    }
  }
  for (auto& [key, planes] : planes_by_key) {
    // The order must not depend on the files' names.
    std::ranges::stable_sort(planes, {}, [](const std::vector<Slice>& plane) {
      return std::ranges::min_element(plane, {}, &Slice::instance_number)->instance_number;
    });
    for (auto& plane : planes) scan.stacks.push_back(stack_of(std::move(plane)));
  }
  return scan;
}

}  // namespace mixel::io
