#include "analysis/history/catalog.h"

#include <algorithm>
#include <set>
#include <tuple>
#include <utility>

#include "base/free_list.h"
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

bool UnitsClash(std::string_view a, std::string_view b) {
  // Readers rescale times and sizes, so a bare number beside them may be in any unit.
  const auto rescaled = [](std::string_view name) { return name == "ns" || name == "B"; };
  return a != b && ((!a.empty() && !b.empty()) || rescaled(a) || rescaled(b));
}

Series Catalog::Canonical(Series series) const {
  series.scenario = std::string(rules_->RenamedScenario(series.scenario));
  series.metric = std::string(rules_->CanonicalMetric(series.metric));
  return series;
}

SeriesId Catalog::Intern(const Series& series) {
  Series named = Canonical(series);
  Namesakes& namesakes = by_name_[SeriesKey(named.scenario, named.backend, named.metric)];
  if (std::exchange(namesakes.in_nightlies, true)) {
    if (const std::string& known = series_[namesakes.ids.front()].unit; !known.empty()) named.unit = known;
    if (namesakes.reported != Direction::kUnknown) named.direction = namesakes.reported;
  }
  if (Redefine(namesakes, named.unit, named.direction)) redefined_ = true;
  const std::optional<SeriesId> known = OnTestbed(namesakes, series.testbed);
  if (!known) return Add(namesakes, std::move(named));
  only_in_pr_runs_.erase(*known);
  return *known;
}

SeriesId Catalog::InternForPrRuns(Series series) {
  Namesakes& namesakes = by_name_[SeriesKey(series.scenario, series.backend, series.metric)];
  if (namesakes.in_nightlies) {
    series.unit = series_[namesakes.ids.front()].unit;
    series.direction = namesakes.reported;
  }
  Redefine(namesakes, series.unit, series.direction);
  if (const auto known = OnTestbed(namesakes, series.testbed)) return *known;
  return *only_in_pr_runs_.insert(Add(namesakes, std::move(series))).first;
}

SeriesId Catalog::Add(Namesakes& namesakes, Series series) {
  const auto [group, is_new] = group_ids_.try_emplace(SeriesKey(series.scenario, series.backend, series.testbed));
  if (is_new) group->second = TakeSlot(groups_, free_groups_);
  const SeriesId id = TakeSlot(series_, free_ids_);
  groups_[group->second].series.push_back(id);
  namesakes.ids.push_back(id);
  series_[id] = Define(std::move(series), group->second);
  stale_ = true;
  return id;
}

void Catalog::ForgetPrSeries(SeriesId id) {
  const SeriesInfo& info = series_[id];
  const auto namesakes = by_name_.find(SeriesKey(info.scenario, info.backend, info.metric));
  std::erase(namesakes->second.ids, id);
  if (namesakes->second.ids.empty()) by_name_.erase(namesakes);
  std::erase(groups_[info.group].series, id);
  if (groups_[info.group].series.empty()) {
    group_ids_.erase(SeriesKey(info.scenario, info.backend, info.testbed));
    free_groups_.push_back(info.group);
  }
  only_in_pr_runs_.erase(id);
  free_ids_.push_back(id);
  // Or the next series with this id would take its place in the order.
  sorted_ = SeriesList();
  stale_ = true;
}

SeriesInfo Catalog::Define(Series series, int group) const {
  SeriesInfo info = ApplyRules(*rules_, std::move(series), group);
  const auto found = decided_.empty() ? decided_.end() : decided_.find(KeyWithTestbed(info));
  if (found == decided_.end()) return info;
  const auto& [mute, retired] = found->second;
  info.retired = info.retired || retired;
  // A series has one mute. That of the rules stays if it lasts at least as long.
  if (!mute || info.counter != nullptr) return info;
  if (!info.mute) {
    info.mute = mute;
  } else if (info.mute->until && (!mute->until || mute->until > info.mute->until)) {
    info.mute = Mute{mute->reason, mute->until};
  }
  return info;
}

void Catalog::FollowDecisions(const std::vector<TriageDecision>& decisions) {
  decided_.clear();
  for (const TriageDecision& decision : decisions) {
    for (const AcceptedChange& named : decision.changes) {
      if (decision.kind == TriageDecision::Kind::kRetire) decided_[named.series].retired = true;
      if (decision.kind != TriageDecision::Kind::kMute) continue;
      // A later mute must not bring back what an earlier one has put aside.
      std::optional<Mute>& mute = decided_[named.series].mute;
      mute = Mute{decision.why, decision.until, mute ? std::min(mute->since, decision.since) : decision.since};
    }
  }
  for (const auto& [name, namesakes] : by_name_) {
    for (const SeriesId id : namesakes.ids) {
      SeriesInfo& info = series_[id];
      info =
          Define({info.scenario, info.backend, info.metric, info.unit, namesakes.reported, info.testbed}, info.group);
    }
  }
  stale_ = redefined_ = true;
}

bool Catalog::Redefine(Namesakes& namesakes, const std::string& unit, Direction reported) {
  const Direction before = std::exchange(namesakes.reported, reported);
  if (namesakes.ids.empty() || (series_[namesakes.ids.front()].unit == unit && before == reported)) return false;
  for (const SeriesId id : namesakes.ids) {
    SeriesInfo& info = series_[id];
    info = Define({info.scenario, info.backend, info.metric, unit, reported, info.testbed}, info.group);
  }
  stale_ = true;
  return true;
}

bool Catalog::AddsMeaning(const Namesakes& known, const Series& series) const {
  const bool brings_unit = series_[known.ids.front()].unit.empty() && !series.unit.empty();
  return brings_unit || (known.reported == Direction::kUnknown && series.direction != Direction::kUnknown);
}

bool Catalog::WouldDefine(const Series& series) const {
  const Namesakes* known = FindInNightlies(series);
  return known == nullptr || AddsMeaning(*known, series);
}

std::optional<SeriesId> Catalog::FindUnchanged(const Series& series) const {
  const Namesakes* known = FindInNightlies(series);
  if (known == nullptr || AddsMeaning(*known, series)) return std::nullopt;
  const std::optional<SeriesId> id = OnTestbed(*known, series.testbed);
  return id && only_in_pr_runs_.contains(*id) ? std::nullopt : id;
}

std::optional<std::string> Catalog::UnitInNightlies(const Series& series) const {
  const auto found = by_name_.find(SeriesKey(series.scenario, series.backend, series.metric));
  if (found == by_name_.end() || !found->second.in_nightlies) return std::nullopt;
  return series_[found->second.ids.front()].unit;
}

void Catalog::Restate(const std::vector<Series>& in_force) {
  Catalog fresh(*rules_);
  for (const Series& series : in_force) fresh.Intern(series);
  for (auto entry = by_name_.begin(); entry != by_name_.end();) {
    Namesakes& namesakes = entry->second;
    const auto same = fresh.by_name_.find(entry->first);
    if (!namesakes.in_nightlies || same != fresh.by_name_.end()) {
      if (namesakes.in_nightlies && Redefine(namesakes, fresh[same->second.ids.front()].unit, same->second.reported)) {
        redefined_ = true;
      }
      ++entry;
      continue;
    }
    // Their ids are never used again, as earlier snapshots still know them.
    for (const SeriesId id : namesakes.ids) {
      std::erase(groups_[series_[id].group].series, id);
      only_in_pr_runs_.erase(id);
    }
    entry = by_name_.erase(entry);
    stale_ = true;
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
  std::vector<SeriesId> quoted;
  has_testbeds_ = false;
  for (const auto& [key, namesakes] : by_name_) {
    for (const SeriesId id : namesakes.ids) {
      if (series_[id].Quoted()) quoted.push_back(id);
      has_testbeds_ = has_testbeds_ || !series_[id].testbed.empty();
    }
  }
  std::sort(quoted.begin(), quoted.end(), before);
  sorted_ = sorted_deciding_ = sorted_counters_ = sorted_warning_ = SeriesList();
  for (const SeriesId id : quoted) {
    sorted_.Append(id);
    if (series_[id].Decides()) sorted_deciding_.Append(id);
    if (series_[id].counter != nullptr) sorted_counters_.Append(id);
    if (series_[id].rule != nullptr && series_[id].rule->warn_pct) sorted_warning_.Append(id);
  }
  for (SeriesGroup& group : groups_) {
    std::sort(group.series.begin(), group.series.end(), before);
    BindIdentities(group);
  }
  return std::exchange(redefined_, false);
}

void Catalog::SetJudge(JudgeKind judge) {
  for (SeriesInfo& series : series_) series.judge = judge;
}

bool Catalog::Before(SeriesId a, SeriesId b) const {
  // Series that have been sorted once keep their order, which saves comparing names.
  const std::optional<size_t> index_a = sorted_.IndexOf(a);
  const std::optional<size_t> index_b = sorted_.IndexOf(b);
  if (index_a && index_b) return *index_a < *index_b;
  const auto name = [&](SeriesId id) {
    return std::tie(series_[id].scenario, series_[id].backend, series_[id].testbed, series_[id].metric);
  };
  return name(a) < name(b);
}

std::optional<SeriesConflict> Catalog::Conflict(const Series& series) const {
  const Namesakes* known = FindInNightlies(series);
  if (known == nullptr) return std::nullopt;
  const std::string& unit = series_[known->ids.front()].unit;
  const Direction direction = known->reported;
  if (UnitsClash(unit, series.unit)) {
    return SeriesConflict{SeriesConflict::Kind::kUnit, series, unit, direction};
  }
  if (series.direction != Direction::kUnknown && direction != Direction::kUnknown && series.direction != direction) {
    return SeriesConflict{SeriesConflict::Kind::kDirection, series, unit, direction};
  }
  return std::nullopt;
}

std::optional<SeriesId> Catalog::OnTestbed(const Namesakes& namesakes, std::string_view testbed) const {
  const auto found = std::ranges::find_if(namesakes.ids, [&](SeriesId id) { return series_[id].testbed == testbed; });
  return found == namesakes.ids.end() ? std::nullopt : std::optional(*found);
}

const Catalog::Namesakes* Catalog::FindInNightlies(const Series& reported) const {
  const auto found = by_name_.find(SeriesKey(rules_->RenamedScenario(reported.scenario), reported.backend,
                                             rules_->CanonicalMetric(reported.metric)));
  return found == by_name_.end() || !found->second.in_nightlies ? nullptr : &found->second;
}

std::optional<SeriesId> Catalog::Find(std::string_view scenario, std::string_view backend, std::string_view metric,
                                      std::string_view testbed) const {
  const auto found = by_name_.find(SeriesKey(scenario, backend, rules_->CanonicalMetric(metric)));
  return found == by_name_.end() ? std::nullopt : OnTestbed(found->second, testbed);
}

std::optional<SeriesId> Catalog::Sibling(SeriesId id, std::string_view metric) const {
  return Find(series_[id].scenario, series_[id].backend, metric, series_[id].testbed);
}

}  // namespace nightjar
