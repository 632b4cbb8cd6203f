#include "analysis/tuning/backtest.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <random>
#include <set>
#include <utility>

#include "analysis/compare/checks.h"
#include "analysis/judge/bands.h"
#include "analysis/judge/learned_judge.h"
#include "base/error.h"
#include "base/stages.h"
#include "base/statistics.h"

namespace nightjar {
namespace {

// One series on one night, with the nightlies that came later.
struct ReplayedStep {
  SeriesId series = 0;
  SeriesStep step;
  bool quiet = false;
};

// The steps of one night that share a kind and a pre, and are therefore judged together.
using ReplayedWindow = std::vector<ReplayedStep>;

int NightsBeforeReplay(const Rules& rules) { return std::max(kQuietNights, rules.learned.min_history); }

bool IsQuietAt(const SeriesStep& step, const Rules& rules) {
  if (std::cmp_less(step.post, NightsBeforeReplay(rules)) || step.post + kQuietNights > step.values.size()) {
    return false;
  }
  const auto post = step.values.begin() + static_cast<std::ptrdiff_t>(step.post);
  const double before = Median({post - kQuietNights, post});
  return before > 0 && std::abs(Median({post, post + kQuietNights}) / before - 1) * 100 < kQuietPct;
}

std::vector<ReplayedWindow> WindowsEndingAt(const Snapshot& snapshot, Place place) {
  const Timeline& timeline = snapshot.timeline();
  std::map<std::pair<int, Place>, ReplayedWindow> by_kind_and_pre;
  for (const SeriesId id : snapshot.catalog().SortedDeciding()) {
    const SeriesInfo& series = snapshot.catalog()[id];
    const Column& column = timeline[id];
    const SeriesStep step{column.values(), column.places(), column.From(place), series.direction};
    if (!series.band || series.band->in_points || step.post == 0 || !column.At(place)) continue;
    const Place pre = column.places()[step.post - 1];
    if (timeline.Distance(pre, place) > snapshot.rules().max_gap) continue;
    by_kind_and_pre[{series.kind, pre}].push_back({id, step, IsQuietAt(step, snapshot.rules())});
  }
  std::vector<ReplayedWindow> windows;
  windows.reserve(by_kind_and_pre.size());
  for (auto& entry : by_kind_and_pre) windows.push_back(std::move(entry.second));
  return windows;
}

// One row for each step, as the judge of `score` saw it with that many nightlies at hand.
std::vector<Row> Rejudge(const Snapshot& snapshot, const ReplayedWindow& window, const BacktestScore& score) {
  std::vector<Row> rows;
  std::vector<SeriesStep> steps;
  for (const auto& [id, step, quiet] : window) {
    Row row = CompareValues(id, snapshot.catalog()[id], step.values[step.post - 1], step.values[step.post]);
    row.pre_place = step.places[step.post - 1];
    row.post_place = step.places[step.post];
    rows.push_back(row);
    const size_t at_hand = std::min(step.values.size(), step.post + score.nightlies);
    steps.push_back({step.values.first(at_hand), step.places.first(at_hand), step.post, step.better});
  }
  if (score.judge == JudgeKind::kBands) return rows;
  const auto findings = JudgeSteps(steps, snapshot.rules().learned);
  for (size_t i = 0; i < rows.size(); ++i) {
    if (const auto& finding = findings[i]) rows[i].status = finding->StatusGiven(rows[i].band);
  }
  return rows;
}

// Witnesses and known confounds clear some alarms, whoever judges.
void CheckReplayed(const Snapshot& snapshot, std::vector<Row>& rows) {
  std::vector<Row*> flagged;
  for (Row& row : rows) {
    if (!IsFlagged(row.status)) continue;
    ReadWitness(snapshot, row);
    flagged.push_back(&row);
  }
  if (flagged.empty()) return;
  const Row& any = *flagged.front();
  Window window = MakeWindow(snapshot, snapshot.catalog()[any.series].kind, *any.pre_place, *any.post_place);
  CheckWindow(snapshot, window, flagged);
}

void CountAlarms(const Snapshot& snapshot, const std::vector<ReplayedWindow>& windows, BacktestScore& score) {
  Status worst = Status::kClean;
  Status worst_quiet = Status::kClean;
  for (const ReplayedWindow& window : windows) {
    std::vector<Row> rows = Rejudge(snapshot, window, score);
    CheckReplayed(snapshot, rows);
    for (size_t i = 0; i < rows.size(); ++i) {
      worst = std::max(worst, rows[i].status);
      if (window[i].quiet) worst_quiet = std::max(worst_quiet, rows[i].status);
    }
  }
  score.alarms += worst == Status::kRegression ? 1 : 0;
  score.false_alarms += worst_quiet == Status::kRegression ? 1 : 0;
  score.false_flags += IsFlagged(worst_quiet) ? 1 : 0;
}

// A planted slowdown stands for a real one, which its witness would corroborate; so the checks do not run.
void CountCatches(const Snapshot& snapshot, ReplayedWindow window, size_t target, Backtest& backtest) {
  SeriesStep& step = window[target].step;
  const std::span<const double> real = step.values;
  std::vector<double> planted(real.begin(), real.end());
  step.values = planted;
  for (size_t size = 0; size < kPlantedPcts.size(); ++size) {
    const double factor = 1 + (step.better == Direction::kHigher ? -1 : 1) * kPlantedPcts[size] / 100.0;
    for (size_t night = step.post; night < real.size(); ++night) planted[night] = real[night] * factor;
    for (BacktestScore& score : backtest.scores) {
      score.caught[size] += Rejudge(snapshot, window, score)[target].status == Status::kRegression ? 1 : 0;
    }
  }
}

}  // namespace

Backtest RunBacktest(const Snapshot& snapshot, const BacktestOptions& options) {
  const StageTimer timer(Stage::kCompare);
  const std::vector<Nightly>& nightlies = snapshot.timeline().Nightlies();
  Backtest backtest;
  std::set<SeriesId> ever_quiet;
  std::mt19937 random(options.seed);
  for (auto night = nightlies.rbegin(); night != nightlies.rend() && backtest.nights < options.nights; ++night) {
    const std::vector<ReplayedWindow> windows = WindowsEndingAt(snapshot, night->place);
    std::vector<std::pair<const ReplayedWindow*, size_t>> quiet;
    for (const ReplayedWindow& window : windows) {
      for (size_t i = 0; i < window.size(); ++i) {
        if (!window[i].quiet) continue;
        quiet.emplace_back(&window, i);
        ever_quiet.insert(window[i].series);
      }
    }
    if (quiet.empty()) continue;
    if (backtest.nights++ == 0) backtest.last_place = night->place;
    backtest.first_place = night->place;
    for (BacktestScore& score : backtest.scores) CountAlarms(snapshot, windows, score);
    // The engine's numbers are the same with every standard library; a distribution's are not.
    const auto [window, target] = quiet[random() % quiet.size()];
    CountCatches(snapshot, *window, target, backtest);
  }
  if (backtest.nights == 0) {
    throw InputError(fmt::format(
        "no night can be replayed: that takes a series, banded in percent, with {} nightlies or more and a level that "
        "holds for {} of them (nightlies in the results: {})",
        NightsBeforeReplay(snapshot.rules()) + kQuietNights, 2 * kQuietNights, nightlies.size()));
  }
  backtest.series = static_cast<int>(ever_quiet.size());
  return backtest;
}

}  // namespace nightjar
