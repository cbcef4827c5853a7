#include "io/itk_reader/itk_image.hpp"

// Debian's ITK 5.2 rejects any compiler but GCC in a generated header. This stands in for it.
#ifdef __clang__
#define ITK_COMPILER_DETECTION_H
#define ITK_NOEXCEPT noexcept
#endif

#include <gdcmImageHelper.h>
#include <gdcmImageReader.h>
#include <itkGDCMImageIO.h>
#include <itkMetaImageIO.h>
#include <itkNrrdImageIO.h>

#include <algorithm>
#include <cstring>
#include <iostream>
#include <sstream>
#include <stdexcept>
#include <string>

#include "support/path_text.hpp"

namespace mixel::io::reader {
namespace {

using Component = itk::IOComponentEnum;

/// Gives a DICOM file's values as stored. ITK would scale all frames like the first, and fails on some
/// scales.
class StoredDicomIO : public itk::GDCMImageIO {
 public:
  using Pointer = itk::SmartPointer<StoredDicomIO>;

  static Pointer create() {
    Pointer io = new StoredDicomIO;
    io->UnRegister();  // ITK's objects are born with one reference.
    return io;
  }

  void ReadImageInformation() override {
    gdcm::ImageHelper::SetForceRescaleInterceptSlope(true);  // Read() asserts it.
    gdcm::ImageReader parser;
    parser.SetFileName(GetFileName());
    if (!parser.Read()) throw std::runtime_error("it is not a valid DICOM image");
    const gdcm::Image& image = parser.GetImage();
    for (unsigned axis = 0; axis < 3; ++axis) {
      SetDimensions(axis, axis < image.GetNumberOfDimensions() ? image.GetDimension(axis) : 1);
    }
    const gdcm::PixelFormat& format = image.GetPixelFormat();
    const bool sign = format.GetPixelRepresentation() != 0;
    const unsigned bits = format.GetBitsAllocated();
    if (bits == 8) SetComponentType(sign ? Component::CHAR : Component::UCHAR);
    if (bits == 12 || bits == 16) SetComponentType(sign ? Component::SHORT : Component::USHORT);
    if (bits == 32) SetComponentType(sign ? Component::INT : Component::UINT);
    SetNumberOfComponents(format.GetSamplesPerPixel());
  }
};

/// ITK's messages begin with its source files and end with the cause.
template <class Work>
void with_plain_errors(const Work& work) {
  try {
    work();
  } catch (const itk::ExceptionObject& error) {
    std::istringstream lines(error.GetDescription());
    std::string cause;
    for (std::string line; std::getline(lines, line);) {
      // MetaImageIO appends whatever errno happens to hold.
      if (!line.empty() && !line.starts_with("Reason:")) cause = line;
    }
    const std::size_t source_end = cause.find(cause.starts_with("ITK ERROR") ? "): " : ": ");
    throw std::runtime_error(source_end == std::string::npos ? cause
                                                             : cause.substr(cause.find(' ', source_end) + 1));
  }
}

/// MetaIO reports short or undecodable data only by printing.
class Complaints {
 public:
  Complaints() : errors_(std::cerr.rdbuf(&text_)), output_(std::cout.rdbuf(&text_)) {}
  ~Complaints() {
    std::cerr.rdbuf(errors_);
    std::cout.rdbuf(output_);
  }
  bool any() const { return !text_.view().empty(); }

 private:
  std::stringbuf text_;
  std::streambuf* errors_;
  std::streambuf* output_;
};

bool is_signed(Component component) {
  return component == Component::CHAR || component == Component::SHORT || component == Component::INT ||
         component == Component::LONG || component == Component::LONGLONG;
}

ScalarType scalar_type(const itk::ImageIOBase& io) {
  const bool sign = is_signed(io.GetComponentType());
  if (io.GetComponentType() == Component::FLOAT) return ScalarType::float32;
  switch (io.GetComponentSize()) {
    case 1:
      return sign ? ScalarType::int8 : ScalarType::uint8;
    case 2:
      return sign ? ScalarType::int16 : ScalarType::uint16;
    case 4:
      return sign ? ScalarType::int32 : ScalarType::uint32;
    default:
      return ScalarType::float64;
  }
}

template <class Integer>
void to_doubles(std::span<std::byte> voxels) {
  for (std::size_t at = 0; at < voxels.size(); at += sizeof(double)) {
    Integer stored = 0;
    std::memcpy(&stored, &voxels[at], sizeof stored);
    const auto value = static_cast<double>(stored);
    std::memcpy(&voxels[at], &value, sizeof value);
  }
}

}  // namespace

struct ItkImage::State {
  itk::ImageIOBase::Pointer io;
  bool metaimage = false;
  std::unique_ptr<std::byte[]> voxels;
};

ItkImage::ItkImage(protocol::Task format, const std::filesystem::path& path)
    : state_(std::make_unique<State>()) {
  state_->metaimage = format == protocol::Task::open_metaimage;
  if (format == protocol::Task::open_dicom) {
    state_->io = StoredDicomIO::create();
  } else if (state_->metaimage) {
    state_->io = itk::MetaImageIO::New();
  } else {
    state_->io = itk::NrrdImageIO::New();
  }
  state_->io->SetFileName(support::text_of(path));
  with_plain_errors([&] {
    state_->io->ReadImageInformation();
    state_->io->GetComponentSize();  // Throws for an unknown type.
  });
}

ItkImage::~ItkImage() = default;

protocol::ImageInfo ItkImage::info() const {
  const itk::ImageIOBase& io = *state_->io;
  protocol::ImageInfo info{};
  const unsigned rank = io.GetNumberOfDimensions();
  if (rank < 1 || rank > info.dimensions.size()) throw std::runtime_error("it has no or too many dimensions");
  info.dimensions.fill(1);
  for (unsigned axis = 0; axis < rank; ++axis) info.dimensions[axis] = io.GetDimensions(axis);
  info.components = io.GetNumberOfComponents();
  info.type = scalar_type(io);
  for (unsigned axis = 0; axis < 3; ++axis) {
    info.columns[axis][axis] = 1;
    if (axis >= rank) continue;
    const auto direction = io.GetDirection(axis);
    for (unsigned row = 0; row < std::min(rank, 3U); ++row) {
      info.columns[axis][row] = direction.at(row) * io.GetSpacing(axis);
    }
    info.columns[3][axis] = io.GetOrigin(axis);
  }
  return info;
}

std::size_t ItkImage::bytes() const { return state_->io->GetImageSizeInBytes(); }

std::span<const std::byte> ItkImage::read() {
  itk::ImageIOBase& io = *state_->io;
  itk::ImageIORegion all(io.GetNumberOfDimensions());
  for (unsigned axis = 0; axis < io.GetNumberOfDimensions(); ++axis)
    all.SetSize(axis, io.GetDimensions(axis));
  io.SetIORegion(all);

  state_->voxels = std::make_unique_for_overwrite<std::byte[]>(bytes());
  const std::span voxels(state_->voxels.get(), bytes());
  // A compressed MetaImage that stops early does so in silence, and leaves this mark at the end.
  const auto tail = voxels.last(std::min<std::size_t>(voxels.size(), 8));
  const auto mark = std::as_bytes(std::span("\xa7\x1c\x5e\xd3\x39\x8b\x62\xf4", 8));
  std::ranges::copy(mark.first(tail.size()), tail.begin());
  const Complaints complaints;
  with_plain_errors([&] { io.Read(voxels.data()); });
  if (state_->metaimage && (complaints.any() || std::ranges::equal(tail, mark))) {
    throw std::runtime_error("its voxels are cut short or cannot be decoded");
  }
  if (io.GetComponentSize() == 8 && io.GetComponentType() != Component::DOUBLE) {
    (is_signed(io.GetComponentType()) ? to_doubles<std::int64_t> : to_doubles<std::uint64_t>)(voxels);
  }
  return voxels;
}

}  // namespace mixel::io::reader
