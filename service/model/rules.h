#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/learned_rules.h"
#include "model/results.h"

namespace nightjar {

// How much worse a value may get: up to `clean`, then up to `watch`, then it is a regression.
struct Band {
  double clean = 0;
  double watch = 0;
  bool in_points = false;  // Differences, with the edge in the worse band; else percent, with the edge in the better.
  bool by_user = false;    // A user's file set it, and not by copying built-in rules.
};

struct MetricRule {
  std::string name;  // May be a glob.
  std::vector<std::string> aliases;
  std::string unit;       // Of its band in points, of its part in identities, and of results that name none.
  std::string base_unit;  // What readers convert that unit to.
  double unit_size = 1;   // In `base_unit`.
  Direction better = Direction::kUnknown;
  std::optional<Band> band;  // Else the band of its direction, if the rules have one.
  bool info = false;         // Never banded.
  bool quoted = true;        // If false, left out of every table.
  std::string witness;       // A metric that must move with it.
  double witness_pct = 0;
  std::optional<double> warn_pct;    // Though it is not judged, a rise of more than this gets a warning.
  std::vector<std::string> info_in;  // Globs of the scenarios in which neither way is better.
};

struct CounterRule {
  std::string name;
  std::vector<std::string> aliases;
  bool zero_if_ran = false;  // A scenario that reported anything counts as zero.
};

struct KindRule {
  std::string name;
  std::string suffix;
};

// A change to the benchmark harness. The lists hold globs; an empty one matches everything.
struct Confound {
  std::optional<PrNumber> pr;
  std::string commit;
  std::vector<std::string> metrics;
  std::vector<std::string> scenarios;
  std::vector<std::string> backends;
  std::string reason;
};

// Something that must hold among the metrics of one scenario in one run.
struct Identity {
  std::vector<std::string> ascending;  // Each is at most the next.
  std::vector<std::string> product;    // Or: these multiply to `equals`.
  std::string equals;
  double tolerance_pct = 0;
};

enum class JudgeKind { kBands, kLearned };

inline std::string_view Name(JudgeKind judge) { return judge == JudgeKind::kBands ? "bands" : "learned"; }

// A series that is muted is shown, but not judged.
struct Mute {
  std::string reason;
  std::optional<Time> until;  // What is measured from then on is judged again.
  std::optional<Time> since;  // What was measured before then stays judged. Only a command sets it.
};

// A [[series]] entry. The lists hold globs; an empty one matches everything. An empty key leaves the series as it is.
struct SeriesRule {
  std::string source;  // Such as "own.toml:12".
  std::vector<std::string> scenarios;
  std::vector<std::string> metrics;
  std::vector<std::string> backends;
  std::vector<std::string> testbeds;
  std::optional<std::string> mute;  // The reason. Empty text lifts an earlier entry's mute.
  std::optional<Time> until;
  std::optional<bool> retired;
  std::optional<JudgeKind> judge;
  std::optional<double> clean;
  std::optional<double> watch;
  std::optional<Direction> better;
  std::optional<double> min_change_pct;
  std::optional<double> min_change_abs;
  std::optional<std::vector<std::string>> owners;
};

// The numbers and names of the method that a user can set. docs/rules.md describes each.
struct Rules {
  std::string name;
  std::string hash;  // Of the text of the file and those that it extends.
  JudgeKind judge = JudgeKind::kBands;
  std::vector<std::string> known_scenarios;
  std::vector<std::pair<std::string, std::string>> renames;  // Of scenarios, old to new. The last that matches wins.
  std::vector<KindRule> kinds;  // At least one. The first suffix that matches wins; the first kind is the default.
  int max_gap = 0;
  int await_nightlies = 0;
  int pool_min_runs = 0;
  int pool_widen_weeks = 0;
  bool one_vote_per_pr = false;
  bool pool_against_nightly = false;  // PR runs and nightlies are measured alike.
  int range_median_of = 0;
  std::map<Direction, Band> direction_bands;
  std::vector<MetricRule> metrics;  // An exact name wins; then the last glob that matches.
  std::vector<CounterRule> counters;
  std::vector<SeriesRule> series;  // Later entries win, key by key.
  std::vector<Confound> confounds;
  std::vector<std::string> harness_paths;
  int synchronised_scenarios = 0;
  std::vector<Identity> identities;
  double unbelievable_factor = 0;
  std::vector<std::string> comment_paths;
  std::vector<std::string> inert_paths;  // A PR that touches only these is no suspect.
  int max_alarmed = 0;                   // A regression with more suspects alarms none of them.
  LearnedRules learned;

  // The name that results' `scenario` goes by now. Applied once, as results come in.
  std::string RenamedScenario(const std::string& scenario) const;
  // The name that `metric` is an alias of, or else itself. Case, spaces and underscores matter only in a tie.
  std::string_view CanonicalMetric(std::string_view metric) const;
  const MetricRule* FindMetric(std::string_view metric) const;
  const CounterRule* FindCounter(std::string_view metric) const;

  // An index into `kinds`.
  int KindOf(std::string_view scenario) const;
  // The scenario without its kind's suffix.
  std::string_view BaseName(std::string_view scenario) const;
  // True if a glob matches the scenario with or without its kind's suffix.
  bool MatchesScenario(const std::vector<std::string>& globs, std::string_view scenario) const;
  // True if a glob matches the metric, or is an alias of it.
  bool MatchesMetric(const std::vector<std::string>& globs, std::string_view metric) const;
  // `one` goes by its canonical names.
  bool Matches(const SeriesRule& rule, const Series& one) const;

  // True if there are paths, and all are `inert_paths` or none is one of `comment_paths`.
  bool AreInert(const std::vector<std::string>& paths) const;

  // A rule that names the metric wins over the results; the results win over a glob.
  Direction DirectionOf(std::string_view metric, Direction reported) const;
};

// True if `path` is one of `patterns`, lies under one, or matches one as a glob.
bool MatchesPath(const std::vector<std::string>& patterns, std::string_view path);

}  // namespace nightjar
