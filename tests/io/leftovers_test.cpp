#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "io/files.hpp"

namespace mixel::io::test {
namespace {

class Leftovers : public InFolder {
 protected:
  /// A process that has written a file but not committed it, and has stopped.
  pid_t halted_writer() const {
    const pid_t child = fork();
    if (child == 0) {
      OutputSet set({folder / "theirs.txt"});
      set.write_text(folder / "theirs.txt", "theirs");
      raise(SIGSTOP);
      set.commit();
      _exit(0);
    }
    waitpid(child, nullptr, WUNTRACED);
    return child;
  }

  static int status_after(pid_t child, int signal) {
    int status = 0;
    kill(child, signal);
    waitpid(child, &status, 0);
    return status;
  }

  void write_ours() const {
    OutputSet set({folder / "ours.txt"});
    set.write_text(folder / "ours.txt", "ours");
    set.commit();
  }
};

TEST_F(Leftovers, OfAKilledRunAreSweptAndThoseOfALiveOneStay) {
  const pid_t live = halted_writer();
  ASSERT_GT(live, 0);
  const std::size_t of_one_writer = snapshot().size();
  const pid_t killed = halted_writer();
  ASSERT_GT(killed, 0);
  status_after(killed, SIGKILL);
  EXPECT_EQ(snapshot().size(), 2 * of_one_writer);
  write_ours();
  EXPECT_EQ(status_after(live, SIGCONT), 0);
  EXPECT_THAT(snapshot(), ElementsAre(testing::Pair(testing::EndsWith("ours.txt"), "ours"),
                                      testing::Pair(testing::EndsWith("theirs.txt"), "theirs")));
}

TEST_F(Leftovers, OfOtherMachinesAndVersionsGoAfterADay) {
  const auto aged = [&](const char* name) {
    fs::path file = save(name, "");
    last_write_time(file, last_write_time(file) - std::chrono::hours(25));
    return file;
  };
  const std::vector<fs::path> gone{aged(".mixel-12ab34cd-0.tmp"), aged(".mixel-1x2-3.old"),
                                   aged(".mixel-1x2-.lock")};
  const std::vector<fs::path> kept{save(".mixel-1x3-0.tmp", ""), save(".mixel-1x3-.lock", ""),
                                   aged(".mixel-1x3-1.old"),     aged(".mixel-notes.tmp"),
                                   aged(".mixel-1-2.txt"),       aged(".mixel-1")};
  write_ours();
  for (const fs::path& file : gone) EXPECT_FALSE(exists(file)) << file;
  for (const fs::path& file : kept) EXPECT_TRUE(exists(file)) << file;
}

}  // namespace
}  // namespace mixel::io::test
