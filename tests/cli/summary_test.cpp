#include <gmock/gmock.h>

#include "common/remedies.hpp"
#include "common/result_summary.hpp"

namespace mixel::cli {
namespace {

TEST(Summary, ShowsWhatTheResultHas) {
  Result result{.classes = {{.name = "GM", .volume_ml = 750}, {.name = "WM", .volume_ml = 250}}};
  const std::string tissues =
      "class  volume ml  share %\n"
      "GM         750.0     75.0\n"
      "WM         250.0     25.0\n";
  EXPECT_EQ(volume_summary(result), tissues);
  result.anatomy =
      Anatomy{.structures = {{17, "Left-Hippocampus", {}, 3.5}, {53, "Right-Hippocampus", {}, 3.75}},
              .intracranial_ml = 1500.2};
  result.lesions = Lesions{.volume_ml = 1.5, .count = 4};
  EXPECT_EQ(volume_summary(result), tissues +
                                        "\nstructure    left ml  right ml\n"
                                        "Hippocampus     3.50      3.75\n"
                                        "\nIntracranial volume: 1500 ml\n"
                                        "Lesions: 1.50 ml in 4 parts\n");
}

TEST(Summary, TheVerdictComesWithItsReasonsAndTheirRemedies) {
  EXPECT_EQ(verdict_summary({}), "Verdict: pass\n");
  EXPECT_THAT(verdict_summary({Verdict::fail, {{"implausible_mask", "Fat."}, {"unheard_of", "Odd."}}}),
              testing::MatchesRegex("Verdict: fail\n  Fat\\. .*--mask FILE\\.\n  Odd\\.\n"));
}

TEST(Remedies, FollowAnyEndOfAMessage) {
  EXPECT_THAT(with_remedy("choose_series", "two"), testing::StartsWith("two. Give"));
  EXPECT_THAT(with_remedy("choose_series", "two:\n  1\n  2"), testing::StartsWith("two:\n  1\n  2\nGive"));
}

}  // namespace
}  // namespace mixel::cli
