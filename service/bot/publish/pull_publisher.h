#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "analysis/assess/bisection.h"
#include "bot/publish/outbox.h"

namespace nightjar {

// Every label that a verdict can bring.
std::vector<std::string> VerdictLabels(const RepoConfig& config);

// Brings what the forge shows for a PR into line with its verdict: comment, follow-up, label, check and bisection.
class PullPublisher {
 public:
  PullPublisher(WatchedRepo& repo, ForgeRepo& forge, Outbox& outbox) : repo_(repo), forge_(forge), outbox_(outbox) {}

  // Returns when to call again, if the verdict has yet to settle. With `hold_edits`, the mirror may be behind, so an
  // existing comment changes only for the worse.
  std::optional<Instant> Publish(int pr, bool hold_edits, Instant now);

  // Has the comment written anew at the next Publish, by the rules in force. Unless `create`, only if there is one.
  void Refresh(int pr, bool create);
  // The PRs that have a comment, or for which one was asked.
  std::set<int> Commented() const;

 private:
  // All that is needed from the facts, so that their lock is not held while the forge is called.
  struct Draft {
    Verdict verdict = Verdict::kPending;
    Time settles_at = 0;
    bool announceable = false;
    std::optional<Time> nightly_received_at;  // Of the last nightly that it rests on.
    std::string body, alert, evidence_hash;
    CommitCheck check;
    std::string probe_commit, probe_scenarios, branch;
  };

  std::optional<Draft> MakeDraft(RepoFacts& facts, int pr, const std::optional<Post>& post, Time now) const;
  // Unless the verdict has `earned` a comment, it only corrects one that exists.
  std::optional<Instant> PublishComments(int pr, const Draft& draft, const std::optional<Post>& before, bool earned,
                                         Instant now);
  void PublishLabel(int pr, const Draft& draft, Instant now);
  void PublishCheck(int pr, const Draft& draft, Instant now);
  // Returns when to call again, if the budget is spent.
  std::optional<Instant> DispatchProbe(const Draft& draft, Instant now);

  WatchedRepo& repo_;
  ForgeRepo& forge_;
  Outbox& outbox_;
};

}  // namespace nightjar
