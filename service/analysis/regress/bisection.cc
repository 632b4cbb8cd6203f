#include "analysis/regress/bisection.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "analysis/compare/isolated.h"
#include "analysis/history/measured_series.h"
#include "analysis/judge/bands.h"
#include "analysis/regress/noisy_search.h"
#include "analysis/regress/probes.h"
#include "base/text.h"

namespace nightjar {
namespace {

// How much likelier than a PR of which nothing is known.
constexpr double kOwnRunFlagged = 100;
constexpr double kOwnRunClean = 0.1;
constexpr double kTouchesScenario = 5;
// Past this, reading every suspect's diff costs more than the run that it might save.
constexpr size_t kMostDiffs = 200;
// A shorter word of a scenario's name would be found in paths by chance.
constexpr size_t kShortestTellingWord = 4;
// Weighing a series reads whole nightlies, so only the worst few are weighed.
constexpr size_t kMostWeighedSeries = 8;

double WeightOfPaths(const Snapshot& snapshot, const std::vector<std::string>& paths, const SeriesInfo& series) {
  const Rules& rules = snapshot.rules();
  std::string name = Lower(rules.BaseName(series.scenario));
  std::replace_if(
      name.begin(), name.end(), [](char c) { return c < 'a' || c > 'z'; }, ' ');
  for (const std::string_view word : Split(name, ' ')) {
    const auto named = [&](const std::string& path) { return Lower(path).find(word) != std::string::npos; };
    if (word.size() >= kShortestTellingWord && std::any_of(paths.begin(), paths.end(), named)) return kTouchesScenario;
  }
  return 1;
}

std::vector<double> SuspectWeights(const Snapshot& snapshot, const Row& row, const std::vector<Place>& places) {
  std::vector<double> weights;
  Place previous = *row.pre_place;
  for (const Place place : places) {
    const auto paths = places.size() <= kMostDiffs ? snapshot.PathsChanged(previous, place) : nullptr;
    double weight = paths ? WeightOfPaths(snapshot, *paths, snapshot.catalog()[row.series]) : 1;
    for (const PlacedPull* pull : snapshot.pulls().Between(previous, place)) {
      const Status own = OwnRunStatuses(snapshot, *pull, {&row, 1}).front();
      if (IsJudged(own)) weight *= IsFlagged(own) ? kOwnRunFlagged : kOwnRunClean;
    }
    weights.push_back(weight);
    previous = place;
  }
  return weights;
}

// The search has one run more than plain halving of the first window needs, less those that it has used.
int RunsLeft(const Snapshot& snapshot, const Row& row, size_t suspects) {
  const Column& column = snapshot.timeline()[row.series];
  const SearchSpan span = SpanAround(snapshot, row);
  const int allowed =
      Halvings(SuspectPlaces(snapshot, column.places()[span.first], column.places()[span.last]).size()) + 1;
  return std::clamp(allowed - static_cast<int>(span.Probes()), Halvings(suspects), Halvings(suspects) + 1);
}

// Splits the suspects at their weighted median, among the splits that the runs left can still finish.
NextProbe WeightedSplit(const Snapshot& snapshot, const Row& row, const std::vector<Place>& places) {
  const std::vector<double> weights = SuspectWeights(snapshot, row, places);
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  const int runs_left = RunsLeft(snapshot, row, places.size());
  const size_t most_on_a_side = size_t{1} << (runs_left - 1);
  size_t best = 0;
  double best_imbalance = total * 2;
  double before = 0;
  for (size_t count = 1; count < places.size(); ++count) {
    before += weights[count - 1];
    const double imbalance = std::abs(2 * before - total);
    if (std::max(count, places.size() - count) <= most_on_a_side && imbalance < best_imbalance) {
      best = count;
      best_imbalance = imbalance;
    }
  }
  return {.place = places[best - 1],
          .suspects = static_cast<int>(places.size()),
          .most_runs = std::min(runs_left, static_cast<int>(std::max(best, places.size() - best))),
          .pre = *row.pre_place,
          .post = *row.post_place};
}

bool StaysInSearch(const Regression& regression, PrNumber pr) {
  const ClearedPull* cleared = regression.FindCleared(pr);
  return cleared == nullptr || cleared->why == Cleared::kBranchRun || cleared->why == Cleared::kBlamedOther;
}

// Empty if the row's window has one suspect. `regression` is the row's, if it has one.
std::optional<NextProbe> SplitWindow(const Snapshot& snapshot, const Row& row, const Regression* regression) {
  std::vector<Place> places = SuspectPlaces(snapshot, *row.pre_place, *row.post_place);
  const auto is_ruled_out = [&](Place place) {
    const auto pulls = snapshot.pulls().Between(place - 1, place);
    if (pulls.empty() && regression->named_by) return place <= regression->pre || place > regression->post;
    if (pulls.empty()) return !std::ranges::binary_search(regression->suspect_commits, place);
    return std::ranges::none_of(pulls,
                                [&](const PlacedPull* pull) { return StaysInSearch(*regression, pull->number); });
  };
  if (regression != nullptr) std::erase_if(places, is_ruled_out);
  return places.size() < 2 ? std::nullopt : std::optional(WeightedSplit(snapshot, row, places));
}

// Null for a watch.
const Regression* RegressionOfRow(const Regressions& regressions, const Row& row) {
  const auto found = std::ranges::find_if(regressions, [&](const auto& one) {
    return !one->own_run && std::ranges::count(one->all_rows, row.series, &Row::series) > 0;
  });
  return found == regressions.end() || row.status != Status::kRegression ? nullptr : found->get();
}

bool IsWorthSearching(const Regression& regression, const Row& row) {
  return regression.state == TriageState::kOpen &&
         regression.named_by.value_or(NamedBy::kBranchRun) == NamedBy::kBranchRun &&
         std::ranges::count(regression.rows, row.series, &Row::series) > 0;
}

std::optional<NextProbe> FollowAdvice(const Snapshot& snapshot, const Row& row, const Regression* regression,
                                      const SearchAdvice& advice) {
  if (!advice.again) {
    const bool same_window = row.pre_place == advice.pre && row.post_place == advice.post;
    return SplitWindow(snapshot, {.series = row.series, .pre_place = advice.pre, .post_place = advice.post},
                       same_window ? regression : nullptr);
  }
  const size_t suspects = SuspectPlaces(snapshot, advice.pre, advice.post).size();
  return NextProbe{.place = *advice.again,
                   .suspects = static_cast<int>(suspects),
                   .most_runs = Halvings(suspects) + 1,
                   .pre = advice.pre,
                   .post = advice.post,
                   .runs_so_far = advice.runs_so_far};
}

// Lists the scenarios that a run at the probe's commit would tell something of.
void ListScenarios(const Snapshot& snapshot, const Row& chosen_for, const std::vector<const Row*>& regressed,
                   NextProbe& probe) {
  std::set<std::string_view> listed;
  const auto list = [&](SeriesId id) {
    const std::string& scenario = snapshot.catalog()[id].scenario;
    if (listed.insert(scenario).second) probe.scenarios.push_back(scenario);
  };
  for (const Row* row : regressed) {
    if (row->pre_place < probe.place && probe.place < row->post_place) list(row->series);
  }
  list(chosen_for.series);
  if (probe.runs_so_far > 0 || probe.pre == chosen_for.pre_place) return;
  // The search has turned to another gap, whose rows are not at hand. Its commit is measured once for all of them.
  for (const SeriesId id :
       SeriesMaybeBetween(snapshot.catalog().SortedDeciding(), snapshot.timeline(), probe.post, probe.post)) {
    const auto pre = snapshot.timeline()[id].At(probe.pre);
    const auto post = snapshot.timeline()[id].At(probe.post);
    if (pre && post && CompareValues(id, snapshot.catalog()[id], *pre, *post).band == Status::kRegression) list(id);
  }
}

}  // namespace

std::optional<NextProbe> SuggestProbe(const Snapshot& snapshot, const std::vector<Row>& flagged,
                                      const Regressions& regressions) {
  std::vector<const Row*> regressed;
  for (const Row& row : flagged) {
    const Regression* regression = RegressionOfRow(regressions, row);
    if (regression != nullptr && IsWorthSearching(*regression, row)) regressed.push_back(&row);
  }
  size_t weighed = 0;
  for (const Row& row : flagged) {
    const Regression* regression = RegressionOfRow(regressions, row);
    // A probe that was only noise makes a step look recovered, so the probes are still weighed unless a revert ended
    // it.
    const bool may_be_noise = regression != nullptr && regression->recovery && !regression->recovery->revert;
    if (regression != nullptr && !may_be_noise && !IsWorthSearching(*regression, row)) continue;
    const SearchSpan span = SpanAround(snapshot, row);
    const bool weighs = span.Probes() > 0 && ++weighed <= kMostWeighedSeries;
    std::optional<NextProbe> probe;
    if (const auto advice = weighs ? WeighProbes(snapshot, row, span) : std::nullopt) {
      probe = FollowAdvice(snapshot, row, may_be_noise ? nullptr : regression, *advice);
    } else if (std::ranges::binary_search(regressed, &row)) {
      probe = SplitWindow(snapshot, row, regression);
    }
    if (!probe) continue;
    ListScenarios(snapshot, row, regressed, *probe);
    return probe;
  }
  return std::nullopt;
}

}  // namespace nightjar
