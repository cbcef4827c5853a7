#include "io/dicom_maker.hpp"

#include <gdcmImageChangeTransferSyntax.h>
#include <gdcmImageFragmentSplitter.h>
#include <gdcmImageReader.h>
#include <gdcmSequenceOfFragments.h>
#include <gdcmWriter.h>

namespace mixel::io::test {
namespace {

std::string position_of(std::size_t index) { return std::to_string(10 - 3.0 * index) + "\\-20\\30"; }

std::string pixels_of(std::size_t index, std::uint32_t seed, unsigned gain = 1) {
  const auto all = series_values(seed);
  std::vector<std::uint16_t> pixels(slice_pixels);
  for (std::size_t i = 0; i < slice_pixels; ++i) pixels[i] = gain * all[index * slice_pixels + i];
  return bytes_of(pixels);
}

}  // namespace

std::vector<double> series_values(std::uint32_t seed) { return pattern(slice_pixels * series_size[2], seed); }

DataSet classic_slice(std::size_t index, std::uint32_t seed) {
  DataSet slice;
  slice.set(0x0008'0008, "CS", "ORIGINAL\\PRIMARY\\M")
      .set(0x0008'0016, "UI", "1.2.840.10008.5.1.4.1.1.4")
      .set(0x0008'0018, "UI", "2.25.100" + std::to_string(seed * 100 + index))
      .set(0x0008'0020, "DA", "19991231")
      .set(0x0008'0060, "CS", "MR")
      .set(0x0008'103e, "LO", "t1_mprage")
      .set(0x0010'0010, "PN", "Doe^Jane")
      .set(0x0010'0020, "LO", "ID4711")
      .set(0x0018'0050, "DS", "2.5")
      .set(0x0018'0081, "DS", "2.5")
      .set(0x0018'0088, "DS", "3")
      .set(0x0020'000e, "UI", "2.25.777")
      .set(0x0020'0011, "IS", "7")
      .set(0x0020'0013, "IS", std::to_string(index + 1))
      .set(0x0020'0032, "DS", position_of(index))
      .set(0x0020'0037, "DS", R"(0\1\0\0\0\-1)")
      .set_short(0x0028'0002, 1)
      .set(0x0028'0004, "CS", "MONOCHROME2")
      .set_short(0x0028'0010, series_size[1])
      .set_short(0x0028'0011, series_size[0])
      .set(0x0028'0030, "DS", "0.75\\0.5")
      .set_short(0x0028'0100, 16)
      .set_short(0x0028'0101, 16)
      .set_short(0x0028'0102, 15)
      .set_short(0x0028'0103, 0)
      .set(0x7fe0'0010, "OW", pixels_of(index, seed));
  return slice;
}

std::string enhanced_file(const std::vector<std::size_t>& order, bool scaled,
                          const std::function<void(DataSet&, std::size_t)>& change) {
  std::vector<DataSet> frames;
  std::string pixels;
  for (const std::size_t index : order) {
    const unsigned gain = scaled ? 2 << index : 1;
    DataSet scale;
    scale.set(0x0028'1052, "DS", "0").set(0x0028'1053, "DS", std::to_string(1.0 / gain));
    frames.emplace_back()
        .set_items(0x0020'9113, {DataSet().set(0x0020'0032, "DS", position_of(index))})
        .set_items(0x0028'9145, {scale});
    if (change) change(frames.back(), frames.size() - 1);
    pixels += pixels_of(index, 1, gain);
  }
  DataSet shared;
  shared.set_items(0x0020'9116, {DataSet().set(0x0020'0037, "DS", R"(0\1\0\0\0\-1)")})
      .set_items(0x0028'9110, {DataSet().set(0x0018'0050, "DS", "3").set(0x0028'0030, "DS", "0.75\\0.5")});
  DataSet all = classic_slice(0);
  for (const std::uint32_t tag : {0x0018'0050, 0x0018'0088, 0x0020'0032, 0x0020'0037, 0x0028'0030})
    all.erase(tag);
  return all.set(0x0028'0008, "IS", std::to_string(order.size()))
      .set_items(0x5200'9229, {shared})
      .set_items(0x5200'9230, frames)
      .set(0x7fe0'0010, "OW", pixels)
      .file("1.2.840.10008.5.1.4.1.1.4.1");
}

void transcode(const fs::path& file, const char* syntax_uid, unsigned fragment_bytes) {
  gdcm::Trace::WarningOff();
  gdcm::Trace::ErrorOff();
  gdcm::ImageReader reader;
  reader.SetFileName(file.c_str());
  ASSERT_TRUE(reader.Read());
  const gdcm::TransferSyntax syntax = gdcm::TransferSyntax::GetTSType(syntax_uid);
  if (syntax.IsEncapsulated()) {
    gdcm::ImageChangeTransferSyntax change;
    change.SetTransferSyntax(syntax);
    change.SetInput(reader.GetImage());
    ASSERT_TRUE(change.Change());
    gdcm::DataElement pixels = change.GetOutput().GetDataElement();
    if (fragment_bytes > 0) {
      gdcm::ImageFragmentSplitter splitter;
      splitter.SetInput(change.GetOutput());
      splitter.SetFragmentSizeMax(fragment_bytes);
      ASSERT_TRUE(splitter.Split());
      pixels = splitter.GetOutput().GetDataElement();
      ASSERT_GT(pixels.GetSequenceOfFragments()->GetNumberOfFragments(), 1U);
    }
    pixels.SetTag(gdcm::Tag(0x7fe0, 0x0010));
    pixels.SetVR(gdcm::VR::OB);
    pixels.SetVL(0xffff'ffff);  // Undefined.
    reader.GetFile().GetDataSet().Replace(pixels);
  }
  reader.GetFile().GetHeader().Clear();
  reader.GetFile().GetHeader().SetDataSetTransferSyntax(syntax);
  gdcm::Writer writer;
  writer.SetFile(reader.GetFile());
  writer.SetFileName(file.c_str());
  ASSERT_TRUE(writer.Write());
}

}  // namespace mixel::io::test
