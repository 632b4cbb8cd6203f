#pragma once

namespace nightjar {

// The [learned] table of a rules file. docs/noise.md describes each key. Thresholds count standard errors.
struct LearnedRules {
  double false_alarm_pct = 0;  // The budget, in percent of nights. 100 lifts it.
  int record_nights = 0;       // The most earlier nightlies whose faded findings set the bar for an alarm.

  double min_change_pct = 0;  // A smaller change is never a regression.
  int min_history = 0;        // With fewer earlier nightlies, the suite lends its noise.
  int history = 0;            // The most earlier nightlies that the judge reads.
  int follow_up = 0;          // The most nightlies after post that the judge reads.

  double threshold = 0;              // The least for a regression, in a suite of one series.
  double threshold_per_tenfold = 0;  // Added for each tenfold of series.
  double watch_margin = 0;           // This far short of the threshold is `watch`.
  int familiar_visits = 0;           // A level that the series has visited more often than this is no news.

  double split_threshold = 0;  // For a past change of level or of noise.
  int min_noise_nights = 0;    // The fewest nightlies that show a change of noise.
  double outlier_cap = 0;      // In standard deviations: how far one night can pull a level.
  double noise_floor_pct = 0;  // No series is taken to be steadier.
  double usual_quantile = 0;   // The share of night-to-night changes that "usually" covers.

  int machine_min_series = 0;      // A smaller suite says nothing of the machine.
  double machine_correlation = 0;  // A series that follows the suite this closely is judged net of it.
  double machine_margin = 0;       // Added to the threshold for a rise that the whole suite shares.
  double machine_share = 0;        // The suite moved with a series if it went this share of the way.
  double machine_max_factor = 0;   // No machine makes the suite more times slower than this.

  int drift_nights = 0;  // The most nightlies that a drift spans.
  double drift_threshold = 0;

  bool HasBudget() const { return false_alarm_pct < 100; }
};

}  // namespace nightjar
