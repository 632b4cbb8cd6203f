#include "analysis/judge/learned_judge.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "analysis/judge/decision.h"
#include "analysis/judge/levelled_series.h"
#include "analysis/judge/undone_steps.h"
#include "base/distributions.h"
#include "base/statistics.h"

namespace nightjar {
namespace {

// Of the changes from night to night.
constexpr double kUsualShare = 0.9;

// True for a watch that the row's band gives no reason to mention.
bool IsExcused(const Look& look, const Row& row) {
  // Being familiar, or one tick, is too weak an excuse to pass what the bands, too, call a regression.
  return ((look.familiar || look.one_tick) && row.band != Status::kRegression) ||
         (look.under_edge && row.band == Status::kClean);
}

void ApplyFinding(const Finding& finding, const Decision& decision, Row& row) {
  if (!decision.confirmation) return;
  const Look& latest = finding.looks.back();
  const bool stands = decision.confirmation != Confirmation::kRecovered;
  if (finding.improves) {
    row.improved = decision.status == Status::kRegression;
    if (!row.improved) return;
  } else {
    const bool is_watch = stands && decision.status == Status::kWatch;
    if (is_watch && IsExcused(latest, row)) return;
    if (is_watch && (latest.familiar || latest.regained)) row.notes.Add(Note::kFamiliar);
    row.status = decision.status;
    row.confirmation = decision.confirmation;
    row.wait = decision.wait;
    row.net_usual_pct =
        100 * std::expm1(NormalScoreOfTail((1 - kUsualShare) / 2) * std::numbers::sqrt2 * finding.noise);
    const bool in_doubt = latest.night_in_doubt || latest.score <= 0;
    if (row.status == Status::kRegression && finding.looks.size() > 1 && in_doubt) row.notes.Add(Note::kUncertainNight);
  }
  row.baseline = finding.baseline;
  if (stands || finding.ended_by_revert) row.level = finding.level;
}

// A series from the point `begin` through the nightly at `last`, all of it before a step that has yet to come.
LevelledSeries ReadStretch(const Snapshot& snapshot, SeriesId id, size_t begin, Place last) {
  const Column& column = snapshot.timeline()[id];
  const size_t count = column.From(last) + 1 - begin;
  SeriesStep step = StepWithin(snapshot, id, last, {});
  step.values = std::span(column.values()).subspan(begin, count);
  step.places = std::span(column.places()).subspan(begin, count);
  if (!column.machines().empty()) step.machines = column.machines().subspan(begin, count);
  step.post = count;
  step.pre_runs = step.post_runs = {};
  return {step, snapshot.rules().learned};
}

std::span<const double> CostsFrom(const CostHistory& history, Place place) {
  return history.Before().subspan(std::ranges::lower_bound(history.places, place) - history.places.begin());
}

// Borrowed noise is a guess, so it does not clear what the bands call a regression. If that stands out too, there is
// no record yet that could make it wait.
void HeedBandsWhileYoung(Row& row) {
  if (!row.notes.Has(Note::kBorrowedNoise) || row.band != Status::kRegression || row.notes.Has(Note::kBelowMinChange)) {
    return;
  }
  if (row.wait && !row.notes.Has(Note::kNewMachine) && !row.notes.Has(Note::kPreRoseToo)) {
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
  // Nightlies before a short range add to what is known of the noise.
  const size_t begin = std::min(first, end - std::min<size_t>(end, rules.learned.history));
  const LevelledSeries series = ReadStretch(snapshot, row.series, begin, *row.post_place);
  const CostHistory& history = series.history;
  const auto in_range = CostsFrom(history, *row.pre_place);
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

double ToleratedRestPct(const Row& row, const SeriesInfo& series) {
  constexpr double kUsualChanges = 2;
  return std::max({series.band->clean, series.min_change_pct.value_or(0), kUsualChanges * row.usual_pct.value_or(0)});
}

std::optional<bool> HasFallenBack(const Snapshot& snapshot, const Row& row, Place place) {
  // A step of less than this many times the usual nightly change can seem gone on one lucky night.
  constexpr double kClearOfNoise = 3;
  constexpr size_t kNightsOfStep = 5;
  const Column& column = snapshot.timeline()[row.series];
  if (!row.level || *row.level <= 0 || *row.baseline <= 0 || *row.post <= 0 || column.At(place) <= 0.0) return {};
  const size_t post = column.From(*row.post_place);
  const size_t begin = post - std::min<size_t>(post, snapshot.rules().learned.history);
  const LevelledSeries series = ReadStretch(snapshot, row.series, begin, place);
  const auto since = CostsFrom(series.history, *row.post_place);
  if (since.size() < 2) return false;
  const double rise = series.scale.CostOf(*row.level) - series.scale.CostOf(*row.baseline);
  const auto stepped = since.first(std::min(since.size() - 1, kNightsOfStep));
  const double left = std::min(rise / 2, std::log1p(ToleratedRestPct(row, snapshot.catalog()[row.series]) / 100));
  const double back_below = Median({stepped.begin(), stepped.end()}) - rise + left;
  const size_t nights = 100 * rise < kClearOfNoise * row.usual_pct.value_or(0) ? 2 : 1;
  return std::ranges::max(since.last(nights)) < back_below;
}

void LearnedJudge::Weigh(SuiteRecord& record, std::span<Row* const> rows) const {
  const Snapshot& snapshot = record.snapshot();
  const NightlyIndex index = snapshot.timeline().IndexFrom(*rows.front()->post_place);
  const NightFindings& night = record.At(index);
  const AlarmBar& bar = record.BarFor(night, index);
  for (Row* row : rows) {
    if (IsLearned(snapshot.catalog()[row->series])) ApplyFindings(night, bar, *row);
  }
  for (const Place first_landing : snapshot.RelandedBetween(*rows.front()->pre_place, *rows.front()->post_place)) {
    for (Row* row : rows) {
      const Column& column = snapshot.timeline()[row->series];
      if (row->status == Status::kRegression || first_landing > row->pre_place) continue;
      HeedReland(record.At(snapshot.timeline().IndexFrom(column.places()[column.From(first_landing)])), *row);
    }
  }
}

void LearnedJudge::WeighEnds(const Snapshot& snapshot, std::span<Row* const> rows) const {
  const double threshold = Thresholds(rows.size(), snapshot.rules().learned).SignificantAtLast();
  for (Row* row : rows) {
    if (!row->Moved() || !IsLearned(snapshot.catalog()[row->series])) continue;
    if (EndsDiffer(snapshot, *row, threshold).value_or(true)) continue;
    row->status = Status::kClean;
    row->improved = false;
    row->notes.Add(Note::kWithinNoise);
  }
}

}  // namespace nightjar
