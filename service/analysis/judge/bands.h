#pragma once

#include <algorithm>
#include <cmath>
#include <iterator>
#include <optional>
#include <vector>

#include "analysis/judge/row.h"

namespace nightjar {

// Empty for a zero baseline: no percentage exists.
std::optional<double> DeltaPct(double pre, double post);

// To 9 decimals, so that 1.0 to 1.1 is exactly +10.
double Rounded(double delta);

// True if a compared row moved by less than a [[series]] entry's `min_change_pct` or `min_change_abs`.
bool IsBelowMinChange(const Row& row, const SeriesInfo& series);

// A row with both sides, banded. Until the checks have run, its status is its band, or clean below its least change.
Row CompareValues(SeriesId id, const SeriesInfo& series, double pre, double post);

// A quick test for a banded series. If it is true, that row is clean; near the band's edge it may be false anyway.
inline bool IsPlainlyClean(const SeriesInfo& series, double pre, double post) {
  constexpr double kRoundingMargin = 1e-6;
  constexpr double kPercent = 0.01;
  const double worse = series.direction == Direction::kHigher ? pre - post : post - pre;
  return worse < (series.band->clean - kRoundingMargin) * (series.band->in_points ? 1 : kPercent * std::abs(pre));
}

// Leaves the row's figures and band to be shown, and takes away all that judges it.
void MuteRow(Row& row);

// How much worse the row got in the scale of its band, percent or points. Empty from a zero baseline.
std::optional<double> Worsening(const Row& row, const SeriesInfo& series);

// How much worse the row got, in widths of its clean band; negative if it got better.
double Severity(const Row& row, const SeriesInfo& series);

// By status, then severity; ties keep their order.
void SortWorstFirst(std::vector<Row>& rows, const Catalog& catalog);

// The rows that `wanted` accepts, worst first.
template <typename Predicate>
std::vector<Row> WorstWhere(const Catalog& catalog, const std::vector<Row>& rows, Predicate wanted) {
  std::vector<Row> kept;
  std::copy_if(rows.begin(), rows.end(), std::back_inserter(kept), wanted);
  SortWorstFirst(kept, catalog);
  return kept;
}

std::vector<Row> FlaggedRows(const Catalog& catalog, const std::vector<Row>& rows);
// The ten unchanged rows that moved most, in that order.
std::vector<Row> LargestCleanMoves(const Catalog& catalog, const std::vector<Row>& rows);
// Best first.
std::vector<Row> ImprovedRows(const Catalog& catalog, const std::vector<Row>& rows);

}  // namespace nightjar
