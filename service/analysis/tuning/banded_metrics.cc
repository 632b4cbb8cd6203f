#include "analysis/tuning/banded_metrics.h"

#include <cmath>

#include "analysis/judge/bands.h"

namespace nightjar {

BandedMetrics::BandedMetrics(const Catalog& catalog) : catalog_(catalog) {
  for (const SeriesId id : catalog.SortedDeciding()) {
    if (catalog[id].band) AddBanded(catalog[id]);
  }
  for (const SeriesId id : catalog.Sorted()) {
    if (!catalog[id].Decides()) KeepUnjudged(catalog[id]);
  }
}

std::optional<double> BandedMetrics::SwingOf(const Row& row) const {
  const auto& delta = Of(row.series).current.in_points ? row.delta_abs : row.delta_pct;
  return delta ? std::optional(Rounded(std::abs(*delta))) : std::nullopt;
}

const std::string& BandedMetrics::NameInRules(const std::string& metric) {
  const auto [entry, added] = names_.try_emplace(metric);
  if (added) entry->second = named_.CanonicalMetric(metric);
  return entry->second;
}

void BandedMetrics::AddBanded(const SeriesInfo& series) {
  const std::string& name = NameInRules(series.metric);
  const auto [entry, added] = bands_.try_emplace(name, ProposedBand{name, series.direction, *series.band});
  if (added) named_.metrics.push_back({.name = name});
  if (added && series.rule != nullptr) entry->second.info_in = series.rule->info_in;
  // A rule that names a metric sets its direction.
  if (entry->second.better != series.direction) entry->second.better = Direction::kUnknown;
}

void BandedMetrics::KeepUnjudged(const SeriesInfo& series) {
  const auto found = bands_.find(NameInRules(series.metric));
  if (found == bands_.end()) return;
  std::vector<std::string>& info_in = found->second.info_in;
  if (!AnyGlobMatches(info_in, series.scenario)) info_in.push_back(series.scenario);
}

}  // namespace nightjar
