#include "io/dicom_read.hpp"

#include <algorithm>
#include <cstring>
#include <fstream>
#include <map>
#include <string>
#include <string_view>

#include "io/dicom_choice.hpp"
#include "io/dicom_geometry.hpp"
#include "io/dicom_origin.hpp"
#include "io/dicom_scan.hpp"
#include "io/text.hpp"
#include "io/voxels.hpp"

namespace mixel::io {
namespace {

/// Decoders fill a whole slice before they find that its data is short.
constexpr int max_slice_side = 8192;

[[noreturn]] void refuse_damaged(const std::filesystem::path& file, std::string_view cause) {
  throw InputError("damaged_file",
                   text("the DICOM file ", in_quotes(file), " ", cause, ". Copy or export it again"));
}

std::size_t choose_stack(const DicomScan& scan, const ReadOptions& options) {
  if (scan.stacks.empty()) {
    if (!scan.unreadable.empty()) refuse_damaged(scan.unreadable.front(), "is damaged or cannot be opened");
    throw InputError("no_dicom_image",
                     scan.files.empty()
                         ? "it holds no DICOM files. Name a DICOM folder or a volume file"
                         : "it holds no grey-level DICOM slices with a position in the scanner");
  }
  if (options.series) return choose_series(scan.series, {.index = options.series});
  if (options.choice) return choose_series(scan.series, *options.choice, options.contrast);
  if (scan.series.size() > 1) refuse_to_choose(scan.series, text("it holds ", scan.series.size(), " series"));
  return 0;
}

/// The chosen series, with the others if the choice was not the user's own.
Series with_those_passed_over(const DicomScan& scan, std::size_t chosen, const ReadOptions& options) {
  Series series = scan.series[chosen];
  if (options.series || !options.choice || !options.choice->is_open()) return series;
  const std::vector<std::string> reasons = reasons_against(scan.series, {}, options.contrast);
  for (std::size_t i = 0; i < reasons.size(); ++i) {
    if (i != chosen) series.passed_over.push_back(listed_series(scan.series[i], reasons[i]));
  }
  return series;
}

bool mentions(const std::filesystem::path& file, std::string_view uid) {
  std::string start(256 << 10, '\0');
  std::ifstream(file, std::ios::binary).read(start.data(), std::ssize(start));
  return !uid.empty() && start.find(uid) != std::string::npos;
}

/// A lost first or last slice leaves no gap, so a damaged file of the series is itself the reason to refuse.
void refuse_incomplete(const DicomScan& scan, const Stack& stack) {
  const protocol::StackKey& key = stack.first().key;
  for (const auto& file : scan.unreadable) {
    if (mentions(file, key.series_uid.data())) refuse_damaged(file, "is damaged or cut short");
  }
  for (const auto& place : stack.places) {
    if (!place.front().whole) refuse_damaged(scan.files[place.front().file], "is cut short");
  }
  if (std::string_view(key.image_type.data()).find("MOSAIC") != std::string_view::npos) {
    throw InputError("unsupported_voxels",
                     "the series is a mosaic of slices. Convert it to NIfTI first, with dcm2niix for one");
  }
  if (std::max(key.rows, key.columns) > max_slice_side) {
    throw InputError("too_large", text("its slices claim ", key.columns, "x", key.rows,
                                       " pixels, and the limit is ", max_slice_side, " a side"));
  }
}

/// Signs that a slice may be missing at an end, where it leaves no gap.
std::vector<std::string> doubts(const DicomScan& scan, const Stack& stack) {
  std::vector<std::string> warnings;
  if (!scan.unreadable.empty()) {
    warnings.push_back(text("DICOM files that could not be read were left out: ", scan.unreadable.size(),
                            ". If one was the first or last slice, the volume lacks it"));
  }
  const auto unplaced = std::ranges::count(scan.unplaced, stack.first().key.series_uid,
                                           [](const Slice& slice) { return slice.key.series_uid; });
  if (unplaced > 0)
    warnings.push_back(text("pictures of the series that have no position were left out: ", unplaced));
  const auto [lowest, highest] =
      std::minmax<std::int64_t>({stack.first().instance_number, stack.places.back().front().instance_number});
  const std::int64_t count = std::ssize(stack.places);
  // A series of several stacks numbers them through.
  const bool alone = std::ranges::count(scan.stacks, stack.first().key.series_uid,
                                        [](const Stack& any) { return any.first().key.series_uid; }) == 1;
  if (alone && lowest > 1 + unplaced && count > 1 && highest - lowest + 1 == count) {
    warnings.push_back(text("the slices are numbered from ", lowest, ", so the first ones may be missing"));
  }
  return warnings;
}

bool is_scaled(const Stack& stack) {
  return std::ranges::any_of(stack.places, [](const std::vector<Slice>& place) {
    return std::ranges::any_of(place,
                               [](const Slice& slice) { return slice.slope != 1 || slice.intercept != 0; });
  });
}

/// One file's frames, as stored.
class DecodedFile {
 public:
  DecodedFile(ItkClient& itk, const std::filesystem::path& file, const Slice& sample)
      : info_(itk.open(protocol::Task::open_dicom, file)),
        pixels_(static_cast<std::size_t>(sample.key.columns) * sample.key.rows) {
    const Size expected{static_cast<std::size_t>(sample.key.columns),
                        static_cast<std::size_t>(sample.key.rows), sample.frames_in_file};
    if (info_.components != 1 || checked_size(info_.dimensions) != expected) {
      throw DamagedFile("its pixels do not match its tags");
    }
    const std::size_t count = pixels_ * sample.frames_in_file;
    values_ = allocate_voxels(count, info_.type);
    itk.read_voxels(file, {values_.get(), count * bytes_of(info_.type)});
  }

  void copy(const Slice& slice, ScalarType type, std::byte* out) const {
    const std::byte* in = values_.get() + slice.index_in_file * pixels_ * bytes_of(info_.type);
    if (type == info_.type) {
      std::memcpy(out, in, pixels_ * bytes_of(type));
    } else if (type == ScalarType::float32) {
      ImageView(in, info_.type, {}).visit([&](const auto* values) {
        std::transform(values, values + pixels_, reinterpret_cast<float*>(out), [&](double value) {
          return static_cast<float>(value * slice.slope + slice.intercept);
        });
      });
    } else {
      throw DamagedFile("its pixels are of another type than the other slices'");
    }
  }

  ScalarType type() const { return info_.type; }

 private:
  protocol::ImageInfo info_;
  std::size_t pixels_;
  std::shared_ptr<std::byte[]> values_;
};

/// A slice and the index of its place.
using Placed = std::pair<const Slice*, std::size_t>;

/// Each file with its slices, in the order of their places, so a repeated scan is found out early.
std::vector<std::vector<Placed>> slices_by_file(const Stack& stack) {
  std::vector<std::vector<Placed>> files;
  std::map<std::size_t, std::size_t> turn;
  for (std::size_t place = 0; place < stack.places.size(); ++place) {
    for (const Slice& slice : stack.places[place]) {
      if (!slice.whole) continue;
      if (turn.try_emplace(slice.file, files.size()).second) files.emplace_back();
      files[turn[slice.file]].emplace_back(&slice, place);
    }
  }
  return files;
}

/// Decodes a stack into one array. A second slice in a place must equal the first.
class Assembly {
 public:
  Assembly(const Stack& stack, const Grid& grid, ScalarType type)
      : stack_(stack),
        type_(type),
        slice_bytes_(grid.size[0] * grid.size[1] * bytes_of(type)),
        voxels_(allocate_voxels(grid.voxels(), type)),
        filled_(grid.size[2]) {}

  void add(const DecodedFile& decoded, const Slice& slice, std::size_t place) {
    std::byte* out = voxels_.get() + place * slice_bytes_;
    if (!filled_[place]) {
      decoded.copy(slice, type_, out);
      filled_[place] = true;
      return;
    }
    std::vector<std::byte> again(slice_bytes_);
    decoded.copy(slice, type_, again.data());
    if (std::memcmp(again.data(), out, slice_bytes_) != 0) {
      throw InputError("several_volumes",
                       text("the series holds several volumes: ", stack_.places[place].size(),
                            " slices that differ lie in one place. Extract the volume to segment"));
    }
  }

  Volume volume(const Geometry& geometry, const std::vector<std::string>& warnings,
                const Series& series) const {
    return {voxels_, type_, geometry, warnings, std::make_shared<const Series>(series)};
  }

 private:
  const Stack& stack_;
  ScalarType type_;
  std::size_t slice_bytes_;
  std::shared_ptr<std::byte[]> voxels_;
  std::vector<bool> filled_;
};

}  // namespace

Volume read_dicom(const std::filesystem::path& path, const ReadOptions& options) {
  ItkClient itk(options.cancel);
  const bool surveyed = options.choice && options.choice->surveyed;
  const DicomScan scan = scan_dicom(
      surveyed ? options.choice->surveyed->files : files_under(path, options.cancel), itk, options.cancel);
  const std::size_t chosen = choose_stack(scan, options);
  const Stack& stack = scan.stacks[chosen];
  if (std::error_code ignored; stack.first().frames_in_file == 1 && !is_directory(path, ignored)) {
    throw InputError("single_slice", "it is a single DICOM slice. Name the folder that holds its series");
  }
  refuse_incomplete(scan, stack);
  const Geometry geometry = DicomOrigin::attach(stack_geometry(stack), scan, stack);

  std::optional<Assembly> assembly;
  for (const auto& slices : slices_by_file(stack)) {
    const Slice& sample = *slices.front().first;
    try {
      const DecodedFile decoded(itk, scan.files[sample.file], sample);
      if (!assembly)
        assembly.emplace(stack, geometry.grid(), is_scaled(stack) ? ScalarType::float32 : decoded.type());
      for (const auto& [slice, place] : slices) assembly->add(decoded, *slice, place);
    } catch (const DamagedFile& error) {
      refuse_damaged(scan.files[sample.file], text("cannot be decoded (", error.what(), ")"));
    }
  }
  if (!assembly) throw InputError("damaged_file", "the series has no whole slice");
  return assembly->volume(geometry, doubts(scan, stack), with_those_passed_over(scan, chosen, options));
}

}  // namespace mixel::io
