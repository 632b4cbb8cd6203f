#include "analysis/regress/failure_episodes.h"

#include <algorithm>
#include <map>
#include <set>
#include <span>

#include "analysis/compare/counters.h"

namespace nightjar {
namespace {

constexpr size_t kEpisodeIdLength = 12;

// The first nightly with a zero, stated or implied, after the counter's point `index` and through its next point.
std::optional<Place> ZeroAfter(const Snapshot& snapshot, SeriesId id, size_t index) {
  const Timeline& timeline = snapshot.timeline();
  const Column& column = timeline[id];
  const bool has_next = index + 1 < column.size();
  const Place next = has_next ? column.places()[index + 1] : snapshot.line().End();
  if (ReadingBefore(snapshot, id, next).value != 0) {
    return has_next && column.values()[index + 1] == 0 ? std::optional(next) : std::nullopt;
  }
  const NightlyIndex first = timeline.IndexFrom(column.places()[index] + 1);
  const std::span<const Nightly> between = timeline.From(first).first(timeline.IndexFrom(next) - first);
  const auto still_failing = [&](const Nightly& nightly) {
    return ReadingBefore(snapshot, id, nightly.place + 1).value != 0;
  };
  return std::partition_point(between.begin(), between.end(), still_failing)->place;
}

std::vector<FailingCounter> FailingStretches(const Snapshot& snapshot, SeriesId id) {
  const Column& column = snapshot.timeline()[id];
  std::vector<FailingCounter> stretches;
  for (size_t i = 0; i < column.size(); ++i) {
    if (column.values()[i] == 0) continue;
    const Place place = column.places()[i];
    const std::optional<Place> zero_at = stretches.empty() ? std::nullopt : stretches.back().zero_at;
    if (stretches.empty() || (zero_at && snapshot.ScheduleOf(id).Distance(*zero_at, place) > kRelapseNightlies)) {
      stretches.push_back({.series = id, .first = place, .value = column.values()[i]});
    } else if (zero_at) {
      stretches.back().again_at = place;
    }
    stretches.back().last = place;
    stretches.back().zero_at = ZeroAfter(snapshot, id, i);
  }
  return stretches;
}

void ExplainEnd(const Snapshot& snapshot, FailureEpisode& episode) {
  Place last = episode.post;
  Place last_start = episode.post;  // A revert that the counters failed again after has ended nothing.
  for (const FailingCounter& counter : episode.counters) {
    last_start = std::max(last_start, counter.again_at.value_or(last_start));
    if (counter.zero_at == episode.ended_at) last = std::max(last, counter.last);
  }
  episode.ended_with = snapshot.pulls().LandedBetween(last, *episode.ended_at);
  if (!episode.pre) return;
  const auto consider = [&](const std::optional<Revert>& revert) {
    const Place after = episode.revert ? episode.revert->place : last_start;
    if (revert && revert->place > after && revert->place <= *episode.ended_at) episode.revert = revert;
  };
  for (const PrNumber pr : episode.landed.pulls) consider(snapshot.RevertOf(pr));
  for (const Place place : snapshot.pulls().OtherCommitsBetween(episode.pre, episode.post)) {
    consider(snapshot.RevertOf(place));
  }
}

FailureEpisode EpisodeOfCounters(const Snapshot& snapshot, Place post, std::vector<FailingCounter> counters) {
  const std::string& commit = snapshot.CommitAt(post);
  FailureEpisode episode{.id = commit.substr(0, kEpisodeIdLength), .post = post, .counters = std::move(counters)};
  std::set<std::string> owners;
  for (const FailingCounter& counter : episode.counters) {
    if (const auto before = LastNightlyBefore(snapshot, {counter.series, commit})) KeepFirst(episode.pre, *before);
    const std::span<const std::string> own = snapshot.catalog()[counter.series].owners;
    owners.insert(own.begin(), own.end());
    episode.ended_at = std::max(episode.ended_at, counter.zero_at);
  }
  if (std::ranges::any_of(episode.counters, [](const FailingCounter& one) { return !one.zero_at; })) {
    episode.ended_at.reset();
  }
  if (episode.pre) episode.landed = snapshot.pulls().LandedBetween(episode.pre, post);
  if (episode.ended_at) ExplainEnd(snapshot, episode);
  episode.owners.assign(owners.begin(), owners.end());
  return episode;
}

}  // namespace

bool FailureEpisode::Holds(const Snapshot& snapshot, const Failure& failure) const {
  return std::ranges::any_of(counters, [&](const FailingCounter& counter) {
    if (counter.series != failure.series) return false;
    const std::optional<Place> place = snapshot.line().Find(failure.commit).place;
    return counter.first <= place && place <= counter.last;
  });
}

FailureEpisodes FindFailureEpisodes(const Snapshot& snapshot) {
  std::map<Place, std::vector<FailingCounter>> by_start;
  for (const SeriesId id : snapshot.catalog().SortedCounters()) {
    for (const FailingCounter& counter : FailingStretches(snapshot, id)) by_start[counter.first].push_back(counter);
  }
  FailureEpisodes episodes;
  episodes.reserve(by_start.size());
  for (auto& [post, counters] : by_start) {
    episodes.push_back(std::make_shared<const FailureEpisode>(EpisodeOfCounters(snapshot, post, std::move(counters))));
  }
  return episodes;
}

const FailureEpisode* FindFailureEpisode(const Snapshot& snapshot, const FailureEpisodes& episodes,
                                         std::string_view id) {
  const CommitLocation location = snapshot.line().Find(id);
  if (!location.OnLine()) return nullptr;
  const Place place = *location.place;
  const auto next = std::ranges::lower_bound(episodes, place, {}, &FailureEpisode::post);
  if (next != episodes.end() && (*next)->post == place) return next->get();
  const auto fails_there = [&](const FailingCounter& counter) {
    return place <= counter.last && snapshot.timeline()[counter.series].At(place).value_or(0) != 0;
  };
  const auto earlier = std::find_if(
      episodes.begin(), next, [&](const auto& episode) { return std::ranges::any_of(episode->counters, fails_there); });
  if (earlier != next) return earlier->get();
  // Its first run was retracted, and the very next nightly fails too.
  const bool follows = next != episodes.end() && (*next)->pre < place;
  return follows ? next->get() : nullptr;
}

}  // namespace nightjar
