#include "analysis/review/silent_series.h"

#include <algorithm>

namespace nightjar {
namespace {

constexpr int kNightliesRemembered = 30;
constexpr double kWidespreadShare = 0.25;
// One skipped run is bridged by the next, and already makes the PRs before it incomplete.
constexpr int kRunsMissedToHoldGate = 2;
// A series' rhythm is the longest of so many of its latest intervals.
constexpr size_t kIntervalsOfRhythm = 5;

// How many nightlies of the series' kind and testbed lie after one place, through another.
int TurnsBetween(const Snapshot& snapshot, SeriesId id, Place after, Place through) {
  const Schedule& schedule = snapshot.ScheduleOf(id);
  const auto turns = schedule.From(after + 1).first(schedule.Distance(after + 1, through + 1));
  return static_cast<int>(std::ranges::count_if(turns, [&](const TestbedNightly& nightly) {
    return schedule.RanOnSchedule(nightly, snapshot.catalog()[id].kind);
  }));
}

// How many of its own runs a series has missed, so that a weekly one is not silent in midweek.
int RunsMissed(const Snapshot& snapshot, SeriesId id, size_t last_point, Place place) {
  const Timeline& timeline = snapshot.timeline();
  const auto& places = timeline[id].places();
  int usual_turns = 1;
  int usual_nightlies = 1;
  for (size_t point = last_point; point > 0 && point + kIntervalsOfRhythm > last_point; --point) {
    usual_turns = std::max(usual_turns, TurnsBetween(snapshot, id, places[point - 1], places[point]));
    usual_nightlies = std::max(usual_nightlies, timeline.Elapsed(places[point - 1], places[point]));
  }
  // A kind or a testbed that stops altogether has no turns to miss.
  const int elapsed = timeline.Elapsed(places[last_point], place);
  const bool given_up = elapsed >= snapshot.rules().await_nightlies && elapsed > usual_nightlies;
  return std::max(TurnsBetween(snapshot, id, places[last_point], place) / usual_turns,
                  given_up ? elapsed / usual_nightlies : 0);
}

}  // namespace

SuiteSilence FindSilentSeries(const Snapshot& snapshot, Place place) {
  SuiteSilence silence;
  int judged = 0;
  int judged_and_silent = 0;
  for (const SeriesId id : snapshot.catalog().SortedDeciding()) {
    const SeriesInfo& series = snapshot.catalog()[id];
    const Column& column = snapshot.timeline()[id];
    const size_t end = column.From(place + 1);
    const bool expected = !series.retired && (series.counter == nullptr || !series.counter->zero_if_ran);
    if (end == 0 || !expected || snapshot.IsMuted(id, place)) continue;
    const Place last = column.places()[end - 1];
    if (last != place && snapshot.timeline().Elapsed(last, place) > kNightliesRemembered) continue;
    const int missed = last == place ? 0 : RunsMissed(snapshot, id, end - 1, place);
    if (missed > 0) silence.silent.push_back({id, last});
    judged += series.band ? 1 : 0;
    judged_and_silent += series.band && missed >= kRunsMissedToHoldGate ? 1 : 0;
  }
  silence.is_widespread = judged_and_silent > kWidespreadShare * judged;
  return silence;
}

}  // namespace nightjar
