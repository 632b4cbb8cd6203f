// The reruns that an unconfirmed finding buys.

#include "bot/story.h"

namespace nightjar {
namespace {

struct Doubt : Story {
  Doubt() { repo.bisect = {"bench.yml"}; }

  std::vector<std::string> Dispatched() const {
    std::vector<std::string> commits;
    for (const Hosted::Dispatch& dispatch : hosted.dispatches) commits.push_back(dispatch.inputs.at("commit"));
    return commits;
  }
};

TEST_CASE_FIXTURE(Doubt, "a finding that waits gets no comment until its reruns have settled it") {
  repo.rules = ReadRules("generic");
  std::string pre;
  for (int night = 0; night < 12; ++night) {
    Push();
    pre = Night({{"rps", 1000}, {"rps", night == 10 ? 300.0 : 1000, kReads}});
  }
  hosted.dispatches.clear();
  const int pr = Merge();
  const std::string post = Night({{"rps", 700}, {"rps", 1000, kReads}});
  CHECK(Comment(pr).empty());
  REQUIRE(Dispatched() == std::vector{pre, post});
  Night({{"rps", 1000}}, {.commit = pre});
  CHECK(Comment(pr).empty());
  SUBCASE("it shows again") {
    Night({{"rps", 701}}, {.commit = post});
    CHECK_HOLDS(Comment(pr), "Performance regression, from this PR");
  }
  SUBCASE("it does not") {
    Night({{"rps", 999}}, {.commit = post});
    CHECK_HOLDS(Comment(pr), kClean);
  }
}

TEST_CASE_FIXTURE(Doubt, "an unconfirmed finding buys one rerun of pre and post, for its scenarios alone") {
  const std::string pre = Night({{"rps", 1000}, {"rps", 1000, kReads}});
  const int pr = Merge();
  const std::string post = Night({{"rps", 800}, {"rps", 1000, kReads}});
  REQUIRE(Dispatched() == std::vector{pre, post});
  CHECK(hosted.dispatches[0].inputs ==
        std::map<std::string, std::string>{{"commit", pre}, {"scenarios", std::string(kMix)}, {"branch", "master"}});
  Restart();
  Night({{"rps", 1000}}, {.commit = pre});
  SUBCASE("the rerun takes it back") {
    Night({{"rps", 1110}}, {.commit = post});
    CHECK_HOLDS(Comment(pr), kClean);
  }
  SUBCASE("the rerun leaves it in doubt") {
    Night({{"rps", 800}}, {.commit = post});
    CHECK_HOLDS(Comment(pr), kRegression);
  }
  Wait(kSecondsPerDay + kHour);
  Restart();
  CHECK(Dispatched().size() == 2);
}

TEST_CASE_FIXTURE(Doubt, "a finding with no PR in its window is rerun too, and so is the window after it") {
  const std::string first = Night(1000);
  Push();
  const std::string second = Night(900);
  Push();
  const std::string third = Night(800);
  CHECK(Dispatched() == std::vector{first, second, second, third});
}

TEST_CASE_FIXTURE(Doubt, "a rerun waits for the last shard") {
  config.settle_seconds = kHour;
  Night({{"rps", 1000}, {"rps", 1000, kReads}});
  Merge();
  Night({{"rps", 900}});
  CHECK(Dispatched().empty());
  Night({{"rps", 500, kReads}});
  REQUIRE(Dispatched().size() == 2);
  CHECK(hosted.dispatches[1].inputs.at("scenarios") == "read-no-fault\nprod-mix-no-fault");
}

TEST_CASE_FIXTURE(Doubt, "nothing is rerun for history, or on half a budget") {
  SUBCASE("before comment_since") { repo.comment_since = now + kSecondsPerDay; }
  SUBCASE("one run a day") { repo.bisect->runs_per_day = 1; }
  SUBCASE("the workflow was configured days later") { repo.bisect.reset(); }
  const int pr = Judged();
  if (!repo.bisect) {
    Wait(3 * kSecondsPerDay);
    repo.bisect = {"bench.yml"};
  }
  Restart();
  CHECK(VerdictOf(pr) == Verdict::kRegression);
  CHECK(Dispatched().empty());
  CHECK(Watched().Health().waiting == 0);
}

TEST_CASE_FIXTURE(Doubt, "a rerun that waits for the budget is sent only if it is still needed") {
  repo.bisect->runs_per_day = 3;
  Judged(900);
  const int pr = Merge();
  Night(600);
  CHECK(Dispatched().size() == 2);
  size_t expected = 2;
  SUBCASE("it is") { expected = 4; }
  SUBCASE("acknowledged") { Say(pr, "ack the price of checksums"); }
  SUBCASE("confirmed") {
    Push();
    Night(600);
  }
  Wait(kSecondsPerDay);
  CHECK(Dispatched().size() == expected);
}

TEST_CASE_FIXTURE(Doubt, "both ends are sent once, whichever call fails, and across a restart") {
  repo.bisect->runs_per_day = 2;
  SUBCASE("the first is refused") { hosted.Fail("dispatch", Fault::kRefused, kUntilMended); }
  SUBCASE("the second cannot be sent") {
    hosted.Fail("dispatch", Fault::kReplyLost);
    hosted.Fail("dispatch", Fault::kUnreachable, kUntilMended);
  }
  const std::string pre = Tip();
  const int pr = Judged();
  CHECK(Dispatched().size() < 2);
  Restart();
  Mend();
  CHECK(Dispatched() == std::vector{pre, CommitOf(pr)});
}

TEST_CASE_FIXTURE(Doubt, "reruns leave a share of the budget to searches") {
  Judged(900);
  for (const double rps : {800, 700}) {
    Merge();
    Night(rps);
  }
  CHECK(Dispatched().size() == 4);
  const int first = Merge();
  Merge();
  Night(400);
  REQUIRE(Dispatched().size() == 5);
  CHECK(Dispatched().back() == CommitOf(first));
}

TEST_CASE_FIXTURE(Doubt, "a search that waits for the budget goes before a rerun") {
  repo.bisect->runs_per_day = 2;
  Judged(900);
  const int first = Merge();
  Merge();
  Night(500);
  Merge();
  Night(450);
  CHECK(Dispatched().size() == 2);
  Wait(kSecondsPerDay);
  REQUIRE(Dispatched().size() == 3);
  CHECK(Dispatched().back() == CommitOf(first));
}

}  // namespace
}  // namespace nightjar
