#include "report/golden.h"

#include <doctest/doctest.h>

#include <random>

#include "analysis/regress/triage.h"
#include "report/asking.h"
#include "report/posts/notices.h"

namespace nightjar {
namespace {

constexpr std::string_view kMulti = "write-multi-no-fault";

// Twelve quiet nights of a small simulated suite.
class QuietProject : public World {
 public:
  explicit QuietProject(const std::string& rules = "keeper") : World(rules) {
    for (int pr = 4080; pr < 4092; ++pr) {
      Merge(pr);
      Run();
    }
  }

  // A nightly within 1 % of the usual values, times `factors`. A factor of zero leaves the series out.
  void Run(const Measurements& factors = {}, const Measurements& more = {}) {
    Measurements values = {{"rps", 5000},
                           {"read_p99_ms", 600},
                           {"StorageLockWait_us_per_s_avg", 66},
                           {kCommitsFailed, 0},
                           {"rps", 170'000, kReads},
                           {"read_p99_ms", 11, kReads},
                           {"error_pct", 0, kMulti},
                           {"peak_mem_gb", 12.9, kMulti},
                           {kDataSize, 4.1e9, kMulti}};
    for (Measured& value : values) value.value *= 0.99 + static_cast<double>(random_() % 200) / 10'000;
    for (const Measured& factor : factors) {
      const auto same = [&](const Measured& one) {
        return one.metric == factor.metric && one.scenario == factor.scenario;
      };
      std::find_if(values.begin(), values.end(), same)->value *= factor.value;
      if (factor.value == 0) std::erase_if(values, same);
    }
    std::erase_if(values, [&](const Measured& one) {
      return std::any_of(more.begin(), more.end(), [&](const Measured& other) {
        return one.metric == other.metric && one.scenario == other.scenario;
      });
    });
    values.insert(values.end(), more.begin(), more.end());
    Night(values);
  }

  void MergeOne() { Merge(4101, "Batch watch notifications"); }
  void MergeThree() {
    MergeOne();
    Merge(4102, "Check ACLs under the storage lock");
    Merge(4103, "Fix a typo in a log message");
  }
  // PR 4102 is slow, 4101 is not, and 4103 was not measured.
  void RunBranches() {
    Pool({{"rps", 5600}, {"read_p99_ms", 530}});
    BranchRun(4101, {{"rps", 5580}, {"read_p99_ms", 536}});
    BranchRun(4102, {{"rps", 4310}, {"read_p99_ms", 640}});
  }
  // The third changes only documentation.
  void MergeThreeWithPaths() {
    Merge(4101, "Batch watch notifications", {"src/Watches.cpp"});
    Merge(4102, "Check ACLs under the storage lock", {"src/Storage.cpp"});
    Merge(4103, "Document the snapshot settings", {"docs/snapshots.md"});
  }
  void RunSlow() { Run({{"rps", 0.77}, {"read_p99_ms", 1.2}, {"StorageLockWait_us_per_s_avg", 3.1}}); }
  void RunFailing() { Run({}, {{kCommitsFailed, 7}}); }
  void Check(const std::string& name, int pr = 4101) { CheckGolden("comment-" + name + ".md", CommentOn(*this, pr)); }

 private:
  std::mt19937 random_{1};
};

TEST_CASE_FIXTURE(QuietProject, "golden: clean, in two lines and a fold") {
  MergeThree();
  Pool({{"rps", 5600}});
  BranchRun(4101, {{"rps", 5580}});
  Run({{"rps", 1.12, kReads}, {"peak_mem_gb", 0.7, kMulti}});
  Check("clean");
  const std::string comment = CommentOn(*this, 4101);
  const std::string shown = comment.substr(0, comment.find("\n\n<details>"));
  CHECK(shown.starts_with(kVerdictMarker));
  CHECK(std::count(shown.begin(), shown.end(), '\n') == 2);
  CHECK(comment.ends_with("</details>\n"));
}

TEST_CASE_FIXTURE(QuietProject, "golden: before the merge") {
  Open(4101);
  Open(4102);
  RunBranches();
  Check("open-clean");
  Check("open-regression", 4102);
  Open(4102, Id("a push"));
  Check("open-stale", 4102);
}

TEST_CASE_FIXTURE(QuietProject, "golden: pending, unmapped and incomplete") {
  MergeOne();
  Check("pending");
  Add(PullAt(4102, Id("lost")));
  Check("unmapped", 4102);
  Run({{"rps", 0, kReads}, {"read_p99_ms", 0, kReads}});
  Check("incomplete");
}

TEST_CASE("golden: no baseline") {
  World world;
  world.Merge(1);
  world.Night({{"rps", 5000}});
  CheckGolden("comment-no-baseline.md", CommentOn(world, 1));
}

TEST_CASE("golden: kinds that alternate") {
  World world;
  world.Night({{"rps", 2000, kMixFault}});
  world.Merge(1, "Rename a setting");
  world.Night({{"rps", 5000}});
  world.Merge(2);
  world.Night({{"rps", 2010, kMixFault}});
  CheckGolden("comment-clean-so-far.md", CommentOn(world, 2));
  world.Merge(3, "Flush the log more often");
  world.Night({{"rps", 4000}});
  CheckGolden("comment-two-windows.md", CommentOn(world, 2));
}

TEST_CASE_FIXTURE(QuietProject, "golden: a watch, which recovers") {
  MergeOne();
  Run({{"read_p99_ms", 1.2, kReads}});
  Check("watch");
  Push();
  Run();
  Check("watch-recovered");
}

TEST_CASE_FIXTURE(QuietProject, "golden: a sole regression, its alert, and its acknowledgement") {
  MergeOne();
  RunSlow();
  Check("sole");
  CheckGolden("alert-regression.md", RenderAlert(ReportContextOn(assessor()), Of(4101)));
  CHECK(RenderHeadline(ReportContextOn(assessor()), Of(4101)) == "Performance regression, from this PR");
  Acknowledge(4101, "maintainer", "The price of ordered watches");
  Check("acknowledged");
}

TEST_CASE_FIXTURE(QuietProject, "golden: a regression that three PRs share") {
  MergeThree();
  RunBranches();
  Check("branch-run-only", 4102);
  RunSlow();
  Check("unlikely", 4101);
  Check("likely", 4102);
  Check("joint", 4103);
}

TEST_CASE_FIXTURE(QuietProject, "golden: from a shared regression, through a not-mine, to its revert") {
  MergeThreeWithPaths();
  RunSlow();
  Check("suspect", 4102);
  Check("cleared-documentation", 4103);
  SayOf(*this, 4101, TriageDecision::Kind::kNotMine, "It is behind a flag that is off");
  Check("cleared-not-mine", 4101);
  Check("last-suspect", 4102);
  CheckGolden("pulls.md", Ask(assessor(), AnswerPullList, {{"numbers", "4091,4102,4103"}}));
  Merge(4104, "Revert \"Check ACLs under the storage lock (#4102)\"", {"src/Storage.cpp"});
  Check("await-revert", 4102);
  Run();
  Check("recovered", 4102);
  Check("recovered-documentation", 4103);
  Check("fix", 4104);
  CheckGolden("regressions.md", Ask(assessor(), AnswerRegressions));
  const NightlySummary summary = SummariseNightly(assessor(), snapshot().timeline().Nightlies().back(), Detail::kFull);
  CheckGolden("summary-recovered.md", RenderSummary(ReportContextOn(assessor()), summary, Medium::kMarkdown));
}

TEST_CASE_FIXTURE(QuietProject, "golden: too many suspects, until a maintainer names one") {
  for (int pr = 4101; pr <= 4108; ++pr) Merge(pr);
  RunSlow();
  Check("one-of-many");
  SayOf(*this, 4108, TriageDecision::Kind::kBlame, "The profile shows its lock");
  Check("named", 4108);
}

TEST_CASE_FIXTURE(QuietProject, "golden: no suspect, and then dismissed") {
  Merge(4101, "Mend a typo", {"README.md"});
  RunSlow();
  Check("environment");
  SayOfRegression(*this, 4101, TriageDecision::Kind::kDismiss, "The runners got a new kernel");
  Check("dismissed");
}

TEST_CASE_FIXTURE(QuietProject, "golden: an alarm that was withdrawn") {
  MergeOne();
  Run();
  ReportContext context = ReportContextOn(assessor());
  context.alarm_withdrawn = true;
  CheckGolden("comment-withdrawn.md", RenderComment(context, Of(4101)));
  CHECK(RenderHeadline(context, Of(4101)) == "Alarm withdrawn. No performance regression");
}

TEST_CASE_FIXTURE(QuietProject, "golden: a branch run that the nightlies contradict") {
  MergeThree();
  RunBranches();
  Run();
  Check("branch-run-contradicted", 4102);
}

TEST_CASE_FIXTURE(QuietProject, "a regression in the branch run is the PR's, though the nightlies' watch is not") {
  MergeThree();
  Pool({{"rps", 5600}, {"read_p99_ms", 530}});
  BranchRun(4101, {{"rps", 4000}, {"read_p99_ms", 530}});
  Run({{"read_p99_ms", 1.2}});
  CHECK(Of(4101).attribution == Attribution::kUnlikely);
  CHECK(RenderHeadline(ReportContextOn(assessor()), Of(4101)) == "Performance regression in this PR's branch run");
}

TEST_CASE("golden: the learned judge") {
  QuietProject world("generic");
  world.MergeOne();
  world.Push();
  world.Run({{"rps", 0.88}});
  world.Check("learned");
}

TEST_CASE_FIXTURE(QuietProject, "golden: a failure, new and then preexisting") {
  MergeThree();
  RunFailing();
  Check("failure");
  CheckGolden("alert-failure.md", RenderAlert(ReportContextOn(assessor()), Of(4101)));
  Merge(4104);
  RunFailing();
  Check("failure-preexisting", 4104);
}

TEST_CASE_FIXTURE(QuietProject, "golden: a failure in the branch run") {
  MergeOne();
  BranchRun(4101, {{"rps", 5600}, {kCommitsFailed, 2}});
  Check("failure-own");
}

TEST_CASE_FIXTURE(QuietProject, "golden: a failure from a later change") {
  MergeOne();
  Run({{"rps", 0, kReads}});
  Merge(4102);
  RunFailing();
  Check("failure-later");
}

TEST_CASE_FIXTURE(QuietProject, "golden: a known confound") {
  MergeOne();
  Merge(100670, "Count timeouts as errors in keeper-bench");
  Run({}, {{"error_pct", 3.2, kMulti}});
  Check("confound");
}

TEST_CASE_FIXTURE(QuietProject, "golden: a suspected confound") {
  MergeOne();
  Merge(4102, "Send larger requests", {"programs/keeper-bench/Generator.cpp"});
  Run({{"rps", 0.7}, {"rps", 0.7, kReads}});
  Check("harness-changed");
}

TEST_CASE_FIXTURE(QuietProject, "golden: the release manager's reports") {
  const std::string start = CommitAt(1);
  const auto summary = [&](Medium medium) {
    return RenderSummary(ReportContextOn(assessor()),
                         SummariseNightly(assessor(), snapshot().timeline().Nightlies().back(), Detail::kFull), medium);
  };
  CheckGolden("summary-clean.md", summary(Medium::kMarkdown));
  CheckGolden("range-ship.md", Ask(assessor(), AnswerRange, {{"from", start}, {"length", "short"}}));

  MergeThree();
  RunBranches();
  RunSlow();
  CheckGolden("summary-regression.md", summary(Medium::kMarkdown));
  CheckGolden("summary-regression.slack", summary(Medium::kSlack));
  CheckGolden("explain.md", Ask(assessor(), AnswerExplain, {{"metric", "rps"}, {"at", Tip()}}));
  CheckGolden("diff.md", Ask(assessor(), AnswerDiff, {{"a", CommitAt(12)}, {"b", Tip()}}));

  Merge(4104, "Compress snapshots");
  Run({{"rps", 0.77}, {"read_p99_ms", 1.2}, {"read_p99_ms", 0, kReads}, {"rps", 1.1, kReads}}, {{kCommitsFailed, 7}});
  Merge(4105, "Update the changelog");
  CheckGolden("summary-failure.md", summary(Medium::kMarkdown));
  CheckGolden("summary-failure.slack", summary(Medium::kSlack));
  for (const std::string length : {"full", "short", "line"}) {
    CheckGolden("range-" + length + ".md", Ask(assessor(), AnswerRange, {{"from", "2026-05-11"}, {"length", length}}));
  }
  const Nightly& last = snapshot().timeline().Nightlies().back();
  CheckGolden("silence.md", RenderSilence(ReportContextOn(assessor()), last, Medium::kMarkdown));
  CheckGolden("silence.slack", RenderSilence(ReportContextOn(assessor()), last, Medium::kSlack));
}

}  // namespace
}  // namespace nightjar
