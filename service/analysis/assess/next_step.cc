#include "analysis/assess/next_step.h"

#include <algorithm>
#include <array>

namespace nightjar {
namespace {

NextStep StepForIncomplete(const Adjacent& adjacent) {
  if (adjacent.missing > 0) return NextStep::kFindMissingSeries;
  if (adjacent.muted > 0) return NextStep::kReviewMutes;
  return adjacent.nothing_banded ? NextStep::kSetDirections : NextStep::kNoBaseline;
}

NextStep StepForFailure(const Assessment& assessment) {
  if (assessment.zero_again != nullptr) {
    return assessment.own_regression_open ? NextStep::kLookAtOwnRegression : NextStep::kZeroAgain;
  }
  if (assessment.blame == Blame::kOwnRun) return NextStep::kReadOwnRunLogs;
  if (assessment.blame == Blame::kSole) return NextStep::kReadNightlyLogs;
  if (assessment.blame == Blame::kJoint) return NextStep::kSearchNightlyLogs;
  // The failure is someone else's, which must not hide a regression that is this PR's.
  if (assessment.own_regression_open) return NextStep::kLookAtOwnRegression;
  return assessment.blame == Blame::kEarlierChange ? NextStep::kMendEarlierChange : NextStep::kLookAtLaterChanges;
}

NextStep StepForAlarm(const Assessment& assessment) {
  if (assessment.revert_awaited) return NextStep::kAwaitRevert;
  const Regression* leading = assessment.LeadingRegression();
  const bool alone = leading == nullptr || leading->named_by || !assessment.own_lead.empty() ||
                     leading->suspects.size() + leading->suspect_commits.size() == 1 ||
                     assessment.blame == Blame::kLikely;
  // Its revert has been measured, and did not help.
  return alone && !assessment.revert ? NextStep::kFixOrRevert : NextStep::kCheckYourChange;
}

NextStep StepForCalmRegression(const Assessment& assessment) {
  const Regression* leading = assessment.LeadingRegression();
  if (leading == nullptr) {
    if (assessment.revert) return NextStep::kRecovered;
    if (assessment.own_run_leads == OwnRunLeads::kNightliesClean) return NextStep::kCheckOwnRun;
    return assessment.cleared ? NextStep::kCleared : NextStep::kRecovered;
  }
  if (leading->state == TriageState::kRecovered) return NextStep::kRecovered;
  if (leading->state == TriageState::kDismissed) return NextStep::kDismissed;
  if (leading->state == TriageState::kAcknowledged) return NextStep::kAcknowledged;
  return assessment.cleared ? NextStep::kCleared : NextStep::kOneOfMany;
}

NextStep StepForWatch(const Assessment& assessment) {
  if (assessment.blame == Blame::kHarness) return NextStep::kHarnessChanged;
  if (assessment.blame == Blame::kRunner) return NextStep::kCheckRunner;
  if (assessment.blame == Blame::kRecovered) return NextStep::kRecovered;
  if (assessment.blame == Blame::kUnlikely) return NextStep::kProbablyNotYours;
  if (assessment.own_run_leads == OwnRunLeads::kNightliesClean) return NextStep::kCheckOwnRun;
  if (assessment.AwaitsEvidence()) return NextStep::kAwaitEvidence;
  const bool shared = assessment.blame == Blame::kJoint;
  if (shared && assessment.HasLikelyOthers()) return NextStep::kLookAtOthers;
  if (assessment.machine_slow) return NextStep::kWatchMachine;
  return shared ? NextStep::kNothingUrgent : NextStep::kConfirmExpected;
}

NextStep StepForOpen(const Assessment& assessment) {
  if (assessment.verdict == Verdict::kFailure) return StepForFailure(assessment);
  if (assessment.verdict == Verdict::kRegression) return NextStep::kFixBeforeMerge;
  if (assessment.verdict == Verdict::kPending) return NextStep::kAwaitBranchRun;
  if (assessment.verdict == Verdict::kClean) return NextStep::kNothing;
  const auto unconfirmed = [](const Row& row) { return row.confirmation == Confirmation::kUnconfirmed; };
  return std::ranges::all_of(assessment.own_lead, unconfirmed) ? NextStep::kRunAgain : NextStep::kConfirmExpected;
}

}  // namespace

NextStep ChooseNextStep(const Assessment& assessment) {
  if (assessment.acknowledgement != nullptr) return NextStep::kAcknowledged;
  if (!assessment.pull->Merged()) return StepForOpen(assessment);
  switch (assessment.verdict) {
    case Verdict::kClean:
      break;
    case Verdict::kPending:
      return NextStep::kAwaitNightly;
    case Verdict::kUnmapped:
      return NextStep::kCheckBranch;
    case Verdict::kIncomplete:
      return StepForIncomplete(*assessment.adjacent);
    case Verdict::kWatch:
      return StepForWatch(assessment);
    case Verdict::kRegression:
      return assessment.alarm ? StepForAlarm(assessment) : StepForCalmRegression(assessment);
    case Verdict::kFailure:
      return StepForFailure(assessment);
  }
  return NextStep::kNothing;
}

std::string_view Name(NextStep step) {
  static constexpr std::array kNames = {"nothing",
                                        "acknowledged",
                                        "await-nightly",
                                        "check-branch",
                                        "find-missing-series",
                                        "set-directions",
                                        "review-mutes",
                                        "no-baseline",
                                        "read-own-run-logs",
                                        "read-nightly-logs",
                                        "search-nightly-logs",
                                        "mend-earlier-change",
                                        "look-at-later-changes",
                                        "look-at-own-regression",
                                        "zero-again",
                                        "harness-changed",
                                        "check-runner",
                                        "await-evidence",
                                        "recovered",
                                        "check-own-run",
                                        "dismissed",
                                        "await-revert",
                                        "cleared",
                                        "one-of-many",
                                        "fix-or-revert",
                                        "confirm-expected",
                                        "check-your-change",
                                        "look-at-others",
                                        "watch-machine",
                                        "nothing-urgent",
                                        "probably-not-yours",
                                        "await-branch-run",
                                        "run-again",
                                        "fix-before-merge"};
  static_assert(kNames.size() == kNextStepCount);
  return kNames.at(static_cast<size_t>(step));
}

}  // namespace nightjar
