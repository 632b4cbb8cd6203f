#include "analysis/judge/undone_steps.h"

#include <algorithm>

#include "base/statistics.h"

namespace nightjar {
namespace {

void EndAtRevert(const Snapshot& snapshot, size_t post, Finding& finding) {
  const Column& column = snapshot.timeline()[finding.series];
  const size_t end = column.From(finding.looks.back().through + 1);
  for (size_t point = post + 1; point < end; ++point) {
    const StepLevels step{finding.baseline, Median({column.values().begin() + post, column.values().begin() + point})};
    // A step that was gone before the revert came owes it nothing.
    if (step.IsHalfwayBack(column.values()[point - 1])) return;
    if (!RevertThatUndoes(snapshot, finding.series, column.places()[post - 1], post, step, point)) continue;
    std::erase_if(finding.looks, [&](const Look& look) { return look.through >= column.places()[point]; });
    finding.level = step.after;
    finding.ended_by_revert = true;
    return;
  }
}

}  // namespace

StepLevels LevelsOf(const Row& row) {
  return row.level ? StepLevels{*row.baseline, *row.level} : StepLevels{*row.pre, *row.post};
}

std::optional<Place> RevertThatUndoes(const Snapshot& snapshot, SeriesId id, Place pre, size_t post,
                                      const StepLevels& step, size_t point) {
  const Column& column = snapshot.timeline()[id];
  if (!step.IsUndoneBy(column.values()[point - 1], column.values()[point]) &&
      !step.IsHalfwayBack(column.values()[point])) {
    return std::nullopt;
  }
  for (const Place change : snapshot.RevertedBetween(column.places()[point - 1], column.places()[point])) {
    if (change <= pre || change > column.places()[post]) continue;
    const auto pulls = snapshot.pulls().Between(change - 1, change);
    const PathList paths = pulls.size() == 1 ? snapshot.PathsOf(*pulls[0]) : snapshot.PathsChanged(change - 1, change);
    if (!snapshot.IsInert(paths)) return change;
  }
  return std::nullopt;
}

void EndFindingsAtReverts(const Snapshot& snapshot, Place place, NightFindings& night) {
  for (Finding& finding : night.findings) {
    if (!finding.improves) EndAtRevert(snapshot, snapshot.timeline()[finding.series].From(place), finding);
  }
}

void HeedReland(const NightFindings& first_landing, Row& row) {
  for (const Finding& finding : first_landing.Of(row.series)) {
    const bool was_real = !finding.improves && (finding.ended_by_revert || finding.looks.back().has_lasted);
    const StepLevels step{finding.baseline, finding.level};
    if (!was_real || finding.looks.back().IsWatchAtMost() || !step.IsUndoneBy(*row.post, *row.pre)) continue;
    // The usual tests took the nights between revert and reland for a dip, so what they concluded is set aside.
    row.status = Status::kRegression;
    row.improved = false;
    row.notes = {};
    row.wait.reset();
    row.confirmation.reset();
    row.baseline = row.pre;
    row.level = row.post;
  }
}

}  // namespace nightjar
