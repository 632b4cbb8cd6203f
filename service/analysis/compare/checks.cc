#include "analysis/compare/checks.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>

#include "analysis/judge/bands.h"
#include "base/markdown.h"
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

void Distrust(Row& row) {
  row.notes.Add(Note::kSuspect);
  row.improved = false;
}

bool Holds(const BoundIdentity& bound, const Project& project, int place) {
  const Catalog& catalog = project.catalog();
  const double slack = bound.identity->tolerance_pct / 100 + 1e-12;
  const bool ascending = bound.identity->equals.empty();
  // Identities are written in the rules' units, but an order holds in any unit that all its terms share.
  const auto like_first = [&](SeriesId id) { return catalog[id].Unit() == catalog[bound.series.front()].Unit(); };
  const bool as_stored = ascending && std::ranges::all_of(bound.series, like_first);
  std::optional<double> so_far;
  for (const SeriesId id : bound.series) {
    auto value = project.timeline()[id].At(place);
    if (!value && !ascending) return true;
    if (!value) continue;
    if (!as_stored) *value /= catalog[id].RuleUnitIn(catalog[id].Unit());
    if (ascending && so_far && *so_far > *value + slack * std::abs(*value)) return false;
    if (!ascending && id == bound.series.back()) return std::abs(*so_far - *value) <= slack * std::abs(*value);
    so_far = ascending ? *value : so_far.value_or(1) * *value;
  }
  return true;
}

std::string DescribeIdentity(const BoundIdentity& bound, const Catalog& catalog) {
  std::vector<std::string_view> names;
  for (const SeriesId id : bound.series) names.emplace_back(catalog[id].metric);
  if (bound.identity->equals.empty()) return fmt::format("{}", fmt::join(names, " <= "));
  return fmt::format("{} = {}", fmt::join(names.begin(), names.end() - 1, " x "), names.back());
}

std::optional<std::string> BrokenIdentity(const Project& project, const Window& window, const SeriesInfo& series) {
  for (const BoundIdentity& bound : project.catalog().Identities(series.group)) {
    for (const int place : {window.post, window.pre}) {
      if (Holds(bound, project, place)) continue;
      return fmt::format("{} breaks {} at {}", Code(ScenarioLabel(series)),
                         Code(DescribeIdentity(bound, project.catalog())), Code(ShortCommit(project.CommitAt(place))));
    }
  }
  return std::nullopt;
}

void CheckIdentities(const Project& project, Window& window, std::span<Row* const> rows) {
  int group = -1;
  std::optional<std::string> broken;
  for (Row* row : rows) {
    const SeriesInfo& series = project.catalog()[row->series];
    if (series.group != group) {
      group = series.group;
      broken = BrokenIdentity(project, window, series);
      if (broken) window.broken_identities.push_back(*broken);
    }
    if (broken) {
      Distrust(*row);
    } else if (row->notes.Has(Note::kSuspect)) {
      window.beyond_belief.push_back(row->series);
    }
  }
}

void CheckKnownConfounds(const Project& project, Window& window, std::span<Row* const> rows) {
  for (const Confound* confound : ConfoundsIn(project, window)) {
    bool explained = false;
    for (Row* row : rows) {
      if (!Explains(*confound, project.catalog()[row->series], project.rules())) continue;
      explained = explained || row->Moved() || row->notes.Has(Note::kNotCorroborated);
      row->notes.Add(Note::kConfound);
      row->status = std::min(row->status, Status::kWatch);
      row->improved = false;
    }
    if (explained) window.confounds.push_back(confound);
  }
}

// Leaves out the rows that a known confound explains; empty if that is all of them.
std::optional<SuspectedConfound> Suspect(const Catalog& catalog, std::span<Row* const> rows, int place) {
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

std::vector<std::string> HarnessFiles(const Project& project, int from, int to) {
  std::vector<std::string> files;
  if (project.rules().harness_paths.empty()) return files;
  if (const auto paths = project.PathsChanged(from, to)) {
    std::copy_if(paths->begin(), paths->end(), std::back_inserter(files),
                 [&](const std::string& path) { return MatchesPath(project.rules().harness_paths, path); });
  }
  return files;
}

// A commit of the window at which the harness comes to differ from pre's.
int HarnessCommit(const Project& project, const Window& window) {
  int same = window.pre;
  int differs = window.post;
  while (differs - same > 1) {
    const int middle = std::midpoint(same, differs);
    (HarnessFiles(project, window.pre, middle).empty() ? same : differs) = middle;
  }
  return differs;
}

void CheckHarness(const Project& project, Window& window, std::span<Row* const> rows, std::span<Row* const> moved) {
  std::vector<std::string> files = HarnessFiles(project, window.pre, window.post);
  if (files.empty()) return;
  for (Row* row : rows) row->notes.Add(Note::kHarnessChanged);
  if (auto suspected = Suspect(project.catalog(), moved, window.post)) {
    suspected->harness_files = std::move(files);
    suspected->place = HarnessCommit(project, window);
    window.suspected.push_back(std::move(*suspected));
  }
}

void CheckSynchronisedSteps(const Project& project, Window& window, std::span<Row* const> moved) {
  const Catalog& catalog = project.catalog();
  const bool harness_suspected = !window.suspected.empty();
  std::map<std::pair<std::string_view, bool>, std::vector<Row*>> steps;
  for (Row* row : moved) steps[{catalog[row->series].metric, *row->delta_abs > 0}].push_back(row);
  for (const auto& [step, rows] : steps) {
    std::set<std::string_view> scenarios;
    for (const Row* row : rows) scenarios.insert(catalog[row->series].scenario);
    if (std::ssize(scenarios) < project.rules().synchronised_scenarios) continue;
    for (Row* row : rows) row->notes.Add(Note::kSynchronisedStep);
    auto suspected = Suspect(catalog, rows, window.post);
    if (suspected && !harness_suspected) window.suspected.push_back(std::move(*suspected));
  }
}

// For a PR that the list of PRs lacks. Its commit then belongs to none.
bool IsNamedIn(const Project& project, const Window& window, int pr) {
  const PlacedPull* listed = project.pulls().Find(pr);
  if (window.other_commits == 0 || (listed != nullptr && listed->Mapped())) return false;
  const auto names_it = [&](const Commit& commit) { return PullNumberIn(commit.subject) == pr; };
  for (int place = window.pre + 1; place <= window.post; ++place) {
    if (names_it(project.line().At(place)) || std::ranges::any_of(project.line().MergedInAt(place), names_it)) {
      return true;
    }
  }
  return false;
}

}  // namespace

Window MakeWindow(const Project& project, int kind, int pre, int post) {
  return {project.pulls().LandedBetween(pre, post), kind, pre, post};
}

std::vector<const Confound*> ConfoundsIn(const Project& project, const Window& window) {
  std::vector<const Confound*> held;
  for (const Confound& confound : project.rules().confounds) {
    const int place = project.line().Find(confound.commit).place;
    if (confound.pr ? std::binary_search(window.pulls.begin(), window.pulls.end(), *confound.pr) ||
                          IsNamedIn(project, window, *confound.pr)
                    : place > window.pre && place <= window.post) {
      held.push_back(&confound);
    }
  }
  return held;
}

bool Explains(const Confound& confound, const SeriesInfo& series, const Rules& rules) {
  const auto names_metric = [&](const std::string& glob) {
    return GlobMatch(rules.CanonicalMetric(glob), series.metric);
  };
  return (confound.metrics.empty() || std::any_of(confound.metrics.begin(), confound.metrics.end(), names_metric)) &&
         (confound.scenarios.empty() || rules.MatchesScenario(confound.scenarios, series.scenario)) &&
         (confound.backends.empty() || AnyGlobMatches(confound.backends, series.backend));
}

std::optional<SeriesId> WitnessOf(const Catalog& catalog, SeriesId id) {
  const MetricRule* rule = catalog[id].rule;
  return rule == nullptr || rule->witness.empty() ? std::nullopt : catalog.Sibling(id, rule->witness);
}

void ReadWitness(const Project& project, Row& row) {
  if (const auto witness = WitnessOf(project.catalog(), row.series)) {
    row.witness_pre = project.timeline()[*witness].At(row.pre_place);
    row.witness_post = project.timeline()[*witness].At(row.post_place);
  }
}

void CheckRow(const Project& project, Row& row) {
  const SeriesInfo& series = project.catalog()[row.series];
  if (row.Moved() && series.rule != nullptr && !series.rule->witness.empty()) CheckWitness(row, *series.rule);
  if (IsBeyondBelief(row, series, project.rules().unbelievable_factor)) Distrust(row);
}

void CheckWindow(const Project& project, Window& window, std::span<Row* const> rows) {
  window.rows = static_cast<int>(rows.size());
  // A step counts towards a confound even if a check then clears it.
  std::vector<Row*> moved;
  for (Row* row : rows) {
    if (row->Moved()) moved.push_back(row);
    CheckRow(project, *row);
  }
  CheckKnownConfounds(project, window, rows);
  CheckIdentities(project, window, rows);
  CheckHarness(project, window, rows, moved);
  CheckSynchronisedSteps(project, window, moved);
}

}  // namespace nightjar
