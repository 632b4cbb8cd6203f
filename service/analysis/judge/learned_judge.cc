#include "analysis/judge/learned_judge.h"

#include <algorithm>
#include <utility>

#include "analysis/judge/decision.h"
#include "analysis/judge/levelled_series.h"
#include "base/statistics.h"

namespace nightjar {
namespace {

void ApplyFinding(const Finding& finding, const Decision& decision, Row& row) {
  if (finding.improves) {
    row.improved = decision.status == Status::kRegression;
  } else if (!decision.familiar || row.band == Status::kRegression) {
    // Being familiar is too weak an excuse to pass what the bands, too, call a regression.
    row.status = decision.status;
    row.confirmation = decision.confirmation;
    row.wait = decision.wait;
    if (decision.familiar) row.notes.Add(Note::kFamiliar);
  }
  if (finding.improves ? !row.improved : !IsFlagged(row.status) && !row.confirmation) return;
  row.baseline = finding.baseline;
  if (row.confirmation != Confirmation::kRecovered) row.level = finding.level;
}

// Borrowed noise is a guess, so it does not clear what the bands call a regression. Nor has a young suite shown that
// its machine is ever slow.
void HeedBandsWhileYoung(Row& row) {
  if (!row.notes.Has(Note::kBorrowedNoise) || row.band != Status::kRegression || row.notes.Has(Note::kBelowMinChange)) {
    return;
  }
  if (row.wait && row.notes.Has(Note::kMachineSlow) && !row.notes.Has(Note::kNewMachine)) {
    row.status = Status::kRegression;
    row.wait.reset();
  }
  const bool explained = row.confirmation || row.notes.Has(Note::kNewMachine) || row.notes.Has(Note::kTimerTick) ||
                         row.notes.Has(Note::kRebound);
  if (!explained) row.status = std::max(row.status, Status::kWatch);
}

// True if the medians at the two ends of a range differ by more than the series' noise and its machines explain.
// Empty with too few nightlies to know.
std::optional<bool> EndsDiffer(const Snapshot& snapshot, const Row& row, double threshold) {
  const Rules& rules = snapshot.rules();
  const Column& column = snapshot.timeline()[row.series];
  const size_t first = column.From(*row.pre_place);
  const size_t end = column.From(*row.post_place) + 1;
  // The whole range is the history before a step that has yet to come. Nightlies before it add to a short one.
  const size_t begin = std::min(first, end - std::min<size_t>(end, rules.learned.history));
  SeriesStep step = StepWithin(snapshot, row.series, *row.post_place, {});
  step.values = std::span(column.values()).subspan(begin, end - begin);
  step.places = std::span(column.places()).subspan(begin, end - begin);
  if (!column.machines().empty()) step.machines = column.machines().subspan(begin, end - begin);
  step.post = step.values.size();
  step.pre_runs = step.post_runs = {};

  const LevelledSeries series(step, rules.learned);
  const CostHistory& history = series.history;
  const auto in_range =
      history.Before().subspan(std::ranges::lower_bound(history.places, *row.pre_place) - history.places.begin());
  const size_t side = rules.range_median_of;
  const bool ends_alive = series.scale.around_zero() || (*row.pre > 0 && *row.post > 0);
  if (std::cmp_less(history.post, rules.learned.min_history) || in_range.size() < 2 * side || !ends_alive) return {};

  NoiseModel model = FitNoise(history.Before(), series.rules);
  model.baseline = Median({in_range.begin(), in_range.begin() + side});
  model.baseline_nights = side;
  const double rise = Median({in_range.end() - side, in_range.end()}) - model.baseline;
  const double shift = row.improved ? -rise : rise;
  if (shift <= 0) return false;
  // The last stay is the one in question.
  if (!row.improved && FindVisits(history.Before(), model, shift).count > rules.learned.familiar_visits + 1) {
    return false;
  }
  return ShiftScore(model, shift, side, series.rules) > threshold;
}

}  // namespace

void ApplyFindings(const NightFindings& night, const AlarmBar& bar, Row& row) {
  row.notes.Add(night.NotesOf(row.series));
  if (row.notes.Has(Note::kShortHistory)) return;
  row.status = Status::kClean;
  row.improved = false;
  for (const Finding& finding : night.Of(row.series)) {
    if (finding.improves && IsFlagged(row.status)) continue;
    ApplyFinding(finding, Decide(finding, night.thresholds, bar), row);
  }
  if (!row.improved) HeedBandsWhileYoung(row);
}

void LearnedJudge::Weigh(SuiteRecord& record, std::span<Row* const> rows) const {
  const Snapshot& snapshot = record.snapshot();
  const NightlyIndex index = snapshot.timeline().IndexFrom(*rows.front()->post_place);
  const NightFindings& night = record.At(index);
  const AlarmBar& bar = record.BarFor(night, index);
  for (Row* row : rows) {
    if (IsLearned(snapshot.catalog()[row->series])) ApplyFindings(night, bar, *row);
  }
}

void LearnedJudge::WeighEnds(const Snapshot& snapshot, std::span<Row* const> rows) const {
  const double threshold = ThresholdsFor(rows.size(), snapshot.rules().learned).significant;
  for (Row* row : rows) {
    if (!row->Moved() || !IsLearned(snapshot.catalog()[row->series])) continue;
    if (EndsDiffer(snapshot, *row, threshold).value_or(true)) continue;
    row->status = Status::kClean;
    row->improved = false;
    row->notes.Add(Note::kWithinNoise);
  }
}

}  // namespace nightjar
