#include "analysis/compare/isolated.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "analysis/compare/counters.h"
#include "analysis/compare/pull_pool.h"
#include "analysis/judge/bands.h"
#include "base/checkpoint.h"

namespace nightjar {
namespace {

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

// Holds a PR's own run against its pool, one series at a time.
class OwnRunJudge {
 public:
  OwnRunJudge(const Snapshot& snapshot, const PlacedPull& pull, const Isolated& isolated)
      : snapshot_(snapshot), run_(*isolated.own_run), stale_(isolated.stale), pool_(snapshot, pull, run_) {}

  Row RowOf(const Sample& own) {
    const SeriesInfo& series = snapshot_.catalog()[own.series];
    const PoolMedian pool = pool_.MedianOf(own.series);
    Row row = pool_.IsEnough(pool) ? CompareValues(own.series, series, *pool.median, own.value)
                                   : Row{.series = own.series, .post = own.value};
    row.pool_size = pool.votes;
    if (!row.compared) row.notes.Add(Note::kSmallPool);
    if (series.MutedAt(run_.time)) MuteRow(row);
    if (stale_) {
      row.notes.Add(Note::kStaleHead);
      row.status = Status::kNoData;
      row.improved = false;
    }
    if (const auto witness = WitnessOf(snapshot_.catalog(), own.series)) {
      row.witness_pre = pool_.MedianBeside(own.series, *witness);
      row.witness_post = run_.Value(*witness);
    }
    CheckRow(snapshot_, row);
    return row;
  }

  // That row's status, for a banded series. Nearly all are plainly clean, and need no row.
  Status StatusOf(const Sample& own) {
    if (stale_) return Status::kNoData;
    const SeriesInfo& series = snapshot_.catalog()[own.series];
    const PoolMedian pool = pool_.MedianOf(own.series);
    if (!pool_.IsEnough(pool)) return Status::kNoData;
    const bool clean = !series.MutedAt(run_.time) && IsPlainlyClean(series, *pool.median, own.value);
    return clean ? Status::kClean : RowOf(own).status;
  }

 private:
  const Snapshot& snapshot_;
  const PrRun& run_;
  bool stale_;
  PullPool pool_;
};

// By scenario, backend, testbed and metric.
std::vector<Row> RowsOf(const Catalog& catalog, OwnRunJudge& judge, std::vector<Sample> samples) {
  std::ranges::sort(samples, [&](const Sample& a, const Sample& b) { return catalog.Before(a.series, b.series); });
  std::vector<Row> rows;
  rows.reserve(samples.size());
  for (const Sample& own : samples) rows.push_back(judge.RowOf(own));
  return rows;
}

}  // namespace

Isolated CompareIsolated(const Snapshot& snapshot, const PlacedPull& pull, Detail detail) {
  Isolated isolated;
  FindOwnRun(snapshot, pull, isolated);
  if (isolated.own_run == nullptr) return isolated;
  const Catalog& catalog = snapshot.catalog();
  OwnRunJudge judge(snapshot, pull, isolated);
  std::vector<Sample> flagged;
  std::vector<Sample> shown;
  for (const Sample& own : isolated.own_run->values) {
    const SeriesInfo& series = catalog[own.series];
    if (detail == Detail::kFull && (series.band || (series.counter == nullptr && series.Quoted()))) {
      shown.push_back(own);
    }
    if (!series.band) continue;
    const Status status = judge.StatusOf(own);
    isolated.judged += IsJudged(status) ? 1 : 0;
    isolated.worst = std::max(isolated.worst, status);
    if (IsFlagged(status)) flagged.push_back(own);
  }
  isolated.rows = RowsOf(catalog, judge, std::move(shown));
  isolated.flagged = RowsOf(catalog, judge, std::move(flagged));
  SortWorstFirst(isolated.flagged, catalog);
  if (!isolated.stale) isolated.failures = FailuresOfOwnRun(snapshot, *isolated.own_run, pull.location.place);
  return isolated;
}

std::vector<Status> OwnRunStatuses(const Snapshot& snapshot, const PlacedPull& pull, std::span<const Row> rows) {
  std::vector<Status> statuses(rows.size(), Status::kNoData);
  Isolated isolated;
  if (!rows.empty()) FindOwnRun(snapshot, pull, isolated);
  if (isolated.own_run == nullptr) return statuses;
  OwnRunJudge judge(snapshot, pull, isolated);
  for (size_t i = 0; i < rows.size(); ++i) {
    const SeriesId id = rows[i].series;
    const std::optional<double> value = isolated.own_run->Value(id);
    if (value && snapshot.catalog()[id].band) statuses[i] = judge.StatusOf({id, *value});
  }
  return statuses;
}

std::vector<PrNumber> LikelyAmong(const Snapshot& snapshot, const std::vector<PrNumber>& numbers,
                                  const std::vector<Row>& rows) {
  std::vector<PrNumber> likely;
  if (rows.empty()) return likely;
  for (const PrNumber number : numbers) {
    Checkpoint();
    const PlacedPull& pull = *snapshot.pulls().Find(number);
    const std::vector<Status> own = OwnRunStatuses(snapshot, pull, rows);
    for (size_t i = 0; i < rows.size(); ++i) {
      if (!IsFlagged(own[i]) || !IsFlagged(rows[i].status)) continue;
      if (pull.place() <= rows[i].pre_place || pull.place() > rows[i].post_place) continue;
      likely.push_back(number);
      break;
    }
  }
  return likely;
}

}  // namespace nightjar
