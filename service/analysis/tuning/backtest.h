#pragma once

// analysis/tuning: helps a team choose its rules. A backtest replays past nights with planted slowdowns, and counts
// each judge's false alarms and catches. Calibration proposes bands from the swings of control PRs, or from a quantile
// of the history's own.

#include <array>
#include <cstdint>

#include "analysis/history/snapshot.h"

namespace nightjar {

// A series is quiet at a night when the medians of this many nightlies before it, and as many from it on, differ by
// less than kQuietPct. With that hindsight, an alarm on it is false.
inline constexpr int kQuietNights = 7;
inline constexpr int kQuietPct = 3;

inline constexpr std::array<int, 2> kPlantedPcts = {10, 20};

struct BacktestOptions {
  int nights = 365;  // The latest that can be replayed.
  uint32_t seed = 1;
};

// What one judge did. Each count is of nights.
struct BacktestScore {
  JudgeKind judge = JudgeKind::kBands;
  int nightlies = 1;                              // At hand, from the night itself on.
  int alarms = 0;                                 // Some series was a regression.
  int false_alarms = 0;                           // A quiet one was.
  int false_flags = 0;                            // A quiet one was a regression or `watch`.
  std::array<int, kPlantedPcts.size()> caught{};  // The quiet series that was made worse was a regression.
};

struct Backtest {
  int nights = 0;
  int series = 0;  // That were quiet on some night.
  Place first_place;
  Place last_place;
  std::array<BacktestScore, 3> scores = {{{JudgeKind::kBands, 1}, {JudgeKind::kLearned, 1}, {JudgeKind::kLearned, 2}}};
};

// Replays each night that has a quiet series, showing the judges only the nightlies at hand. Metrics banded in points
// are left out. Throws InputError if there is no such night.
Backtest RunBacktest(const Snapshot& snapshot, const BacktestOptions& options);

}  // namespace nightjar
