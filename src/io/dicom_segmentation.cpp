#include "io/dicom_segmentation.hpp"

#include <bitset>
#include <string_view>
#include <utility>

#include "io/dicom_origin.hpp"
#include "io/dicom_segments.hpp"
#include "support/path_text.hpp"

namespace mixel::io {
namespace {

/// The segments that have voxels, each with a frame for every slice that it is in.
class SegmentFrames {
 public:
  explicit SegmentFrames(const Grid& grid) : slices_(grid.size[2]), area_(grid.size[0] * grid.size[1]) {}

  void add(const SegmentLayer& layer) {
    const std::vector<std::uint8_t>& labels = *layer.labels;
    if (labels.size() != slices_ * area_)
      throw InputError("result_mismatch", "the result is not on the series' grid");
    std::vector<std::bitset<256>> present(slices_);
    for (std::size_t z = 0; z < slices_; ++z) {
      for (std::size_t i = 0; i < area_; ++i) present[z].set(labels[z * area_ + i]);
    }
    const std::size_t earlier_segments = segments.size();
    for (const auto& [value, segment] : layer.segments) {
      const std::size_t earlier_frames = frames.size();
      for (std::uint32_t z = 0; z < slices_; ++z) {
        if (present[z][value]) add_frame(z, &labels[z * area_], value);
      }
      if (frames.size() > earlier_frames) segments.push_back(segment);
    }
    overlap |= earlier_segments > 0 && segments.size() > earlier_segments;
  }

  std::vector<protocol::Segment> segments;
  std::vector<protocol::SegmentFrame> frames;
  /// A bit a pixel, the lowest first, with no padding between frames (PS3.5 8.1.1).
  std::vector<std::uint8_t> bits;
  bool overlap = false;

 private:
  void add_frame(std::uint32_t slice, const std::uint8_t* labels, std::uint8_t value) {
    const std::size_t start = frames.size() * area_;
    frames.push_back({static_cast<std::uint32_t>(segments.size()), slice});
    bits.resize((start + area_ + 7) / 8);
    for (std::size_t i = 0; i < area_; ++i) {
      if (labels[i] == value) bits[(start + i) / 8] |= 1U << (start + i) % 8;
    }
  }

  std::size_t slices_;
  std::size_t area_;
};

/// An archive's list of series shows this, and may cut it short, so the verdict comes early.
std::string_view series_description(const Result& result) {
  if (!result.quality) return "mixel segmentation";
  if (result.quality->verdict == Verdict::pass) return "mixel PASS: segmentation";
  return result.quality->verdict == Verdict::check ? "mixel CHECK: look at this segmentation before use"
                                                   : "mixel FAIL: do not use this segmentation";
}

/// It gives the reasons' codes and not their messages, which the source's character set may not hold.
std::string image_comments(const Result& result) {
  if (!result.quality) return "";
  const Verdict verdict = result.quality->verdict;
  std::string comments = std::string("Verdict: ") + verdict_name(verdict) + ". " + verdict_advice(verdict);
  for (const char* lead = " Reasons: "; const Notice& reason : result.quality->reasons)
    comments.append(std::exchange(lead, ", ")).append(reason.code);
  return comments;
}

template <class T>
void append_values(std::string& request, const T* values, std::size_t count = 1) {
  request.append(reinterpret_cast<const char*>(values), count * sizeof(T));
}

}  // namespace

std::string dicom_segmentation(const Result& result, const Geometry& geometry, const CancelToken& cancel) {
  const DicomOrigin* origin = DicomOrigin::of(geometry);
  if (origin == nullptr) throw InputError("needs_dicom", "the first image is not a DICOM series");
  SegmentFrames content(geometry.grid());
  for (const SegmentLayer& layer : segment_layers(result)) {
    cancel.throw_if_cancelled();
    content.add(layer);
  }
  if (content.frames.empty()) throw InputError("empty_mask", "the result has no labelled voxel");

  std::string request;
  protocol::SegmentationHead head{static_cast<std::uint32_t>(origin->slices.size()),
                                  static_cast<std::uint32_t>(content.segments.size()),
                                  static_cast<std::uint32_t>(content.frames.size()), content.overlap};
  series_description(result).copy(head.series_description.data(), head.series_description.size() - 1);
  const std::string comments = image_comments(result);
  head.comment_bytes = comments.size();
  append_values(request, &head);
  request += comments;
  for (const DicomOrigin::Image& image : origin->slices) {
    const std::string path = support::text_of(image.file);
    const protocol::SourceSlice slice{image.frame, static_cast<std::uint32_t>(path.size())};
    append_values(request, &slice);
    append_values(request, path.data(), path.size());
  }
  append_values(request, content.segments.data(), content.segments.size());
  append_values(request, content.frames.data(), content.frames.size());
  append_values(request, content.bits.data(), content.bits.size());
  return ItkClient(cancel).encode_segmentation(request);
}

}  // namespace mixel::io
