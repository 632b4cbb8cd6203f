#include "analysis/compare/noise.h"

#include <algorithm>
#include <cmath>

#include "analysis/compare/checks.h"
#include "analysis/judge/bands.h"
#include "analysis/judge/learned_judge.h"
#include "base/stages.h"
#include "base/statistics.h"

namespace nightjar {
namespace {

SeriesStep StepAt(const Project& project, SeriesId id, int place) {
  const Column& column = project.timeline()[id];
  const bool higher = project.catalog()[id].direction == Direction::kHigher;
  return {column.values, column.places, column.From(place), higher ? Direction::kHigher : Direction::kLower};
}

void ApplyFinding(const std::optional<LearnedFinding>& finding, Row& row) {
  if (!finding) return row.notes.Add(Note::kShortHistory);
  row.status = finding->StatusGiven(row.band);
  row.improved = finding->improved;
  row.confirmation = finding->confirmation;
  if (row.Moved() || row.confirmation) row.baseline = finding->baseline;
  if (finding->machine_slow) row.notes.Add(Note::kMachineSlow);
  if (finding->familiar && IsFlagged(row.status)) row.notes.Add(Note::kFamiliar);
  if (finding->rebound) row.notes.Add(Note::kRebound);
}

void JudgeByHistory(const Project& project, std::span<Row* const> rows) {
  std::vector<Row*> judged;
  std::vector<SeriesStep> steps;
  judged.reserve(rows.size());
  steps.reserve(rows.size());
  for (Row* row : rows) {
    // A metric banded in points lives near zero, where ratios say nothing.
    if (project.catalog()[row->series].band->in_points) continue;
    judged.push_back(row);
    steps.push_back(StepAt(project, row->series, row->post_place));
  }
  const auto findings = JudgeSteps(steps, project.rules().learned);
  for (size_t i = 0; i < judged.size(); ++i) ApplyFinding(findings[i], *judged[i]);
}

Confirmation ByNextNightly(const Project& project, const Row& row) {
  const Column& column = project.timeline()[row.series];
  const size_t next = column.From(row.post_place) + 1;
  if (next == column.places.size()) return Confirmation::kUnconfirmed;
  return IsBackAt(project, row, column.places[next]) ? Confirmation::kRecovered : Confirmation::kConfirmed;
}

}  // namespace

void WeighAgainstNoise(const Project& project, std::span<Row* const> rows) {
  if (project.rules().judge == JudgeKind::kLearned) JudgeByHistory(project, rows);
  for (Row* row : rows) {
    if (IsFlagged(row->status) && !row->confirmation) row->confirmation = ByNextNightly(project, *row);
    if (row->Moved() || row->confirmation || IsFlagged(row->band)) {
      row->usual_pct = UsualNoiseBefore(project, row->series, row->post_place);
    }
  }
}

std::optional<double> UsualNoiseBefore(const Project& project, SeriesId id, int place) {
  const SeriesStep step = StepAt(project, id, place);
  if (step.post == 0) return std::nullopt;
  // Every PR of a window shows the same figures.
  Column::UsualNoise& last = project.timeline()[id].last_noise;
  if (last.before != step.post || last.better != step.better) {
    last = {step.post, step.better, UsualNoisePct(step, project.rules().learned)};
  }
  return last.pct;
}

bool IsBackAt(const Project& project, const Row& row, int place) {
  const auto value = project.timeline()[row.series].At(place);
  if (!value) return false;
  const SeriesInfo& series = project.catalog()[row.series];
  Row now = CompareValues(row.series, series, *row.pre, *value);
  now.pre_place = row.pre_place;
  now.post_place = place;
  ReadWitness(project, now);
  CheckRow(project, now);
  // The learned judge finds steps inside the clean band, and those have not gone just by staying there.
  return now.status == Status::kClean && (!row.baseline || Severity(now, series) < Severity(row, series) / 2);
}

std::vector<Row> DeeperMoves(const Project& project, const Row& row) {
  constexpr size_t kShown = 4;
  constexpr double kLeastRatio = 1.5;
  // Stands in for a history that is too short or too even to give a scale.
  constexpr double kUnknownNoisePct = 10;
  constexpr double kLeastNoisePct = 1;
  std::vector<std::pair<double, Row>> moves;
  for (const SeriesId id : project.catalog().Group(project.catalog()[row.series].group)) {
    const SeriesInfo& series = project.catalog()[id];
    const auto pre = project.timeline()[id].At(row.pre_place);
    const auto post = project.timeline()[id].At(row.post_place);
    if (series.Decides() || !series.Quoted() || !pre || !post || *pre == *post) continue;
    Row move = CompareValues(id, series, *pre, *post);
    move.pre_place = row.pre_place;
    move.post_place = row.post_place;
    move.usual_pct = UsualNoiseBefore(project, id, row.post_place);
    const double noise = std::max(move.usual_pct.value_or(kUnknownNoisePct), kLeastNoisePct);
    const double ratio = move.delta_pct ? std::abs(*move.delta_pct) / noise : kLeastRatio;
    if (ratio >= kLeastRatio) moves.emplace_back(ratio, move);
  }
  std::stable_sort(moves.begin(), moves.end(), [](const auto& a, const auto& b) { return a.first > b.first; });
  std::vector<Row> rows;
  for (size_t i = 0; i < std::min(moves.size(), kShown); ++i) rows.push_back(moves[i].second);
  return rows;
}

std::vector<SeriesNoise> MeasureNoise(const Project& project, const std::vector<SeriesId>& series) {
  const StageTimer timer(Stage::kCompare);
  std::vector<SeriesNoise> all;
  for (const SeriesId id : series) {
    const std::vector<double>& values = project.timeline()[id].values;
    if (values.empty()) continue;
    SeriesNoise noise{id, values.size(), Median(values), SampleStddev(values), std::nullopt, Quantile(values, 0.95)};
    if (noise.stddev && noise.median != 0) noise.cv = *noise.stddev / std::abs(noise.median);
    all.push_back(noise);
  }
  return all;
}

}  // namespace nightjar
