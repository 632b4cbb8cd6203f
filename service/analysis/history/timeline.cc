#include "analysis/history/timeline.h"

#include <algorithm>
#include <iterator>
#include <limits>
#include <map>
#include <string_view>
#include <tuple>

#include "analysis/history/reduction.h"

namespace nightjar {
namespace {

// Sets what follows the nightly's own runs. Where a branch has measured a scenario itself, its values stand alone.
void AppendInherited(Nightly& nightly, const Catalog& catalog) {
  const auto scenario_of = [&](const Sample& sample) {
    const SeriesInfo& series = catalog[sample.series];
    return std::tuple<std::string_view, std::string_view, std::string_view>(series.scenario, series.backend,
                                                                            series.testbed);
  };
  if (nightly.offered.empty()) return;
  std::set<decltype(scenario_of(Sample()))> own;
  for (const SharedRun& run : nightly.runs) {
    for (const Sample& sample : run->samples) own.insert(scenario_of(sample));
  }
  const auto is_own = [&](const Sample& sample) { return own.contains(scenario_of(sample)); };
  for (const SharedRun& run : nightly.offered) {
    if (own.empty() || std::ranges::none_of(run->samples, is_own)) {
      nightly.runs.push_back(run);
      continue;
    }
    Run rest = *run;
    std::erase_if(rest.samples, is_own);
    if (!rest.samples.empty()) nightly.runs.push_back(std::make_shared<const Run>(std::move(rest)));
  }
}

}  // namespace

void Timeline::Unplace() {
  for (const Nightly& nightly : nightlies_) {
    std::copy_n(nightly.runs.begin(), nightly.own_runs, std::back_inserter(waiting_));
  }
  offered_.clear();
  nightlies_.clear();
  columns_.clear();
  schedules_.clear();
}

bool Timeline::Inherits() const {
  return !offered_.empty() || std::ranges::any_of(nightlies_, [](const Nightly& one) { return !one.offered.empty(); });
}

NightlyIndex Timeline::IndexFrom(Place place) const {
  const auto first = std::ranges::lower_bound(nightlies_, place, {}, &Nightly::place);
  return NightlyIndex(static_cast<int>(first - nightlies_.begin()));
}

std::optional<Place> Timeline::PlaceBefore(NightlyIndex index, int steps) const {
  return index.value() < steps ? std::nullopt : std::optional(At(index - steps).place);
}

const Nightly* Timeline::Find(Place place) const {
  const NightlyIndex index = IndexFrom(place);
  return index < End() && At(index).place == place ? &At(index) : nullptr;
}

const Schedule& Timeline::ScheduleOf(const std::string& testbed) const {
  const auto found = schedules_.find(testbed);
  return found == schedules_.end() ? no_nightlies_ : found->second;
}

int Timeline::Elapsed(Place after, Place through) const {
  int most = 0;
  for (const auto& [testbed, schedule] : schedules_) most = std::max(most, schedule.Distance(after + 1, through + 1));
  return most;
}

Place Timeline::EarliestReaching(Place place, int steps) const {
  Place earliest = place;
  for (const auto& [testbed, schedule] : schedules_) {
    // No stretch holds a place that no nightly contains yet.
    if (schedule.From(place).empty()) continue;
    earliest = std::min(earliest, schedule.PlaceBefore(place, steps).value_or(Place(0)));
  }
  return earliest;
}

bool Timeline::IsProbe(NightlyIndex index) const {
  for (int kind = 0; At(index).kinds >> kind != 0; ++kind) {
    if (At(index).HasKind(kind) && !IsProbe(index, kind)) return false;
  }
  return true;
}

bool Timeline::IsProbe(NightlyIndex index, int kind) const {
  return At(index).HasKind(kind) && std::ranges::none_of(schedules_, [&](const auto& entry) {
           const TestbedNightly* part = entry.second.Find(At(index).place);
           return part != nullptr && entry.second.RanOnSchedule(*part, kind);
         });
}

void Timeline::Remove(const std::set<std::string>& digests, const Rules& rules) {
  const auto withdrawn = [&](const SharedRun& run) { return digests.contains(run->digest); };
  // A nightly that loses a run is taken out whole, and its other runs arrive again.
  for (Nightly& nightly : nightlies_) {
    if (std::ranges::none_of(nightly.runs, withdrawn) && std::ranges::none_of(nightly.offered, withdrawn)) continue;
    NoteNightlyChanged(nightly, rules);
    for (auto& [testbed, schedule] : schedules_) schedule.Erase(nightly.place);
    ErasePoints(nightly);
    std::copy_n(nightly.runs.begin(), nightly.own_runs, std::back_inserter(waiting_));
    std::ranges::copy(nightly.offered, std::back_inserter(offered_));
    nightly.runs.clear();
  }
  std::erase_if(waiting_, withdrawn);
  std::erase_if(offered_, withdrawn);
  std::erase_if(nightlies_, [](const Nightly& nightly) { return nightly.runs.empty(); });
  std::erase_if(schedules_, [](const auto& entry) { return entry.second.All().empty(); });
}

std::optional<Place> Timeline::Refresh(const CommitLine& line, const Catalog& catalog) {
  std::map<Place, Nightly> arrived;
  std::erase_if(waiting_, [&](const SharedRun& run) {
    const CommitLocation location = line.Find(run->commit);
    if (location.OnLine()) arrived[*location.place].runs.push_back(run);
    return location.OnLine();
  });
  for (const SharedRun& run : std::exchange(offered_, {})) {
    const CommitLocation location = line.Find(run->commit);
    if (location.OnLine()) arrived[*location.place].offered.push_back(run);
  }
  for (const auto& [place, more] : arrived) {
    auto nightly = nightlies_.begin() + IndexFrom(place).value();
    if (nightly == nightlies_.end() || nightly->place != place) nightly = nightlies_.insert(nightly, Nightly{place});
    // A run of its own may displace inherited series.
    if (!nightly->offered.empty()) ErasePoints(*nightly);
    nightly->runs.resize(nightly->own_runs);
    std::ranges::copy(more.runs, std::back_inserter(nightly->runs));
    nightly->own_runs = nightly->runs.size();
    std::ranges::copy(more.offered, std::back_inserter(nightly->offered));
    AppendInherited(*nightly, catalog);
    SetSchedules(*nightly, line.At(place).time, catalog);
    SetPoints(*nightly, catalog);
    NoteNightlyChanged(*nightly, catalog.rules());
  }
  return std::exchange(changed_from_, std::nullopt);
}

void Timeline::SetSchedules(Nightly& nightly, Time committed, const Catalog& catalog) {
  constexpr Time kUnknown = std::numeric_limits<Time>::max();
  std::map<std::string, TestbedNightly> parts;
  nightly.time = kUnknown;
  nightly.received_at = 0;
  for (const SharedRun& run : nightly.runs) {
    const Time time = run->time.value_or(run->received_at == 0 ? kUnknown : run->received_at);
    TestbedNightly& part = parts.try_emplace(run->testbed, TestbedNightly{nightly.place, kUnknown}).first->second;
    part.time = std::min(part.time, time);
    part.kind_times.resize(catalog.rules().kinds.size(), kUnknown);
    for (const Sample& sample : run->samples) {
      const int kind = catalog[sample.series].kind;
      part.kinds |= 1U << kind;
      part.kind_times[kind] = std::min(part.kind_times[kind], time);
    }
    nightly.time = std::min(nightly.time, time);
    nightly.received_at = std::max(nightly.received_at, run->received_at);
    nightly.kinds |= part.kinds;
  }
  if (nightly.time == kUnknown) nightly.time = committed;
  for (auto& [testbed, part] : parts) {
    if (part.time == kUnknown) part.time = committed;
    std::ranges::replace(part.kind_times, kUnknown, part.time);
    schedules_[testbed].Set(std::move(part));
  }
}

void Timeline::ErasePoints(const Nightly& nightly) {
  for (const SharedRun& run : nightly.runs) {
    for (const Sample& sample : run->samples) {
      Column& column = columns_[sample.series];
      if (!column.At(nightly.place)) continue;
      NotePointChanged(column, column.From(nightly.place));
      column.Erase(nightly.place);
    }
  }
}

void Timeline::SetPoints(const Nightly& nightly, const Catalog& catalog) {
  for (const ReducedSeries& reduced : Reduce(nightly.runs, catalog)) {
    if (reduced.series >= columns_.size()) columns_.resize(reduced.series + 1);
    Column& column = columns_[reduced.series];
    const Point point{nightly.place, reduced.value, reduced.count, reduced.spread, reduced.machine};
    NotePointChanged(column, column.Set(point, reduced.readings));
  }
}

// A point is the post of one step, and is read by the steps before that. Their PRs begin after the earliest pre.
void Timeline::NotePointChanged(const Column& column, size_t index) {
  const size_t steps_back = points_ahead_ + 1;
  KeepFirst(changed_from_, column.places()[index - std::min(index, steps_back)]);
}

void Timeline::NoteNightlyChanged(const Nightly& nightly, const Rules& rules) {
  // It lengthens the gaps of the series that it lacks, and ends the wait for a kind.
  KeepFirst(changed_from_, EarliestReaching(nightly.place, std::max(rules.max_gap, rules.await_nightlies) + 1));
  // A kind that returns makes the series that it has dropped missing, however long it was away.
  for (const auto& [testbed, schedule] : schedules_) {
    const TestbedNightly* part = schedule.Find(nightly.place);
    const std::span<const TestbedNightly> earlier = schedule.Before(nightly.place);
    uint32_t sought = part == nullptr ? 0 : part->kinds;
    for (auto one = earlier.rbegin(); sought != 0 && one != earlier.rend(); ++one) {
      KeepFirst(changed_from_, one->place);
      sought &= ~one->kinds;
    }
  }
}

}  // namespace nightjar
