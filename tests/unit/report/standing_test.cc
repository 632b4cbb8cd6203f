#include <doctest/doctest.h>

#include <nlohmann/json.hpp>

#include "base/text.h"
#include "report/asking.h"
#include "support/random_story.h"

namespace nightjar {
namespace {

std::string Unfolded(const std::string& comment) { return comment.substr(0, comment.find("\n\n<details>")); }

// One nightly at 1,000 requests a second, PRs 1 to `count`, and one at 700.
void SlowDown(World& world, int count) {
  world.Night({{"rps", 1000}});
  for (int pr = 1; pr <= count; ++pr) world.Merge(pr);
  world.Night({{"rps", 700}});
}

TEST_CASE("nothing about a PR is red without an alarm, and a calm comment has two lines") {
  int calm = 0;
  for (unsigned seed = 0; seed < SeedCount(); ++seed) {
    RandomStory story(seed);
    World& world = story.world;
    for (const PullRequest& pull : world.pulls) {
      const Assessment assessment = world.Of(pull.number.value());
      const std::string comment = CommentOn(world, pull.number.value());
      const std::string table = Ask(world.assessor(), AnswerPullList, {{"numbers", fmt::format("{}", pull.number)}});
      INFO("seed ", seed, "\n", comment);
      if (assessment.verdict == Verdict::kFailure) continue;
      CHECK((comment.find("🔴") != std::string::npos) == assessment.alarm);
      CHECK((table.find("🔴") != std::string::npos) == assessment.alarm);
      if (assessment.next_step != NextStep::kCleared || assessment.regressions.empty()) continue;
      ++calm;
      CHECK(Split(Unfolded(comment), '\n').at(2).starts_with("The regression is in "));
      CHECK_LACKS(Unfolded(comment), "| ");
      for (const PrNumber other : assessment.co_merged.Pulls()) CHECK_HOLDS(comment, fmt::format("- [#{}]", other));
    }
  }
  CHECK(calm > 0);
}

TEST_CASE("a comment links to the regression's issue, or else to the dashboard") {
  World world;
  SlowDown(world, 8);
  const std::string id = world.Of(1).LeadingRegression()->id;
  ReportContext context = ReportContextOn(world.assessor());
  CHECK_HOLDS(Unfolded(RenderComment(context, world.Of(1))), "page=regressions&id=" + id);
  CHECK_HOLDS(RenderComment(context, world.Of(1)), "To find the culprit");
  context.issue_of = [&](const Regression& one) { return one.id == id ? std::optional(77) : std::nullopt; };
  CHECK_HOLDS(Unfolded(RenderComment(context, world.Of(1))),
              "[#77](https://redirect.github.com/acme/keeper/issues/77)");
  CHECK_LACKS(RenderComment(context, world.Of(1)), "To find the culprit");
}

TEST_CASE("a PR outside the overlap is told on which side it lies") {
  World world;
  for (int pr = 1; pr <= 12; ++pr) {
    world.Merge(pr);
    if (pr % 2 == 0) world.Night({{"rps", pr >= 7 ? 700.0 : 1000, pr % 4 == 0 ? kMixFault : kMix}});
  }
  CHECK_HOLDS(Unfolded(CommentOn(world, 5)), "a nightly that already had it was still good");
  CHECK_HOLDS(Unfolded(CommentOn(world, 9)), "a nightly that did not have it yet was already worse");
  CHECK_HOLDS(Unfolded(CommentOn(world, 7)), "this PR is one of 2 suspects");
}

TEST_CASE("later nights do not edit a comment, and one PR's not-mine does not edit a crowd's") {
  World world;
  SlowDown(world, 9);
  const auto comment = [&] {
    ReportContext context = ReportContextOn(world.assessor());
    context.issue_of = [](const Regression&) { return 77; };
    return RenderComment(context, world.Of(1));
  };
  world.Push();
  world.Night({{"rps", 705}});
  const std::string confirmed = comment();
  for (const double rps : {690, 710, 695}) {
    world.Push();
    world.Night({{"rps", rps}});
    CHECK(comment() == confirmed);
  }
  SayOf(world, 2, TriageDecision::Kind::kNotMine, "Only tests");
  CHECK(comment() == confirmed);
}

TEST_CASE("a regression that was acknowledged on its issue says so on its PRs") {
  World world;
  SlowDown(world, 2);
  SayOfRegression(world, 1, TriageDecision::Kind::kAcknowledge, "Worth @it");
  CHECK_HOLDS(Unfolded(CommentOn(world, 2)), "Acknowledged by `maintainer`: `Worth @it`");
  CHECK_HOLDS(Ask(world.assessor(), AnswerRegressions, {}, Format::kTsv), "\tmaintainer\tWorth @it\t");
}

TEST_CASE("PRs that land with a recovery share the credit") {
  World world;
  SlowDown(world, 1);
  world.Merge(2);
  world.Merge(3);
  world.Night({{"rps", 1000}});
  CHECK_HOLDS(Unfolded(CommentOn(world, 2)), "This PR may have fixed a regression");
  CHECK_HOLDS(Unfolded(CommentOn(world, 2)), "pull/3), which landed together");
  CHECK(Ask(world.assessor(), AnswerRegressions, {}, Format::kTsv).ends_with("\t1\t2 3\n"));
}

TEST_CASE("no list that is cut leaves out the likely PR") {
  World world;
  world.Night({{"rps", 1000}});
  world.Pool({{"rps", 1000}});
  for (int pr = 1; pr <= 30; ++pr) world.Merge(pr);
  world.BranchRun(30, {{"rps", 700}});
  world.Night({{"rps", 700}});
  const auto line_of = [](const std::string& text, std::string_view start) {
    const size_t from = text.find(start);
    return text.substr(from, text.find('\n', from) - from);
  };
  const std::string list = Ask(world.assessor(), AnswerPullList, {{"numbers", "1"}});
  CHECK_HOLDS(line_of(list, "| [#1]"), "[#30]");
  CHECK_HOLDS(line_of(list, "These changes are joint"), "[#30]");
  CHECK_HOLDS(Ask(world.assessor(), AnswerNightlies), "[#30]");
  CHECK_HOLDS(Ask(world.assessor(), AnswerSeries, {{"metric", "rps"}}), "[#30]");
  CHECK_HOLDS(line_of(Ask(world.assessor(), AnswerNightly), "- Measured"), "[#30]");
  CHECK_HOLDS(Ask(world.assessor(), AnswerRange, {{"from", "2026-05-01"}, {"length", "line"}}),
              "The suspect is `#30`.");
}

TEST_CASE("a list of PRs shows a counter that failed between two of them") {
  World world;
  world.Night({{"rps", 1000}, {kCommitsFailed, 0}});
  for (int pr = 1; pr <= 3; ++pr) {
    world.Merge(pr);
    world.Night({{"rps", 1000}, {kCommitsFailed, pr == 2 ? 4.0 : 0}});
  }
  const auto ask = [&](const std::string& numbers, Format format) {
    return Ask(world.assessor(), AnswerPullList, {{"numbers", numbers}}, format);
  };
  CHECK_HOLDS(ask("1,3", Format::kMarkdown), "| `KeeperCommitsFailed` | `prod-mix-no-fault[default]` | **4** |");
  CHECK(nlohmann::json::parse(ask("1,3", Format::kJson))["failures"].at(0)["value"] == 4);
  const std::string tsv = ask("1,3", Format::kTsv);
  CHECK_HOLDS(std::string(Split(tsv, '\n').at(1)), "KeeperCommitsFailed = 4 at ");
  CHECK_LACKS(std::string(Split(tsv, '\n').at(2)), "KeeperCommitsFailed");
  CHECK(nlohmann::json::parse(ask("3", Format::kJson))["failures"].empty());
  CHECK_HOLDS(ask("3", Format::kMarkdown), "these PRs span: zero.");
}

TEST_CASE("older open regressions and silent series stand beside the gate in every form") {
  World world;
  world.Night({{"rps", 1000}, {"rps", 50, kReads}});
  world.Merge(1);
  const std::string start = world.Night({{"rps", 700}, {"rps", 50, kReads}});
  for (int pr = 2; pr <= 4; ++pr) {
    world.Merge(pr);
    world.Night({{"rps", 700}});
  }
  const std::string id = world.Of(1).LeadingRegression()->id;
  const auto range = [&](const std::string& length, Format format = Format::kMarkdown) {
    return Ask(world.assessor(), AnswerRange, {{"from", start}, {"length", length}}, format);
  };
  for (const std::string length : {"full", "short", "line"}) CHECK_HOLDS(range(length), "1 series stopped reporting");
  for (const std::string length : {"full", "short"}) CHECK_HOLDS(range(length), id);
  CHECK_HOLDS(range("line"), "1 regression from before the range still open");
  CHECK_HOLDS(range("full", Format::kTsv), "\tinherited\t" + id);
  CHECK_HOLDS(range("full", Format::kTsv), "\tsilent\t\t\t\t\t\tread-no-fault\t");
}

}  // namespace
}  // namespace nightjar
