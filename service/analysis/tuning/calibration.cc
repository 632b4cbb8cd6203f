#include "analysis/tuning/calibration.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "analysis/judge/bands.h"
#include "base/error.h"
#include "base/stages.h"
#include "base/statistics.h"

namespace nightjar {
namespace {

constexpr double kWatchFloors = 3;
// A value cannot fall by more than 100 %.
constexpr double kWidestFallPct = 99;
// Noise this wide leaves nothing to judge.
constexpr double kWidestFloor = 1e9;

// The largest swing of each metric.
using Swings = std::map<std::string, double>;

void AddSwing(const Catalog& catalog, const Row& row, Swings& swings) {
  const SeriesInfo& series = catalog[row.series];
  // A change to the harness and a broken run are no noise.
  if (!series.band || !IsJudged(row.status) || row.notes.Has(Note::kConfound) || row.notes.Has(Note::kSuspect)) return;
  if (const auto& delta = series.band->in_points ? row.delta_abs : row.delta_pct) {
    double& largest = swings[series.metric];
    largest = std::max(largest, Rounded(std::abs(*delta)));
  }
}

// Three digits, rounded so that the floor itself stays clean. In points, an edge belongs to the worse band.
double CleanEdge(double floor, bool in_points) {
  const double scale = std::pow(10, 2 - std::floor(std::log10(floor)));
  const double digits = Rounded(floor * scale);
  return Rounded((in_points ? std::floor(digits) + 1 : std::ceil(digits)) / scale);
}

// Without a floor yet. A rule that names a metric sets its direction, so a name that goes both ways gets a remark.
std::map<std::string, ProposedBand> BandedMetrics(const Catalog& catalog) {
  std::map<std::string, ProposedBand> metrics;
  for (const SeriesId id : catalog.SortedDeciding()) {
    const SeriesInfo& series = catalog[id];
    if (!series.band) continue;
    ProposedBand& band =
        metrics.try_emplace(series.metric, ProposedBand{series.metric, series.direction, *series.band}).first->second;
    if (band.better != series.direction) band.better = Direction::kUnknown;
  }
  return metrics;
}

ProposedBand Propose(ProposedBand band, double floor) {
  band.floor = floor;
  const bool falls = band.better == Direction::kHigher && !band.current.in_points;
  if (band.better == Direction::kUnknown) {
    band.remark = ProposedBand::Remark::kMixedDirections;
  } else if (floor == 0) {
    band.remark = ProposedBand::Remark::kDidNotMove;
  } else if (floor >= (falls ? kWidestFallPct : kWidestFloor)) {
    band.remark = ProposedBand::Remark::kSwingsTooFar;
  } else {
    const double clean = CleanEdge(floor, band.current.in_points);
    band.proposed = Band{clean, Rounded(kWatchFloors * clean), band.current.in_points};
    if (falls && band.proposed->watch > kWidestFallPct) {
      band.proposed->watch = kWidestFallPct;
      band.remark = ProposedBand::Remark::kWatchCutShort;
    }
  }
  return band;
}

}  // namespace

std::vector<ProposedBand> CalibrateByControls(Assessor& assessor, const std::vector<PrNumber>& controls) {
  const StageTimer timer(Stage::kCompare);
  const Catalog& catalog = assessor.snapshot().catalog();
  Swings own;
  Swings shared;
  for (const PrNumber number : controls) {
    const Assessment control = assessor.Assess(number, Detail::kFull);
    for (const Row& row : control.isolated.rows) AddSwing(catalog, row, own);
    for (const Row& row : control.adjacent->rows) {
      const Window* window = row.compared ? control.adjacent->WindowOf(row, catalog) : nullptr;
      if (window == nullptr) continue;
      const bool alone = window->other_commits == 0 && std::ranges::all_of(window->pulls, [&](PrNumber pr) {
                           return std::ranges::count(controls, pr) > 0;
                         });
      AddSwing(catalog, row, alone ? own : shared);
    }
  }
  std::vector<ProposedBand> bands;
  for (auto& [metric, band] : BandedMetrics(catalog)) {
    if (own.contains(metric)) {
      bands.push_back(Propose(band, own[metric]));
    } else if (shared.contains(metric)) {
      band.remark = ProposedBand::Remark::kSharedWindow;
      bands.push_back(Propose(band, shared[metric]));
    }
  }
  if (bands.empty()) {
    throw InputError(
        fmt::format("control: nothing banded was compared for #{}; a control needs a nightly on each side, or its own "
                    "run and a pool",
                    fmt::join(controls, ", #")));
  }
  return bands;
}

std::vector<ProposedBand> CalibrateByHistory(Assessor& assessor) {
  const StageTimer timer(Stage::kCompare);
  const Snapshot& snapshot = assessor.snapshot();
  const LearnedRules& rules = snapshot.rules().learned;
  const Timeline& timeline = snapshot.timeline();
  std::map<std::string, std::vector<double>> by_night;
  for (auto gap = std::max(NightlyIndex(1), timeline.End() - rules.history); gap < timeline.End(); ++gap) {
    Swings swings;
    const auto adjacent = assessor.ForGap(gap, Detail::kFull);
    for (const Row& row : adjacent->rows) {
      // A row that bridges several gaps counts once.
      if (row.post_place == timeline.At(gap).place) AddSwing(snapshot.catalog(), row, swings);
    }
    for (const auto& [metric, swing] : swings) by_night[metric].push_back(swing);
  }
  std::vector<ProposedBand> bands;
  for (const auto& [metric, band] : BandedMetrics(snapshot.catalog())) {
    std::vector<double>& swings = by_night[metric];
    if (std::ssize(swings) < rules.min_history) continue;
    bands.push_back(Propose(band, QuantileInPlace(swings, rules.usual_quantile)));
  }
  if (bands.empty()) {
    throw InputError(fmt::format(
        "no banded metric has the {} nightlies that calibrating from history takes; add results, or give --control PR",
        rules.min_history + 1));
  }
  return bands;
}

}  // namespace nightjar
