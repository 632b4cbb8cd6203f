#include "analysis/compare/series_drift.h"

#include <algorithm>
#include <cmath>

#include "analysis/compare/checks.h"
#include "analysis/history/measured_series.h"
#include "analysis/judge/bands.h"
#include "analysis/judge/drift.h"
#include "base/checkpoint.h"

namespace nightjar {

std::vector<SeriesDrift> FindDrifts(const Snapshot& snapshot, Place first, Place last) {
  const Timeline& timeline = snapshot.timeline();
  std::vector<SeriesDrift> drifts;
  // A series that stopped before this is left out below.
  const Place recent = std::max(first, timeline.EarliestReaching(last, snapshot.rules().max_gap + 1));
  for (const SeriesId id : SeriesMaybeBetween(snapshot.catalog().SortedDeciding(), timeline, recent, last)) {
    Checkpoint();
    const SeriesInfo& series = snapshot.catalog()[id];
    const Column& column = timeline[id];
    const size_t begin = column.From(first);
    const size_t end = column.From(last + 1);
    if (!series.band || series.band->in_points || begin == end) continue;
    const Place latest = column.places()[end - 1];
    if (timeline.Elapsed(latest, last) > snapshot.rules().max_gap || snapshot.IsMuted(id, latest)) continue;
    LearnedRules rules = snapshot.rules().learned;
    rules.min_change_pct = series.min_change_pct.value_or(rules.min_change_pct);
    const auto drift = FindDrift(std::span(column.values()).first(end), begin, series.direction, rules);
    if (!drift) continue;
    // Memory that creeps up needs its witness as much as memory that jumps.
    Row row = CompareValues(id, series, drift->from, drift->to);
    if (IsBelowMinChange(row, series)) continue;
    row.status = Status::kWatch;
    row.pre_place = column.places()[drift->first];
    row.post_place = column.places()[drift->last];
    ReadWitness(snapshot, row);
    CheckRow(snapshot, row);
    if (row.status == Status::kClean) continue;
    drifts.push_back({id, drift->from, drift->to, drift->change_pct, *row.pre_place, *row.post_place,
                      static_cast<int>(drift->last - drift->first + 1)});
  }
  std::stable_sort(drifts.begin(), drifts.end(),
                   [](const auto& a, const auto& b) { return std::abs(a.change_pct) > std::abs(b.change_pct); });
  return drifts;
}

}  // namespace nightjar
