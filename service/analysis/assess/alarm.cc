#include "analysis/assess/alarm.h"

#include <algorithm>
#include <tuple>

#include "analysis/judge/bands.h"
#include "analysis/regress/recovery.h"
#include "analysis/regress/suspects.h"

namespace nightjar {
namespace {

void SortByConcern(const Catalog& catalog, Assessment& assessment) {
  const PrNumber pr = assessment.pull->number;
  std::ranges::stable_sort(assessment.regressions, std::greater(), [&](const auto& one) {
    const Row& worst = one->rows.front();
    const bool suspect = one->Suspects(pr);
    return std::tuple(suspect && one->alarms, one->state, suspect, Severity(worst, catalog[worst.series]));
  });
}

// True if the nightlies' flagged row is still unsettled, and nothing but a count keeps it from being this PR's.
bool StandsAgainstPull(const Snapshot& snapshot, const GapReader& read_gap, const Assessment& assessment,
                       const Row& nightly_row) {
  if (nightly_row.status != Status::kRegression) {
    return assessment.acknowledgement == nullptr && !ClearedByItself(snapshot, *assessment.pull, {&nightly_row, 1}) &&
           !assessment.revert && !FindComeback(snapshot, read_gap, nightly_row, *snapshot.line().Tip());
  }
  return std::ranges::any_of(assessment.regressions, [&](const auto& one) {
    const ClearedPull* cleared = one->FindCleared(assessment.pull->number);
    return one->state == TriageState::kOpen && std::ranges::count(one->rows, nightly_row.series, &Row::series) > 0 &&
           (cleared == nullptr || cleared->why == Cleared::kOtherWindow);
  });
}

// A regression of the PR's own run that the nightlies flag too. Where they say nothing, it is a Regression by itself.
bool IsOwnRunBorneOut(const Snapshot& snapshot, const GapReader& read_gap, const Assessment& assessment) {
  if (assessment.isolated.worst != Status::kRegression) return false;
  const std::vector<Row>& flagged = assessment.adjacent->flagged;
  for (size_t i = 0; i < flagged.size(); ++i) {
    if (assessment.own_on_flagged[i] != Status::kRegression) continue;
    if (StandsAgainstPull(snapshot, read_gap, assessment, flagged[i])) return true;
  }
  return false;
}

}  // namespace

void DecideAlarm(const Snapshot& snapshot, const GapReader& read_gap, Assessment& assessment) {
  const PrNumber pr = assessment.pull->number;
  assessment.revert = snapshot.RevertOf(pr);
  assessment.alarm = assessment.verdict == Verdict::kFailure;
  if (assessment.verdict < Verdict::kRegression) return;

  if (!assessment.pull->Merged()) {
    // Its own run is all that there is.
    assessment.alarm = assessment.alarm || assessment.acknowledgement == nullptr;
    return;
  }
  SortByConcern(snapshot.catalog(), assessment);
  const Regression* leading = assessment.LeadingRegression();
  if (leading == nullptr) {
    const auto cleared =
        assessment.alarm ? std::nullopt : ClearedByItself(snapshot, *assessment.pull, assessment.isolated.flagged);
    if (cleared) assessment.cleared = cleared->why;
  } else {
    if (const ClearedPull* cleared = leading->FindCleared(pr)) assessment.cleared = cleared->why;
    assessment.revert_awaited = AwaitsRevert(snapshot, *leading, assessment.revert);
    assessment.alarm = assessment.alarm || (leading->alarms && leading->Suspects(pr));
  }
  assessment.alarm = assessment.alarm || IsOwnRunBorneOut(snapshot, read_gap, assessment);
  // Nothing clears a PR of a failure, or of what its own run shows.
  if (assessment.alarm) assessment.cleared.reset();
}

}  // namespace nightjar
