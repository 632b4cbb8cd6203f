#include "analysis/compare/checks.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>

#include "analysis/history/pull_subjects.h"
#include "analysis/judge/bands.h"
#include "base/text.h"

namespace nightjar {
namespace {

void CheckWitness(Row& row, const MetricRule& rule) {
  if (!row.witness_pre || !row.witness_post) return row.notes.Add(Note::kUnchecked);
  const double sign = *row.delta_abs > 0 ? 1 : -1;
  const auto moved_pct = DeltaPct(*row.witness_pre, *row.witness_post);
  if (moved_pct ? Rounded(sign * *moved_pct) > rule.witness_pct : sign * *row.witness_post > 0) return;
  row.notes.Add(Note::kNotCorroborated);
  row.status = Status::kClean;
  row.improved = false;
  row.confirmation.reset();
}

bool IsBeyondBelief(const Row& row, const SeriesInfo& series, double factor) {
  if (!row.improved || series.band->in_points || *row.pre <= 0) return false;
  return series.direction == Direction::kHigher ? *row.post >= *row.pre * factor : *row.post * factor <= *row.pre;
}

// True if the series once stayed at about post's level, so that the improvement only undoes a regression. A stay is
// three nightlies, or begins the series: one broken run is no excuse for another.
bool ReturnsToEarlierLevel(const Snapshot& snapshot, const Row& row) {
  constexpr size_t kNightliesOfStay = 3;
  constexpr double kSameLevelFactor = 1.5;
  if (!row.pre_place) return false;
  const Column& column = snapshot.timeline()[row.series];
  size_t stayed = 0;
  for (size_t point = 0; point < column.From(*row.pre_place); ++point) {
    const double value = column.values()[point];
    stayed = value > 0 && value < *row.post * kSameLevelFactor && *row.post < value * kSameLevelFactor ? stayed + 1 : 0;
    if (stayed == kNightliesOfStay || stayed == point + 1) return true;
  }
  return false;
}

void Distrust(Row& row) {
  row.notes.Add(Note::kSuspect);
  row.improved = false;
}

bool Holds(const BoundIdentity& bound, const Snapshot& snapshot, Place place) {
  const Catalog& catalog = snapshot.catalog();
  constexpr double kRoundingSlack = 1e-12;
  const double slack = bound.identity->tolerance_pct / 100 + kRoundingSlack;
  const bool ascending = bound.identity->equals.empty();
  // Identities are written in the rules' units, but an order holds in any unit that all its terms share.
  const auto like_first = [&](SeriesId id) { return catalog[id].Unit() == catalog[bound.series.front()].Unit(); };
  const bool as_stored = ascending && std::ranges::all_of(bound.series, like_first);
  std::optional<double> so_far;
  for (const SeriesId id : bound.series) {
    auto value = snapshot.timeline()[id].At(place);
    if (!value && !ascending) return true;
    if (!value) continue;
    if (!as_stored) *value /= catalog[id].RuleUnitIn(catalog[id].Unit());
    if (ascending && so_far && *so_far > *value + slack * std::abs(*value)) return false;
    if (!ascending && id == bound.series.back()) return std::abs(*so_far - *value) <= slack * std::abs(*value);
    so_far = ascending ? *value : so_far.value_or(1) * *value;
  }
  return true;
}

std::optional<BrokenIdentity> FindBrokenIdentity(const Snapshot& snapshot, const Window& window,
                                                 const SeriesInfo& series) {
  for (const BoundIdentity& bound : snapshot.catalog().Identities(series.group)) {
    for (const Place place : {window.post, window.pre}) {
      if (!Holds(bound, snapshot, place)) return BrokenIdentity{bound, place};
    }
  }
  return std::nullopt;
}

void CheckIdentities(const Snapshot& snapshot, Window& window, std::span<Row* const> rows) {
  std::optional<int> group;
  std::optional<BrokenIdentity> broken;
  for (Row* row : rows) {
    const SeriesInfo& series = snapshot.catalog()[row->series];
    if (series.group != group) {
      group = series.group;
      broken = FindBrokenIdentity(snapshot, window, series);
      if (broken) window.broken_identities.push_back(*broken);
    }
    if (broken) {
      Distrust(*row);
    } else if (row->notes.Has(Note::kSuspect)) {
      window.beyond_belief.push_back(row->series);
    }
  }
}

void CheckKnownConfounds(const Snapshot& snapshot, Window& window, std::span<Row* const> rows) {
  for (const Confound* confound : ConfoundsIn(snapshot, window)) {
    bool explained = false;
    for (Row* row : rows) {
      if (!Explains(*confound, snapshot.catalog()[row->series], snapshot.rules())) continue;
      explained = explained || row->Moved() || row->notes.Has(Note::kNotCorroborated);
      row->notes.Add(Note::kConfound);
      row->status = std::min(row->status, Status::kWatch);
      row->improved = false;
    }
    if (explained) window.confounds.push_back(confound);
  }
}

// Leaves out the rows that a known confound explains; empty if that is all of them.
std::optional<SuspectedConfound> Suspect(const Catalog& catalog, std::span<Row* const> rows, Place place) {
  std::set<std::string> metrics;
  std::set<std::string> scenarios;
  for (const Row* row : rows) {
    if (row->notes.Has(Note::kConfound)) continue;
    metrics.insert(catalog[row->series].metric);
    scenarios.insert(catalog[row->series].scenario);
  }
  if (metrics.empty()) return std::nullopt;
  return SuspectedConfound{{}, place, {metrics.begin(), metrics.end()}, {scenarios.begin(), scenarios.end()}};
}

std::vector<std::string> HarnessFiles(const Snapshot& snapshot, Place from, Place to) {
  std::vector<std::string> files;
  if (snapshot.rules().harness_paths.empty()) return files;
  if (const auto paths = snapshot.PathsChanged(from, to)) {
    std::copy_if(paths->begin(), paths->end(), std::back_inserter(files),
                 [&](const std::string& path) { return MatchesPath(snapshot.rules().harness_paths, path); });
  }
  return files;
}

// A commit of the window at which the harness comes to differ from pre's.
Place HarnessCommit(const Snapshot& snapshot, const Window& window) {
  Place same = window.pre;
  Place differs = window.post;
  while (differs - same > 1) {
    const Place middle = same + (differs - same) / 2;
    (HarnessFiles(snapshot, window.pre, middle).empty() ? same : differs) = middle;
  }
  return differs;
}

void CheckHarness(const Snapshot& snapshot, Window& window, std::span<Row* const> rows, std::span<Row* const> moved) {
  std::vector<std::string> files = HarnessFiles(snapshot, window.pre, window.post);
  if (files.empty()) return;
  for (Row* row : rows) row->notes.Add(Note::kHarnessChanged);
  if (auto suspected = Suspect(snapshot.catalog(), moved, window.post)) {
    suspected->harness_files = std::move(files);
    suspected->place = HarnessCommit(snapshot, window);
    window.suspected.push_back(std::move(*suspected));
  }
}

void CheckSynchronisedSteps(const Snapshot& snapshot, Window& window, std::span<Row* const> moved) {
  const Catalog& catalog = snapshot.catalog();
  const bool harness_suspected = !window.suspected.empty();
  std::map<std::pair<std::string_view, bool>, std::vector<Row*>> steps;
  for (Row* row : moved) steps[{catalog[row->series].metric, *row->delta_abs > 0}].push_back(row);
  for (const auto& [step, rows] : steps) {
    std::set<std::string_view> scenarios;
    for (const Row* row : rows) scenarios.insert(catalog[row->series].scenario);
    if (std::ssize(scenarios) < snapshot.rules().synchronised_scenarios) continue;
    for (Row* row : rows) row->notes.Add(Note::kSynchronisedStep);
    auto suspected = Suspect(catalog, rows, window.post);
    if (suspected && !harness_suspected) window.suspected.push_back(std::move(*suspected));
  }
}

// For a PR that the list of PRs lacks. Its commit then belongs to none.
bool IsNamedIn(const Snapshot& snapshot, const Window& window, PrNumber pr) {
  const PlacedPull* listed = snapshot.pulls().Find(pr);
  if (window.other_commits == 0 || (listed != nullptr && listed->Mapped())) return false;
  const auto names_it = [&](const Commit& commit) { return NamesPull(commit.subject, pr); };
  for (Place place = window.pre + 1; place <= window.post; ++place) {
    if (names_it(snapshot.line().At(place)) || std::ranges::any_of(snapshot.line().MergedInAt(place), names_it)) {
      return true;
    }
  }
  return false;
}

}  // namespace

Window MakeWindow(const Snapshot& snapshot, int kind, Place pre, Place post) {
  return {snapshot.pulls().LandedBetween(pre, post), kind, pre, post};
}

std::vector<const Confound*> ConfoundsIn(const Snapshot& snapshot, const Window& window) {
  std::vector<const Confound*> held;
  for (const Confound& confound : snapshot.rules().confounds) {
    const std::optional<Place> place = snapshot.line().Find(confound.commit).place;
    if (confound.pr ? std::binary_search(window.pulls.begin(), window.pulls.end(), *confound.pr) ||
                          IsNamedIn(snapshot, window, *confound.pr)
                    : place > window.pre && place <= window.post) {
      held.push_back(&confound);
    }
  }
  return held;
}

bool Explains(const Confound& confound, const SeriesInfo& series, const Rules& rules) {
  return (confound.metrics.empty() || rules.MatchesMetric(confound.metrics, series.metric)) &&
         (confound.scenarios.empty() || rules.MatchesScenario(confound.scenarios, series.scenario)) &&
         (confound.backends.empty() || AnyGlobMatches(confound.backends, series.backend));
}

std::optional<SeriesId> WitnessOf(const Catalog& catalog, SeriesId id) {
  const MetricRule* rule = catalog[id].rule;
  return rule == nullptr || rule->witness.empty() ? std::nullopt : catalog.Sibling(id, rule->witness);
}

void ReadWitness(const Snapshot& snapshot, Row& row) {
  if (const auto witness = WitnessOf(snapshot.catalog(), row.series)) {
    row.witness_pre = snapshot.timeline()[*witness].At(*row.pre_place);
    row.witness_post = snapshot.timeline()[*witness].At(*row.post_place);
  }
}

void CheckRow(const Snapshot& snapshot, Row& row) {
  const SeriesInfo& series = snapshot.catalog()[row.series];
  if (row.Moved() && series.rule != nullptr && !series.rule->witness.empty()) CheckWitness(row, *series.rule);
  if (IsBeyondBelief(row, series, snapshot.rules().unbelievable_factor) && !ReturnsToEarlierLevel(snapshot, row)) {
    Distrust(row);
  }
}

void CheckWindow(const Snapshot& snapshot, Window& window, std::span<Row* const> rows) {
  window.rows = static_cast<int>(rows.size());
  // A step counts towards a confound even if a check then clears it.
  std::vector<Row*> moved;
  for (Row* row : rows) {
    if (row->Moved()) moved.push_back(row);
    CheckRow(snapshot, *row);
  }
  CheckKnownConfounds(snapshot, window, rows);
  CheckIdentities(snapshot, window, rows);
  CheckHarness(snapshot, window, rows, moved);
  CheckSynchronisedSteps(snapshot, window, moved);
}

}  // namespace nightjar
