#include "formats/rules/learned_rules_reader.h"

namespace nightjar {

void ReadLearnedRules(TomlTable& table, LearnedRules& rules) {
  Override(rules.false_alarm_pct, table.Number("false_alarm_pct", 0.01, 100));
  Override(rules.record_nights, table.Integer("record_nights", 10, 1000));
  Override(rules.min_change_pct, table.Number("min_change_pct", 0, 99));
  Override(rules.min_history, table.Integer("min_history", 3, 1000));
  Override(rules.history, table.Integer("history", 3, 1000));
  Override(rules.follow_up, table.Integer("follow_up", 1, 30));
  if (rules.history < rules.min_history) table.Fail("history", "cannot be less than min_history");

  Override(rules.threshold, table.Number("threshold", 1, 100));
  Override(rules.threshold_per_tenfold, table.Number("threshold_per_tenfold", 0, 10));
  Override(rules.watch_margin, table.Number("watch_margin", 0, 100));
  Override(rules.familiar_visits, table.Integer("familiar_visits", 1, 1000));
  if (rules.watch_margin >= rules.threshold) table.Fail("watch_margin", "must be less than threshold");

  Override(rules.split_threshold, table.Number("split_threshold", 1, 100));
  Override(rules.min_noise_nights, table.Integer("min_noise_nights", 3, 1000));
  Override(rules.outlier_cap, table.Number("outlier_cap", 1, 100));
  Override(rules.noise_floor_pct, table.Number("noise_floor_pct", 0.000001, 99));
  Override(rules.usual_quantile, table.Number("usual_quantile", 0.5, 1));

  Override(rules.machine_min_series, table.Integer("machine_min_series", 3, 1000000));
  Override(rules.machine_correlation, table.Number("machine_correlation", 0, 1));
  Override(rules.machine_margin, table.Number("machine_margin", 0, 100));
  Override(rules.machine_share, table.Number("machine_share", 0.01, 1));
  Override(rules.machine_max_factor, table.Number("machine_max_factor", 1, 1000000));

  Override(rules.drift_nights, table.Integer("drift_nights", 12, 1000));
  Override(rules.drift_threshold, table.Number("drift_threshold", 1, 100));
}

}  // namespace nightjar
