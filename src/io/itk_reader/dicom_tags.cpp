#include "io/itk_reader/dicom_tags.hpp"

#include <gdcmDirectionCosines.h>
#include <gdcmReader.h>
#include <gdcmSequenceOfItems.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstring>
#include <fstream>
#include <sstream>
#include <stdexcept>
#include <string>
#include <string_view>

#include "support/checksum.hpp"
#include "support/words.hpp"

namespace mixel::io::reader {
namespace {

/// The group in the upper half and the element in the lower, as in DICOM PS3.6.
enum Tag : std::uint32_t {
  media_sop_class = 0x0002'0002,
  character_set = 0x0008'0005,
  image_type = 0x0008'0008,
  study_date = 0x0008'0020,
  modality = 0x0008'0060,
  manufacturer = 0x0008'0070,
  series_description = 0x0008'103e,
  model_name = 0x0008'1090,
  frame_type = 0x0008'9007,
  complex_component = 0x0008'9208,
  patient_name = 0x0010'0010,
  patient_id = 0x0010'0020,
  contrast_agent = 0x0018'0010,
  contrast_agent_items = 0x0018'0012,
  body_part = 0x0018'0015,
  scanning_sequence = 0x0018'0020,
  acquisition_type = 0x0018'0023,
  slice_thickness = 0x0018'0050,
  repetition_time = 0x0018'0080,
  echo_time = 0x0018'0081,
  inversion_time = 0x0018'0082,
  echo_number = 0x0018'0086,
  field_strength = 0x0018'0087,
  spacing_between_slices = 0x0018'0088,
  serial_number = 0x0018'1000,
  protocol_name = 0x0018'1030,
  contrast_volume = 0x0018'1041,
  contrast_ingredient = 0x0018'1048,
  echo_pulse_sequence = 0x0018'9008,
  echo_planar_sequence = 0x0018'9018,
  inversion_times = 0x0018'9079,
  effective_echo_time = 0x0018'9082,
  timing_group = 0x0018'9112,
  echo_group = 0x0018'9114,
  modifier_group = 0x0018'9115,
  frame_type_group = 0x0018'9226,
  contrast_usage_group = 0x0018'9341,
  contrast_administered = 0x0018'9342,
  study_uid = 0x0020'000d,
  series_uid = 0x0020'000e,
  series_number = 0x0020'0011,
  instance_number = 0x0020'0013,
  image_position = 0x0020'0032,
  image_orientation = 0x0020'0037,
  stack_id = 0x0020'9056,
  content_group = 0x0020'9111,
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
  ge_image_kind = 0x0043'102f,
  philips_prepulse_delay = 0x2001'101b,
  philips_prepulse_type = 0x2001'101c,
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

std::uint64_t checksum_of(const std::string& text) {
  return text.empty() ? 0 : support::Checksum().add(text.data(), text.size()).value();
}

/// An anonymiser may give everybody the same ID.
std::uint64_t patient_of(const FrameTags& tags) {
  const std::string id = unpadded(tags(patient_id));
  const std::string known = id.empty() ? unpadded(tags(patient_name)) : id;
  const bool is_blank =
      support::is_among(support::lower_case(known),
                        {"0", "anon", "anonymous", "anonymised", "anonymized", "none", "removed", "unknown"});
  return is_blank ? 0 : checksum_of(known);
}

protocol::Component component_of(const FrameTags& tags, const std::string& type) {
  using enum protocol::Component;
  // GE tells it in a private tag alone, with these values.
  const auto ge_kind = binary<std::int16_t>(tags(ge_image_kind));
  if (support::has_word(tags(manufacturer), {"ge", "gems"}) && ge_kind >= 1 && ge_kind <= 3)
    return static_cast<protocol::Component>(ge_kind);
  if (support::has_word(type, {"m", "magnitude"})) return magnitude;
  if (support::has_word(type, {"p", "phase"})) return phase;
  if (support::has_word(type, {"r", "real"})) return real;
  return support::has_word(type, {"i", "imaginary"}) ? imaginary : magnitude;
}

/// A classic file's text, or else an enhanced one's binary number.
double milliseconds(const FrameTags& tags, Tag classic, Tag group, Tag enhanced) {
  const double time = number(tags(classic), binary<double>(tags(group, enhanced)));
  return std::isfinite(time) ? time : 0;
}

/// Each frame's own comes first, as some files also have the first frame's at the top.
double inversion_ms(const FrameTags& tags) {
  const auto own = binary<double>(tags(modifier_group, inversion_times));
  return std::isnormal(own) ? own : number(tags(inversion_time));
}

protocol::StackKey stack_key(const FrameTags& tags) {
  const std::string own_type = unpadded(tags(frame_type_group, frame_type));
  const std::string type = (own_type.empty() ? unpadded(tags(image_type)) : own_type) + '\\' +
                           tags(frame_type_group, complex_component);
  const double echo = milliseconds(tags, echo_time, echo_group, effective_echo_time);
  return {.series_number = nearest_integer(number(tags(series_number))),
          .series_uid = to_text(tags(series_uid)),
          .patient = patient_of(tags),
          .study = checksum_of(unpadded(tags(study_uid))),
          .echo_number = nearest_integer(number(tags(echo_number))),
          .echo_microseconds = 10 * nearest_integer(std::fmod(echo, 1e6) * 100),
          .inversion_milliseconds = nearest_integer(inversion_ms(tags)),
          .image_type = to_text(type),
          .component = component_of(tags, type),
          .columns = binary<std::uint16_t>(tags(columns)),
          .rows = binary<std::uint16_t>(tags(rows))};
}

std::string contrast_agent_of(const FrameTags& tags) {
  // An enhanced file lists the study's agents, and says of each frame whether they had been given by then.
  const std::string administered = unpadded(tags(contrast_usage_group, contrast_administered));
  if (!administered.empty()) return administered == "YES" ? "yes" : "";
  for (const Tag tag : {contrast_agent, contrast_ingredient}) {
    if (std::string name = unpadded(tags(tag)); !name.empty()) return name;
  }
  return number(tags(contrast_volume)) > 0 || !items_in(tags.top, contrast_agent_items).empty() ? "yes" : "";
}

void add_acquisition(protocol::Frame& frame, const FrameTags& tags) {
  const std::string encoding = unpadded(tags(character_set));
  const std::string description = unpadded(tags(series_description));
  frame.description = to_text(description.empty() ? tags(protocol_name) : description, encoding);
  frame.modality = to_text(tags(modality));
  frame.manufacturer = to_text(tags(manufacturer), encoding);
  frame.model = to_text(tags(model_name), encoding);
  frame.field_strength_t = number(tags(field_strength));
  frame.echo_ms = milliseconds(tags, echo_time, echo_group, effective_echo_time);
  frame.repetition_ms = number(tags(timing_group, repetition_time));
  frame.inversion_ms = inversion_ms(tags);
  // Philips gives an MPRAGE's only in private tags.
  if (const auto delay = binary<float>(tags(philips_prepulse_delay));
      frame.inversion_ms <= 0 && unpadded(tags(philips_prepulse_type)) == "INV" && std::isnormal(delay)) {
    frame.inversion_ms = delay;
  }
  const std::string kind = unpadded(tags(acquisition_type));
  // Slices that are excited one by one are seldom under 2 mm.
  frame.three_dimensional = kind.empty() ? frame.thickness < 2 : kind == "3D";
  frame.echo_planar =
      support::has_word(tags(scanning_sequence), {"ep"}) || unpadded(tags(echo_planar_sequence)) == "YES";
  frame.gradient_echo =
      support::has_word(tags(scanning_sequence), {"gr"}) || unpadded(tags(echo_pulse_sequence)) == "GRADIENT";
  frame.body_part = to_text(tags(body_part));
  frame.contrast_agent = to_text(contrast_agent_of(tags), encoding);
  frame.scanner = checksum_of(unpadded(tags(serial_number)));
  const int date = nearest_integer(number(tags(study_date)));
  const auto day = std::chrono::year(date / 10000) / (date / 100 % 100) / (date % 100);
  frame.has_day = date > 1900'01'01 && day.ok();
  if (frame.has_day) frame.day = std::chrono::sys_days(day).time_since_epoch().count();
}

protocol::Frame read_frame(const FrameTags& tags) {
  const auto position = numbers(tags(position_group, image_position));
  const auto cosines = numbers(tags(orientation_group, image_orientation));
  const auto spacing = numbers(tags(measures_group, pixel_spacing));
  const double slope = number(tags(rescale_group, rescale_slope));

  protocol::Frame frame{};
  frame.key = stack_key(tags);
  if (position.size() != 3 || cosines.size() != 6 || spacing.size() != 2) return frame;
  frame.instance_number = nearest_integer(number(tags(instance_number)));
  frame.stack_id = nearest_integer(number(tags(content_group, stack_id)));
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
  frame.placed = std::isnormal(pixel_area) && std::hypot(position[0], position[1], position[2]) < 1e9;
  add_acquisition(frame, tags);
  return frame;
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
    const protocol::Frame frame = read_frame({top, shared.front(), own});
    if (frame.key.rows > 0 && frame.key.columns > 0) frames.push_back(frame);
  }
  const bool all_placed = std::ranges::all_of(frames, &protocol::Frame::placed);
  const bool counted =
      frames.size() == per_frame.size() && number(bytes_in(top, number_of_frames), 1) == frames.size();
  if (!is_mr_image(file) && (!all_placed || !counted)) return {};
  if (!counted) throw std::runtime_error("a slice lacks its size");

  const gdcm::TransferSyntax& syntax = file.GetHeader().GetDataSetTransferSyntax();
  const double plain_bytes = binary<std::uint16_t>(bytes_in(top, bits_allocated)) / 8.0 * frames[0].key.rows *
                             frames[0].key.columns * frames.size();
  const bool whole = syntax.IsEncoded() || has_all_pixels(stream, pixels_start, file_size(path),
                                                          syntax.IsEncapsulated(), plain_bytes);
  if (!whole && !all_placed) throw std::runtime_error("it is cut short");
  for (std::size_t i = 0; i < frames.size(); ++i) {
    frames[i].index_in_file = i;
    frames[i].frames_in_file = frames.size();
    frames[i].whole = whole;
  }
  return frames;
}

}  // namespace mixel::io::reader
