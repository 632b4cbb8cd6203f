// Every output of a PR is read back, as its user would read it, and held against the assessment.

#include <doctest/doctest.h>

#include <nlohmann/json.hpp>
#include <set>

#include "base/embedded.h"
#include "bot/publish/plan.h"
#include "report/asking.h"
#include "report/present/tone.h"
#include "support/random_story.h"

namespace nightjar {
namespace {

using Words = std::map<std::string, std::string>;

const Words kHeadlines = {{"clean", "No performance regression"},
                          {"pending", "Waiting for a nightly"},
                          {"unmapped", "Not on the tracked branch"},
                          {"incomplete", "incomplete"},
                          {"watch", "Watch:"},
                          {"regression", "Performance regression"},
                          {"failure", "failure counter"}};

// In a headline, and in the table of `pulls`.
const std::map<std::string, std::pair<std::string, std::string>> kBlames = {
    {"sole", {"this PR", ", from this PR"}},
    {"likely", {"likely from this PR", "likely from this PR"}},
    {"own-run", {"branch run", "branch run"}},
    {"joint", {" with ", "shared"}},
    {"unlikely", {"probably not from this PR", "probably not from this PR"}},
    {"harness", {"harness change", "harness change"}},
    {"runner", {"the runner", "the runner"}},
    {"recovered", {"since recovered", "since recovered"}},
    {"earlier-change", {"before this PR", "before this PR"}},
    {"later-change", {"later change", "later change"}}};

const Words kAdvice = {{"acknowledged", "Acknowledged"},
                       {"cleared", "probably not from this PR.** Nothing to do: "},
                       {"one-of-many", "it is one of too many suspects"},
                       {"dismissed", "put it down to noise"},
                       {"await-revert", "the alarm ends once"},
                       {"await-nightly", "Nothing yet."},
                       {"check-runner", "The runner may be the cause"},
                       {"await-evidence", "is withdrawn if it fades"},
                       {"check-branch", "until `master` has it"},
                       {"find-missing-series", "to find out why"},
                       {"set-directions", "which way is better"},
                       {"review-mutes", "the maintainers have muted"},
                       {"no-baseline", "No series could be compared"},
                       {"read-own-run-logs", "Read that run's logs"},
                       {"read-nightly-logs", "Read that nightly's logs, then"},
                       {"search-nightly-logs", "for a sign of your change"},
                       {"mend-earlier-change", "Probably nothing for you. The counter was already"},
                       {"look-at-later-changes", "Probably nothing for you. A nightly with this PR"},
                       {"look-at-own-regression", "Look at the regression in"},
                       {"zero-again", "Nothing more to do about the failure"},
                       {"harness-changed", "The benchmark itself changed"},
                       {"check-own-run", "so its branch run is in doubt"},
                       {"fix-or-revert", "Fix or revert it"},
                       {"confirm-expected", "Check that you expected this"},
                       {"check-your-change", "Check whether your change"},
                       {"look-at-others", " first, whose branch run"},
                       {"nothing-urgent", "Nothing urgent"},
                       {"probably-not-yours", "Probably nothing for you. This PR's branch run"}};

// The same as kBlames, for a regression, where the PR's standing says more than its blame.
std::pair<std::string, std::string> WordsOfCause(const Assessment& assessment) {
  const NextStep step = assessment.next_step;
  if (step == NextStep::kAwaitRevert) return {"reverted", "reverted"};
  if (step == NextStep::kCleared) return {"probably not from this PR", "cleared"};
  if (step == NextStep::kOneOfMany) return {"probably not from this PR", "one of many"};
  if (step == NextStep::kDismissed) return {"dismissed", "dismissed"};
  if (step == NextStep::kRecovered) return kBlames.at("recovered");
  if (IsCalm(assessment)) return {"accepted", "acknowledged"};
  if (!IsAmongSuspects(assessment)) return kBlames.at(std::string(Name(*assessment.blame)));
  return step == NextStep::kFixOrRevert ? kBlames.at("likely") : decltype(kBlames)::mapped_type("this PR", "suspects");
}

Words FirstTsvLine(const std::string& tsv) {
  const std::vector<std::string_view> lines = Split(tsv, '\n');
  const std::vector<std::string_view> names = Split(lines.at(0), '\t');
  const std::vector<std::string_view> values = Split(lines.at(1), '\t');
  Words cells;
  for (size_t i = 0; i < names.size(); ++i) cells[std::string(names[i])] = values.at(i);
  return cells;
}

// What all must say, in the form of TSV cells.
Words Conclusions(const Assessment& assessment) {
  return {{"verdict", std::string(Name(assessment.verdict))},
          {"blame", std::string(assessment.blame ? Name(*assessment.blame) : "")},
          {"shared_with", fmt::format("{}", fmt::join(assessment.sharers.Pulls(), " "))},
          {"acknowledged_on", assessment.acknowledgement ? std::to_string(assessment.acknowledgement->pr.value()) : ""},
          {"next_step", std::string(Name(assessment.next_step))}};
}

Words ConclusionsOfJson(const nlohmann::json& pull) {
  const auto sharers =
      pull["shared_with"].is_null() ? std::vector<int>() : pull["shared_with"]["pulls"].get<std::vector<int>>();
  return {{"verdict", pull["verdict"]},
          {"blame", pull["blame"].is_null() ? "" : pull["blame"].get<std::string>()},
          {"shared_with", fmt::format("{}", fmt::join(sharers, " "))},
          {"acknowledged_on", pull["acknowledgement"].is_null() ? "" : pull["acknowledgement"]["pr"].dump()},
          {"next_step", pull["next_step"]}};
}

void CheckData(World& world, const Assessment& assessment, const nlohmann::json& range) {
  const Words expected = Conclusions(assessment);
  const std::string pr = std::to_string(assessment.pull->number.value());
  CHECK(ConclusionsOfJson(nlohmann::json::parse(Ask(world.assessor(), AnswerPull, {{"pr", pr}}, Format::kJson))) ==
        expected);
  for (const nlohmann::json& pull : range["pulls"]) {
    if (pull["pr"].dump() == pr) CHECK(ConclusionsOfJson(pull) == expected);
  }
  for (const auto answer : {AnswerPull, AnswerPullList}) {
    const Words cells = FirstTsvLine(Ask(world.assessor(), answer, {{"pr", pr}, {"numbers", pr}}, Format::kTsv));
    for (const auto& [name, value] : expected) CHECK(cells.at(name) == value);
  }
}

void CheckTexts(World& world, const Assessment& assessment) {
  const Words expected = Conclusions(assessment);
  const std::string comment = RenderComment(ReportContextOn(world.assessor()), assessment);
  const std::string headline = RenderHeadline(ReportContextOn(world.assessor()), assessment);
  const std::string table =
      Ask(world.assessor(), AnswerVerdicts, {{"pr", fmt::format("{}", assessment.pull->number)}, {"summary", "true"}});
  CHECK_HOLDS(comment, headline);
  CHECK_HOLDS(headline, kHeadlines.at(expected.at("verdict")));
  CHECK_HOLDS(table, " " + expected.at("verdict"));
  CHECK((table.find(", acknowledged") != std::string::npos) == (assessment.acknowledgement != nullptr));
  std::vector<std::string> advised;
  for (const auto& [step, words] : kAdvice) {
    if (comment.find(words) != std::string::npos) advised.emplace_back(step);
  }
  INFO(comment);
  CHECK(advised == std::vector<std::string>(kAdvice.count(expected.at("next_step")), expected.at("next_step")));
  if (!assessment.blame) return;
  const auto [in_headline, in_table] = WordsOfCause(assessment);
  CHECK_HOLDS(headline, in_headline);
  CHECK_HOLDS(table, in_table);
  for (const PrNumber other : assessment.co_merged.Pulls()) {
    const bool listed = table.find(fmt::format("[#{}]", other)) != std::string::npos;
    CHECK(listed == (std::ranges::count(assessment.sharers.Pulls(), other) == 1));
  }
  if (assessment.sharers.Changes() > 0) CHECK_LACKS(comment, "Nothing else landed");
  if (assessment.blame == Blame::kJoint && !assessment.sharers.Pulls().empty()) {
    const std::string count = fmt::format(" {} other PR", assessment.sharers.Pulls().size());
    if (IsAmongSuspects(assessment) && !assessment.revert_awaited) CHECK_HOLDS(comment, "this PR and" + count);
    if (!IsAmongSuspects(assessment) && !IsCalm(assessment)) CHECK_HOLDS(headline, "with" + count);
  }
}

void CheckPlan(World& world, const Assessment& assessment) {
  const RepoConfig repo{.check = true, .label = true, .bisect = BisectConfig{"bench.yml"}};
  const Plan plan = PlanPull(ReportContextOn(world.assessor()), assessment, {}, {repo}, InstantOf(world.now));
  if (!plan.comment) return;
  CHECK(plan.comment->verdict == assessment.Loudness());
  CHECK(plan.label.value().label == "perf: " + std::string(Name(assessment.Loudness())));
  const CommitCheck& check = plan.check.value().check;
  CHECK_HOLDS(plan.comment->body, check.title);
  CHECK((check.conclusion == CommitCheck::Conclusion::kSuccess) == (assessment.verdict == Verdict::kClean));
  CHECK((check.conclusion == CommitCheck::Conclusion::kFailure) == assessment.alarm);
  if (assessment.next_step == NextStep::kFixOrRevert) CHECK(check.conclusion == CommitCheck::Conclusion::kFailure);
  if (assessment.next_step == NextStep::kProbablyNotYours) CHECK(check.conclusion == CommitCheck::Conclusion::kWarning);
  const auto bisect = nlohmann::json::parse(
      Ask(world.assessor(), AnswerBisect, {{"pr", std::to_string(assessment.pull->number.value())}}, Format::kJson));
  CHECK(plan.probe.has_value() == !bisect["next"].is_null());
  const bool in_search = !IsCalm(assessment) || assessment.next_step == NextStep::kOneOfMany;
  CHECK((plan.probe && in_search) == (plan.comment->body.find("To find the culprit") != std::string::npos));
  if (assessment.acknowledgement != nullptr) CHECK_FALSE(plan.probe);
}

// An acknowledged PR holds up no release, and one that is told to fix or revert is in a regression of the report.
void CheckGate(const Assessment& assessment, const nlohmann::json& range) {
  if (assessment.verdict == Verdict::kFailure) CHECK(range["gate"] == "block");
  if (assessment.acknowledgement == nullptr || assessment.verdict != Verdict::kRegression) return;
  for (const nlohmann::json& regression : range["regressions"]) {
    const auto pulls = regression["pulls"].get<std::set<int>>();
    if (pulls.contains(assessment.pull->number.value())) CHECK(regression["state"] != "open");
  }
}

TEST_CASE("all outputs agree on verdict, blame, sharers, acknowledgement and next step") {
  std::set<NextStep> steps_met;
  int acknowledged_by_sharer = 0;
  for (unsigned seed = 0; seed < 2 * SeedCount(); ++seed) {
    RandomStory story(seed);
    World& world = story.world;
    for (const PullRequest& pull : world.pulls) {
      const Verdict verdict = world.Of(pull.number.value()).verdict;
      if (verdict > Verdict::kPending && verdict < Verdict::kFailure && story.Chance(20)) {
        world.Acknowledge(pull.number.value());
      }
    }
    // Some acknowledgements are overtaken by a rerun.
    for (int rerun = 0; rerun < 3; ++rerun) {
      const std::string commit = world.steps[story.random() % world.steps.size()].commit.id;
      world.Night({{"rps", 100}, {"rps", 100}, {kCommitsFailed, story.Chance(30) ? 1.0 : 0.0}}, commit);
    }
    const auto range =
        nlohmann::json::parse(Ask(world.assessor(), AnswerRange, {{"from", "2026-05-01"}}, Format::kJson));
    for (const PullRequest& pull : world.pulls) {
      INFO("seed ", seed, ", PR ", pull.number);
      const Assessment assessment = world.Of(pull.number.value());
      CheckData(world, assessment, range);
      CheckTexts(world, assessment);
      CheckPlan(world, assessment);
      CheckGate(assessment, range);
      steps_met.insert(assessment.next_step);
      acknowledged_by_sharer +=
          assessment.acknowledgement != nullptr && assessment.acknowledgement->pr != pull.number ? 1 : 0;
    }
  }
  constexpr size_t kStepsOnlyBeforeMerge = 3;
  CHECK(steps_met.size() > (kNextStepCount - kStepsOnlyBeforeMerge) / 2);
  CHECK(acknowledged_by_sharer > 0);
}

TEST_CASE("the API's schema lists every next step") {
  const auto schema = nlohmann::json::parse(FindEmbedded("templates/api/openapi.json").value());
  const nlohmann::json& listed = schema["components"]["schemas"]["Pull"]["properties"]["next_step"]["enum"];
  REQUIRE(listed.size() == kNextStepCount);
  for (size_t i = 0; i < kNextStepCount; ++i) CHECK(listed[i].get<std::string>() == Name(static_cast<NextStep>(i)));
}

}  // namespace
}  // namespace nightjar
