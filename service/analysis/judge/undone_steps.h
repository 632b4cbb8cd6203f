#pragma once

#include <optional>

#include "analysis/history/snapshot.h"
#include "analysis/judge/findings.h"

// What reverts say of a step. Noise does not end just as one of a window's changes is taken out, so a step that does
// was real, however short it was. And when that change lands again, the series' return to that level is no habit.
namespace nightjar {

// The values on either side of a step.
struct StepLevels {
  double before = 0;
  double after = 0;

  bool IsHalfwayBack(double value) const { return (value - (before + after) / 2) * (after - before) < 0; }
  // What `value` would be without this step, and with it once more. Steps multiply, where the values allow that.
  double TakenFrom(double value) const { return IsRatio(value) ? value * before / after : value + before - after; }
  double AddedTo(double value) const { return StepLevels{after, before}.TakenFrom(value); }
  // True for a move from one night to the next that takes most of the step off, whatever other steps lie on top.
  bool IsUndoneBy(double from, double to) const { return IsHalfwayBack(StepLevels{from, to}.AddedTo(after)); }

 private:
  bool IsRatio(double value) const { return before > 0 && after > 0 && value > 0; }
};

// Of a compared row: the judge's levels, else its two values.
StepLevels LevelsOf(const Row& row);

// The change between `pre` and the series' point `post` whose revert took the step off at the later `point`.
std::optional<Place> RevertThatUndoes(const Snapshot& snapshot, SeriesId id, Place pre, size_t post,
                                      const StepLevels& step, size_t point);

// Marks the findings of the nightly at `place` that a revert ended.
void EndFindingsAtReverts(const Snapshot& snapshot, Place place, NightFindings& night);

// For a row whose window lands a reverted change again: it is a regression if it repeats the step of the first landing.
void HeedReland(const NightFindings& first_landing, Row& row);

}  // namespace nightjar
