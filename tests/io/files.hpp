#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "mixel/io.hpp"

namespace mixel::io::test {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using Size = std::array<std::size_t, 3>;

/// A test with a folder of its own.
class InFolder : public testing::Test {
 protected:
  InFolder();
  ~InFolder() override;

  /// Makes the file and the folders above it.
  fs::path save(const fs::path& name, const std::string& bytes) const;
  /// Everything under the folder, hidden or not, with each file's bytes.
  std::map<std::string, std::string> snapshot() const;

  fs::path folder;
};

std::string load(const fs::path& file);
/// By zlib, which shares no code with the ISA-L that mixel uses.
std::string gzipped(const std::string& bytes);
std::string zlib_compressed(const std::string& bytes);
/// Fails the test unless this is exactly one sound gzip member.
std::string gunzipped(const std::string& bytes);

template <class T>
std::string bytes_of(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

/// Seeded whole numbers from 0 to 100, which every voxel type can hold.
template <class T = double>
std::vector<T> pattern(std::size_t count, std::uint32_t seed = 1) {
  std::vector<T> values(count);
  for (T& value : values) value = static_cast<T>(((seed = seed * 1664525 + 1013904223) >> 16) % 101);
  return values;
}

std::vector<double> values_of(const Volume& volume);
double largest_difference(const Affine& a, const Affine& b);
/// The message of the InputError that reading gives, or "accepted".
std::string refusal(const fs::path& path, const ReadOptions& options = {});
std::string refusal_code(const fs::path& path);

}  // namespace mixel::io::test
