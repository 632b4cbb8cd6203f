#include "analysis/history/catalog.h"

#include <algorithm>
#include <set>
#include <tuple>
#include <utility>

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

}  // namespace

SeriesId Catalog::Intern(const Series& series) {
  const std::string_view metric = rules_->CanonicalMetric(series.metric);
  const std::string scenario = rules_->RenamedScenario(series.scenario);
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

std::optional<SeriesId> Catalog::FindUnchanged(const Series& series) const {
  const auto id = FindReported(series);
  if (!id) return std::nullopt;
  const bool brings_unit = series_[*id].unit.empty() && !series.unit.empty();
  const bool brings_direction = reported_[*id] == Direction::kUnknown && series.direction != Direction::kUnknown;
  return brings_unit || brings_direction ? std::nullopt : id;
}

void Catalog::Restate(const std::vector<Series>& in_force) {
  Catalog fresh(*rules_);
  for (const Series& series : in_force) fresh.Intern(series);
  for (auto entry = ids_.begin(); entry != ids_.end();) {
    const SeriesId id = entry->second;
    SeriesInfo& info = series_[id];
    const auto same = fresh.ids_.find(entry->first);
    if (same == fresh.ids_.end()) {
      // Its id is never used again, as earlier snapshots still know it.
      std::erase(groups_[info.group].series, id);
      entry = ids_.erase(entry);
      stale_ = true;
      continue;
    }
    ++entry;
    if (info.unit == fresh[same->second].unit && reported_[id] == fresh.reported_[same->second]) continue;
    info.unit = fresh[same->second].unit;
    info.direction = reported_[id] = fresh.reported_[same->second];
    Classify(info);
    stale_ = redefined_ = true;
  }
}

void Catalog::Classify(SeriesInfo& info) const {
  info.kind = rules_->KindOf(info.scenario);
  info.counter = rules_->FindCounter(info.metric);
  info.rule = info.counter != nullptr ? nullptr : rules_->FindMetric(info.metric);
  info.direction = info.NeitherWayIsBetter() ? Direction::kUnknown : rules_->DirectionOf(info.metric, info.direction);
  // Results may bring the direction later, and values that are stored by then must stay right.
  const auto in_points = [](const auto& entry) { return entry.second.in_points; };
  info.kept_in_rule_unit =
      info.rule != nullptr &&
      (info.rule->band ? info.rule->band->in_points : std::ranges::any_of(rules_->direction_bands, in_points));
  info.band.reset();
  if (info.NeitherWayIsBetter()) return;
  if (info.counter != nullptr || (info.rule != nullptr && (info.rule->info || !info.rule->quoted))) return;
  if (info.rule != nullptr && info.rule->band) {
    info.band = info.rule->band;
  } else if (const auto found = rules_->direction_bands.find(info.direction); found != rules_->direction_bands.end()) {
    info.band = found->second;
  }
}

void Catalog::BindIdentities(SeriesGroup& group) const {
  group.identities.clear();
  for (const Identity& identity : rules_->identities) {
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
  for (const auto& [key, id] : ids_) {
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

std::optional<SeriesConflict> Catalog::Conflict(const Series& series) const {
  const auto id = FindReported(series);
  if (!id) return std::nullopt;
  const std::string& unit = series_[*id].unit;
  const Direction direction = reported_[*id];
  // Readers rescale times and sizes, so a bare number beside them may be in any unit.
  const auto rescaled = [](const std::string& name) { return name == "ns" || name == "B"; };
  const bool both_named = !unit.empty() && !series.unit.empty();
  if (unit != series.unit && (both_named || rescaled(unit) || rescaled(series.unit))) {
    return SeriesConflict{SeriesConflict::Kind::kUnit, series, unit, direction};
  }
  if (series.direction != Direction::kUnknown && direction != Direction::kUnknown && series.direction != direction) {
    return SeriesConflict{SeriesConflict::Kind::kDirection, series, unit, direction};
  }
  return std::nullopt;
}

std::optional<SeriesId> Catalog::Find(std::string_view scenario, std::string_view backend,
                                      std::string_view metric) const {
  const auto found = ids_.find(SeriesKey(scenario, backend, rules_->CanonicalMetric(metric)));
  return found == ids_.end() ? std::nullopt : std::optional(found->second);
}

std::optional<SeriesId> Catalog::FindReported(const Series& series) const {
  return Find(rules_->RenamedScenario(series.scenario), series.backend, series.metric);
}

std::optional<SeriesId> Catalog::Sibling(SeriesId id, std::string_view metric) const {
  return Find(series_[id].scenario, series_[id].backend, metric);
}

}  // namespace nightjar
