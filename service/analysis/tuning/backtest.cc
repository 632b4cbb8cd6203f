#include "analysis/tuning/backtest.h"

#include <fmt/format.h>

#include <algorithm>
#include <random>
#include <set>
#include <utility>

#include "analysis/tuning/hindsight.h"
#include "analysis/tuning/replay.h"
#include "base/error.h"
#include "base/stages.h"

namespace nightjar {
namespace {

// The numbers of nightlies at hand after which the learned judge is asked.
constexpr std::array kNightliesAtHand = {1, 2, 3, 5, 8};
// A history too short for kHindsightNights is replayed with as few as this.
constexpr int kLeastHindsight = 7;
// A night's slowdowns are planted together, but in no more than one series of this many: more would move the suite.
constexpr size_t kSeriesPerPlant = 10;

// The series that a night's authors have been told of so far.
struct Told {
  std::set<SeriesId> alarmed;
  std::set<SeriesId> flagged;

  void Add(const std::vector<Row>& rows) {
    for (const Row& row : rows) {
      flagged.insert(row.series);
      if (row.status == Status::kRegression) alarmed.insert(row.series);
    }
  }
};

// One slowdown of each size, in any series that has all the nights around, however noisy. Small suites repeat a series.
std::vector<Plant> PickPlants(const Catalog& catalog, std::span<const SeriesStep> steps, int hindsight,
                              std::mt19937& random) {
  std::vector<SeriesId> eligible;
  std::vector<SeriesId> left;
  for (const SeriesStep& step : steps) {
    const bool whole = step.post == kHindsightNights && std::ssize(step.FromPost()) >= hindsight;
    if (whole && !catalog[step.series].band->in_points && std::ranges::min(step.values) > 0) {
      eligible.push_back(step.series);
    }
  }
  std::vector<Plant> plants;
  for (const int pct : kPlantedPcts) {
    if (left.empty()) left = eligible;
    if (left.empty()) break;
    // The engine's numbers are the same with every standard library; a distribution's are not.
    const auto picked = left.begin() + static_cast<std::ptrdiff_t>(random() % left.size());
    plants.push_back({*picked, pct});
    left.erase(picked);
  }
  return plants;
}

class Backtester {
 public:
  Backtester(const Snapshot& snapshot, uint32_t seed, int hindsight)
      : snapshot_(snapshot),
        hindsight_(hindsight),
        random_(seed),
        bands_(snapshot, JudgeKind::kBands),
        learned_(snapshot, JudgeKind::kLearned) {
    result_.scores.push_back({JudgeKind::kBands, 1});
    for (const int nightlies : kNightliesAtHand) result_.scores.push_back({JudgeKind::kLearned, nightlies});
  }

  void ReplayNight(NightlyIndex night) {
    const std::vector<SeriesStep> steps = bands_.StepsAt(night);
    if (steps.empty()) return;
    result_.last_place = snapshot_.timeline().At(night).place;
    if (result_.nights++ == 0) result_.first_place = result_.last_place;
    lasted_.clear();
    for (const SeriesStep& step : steps) {
      series_.insert(step.series);
      if (HasLasted(step, snapshot_.catalog()[step.series])) lasted_.insert(step.series);
      if (IsClearStep(step)) clear_steps_.emplace_back(step.series, night);
    }
    const std::vector<Plant> plants = PickPlants(snapshot_.catalog(), steps, hindsight_, random_);
    for (const JudgeKind judge : {JudgeKind::kBands, JudgeKind::kLearned}) {
      CountAlarms(judge, night, steps);
      const size_t together = steps.size() >= kSeriesPerPlant * plants.size() ? plants.size() : 1;
      for (size_t i = 0; i < plants.size(); i += together) {
        CountCatches(judge, night, steps, std::span(plants).subspan(i, together));
      }
    }
  }

  Backtest Finish() {
    result_.series = static_cast<int>(series_.size());
    for (const auto& [id, night] : clear_steps_) {
      result_.ends.clear_steps.Add(regressions_.lower_bound({id, night - 1}) !=
                                   regressions_.upper_bound({id, night + 1}));
    }
    return result_;
  }

 private:
  Replay& ReplayOf(JudgeKind judge) { return judge == JudgeKind::kBands ? bands_ : learned_; }

  bool IsFalse(const std::set<SeriesId>& named) const {
    return !named.empty() && std::ranges::none_of(named, [&](SeriesId id) { return lasted_.contains(id); });
  }

  void CountAlarms(JudgeKind judge, NightlyIndex night, std::span<const SeriesStep> steps) {
    Told told;
    for (BacktestScore& score : result_.scores) {
      if (score.judge != judge) continue;
      told.Add(ReplayOf(judge).Flagged(night, steps, score.nightlies));
      score.alarms.Add(!told.alarmed.empty());
      score.false_alarms.Add(IsFalse(told.alarmed));
      score.false_flags.Add(IsFalse(told.flagged));
    }
    if (judge != snapshot_.rules().judge) return;
    const std::vector<Row> last = ReplayOf(judge).Flagged(night, steps, snapshot_.rules().learned.follow_up + 1);
    Told end;
    end.Add(last);
    told.Add(last);
    BacktestEnds& ends = result_.ends;
    ends.false_alarms.Add(IsFalse(told.alarmed));
    ends.regressions.Add(!end.alarmed.empty());
    ends.false_regressions.Add(IsFalse(end.alarmed));
    ends.watches.Add(end.alarmed.empty() && !end.flagged.empty());
    for (const SeriesId id : end.alarmed) regressions_.emplace(id, night);
  }

  void CountCatches(JudgeKind judge, NightlyIndex night, std::span<const SeriesStep> steps,
                    std::span<const Plant> plants) {
    Told told;
    const auto caught = [&](const Plant& plant) { return told.alarmed.contains(plant.series); };
    for (BacktestScore& score : result_.scores) {
      if (score.judge != judge) continue;
      if (!std::ranges::all_of(plants, caught)) {
        told.Add(ReplayOf(judge).Flagged(night, steps, score.nightlies, plants));
      }
      for (const Plant& plant : plants) {
        const size_t size = std::ranges::find(kPlantedPcts, plant.pct) - kPlantedPcts.begin();
        score.caught[size].Add(caught(plant));
        score.noticed[size].Add(told.flagged.contains(plant.series));
      }
    }
  }

  const Snapshot& snapshot_;
  int hindsight_;
  std::mt19937 random_;
  Replay bands_;
  Replay learned_;
  Backtest result_;
  std::set<SeriesId> series_;
  std::set<SeriesId> lasted_;  // Of the night that is being replayed.
  std::vector<std::pair<SeriesId, NightlyIndex>> clear_steps_;
  std::set<std::pair<SeriesId, NightlyIndex>> regressions_;
};

}  // namespace

Backtest RunBacktest(const Snapshot& snapshot, const BacktestOptions& options) {
  const StageTimer timer(Stage::kCompare);
  const int nightlies = snapshot.timeline().End().value();
  const int hindsight = std::clamp(nightlies - kHindsightNights, kLeastHindsight, kHindsightNights);
  const int end = nightlies - hindsight + 1;
  Backtester backtester(snapshot, options.seed, hindsight);
  for (int night = std::max(kHindsightNights, end - options.nights); night < end; ++night) {
    backtester.ReplayNight(NightlyIndex(night));
  }
  Backtest backtest = backtester.Finish();
  if (backtest.nights == 0) {
    throw InputError(
        fmt::format("no night can be replayed: that takes a judged series, and {} nightlies or more (nightlies in the "
                    "results: {})",
                    kHindsightNights + kLeastHindsight, nightlies));
  }
  return backtest;
}

}  // namespace nightjar
