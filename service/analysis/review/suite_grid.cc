#include "analysis/review/suite_grid.h"

#include <algorithm>
#include <iterator>
#include <unordered_map>

#include "analysis/review/nightly_summary.h"
#include "analysis/review/series_trend.h"
#include "base/checkpoint.h"
#include "base/statistics.h"

namespace nightjar {
namespace {

std::vector<GridRow> GroupSeries(const Snapshot& snapshot, Place first, size_t most_rows) {
  std::vector<SeriesId> judged;
  GridRow counters;
  for (const SeriesId id : snapshot.catalog().Sorted()) {
    const SeriesInfo& series = snapshot.catalog()[id];
    const Column& column = snapshot.timeline()[id];
    if (!series.Decides() || column.From(first) == column.size()) continue;
    (series.counter != nullptr ? counters.series : judged).push_back(id);
  }
  // A scenario's metrics stay together, unless each can have a row.
  std::vector<std::vector<SeriesId>> units;
  for (const SeriesId id : judged) {
    const bool joins = judged.size() > most_rows && !units.empty() &&
                       snapshot.catalog()[units.back().back()].group == snapshot.catalog()[id].group;
    (joins ? units.back() : units.emplace_back()).push_back(id);
  }
  std::vector<GridRow> rows(std::min(units.size(), most_rows));
  for (size_t i = 0; i < units.size(); ++i) {
    std::ranges::copy(units[i], std::back_inserter(rows[i * rows.size() / units.size()].series));
  }
  if (!counters.series.empty()) rows.push_back(std::move(counters));
  return rows;
}

// Fills in what the values alone tell.
void MeasureRow(const Snapshot& snapshot, const std::vector<Place>& nightlies, GridRow& row) {
  row.cells.resize(nightlies.size());
  std::vector<std::vector<double>> worse(nightlies.size());
  for (const SeriesId id : row.series) {
    Checkpoint();
    const SeriesInfo& series = snapshot.catalog()[id];
    const Column& column = snapshot.timeline()[id];
    const size_t first = column.From(nightlies.front());
    const double usual = Median({column.values().begin() + first, column.values().end()});
    for (size_t point = first; point < column.size(); ++point) {
      const Place place = column.places()[point];
      const size_t night = std::ranges::lower_bound(nightlies, place) - nightlies.begin();
      GridCell& cell = row.cells[night];
      ++cell.reported;
      const bool judged = FollowsClosely(snapshot, id, point) && !snapshot.IsMuted(id, place);
      if (judged || series.counter != nullptr) cell.verdict = Verdict::kClean;
      if (const auto pct = WorsePct(series, usual, column.values()[point])) worse[night].push_back(*pct);
    }
  }
  for (size_t night = 0; night < nightlies.size(); ++night) {
    if (!worse[night].empty()) row.cells[night].worse_pct = MedianInPlace(worse[night]);
  }
}

// Each night says what its own summary says.
void MarkFindings(Assessor& assessor, SuiteGrid& grid) {
  std::unordered_map<SeriesId, GridRow*> row_of;
  for (GridRow& row : grid.rows) {
    for (const SeriesId id : row.series) row_of[id] = &row;
  }
  for (size_t night = 0; night < grid.nightlies.size(); ++night) {
    Checkpoint();
    const auto mark = [&](SeriesId id, Verdict verdict) {
      const auto found = row_of.find(id);
      if (found == row_of.end()) return;
      GridCell& cell = found->second->cells[night];
      ++(verdict == Verdict::kIncomplete ? cell.missing : cell.flagged);
      if (cell.verdict >= verdict) return;
      cell.verdict = verdict;
      cell.worst = id;
    };
    const Nightly& nightly = *assessor.snapshot().timeline().Find(grid.nightlies[night]);
    const NightlySummary summary = SummariseNightly(assessor, nightly, Detail::kSummary);
    for (const Failure& failure : summary.failures) mark(failure.series, Verdict::kFailure);
    for (const Row& row : summary.moved) {
      if (row.status == Status::kRegression) mark(row.series, Verdict::kRegression);
      if (row.status == Status::kWatch) mark(row.series, Verdict::kWatch);
    }
    for (const SeriesId id : summary.missing) mark(id, Verdict::kIncomplete);
  }
}

}  // namespace

SuiteGrid MakeSuiteGrid(Assessor& assessor, size_t nightlies, size_t most_rows) {
  const Snapshot& snapshot = assessor.snapshot();
  const std::span<const Nightly> all = snapshot.timeline().Nightlies();
  SuiteGrid grid;
  for (const Nightly& nightly : all.last(std::min(nightlies, all.size()))) grid.nightlies.push_back(nightly.place);
  if (grid.nightlies.empty()) return grid;
  grid.rows = GroupSeries(snapshot, grid.nightlies.front(), most_rows);
  for (GridRow& row : grid.rows) MeasureRow(snapshot, grid.nightlies, row);
  MarkFindings(assessor, grid);
  return grid;
}

}  // namespace nightjar
