#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "bot/publish/outbox.h"

namespace nightjar {

// Posts each nightly's summary, and says when nightlies stop: to the tracking issue and to Slack.
class NightlyPublisher {
 public:
  NightlyPublisher(WatchedRepo& repo, Outbox& outbox) : repo_(repo), outbox_(outbox) {}

  // Each returns when to call again, if there is something to wait for.
  std::optional<Instant> PublishSummary(const std::string& branch, const std::string& commit, Instant now);
  std::optional<Instant> PublishSilence(const std::string& branch, Instant now);
  // The places of the commits whose summaries stand for runs that have all been retracted.
  std::vector<int> Retracted(const Project& project) const;

 private:
  struct Draft {
    Time due_at = 0;
    WantedComment comment;
    std::string slack_name, slack_text;
  };

  // False for what came more than a day before the issue or Slack was configured, so that neither starts with a flood.
  bool IsNewsTo(const std::string& audience, const Nightly& nightly, Time now);
  std::optional<Draft> DraftSummary(TrackedBranch& branch, const std::string& commit, Time now);
  std::optional<Draft> DraftSilence(RepoFacts& facts, const std::string& branch_name, Time now) const;
  std::optional<Instant> Send(std::optional<Draft> draft, Instant now);

  WatchedRepo& repo_;
  Outbox& outbox_;
  std::chrono::steady_clock::time_point next_slack_;
};

}  // namespace nightjar
