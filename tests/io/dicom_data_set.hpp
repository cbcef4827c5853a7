#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace mixel::io::test {

/// A DICOM data set, in explicit little-endian form. A tag has its group in the upper half.
class DataSet {
 public:
  DataSet& set(std::uint32_t tag, const std::string& vr, std::string value) {
    if (value.size() % 2 != 0) value += vr == "UI" ? '\0' : ' ';
    const bool is_long = vr == "OB" || vr == "OW" || vr == "SQ";
    const std::string length = is_long ? little(0, 2) + little(value.size(), 4) : little(value.size(), 2);
    elements_[tag] = tag_bytes(tag) + vr + length + value;
    return *this;
  }

  DataSet& set_short(std::uint32_t tag, std::uint16_t value) { return set(tag, "US", little(value, 2)); }

  DataSet& set_items(std::uint32_t tag, const std::vector<DataSet>& items) {
    std::string value;
    for (const DataSet& item : items)
      value += tag_bytes(0xfffe'e000) + little(item.bytes().size(), 4) + item.bytes();
    return set(tag, "SQ", value);
  }

  DataSet& erase(std::uint32_t tag) {
    elements_.erase(tag);
    return *this;
  }

  std::string bytes() const {
    std::string all;
    for (const auto& [tag, element] : elements_) all += element;
    return all;
  }

  /// With the preamble and the meta group.
  std::string file(const std::string& sop_class = "1.2.840.10008.5.1.4.1.1.4") const {
    DataSet meta;
    meta.set(0x0002'0001, "OB", {0, 1}).set(0x0002'0002, "UI", sop_class).set(0x0002'0003, "UI", "2.25.1");
    meta.set(0x0002'0010, "UI", "1.2.840.10008.1.2.1");
    meta.set(0x0002'0000, "UL", little(meta.bytes().size(), 4));
    return std::string(128, '\0') + "DICM" + meta.bytes() +
           DataSet(*this).set(0x0008'0016, "UI", sop_class).bytes();
  }

  static std::string little(std::uint64_t value, int bytes) {
    std::string text;
    for (int i = 0; i < bytes; ++i) text += static_cast<char>(value >> 8 * i);
    return text;
  }

 private:
  static std::string tag_bytes(std::uint32_t tag) { return little(tag >> 16, 2) + little(tag, 2); }

  std::map<std::uint32_t, std::string> elements_;
};

}  // namespace mixel::io::test
