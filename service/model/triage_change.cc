#include "model/triage_change.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace nightjar {
namespace {

constexpr std::array<std::string_view, 7> kDecisionKindNames = {
    "acknowledge", "acknowledge-row", "dismiss", "not-mine", "blame", "mute", "retire"};

std::string AuditSubjectOf(const std::vector<TriageDecision>& decisions) {
  using Kind = TriageDecision::Kind;
  std::string subject;
  for (const TriageDecision& decision : decisions) {
    if (!subject.empty()) subject += ", ";
    if (decision.kind == Kind::kAcknowledge || decision.kind == Kind::kDismiss) subject += "regression ";
    subject += decision.subject;
    if (decision.until) subject += " until " + FormatTime(*decision.until);
  }
  return subject;
}

}  // namespace

std::string_view Name(TriageDecision::Kind kind) { return kDecisionKindNames.at(static_cast<size_t>(kind)); }

std::optional<TriageDecision::Kind> ParseDecisionKind(std::string_view name) {
  const auto* found = std::ranges::find(kDecisionKindNames, name);
  if (found == kDecisionKindNames.end()) return std::nullopt;
  return static_cast<TriageDecision::Kind>(found - kDecisionKindNames.begin());
}

TriageChange Acknowledging(Acknowledgement acknowledgement) {
  TriageChange change{"acknowledge", fmt::format("PR {}", acknowledgement.pr)};
  change.acknowledged = std::move(acknowledgement);
  return change;
}

TriageChange Reopening(PrNumber pr) {
  return {.action = "reopen", .subject = fmt::format("PR {}", pr), .reopened = {pr}};
}

TriageChange Deciding(std::vector<TriageDecision> decisions) {
  TriageChange change{std::string(Name(decisions.at(0).kind)), AuditSubjectOf(decisions)};
  change.decided = std::move(decisions);
  return change;
}

TriageChange Withdrawing(std::vector<TriageDecision> decisions) {
  const TriageDecision::Kind kind = decisions.at(0).kind;
  TriageChange change{kind == TriageDecision::Kind::kAcknowledge ? "reopen" : fmt::format("undo-{}", Name(kind)),
                      AuditSubjectOf(decisions)};
  change.withdrawn = std::move(decisions);
  return change;
}

}  // namespace nightjar
