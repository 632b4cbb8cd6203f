#include "analysis/compare/noise.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "analysis/compare/checks.h"
#include "analysis/judge/bands.h"
#include "analysis/judge/learned_judge.h"
#include "analysis/judge/usual_noise.h"
#include "base/checkpoint.h"
#include "base/stages.h"
#include "base/statistics.h"

namespace nightjar {
namespace {

Confirmation ByNextNightly(const Snapshot& snapshot, const Row& row) {
  const Column& column = snapshot.timeline()[row.series];
  const size_t next = column.From(*row.post_place) + 1;
  if (next == column.size()) return Confirmation::kUnconfirmed;
  return IsBackAt(snapshot, row, column.places()[next]) ? Confirmation::kRecovered : Confirmation::kConfirmed;
}

}  // namespace

int PointsReadAhead(const Judge& judge) { return std::max(judge.reach().ahead, 1); }

void WeighAgainstNoise(SuiteRecord& record, const Judge& judge, std::span<Row* const> rows) {
  const Snapshot& snapshot = record.snapshot();
  judge.Weigh(record, rows);
  for (Row* row : rows) {
    if (IsFlagged(row->status) && !row->confirmation) row->confirmation = ByNextNightly(snapshot, *row);
    if (row->Moved() || row->confirmation || IsFlagged(row->band)) {
      row->usual_pct = UsualNoiseBefore(snapshot, row->series, *row->post_place);
    }
  }
}

std::optional<double> UsualNoiseBefore(const Snapshot& snapshot, SeriesId id, Place place) {
  const LearnedRules& rules = snapshot.rules().learned;
  return UsualNoisePct(StepWithin(snapshot, id, place, {.back = rules.history}).Before(), rules.min_history, rules);
}

bool IsBackAt(const Snapshot& snapshot, const Row& row, Place place) {
  const auto value = snapshot.timeline()[row.series].At(place);
  if (!value) return false;
  if (const auto fallen = HasFallenBack(snapshot, row, place)) return *fallen;
  const SeriesInfo& series = snapshot.catalog()[row.series];
  Row now = CompareValues(row.series, series, *row.pre, *value);
  now.pre_place = row.pre_place;
  now.post_place = place;
  ReadWitness(snapshot, now);
  CheckRow(snapshot, now);
  // The learned judge finds steps inside the clean band, and those have not gone just by staying there.
  constexpr double kRecoveredShare = 0.5;
  return now.status == Status::kClean &&
         (!row.baseline || Severity(now, series) < Severity(row, series) * kRecoveredShare);
}

std::vector<Row> DeeperMoves(const Snapshot& snapshot, const Row& row) {
  constexpr size_t kShown = 4;
  constexpr double kLeastRatio = 1.5;
  // Stands in for a history that is too short or too even to give a scale.
  constexpr double kUnknownNoisePct = 10;
  constexpr double kLeastNoisePct = 1;
  std::vector<std::pair<double, Row>> moves;
  for (const SeriesId id : snapshot.catalog().Group(snapshot.catalog()[row.series].group)) {
    const SeriesInfo& series = snapshot.catalog()[id];
    const auto pre = snapshot.timeline()[id].At(*row.pre_place);
    const auto post = snapshot.timeline()[id].At(*row.post_place);
    if (series.Decides() || !series.Quoted() || !pre || !post || *pre == *post) continue;
    Row move = CompareValues(id, series, *pre, *post);
    move.pre_place = row.pre_place;
    move.post_place = row.post_place;
    move.usual_pct = UsualNoiseBefore(snapshot, id, *row.post_place);
    const double noise = std::max(move.usual_pct.value_or(kUnknownNoisePct), kLeastNoisePct);
    const double ratio = move.delta_pct ? std::abs(*move.delta_pct) / noise : kLeastRatio;
    if (ratio >= kLeastRatio) moves.emplace_back(ratio, move);
  }
  std::stable_sort(moves.begin(), moves.end(), [](const auto& a, const auto& b) { return a.first > b.first; });
  std::vector<Row> rows;
  for (size_t i = 0; i < std::min(moves.size(), kShown); ++i) rows.push_back(moves[i].second);
  return rows;
}

std::vector<Row> DeeperMovesOfFlagged(const Snapshot& snapshot, std::span<const Row> rows, size_t enough) {
  std::vector<Row> deeper;
  std::set<int> groups;
  for (const Row& row : rows) {
    if (deeper.size() >= enough) break;
    if (!IsFlagged(row.status) || !groups.insert(snapshot.catalog()[row.series].group).second) continue;
    std::ranges::move(DeeperMoves(snapshot, row), std::back_inserter(deeper));
  }
  return deeper;
}

std::vector<SeriesNoise> MeasureNoise(const Snapshot& snapshot, const std::vector<SeriesId>& series,
                                      const std::vector<Place>& nightlies) {
  const StageTimer timer(Stage::kCompare);
  constexpr double kP95 = 0.95;
  constexpr int kLeastNights = 3;
  std::vector<SeriesNoise> all;
  for (const SeriesId id : series) {
    Checkpoint();
    const Column& column = snapshot.timeline()[id];
    std::vector<double> values;
    for (size_t point = 0; point < column.size(); ++point) {
      if (std::ranges::binary_search(nightlies, column.places()[point])) values.push_back(column.values()[point]);
    }
    if (values.empty()) continue;
    SeriesNoise noise{id, values.size(), Median(values), SampleStddev(values), std::nullopt, Quantile(values, kP95)};
    if (noise.stddev && noise.median != 0) noise.cv = *noise.stddev / std::abs(noise.median);
    noise.usual_pct = UsualNoisePct(values, kLeastNights, snapshot.rules().learned);
    all.push_back(noise);
  }
  return all;
}

}  // namespace nightjar
