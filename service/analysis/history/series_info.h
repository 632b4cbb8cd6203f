#pragma once

#include <optional>
#include <span>
#include <string>

#include "base/text.h"
#include "model/results.h"
#include "model/rules.h"

namespace nightjar {

// A series under its canonical name, with what the rules say of it.
struct SeriesInfo : Series {
  int kind = 0;
  int group = 0;             // Shared by the series of one scenario, backend and testbed.
  std::optional<Band> band;  // Empty for an info metric and for a counter.
  const MetricRule* rule = nullptr;
  const CounterRule* counter = nullptr;
  // Differences are held against its band, so its values are converted to the rule's unit as they come in.
  bool kept_in_rule_unit = false;

  // These may be its own, by the rules' [[series]] entries.
  bool retired = false;             // Its absence is no news.
  bool min_change_is_edge = false;  // `min_change_pct` is only the watch edge of a band that the user wrote.
  JudgeKind judge = JudgeKind::kBands;
  std::optional<double> min_change_pct;
  std::optional<double> min_change_abs;  // In the unit of its values.
  std::optional<Mute> mute;              // A counter has none.
  std::span<const std::string> owners;

  bool Quoted() const { return rule == nullptr || rule->quoted; }
  bool NeitherWayIsBetter() const { return rule != nullptr && AnyGlobMatches(rule->info_in, scenario); }
  bool Decides() const { return band || counter != nullptr; }
  // `time` is that of the nightly or run that is to be judged.
  bool MutedAt(Time time) const { return mute && mute->since <= time && (!mute->until || time < *mute->until); }
  // The results' unit, else the rules'.
  const std::string& Unit() const {
    return rule != nullptr && (unit.empty() || (kept_in_rule_unit && unit == rule->base_unit)) ? rule->unit : unit;
  }
  // How many of `given` make one of the rule's unit; 1 unless readers convert that unit to `given`.
  double RuleUnitIn(std::string_view given) const {
    return rule != nullptr && given == rule->base_unit ? rule->unit_size : 1;
  }
  // What a value in `given` is divided by as it comes in.
  double DivisorFor(std::string_view given) const { return kept_in_rule_unit ? RuleUnitIn(given) : 1; }
};

// `series` has its canonical names, and the unit and direction that results gave. The result points into `rules`.
SeriesInfo ApplyRules(const Rules& rules, Series series, int group);

}  // namespace nightjar
