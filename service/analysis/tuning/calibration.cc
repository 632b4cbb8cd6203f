#include "analysis/tuning/calibration.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "analysis/judge/bands.h"
#include "analysis/tuning/banded_metrics.h"
#include "base/error.h"
#include "base/stages.h"
#include "base/statistics.h"

namespace nightjar {
namespace {

constexpr double kWatchFloors = 3;
// A value cannot fall by more than 100 %.
constexpr double kWidestFallPct = 99;
// The rules take no edge above 1e12.
constexpr double kWidestFloor = 3e11;

using Remark = ProposedBand::Remark;

// A change to the harness and a broken run are no noise.
bool IsDoubtful(const Row& row) { return row.notes.Has(Note::kConfound) || row.notes.Has(Note::kSuspect); }

bool IsBandedAndJudged(const Catalog& catalog, const Row& row) {
  return catalog[row.series].band && IsJudged(row.status);
}

// Three digits, rounded so that the floor itself stays clean. In points, an edge belongs to the worse band.
double CleanEdge(double floor, bool in_points) {
  // Deltas are compared to 9 decimals, so no edge can be finer.
  constexpr double kFinestStep = 1e-9;
  const double step = std::max(kFinestStep, std::pow(10, std::floor(std::log10(floor)) - 2));
  double steps = std::floor(floor / step);
  while (in_points ? Rounded(steps * step) <= floor : Rounded(steps * step) < floor) ++steps;
  return Rounded(steps * step);
}

ProposedBand Propose(ProposedBand band, double floor) {
  band.floor = floor;
  const bool falls = band.better == Direction::kHigher && !band.current.in_points;
  if (band.better == Direction::kUnknown) {
    band.remark = Remark::kMixedDirections;
  } else if (floor == 0) {
    band.remark = Remark::kDidNotMove;
  } else if (floor >= (falls ? kWidestFallPct : kWidestFloor)) {
    band.remark = Remark::kSwingsTooFar;
  } else {
    const double clean = CleanEdge(floor, band.current.in_points);
    band.proposed = Band{clean, Rounded(kWatchFloors * clean), band.current.in_points};
    if (falls && band.proposed->watch > kWidestFallPct) {
      band.proposed->watch = kWidestFallPct;
      band.remark = Remark::kWatchCutShort;
    }
  }
  return band;
}

// One comparison of a control.
struct ControlRow {
  Row row;
  std::optional<Remark> doubt;  // Why it may show more than noise.
};

void AddControlRows(const Catalog& catalog, const Assessment& control, const std::vector<PrNumber>& controls,
                    std::vector<ControlRow>& rows) {
  const auto add = [&](const Row& row, bool alone) {
    if (!IsBandedAndJudged(catalog, row)) return;
    ControlRow& added = rows.emplace_back(ControlRow{row});
    if (!alone) added.doubt = Remark::kSharedWindow;
    if (IsDoubtful(row)) added.doubt = Remark::kDoubtfulRow;
  };
  for (const Row& row : control.isolated.rows) add(row, true);
  const auto is_control = [&](PrNumber pr) { return std::ranges::count(controls, pr) > 0; };
  for (const Row& row : control.adjacent->rows) {
    if (const Window* window = control.adjacent->WindowOf(row, catalog)) {
      add(row, window->other_commits == 0 && std::ranges::all_of(window->pulls, is_control));
    }
  }
}

// What a clean band has to cover for the row to be clean. The learned judge may hold post against another level.
double WorseningToCover(const Catalog& catalog, const Row& row) {
  if (row.notes.Has(Note::kNotCorroborated)) return 0;
  const SeriesInfo& series = catalog[row.series];
  const Row from_level = CompareValues(row.series, series, row.baseline.value_or(*row.pre), *row.post);
  return std::max({0.0, Worsening(row, series).value_or(0), Worsening(from_level, series).value_or(0)});
}

// What the controls show of one metric.
struct Swings {
  std::optional<double> own, shared;  // The largest, either way.
  double worst = 0;                   // The largest for the worse, of any row.
  std::optional<Remark> doubt_of_worst;

  void Add(const ControlRow& one, std::optional<double> swing, double worse) {
    std::optional<double>& largest = one.doubt ? shared : own;
    if (swing && one.doubt != Remark::kDoubtfulRow) largest = std::max(largest.value_or(0), *swing);
    if (worse <= worst) return;
    worst = worse;
    doubt_of_worst = one.doubt;
  }
};

ProposedBand ProposeCovering(ProposedBand band, const Swings& swings) {
  const double noise = swings.own.value_or(swings.shared.value_or(0));
  if (!swings.own) band.remark = Remark::kSharedWindow;
  if (swings.worst > noise) band.remark = swings.doubt_of_worst;
  ProposedBand proposed = Propose(band, std::max(noise, swings.worst));
  if (proposed.remark != Remark::kSwingsTooFar || swings.worst == 0) return proposed;
  // A rate can rise further than any band can reach, and its falls must be covered all the same.
  band.remark = swings.doubt_of_worst;
  ProposedBand for_falls = Propose(band, std::max(swings.worst, band.current.clean));
  return for_falls.proposed ? for_falls : proposed;
}

bool HasBandOfDirection(const SeriesInfo& series) { return series.rule == nullptr || !series.rule->band; }

std::map<Direction, Band> WidenDirections(const Catalog& catalog, const BandedMetrics& metrics,
                                          const std::vector<ControlRow>& rows) {
  std::map<Direction, Band> widened;
  for (const auto& [row, doubt] : rows) {
    const SeriesInfo& series = catalog[row.series];
    const bool mixed = metrics.Of(row.series).better == Direction::kUnknown;
    if (!mixed || !HasBandOfDirection(series) || !IsFlagged(row.status)) continue;
    const double floor = WorseningToCover(catalog, row);
    const std::optional<Band> needed = Propose({"", series.direction, *series.band}, floor).proposed;
    if (!needed) continue;
    Band& band = widened.try_emplace(series.direction, *series.band).first->second;
    band.clean = std::max(band.clean, needed->clean);
    band.watch = std::max(band.watch, needed->watch);
  }
  return widened;
}

// Holds each flagged row against the band that it would get.
std::vector<SeriesId> StillFlagged(const Catalog& catalog, const BandedMetrics& metrics, const Calibration& calibration,
                                   const std::vector<ControlRow>& rows) {
  std::vector<SeriesId> flagged;
  std::set<SeriesId> listed;
  for (const auto& [row, doubt] : rows) {
    if (!IsFlagged(row.status)) continue;
    SeriesInfo series = catalog[row.series];
    const auto own = std::ranges::find(calibration.bands, metrics.Of(row.series).metric, &ProposedBand::metric);
    const auto of_direction = calibration.direction_bands.find(series.direction);
    bool stands = false;
    if (own != calibration.bands.end() && own->proposed) {
      series.band = own->proposed;
    } else if (HasBandOfDirection(series) && of_direction != calibration.direction_bands.end()) {
      series.band = of_direction->second;
    } else {
      stands = true;
    }
    stands = stands || IsFlagged(CompareValues(row.series, series, *row.pre, *row.post).band);
    if (stands && listed.insert(row.series).second) flagged.push_back(row.series);
  }
  return flagged;
}

}  // namespace

Calibration CalibrateByControls(Assessor& assessor, const std::vector<PrNumber>& controls) {
  const StageTimer timer(Stage::kCompare);
  const Catalog& catalog = assessor.snapshot().catalog();
  const BandedMetrics metrics(catalog);
  Calibration calibration;
  std::vector<ControlRow> rows;
  for (const PrNumber number : controls) {
    const Assessment control = assessor.Assess(number, Detail::kFull);
    AddControlRows(catalog, control, controls, rows);
    if (!control.failures.empty() || control.adjacent->missing > 0) calibration.not_measured.push_back(number);
  }
  std::map<std::string, Swings> swings;
  for (const ControlRow& one : rows) {
    swings[metrics.Of(one.row.series).metric].Add(one, metrics.SwingOf(one.row), WorseningToCover(catalog, one.row));
  }
  for (const auto& [metric, shown] : swings) {
    if (!shown.own && !shown.shared && shown.worst == 0) continue;
    calibration.bands.push_back(ProposeCovering(metrics.ByName().at(metric), shown));
  }
  if (calibration.bands.empty()) {
    throw InputError(
        fmt::format("control: nothing banded was compared for #{}; a control needs a nightly on each side, or its own "
                    "run and a pool",
                    fmt::join(controls, ", #")));
  }
  calibration.direction_bands = WidenDirections(catalog, metrics, rows);
  calibration.beyond_bands = StillFlagged(catalog, metrics, calibration, rows);
  return calibration;
}

Calibration CalibrateByHistory(Assessor& assessor) {
  const StageTimer timer(Stage::kCompare);
  const Snapshot& snapshot = assessor.snapshot();
  const LearnedRules& rules = snapshot.rules().learned;
  const Timeline& timeline = snapshot.timeline();
  const BandedMetrics metrics(snapshot.catalog());
  std::map<std::string, std::vector<double>> by_night;
  for (auto gap = std::max(NightlyIndex(1), timeline.End() - rules.history); gap < timeline.End(); ++gap) {
    std::map<std::string, double> largest;
    const auto adjacent = assessor.ForGap(gap, Detail::kFull);
    for (const Row& row : adjacent->rows) {
      // A row that bridges several gaps counts once.
      if (row.post_place != timeline.At(gap).place) continue;
      if (!IsBandedAndJudged(snapshot.catalog(), row) || IsDoubtful(row)) continue;
      if (const auto swing = metrics.SwingOf(row)) {
        double& of_metric = largest[metrics.Of(row.series).metric];
        of_metric = std::max(of_metric, *swing);
      }
    }
    for (const auto& [metric, swing] : largest) by_night[metric].push_back(swing);
  }
  Calibration calibration;
  for (const auto& [metric, band] : metrics.ByName()) {
    std::vector<double>& swings = by_night[metric];
    if (std::ssize(swings) < rules.min_history) continue;
    calibration.bands.push_back(Propose(band, Rounded(QuantileInPlace(swings, rules.usual_quantile))));
  }
  if (calibration.bands.empty()) {
    throw InputError(fmt::format(
        "no banded metric has the {} nightlies that calibrating from history takes; add results, or give --control PR",
        rules.min_history + 1));
  }
  return calibration;
}

}  // namespace nightjar
