#include <doctest/doctest.h>

#include "store/engine.h"

namespace nightjar {
namespace {

TriageDecision SaidOfPull(TriageDecision::Kind kind, int pr) {
  return {.kind = kind, .subject = fmt::format("PR {}", pr), .pr = PrNumber(pr)};
}

TEST_CASE_FIXTURE(Stored, "a decision comes back with every field, and with who made it") {
  TriageDecision decision{.kind = TriageDecision::Kind::kMute,
                          .subject = "read's \"big\" case; rps",
                          .pr = PrNumber(4),
                          .pre_commit = "abcdef0",
                          .post_commit = "1234567",
                          .changes = {{SeriesKey("read", "", "rps"), 21.5}, {SeriesKey("write", "rocks", "rps")}},
                          .since = 5,
                          .until = 5'000'000'000};
  REQUIRE(store.Triage(repo, Deciding({decision}), {"dev", "flaky", 7}));
  const TriageDecision stored = All().decisions.at(0);
  decision.who = "dev";
  decision.why = "flaky";
  decision.at = 7;
  decision.order = stored.order;
  CHECK(stored == decision);
  CHECK(store.AuditLog(repo).at(0).subject == "read's \"big\" case; rps until 2128-06-11T08:53:20Z");
}

TEST_CASE_FIXTURE(Stored, "a decision made again replaces itself, and comes after those of the same second") {
  using Kind = TriageDecision::Kind;
  for (const Kind kind : {Kind::kNotMine, Kind::kBlame, Kind::kNotMine}) {
    store.Triage(repo, Deciding({SaidOfPull(kind, 4)}), {"dev", "why", 7});
  }
  const std::vector<TriageDecision> decisions = All().decisions;
  REQUIRE(decisions.size() == 2);
  CHECK(decisions[0].kind == Kind::kBlame);
  CHECK(decisions[0].order < decisions[1].order);
}

TEST_CASE_FIXTURE(Stored, "a reader hears of a withdrawal, and one that finds nothing is not audited") {
  const TriageDecision decision = SaidOfPull(TriageDecision::Kind::kBlame, 4);
  store.Triage(repo, Deciding({decision}), {"dev", "why", 7});
  const FactsCursor before = All().cursor;
  CHECK(store.Triage(repo, Withdrawing({decision}), {"dev", "it was not", 8}));
  CHECK_FALSE(store.Triage(repo, Withdrawing({decision}), {"dev", "again", 9}));
  CHECK(store.FactsSince(repo, before).value().withdrawn_decisions.at(0).subject == "PR 4");
  CHECK(All().decisions.empty());
  REQUIRE(store.AuditLog(repo).size() == 2);
  CHECK(store.AuditLog(repo).front().action == "undo-blame");
}

TEST_CASE_FIXTURE(Stored, "a command changes things once, and keeps its first reply") {
  using Kind = TriageDecision::Kind;
  constexpr int64_t kComment = 5'000'000'000;
  store.AddCommand(repo, {kComment, PrNumber(30), "dev", "not-mine docs only", true});
  CHECK(store.OpenCommands(repo).at(0).on_issue);
  CHECK_FALSE(store.ProgressOf(repo, kComment).receipt);

  const TriageChange change = Deciding({SaidOfPull(Kind::kNotMine, 4), SaidOfPull(Kind::kNotMine, 5)});
  store.Triage(repo, change, {"dev", "docs only", 7}, CommandReceipt{kComment, "Done.", {"abc", "pr-4"}, "read *"});
  store.Triage(repo, change, {"dev", "docs only", 8}, CommandReceipt{kComment, "Done again."});
  REQUIRE(store.AuditLog(repo).size() == 1);
  CHECK(store.AuditLog(repo).front().subject == "PR 4, PR 5");
  const CommandReceipt receipt = store.ProgressOf(repo, kComment).receipt.value();
  CHECK(receipt.deed == "Done.");
  CHECK(receipt.regressions == std::vector<std::string>{"abc", "pr-4"});
  CHECK(receipt.series == "read *");

  CHECK(store.RepliesSince(repo, "dev", 0) == 0);
  CHECK(store.SettleReply(repo, kComment, "First.", 10) == "First.");
  CHECK(store.SettleReply(repo, kComment, "Second.", 20) == "First.");
  CHECK(store.ProgressOf(repo, kComment).reply == "First.");
  CHECK(store.RepliesSince(repo, "dev", 9) == 1);
  CHECK(store.RepliesSince(repo, "dev", 10) == 0);
  CHECK(store.RepliesSince(repo, "another", 0) == 0);
}

}  // namespace
}  // namespace nightjar
