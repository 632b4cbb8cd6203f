#include "analysis/history/series_info.h"

#include <algorithm>
#include <utility>
#include <vector>

namespace nightjar {
namespace {

// In points an edge belongs to the worse band, so an edge at zero would flag a value that did not move.
constexpr double kLeastEdgeInPoints = 1e-9;

using Entries = std::vector<const SeriesRule*>;

// The last value that any entry has for the key.
template <typename T>
std::optional<T> LastOf(const Entries& entries, std::optional<T> SeriesRule::*key) {
  for (auto entry = entries.rbegin(); entry != entries.rend(); ++entry) {
    if ((*entry)->*key) return (*entry)->*key;
  }
  return std::nullopt;
}

std::optional<Band> BandOfMetric(const Rules& rules, const SeriesInfo& info) {
  if (info.rule != nullptr && info.rule->band) return info.rule->band;
  const auto found = rules.direction_bands.find(info.direction);
  return found == rules.direction_bands.end() ? std::nullopt : std::optional(found->second);
}

// An edge that is given alone takes the other along where they would cross.
Band WithEdgesOf(const SeriesRule& entry, const std::optional<Band>& inherited) {
  Band band = inherited.value_or(Band{.clean = entry.watch.value_or(0)});
  band.watch = entry.watch.value_or(std::max(band.watch, entry.clean.value_or(0)));
  band.clean = entry.clean.value_or(std::min(band.clean, band.watch));
  if (band.in_points) band.clean = std::max(band.clean, kLeastEdgeInPoints);
  band.by_user = true;
  return band;
}

void SetDirectionAndBand(const Rules& rules, const Entries& entries, SeriesInfo& info) {
  const Direction of_metric = rules.DirectionOf(info.metric, info.direction);
  info.direction = LastOf(entries, &SeriesRule::better).value_or(of_metric);
  if (info.counter != nullptr || !info.Quoted()) {
    info.direction = of_metric;
    return;
  }
  bool only_shown = info.NeitherWayIsBetter() || (info.rule != nullptr && info.rule->info);
  std::optional<Band> band = BandOfMetric(rules, info);
  for (const SeriesRule* entry : entries) {
    if (!entry->clean && !entry->watch) continue;
    // Percentages for a whole scenario are not meant for its info metrics, nor for those that count in points.
    if (entry->metrics.empty() && (only_shown || (band && band->in_points))) continue;
    band = WithEdgesOf(*entry, band);
    only_shown = false;
  }
  if (only_shown && info.NeitherWayIsBetter()) info.direction = Direction::kUnknown;
  if (!only_shown && info.direction != Direction::kUnknown) info.band = band;
}

void SetMinChanges(const Entries& entries, SeriesInfo& info) {
  info.min_change_pct = LastOf(entries, &SeriesRule::min_change_pct);
  info.min_change_is_edge = !info.min_change_pct && info.band && info.band->by_user && !info.band->in_points;
  if (info.min_change_is_edge) info.min_change_pct = info.band->watch;
  info.min_change_abs = LastOf(entries, &SeriesRule::min_change_abs);
  if (info.min_change_abs && info.kept_in_rule_unit) *info.min_change_abs /= info.RuleUnitIn(info.unit);
}

}  // namespace

SeriesInfo ApplyRules(const Rules& rules, Series series, int group) {
  SeriesInfo info{std::move(series)};
  info.group = group;
  info.kind = rules.KindOf(info.scenario);
  info.counter = rules.FindCounter(info.metric);
  info.rule = info.counter != nullptr ? nullptr : rules.FindMetric(info.metric);
  // Results may bring the direction later, and values that are stored by then must stay right.
  const auto in_points = [](const auto& entry) { return entry.second.in_points; };
  info.kept_in_rule_unit =
      info.rule != nullptr &&
      (info.rule->band ? info.rule->band->in_points : std::ranges::any_of(rules.direction_bands, in_points));

  Entries entries;
  for (const SeriesRule& entry : rules.series) {
    if (!rules.Matches(entry, info)) continue;
    entries.push_back(&entry);
    if (entry.owners) info.owners = *entry.owners;
  }
  SetDirectionAndBand(rules, entries, info);
  SetMinChanges(entries, info);
  info.judge = LastOf(entries, &SeriesRule::judge).value_or(rules.judge);
  info.retired = LastOf(entries, &SeriesRule::retired).value_or(false);
  const std::string reason = LastOf(entries, &SeriesRule::mute).value_or("");
  if (!reason.empty() && info.counter == nullptr) info.mute = Mute{reason, LastOf(entries, &SeriesRule::until)};
  return info;
}

}  // namespace nightjar
