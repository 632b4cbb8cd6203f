#include "analysis/compare/isolated.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "analysis/compare/counters.h"
#include "analysis/judge/bands.h"
#include "base/statistics.h"

namespace nightjar {
namespace {

bool RanLater(const PrRun* a, const PrRun* b) {
  return b == nullptr || std::tie(a->time, a->commit, a->pr) > std::tie(b->time, b->commit, b->pr);
}

void FindOwnRun(const Snapshot& snapshot, const PlacedPull& pull, Isolated& isolated) {
  const PrRun* at_head = nullptr;
  const PrRun* latest = nullptr;
  std::vector<const PrRun*> own = snapshot.pr_runs().OwnedBy(pull);
  for (const PrRun* run : own) {
    if (SameCommit(run->commit, pull.head_commit) && RanLater(run, at_head)) at_head = run;
    if (run->time <= pull.merged_at && RanLater(run, latest)) latest = run;
  }
  isolated.own_run = at_head != nullptr ? at_head : latest;
  isolated.stale = at_head == nullptr && latest != nullptr && !pull.head_commit.empty();
  if (isolated.own_run == nullptr) return;
  std::erase_if(own, [&](const PrRun* run) { return !SameCommit(run->commit, isolated.own_run->commit); });
  if (own.size() < 2) return;
  isolated.joined = std::make_shared<const PrRun>(JoinRuns(own, snapshot.catalog()));
  isolated.own_run = isolated.joined.get();
}

struct Pool {
  std::vector<const PrRun*> runs;
  std::vector<double> votes;
};

// The other PRs' runs around a PR's own.
class Pools {
 public:
  Pools(const Snapshot& snapshot, const PlacedPull& pull, const PrRun& own_run) : snapshot_(snapshot) {
    const int64_t week = WeekNumber(own_run.time);
    const int widen = snapshot.rules().pool_widen_weeks;
    for (const PrRun* run : snapshot.pr_runs().InWeeks(week - widen, week + widen)) {
      if (run->BelongsTo(pull)) continue;
      wide_.push_back(run);
      if (WeekNumber(run->time) == week) narrow_.push_back(run);
    }
  }

  Pool For(SeriesId id) const {
    Pool pool = Among(narrow_, id);
    return std::ssize(pool.votes) >= snapshot_.rules().pool_min_runs ? std::move(pool) : Among(wide_, id);
  }

  std::vector<double> Votes(const std::vector<const PrRun*>& pool, SeriesId id) const {
    std::vector<Ballot> ballots;
    ballots.reserve(pool.size());
    for (const PrRun* run : pool) {
      if (const auto value = run->Value(id)) ballots.emplace_back(run, *value);
    }
    return Count(ballots);
  }

 private:
  using Ballot = std::pair<const PrRun*, double>;

  Pool Among(const std::vector<const PrRun*>& runs, SeriesId id) const {
    const auto& band = snapshot_.catalog()[id].band;
    const bool zero_is_dead = !band || !band->in_points;
    Pool pool;
    std::vector<Ballot> ballots;
    pool.runs.reserve(runs.size());
    ballots.reserve(runs.size());
    for (const PrRun* run : runs) {
      const auto value = run->Value(id);
      if (!value || (*value == 0 && zero_is_dead)) continue;
      pool.runs.push_back(run);
      ballots.emplace_back(run, *value);
    }
    pool.votes = Count(ballots);
    return pool;
  }

  std::vector<double> Count(const std::vector<Ballot>& ballots) const {
    std::vector<double> votes;
    votes.reserve(ballots.size());
    std::map<std::pair<std::optional<PrNumber>, std::string_view>, std::vector<double>> by_owner;
    for (const auto& [run, value] : ballots) {
      const std::string_view name = run->pr ? "" : run->branch.empty() ? std::string_view(run->commit) : run->branch;
      (snapshot_.rules().one_vote_per_pr ? by_owner[{run->pr, name}] : votes).push_back(value);
    }
    for (auto& entry : by_owner) votes.push_back(MedianInPlace(entry.second));
    return votes;
  }

  const Snapshot& snapshot_;
  std::vector<const PrRun*> narrow_, wide_;
};

Row PoolRow(const Snapshot& snapshot, const Pools& pools, const Isolated& isolated, const Sample& own) {
  const auto [pool, votes] = pools.For(own.series);
  const bool enough = std::ssize(votes) >= snapshot.rules().pool_min_runs;
  Row row{.series = own.series, .post = own.value};
  if (enough) row = CompareValues(own.series, snapshot.catalog()[own.series], Median(votes), own.value);
  row.pool_size = static_cast<int>(votes.size());
  if (!enough) row.notes.Add(Note::kSmallPool);
  if (snapshot.catalog()[own.series].MutedAt(isolated.own_run->time)) MuteRow(row);
  if (isolated.stale) {
    row.notes.Add(Note::kStaleHead);
    row.status = Status::kNoData;
    row.improved = false;
  }
  if (const auto witness = WitnessOf(snapshot.catalog(), own.series)) {
    const std::vector<double> witnessed = pools.Votes(pool, *witness);
    if (!witnessed.empty()) row.witness_pre = Median(witnessed);
    row.witness_post = isolated.own_run->Value(*witness);
  }
  CheckRow(snapshot, row);
  return row;
}

}  // namespace

const Row* Isolated::Find(SeriesId id, const Catalog& catalog) const {
  const auto found =
      std::partition_point(rows.begin(), rows.end(), [&](const Row& row) { return catalog.Before(row.series, id); });
  return found != rows.end() && found->series == id ? &*found : nullptr;
}

Isolated CompareIsolated(const Snapshot& snapshot, const PlacedPull& pull, Detail detail) {
  Isolated isolated;
  FindOwnRun(snapshot, pull, isolated);
  if (isolated.own_run == nullptr) return isolated;
  const Catalog& catalog = snapshot.catalog();
  const Pools pools(snapshot, pull, *isolated.own_run);
  for (const Sample& own : isolated.own_run->values) {
    const SeriesInfo& series = catalog[own.series];
    if (!series.band && (detail == Detail::kSummary || series.counter != nullptr || !series.Quoted())) continue;
    const Row& row = isolated.rows.emplace_back(PoolRow(snapshot, pools, isolated, own));
    isolated.judged += IsJudged(row.status) ? 1 : 0;
    isolated.worst = std::max(isolated.worst, row.status);
  }
  std::sort(isolated.rows.begin(), isolated.rows.end(),
            [&](const Row& a, const Row& b) { return catalog.Before(a.series, b.series); });
  if (!isolated.stale) isolated.failures = FailuresOfOwnRun(snapshot, *isolated.own_run, pull.location.place);
  return isolated;
}

std::vector<PrNumber> LikelyAmong(const Snapshot& snapshot, const std::vector<PrNumber>& numbers,
                                  const std::vector<Row>& rows) {
  std::vector<PrNumber> likely;
  if (rows.empty()) return likely;
  for (const PrNumber number : numbers) {
    const PlacedPull& pull = *snapshot.pulls().Find(number);
    const Isolated own = CompareIsolated(snapshot, pull, Detail::kSummary);
    const auto flagged_too = [&](const Row& row) {
      if (!IsFlagged(row.status) || pull.place() <= row.pre_place || pull.place() > row.post_place) return false;
      const Row* same = own.Find(row.series, snapshot.catalog());
      return same != nullptr && IsFlagged(same->status);
    };
    if (IsFlagged(own.worst) && std::ranges::any_of(rows, flagged_too)) likely.push_back(number);
  }
  return likely;
}

std::vector<const PrRun*> PoolOf(const Snapshot& snapshot, const PlacedPull& pull, const PrRun& own_run, SeriesId id) {
  std::vector<const PrRun*> pool = Pools(snapshot, pull, own_run).For(id).runs;
  std::sort(pool.begin(), pool.end(), [](const PrRun* a, const PrRun* b) { return RanLater(b, a); });
  return pool;
}

}  // namespace nightjar
