// Commands, retraction and bisection, as they show on the forge.

#include <doctest/doctest.h>

#include "bot/story.h"

namespace nightjar {
namespace {

TEST_CASE_FIXTURE(Story, "a stranger's command gets no answer") {
  Say(Judged(), "ack fine by me", "stranger");
  CHECK(Audited().empty());
  CHECK(hosted.writes == 1);
}

TEST_CASE_FIXTURE(Story, "a command that cannot be carried out is answered once") {
  const int failed = Judged(1000);
  Night({{kCommitsFailed, 1}});
  constexpr int kUnmerged = 50;
  for (const auto& [pr, line, words] : {std::tuple{failed, "ack flaky", "failure"},
                                        {failed, "ack", "say why"},
                                        {failed, "dance", "the commands are"},
                                        {kUnmerged, "recheck", "no PR"}}) {
    Say(pr, line);
    CHECK_HOLDS(hosted.Bodies(pr).back(), words);
  }
  Restart();
  CHECK(hosted.Bodies(failed, "<!-- nightjar:reply").size() == 3);
  CHECK(Audited().empty());
}

TEST_CASE_FIXTURE(Story, "a command that is retried keeps its turn") {
  const int pr = Judged();
  hosted.Fail("permission", Fault::kBadGateway, kUntilMended);
  Say(pr, "ack intended");
  Say(pr, "reopen it was not");
  Mend();
  CHECK(Audited() == "reopen by maintainer: it was not\nacknowledge by maintainer: intended");
}

TEST_CASE_FIXTURE(Story, "recheck restores a comment that was changed or deleted") {
  const int pr = Judged();
  const std::string body = Comment(pr);
  hosted.comments.front().body = "Overwritten.";
  Say(pr, "recheck");
  CHECK(Comment(pr) == body);
  hosted.comments.clear();
  Say(pr, "recheck");
  CHECK(Comment(pr) == body);
}

// One of many co-merged PRs is slow, and a workflow measures what it is asked to.
struct Hunt : Story {
  Hunt() { repo.bisect = {"bench.yml"}; }

  void Land(int suspects) {
    Night(1000);
    for (int i = 0; i < suspects; ++i) Merge();
    Night(700);
  }

  // False if no run is waiting.
  bool Answer(int culprit) {
    if (answered == hosted.dispatches.size()) return false;
    const Hosted::Dispatch dispatch = hosted.dispatches.at(answered++);
    CHECK(fmt::format("{} {} {}", dispatch.workflow, dispatch.ref, dispatch.inputs.at("scenarios")) ==
          "bench.yml master prod-mix-no-fault");
    int measured = 1;
    while (CommitOf(measured) != dispatch.inputs.at("commit")) ++measured;
    Night({{"rps", measured >= culprit ? 700.0 : 1000}}, {.commit = CommitOf(measured)});
    return true;
  }

  size_t answered = 0;
};

TEST_CASE_FIXTURE(Hunt, "bisection finds one culprit among 32, and clears the others") {
  Land(32);
  while (Answer(22)) REQUIRE(answered <= 6);
  for (int pr = 1; pr <= 32; ++pr) {
    CHECK_HOLDS(Comment(pr), pr == 22 ? "regression, from this PR" : kClean);
    // The last four suspects were few enough to alarm.
    CHECK(FollowUps(pr) == (pr >= 21 && pr <= 24 ? 1 : 0));
  }
}

TEST_CASE_FIXTURE(Hunt, "a probe between the levels is dispatched again, once, and the search goes on") {
  for (int night = 0; night < 12; ++night) {
    Push();
    Upload({{"rps", night % 2 == 0 ? 1010.0 : 990}});
  }
  Push();
  Land(32);
  const std::string doubtful = hosted.dispatches.at(answered++).inputs.at("commit");
  Night({{"rps", 860}}, {.commit = doubtful});
  Restart();
  REQUIRE(hosted.dispatches.size() == 2);
  CHECK(hosted.dispatches.back().inputs.at("commit") == doubtful);
  for (int day = 0; day < 2; ++day) {
    while (Answer(22)) REQUIRE(answered <= 8);
    Wait(kSecondsPerDay);
  }
  for (int pr = 1; pr <= 32; ++pr) CHECK_HOLDS(Comment(pr), pr == 22 ? "regression, from this PR" : kClean);
}

TEST_CASE_FIXTURE(Hunt, "bisection keeps to its budget, and goes on the next day") {
  repo.bisect->runs_per_day = 1;
  Land(8);
  Answer(6);
  Restart();
  Wait(kSecondsPerDay - kHour);
  CHECK(hosted.dispatches.size() == 1);
  Wait(kHour);
  CHECK(hosted.dispatches.size() == 2);
}

TEST_CASE_FIXTURE(Hunt, "an acknowledgement shows on every sharer, and stops the bisection until it is withdrawn") {
  repo.bisect->runs_per_day = 3;  // Too few for a rerun beside the search.
  Land(8);
  Say(7, "ack the price of checksums");
  for (int pr = 1; pr <= 8; ++pr) CHECK_HOLDS(Comment(pr), "the price of checksums");
  Answer(6);
  Wait(kSecondsPerDay);
  CHECK(hosted.dispatches.size() == 1);
  Say(7, "reopen");
  CHECK(hosted.dispatches.size() == 2);
}

TEST_CASE_FIXTURE(Hunt, "a dispatch is repeated after a refusal, but not after a lost reply") {
  repo.bisect->runs_per_day = 2;  // Too few for a rerun beside the search.
  hosted.Fail("dispatch", Fault::kRefused);
  hosted.Fail("dispatch", Fault::kReplyLost);
  Land(4);
  Mend();
  CHECK(hosted.calls.at("dispatch") == 2);
  CHECK(hosted.dispatches.size() == 1);
}

}  // namespace
}  // namespace nightjar
