#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/triage_decision.h"

namespace nightjar {

// As the store, the audit log and the API spell it, such as "not-mine".
std::string_view Name(TriageDecision::Kind kind);
std::optional<TriageDecision::Kind> ParseDecisionKind(std::string_view name);

// What one command or request does to people's decisions. It is stored whole, with one entry in the audit log. Who did
// it, why and when are filled in then.
struct TriageChange {
  std::string action;  // These two are for the audit log.
  std::string subject;
  std::optional<Acknowledgement> acknowledged;
  std::vector<PrNumber> reopened;
  std::vector<TriageDecision> decided;
  std::vector<TriageDecision> withdrawn;  // Only their kinds and subjects count.
};

TriageChange Acknowledging(Acknowledgement acknowledgement);
TriageChange Reopening(PrNumber pr);
// Each takes at least one decision, all of one kind.
TriageChange Deciding(std::vector<TriageDecision> decisions);
TriageChange Withdrawing(std::vector<TriageDecision> decisions);

// What a chat command did. It is stored with the change, so that the reply can be written after a crash.
struct CommandReceipt {
  int64_t command = 0;
  std::string deed;                      // The reply's first sentence.
  std::vector<std::string> regressions;  // The ids of those whose state the reply reports.
  std::string series;                    // It also reports the open regressions of these, if it names any.
};

// How far a chat command has got. Each part is stored once, and a retry takes it as it is.
struct CommandProgress {
  std::optional<CommandReceipt> receipt;  // Empty for one that changed nothing.
  std::optional<std::string> reply;
};

}  // namespace nightjar
