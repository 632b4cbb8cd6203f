#pragma once

// analysis/assess: what the measurements mean, and for whom. An Assessment is all that Nightjar concludes about one PR,
// and is decided here only: a comment, a check, a JSON object or the gate reads it and decides nothing again. It is a
// pure function of a snapshot. An Assessor (assessor.h) makes them, and alarm.h decides whether the author should act.

#include <algorithm>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "analysis/assess/others.h"
#include "analysis/compare/adjacent.h"
#include "analysis/compare/isolated.h"
#include "analysis/regress/failure_episodes.h"
#include "analysis/regress/regressed_steps.h"

namespace nightjar {

// Where the finding that leads a report points.
enum class Blame : uint8_t {
  kSole,           // Nothing else landed with this PR.
  kLikely,         // Others did, but its own run shows the same.
  kOwnRun,         // Its own run is the finding.
  kJoint,          // It is one of several.
  kUnlikely,       // Its own run is clean on what moved.
  kHarness,        // A known change to the benchmark explains every flagged row.
  kRunner,         // A new runner, or one that is as slow on the code before, may explain every flagged row.
  kRecovered,      // Every flagged row was back soon after.
  kEarlierChange,  // The counters failed before this PR.
  kLaterChange,    // A nightly with this PR had them at zero.
};

// Why a PR's own run leads, rather than the nightlies.
enum class OwnRunLeads : uint8_t {
  kNightliesClean,   // They are clean on the same series, so the run itself is in doubt.
  kNightliesSilent,  // They flag nothing.
  kSeriesUnjudged,   // They flag other series, and have not judged this one.
  kNightliesShowLess,
};

// What the PR's author should do.
enum class NextStep : uint8_t {
  kNothing,
  kAcknowledged,
  // Without a verdict.
  kAwaitNightly,
  kCheckBranch,
  kFindMissingSeries,
  kSetDirections,
  kReviewMutes,
  kNoBaseline,
  // For a failure.
  kReadOwnRunLogs,
  kReadNightlyLogs,
  kSearchNightlyLogs,
  kMendEarlierChange,
  kLookAtLaterChanges,
  kLookAtOwnRegression,
  kZeroAgain,
  // For a regression or a watch that is in doubt.
  kHarnessChanged,
  kCheckRunner,
  kAwaitEvidence,
  kRecovered,
  kCheckOwnRun,
  // For a regression that is no alarm for this PR.
  kDismissed,
  kAwaitRevert,  // It has been reverted, and no nightly has that yet.
  kCleared,
  kOneOfMany,  // It is a suspect, among too many to alarm.
  // For one that stands.
  kFixOrRevert,
  kConfirmExpected,
  kCheckYourChange,
  kLookAtOthers,
  kWatchMachine,
  kNothingUrgent,
  kProbablyNotYours,
  // For an open PR.
  kAwaitBranchRun,
  kRunAgain,
  kFixBeforeMerge,
};
inline constexpr size_t kNextStepCount = static_cast<size_t>(NextStep::kFixBeforeMerge) + 1;

// As in JSON, such as "own-run" and "fix-or-revert".
std::string_view Name(Blame blame);
std::string_view Name(NextStep step);

// It points into its snapshot. The conclusions are the same with either Detail.
struct Assessment {
  const PlacedPull* pull = nullptr;

  // The evidence.
  std::shared_ptr<const Adjacent> adjacent;
  Isolated isolated;
  std::vector<Status> own_on_flagged;  // What its own run says of each of `adjacent->flagged`.
  std::vector<Failure> failures;
  FailureEpisodes episodes;         // Those that hold its nightlies' failures.
  Others co_merged;                 // In any of its windows.
  std::vector<Caveat> own_caveats;  // They follow those of `adjacent`.

  // The conclusions.
  Verdict verdict = Verdict::kPending;
  bool final = false;
  std::optional<Attribution> attribution;  // Of the nightlies' flagged rows, whatever leads.
  std::vector<Row> own_lead;               // The own run's rows, worst first, if they lead.
  std::optional<OwnRunLeads> own_run_leads;
  std::optional<Blame> blame;  // For a watch, a regression or a failure.
  Others sharers;              // What else landed with the finding that leads.
  // Those whose windows hold it, or that its own run shows. The one that leads its report is first.
  Regressions regressions;
  std::optional<Cleared> cleared;  // Why it is no suspect of that one.
  std::optional<Revert> revert;
  bool alarm = false;  // Its author should act. Nothing else is red, or notifies anyone again.
  const Acknowledgement* acknowledgement = nullptr;  // One that covers all of it: its own, or a sharer's.
  NextStep next_step = NextStep::kNothing;

  // What tempers them.
  // If every counter of `failures` is zero again, the episode that ended last. The verdict and the alarm stand.
  const FailureEpisode* zero_again = nullptr;
  bool revert_awaited = false;       // It has been reverted, and no nightly has measured that on what it regressed.
  bool own_regression_open = false;  // Its own run regressed on a series that no nightly has judged.
  bool machine_slow = false;         // A watch may come from a slow machine.
  bool harness_suspected = false;    // The harness changed beside every leading row.
  bool unconfirmed = false;          // Only one nightly has shown any leading row.

  // True for a watch of the nightlies that later runs will confirm or withdraw.
  bool AwaitsEvidence() const { return verdict == Verdict::kWatch && own_lead.empty() && adjacent && adjacent->wait; }
  // Worst first.
  const std::vector<Row>& LeadingRows() const { return own_lead.empty() ? adjacent->flagged : own_lead; }
  // The other PRs whose own runs show what the nightlies flag.
  std::vector<PrNumber> LikelyOthers() const { return Without(adjacent->likely, pull->number); }
  bool HasLikelyOthers() const {
    return std::ranges::any_of(adjacent->likely, [&](PrNumber other) { return other != pull->number; });
  }
  // Null if it has none.
  const Regression* LeadingRegression() const { return regressions.empty() ? nullptr : regressions.front().get(); }
  // The verdict, as loud as it may be told: a regression that is no alarm counts as a watch.
  Verdict Loudness() const { return alarm ? verdict : std::min(verdict, Verdict::kWatch); }
  // What is left of the verdict once acknowledgements and dismissals are counted. That does not end the wait for a
  // nightly.
  Verdict Outstanding() const;
};

// Fills in the rest from `pull`, `adjacent`, `isolated`, `episodes` and `regressions`.
void Conclude(const Snapshot& snapshot, const GapReader& read_gap, Assessment& assessment);

}  // namespace nightjar
