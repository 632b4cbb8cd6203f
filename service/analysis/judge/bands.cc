#include "analysis/judge/bands.h"

#include <algorithm>
#include <cmath>

namespace nightjar {
namespace {

Status BandOf(double worse, const Band& band) {
  if (band.in_points) {
    return worse < band.clean ? Status::kClean : worse < band.watch ? Status::kWatch : Status::kRegression;
  }
  return worse <= band.clean ? Status::kClean : worse <= band.watch ? Status::kWatch : Status::kRegression;
}

// The delta that the band is measured in, with worse as positive.
std::optional<double> Worsening(const Row& row, const SeriesInfo& series) {
  const auto& delta = series.band && series.band->in_points ? row.delta_abs : row.delta_pct;
  if (!delta) return std::nullopt;
  return Rounded(series.direction == Direction::kHigher ? -*delta : *delta);
}

}  // namespace

std::optional<double> DeltaPct(double pre, double post) {
  if (pre == 0) return std::nullopt;
  return (post - pre) / std::abs(pre) * 100;
}

double Rounded(double delta) { return std::abs(delta) < 1e15 ? std::round(delta * 1e9) / 1e9 : delta; }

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
  return row;
}

double Severity(const Row& row, const SeriesInfo& series) {
  if (!series.band || !row.compared) return 0;
  const auto worse = Worsening(row, series);
  return worse ? *worse / std::max(series.band->clean, 1e-9) : IsFlagged(row.band) ? 1 : 0;
}

void SortWorstFirst(std::vector<Row>& rows, const Catalog& catalog) {
  std::stable_sort(rows.begin(), rows.end(), [&](const Row& a, const Row& b) {
    if (a.status != b.status) return a.status > b.status;
    return Severity(a, catalog[a.series]) > Severity(b, catalog[b.series]);
  });
}

}  // namespace nightjar
