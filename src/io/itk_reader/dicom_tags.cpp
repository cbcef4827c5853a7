#include "io/itk_reader/dicom_tags.hpp"

#include <gdcmDirectionCosines.h>
#include <gdcmReader.h>
#include <gdcmSequenceOfItems.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <fstream>
#include <optional>
#include <sstream>
#include <stdexcept>
#include <string>
#include <string_view>

namespace mixel::io::reader {
namespace {

/// The group in the upper half and the element in the lower, as in DICOM PS3.6.
enum Tag : std::uint32_t {
  media_sop_class = 0x0002'0002,
  character_set = 0x0008'0005,
  image_type = 0x0008'0008,
  series_description = 0x0008'103e,
  frame_type = 0x0008'9007,
  complex_component = 0x0008'9208,
  slice_thickness = 0x0018'0050,
  echo_time = 0x0018'0081,
  inversion_time = 0x0018'0082,
  echo_number = 0x0018'0086,
  spacing_between_slices = 0x0018'0088,
  protocol_name = 0x0018'1030,
  effective_echo_time = 0x0018'9082,
  echo_group = 0x0018'9114,
  frame_type_group = 0x0018'9226,
  series_uid = 0x0020'000e,
  series_number = 0x0020'0011,
  instance_number = 0x0020'0013,
  image_position = 0x0020'0032,
  image_orientation = 0x0020'0037,
  position_group = 0x0020'9113,
  orientation_group = 0x0020'9116,
  photometric_interpretation = 0x0028'0004,
  number_of_frames = 0x0028'0008,
  rows = 0x0028'0010,
  columns = 0x0028'0011,
  pixel_spacing = 0x0028'0030,
  bits_allocated = 0x0028'0100,
  rescale_intercept = 0x0028'1052,
  rescale_slope = 0x0028'1053,
  measures_group = 0x0028'9110,
  rescale_group = 0x0028'9145,
  shared_groups = 0x5200'9229,
  per_frame_groups = 0x5200'9230,
  pixel_data = 0x7fe0'0010,
};

std::string bytes_in(const gdcm::DataSet& set, Tag tag) {
  const gdcm::Tag key(tag);
  const gdcm::ByteValue* value = set.FindDataElement(key) ? set.GetDataElement(key).GetByteValue() : nullptr;
  return value != nullptr && value->GetPointer() != nullptr
             ? std::string(value->GetPointer(), value->GetLength())
             : std::string();
}

std::vector<gdcm::DataSet> items_in(const gdcm::DataSet& set, Tag tag) {
  std::vector<gdcm::DataSet> items;
  if (!set.FindDataElement(gdcm::Tag(tag))) return items;
  const auto sequence = set.GetDataElement(gdcm::Tag(tag)).GetValueAsSQ();
  for (std::size_t i = 1; sequence && i <= sequence->GetNumberOfItems(); ++i) {
    items.push_back(sequence->GetItem(i).GetNestedDataSet());
  }
  return items;
}

std::string unpadded(const std::string& bytes) {
  return bytes.substr(0, bytes.find_last_not_of(std::string_view(" \0", 2)) + 1);
}

/// The values of a decimal or integer string.
std::vector<double> numbers(std::string bytes) {
  std::ranges::replace(bytes, '\\', ' ');
  std::istringstream stream(bytes);
  std::vector<double> values;
  for (double value = 0; stream >> value;) values.push_back(value);
  return values;
}

double number(const std::string& bytes, double otherwise = 0) {
  const auto values = numbers(bytes);
  return values.empty() ? otherwise : values.front();
}

std::int32_t nearest_integer(double value) { return std::abs(value) < 2e9 ? std::lround(value) : 0; }

template <class T>
T binary(const std::string& bytes) {
  T value{};
  if (bytes.size() >= sizeof value) std::memcpy(&value, bytes.data(), sizeof value);
  return value;
}

/// As UTF-8 that is safe to print. Of character sets other than UTF-8 and Latin-1, only ASCII is kept.
protocol::Text to_text(const std::string& bytes, const std::string& encoding = {}) {
  std::string utf8;
  for (const unsigned char byte : unpadded(bytes)) {
    if (byte >= 0xa0 && encoding == "ISO_IR 100") {
      utf8 += {static_cast<char>(0xc0 | byte >> 6), static_cast<char>(0x80 | (byte & 0x3f))};
    } else {
      const bool keep = byte >= 0x80 ? encoding == "ISO_IR 192" : byte >= ' ' && byte != 0x7f;
      utf8 += keep ? static_cast<char>(byte) : '?';
    }
  }
  protocol::Text text{};
  std::size_t end = std::min(utf8.size(), text.size() - 1);
  while (end > 0 && (utf8[end] & 0xc0) == 0x80) --end;
  utf8.copy(text.data(), end);
  return text;
}

/// Finds a value for one frame: in its own functional groups, in the shared ones, or where a classic file has
/// it.
struct FrameTags {
  const gdcm::DataSet& top;
  const gdcm::DataSet& shared;
  const gdcm::DataSet& own;

  std::string operator()(Tag tag) const { return bytes_in(top, tag); }
  std::string operator()(Tag group, Tag tag) const {
    for (const gdcm::DataSet* groups : {&own, &shared}) {
      for (const gdcm::DataSet& item : items_in(*groups, group)) {
        if (std::string bytes = bytes_in(item, tag); !bytes.empty()) return bytes;
      }
    }
    return bytes_in(top, tag);
  }
};

protocol::StackKey stack_key(const FrameTags& tags) {
  const std::string own_type = unpadded(tags(frame_type_group, frame_type));
  const std::string type = own_type.empty() ? unpadded(tags(image_type)) : own_type;
  const double echo = number(tags(echo_time), binary<double>(tags(echo_group, effective_echo_time)));
  return {.series_number = nearest_integer(number(tags(series_number))),
          .series_uid = to_text(tags(series_uid)),
          .echo_number = nearest_integer(number(tags(echo_number))),
          .echo_microseconds = 10 * nearest_integer(std::fmod(echo, 1e6) * 100),
          .inversion_milliseconds = nearest_integer(number(tags(inversion_time))),
          .image_type = to_text(type + '\\' + tags(frame_type_group, complex_component)),
          .columns = binary<std::uint16_t>(tags(columns)),
          .rows = binary<std::uint16_t>(tags(rows))};
}

std::optional<protocol::Frame> placed_frame(const FrameTags& tags) {
  const auto position = numbers(tags(position_group, image_position));
  const auto cosines = numbers(tags(orientation_group, image_orientation));
  const auto spacing = numbers(tags(measures_group, pixel_spacing));
  if (position.size() != 3 || cosines.size() != 6 || spacing.size() != 2) return std::nullopt;
  const std::string description = unpadded(tags(series_description));
  const double slope = number(tags(rescale_group, rescale_slope));

  protocol::Frame frame{};
  frame.key = stack_key(tags);
  frame.description =
      to_text(description.empty() ? tags(protocol_name) : description, unpadded(tags(character_set)));
  frame.instance_number = nearest_integer(number(tags(instance_number)));
  frame.position = {position[0], position[1], position[2]};
  // Pixel Spacing gives the distance between rows first.
  for (std::size_t axis = 0; axis < 3; ++axis) {
    frame.across[axis] = cosines[axis] * spacing[1];
    frame.down[axis] = cosines[3 + axis] * spacing[0];
  }
  frame.thickness = number(tags(measures_group, slice_thickness));
  frame.spacing_between_slices = number(tags(measures_group, spacing_between_slices));
  frame.slope = slope != 0 ? slope : 1;
  frame.intercept = number(tags(rescale_group, rescale_intercept));
  std::array<double, 3> normal{};
  gdcm::DirectionCosines(cosines.data()).Cross(normal.data());
  const double pixel_area = std::hypot(normal[0], normal[1], normal[2]) * spacing[0] * spacing[1];
  const bool sound = std::isnormal(pixel_area) && std::hypot(position[0], position[1], position[2]) < 1e9;
  return sound ? std::optional(frame) : std::nullopt;
}

/// GDCM fills missing pixels with zeros and says nothing, so the lengths are checked here.
bool has_all_pixels(std::ifstream& stream, std::uint64_t start, std::uint64_t end, bool compressed,
                    double plain_bytes) {
  if (start > end) return false;
  stream.clear();
  std::array<unsigned char, 8> item{};
  const auto read_item = [&](std::uint64_t at) {
    return stream.seekg(static_cast<std::streamoff>(at)).read(reinterpret_cast<char*>(item.data()), 8).good();
  };
  const auto item_length = [&] {
    return item[4] | item[5] << 8 | item[6] << 16 | std::uint64_t{item[7]} << 24;
  };
  if (!compressed) return plain_bytes <= static_cast<double>(end - start);
  for (std::uint64_t at = start; read_item(at) && item[0] == 0xfe && item[1] == 0xff;
       at += 8 + item_length()) {
    if (item[2] == 0xdd) return true;  // The sequence's delimiter.
  }
  return false;
}

bool is_mr_image(const gdcm::File& file) {
  const std::string uid = unpadded(bytes_in(file.GetHeader(), media_sop_class));
  const std::string classic = "1.2.840.10008.5.1.4.1.1.4";
  return uid == classic || uid == classic + ".1" || uid == classic + ".4";
}

}  // namespace

std::vector<protocol::Frame> list_frames(const std::filesystem::path& path) {
  std::ifstream stream(path, std::ios::binary);
  gdcm::Reader parser;
  parser.SetStream(stream);
  const gdcm::Tag pixels(pixel_data);
  if (!parser.ReadUpToTag(pixels, {pixels})) throw std::runtime_error("it is not valid DICOM");
  const std::uint64_t pixels_start = stream.tellg();
  const gdcm::File& file = parser.GetFile();
  const gdcm::DataSet& top = file.GetDataSet();
  const auto grey = unpadded(bytes_in(top, photometric_interpretation)).starts_with("MONOCHROME");
  if (!grey && !bytes_in(top, photometric_interpretation).empty()) return {};

  auto shared = items_in(top, shared_groups);
  auto per_frame = items_in(top, per_frame_groups);
  shared.resize(1);
  if (per_frame.empty()) per_frame.resize(1);
  std::vector<protocol::Frame> frames;
  for (const gdcm::DataSet& own : per_frame) {
    const auto frame = placed_frame({top, shared.front(), own});
    if (frame && frame->key.rows > 0 && frame->key.columns > 0) frames.push_back(*frame);
  }
  if (frames.size() != per_frame.size() || number(bytes_in(top, number_of_frames), 1) != frames.size()) {
    if (is_mr_image(file)) throw std::runtime_error("a slice lacks its size or its place");
    return {};
  }

  const gdcm::TransferSyntax& syntax = file.GetHeader().GetDataSetTransferSyntax();
  const double plain_bytes = binary<std::uint16_t>(bytes_in(top, bits_allocated)) / 8.0 * frames[0].key.rows *
                             frames[0].key.columns * frames.size();
  const bool whole = syntax.IsEncoded() || has_all_pixels(stream, pixels_start, file_size(path),
                                                          syntax.IsEncapsulated(), plain_bytes);
  for (std::size_t i = 0; i < frames.size(); ++i) {
    frames[i].index_in_file = i;
    frames[i].frames_in_file = frames.size();
    frames[i].whole = whole;
  }
  return frames;
}

}  // namespace mixel::io::reader
