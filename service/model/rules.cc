#include "model/rules.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/text.h"

namespace nightjar {
namespace {

// A header such as "Read P99 ms" means read_p99_ms. Globs are only ever equal to themselves.
bool SameMetricName(std::string_view a, std::string_view b) {
  const auto plain = [](std::string_view name) {
    std::string letters = Lower(name);
    std::erase_if(letters, [](char c) { return c == ' ' || c == '_'; });
    return letters;
  };
  return a.find_first_of("*?") == std::string_view::npos && Lower(a.substr(0, 1)) == Lower(b.substr(0, 1)) &&
         plain(a) == plain(b);
}

// A name as globs spell it: "Read P99 (ms)" and "readP99Ms" are read_p99_ms, and "ops/ms" is ops_per_ms.
std::string InSnakeCase(std::string_view metric) {
  std::string spelled;
  while (!metric.empty()) {
    const std::string_view character = FirstCharacter(metric).bytes;
    const bool follows_digit = !spelled.empty() && spelled.back() >= '0' && spelled.back() <= '9';
    if (follows_digit && Lower(character) != character) spelled += ' ';
    const bool is_micro = character == "µ" || character == "μ";
    spelled += character == "/" ? " per " : character == "%" ? " pct " : is_micro ? "u" : character;
    metric.remove_prefix(character.size());
  }
  return fmt::format("{}", fmt::join(WordsOf(spelled), "_"));
}

}  // namespace

std::string_view Rules::CanonicalMetric(std::string_view metric) const {
  for (const bool exactly : {true, false}) {
    const auto is_metric = [&](std::string_view word) {
      return exactly ? word == metric : SameMetricName(word, metric);
    };
    const auto has_alias = [&](const auto& rule) {
      return std::any_of(rule.aliases.begin(), rule.aliases.end(), is_metric);
    };
    for (const CounterRule& rule : counters) {
      if (has_alias(rule) || is_metric(rule.name)) return rule.name;
    }
    if (const auto found = std::find_if(metrics.begin(), metrics.end(), has_alias); found != metrics.end()) {
      return found->name;
    }
    for (const MetricRule& rule : metrics) {
      if (is_metric(rule.name)) return rule.name;
    }
  }
  return metric;
}

std::string Rules::RenamedScenario(const std::string& scenario) const {
  for (auto rename = renames.rbegin(); rename != renames.rend(); ++rename) {
    const auto& [from, to] = *rename;
    if (from == scenario) return to;
    const size_t star = from.find('*');
    if (star == std::string::npos || scenario.size() + 1 < from.size()) continue;
    if (!scenario.starts_with(from.substr(0, star)) || !scenario.ends_with(from.substr(star + 1))) continue;
    const size_t slot = to.find('*');
    return slot == std::string::npos
               ? to
               : std::string(to).replace(slot, 1, scenario, star, scenario.size() + 1 - from.size());
  }
  return scenario;
}

const MetricRule* Rules::FindMetric(std::string_view metric) const {
  const MetricRule* by_glob = nullptr;
  const std::string lowered = Lower(metric);
  const bool has_capitals = lowered != metric;
  for (const MetricRule& rule : metrics) {
    if (rule.name == metric) return &rule;
    if (GlobMatch(rule.name, metric) || (has_capitals && GlobMatch(rule.name, lowered))) by_glob = &rule;
  }
  if (by_glob != nullptr || metric.find_first_of("*?") != std::string_view::npos) return by_glob;
  const std::string snake = InSnakeCase(metric);
  return snake == lowered || snake.empty() ? nullptr : FindMetric(snake);
}

const CounterRule* Rules::FindCounter(std::string_view metric) const {
  const auto found = std::find_if(counters.begin(), counters.end(), [&](const auto& c) { return c.name == metric; });
  return found == counters.end() ? nullptr : &*found;
}

int Rules::KindOf(std::string_view scenario) const {
  for (size_t kind = 0; kind < kinds.size(); ++kind) {
    if (!kinds[kind].suffix.empty() && scenario.ends_with(kinds[kind].suffix)) return static_cast<int>(kind);
  }
  return 0;
}

std::string_view Rules::BaseName(std::string_view scenario) const {
  const std::string& suffix = kinds[KindOf(scenario)].suffix;
  if (scenario.ends_with(suffix)) scenario.remove_suffix(suffix.size());
  return scenario;
}

bool Rules::MatchesScenario(const std::vector<std::string>& globs, std::string_view scenario) const {
  return AnyGlobMatches(globs, scenario) || AnyGlobMatches(globs, BaseName(scenario));
}

bool Rules::MatchesMetric(const std::vector<std::string>& globs, std::string_view metric) const {
  return std::ranges::any_of(globs, [&](const std::string& glob) { return GlobMatch(CanonicalMetric(glob), metric); });
}

bool Rules::Matches(const SeriesRule& rule, const Series& one) const {
  return (rule.scenarios.empty() || MatchesScenario(rule.scenarios, one.scenario)) &&
         (rule.backends.empty() || AnyGlobMatches(rule.backends, one.backend)) &&
         (rule.testbeds.empty() || AnyGlobMatches(rule.testbeds, one.testbed)) &&
         (rule.metrics.empty() || MatchesMetric(rule.metrics, one.metric));
}

bool Rules::AreInert(const std::vector<std::string>& paths) const {
  const auto is_inert = [&](const std::string& path) { return MatchesPath(inert_paths, path); };
  const auto is_wanted = [&](const std::string& path) { return MatchesPath(comment_paths, path); };
  if (paths.empty()) return false;
  return std::ranges::all_of(paths, is_inert) || (!comment_paths.empty() && std::ranges::none_of(paths, is_wanted));
}

Direction Rules::DirectionOf(std::string_view metric, Direction reported) const {
  const MetricRule* rule = FindMetric(metric);
  if (rule == nullptr || rule->better == Direction::kUnknown) return reported;
  return rule->name == metric || reported == Direction::kUnknown ? rule->better : reported;
}

bool MatchesPath(const std::vector<std::string>& patterns, std::string_view path) {
  return std::any_of(patterns.begin(), patterns.end(), [&](const std::string& pattern) {
    return GlobMatch(pattern, path) || GlobMatch(pattern + (pattern.ends_with('/') ? "*" : "/*"), path);
  });
}

}  // namespace nightjar
