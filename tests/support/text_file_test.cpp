#include "support/text_file.hpp"

#include <gmock/gmock.h>

#include <random>

#include "mixel/error.hpp"
#include "support/replace_file.hpp"

namespace mixel::support {
namespace {

auto refuses(const char* code, const char* words) {
  using namespace ::testing;
  return Throws<InputError>(
      AllOf(Property(&InputError::code, StrEq(code)), Property(&InputError::what, HasSubstr(words))));
}

class TextFile : public ::testing::Test {
 protected:
  ~TextFile() override { remove_all(folder_); }

  std::filesystem::path save(const std::string& bytes) const {
    EXPECT_TRUE(replace_file(folder_ / "a.txt", bytes));
    return folder_ / "a.txt";
  }

  const std::filesystem::path folder_ =
      std::filesystem::temp_directory_path() / ("mixel-text-" + std::to_string(std::random_device()()));
};

TEST_F(TextFile, ReadsEveryByteUpToTheLimit) {
  EXPECT_EQ(read_text_file(save("")), "");
  std::string bytes("a\r\n\0\x1A", 5);
  bytes.resize(1 << 20, 'b');
  EXPECT_TRUE(read_text_file(save(bytes), 1) == bytes);
  EXPECT_THAT([&] { read_text_file(save(bytes + 'c'), 1); },
              refuses("text_too_large", "a.txt' is larger than 1 MiB"));
}

TEST_F(TextFile, SaysWhyItCannotRead) {
  EXPECT_THAT([&] { read_text_file(folder_ / "absent"); }, refuses("cannot_read", "No such file"));
  EXPECT_THAT([&] { read_text_file(save("").parent_path()); }, refuses("cannot_read", "is a folder"));
}

}  // namespace
}  // namespace mixel::support
