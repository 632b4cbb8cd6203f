#include "analysis/review/series_patterns.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/text.h"

namespace nightjar {
namespace {

constexpr size_t kMostNearNames = 3;

std::string DescribePatternError(PatternError::Kind kind, std::string_view pattern,
                                 const std::vector<std::string>& instead) {
  std::string names;
  for (const std::string& name : instead) names += (names.empty() ? "" : " or ") + Quoted(name);
  if (kind == PatternError::Kind::kNoSeries) {
    return fmt::format("no series matches {}{}", Quoted(pattern), names.empty() ? "" : "; did you mean " + names + "?");
  }
  return fmt::format("there is nothing to withdraw for {}{}", Quoted(pattern),
                     names.empty() ? "" : " alone; withdraw " + names);
}

// With and without its backend and its testbed.
std::set<std::string> ScenarioSpellings(const Series& series) {
  return {series.scenario, ScenarioLabel({series.scenario, series.backend}), ScenarioLabel(series),
          ScenarioLabel({.scenario = series.scenario, .testbed = series.testbed})};
}

bool FitsPattern(const Series& series, std::string_view pattern) {
  const auto fits = [&](std::string_view name) { return pattern == name || GlobMatch(pattern, name); };
  return std::ranges::any_of(ScenarioSpellings(series), [&](const std::string& scenario) {
    return fits(scenario) || fits(scenario + " " + series.metric);
  });
}

// The likeliest misspelling; else the series whose names hold the pattern, as when it is a metric alone.
std::vector<std::string> NearSeriesNames(const Catalog& catalog, std::string_view pattern) {
  std::set<std::string> spellings;
  std::vector<std::string> holding;
  for (const SeriesId id : catalog.Sorted()) {
    for (const std::string& scenario : ScenarioSpellings(catalog[id])) {
      spellings.insert({scenario, scenario + " " + catalog[id].metric});
    }
    const std::string label = ScenarioLabel(catalog[id]) + " " + catalog[id].metric;
    if (holding.size() < kMostNearNames && Lower(label).find(Lower(pattern)) != std::string::npos) {
      holding.push_back(label);
    }
  }
  const auto closest = ClosestWord(pattern, std::vector(spellings.begin(), spellings.end()));
  return closest ? std::vector{*closest} : holding;
}

}  // namespace

PatternError::PatternError(Kind of_kind, std::string_view of_pattern, std::vector<std::string> other_names)
    : NotFoundError(DescribePatternError(of_kind, of_pattern, other_names)),
      kind(of_kind),
      pattern(of_pattern),
      instead(std::move(other_names)) {}

std::vector<SeriesId> MatchSeries(const Catalog& catalog, std::string_view pattern) {
  std::vector<SeriesId> matched;
  std::ranges::copy_if(catalog.Sorted(), std::back_inserter(matched),
                       [&](SeriesId id) { return FitsPattern(catalog[id], pattern); });
  return matched;
}

std::vector<SeriesId> RequireSeries(const Catalog& catalog, std::string_view pattern) {
  std::vector<SeriesId> matched = MatchSeries(catalog, pattern);
  if (matched.empty()) throw PatternError(PatternError::Kind::kNoSeries, pattern, NearSeriesNames(catalog, pattern));
  return matched;
}

bool ResemblesMetric(const Catalog& catalog, std::string_view word) {
  // A shorter word, such as "is" or "was", is two edits from any short metric.
  constexpr size_t kLeastMisspelt = 6;
  std::set<std::string> metrics;
  for (const SeriesId id : catalog.Sorted()) metrics.insert(Lower(catalog[id].metric));
  const std::string lower = Lower(word);
  const auto same_letters = [&](const std::string& metric) { return std::ranges::is_permutation(metric, lower); };
  if (word.find('_') != std::string_view::npos || std::ranges::any_of(metrics, same_letters)) return true;
  return word.size() >= kLeastMisspelt && ClosestWord(word, std::vector(metrics.begin(), metrics.end()));
}

}  // namespace nightjar
