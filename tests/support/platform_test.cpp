// check-wine runs these on the other half of the platform layer.
#include "support/platform.hpp"

#include <gmock/gmock.h>

#include <array>
#include <fstream>
#include <optional>
#include <random>
#include <thread>
#include <utility>

#ifndef _WIN32
#include <unistd.h>
#endif

#include "support/path_text.hpp"
#include "support/replace_file.hpp"

namespace mixel::support {
namespace {

namespace fs = std::filesystem;

/// No code page holds them all.
const std::string many_scripts = "é-мозг-脳-🧠";

class Platform : public ::testing::Test {
 protected:
  Platform() { create_directories(folder_); }
  ~Platform() override { remove_all(folder_); }

  const fs::path child_ = this_binary().replace_filename(MIXEL_CHILD);
  const fs::path folder_ =
      fs::temp_directory_path() / path_of(many_scripts + std::to_string(std::random_device()()));
};

TEST_F(Platform, NamesFilesInAnyScript) {
  const fs::path file = folder_ / path_of(many_scripts + ".txt");
  ASSERT_TRUE(replace_file(file, "old"));
  ASSERT_TRUE(replace_file(file, "new"));
  EXPECT_FALSE(sync_to_disk(file));
  const fs::path listed = *fs::directory_iterator(folder_);
  EXPECT_EQ(listed.filename(), fs::path(u8"é-мозг-脳-🧠.txt"));
  EXPECT_THAT(generic_text_of(listed), ::testing::EndsWith('/' + many_scripts + ".txt"));
  std::string content;
  std::ifstream(path_of(text_of(listed))) >> content;
  EXPECT_EQ(content, "new");
}

#ifndef _WIN32
TEST_F(Platform, KeepsNamesThatAreNotUtf8) {
  std::mt19937 random(1);
  for (int i = 0; i < 200; ++i) {
    std::string name(1 + i % 9, ' ');
    for (char& byte : name) byte = static_cast<char>(128 + random() % 128);
    ASSERT_EQ(path_of(name).native(), name);
    ASSERT_EQ(text_of(name), name);
    ASSERT_EQ(generic_text_of(name), name);
  }
}
#endif

TEST_F(Platform, ALockHasOneHolder) {
  const fs::path file = folder_ / "lock";
  EXPECT_FALSE(FileLock(file).held());
  std::ofstream(file).close();
  FileLock first(file);
  EXPECT_TRUE(first.held());
  EXPECT_FALSE(FileLock(file).held());
  first.release();
  EXPECT_TRUE(FileLock(file).held());
}

TEST_F(Platform, AChildExchangesEveryByte) {
  const ChildProcess child(child_, "echo");
  std::string sent(256, ' ');
  for (std::size_t i = 0; i < sent.size(); ++i) sent[i] = static_cast<char>(i);
  std::string received = std::string(256, ' ');
  ASSERT_TRUE(child.write(sent.data(), 0));
  ASSERT_TRUE(child.write(sent.data(), sent.size()));
  ASSERT_TRUE(child.read(received.data(), received.size()));
  EXPECT_EQ(received, sent);
}

TEST_F(Platform, AChildHearsItsArgumentInAnyScriptAndItsEndIsNoticed) {
  const ChildProcess child(child_, many_scripts.c_str());
  std::string line(many_scripts.size() + 1, ' ');
  ASSERT_TRUE(child.read(line.data(), line.size()));
  EXPECT_EQ(line, many_scripts + '\n');
  EXPECT_FALSE(child.read(line.data(), 1));
  EXPECT_THROW(ChildProcess(folder_ / "absent", "echo"), std::system_error);
}

#ifndef _WIN32
TEST_F(Platform, AChildStartsWhileADriverChangesTheEnvironment) {
  // This is how the list looks to a reader once another thread's setenv has freed it.
  std::array<char*, 2> freed{reinterpret_cast<char*>(8), nullptr};  // NOLINT(performance-no-int-to-ptr)
  char** const intact = std::exchange(environ, freed.data());
  std::optional<ChildProcess> child;
  EXPECT_NO_THROW(child.emplace(child_, "a"));
  environ = intact;
  char letter = 0;
  ASSERT_TRUE(child && child->read(&letter, 1));
  EXPECT_EQ(letter, 'a');
}
#endif

TEST_F(Platform, AChildDoesNotKeepAnOutputFromBeingRenamed) {
  std::ofstream output(folder_ / "a");
  const ChildProcess child(child_, "echo");
  output.close();
  std::error_code error;
  rename(folder_ / "a", folder_ / "b", error);
  EXPECT_FALSE(error) << error.message();
}

TEST_F(Platform, WaitingUsesNoProcessorTime) {
  const double before = cpu_seconds();
  std::this_thread::sleep_for(std::chrono::milliseconds(300));
  EXPECT_LT(cpu_seconds() - before, 0.15);
}

}  // namespace
}  // namespace mixel::support
