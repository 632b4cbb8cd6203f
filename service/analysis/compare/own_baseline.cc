#include "analysis/compare/own_baseline.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <tuple>

#include "base/statistics.h"

namespace nightjar {
namespace {

Place FirstPlaceOf(const Snapshot& snapshot, const PlacedPull& pull) {
  return pull.Mapped() ? pull.first_place : snapshot.line().End();
}

// By the id that one job gives both.
bool RanTogether(const PrRun& a, const PrRun& b) {
  return std::ranges::any_of(a.runs, [&](const SharedRun& one) {
    return !one->id.empty() &&
           std::ranges::any_of(b.runs, [&](const SharedRun& other) { return one->id == other->id; });
  });
}

}  // namespace

std::string_view Name(Against against) {
  static constexpr std::array kNames = {"pool", "nightly", "merge-base"};
  return kNames.at(static_cast<size_t>(against));
}

bool MeasuresBase(const Snapshot& snapshot, const PlacedPull& pull, const PrRun& run) {
  if (SameCommit(run.commit, pull.head_commit)) return false;
  const CommitLocation location = snapshot.line().Find(run.commit);
  return location.OnLine() && location.place < FirstPlaceOf(snapshot, pull);
}

OwnBaseline::OwnBaseline(const Snapshot& snapshot, const PlacedPull& pull, const PrRun& own_run)
    : snapshot_(snapshot), pull_(pull), own_run_(own_run), before_(FirstPlaceOf(snapshot, pull)) {
  paired_ = FindPairedRun();
  if (paired_ != nullptr) {
    against_ = Against::kMergeBase;
  } else if (snapshot.rules().pool_against_nightly) {
    against_ = Against::kNightly;
    FindMergeBase();
  } else {
    pool_.emplace(snapshot, pull, own_run);
  }
}

const PrRun* OwnBaseline::FindPairedRun() const {
  PrRuns::List runs = snapshot_.pr_runs().OwnedBy(pull_);
  std::erase_if(runs, [&](const PrRun* run) { return !MeasuresBase(snapshot_, pull_, *run); });
  // Git is asked only where it can matter.
  if (runs.empty() && !snapshot_.rules().pool_against_nightly) return nullptr;
  if (const std::optional<Place> base = snapshot_.LastContainedBy(own_run_.commit); base && base < before_) {
    const std::string& commit = snapshot_.CommitAt(*base);
    // The others are from before a rebase.
    std::erase_if(runs,
                  [&](const PrRun* run) { return !SameCommit(run->commit, commit) && !RanTogether(*run, own_run_); });
    if (runs.empty()) runs = snapshot_.pr_runs().AtCommit(commit);
    std::erase_if(runs, [&](const PrRun* run) { return run->undated || (run->Untrusted() && !run->BelongsTo(pull_)); });
  }
  if (runs.empty()) return nullptr;
  return std::ranges::min(runs, {}, [&](const PrRun* run) {
    return std::tuple(!RanTogether(*run, own_run_), std::abs(run->time - own_run_.time), run->commit, run->pr);
  });
}

void OwnBaseline::FindMergeBase() {
  if (const std::optional<Place> base = snapshot_.LastContainedBy(own_run_.commit)) {
    before_ = std::min(before_, *base + 1);
    return;
  }
  guessed_ = true;
  const Timeline& timeline = snapshot_.timeline();
  NightlyIndex end = timeline.IndexFrom(before_);
  while (end > NightlyIndex(0) && timeline.At(end - 1).time > own_run_.time) --end;
  before_ = end == NightlyIndex(0) ? Place(0) : timeline.At(end - 1).place + 1;
}

std::optional<Place> OwnBaseline::NightlyOf(SeriesId id) const {
  const Column& column = snapshot_.timeline()[id];
  const size_t end = column.From(before_);
  if (end == 0) return std::nullopt;
  const Place place = column.places()[end - 1];
  const Schedule& schedule = snapshot_.ScheduleOf(id);
  const bool recent = schedule.Distance(place, schedule.Before(before_).back().place) < snapshot_.rules().max_gap;
  return recent ? std::optional(place) : std::nullopt;
}

std::string OwnBaseline::Commit() const {
  if (paired_ != nullptr) return snapshot_.CommitAt(*snapshot_.line().Find(paired_->commit).place);
  const Timeline& timeline = snapshot_.timeline();
  const std::optional<Place> last = pool_ ? std::nullopt : timeline.PlaceBefore(timeline.IndexFrom(before_));
  return last ? snapshot_.CommitAt(*last) : "";
}

BaselineValue OwnBaseline::Of(SeriesId id) {
  if (pool_) {
    const PoolMedian pool = pool_->MedianOf(id);
    if (!pool_->IsEnough(pool)) return {std::nullopt, pool.votes, pool.scatter};
    // Not a copy of the optional: that stalls on store forwarding, once for every value of every PR's run.
    return {*pool.median, pool.votes, pool.scatter};
  }
  const std::optional<double> value = Beside(id, id);
  // As in a pool, a zero is a dead run, unless the series lives near zero or the head has one too.
  const std::optional<Band>& band = snapshot_.catalog()[id].band;
  const bool dead = paired_ != nullptr && value == 0.0 && band && !band->in_points && own_run_.Value(id) != 0.0;
  return value && !dead ? BaselineValue{value, 1} : BaselineValue();
}

std::optional<double> OwnBaseline::Beside(SeriesId id, SeriesId other) {
  if (pool_) return pool_->MedianBeside(id, other);
  if (paired_ != nullptr) return paired_->Value(other);
  const std::optional<Place> place = NightlyOf(id);
  return place ? snapshot_.timeline()[other].At(*place) : std::nullopt;
}

std::vector<const std::vector<SharedRun>*> OwnBaseline::RunsOf(SeriesId id) {
  std::vector<const std::vector<SharedRun>*> lists;
  if (pool_) {
    for (const PrRun* run : pool_->RunsOf(id)) lists.push_back(&run->runs);
  } else if (paired_ != nullptr) {
    lists.push_back(&paired_->runs);
  } else if (const std::optional<Place> place = NightlyOf(id)) {
    lists.push_back(&snapshot_.timeline().Find(*place)->runs);
  }
  return lists;
}

std::optional<BaseReadings> OwnBaseline::BaseOf(SeriesId id) {
  if (paired_ != nullptr) return std::nullopt;
  const Timeline& timeline = snapshot_.timeline();
  const Column& column = timeline[id];
  const size_t end = column.From(FirstPlaceOf(snapshot_, pull_));
  if (end == 0) return std::nullopt;
  // Steps back from a point to the last that had run by then, or else to the first.
  const auto last_by = [&](Time time, size_t point) {
    while (point > 0 && timeline.Find(column.places()[point])->time > time) --point;
    return point;
  };
  // The run may hold commits that only the next nightly measured.
  const size_t last = last_by(own_run_.time, end - 1);
  const SeriesInfo& series = snapshot_.catalog()[id];
  const double before = column.values()[last];
  const double after = column.values()[std::min(last + 1, end - 1)];
  const double now = WorseBy(series, before, after) > 0 ? after : before;

  std::vector<double> then;
  if (pool_) {
    const PrRuns::List runs = pool_->RunsOf(id);
    size_t point = end - 1;
    for (auto run = runs.rbegin(); run != runs.rend(); ++run) {
      point = last_by((*run)->time, point);
      then.push_back(column.values()[point]);
    }
  } else if (const std::optional<double> nightly = Beside(id, id)) {
    then.push_back(*nightly);
  }
  return then.empty() ? std::nullopt : std::optional(BaseReadings{MedianInPlace(then), now});
}

BranchComparison OwnBaseline::Comparison() {
  return {.run = &own_run_,
          .baseline_of = [this](SeriesId id) { return Of(id); },
          .base_of = [this](SeriesId id) { return BaseOf(id); },
          .noise_before = before_,
          .same_machine = paired_ != nullptr && RanTogether(*paired_, own_run_),
          .against_nightly = against_ == Against::kNightly};
}

}  // namespace nightjar
