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

void FindHead(const Project& project, const PlacedPull& pull, Isolated& isolated) {
  const PrRun* at_head = nullptr;
  const PrRun* latest = nullptr;
  std::vector<const PrRun*> own = project.pr_runs().OwnedBy(pull);
  for (const PrRun* run : own) {
    if (SameCommit(run->commit, pull.head_commit) && RanLater(run, at_head)) at_head = run;
    if (run->time <= pull.merged_at && RanLater(run, latest)) latest = run;
  }
  isolated.head = at_head != nullptr ? at_head : latest;
  isolated.stale = at_head == nullptr && latest != nullptr && !pull.head_commit.empty();
  if (isolated.head == nullptr) return;
  std::erase_if(own, [&](const PrRun* run) { return !SameCommit(run->commit, isolated.head->commit); });
  if (own.size() < 2) return;
  isolated.joined = std::make_shared<const PrRun>(JoinRuns(own, project.catalog()));
  isolated.head = isolated.joined.get();
}

struct Pool {
  std::vector<const PrRun*> runs;
  std::vector<double> votes;
};

// The other PRs' runs around a head run.
class Pools {
 public:
  Pools(const Project& project, const PlacedPull& pull, const PrRun& head) : project_(project) {
    const int64_t week = WeekNumber(head.time);
    const int widen = project.rules().pool_widen_weeks;
    for (const PrRun* run : project.pr_runs().InWeeks(week - widen, week + widen)) {
      if (run->BelongsTo(pull)) continue;
      wide_.push_back(run);
      if (WeekNumber(run->time) == week) narrow_.push_back(run);
    }
  }

  Pool For(SeriesId id) const {
    Pool pool = Among(narrow_, id);
    return std::ssize(pool.votes) >= project_.rules().pool_min_runs ? std::move(pool) : Among(wide_, id);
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
    const auto& band = project_.catalog()[id].band;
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
    std::map<std::pair<std::optional<int>, std::string_view>, std::vector<double>> by_owner;
    for (const auto& [run, value] : ballots) {
      const std::string_view name = run->pr ? "" : run->branch.empty() ? std::string_view(run->commit) : run->branch;
      (project_.rules().one_vote_per_pr ? by_owner[{run->pr, name}] : votes).push_back(value);
    }
    for (auto& entry : by_owner) votes.push_back(QuantileInPlace(entry.second, 0.5));
    return votes;
  }

  const Project& project_;
  std::vector<const PrRun*> narrow_, wide_;
};

Row PoolRow(const Project& project, const Pools& pools, const Isolated& isolated, const Sample& own) {
  const auto [pool, votes] = pools.For(own.series);
  const bool enough = std::ssize(votes) >= project.rules().pool_min_runs;
  Row row{.series = own.series, .post = own.value};
  if (enough) row = CompareValues(own.series, project.catalog()[own.series], Median(votes), own.value);
  row.pool_size = static_cast<int>(votes.size());
  if (!enough) row.notes.Add(Note::kSmallPool);
  if (isolated.stale) {
    row.notes.Add(Note::kStaleHead);
    row.status = Status::kNoData;
    row.improved = false;
  }
  if (const auto witness = WitnessOf(project.catalog(), own.series)) {
    const std::vector<double> witnessed = pools.Votes(pool, *witness);
    if (!witnessed.empty()) row.witness_pre = Median(witnessed);
    row.witness_post = isolated.head->Value(*witness);
  }
  CheckRow(project, row);
  return row;
}

}  // namespace

const Row* Isolated::Find(SeriesId id, const Catalog& catalog) const {
  const auto found =
      std::partition_point(rows.begin(), rows.end(), [&](const Row& row) { return catalog.Before(row.series, id); });
  return found != rows.end() && found->series == id ? &*found : nullptr;
}

Isolated CompareIsolated(const Project& project, const PlacedPull& pull, Detail detail) {
  Isolated isolated;
  FindHead(project, pull, isolated);
  if (isolated.head == nullptr) return isolated;
  const Catalog& catalog = project.catalog();
  const Pools pools(project, pull, *isolated.head);
  for (const Sample& own : isolated.head->values) {
    const SeriesInfo& series = catalog[own.series];
    if (!series.band && (detail == Detail::kSummary || series.counter != nullptr || !series.Quoted())) continue;
    const Row& row = isolated.rows.emplace_back(PoolRow(project, pools, isolated, own));
    isolated.judged += IsJudged(row.status) ? 1 : 0;
    isolated.worst = std::max(isolated.worst, row.status);
  }
  std::sort(isolated.rows.begin(), isolated.rows.end(),
            [&](const Row& a, const Row& b) { return catalog.Before(a.series, b.series); });
  if (!isolated.stale) isolated.failures = FailuresOfOwnRun(project, *isolated.head, pull.location.place);
  return isolated;
}

std::vector<const PrRun*> PoolOf(const Project& project, const PlacedPull& pull, const PrRun& head, SeriesId id) {
  std::vector<const PrRun*> pool = Pools(project, pull, head).For(id).runs;
  std::sort(pool.begin(), pool.end(), [](const PrRun* a, const PrRun* b) { return RanLater(b, a); });
  return pool;
}

}  // namespace nightjar
