#include "analysis/history/timeline.h"

#include <algorithm>
#include <limits>
#include <map>

#include "analysis/history/reduction.h"

namespace nightjar {
namespace {

void SetTimes(Nightly& nightly, Time committed, const Catalog& catalog, size_t kinds) {
  constexpr Time kUnknown = std::numeric_limits<Time>::max();
  nightly.kind_times.assign(kinds, kUnknown);
  for (const SharedRun& run : nightly.runs) {
    nightly.received_at = std::max(nightly.received_at, run->received_at);
    const Time time = run->time.value_or(run->received_at == 0 ? kUnknown : run->received_at);
    for (const Sample& sample : run->samples) {
      Time& first = nightly.kind_times[catalog[sample.series].kind];
      first = std::min(first, time);
    }
  }
  nightly.time = *std::min_element(nightly.kind_times.begin(), nightly.kind_times.end());
  if (nightly.time == kUnknown) nightly.time = committed;
  std::replace(nightly.kind_times.begin(), nightly.kind_times.end(), kUnknown, nightly.time);
}

}  // namespace

void Timeline::Unplace() {
  for (const Nightly& nightly : nightlies_) waiting_.insert(waiting_.end(), nightly.runs.begin(), nightly.runs.end());
  nightlies_.clear();
  columns_.clear();
  kinds_ = 0;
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

bool Timeline::IsProbe(NightlyIndex index) const {
  for (int kind = 0; kind < std::ssize(At(index).kind_times); ++kind) {
    if (At(index).HasKind(kind) && !IsProbe(index, kind)) return false;
  }
  return true;
}

bool Timeline::IsProbe(NightlyIndex index, int kind) const {
  constexpr size_t kLookAhead = 16;
  const std::span<const Nightly> later = From(index + 1);
  return std::ranges::any_of(later.first(std::min(later.size(), kLookAhead)), [&](const Nightly& next) {
    return next.HasKind(kind) && next.kind_times[kind] < At(index).kind_times[kind];
  });
}

void Timeline::Remove(const std::set<std::string>& digests, const Rules& rules) {
  const auto withdrawn = [&](const SharedRun& run) { return digests.contains(run->digest); };
  // A nightly that loses a run is taken out whole, and its other runs arrive again.
  for (Nightly& nightly : nightlies_) {
    if (std::ranges::none_of(nightly.runs, withdrawn)) continue;
    NoteNightlyChanged(nightly, rules);
    for (SharedRun& run : std::exchange(nightly.runs, {})) {
      for (const Sample& sample : run->samples) {
        Column& column = columns_[sample.series];
        if (!column.At(nightly.place)) continue;
        NotePointChanged(column, column.From(nightly.place));
        column.Erase(nightly.place);
      }
      waiting_.push_back(std::move(run));
    }
  }
  std::erase_if(waiting_, withdrawn);
  std::erase_if(nightlies_, [](const Nightly& nightly) { return nightly.runs.empty(); });
  kinds_ = 0;
  for (const Nightly& nightly : nightlies_) kinds_ |= nightly.kinds;
}

std::optional<Place> Timeline::Refresh(const CommitLine& line, const Catalog& catalog) {
  std::map<Place, std::vector<SharedRun>> arrived;
  std::erase_if(waiting_, [&](const SharedRun& run) {
    const CommitLocation location = line.Find(run->commit);
    if (location.OnLine()) arrived[*location.place].push_back(run);
    return location.OnLine();
  });
  for (const auto& [place, runs] : arrived) {
    auto nightly = nightlies_.begin() + IndexFrom(place).value();
    if (nightly == nightlies_.end() || nightly->place != place) nightly = nightlies_.insert(nightly, Nightly{place});
    nightly->runs.insert(nightly->runs.end(), runs.begin(), runs.end());
    SetTimes(*nightly, line.At(place).time, catalog, catalog.rules().kinds.size());
    SetPoints(*nightly, catalog);
    NoteNightlyChanged(*nightly, catalog.rules());
  }
  return std::exchange(changed_from_, std::nullopt);
}

void Timeline::SetPoints(Nightly& nightly, const Catalog& catalog) {
  for (const ReducedSeries& reduced : Reduce(nightly.runs, catalog)) {
    if (reduced.series >= columns_.size()) columns_.resize(reduced.series + 1);
    Column& column = columns_[reduced.series];
    NotePointChanged(column, column.Set({nightly.place, reduced.value, reduced.count, reduced.spread}));
    nightly.kinds |= 1U << catalog[reduced.series].kind;
  }
  kinds_ |= nightly.kinds;
}

// A point is the post of one step, and is read by the steps before that. Their PRs begin after the earliest pre.
void Timeline::NotePointChanged(const Column& column, size_t index) {
  const size_t steps_back = points_ahead_ + 1;
  KeepFirst(changed_from_, column.places()[index - std::min(index, steps_back)]);
}

void Timeline::NoteNightlyChanged(const Nightly& nightly, const Rules& rules) {
  // It lengthens the gaps of the series that it lacks, and ends the wait for a kind.
  NightlyIndex index = IndexFrom(nightly.place);
  KeepFirst(changed_from_, PlaceBefore(index, std::max(rules.max_gap, rules.await_nightlies) + 1).value_or(Place(0)));
  // A kind that returns makes the series that it has dropped missing, however long it was away.
  for (uint32_t sought = nightly.kinds; sought != 0 && index > NightlyIndex(0); sought &= ~At(index).kinds) {
    KeepFirst(changed_from_, At(--index).place);
  }
}

}  // namespace nightjar
