// Chat commands: who may give them, what they do to the gate, and what they reply.

#include <doctest/doctest.h>

#include <utility>

#include "bot/publish/chat_commands.h"
#include "bot/story.h"

namespace nightjar {
namespace {

constexpr std::string_view kReplyMarker = "<!-- nightjar:reply";

// PRs 1 to 3 share a regression. "author-N" opened PR N.
struct Chat : Story {
  explicit Chat(const Measurements& earlier = {}) {
    for (int pr = 1; pr <= 3; ++pr) hosted.authors[PrNumber(pr)] = fmt::format("Author-{}", pr);
    repo.regression_issues = true;
    Measurements first = Values(1000);
    first.insert(first.end(), earlier.begin(), earlier.end());
    Night(first);
    for (int pr = 1; pr <= 3; ++pr) Merge();
    Night(Values(700));
  }

  static Measurements Values(double rps, double failed = 0) {
    return {{"rps", rps}, {"read_p99_ms", 10}, {kCommitsFailed, failed}};
  }

  // The reply, or nothing.
  std::string Tell(int thread, const std::string& line, const std::string& who = "maintainer") {
    const int64_t id = ++hosted.last_id;
    store.AddCommand(Watched().id, {id, PrNumber(thread), who, line, thread >= kSummaryIssue});
    Reconcile();
    const std::vector<std::string> replies = hosted.Bodies(thread, fmt::format("{} {} ", kReplyMarker, id));
    REQUIRE(replies.size() <= 1);
    return replies.empty() ? "" : replies.front();
  }

  Assessor Now() { return Assessor(Watched().facts.Latest()->Branch("")); }
  std::string GateNow() {
    Assessor assessor = Now();
    return std::string(
        Name(JudgeRange(assessor, {.place = Place(0)}, {.place = assessor.snapshot().line().Tip()}, false).gate));
  }
  std::vector<PrNumber> Alarmed() {
    std::vector<PrNumber> numbers = Prs(1, 2, 3);
    std::erase_if(numbers, [&](PrNumber pr) { return !Now().Assess(pr, Detail::kSummary).alarm; });
    return numbers;
  }
  std::string Named(int pr) { return Links{"https://github.com/acme/keeper"}.Pull(PrNumber(pr)); }

  static constexpr int kIssue = Hosted::kFirstIssue;
};

TEST_CASE_FIXTURE(Chat, "authors clear their own PRs, and the gate stays shut even when nobody is left") {
  CHECK_HOLDS(Tell(1, "not-mine only tests", "author-1"), "still blocks a release, with ");
  CHECK_HOLDS(Tell(2, "not-mine #3 changed the codec", "author-2"), "with " + Named(3) + " as its only suspect");
  CHECK(Alarmed() == Prs(3));
  CHECK_LACKS(Comment(1), "🔴");
  CHECK_HOLDS(Tell(3, "not-mine nor mine", "author-3"), "still blocks a release. No suspect is left");
  CHECK(GateNow() == "block");
  CHECK_HOLDS(Tell(1, "undo not-mine", "author-1"), "with " + Named(1) + " as its only suspect");
  CHECK_HOLDS(Comment(1), "🔴");
  CHECK(Audited() ==
        "undo-not-mine by author-1: \nnot-mine by author-3: nor mine\nnot-mine by author-2: #3 changed the codec\n"
        "not-mine by author-1: only tests");
}

TEST_CASE_FIXTURE(Chat, "an author is told who may do the rest, and has no say on another's PR") {
  for (const char* line : {"ack not mine", "noise flaky", "blame #2 theirs", "mute * flaky", "retire * gone", "recheck",
                           "reopen", "undo ack"}) {
    CHECK_HOLDS(Tell(1, line, "author-1"), "only someone with write access");
  }
  CHECK_HOLDS(Tell(1, "", "author-1"), "As a PR's author");
  CHECK(Tell(2, "not-mine surely", "author-1").empty());
  CHECK(Tell(1, "help", "stranger").empty());
  constexpr int kUnmerged = 50;
  CHECK(Tell(kUnmerged, "help", "contributor").empty());
  CHECK(Audited().empty());
}

TEST_CASE_FIXTURE(Chat, "an author cannot overrule a blame, but a writer's later word does") {
  Tell(2, "not-mine only tests", "author-2");
  CHECK_HOLDS(Tell(1, "blame #2 it adds a lock"), "with " + Named(2) + " as its only suspect");
  CHECK_HOLDS(Tell(2, "not-mine I insist", "author-2"), "has named " + Named(2) + " as the cause");
  CHECK(Alarmed() == Prs(2));
  Tell(2, "not-mine I was wrong");
  CHECK(Alarmed() == Prs(1, 3));
  CHECK_HOLDS(Tell(2, "not-mine thanks", "author-2"), "already");
  CHECK_HOLDS(Tell(2, "undo not-mine", "author-2"), "takes write access");
  Tell(2, "undo not-mine");
  CHECK(Alarmed() == Prs(2));
  CHECK_HOLDS(Tell(3, "undo blame"), "Withdrew the blame of " + Named(2));
  CHECK(Alarmed() == Prs(1, 2, 3));
}

TEST_CASE_FIXTURE(Chat, "an author gets only so many replies a day, also across a restart") {
  for (int i = 0; i < ChatCommands::kDailyRepliesToAuthor; ++i) CHECK_FALSE(Tell(1, "help", "author-1").empty());
  Restart();
  CHECK(Tell(1, "not-mine only tests", "author-1").empty());
  CHECK(Audited().empty());
  CHECK_FALSE(Tell(2, "help", "author-2").empty());
  Wait(kSecondsPerDay);
  CHECK_HOLDS(Tell(1, "not-mine only tests", "author-1"), "Marked");
}

TEST_CASE_FIXTURE(Chat, "ack and noise open the gate, on a PR or the issue, until they are undone on either") {
  for (const auto& [verb, state] :
       {std::pair<std::string, std::string>{"ack", "acknowledged"}, {"noise", "dismissed"}}) {
    for (const auto& [said_on, undone_on] : {std::pair{1, 1}, {1, 2}, {1, kIssue}, {kIssue, kIssue}, {kIssue, 3}}) {
      CHECK_HOLDS(Tell(said_on, verb + " a good reason"), "is " + state + ", so it does not block a release");
      CHECK(GateNow() == "ship");
      CHECK(Alarmed().empty());
      CHECK_HOLDS(Tell(undone_on, "undo " + verb), ") blocks a release");
      CHECK(GateNow() == "block");
    }
    CHECK_HOLDS(Tell(1, "undo " + verb), "Nightjar did nothing");
  }
  CHECK(store.AuditLog(Watched().id).size() == 20);
}

TEST_CASE_FIXTURE(Chat, "what cannot be done is refused with its cause, and leaves no trace") {
  const int clean = Merge();
  Night(Values(700));
  for (const auto& [thread, line, words] :
       {std::tuple{1, "ack not mine", "`/nightjar not-mine REASON`"},
        {kIssue, "ack this isn't my change", "`/nightjar not-mine REASON`"},
        {1, "not-mine", "say why, as in `/nightjar not-mine it only"},
        {1, "noise", "say why"},
        {1, "mute prod-mix-no-fault rps", "say why"},
        {1, "blame the codec", "name the PR"},
        {1, "blame #4 the codec", "did not land in the window"},
        {kIssue, "not-mine #4 later", "did not land in the window"},
        {kIssue, "not-mine surely", "none of your PRs"},
        {clean, "not-mine surely", "PR 4 is in no regression"},
        {clean, "noise surely", "in no regression"},
        {1, "mute", "name the series"},
        {1, "mute prod-mix-no-fault rsp flaky", "you may mean `prod-mix-no-fault rps`"},
        {1, "mute @everyone flaky", "no series matches `@everyone`"},
        {1, "mute prod-mix-no-fault KeeperCommitsFailed flaky", "counter cannot be muted"},
        {1, "mute * until 2020-01-01 flaky", "must end in the future"},
        {1, "mute * until Friday flaky", "takes a date"},
        {1, "undo mute *", "nothing to undo"},
        {1, "undo not-mine", "no not-mine to withdraw"},
        {1, "undo", "say what to undo"},
        {1, "undo recheck", "say what to undo"}}) {
    CHECK_HOLDS(Tell(thread, line), words);
  }
  CHECK(Audited().empty());
  CHECK(GateNow() == "block");
}

TEST_CASE_FIXTURE(Chat, "on the issue, not-mine means the speaker's own PRs, or the one that it names") {
  hosted.authors[PrNumber(2)] = "Author-1";
  CHECK_HOLDS(Tell(kIssue, "not-mine #3 surely", "author-1"), "only someone with write access");
  CHECK_HOLDS(Tell(kIssue, "not-mine both are docs", "author-1"), "with " + Named(3) + " as its only suspect");
  CHECK(store.AuditLog(Watched().id).at(0).subject == "PR 1, PR 2");
  CHECK_LACKS(Comment(2), "🔴");
  Tell(kIssue, "undo not-mine #2", "author-1");
  Tell(kIssue, "not-mine #3 measured it");
  CHECK(Alarmed() == Prs(2));
  for (int i = 0; i < 3; ++i) CHECK(Tell(kIssue, "not-mine surely", "stranger").empty());
  CHECK(hosted.calls.at("author") == 3);
}

TEST_CASE_FIXTURE(Chat, "a decision shows on the issue, and a recheck there restores it") {
  Tell(1, "noise a slow runner");
  CHECK_FALSE(hosted.issues.at(kIssue).open);
  Tell(kIssue, "undo noise");
  CHECK(hosted.issues.at(kIssue).open);
  const std::string body = std::exchange(hosted.issues.at(kIssue).body, "Overwritten.");
  CHECK_HOLDS(Tell(kIssue, "recheck"), "changes nothing for the gate");
  CHECK(hosted.issues.at(kIssue).body == body);
  CHECK(hosted.issues.size() == 1);
}

TEST_CASE_FIXTURE(Chat, "on an issue that Nightjar does not follow, a writer gets help and others nothing") {
  CHECK_HOLDS(Tell(kSummaryIssue, "ack fine"), "does not follow this issue");
  CHECK(Tell(kSummaryIssue, "help", "author-1").empty());
  CHECK(Audited().empty());
}

TEST_CASE_FIXTURE(Chat, "nobody's word hides a failure counter, and the reply says that it still blocks") {
  Night(Values(700, 2));
  for (const char* line : {"ack flaky", "not-mine surely", "blame #2 surely"}) {
    CHECK_HOLDS(Tell(kIssue + 1, line), "hides a failure counter");
  }
  CHECK_HOLDS(Tell(1, "ack flaky"), "failure counter");
  CHECK(Audited().empty());
  // These speak of the regression beside the failure.
  CHECK_HOLDS(Tell(1, "not-mine surely"), "failure counter still blocks");
  CHECK_HOLDS(Tell(1, "blame #2 surely"), "failure counter still blocks");
  CHECK(Alarmed() == Prs(1, 2, 3));
  CHECK_HOLDS(Tell(1, "noise a slow runner"), "failure counter still blocks");
  CHECK_HOLDS(Tell(1, "mute * flaky"), "failure counter still blocks");
  CHECK(GateNow() == "block");
}

TEST_CASE_FIXTURE(Chat, "a PR's other regression still blocks when one is dismissed") {
  Night({{"rps", 1000, kReads}}, {.commit = Git("rev-list --max-parents=0 master")});
  Merge();
  Night({{"rps", 700}, {"rps", 600, kReads}});
  const std::string id = Now().AllRegressions().at(0)->id;
  CHECK_HOLDS(Tell(1, "noise " + id + " a slow runner"), "This PR is also in the regression of");
  CHECK(GateNow() == "block");
  CHECK_LACKS(Tell(1, "noise that too"), "still blocks");
}

// The same three PRs, and PR 4, also share a regression under faults, which has the next issue.
struct TwoIssues : Chat {
  TwoIssues() : Chat({{"rps", 1000, "read-fault"}}) {
    Merge();
    Night({{"rps", 500, "read-fault"}});
  }

  // Newest first.
  std::vector<std::vector<PrNumber>> Suspects() {
    Assessor assessor = Now();
    const Regressions all = assessor.AllRegressions();
    return {all.at(0)->suspects, all.at(1)->suspects};
  }
};

TEST_CASE_FIXTURE(TwoIssues, "what is said on one issue leaves the other regression as it is") {
  CHECK_HOLDS(Tell(kIssue, "not-mine only tests", "author-1"), "`/nightjar undo not-mine #1`");
  CHECK(Suspects() == std::vector{Prs(1, 2, 3, 4), Prs(2, 3)});
  Tell(kIssue + 1, "not-mine only tests", "author-1");
  Tell(kIssue, "blame #2 it adds a lock");
  CHECK(Suspects() == std::vector{Prs(2, 3, 4), Prs(2)});
}

TEST_CASE_FIXTURE(TwoIssues, "a PR's ack leaves out the regression that it is cleared of") {
  Tell(kIssue + 1, "blame #4 it retries too often");
  Tell(2, "ack the price of checksums");
  CHECK(Now().AllRegressions().at(1)->state == TriageState::kAcknowledged);
  CHECK(Now().Assess(PrNumber(4), Detail::kSummary).alarm);
  CHECK(GateNow() == "block");
}

TEST_CASE_FIXTURE(TwoIssues, "noise does not guess between two regressions, nor take not-mine for a reason") {
  CHECK_HOLDS(Tell(2, "noise bad disk"), Now().AllRegressions().at(1)->id);
  CHECK_HOLDS(Tell(kIssue, "noise not mine"), "did nothing");
  CHECK(Audited().empty());
}

TEST_CASE_FIXTURE(Chat, "a mute withdraws the open regression, leaves older history judged, and ends") {
  Tell(1, "ack intended");
  const int later = Merge();
  Night(Values(400));
  Push();
  Night(Values(400));
  const std::string reply = Tell(later, "mute `prod-mix-no-fault[default] rps` until 2026-05-06 flaky");
  CHECK_HOLDS(reply, "(1 series) until 2026-05-06.");
  CHECK_HOLDS(reply, "1 open regression is withdrawn, and no longer blocks");
  CHECK(VerdictOf(1) == Verdict::kRegression);
  CHECK(VerdictOf(later) == Verdict::kClean);
  CHECK(GateNow() == "ship");

  SUBCASE("it outlasts a restart, and a second mute does not bring the regression back") {
    Restart();
    CHECK_HOLDS(Tell(later, "mute prod-* all flaky"), "No regression of these series is open");
    CHECK(VerdictOf(later) == Verdict::kClean);
    Tell(later, "undo mute prod-mix-no-fault[default] rps");
    CHECK_HOLDS(Tell(later, "undo mute prod-mix-no-fault rps"), "undo it for `prod-*`");
  }
  SUBCASE("undone, in other words") {
    CHECK_HOLDS(Tell(later, "undo mute prod-mix-no-fault mended"), ") blocks a release");
    CHECK(GateNow() == "block");
  }
  SUBCASE("run out") {
    Wait(2 * kSecondsPerDay);
    const int last = Merge();
    Night(Values(200));
    CHECK(VerdictOf(last) == Verdict::kRegression);
    CHECK(VerdictOf(later) == Verdict::kClean);
  }
}

TEST_CASE_FIXTURE(Chat, "a retired series is not missed, but its regression still blocks") {
  const int pr = Merge();
  Night({{"read_p99_ms", 10}, {kCommitsFailed, 0}});
  REQUIRE(VerdictOf(pr) == Verdict::kIncomplete);
  CHECK_HOLDS(Tell(pr, "retire prod-mix-no-fault rps the benchmark was removed"), "still blocks a release");
  CHECK(VerdictOf(pr) == Verdict::kClean);
  CHECK_HOLDS(Tell(pr, "undo retire prod-mix-no-fault rps"), "still waits for evidence on this PR");
}

TEST_CASE_FIXTURE(Chat, "a command that is cut off at any step is stored once, and answered once in the same words") {
  const auto sql = [&](const std::string& statement) {
    store.database().Write([&](Connection& db) { db.Execute(statement); });
  };
  const auto refuse_to_store = [&](const std::string& column) {
    sql("CREATE TRIGGER cut BEFORE UPDATE OF " + column + " ON commands BEGIN SELECT RAISE(ABORT, 'cut'); END");
  };
  bool reply_settled = true;
  SUBCASE("before its change is stored") { refuse_to_store("deed"), reply_settled = false; }
  SUBCASE("before its reply is stored") { refuse_to_store("reply"), reply_settled = false; }
  SUBCASE("before its reply is posted") { hosted.Fail("create", Fault::kUnreachable, kUntilMended); }
  SUBCASE("before it knows that its reply is posted") {
    hosted.Fail("create", Fault::kReplyLost);
    refuse_to_store("done");
  }
  SUBCASE("before it is closed") { refuse_to_store("done"); }
  Tell(1, "not-mine only tests", "author-1");
  REQUIRE(store.OpenCommands(Watched().id).size() == 1);

  // Worked out afresh, the reply would differ by now.
  store.Triage(Watched().id, Deciding({{.kind = TriageDecision::Kind::kBlame, .subject = "PR 3", .pr = PrNumber(3)}}),
               {"ops", "measured", now});
  Stop();
  sql("DROP TRIGGER IF EXISTS cut");
  Mend();
  CHECK(store.OpenCommands(Watched().id).empty());
  CHECK(store.AuditLog(Watched().id).size() == 2);
  std::vector<std::string> replies = hosted.Bodies(1, kReplyMarker);
  REQUIRE(replies.size() == 1);
  CHECK_HOLDS(replies.front(), "Marked " + Named(1));
  CHECK_HOLDS(replies.front(), reply_settled ? "as its suspects" : "as its only suspect");
}

}  // namespace
}  // namespace nightjar
