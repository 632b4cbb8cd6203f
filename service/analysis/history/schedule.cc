#include "analysis/history/schedule.h"

#include <algorithm>
#include <utility>

namespace nightjar {

int Schedule::CountBefore(Place place) const {
  return static_cast<int>(std::ranges::lower_bound(nightlies_, place, {}, &TestbedNightly::place) - nightlies_.begin());
}

void Schedule::Set(TestbedNightly nightly) {
  kinds_ |= nightly.kinds;
  const auto at = nightlies_.begin() + CountBefore(nightly.place);
  if (at != nightlies_.end() && at->place == nightly.place) {
    *at = std::move(nightly);
  } else {
    nightlies_.insert(at, std::move(nightly));
  }
}

void Schedule::Erase(Place place) {
  std::erase_if(nightlies_, [&](const TestbedNightly& nightly) { return nightly.place == place; });
  kinds_ = 0;
  for (const TestbedNightly& nightly : nightlies_) kinds_ |= nightly.kinds;
}

const TestbedNightly* Schedule::Find(Place place) const {
  const std::span<const TestbedNightly> later = From(place);
  return !later.empty() && later.front().place == place ? &later.front() : nullptr;
}

std::optional<Place> Schedule::PlaceBefore(Place place, int steps) const {
  const int index = CountBefore(place) - steps;
  return index < 0 ? std::nullopt : std::optional(nightlies_[index].place);
}

bool Schedule::IsProbe(const TestbedNightly& nightly, int kind) const {
  constexpr size_t kLookAhead = 16;
  const std::span<const TestbedNightly> later = From(nightly.place + 1);
  return std::ranges::any_of(later.first(std::min(later.size(), kLookAhead)), [&](const TestbedNightly& next) {
    return next.HasKind(kind) && next.kind_times[kind] < nightly.kind_times[kind];
  });
}

const TestbedNightly* Schedule::PreviousOfKind(Place place, int kind) const {
  const std::span<const TestbedNightly> earlier = Before(place);
  const auto found = std::find_if(earlier.rbegin(), earlier.rend(),
                                  [&](const TestbedNightly& nightly) { return RanOnSchedule(nightly, kind); });
  return found == earlier.rend() ? nullptr : &*found;
}

}  // namespace nightjar
