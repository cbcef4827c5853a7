// This uses DCMTK's dcmdata and not its dcmseg, which in 3.6.7 loses pixels when a frame does not end on a
// byte, and refuses the identity of a source that bends the standard.

#include "io/itk_reader/dicom_segmentation.hpp"

#include <dcmtk/dcmdata/dcdeftag.h>
#include <dcmtk/dcmdata/dcdict.h>
#include <dcmtk/dcmdata/dcfilefo.h>
#include <dcmtk/dcmdata/dcostrmb.h>
#include <dcmtk/dcmdata/dcuid.h>
#include <dcmtk/dcmdata/dcvrda.h>
#include <dcmtk/dcmdata/dcvrtm.h>
#include <dcmtk/dcmiod/cielabutil.h>
#include <dcmtk/ofstd/ofuuid.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <filesystem>
#include <map>
#include <sstream>
#include <stdexcept>
#include <vector>

#include "io/itk_reader/segmentation_protocol.hpp"
#include "mixel/version.hpp"
#include "support/path_text.hpp"
#include "support/platform.hpp"

namespace mixel::io::reader {
namespace {

void require(const OFCondition& status) {
  if (status.bad()) throw std::runtime_error(status.text());
}

void put(DcmItem& item, const DcmTagKey& tag, const std::string& value) {
  require(item.putAndInsertString(tag, value.c_str()));
}

std::string text_in(DcmItem& item, const DcmTagKey& tag) {
  const char* value = nullptr;
  item.findAndGetString(tag, value);
  return value != nullptr ? value : "";
}

DcmItem& add_item(DcmItem& parent, const DcmTagKey& sequence) {
  constexpr long at_the_end = -2;
  DcmItem* item = nullptr;
  require(parent.findOrCreateSequenceItem(sequence, item, at_the_end));
  return *item;
}

void add_code(DcmItem& parent, const DcmTagKey& sequence, const protocol::Code& code) {
  DcmItem& item = add_item(parent, sequence);
  put(item, DCM_CodeValue, code.value.data());
  put(item, DCM_CodingSchemeDesignator, code.scheme.data());
  put(item, DCM_CodeMeaning, code.meaning.data());
}

/// Nine digits, with a sign, a point and an exponent, fit in a decimal string's 16 characters.
std::string decimals(const std::vector<double>& values) {
  std::ostringstream out;
  out.precision(9);
  for (const double value : values) out << (out.tellp() > 0 ? "\\" : "") << value + 0.0;
  return out.str();
}

std::string new_uid() {
  OFString uid;
  return OFUUID().toString(uid, OFUUID::ER_RepresentationOID).c_str();
}

double length_of(const std::array<double, 3>& step) { return std::hypot(step[0], step[1], step[2]); }

class RequestReader {
 public:
  explicit RequestReader(std::string_view bytes) : rest_(bytes) {}

  std::string_view take_bytes(std::size_t count) {
    if (count > rest_.size()) throw std::runtime_error("the request is cut short");
    const std::string_view bytes = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return bytes;
  }
  template <class T>
  T take() {
    T value{};
    std::memcpy(&value, take_bytes(sizeof value).data(), sizeof value);
    return value;
  }
  std::string_view rest() const { return rest_; }

 private:
  std::string_view rest_;
};

struct SourceImage {
  std::string sop_class;
  std::string sop_instance;

  void refer_in(DcmItem& item) const {
    put(item, DCM_ReferencedSOPClassUID, sop_class);
    put(item, DCM_ReferencedSOPInstanceUID, sop_instance);
  }
};

/// As the source has them, in its character set, so that an archive files both under one patient and study.
void copy_identity(DcmItem& source, DcmItem& out) {
  if (text_in(source, DCM_StudyInstanceUID).empty())
    throw std::runtime_error("the series has no Study Instance UID to refer to");
  for (const DcmTagKey& required_even_if_empty :
       {DCM_PatientName, DCM_PatientID, DCM_PatientBirthDate, DCM_PatientSex, DCM_StudyInstanceUID,
        DCM_StudyDate, DCM_StudyTime, DCM_StudyID, DCM_AccessionNumber, DCM_ReferringPhysicianName}) {
    put(out, required_even_if_empty, text_in(source, required_even_if_empty));
  }
  put(out, DCM_LossyImageCompression, "00");
  for (const DcmTagKey& tag :
       {DCM_SpecificCharacterSet, DCM_IssuerOfPatientID, DCM_IssuerOfPatientIDQualifiersSequence,
        DCM_IssuerOfAccessionNumberSequence, DCM_PatientAge, DCM_PatientIdentityRemoved,
        DCM_DeidentificationMethod, DCM_DeidentificationMethodCodeSequence, DCM_StudyDescription,
        DCM_FrameOfReferenceUID, DCM_LossyImageCompression}) {
    if (source.tagExistsWithValue(tag)) require(source.findAndInsertCopyOfElement(tag, &out));
  }
  if (out.tagExists(DCM_FrameOfReferenceUID))
    put(out, DCM_PositionReferenceIndicator, text_in(source, DCM_PositionReferenceIndicator));
  if (text_in(out, DCM_LossyImageCompression) != "01") return;
  for (const DcmTagKey& tag : {DCM_LossyImageCompressionRatio, DCM_LossyImageCompressionMethod}) {
    if (source.tagExistsWithValue(tag)) require(source.findAndInsertCopyOfElement(tag, &out));
  }
}

class SegmentationEncoder {
 public:
  std::string encode(RequestReader request) {
    const auto head = request.take<protocol::SegmentationHead>();
    if (head.comment_bytes > 0)
      put(out_, DCM_ImageComments, std::string(request.take_bytes(head.comment_bytes)));
    for (std::uint32_t i = 0; i < head.slices; ++i) {
      const auto slice = request.take<protocol::SourceSlice>();
      const std::string_view path = request.take_bytes(slice.path_bytes);
      slices_.emplace_back(slice.frame, source_image(support::path_of(path), slice.frame));
    }
    describe_instance(head);
    describe_grid();
    describe_dimensions();
    for (std::uint32_t i = 0; i < head.segments; ++i) add_segment(i + 1, request.take<protocol::Segment>());
    std::vector<protocol::SegmentFrame> frames(head.frames);
    for (protocol::SegmentFrame& frame : frames) frame = request.take<protocol::SegmentFrame>();
    add_frames(frames);
    const std::string_view pixels = request.rest();
    require(out_.putAndInsertUint8Array(DCM_PixelData, reinterpret_cast<const Uint8*>(pixels.data()),
                                        pixels.size()));
    return file_bytes();
  }

 private:
  const protocol::Frame& first_slice() const { return slices_.at(0).first; }

  /// Reads a file when it is first met, and lists it among the referenced instances.
  SourceImage source_image(const std::filesystem::path& path, const protocol::Frame& frame) {
    if (const auto known = images_.find(path); known != images_.end()) return known->second;
    DcmFileFormat file;
    const OFCondition status =
        file.loadFileUntilTag(support::text_of(path).c_str(), EXS_Unknown, EGL_noChange, DCM_MaxReadLength,
                              ERM_autoDetect, DCM_SharedFunctionalGroupsSequence);
    if (status.bad())
      throw std::runtime_error(std::string("a file of the series cannot be read again: ") + status.text());
    DcmItem& source = *file.getDataset();
    const std::string series = text_in(source, DCM_SeriesInstanceUID);
    if (series != frame.key.series_uid.data())
      throw std::runtime_error("a file of the series was replaced after it was read");
    const SourceImage image{text_in(source, DCM_SOPClassUID), text_in(source, DCM_SOPInstanceUID)};
    if (series.empty() || image.sop_class.empty() || image.sop_instance.empty())
      throw std::runtime_error("a file of the series lacks the UIDs to refer to it by");
    if (images_.empty()) {
      copy_identity(source, out_);
      referenced_series_ = &add_item(out_, DCM_ReferencedSeriesSequence);
      put(*referenced_series_, DCM_SeriesInstanceUID, series);
    }
    image.refer_in(add_item(*referenced_series_, DCM_ReferencedInstanceSequence));
    return images_[path] = image;
  }

  void describe_instance(const protocol::SegmentationHead& head) {
    OFString date;
    OFString time;
    require(DcmDate::getCurrentDate(date));
    require(DcmTime::getCurrentTime(time));
    // Lists sort by this number, so the result comes after the scanner's own series.
    const int series_number = 1000 + std::abs(first_slice().key.series_number % 1'000'000);
    const std::pair<DcmTagKey, std::string> values[] = {
        {DCM_SOPClassUID, UID_SegmentationStorage},
        {DCM_SOPInstanceUID, new_uid()},
        {DCM_SeriesInstanceUID, new_uid()},
        {DCM_Modality, "SEG"},
        {DCM_SeriesNumber, std::to_string(series_number)},
        {DCM_SeriesDescription, head.series_description.data()},
        {DCM_SeriesDate, date.c_str()},
        {DCM_SeriesTime, time.c_str()},
        {DCM_BodyPartExamined, "BRAIN"},
        {DCM_InstanceNumber, "1"},
        {DCM_ContentDate, date.c_str()},
        {DCM_ContentTime, time.c_str()},
        {DCM_ContentLabel, "BRAIN"},
        {DCM_ContentDescription, "Automatic brain segmentation; not for diagnosis"},
        {DCM_ContentCreatorName, ""},
        {DCM_Manufacturer, "The mixel project"},
        {DCM_ManufacturerModelName, "mixel"},
        {DCM_DeviceSerialNumber, "0"},
        {DCM_SoftwareVersions, version()},
        {DCM_ImageType, "DERIVED\\PRIMARY"},
        {DCM_SegmentationType, "BINARY"},
        {DCM_SegmentsOverlap, head.segments_overlap ? "YES" : "NO"},
        {DCM_NumberOfFrames, std::to_string(head.frames)},
        {DCM_Rows, std::to_string(first_slice().key.rows)},
        {DCM_Columns, std::to_string(first_slice().key.columns)},
        {DCM_SamplesPerPixel, "1"},
        {DCM_PhotometricInterpretation, "MONOCHROME2"},
        {DCM_PixelRepresentation, "0"},
        {DCM_BitsAllocated, "1"},
        {DCM_BitsStored, "1"},
        {DCM_HighBit, "0"}};
    for (const auto& [tag, value] : values) put(out_, tag, value);
  }

  void describe_grid() {
    const protocol::Frame& first = first_slice();
    const double width = length_of(first.across);
    const double height = length_of(first.down);
    std::vector<double> cosines(6);
    double depth = 0;
    for (std::size_t axis = 0; axis < 3; ++axis) {
      cosines[axis] = first.across[axis] / width;
      cosines[3 + axis] = first.down[axis] / height;
      const std::size_t a = (axis + 1) % 3;
      const std::size_t b = (axis + 2) % 3;
      const double normal =
          (first.across[a] * first.down[b] - first.across[b] * first.down[a]) / (width * height);
      depth += normal * (slices_.back().first.position[axis] - first.position[axis]);
    }
    const double spacing = slices_.size() > 1 ? std::abs(depth) / (slices_.size() - 1) : 1;
    DcmItem& shared = add_item(out_, DCM_SharedFunctionalGroupsSequence);
    put(add_item(shared, DCM_PlaneOrientationSequence), DCM_ImageOrientationPatient, decimals(cosines));
    DcmItem& measures = add_item(shared, DCM_PixelMeasuresSequence);
    put(measures, DCM_PixelSpacing, decimals({height, width}));
    put(measures, DCM_SliceThickness, decimals({first.thickness > 0 ? first.thickness : spacing}));
    if (slices_.size() > 1) put(measures, DCM_SpacingBetweenSlices, decimals({spacing}));
  }

  void describe_dimensions() {
    const std::string organisation = new_uid();
    put(add_item(out_, DCM_DimensionOrganizationSequence), DCM_DimensionOrganizationUID, organisation);
    for (const auto& [tag, group] :
         {std::pair(DCM_ReferencedSegmentNumber, DCM_SegmentIdentificationSequence),
          std::pair(DCM_ImagePositionPatient, DCM_PlanePositionSequence)}) {
      DcmItem& index = add_item(out_, DCM_DimensionIndexSequence);
      put(index, DCM_DimensionOrganizationUID, organisation);
      require(index.putAndInsertTagKey(DCM_DimensionIndexPointer, tag));
      require(index.putAndInsertTagKey(DCM_FunctionalGroupPointer, group));
      put(index, DCM_DimensionDescriptionLabel, DcmTag(tag).getTagName());
    }
  }

  void add_segment(std::uint32_t number, const protocol::Segment& segment) {
    DcmItem& item = add_item(out_, DCM_SegmentSequence);
    put(item, DCM_SegmentNumber, std::to_string(number));
    put(item, DCM_SegmentLabel, segment.label.data());
    put(item, DCM_SegmentAlgorithmType, "AUTOMATIC");
    put(item, DCM_SegmentAlgorithmName, "mixel");
    add_code(item, DCM_SegmentedPropertyCategoryCodeSequence, segment.category);
    add_code(item, DCM_SegmentedPropertyTypeCodeSequence, segment.type);
    if (segment.side.value[0] != '\0') {
      DcmItem* type = nullptr;
      require(item.findAndGetSequenceItem(DCM_SegmentedPropertyTypeCodeSequence, type));
      add_code(*type, DCM_SegmentedPropertyTypeModifierCodeSequence, segment.side);
    }
    std::array<double, 3> lab{};
    const auto [red, green, blue] = segment.rgb;
    IODCIELabUtil::rgb2DicomLab(lab[0], lab[1], lab[2], red / 255.0, green / 255.0, blue / 255.0);
    std::array<Uint16, 3> stored{};
    std::ranges::transform(lab, stored.begin(),
                           [](double value) { return std::lround(std::clamp(value, 0.0, 65535.0)); });
    require(item.putAndInsertUint16Array(DCM_RecommendedDisplayCIELabValue, stored.data(), stored.size()));
  }

  /// A dimension's indices start at 1 and rise by 1 (PS3.3 C.7.6.17.1), so a slice without a frame gets none.
  void add_frames(const std::vector<protocol::SegmentFrame>& frames) {
    std::map<std::uint32_t, std::size_t> positions;
    for (const protocol::SegmentFrame& frame : frames) positions.try_emplace(frame.slice);
    for (std::size_t count = 0; auto& [slice, position] : positions) position = ++count;
    for (const protocol::SegmentFrame& frame : frames) add_frame(frame, positions.at(frame.slice));
  }

  void add_frame(const protocol::SegmentFrame& frame, std::size_t position) {
    const auto& [slice, image] = slices_.at(frame.slice);
    const std::string segment = std::to_string(frame.segment + 1);
    DcmItem& groups = add_item(out_, DCM_PerFrameFunctionalGroupsSequence);
    put(add_item(groups, DCM_SegmentIdentificationSequence), DCM_ReferencedSegmentNumber, segment);
    put(add_item(groups, DCM_PlanePositionSequence), DCM_ImagePositionPatient,
        decimals({slice.position.begin(), slice.position.end()}));
    put(add_item(groups, DCM_FrameContentSequence), DCM_DimensionIndexValues,
        segment + '\\' + std::to_string(position));

    DcmItem& derivation = add_item(groups, DCM_DerivationImageSequence);
    add_code(derivation, DCM_DerivationCodeSequence, {{"113076"}, {"DCM"}, {"Segmentation"}});
    DcmItem& source = add_item(derivation, DCM_SourceImageSequence);
    image.refer_in(source);
    if (slice.frames_in_file > 1)
      put(source, DCM_ReferencedFrameNumber, std::to_string(slice.index_in_file + 1));
    put(source, DCM_SpatialLocationsPreserved, "YES");
    add_code(source, DCM_PurposeOfReferenceCodeSequence,
             {{"121322"}, {"DCM"}, {"Source image for image processing operation"}});
  }

  std::string file_bytes() {
    std::vector<char> buffer(1 << 20);
    DcmOutputBufferStream stream(buffer.data(), std::ssize(buffer));
    std::string bytes;
    file_.transferInit();
    OFCondition status = EC_StreamNotifyClient;
    while (status == EC_StreamNotifyClient) {
      status = file_.write(stream, EXS_LittleEndianExplicit, EET_ExplicitLength, nullptr, EGL_withoutGL);
      void* start = nullptr;
      offile_off_t length = 0;
      stream.flushBuffer(start, length);
      bytes.append(static_cast<const char*>(start), length);
    }
    file_.transferEnd();
    require(status);
    return bytes;
  }

  DcmFileFormat file_;
  DcmItem& out_ = *file_.getDataset();
  DcmItem* referenced_series_ = nullptr;
  std::map<std::filesystem::path, SourceImage> images_;
  std::vector<std::pair<protocol::Frame, SourceImage>> slices_;
};

/// DCMTK would look for it where the machine that built mixel had it.
void load_dictionary() {
  const auto path = support::this_binary().replace_filename("dicom.dic");
  const bool loaded = dcmDataDict.wrlock().loadDictionary(support::text_of(path).c_str());
  dcmDataDict.wrunlock();
  if (!loaded) throw std::runtime_error("this installation lacks libexec/mixel/dicom.dic");
}

}  // namespace

std::string encode_segmentation(std::string_view request) {
  load_dictionary();
  return SegmentationEncoder().encode(RequestReader(request));
}

}  // namespace mixel::io::reader
