#include <nlohmann/json.hpp>

#include "batch_shell.hpp"

namespace mixel::cli {
namespace {

using testing::AllOf;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

class BatchVisits : public Batch {
 protected:
  std::vector<std::string> changes(const std::string& heading) const {
    return column(heading, "out", "volume_changes");
  }

  static std::string session(int number, const std::string& ending) {
    const std::string label = "ses-" + std::to_string(number);
    return "in/sub-01/" + label + "/anat/sub-01_" + label + '_' + ending;
  }

  /// The scan "a" is the later one, though its name and its session come first.
  Outcome run_with_dates(const std::string& later, const std::string& earlier) const {
    save_text("list.csv", "path,participant_id,session_id,date\na.nii.gz,p,a,\"" + later +
                              "\"\nb.nii.gz,p,b,\"" + earlier + "\"\n");
    return run("scans {a,b}.nii.gz; batch list.csv -o out --no-report");
  }
};

TEST_F(BatchVisits, UnlikeOrFailedVisitsGiveNoFigureAndNoneVanishes) {
  std::vector<float> t2(t1.size());
  for (std::size_t i = 0; i < t1.size(); ++i) t2[i] = truth[i] == 0 ? 0 : 400 - 80 * truth[i] + i % 11;
  save(session(3, "T2w.nii.gz"), t2);
  save(session(8, "T2w.nii.gz"), t2);
  save(session(6, "T1w.nii.gz"), ImageView(t1.data(), Grid{grid.size, {4, 4, 5}}));
  save_text(session(7, "T1w.nii.gz"), "damaged");
  save_text("in/T1w.json", R"({"ManufacturersModelName": "Prisma"})");
  save_text(session(5, "T1w.json"), R"({"ManufacturersModelName": "Skyra"})");
  std::string script = "scans " + session(4, "ce-gad_T1w.nii.gz");
  for (const int number : {1, 2, 3, 5}) script += ' ' + session(number, "T1w.nii.gz");
  const Outcome outcome = run(script + "; batch in -o out --with t2");
  ASSERT_THAT(outcome, FailsWith(1, "because the scanners differ"));
  EXPECT_THAT(changes("no_change_because"),
              ElementsAre("n/a", HasSubstr("images differ"), HasSubstr("contrast agent"),
                          "the scanners differ", HasSubstr("4x4x4 mm, then 4x4x5 mm"), "this scan failed"));
  EXPECT_THAT(changes("GM_change_ml"), ElementsAre("0.000", "n/a", "n/a", "n/a", "n/a", "n/a"));
  EXPECT_THAT(changes("verdict"), ElementsAre(testing::_, "check", "check", "check", "check", "fail"));
  EXPECT_THAT(column("contrast_agent"), ElementsAre("no", "no", "no", "yes", "no", "no", "no"));
  EXPECT_THAT(text("out/passed_over.tsv"), HasSubstr("sub-01/ses-8\ta visit with no T1w image"));
  EXPECT_THAT(text("out/index.html"), HasSubstr("No change is given"));

  // The engine may also find the agent in the image itself.
  const std::string statistics = "out/sub-01/ses-2/anat/sub-01_ses-2_stats.json";
  nlohmann::json found = json(statistics);
  found["notices"].push_back({{"code", "contrast_agent"}});
  std::string edited = found.dump();
  edited.resize(text(statistics).size(), ' ');
  save_text(statistics, edited);
  run("batch in -o out --with t2 --merge");
  EXPECT_THAT(changes("no_change_because").at(0), HasSubstr("contrast agent"));
}

TEST_F(BatchVisits, AVisitWithoutTheImageIsListedForAnyInput) {
  save_text("list.csv", "path,participant_id,session_id\nin/sub-01_ses-1_T1w.nii.gz,p,a\nn/a,p,b\n");
  ASSERT_THAT(run("scans in/sub-01_ses-{1_T1w,1_FLAIR,2_FLAIR}.nii.gz"), Succeeds());
  EXPECT_THAT(
      run("batch in -o out --dry-run").out,
      AllOf(HasSubstr("over: sub-01/ses-2: a visit with no T1w"), Not(HasSubstr("over: sub-01/ses-1"))));
  EXPECT_THAT(run("batch list.csv -o out --dry-run").out,
              HasSubstr("over: p, b: its row of the list has no path"));
}

TEST_F(BatchVisits, DatesAreReadInAnySpellingThatHasOneMeaning) {
  for (const auto& [later, earlier] : {std::pair{"25/11/2023", "01/02/2020"},
                                       {"11/25/2023 2:30 PM", "2/1/2020"},
                                       {"25.11.23", "1.2.20"},
                                       {"25-11-2023", "2020-02-01T10:00:00"},
                                       {"25-Nov-23", "February 1, 2020"},
                                       {"Sat Nov 25 10:00:00 2023", "1 Feb 2020"},
                                       {"20231125", "2020/2/1"},
                                       {"45255", "43862"}}) {
    ASSERT_THAT(run_with_dates(later, earlier), Succeeds()) << later;
    EXPECT_THAT(changes("first_scan"), ElementsAre("b")) << later;
    EXPECT_THAT(changes("years"), ElementsAre("3.814")) << later;
  }
}

TEST_F(BatchVisits, ADoubtfulDateIsAnErrorIfItOrdersVisits) {
  EXPECT_THAT(run_with_dates("03/04/2023", "01/02/2020"),
              FailsWith(2, "'03/04/2023' in 'list.csv' may have"));
  EXPECT_THAT(run_with_dates("25/11/2023", "11/25/2020"), FailsWith(2, "the month first in '11/25/2020'"));
  for (const char* date : {"2023-02-30", "2023", "10:30", "23-11-25", "99999999999999999999"})
    EXPECT_THAT(run_with_dates(date, "2020-02-01"), FailsWith(2, "YYYY-MM-DD")) << date;
  EXPECT_THAT(files_in("out"), testing::IsEmpty());
  save_text("list.csv", "path,participant_id,date\na.nii.gz,p,03/04/2023\nb.nii.gz,q,01/02/2020\n");
  EXPECT_THAT(run("batch list.csv -o out --dry-run"), Succeeds());
}

TEST_F(BatchVisits, AListsParticipantAndSessionWin) {
  save_text("in/participants.tsv", "participant_id\tage\nsub-01\t30\nsub-02\t32\n");
  const std::string first = "in/sub-01/ses-1/anat/sub-01_ses-1_T1w.nii.gz";
  const std::string second = "in/sub-02/ses-1/anat/sub-02_ses-1_T1w.nii.gz";
  save_text("list.csv", "path,participant_id,session_id\n" + first + ",02,x\n" + second + ",02,y\n");
  ASSERT_THAT(run("scans " + first + ' ' + second + "; batch list.csv -o out"), Succeeds());
  EXPECT_THAT(column("participant_id"), Each("02"));
  EXPECT_THAT(column("session_id"), ElementsAre("x", "y"));
  EXPECT_THAT(column("age"), ElementsAre("30", "32"));
  save_text("list.csv", "path,participant_id\n" + first + ",p\n" + second + ",p\n");
  ASSERT_THAT(run("batch list.csv -o out"), Succeeds());
  EXPECT_THAT(changes("years"), ElementsAre("2.000"));
}

TEST_F(BatchVisits, NoOutputShowsTheFoldersOfAbsolutePaths) {
  EXPECT_THAT(run(R"sh(
    far="$PWD/O'Secret, J"; scans "$far"/{a,b}/t1.nii.gz "$far/mask.nii.gz"; mkdir "$far/c"; echo x >"$far/c/t1.nii.gz"
    printf '%s\t%s\t%s\n' path mask dwi "$far/a/t1.nii.gz" "$far/mask.nii.gz" "$far/dwi.nii" "$far/b/t1.nii.gz" \
      "$far/absent.nii" '' "$far/c/t1.nii.gz" '' '' /Secret/typo.nii '' '' '' "$far/mask.nii.gz" '' \
      "#$far/a/t1.nii.gz" '' '' "$far/a/t1.nii.gz" '' '' >list
    batch list -o out)sh"),
              FailsWith(1, "O'Secret, J/c/t1.nii.gz"));
  EXPECT_THAT(column("scan"), ElementsAre("a/t1", "b/t1", "c/t1", "typo"));
  EXPECT_THAT(column("source"), ElementsAre("a/t1.nii.gz", "b/t1.nii.gz", "c/t1.nii.gz", "typo.nii"));
  EXPECT_THAT(column("error").at(1), HasSubstr("'absent.nii'"));
  EXPECT_EQ(run(R"(grep -rlF -e Secret -e "$PWD" out; find out | grep Secret)").out, "");
}

TEST_F(BatchVisits, StoredResultsKeepTheirNamesWhenAListTurnsAbsolute) {
  ASSERT_THAT(run("scans in/{a,b}.nii.gz; ls in/* >list; batch list -o out"), Succeeds());
  EXPECT_THAT(run("ls \"$PWD\"/in/* >list; batch list -o out"), SucceedsWith("2 up to date"));
}

TEST_F(BatchVisits, AContrastAgentIsNotedFromABidsNameOrSidecar) {
  const auto notes_on = [&](const std::string& stem, const std::string& sidecar) {
    save_text(stem + ".json", sidecar);
    const Outcome outcome =
        run("scans " + stem + ".nii.gz; mixel segment " + stem +
            ".nii.gz -o o --force --no-report --atlas none --device reference --iterations 1");
    const auto count =
        std::ranges::count_if(json("o_stats.json").at("notices").get<std::vector<nlohmann::json>>(),
                              [](const auto& notice) { return notice["code"] == "contrast_agent"; });
    EXPECT_EQ(outcome.err.find("contrast agent") != std::string::npos, count > 0) << outcome;
    return count;
  };
  EXPECT_EQ(notes_on("sub-01_ce-gad_T1w", R"({"ContrastBolusIngredient": "GADOLINIUM"})"), 1);
  EXPECT_EQ(notes_on("sub-01_ce-none_T1w", "{}"), 0);
  EXPECT_EQ(notes_on("a", R"({"ContrastBolusIngredient": "GADOLINIUM"})"), 1);
  EXPECT_EQ(notes_on("a", R"({"ContrastBolusIngredient": "NONE"})"), 0);
  EXPECT_EQ(notes_on("a", R"({"SeriesDescription": "Ax T1 +C"})"), 1);
}

}  // namespace
}  // namespace mixel::cli
