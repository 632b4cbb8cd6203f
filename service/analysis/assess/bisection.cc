#include "analysis/assess/bisection.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <set>

#include "analysis/compare/isolated.h"
#include "analysis/judge/bands.h"
#include "base/text.h"

namespace nightjar {
namespace {

// How much likelier than a PR of which nothing is known.
constexpr double kOwnRunFlagged = 100;
constexpr double kOwnRunClean = 0.1;
constexpr double kTouchesScenario = 5;
constexpr double kTouchesNothingMeasured = 0.05;
// Past this, reading every suspect's diff costs more than the run that it might save.
constexpr size_t kMostDiffs = 200;

// The last commit of each PR and each other commit: the places worth measuring.
std::vector<int> SuspectPlaces(const Project& project, int pre, int post) {
  std::vector<int> places;
  int next = pre + 1;
  for (const PlacedPull* pull : project.pulls().Between(pre, post)) {
    while (next < pull->first_place) places.push_back(next++);
    if (next <= pull->location.place) places.push_back(pull->location.place);
    next = pull->location.place + 1;
  }
  while (next <= post) places.push_back(next++);
  return places;
}

double WeightOfPaths(const Project& project, const std::vector<std::string>& paths, const SeriesInfo& series) {
  const Rules& rules = project.rules();
  const auto measured = [&](const std::string& path) {
    const bool prose = path.ends_with(".md") || path.ends_with(".rst") || path.starts_with("docs/");
    return !prose && (rules.comment_paths.empty() || MatchesPath(rules.comment_paths, path));
  };
  if (!paths.empty() && std::none_of(paths.begin(), paths.end(), measured)) return kTouchesNothingMeasured;
  std::string name = Lower(rules.BaseName(series.scenario));
  std::replace_if(
      name.begin(), name.end(), [](char c) { return c < 'a' || c > 'z'; }, ' ');
  for (const std::string_view word : Split(name, ' ')) {
    const auto named = [&](const std::string& path) { return Lower(path).find(word) != std::string::npos; };
    if (word.size() >= 4 && std::any_of(paths.begin(), paths.end(), named)) return kTouchesScenario;
  }
  return 1;
}

std::vector<double> SuspectWeights(const Project& project, const Row& row, const std::vector<int>& places) {
  std::vector<double> weights;
  int previous = row.pre_place;
  for (const int place : places) {
    const auto paths = places.size() <= kMostDiffs ? project.PathsChanged(previous, place) : nullptr;
    double weight = paths ? WeightOfPaths(project, *paths, project.catalog()[row.series]) : 1;
    for (const PlacedPull* pull : project.pulls().Between(previous, place)) {
      const Isolated own = CompareIsolated(project, *pull, Detail::kSummary);
      const Row* same = own.Find(row.series, project.catalog());
      if (same != nullptr && IsJudged(same->status)) weight *= IsFlagged(same->status) ? kOwnRunFlagged : kOwnRunClean;
    }
    weights.push_back(weight);
    previous = place;
  }
  return weights;
}

int Halvings(size_t suspects) { return static_cast<int>(std::bit_width(suspects - 1)); }

// The search has one run more than plain halving of the first window needs, less those that it has used.
int RunsLeft(const Project& project, const Row& row, size_t suspects) {
  const Timeline& timeline = project.timeline();
  const Column& column = timeline[row.series];
  const auto is_probe = [&](size_t point) {
    return timeline.IsProbe(timeline.CountBefore(column.places[point]), project.catalog()[row.series].kind);
  };
  size_t last = column.From(row.post_place);
  size_t first = last - 1;
  while (first > 0 && is_probe(first)) --first;
  while (last + 1 < column.places.size() && is_probe(last)) ++last;
  const int allowed = Halvings(SuspectPlaces(project, column.places[first], column.places[last]).size()) + 1;
  return std::clamp(allowed - static_cast<int>(last - first - 1), Halvings(suspects), Halvings(suspects) + 1);
}

NextProbe ProbeFor(const Project& project, const Row& row, const std::vector<int>& places) {
  const std::vector<double> weights = SuspectWeights(project, row, places);
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  const int runs_left = RunsLeft(project, row, places.size());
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
          .pre = row.pre_place,
          .post = row.post_place};
}

}  // namespace

std::optional<NextProbe> SuggestProbe(const Project& project, const Adjacent& adjacent) {
  std::vector<Row> regressed;
  std::copy_if(adjacent.rows.begin(), adjacent.rows.end(), std::back_inserter(regressed), [](const Row& row) {
    return row.status == Status::kRegression && row.confirmation != Confirmation::kRecovered;
  });
  SortWorstFirst(regressed, project.catalog());
  for (const Row& row : regressed) {
    const std::vector<int> places = SuspectPlaces(project, row.pre_place, row.post_place);
    if (places.size() < 2) continue;
    NextProbe probe = ProbeFor(project, row, places);
    std::set<std::string_view> listed;
    for (const Row& other : regressed) {
      const std::string& scenario = project.catalog()[other.series].scenario;
      const bool split = other.pre_place < probe.place && probe.place < other.post_place;
      if (split && listed.insert(scenario).second) probe.scenarios.push_back(scenario);
    }
    return probe;
  }
  return std::nullopt;
}

}  // namespace nightjar
