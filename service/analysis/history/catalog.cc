#include "analysis/history/catalog.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <tuple>
#include <utility>

#include "base/markdown.h"
#include "base/text.h"

namespace nightjar {
namespace {

// "*p50*" stands for any name that holds "p50"; the identity's other names then differ from it only there.
std::optional<std::string> NameInIdentity(std::string_view metric, std::string_view first, std::string_view wanted) {
  const auto core = [](std::string_view name) {
    std::string stripped(name);
    std::erase(stripped, '*');
    return stripped;
  };
  if (!GlobMatch(first, metric)) return std::nullopt;
  if (wanted.find('*') == std::string_view::npos) return std::string(wanted);
  const size_t at = metric.find(core(first));
  if (at == std::string_view::npos) return std::nullopt;
  return std::string(metric).replace(at, core(first).size(), core(wanted));
}

bool NeitherWayIsBetter(const SeriesInfo& series) {
  return series.rule != nullptr && AnyGlobMatches(series.rule->info_in, series.scenario);
}

}  // namespace

SeriesId Catalog::Intern(const Series& series) {
  const std::string_view metric = rules_.CanonicalMetric(series.metric);
  const std::string scenario = rules_.RenamedScenario(series.scenario);
  const auto [entry, added] = ids_.try_emplace(SeriesKey(scenario, series.backend, metric), series_.size());
  const SeriesId id = entry->second;
  if (added) {
    SeriesInfo& info = series_.emplace_back(SeriesInfo{series});
    info.scenario = scenario;
    info.metric = metric;
    info.group = group_ids_.try_emplace(SeriesKey(scenario, series.backend, ""), groups_.size()).first->second;
    groups_.resize(group_ids_.size());
    groups_[info.group].series.push_back(id);
    reported_.push_back(series.direction);
    Classify(info);
    stale_ = true;
    return id;
  }
  SeriesInfo& info = series_[id];
  if (info.unit.empty() && !series.unit.empty()) {
    info.unit = series.unit;
    stale_ = redefined_ = true;
  }
  if (reported_[id] == Direction::kUnknown && series.direction != Direction::kUnknown) {
    info.direction = reported_[id] = series.direction;
    Classify(info);
    stale_ = redefined_ = true;
  }
  return id;
}

void Catalog::Classify(SeriesInfo& info) const {
  info.kind = rules_.KindOf(info.scenario);
  info.counter = rules_.FindCounter(info.metric);
  info.rule = info.counter != nullptr ? nullptr : rules_.FindMetric(info.metric);
  info.direction = NeitherWayIsBetter(info) ? Direction::kUnknown : rules_.DirectionOf(info.metric, info.direction);
  // Results may bring the direction later, and values that are stored by then must stay right.
  const auto in_points = [](const auto& entry) { return entry.second.in_points; };
  info.kept_in_rule_unit =
      info.rule != nullptr &&
      (info.rule->band ? info.rule->band->in_points : std::ranges::any_of(rules_.direction_bands, in_points));
  info.band.reset();
  if (NeitherWayIsBetter(info)) return;
  if (info.counter != nullptr || (info.rule != nullptr && (info.rule->info || !info.rule->quoted))) return;
  if (info.rule != nullptr && info.rule->band) {
    info.band = info.rule->band;
  } else if (const auto found = rules_.direction_bands.find(info.direction); found != rules_.direction_bands.end()) {
    info.band = found->second;
  }
}

void Catalog::BindIdentities(SeriesGroup& group) const {
  group.identities.clear();
  for (const Identity& identity : rules_.identities) {
    std::vector<std::string> names = identity.ascending.empty() ? identity.product : identity.ascending;
    if (!identity.equals.empty()) names.push_back(identity.equals);
    // A chain may lack its first links, so each name gets a turn as the one that the others are found from.
    for (size_t first = 0; first + 1 < names.size(); ++first) {
      for (const SeriesId id : group.series) {
        if (!GlobMatch(names[first], series_[id].metric)) continue;
        BoundIdentity bound{&identity};
        for (size_t i = first; i < names.size(); ++i) {
          const auto name = NameInIdentity(series_[id].metric, names[first], names[i]);
          if (const auto sibling = name ? Sibling(id, *name) : std::nullopt) bound.series.push_back(*sibling);
        }
        const bool usable = identity.equals.empty() ? bound.series.size() >= 2 : bound.series.size() == names.size();
        if (usable) group.identities.push_back(std::move(bound));
      }
    }
  }
}

bool Catalog::Refresh() {
  if (!std::exchange(stale_, false)) return false;
  const auto before = [&](SeriesId a, SeriesId b) { return Before(a, b); };
  sorted_.clear();
  sorted_deciding_.clear();
  sorted_counters_.clear();
  for (SeriesId id = 0; id < series_.size(); ++id) {
    if (series_[id].Quoted()) sorted_.push_back(id);
  }
  std::sort(sorted_.begin(), sorted_.end(), before);
  for (const SeriesId id : sorted_) {
    if (series_[id].Decides()) sorted_deciding_.push_back(id);
    if (series_[id].counter != nullptr) sorted_counters_.push_back(id);
  }
  for (SeriesGroup& group : groups_) {
    std::sort(group.series.begin(), group.series.end(), before);
    BindIdentities(group);
  }
  return std::exchange(redefined_, false);
}

bool Catalog::Before(SeriesId a, SeriesId b) const {
  const auto name = [&](SeriesId id) {
    return std::tie(series_[id].scenario, series_[id].backend, series_[id].metric);
  };
  return name(a) < name(b);
}

std::optional<std::string> Catalog::Conflict(const Series& series) const {
  const auto id = FindReported(series);
  if (!id) return std::nullopt;
  const std::string& known = series_[*id].unit;
  const auto name = [&] { return Quoted(ScenarioLabel(series) + " " + series.metric); };
  // Readers rescale times and sizes, so a bare number beside them may be in any unit.
  const auto rescaled = [](const std::string& unit) { return unit == "ns" || unit == "B"; };
  const bool both_named = !known.empty() && !series.unit.empty();
  if (known != series.unit && (both_named || rescaled(known) || rescaled(series.unit))) {
    const auto shown = [](const std::string& unit) { return unit.empty() ? "no unit" : "unit " + Quoted(unit); };
    return fmt::format("{} has {} here but {} in other results; give it units of one dimension, or a new name", name(),
                       shown(series.unit), shown(known));
  }
  if (series.direction != Direction::kUnknown && reported_[*id] != Direction::kUnknown &&
      series.direction != reported_[*id]) {
    return fmt::format("{} is better when {} here but when {} in other results; set its direction in the rules instead",
                       name(), *DirectionName(series.direction), *DirectionName(reported_[*id]));
  }
  return std::nullopt;
}

std::vector<std::string> Catalog::UnjudgedWarnings() const {
  std::set<std::string> undirected;
  std::set<std::string> unbanded;
  for (const SeriesId id : sorted_) {
    const SeriesInfo& series = series_[id];
    if (series.Decides() || NeitherWayIsBetter(series) || (series.rule != nullptr && series.rule->info)) continue;
    // Rules without bands by direction mean to judge only the metrics that they give a direction.
    if (rules_.direction_bands.empty() && (series.rule == nullptr || series.rule->better == Direction::kUnknown)) {
      continue;
    }
    (series.direction == Direction::kUnknown ? undirected : unbanded).insert(series.metric);
  }
  std::vector<std::string> warnings;
  if (!undirected.empty()) {
    warnings.push_back(
        fmt::format("Not judged, as nothing says which way is better: {}. Add a `direction` column, or in a rules file "
                    R"(`metrics.NAME.better = "higher"` or `"lower"`; `metrics.NAME.info = true` ends this warning. )"
                    "One that must stay zero belongs in `[counters.NAME]`.",
                    ListOfNames({undirected.begin(), undirected.end()}, 5)));
  }
  if (!unbanded.empty()) {
    warnings.push_back(
        fmt::format("Not judged, as the rules give a direction but no band: {}. Set `metrics.NAME.clean` and `watch`; "
                    "`metrics.NAME.info = true` ends this warning.",
                    ListOfNames({unbanded.begin(), unbanded.end()}, 5)));
  }
  return warnings;
}

std::optional<SeriesId> Catalog::Find(std::string_view scenario, std::string_view backend,
                                      std::string_view metric) const {
  const auto found = ids_.find(SeriesKey(scenario, backend, rules_.CanonicalMetric(metric)));
  return found == ids_.end() ? std::nullopt : std::optional(found->second);
}

std::optional<SeriesId> Catalog::FindReported(const Series& series) const {
  return Find(rules_.RenamedScenario(series.scenario), series.backend, series.metric);
}

std::optional<SeriesId> Catalog::Sibling(SeriesId id, std::string_view metric) const {
  return Find(series_[id].scenario, series_[id].backend, metric);
}

}  // namespace nightjar
