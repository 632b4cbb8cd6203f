#include "analysis/assess/bisection.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <set>

#include "analysis/assess/acknowledgements.h"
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
// A shorter word of a scenario's name would be found in paths by chance.
constexpr size_t kShortestTellingWord = 4;

// The last commit of each PR and each other commit: the places worth measuring.
std::vector<Place> SuspectPlaces(const Snapshot& snapshot, Place pre, Place post) {
  std::vector<Place> places;
  Place next = pre + 1;
  for (const PlacedPull* pull : snapshot.pulls().Between(pre, post)) {
    for (; next < pull->first_place; ++next) places.push_back(next);
    if (next <= pull->place()) places.push_back(pull->place());
    next = pull->place() + 1;
  }
  for (; next <= post; ++next) places.push_back(next);
  return places;
}

double WeightOfPaths(const Snapshot& snapshot, const std::vector<std::string>& paths, const SeriesInfo& series) {
  const Rules& rules = snapshot.rules();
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
      const Isolated own = CompareIsolated(snapshot, *pull, Detail::kSummary);
      const Row* same = own.Find(row.series, snapshot.catalog());
      if (same != nullptr && IsJudged(same->status)) weight *= IsFlagged(same->status) ? kOwnRunFlagged : kOwnRunClean;
    }
    weights.push_back(weight);
    previous = place;
  }
  return weights;
}

int Halvings(size_t suspects) { return static_cast<int>(std::bit_width(suspects - 1)); }

// The search has one run more than plain halving of the first window needs, less those that it has used.
int RunsLeft(const Snapshot& snapshot, const Row& row, size_t suspects) {
  const Timeline& timeline = snapshot.timeline();
  const Column& column = timeline[row.series];
  const auto is_probe = [&](size_t point) {
    return timeline.IsProbe(timeline.IndexFrom(column.places()[point]), snapshot.catalog()[row.series].kind);
  };
  size_t last = column.From(*row.post_place);
  size_t first = last - 1;
  while (first > 0 && is_probe(first)) --first;
  while (last + 1 < column.size() && is_probe(last)) ++last;
  const int allowed = Halvings(SuspectPlaces(snapshot, column.places()[first], column.places()[last]).size()) + 1;
  return std::clamp(allowed - static_cast<int>(last - first - 1), Halvings(suspects), Halvings(suspects) + 1);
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

}  // namespace

std::optional<NextProbe> SuggestProbe(const Snapshot& snapshot, const Adjacent& adjacent) {
  const std::vector<Row> regressed = WorstWhere(snapshot.catalog(), adjacent.flagged, [&](const Row& row) {
    return row.status == Status::kRegression && row.confirmation != Confirmation::kRecovered &&
           Covering(snapshot, adjacent.WindowOf(row, snapshot.catalog())->pulls, row) == nullptr;
  });
  for (const Row& row : regressed) {
    const std::vector<Place> places = SuspectPlaces(snapshot, *row.pre_place, *row.post_place);
    if (places.size() < 2) continue;
    NextProbe probe = WeightedSplit(snapshot, row, places);
    std::set<std::string_view> listed;
    for (const Row& other : regressed) {
      const std::string& scenario = snapshot.catalog()[other.series].scenario;
      const bool split = other.pre_place < probe.place && probe.place < other.post_place;
      if (split && listed.insert(scenario).second) probe.scenarios.push_back(scenario);
    }
    return probe;
  }
  return std::nullopt;
}

}  // namespace nightjar
