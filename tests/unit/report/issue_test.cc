#include <doctest/doctest.h>

#include "report/asking.h"
#include "report/golden.h"
#include "report/posts/issue_posts.h"

namespace nightjar {
namespace {

class IssueWorld : public World {
 public:
  explicit IssueWorld(const std::string& owners = "'@acme/keeper-team'")
      : World(fmt::format("extends = 'keeper'\n[[series]]\nowners = [{}]", owners)) {}

  void QuietWeek() {
    for (const double rps : {4952, 5071, 4890, 5010, 5120, 4935, 5043, 4988}) {
      Push();
      Run(rps);
    }
  }
  void Run(double rps, double failed = 0) {
    Night({{"rps", rps}, {"read_p99_ms", 3e6 / rps}, {kCommitsFailed, failed}});
  }

  std::string RegressionIssue() {
    const ReportContext context = ReportContextOn(assessor());
    const auto regression = assessor().AllRegressions().at(0);
    return fmt::format(
        "# {}\n\n{}", RenderIssueTitle(context, *regression),
        RenderIssue(context, *regression, assessor().ProbeFor(*regression), true, IssueMarker(false, regression->id)));
  }

  std::string FailureIssue() {
    const ReportContext context = ReportContextOn(assessor());
    const FailureEpisode episode = *FindFailureEpisodes(snapshot()).at(0);
    return fmt::format("# {}\n\n{}", RenderIssueTitle(context, episode),
                       RenderIssue(context, episode, IssueMarker(true, episode.id)));
  }

  // The lines of the Mermaid block.
  std::string Chart() {
    const std::string body = RegressionIssue();
    const size_t start = body.find("xychart-beta");
    REQUIRE(start != std::string::npos);
    return body.substr(start, body.find("\n```", start) - start);
  }
};

TEST_CASE_FIXTURE(IssueWorld, "golden: a regression's issue, open and then reverted") {
  QuietWeek();
  Merge(4101, "Batch watch notifications", {"src/Coordination/Watches.cpp"});
  Merge(4102, "Check ACLs under the storage lock", {"src/Coordination/Storage.cpp"});
  Merge(4103, "Describe the four-letter commands", {"docs/keeper.md"});
  Run(3720);
  CheckGolden("issue-open.md", RegressionIssue());
  for (const double rps : {3791, 3766, 3690, 3802, 3755, 3712, 3780}) {
    Push();
    Run(rps);
  }
  MergeRevert(4110, 4102);
  Run(5015);
  CheckGolden("issue-reverted.md", RegressionIssue());
  CheckGolden("alert-ended.md",
              RenderEndedAlert(ReportContextOn(assessor()), Of(4102), AlertMarker(Verdict::kRegression)));
}

TEST_CASE_FIXTURE(IssueWorld, "golden: an issue that points at the environment") {
  QuietWeek();
  Merge(4103, "Describe the four-letter commands", {"docs/keeper.md"});
  Run(4100);
  CheckGolden("issue-environment.md", RegressionIssue());
}

TEST_CASE_FIXTURE(IssueWorld, "golden: a failure's issue, open and then over") {
  QuietWeek();
  Merge(4101, "Batch watch notifications");
  Merge(4102, "Check ACLs under the storage lock");
  Run(5000, 7);
  CheckGolden("issue-failure.md", FailureIssue());
  Merge(4104);
  Run(5000);
  CheckGolden("issue-failure-over.md", FailureIssue());
  CheckGolden("issue-withdrawn.md",
              RenderWithdrawnIssue(ReportContextOn(assessor()), false, IssueMarker(false, "1a2b")));
}

TEST_CASE("an issue mentions only owners that are names") {
  IssueWorld world("'@alice', '@acme/ingest', 'bob', '@a/b/c', '@x<b>', '@', 'ops@example.org'");
  world.Step({{"rps", 1000}}, {{"rps", 500}});
  CHECK_HOLDS(world.RegressionIssue(),
              "**Owners:** `@`, `@a/b/c`, @acme/ingest, @alice, `@x<b>`, `bob`, `ops@example.org`\n");
}

TEST_CASE_FIXTURE(IssueWorld, "a series' name stays text in the chart and the title") {
  const std::string name = "a\"]\n```\n%%{init: {}}%% <img src=x> #12 @all; " + std::string(300, 'z');
  Step({{"rps", 1000, name}}, {{"rps", 500, name}});
  const std::string chart = Chart();
  CHECK(std::ranges::count(chart, '\n') == 4);
  CHECK(std::ranges::count(chart, '"') == 10);
  CHECK(chart.find_first_of("`%<{#;") == std::string::npos);
  const std::string title = RegressionIssue().substr(0, RegressionIssue().find('\n'));
  CHECK(title.size() < 256);
  CHECK_LACKS(title, "#12");
  CHECK_LACKS(title, "@all");
}

TEST_CASE_FIXTURE(IssueWorld, "a nightly that lacks the series is no point of the chart") {
  Night({{"rps", 1000}});
  Push();
  Night({{"rps", 9000, kReads}});
  Merge(1);
  Night({{"rps", 500}});
  CHECK_HOLDS(Chart(), R"(["05-05", "05-07"])");
  CHECK_HOLDS(Chart(), "line [1000, 500]");
}

TEST_CASE_FIXTURE(IssueWorld,
                  "the issue of a long regression with thousands of PRs and series fits, and so does its chart") {
  std::vector<std::string> scenarios(1000);
  Measurements before, after;
  for (size_t i = 0; i < scenarios.size(); ++i) {
    scenarios[i] = fmt::format("{}-{}", std::string(80, 's'), i);
    before.push_back({"rps", 1000, scenarios[i]});
    after.push_back({"rps", i == 0 ? 100.0 : 500, scenarios[i]});
  }
  Night(before);
  for (int pr = 1; pr <= 1000; ++pr) Merge(pr, std::string(200, 't'));
  Night(after);
  for (int night = 0; night < 100; ++night) {
    Push();
    Night({after.front()});
  }
  CHECK(RegressionIssue().size() <= kMaxCommentBytes + 256);
  CHECK_HOLDS(RegressionIssue(), "/nightjar help");
  CHECK(Chart().size() < 1000);
}

}  // namespace
}  // namespace nightjar
