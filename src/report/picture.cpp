#include "report/picture.hpp"

#include <fmt/core.h>
#include <turbojpeg.h>

#include <array>
#include <boost/archive/iterators/base64_from_binary.hpp>
#include <boost/archive/iterators/transform_width.hpp>
#include <cmath>
#include <memory>

#include "mixel/error.hpp"

namespace mixel::report {
namespace {

std::string base64(const std::string& bytes) {
  namespace iterators = boost::archive::iterators;
  using Encoder = iterators::base64_from_binary<iterators::transform_width<const char*, 6, 8>>;
  return std::string(Encoder(bytes.data()), Encoder(bytes.data() + bytes.size()))
      .append((3 - bytes.size() % 3) % 3, '=');
}

}  // namespace

std::string jpeg(const std::vector<std::uint8_t>& pixels, int width, int height, int quality) {
  const bool grey = pixels.size() == static_cast<std::size_t>(width) * height;
  const int sampling = grey ? TJSAMP_GRAY : TJSAMP_444;
  unsigned long size = tjBufSize(width, height, sampling);
  std::vector<unsigned char> bytes(size);
  unsigned char* destination = bytes.data();
  const std::unique_ptr<void, int (*)(tjhandle)> encoder(tjInitCompress(), tjDestroy);
  if (tjCompress2(encoder.get(), pixels.data(), width, 0, height, grey ? TJPF_GRAY : TJPF_RGB, &destination,
                  &size, sampling, quality, TJFLAG_NOREALLOC) != 0) {
    throw OutputError("cannot_write", fmt::format("Cannot encode a picture for the report: {}.",
                                                  tjGetErrorStr2(encoder.get())));
  }
  return {reinterpret_cast<const char*>(bytes.data()), size};
}

std::string embedded_jpeg(const std::string& bytes) {
  return fmt::format(
      R"(<image width="100%" height="100%" preserveAspectRatio="none" href="data:image/jpeg;base64,{}"/>)",
      base64(bytes));
}

std::string embedded_image(const Slice& slice, const std::vector<std::uint8_t>& pixels) {
  return embedded_jpeg(jpeg(pixels, slice.width, slice.height, 88));
}

std::string slice_figure(Plane plane, const Slice& slice, const std::string& layers_svg) {
  const auto axis = static_cast<std::size_t>(plane);
  const bool sagittal = plane == Plane::sagittal;
  return fmt::format(
      R"(<figure tabindex="0" style="--aspect:{:.4f}"><svg viewBox="0 0 {} {}" preserveAspectRatio="none" )"
      R"(role="img" aria-label="{} slice">{}</svg><b>{}</b><b>{}</b><figcaption>{} = {} mm</figcaption></figure>)"
      "\n",
      slice.width * slice.pixel_width_mm / (slice.height * slice.pixel_height_mm), 2 * slice.width,
      2 * slice.height, std::array{"sagittal", "coronal", "axial"}.at(axis), layers_svg, sagittal ? 'P' : 'L',
      sagittal ? 'A' : 'R', std::array{'x', 'y', 'z'}.at(axis), std::lround(slice.position_mm));
}

}  // namespace mixel::report
