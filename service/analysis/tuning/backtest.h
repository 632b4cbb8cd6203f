#pragma once

// analysis/tuning: helps a team choose its rules. A backtest replays past nights with planted slowdowns, and counts
// what each judge would have told their authors. Calibration proposes bands from the swings of control PRs, or from a
// quantile of the history's own.

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "analysis/history/snapshot.h"

namespace nightjar {

inline constexpr std::array<int, 3> kPlantedPcts = {10, 20, 50};

struct BacktestOptions {
  int nights = 365;  // The latest that can be replayed.
  uint32_t seed = 1;
};

struct Share {
  int count = 0;
  int of = 0;

  void Add(bool counts) {
    count += counts ? 1 : 0;
    ++of;
  }
  // Empty if there was nothing to count.
  std::optional<double> Pct() const { return of == 0 ? std::nullopt : std::optional(100.0 * count / of); }

  friend bool operator==(const Share&, const Share&) = default;
};

// What one judge had told a night's authors by the time that so many nightlies were at hand, the night's own included.
struct BacktestScore {
  JudgeKind judge = JudgeKind::kBands;
  int nightlies = 1;
  // Of the nights.
  Share alarms;        // Some series was a regression.
  Share false_alarms;  // And none of those lasted.
  Share false_flags;   // The same for regressions and watches together.
  // Of the planted slowdowns of each size.
  std::array<Share, kPlantedPcts.size()> caught{};   // It was a regression.
  std::array<Share, kPlantedPcts.size()> noticed{};  // It was that or a watch.
};

// Where the rules' own judge left each night.
struct BacktestEnds {
  Share false_alarms;  // Of the nights: ever, even if withdrawn.
  Share regressions;
  Share false_regressions;
  Share watches;
  Share clear_steps;  // Of those: a regression, give or take a night.
};

struct Backtest {
  int nights = 0;
  int series = 0;
  Place first_place;
  Place last_place;
  std::vector<BacktestScore> scores;  // The bands with one nightly, then the learned judge with more and more.
  BacktestEnds ends;
};

// Replays each night that has enough nightlies before and after it, over all judged series. Throws InputError if there
// is no such night.
Backtest RunBacktest(const Snapshot& snapshot, const BacktestOptions& options);

}  // namespace nightjar
