// Reviewing a batch's scans through mixel/review.hpp.

#include "mixel/review.hpp"

#include <nlohmann/json.hpp>

#include "batch_shell.hpp"

namespace mixel::cli {
namespace {

using io::Decision;
using testing::AllOf;
using testing::Each;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;
using testing::ThrowsMessage;

class Reviewing : public Batch {
 protected:
  std::vector<io::BatchScan> scans(const std::string& folder = "out") const {
    return io::batch_scans(path(folder));
  }
  io::BatchScan scan(const std::string& name) const {
    const std::vector<io::BatchScan> all = scans();
    return all.at(std::ranges::find(all, name, &io::BatchScan::name) - all.begin());
  }
};

TEST_F(Reviewing, TheWorstComeFirstAndAFailedScanIsLeftOut) {
  ASSERT_THAT(run("scans in/{a,b,c,d}.nii.gz; echo damaged >in/e.nii; batch in -o out --no-report"),
              FailsWith(1, "1 of 5 scans failed"));
  const auto judge = [&](const std::string& name, const char* verdict, std::size_t reasons) {
    nlohmann::json statistics = json("out/" + name + "_stats.json");
    statistics["quality"] = {{"verdict", verdict},
                             {"reasons", std::vector(reasons, nlohmann::json{{"message", "Why."}})}};
    save_text("out/" + name + "_stats.json", statistics.dump());
  };
  judge("a", "pass", 0);
  judge("b", "check", 1);
  judge("c", "check", 2);
  judge("d", "fail", 1);
  const auto named = [](const char* name) { return Field(&io::BatchScan::name, name); };
  EXPECT_THAT(scans(), ElementsAre(named("d"), named("c"), named("b"), named("a")));
  EXPECT_EQ(scan("d").verdict, Verdict::fail);
  EXPECT_THAT(scan("d").reasons, ElementsAre("Why."));
  EXPECT_TRUE(io::is_batch_folder(path("out")));
  EXPECT_FALSE(io::is_batch_folder(path("in")));
  EXPECT_THAT([&] { scans("in"); }, ThrowsMessage<InputError>(HasSubstr("batch's output folder")));
}

TEST_F(Reviewing, TheSettingsAreThoseOfTheRunAndNameNoFolder) {
  save_text("list.csv", "path,t2,mask\n" + path("Smith/a.nii.gz").string() + ',' +
                            path("Smith/b.nii.gz").string() + ',' + path("truth.nii.gz").string() + '\n');
  ASSERT_THAT(run("scans Smith/{a,b}.nii.gz; batch list.csv -o out --no-report --no-bias --align none "
                  "--smoothing 0.25 --save mask,colours"),
              Succeeds());
  EXPECT_EQ(run("grep -rl Smith out").out, "");
  const io::Settings settings = io::batch_settings(scans().at(0));
  const auto real = [&](const char* name) { return canonical(path(name)); };
  EXPECT_THAT(settings.files.images, ElementsAre(real("Smith/a.nii.gz"), real("Smith/b.nii.gz")));
  EXPECT_EQ(scans().at(0).images, settings.files.images);
  EXPECT_EQ(settings.files.mask, real("truth.nii.gz"));
  EXPECT_EQ(settings.pipeline.model.smoothing, 0.25);
  EXPECT_EQ(settings.pipeline.model.iterations, 8);
  EXPECT_EQ(settings.pipeline.model.tolerance, 0.1);
  EXPECT_FALSE(settings.pipeline.model.estimate_bias || settings.pipeline.align || settings.wants_atlas());
  EXPECT_TRUE(settings.save.mask && settings.save.colours && !settings.save.report);
  EXPECT_EQ(settings.save.prefix, scans().at(0).prefix);
}

TEST_F(Reviewing, InputsAreFoundAfterAMoveOrAreReportedMissing) {
  ASSERT_THAT(run("scans study/in/a.nii.gz; batch study/in -o study/out; mv study moved; mkdir far; "
                  "cp -r moved/out far"),
              Succeeds());
  const auto image = ElementsAre(canonical(path("moved/in/a.nii.gz")));
  EXPECT_THAT(scans("moved/out").at(0).images, image);
  const io::BatchScan lost = scans("far/out").at(0);
  EXPECT_THAT(lost.problem, HasSubstr("has been moved, changed or removed"));
  EXPECT_THAT([&] { io::batch_settings(lost); }, ThrowsMessage<InputError>(lost.problem));

  ASSERT_THAT(run("batch moved/in -o moved/out; mv moved/out far/alone"), SucceedsWith("0 scans to do"));
  EXPECT_THAT(scans("far/alone").at(0).images, image);
  // Earlier versions kept no notes.
  ASSERT_THAT(run("rm -r far/alone/.mixel-batch/settings"), Succeeds());
  EXPECT_THAT(scans("far/alone").at(0).problem, HasSubstr("Run the batch again"));
}

TEST_F(Reviewing, ADecisionShowsAtOnceAndOutlastsEveryRun) {
  ASSERT_THAT(run("scans in/{a,=b,c}.nii.gz; batch in -o out --no-report"), Succeeds());
  const std::string before = text("out/volumes.tsv");
  io::record_decision(scan("a"), Decision::reject);
  io::record_decision(scan("a"), Decision::none);
  EXPECT_EQ(text("out/volumes.tsv"), before);
  io::record_decision(scan("=b"), Decision::reject);
  io::record_decision(scan("a"), Decision::accept);
  const std::string decided = text("out/volumes.tsv");
  EXPECT_THAT(column("review"), ElementsAre("reject", "accept", "n/a"));
  EXPECT_THAT(column("status"), Each("done"));
  EXPECT_EQ(scan("a").review.decision, Decision::accept);
  for (const char* options : {"", "--merge", "--force", "--force --shard 0/2", "--shard 1/2"}) {
    ASSERT_THAT(run(std::string("batch in -o out --no-report ") + options), Succeeds());
    EXPECT_EQ(text("out/volumes.tsv"), decided) << options;
  }

  ASSERT_THAT(run("batch in -o out --no-report --label-order bids"), Succeeds());
  EXPECT_THAT(column("review"), ElementsAre("outdated-reject", "outdated-accept", "n/a"));
  save_text("out/a_review.json", "[]");
  ASSERT_THAT(run("batch in -o out --no-report --label-order bids"), Succeeds());
  EXPECT_THAT(column("warnings").at(1), HasSubstr("a_review.json' is damaged"));
  EXPECT_EQ(text("out/a_review.json"), "[]");
}

TEST_F(Reviewing, ANameNeedNotBeUtf8) {
  ASSERT_THAT(run("scans in/caf$'\\xe9'.nii.gz; batch in -o out --no-report"), Succeeds());
  EXPECT_THAT(scan("caf\xe9").images, testing::SizeIs(1));
  io::record_decision(scan("caf\xe9"), Decision::accept);
  EXPECT_THAT(column("review"), ElementsAre("accept"));
}

TEST_F(Reviewing, AnEarlierTableGainsTheColumnAndKeepsTheUsersOwn) {
  ASSERT_THAT(run("scans in/{a,b}.nii.gz; batch in -o out --no-report"), Succeeds());
  save_text("out/volumes.tsv", "scan\tstatus\treview\na\tdone\t\"say \"\"hi\"\"\"\nb\tdone\tlater\n");
  save_text("out/volumes.json", R"({"format": 1, "review": {"Description": "Mine"}})");
  io::record_decision(scan("b"), Decision::accept);
  io::record_decision(scan("a"), Decision::reject);
  EXPECT_EQ(text("out/volumes.tsv"),
            "scan\tstatus\tparticipant_review\treview\na\tdone\t\"say "
            "\"\"hi\"\"\"\treject\nb\tdone\tlater\taccept\n");
  const nlohmann::json columns = json("out/volumes.json");
  EXPECT_EQ(columns["format"], 1);
  EXPECT_EQ(columns["participant_review"]["Description"], "Mine");
  EXPECT_THAT(columns["review"]["Description"].get<std::string>(),
              AllOf(HasSubstr("accept"), HasSubstr("reject")));
}

}  // namespace
}  // namespace mixel::cli
