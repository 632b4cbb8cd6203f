#include "analysis/judge/bands.h"

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

namespace nightjar {
namespace {

// Deltas are compared to 9 decimals.
constexpr double kStepsPerUnit = 1e9;

Status BandOf(double worse, const Band& band) {
  if (band.in_points) {
    return worse < band.clean ? Status::kClean : worse < band.watch ? Status::kWatch : Status::kRegression;
  }
  return worse <= band.clean ? Status::kClean : worse <= band.watch ? Status::kWatch : Status::kRegression;
}

}  // namespace

std::optional<double> DeltaPct(double pre, double post) {
  if (pre == 0) return std::nullopt;
  return (post - pre) / std::abs(pre) * 100;
}

double Rounded(double delta) {
  constexpr double kWithoutDecimals = 1e15;  // A double this large has none left to round.
  return std::abs(delta) < kWithoutDecimals ? std::round(delta * kStepsPerUnit) / kStepsPerUnit : delta;
}

std::optional<double> Worsening(const Row& row, const SeriesInfo& series) {
  const auto& delta = series.band && series.band->in_points ? row.delta_abs : row.delta_pct;
  if (!delta) return std::nullopt;
  return Rounded(series.direction == Direction::kHigher ? -*delta : *delta);
}

// A band's own edge is no such minimum: what lies between its edges is a watch.
bool IsBelowMinChange(const Row& row, const SeriesInfo& series) {
  if (series.min_change_abs && Rounded(std::abs(*row.delta_abs)) < *series.min_change_abs) return true;
  return series.min_change_pct && !series.min_change_is_edge && row.delta_pct &&
         Rounded(std::abs(*row.delta_pct)) < *series.min_change_pct;
}

Row CompareValues(SeriesId id, const SeriesInfo& series, double pre, double post) {
  Row row{.series = id, .pre = pre, .post = post, .delta_pct = DeltaPct(pre, post), .delta_abs = post - pre};
  row.compared = true;
  if (!series.band) {
    row.band = Status::kInfo;
  } else if (const auto worse = Worsening(row, series)) {
    row.band = BandOf(*worse, *series.band);
    row.improved = BandOf(-*worse, *series.band) != Status::kClean;
  } else {
    row.band = series.direction == Direction::kLower && post > 0 ? Status::kWatch : Status::kClean;
  }
  row.status = row.band;
  if (row.Moved() && IsBelowMinChange(row, series)) {
    row.status = Status::kClean;
    row.improved = false;
    row.notes.Add(Note::kBelowMinChange);
  }
  return row;
}

void MuteRow(Row& row) {
  if (row.compared) row.status = Status::kInfo;
  row.improved = false;
  row.notes.Add(Note::kMuted);
}

double Severity(const Row& row, const SeriesInfo& series) {
  if (!series.band || !row.compared) return 0;
  const auto worse = Worsening(row, series);
  return worse ? *worse / std::max(series.band->clean, 1 / kStepsPerUnit) : IsFlagged(row.band) ? 1 : 0;
}

void SortWorstFirst(std::vector<Row>& rows, const Catalog& catalog) {
  // Rows are large and their severity takes work, so keys are sorted in their place.
  std::vector<std::tuple<int, double, size_t>> keys;
  keys.reserve(rows.size());
  for (const Row& row : rows) {
    keys.emplace_back(-static_cast<int>(row.status), -Severity(row, catalog[row.series]), keys.size());
  }
  std::sort(keys.begin(), keys.end());
  std::vector<Row> sorted;
  sorted.reserve(rows.size());
  for (const auto& key : keys) sorted.push_back(rows[std::get<size_t>(key)]);
  rows = std::move(sorted);
}

std::vector<Row> LargestCleanMoves(const Catalog& catalog, const std::vector<Row>& rows) {
  constexpr size_t kShown = 10;
  std::vector<std::pair<double, size_t>> keys;
  for (size_t i = 0; i < rows.size(); ++i) {
    if (rows[i].Unchanged()) keys.emplace_back(-std::abs(Severity(rows[i], catalog[rows[i].series])), i);
  }
  std::vector<Row> largest(std::min(kShown, keys.size()));
  std::partial_sort(keys.begin(), keys.begin() + std::ssize(largest), keys.end());
  for (size_t i = 0; i < largest.size(); ++i) largest[i] = rows[keys[i].second];
  return largest;
}

std::vector<Row> FlaggedRows(const Catalog& catalog, const std::vector<Row>& rows) {
  return WorstWhere(catalog, rows, [](const Row& row) { return IsFlagged(row.status); });
}

std::vector<Row> ImprovedRows(const Catalog& catalog, const std::vector<Row>& rows) {
  std::vector<Row> improved = WorstWhere(catalog, rows, [](const Row& row) { return row.improved; });
  std::reverse(improved.begin(), improved.end());
  return improved;
}

}  // namespace nightjar
