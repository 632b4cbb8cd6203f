// Rules that live in the repository.

#include "bot/story.h"

namespace nightjar {
namespace {

const std::string kStrictRules = "extends = 'keeper'\nmetrics.rps = {clean = 1, watch = 2}\n";

// A fall of 3 % is clean under the configured rules, and a regression under the strict ones.
struct OwnRules : Story {
  OwnRules() { repo.rules_path = "perf/rules.toml"; }

  void MergeFile(const std::string& name, const std::string& text, const std::string& mode = "100644") {
    Write(name, text, mode);
    Merge();
    Reconcile();
  }
  std::string Error() { return Watched().Health().errors["rules"]; }
};

TEST_CASE_FIXTURE(OwnRules, "a merged PR changes the answers, but rewrites and announces nothing") {
  repo.label = repo.check = true;
  const int pr = Judged(970);
  CHECK_HOLDS(Error(), "perf/rules.toml: there is no such file");
  CHECK_HOLDS(Error(), "the configured rules stay in force");
  const auto earlier = Watched().facts.Latest();
  const int writes = hosted.writes;

  MergeFile(repo.rules_path, kStrictRules);
  CHECK(VerdictOf(pr) == Verdict::kRegression);
  CHECK(Error().empty());
  CHECK(Assessor(earlier->Branch("")).Assess(PrNumber(pr), Detail::kFull).verdict == Verdict::kClean);
  Restart();
  CHECK(hosted.writes == writes);

  Say(pr, "recheck");
  CHECK_HOLDS(Comment(pr), kRegression);
  CHECK(hosted.labels.at(PrNumber(pr)) == "perf: regression");
}

TEST_CASE_FIXTURE(OwnRules, "new rules judge new nightlies, and keep acknowledgements and retractions") {
  const int accepted = Judged(700);
  Say(accepted, "ack the price of checksums");
  Retract(Night({{"rps", 5}}, {.id = "broken"}), "broken");
  MergeFile(repo.rules_path, kStrictRules);
  const int pr = Merge();
  Night(680);
  CHECK_HOLDS(Comment(pr), kRegression);
  Say(accepted, "recheck");
  CHECK_HOLDS(Comment(accepted), "the price of checksums");
}

TEST_CASE_FIXTURE(OwnRules, "a file may extend another of the repository, and follows its changes") {
  const int pr = Judged(970);
  Write("base.toml", "extends = 'keeper'");
  MergeFile(repo.rules_path, "extends = '../base.toml'");
  CHECK(Error().empty());
  CHECK(VerdictOf(pr) == Verdict::kClean);
  MergeFile("base.toml", kStrictRules);
  CHECK(VerdictOf(pr) == Verdict::kRegression);
  MergeFile("base.toml", "broken");
  Restart();
  CHECK_HOLDS(Error(), "base.toml:1: ");
  CHECK(VerdictOf(pr) == Verdict::kRegression);
}

TEST_CASE_FIXTURE(OwnRules, "a bad file keeps the last good rules, also across a restart, and shows why") {
  struct Case {
    std::string text, words, mode = "100644";
  };
  const Case cases[] = {
      {"extends = 'keeper'\njudg = 'bands'", "perf/rules.toml:2: judg: unknown key"},
      {"\n\n[metrics", "perf/rules.toml:3: "},
      {std::string(300'000, '#'), "perf/rules.toml: it has 300000 bytes"},
      {"extends = 'absent.toml'", "perf/rules.toml:1: extends: perf/absent.toml: there is no such file"},
      {"extends = '../../outside.toml'", "is outside the repository"},
      {"extends = '/outside.toml'", "is outside the repository"},
      {"extends = 'rules.toml'", "in a circle"},
      {"../base.toml", "must be a plain file", "120000"}};
  const int pr = Judged(970);
  MergeFile(repo.rules_path, kStrictRules);
  for (const Case& one : cases) {
    MergeFile(repo.rules_path, one.text, one.mode);
    CHECK_HOLDS(Error(), one.words);
    CHECK(VerdictOf(pr) == Verdict::kRegression);
  }
  Stop();
  CHECK(Watched().facts.Current()->rules().name == "rules.toml");
  Reconcile();
  CHECK_HOLDS(Error(), "the last good rules stay in force");
  CHECK(VerdictOf(pr) == Verdict::kRegression);

  repo.rules_path.clear();
  Restart();
  CHECK(VerdictOf(pr) == Verdict::kClean);
}

TEST_CASE_FIXTURE(OwnRules, "only the first tracked branch gives the rules, and it gives them to all") {
  repo.branches = {"master", "release"};
  Reset(Tip(), "release");
  Reset(Tip(), "topic");
  Night({{"rps", 1000}}, {.branch = "release"});
  Write(repo.rules_path, kStrictRules);
  Push("Tighten the bands", "topic");
  const int pr = Merge("release");
  Night({{"rps", 970}}, {.branch = "release"});
  CHECK(VerdictOf(pr) == Verdict::kClean);
  Merge();
  Reconcile();
  CHECK(VerdictOf(pr) == Verdict::kRegression);
}

}  // namespace
}  // namespace nightjar
