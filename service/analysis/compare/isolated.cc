#include "analysis/compare/isolated.h"

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <utility>

#include "analysis/compare/adjacent.h"
#include "analysis/compare/counters.h"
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
    const bool in_time = !pull.Merged() || run->time <= pull.merged_at;
    if (in_time && RanLater(run, latest) && !MeasuresBase(snapshot, pull, *run)) latest = run;
  }
  isolated.own_run = at_head != nullptr ? at_head : latest;
  isolated.stale = at_head == nullptr && latest != nullptr && !pull.head_commit.empty();
  if (isolated.own_run == nullptr) return;
  std::erase_if(own, [&](const PrRun* run) { return !SameCommit(run->commit, isolated.own_run->commit); });
  if (own.size() < 2) return;
  isolated.joined = std::make_shared<const PrRun>(JoinRuns(own, snapshot.catalog()));
  isolated.own_run = isolated.joined.get();
}

// Holds a PR's own run against its baseline, one series at a time.
class OwnRunJudge {
 public:
  OwnRunJudge(const Snapshot& snapshot, const PlacedPull& pull, const Isolated& isolated)
      : snapshot_(snapshot),
        pull_(pull),
        run_(*isolated.own_run),
        stale_(isolated.stale),
        baseline_(snapshot, pull, run_) {}

  const OwnBaseline& baseline() const { return baseline_; }
  const std::set<SeriesId>& base_moved() const { return base_moved_; }

  // `nightly_row` is the nightlies' flagged row of that series, or null.
  Row RowOf(SuiteRecord& record, const Sample& own, const Row* nightly_row) {
    const BaselineValue baseline = baseline_.Of(own.series);
    Row row = BandedRow(own, baseline);
    if (IsJudged(row.status) && IsLearned(snapshot_.catalog()[own.series])) {
      const Status echo = nightly_row == nullptr ? Status::kNoData : learned().Echo(*nightly_row, baseline, row);
      learned().Weigh(record, baseline, row);
      if (nightly_row == nullptr) {
        WithdrawIfNotBorneOut(row);
      } else if (IsFlagged(echo) && echo > row.status) {
        // Two measurements that agree need not each stand out from the noise.
        row = BandedRow(own, baseline);
        row.status = echo;
      }
    }
    if (row.notes.Has(Note::kBaseMoved)) base_moved_.insert(row.series);
    Check(row);
    return row;
  }

  // That row's status, for a banded series. Nearly all are plainly clean, and need no row.
  Status StatusOf(SuiteRecord& record, const SeriesInfo& series, const Sample& own, const Row* nightly_row) {
    if (stale_) return Status::kNoData;
    const BaselineValue baseline = baseline_.Of(own.series);
    if (!baseline.value) return Status::kNoData;
    const bool clean = IsLearned(series)
                           ? nightly_row == nullptr && learned().IsPlainlyClean(series, baseline, own.value)
                           : IsPlainlyClean(series, *baseline.value, own.value);
    return clean && !series.MutedAt(run_.time) ? Status::kClean : RowOf(record, own, nightly_row).status;
  }

  // Whether the run shows what the nightlies flag.
  Status EchoOf(const Sample& own, const Row& nightly_row) {
    const BaselineValue baseline = baseline_.Of(own.series);
    Row row = BandedRow(own, baseline);
    if (IsJudged(row.status) && IsLearned(snapshot_.catalog()[own.series])) {
      row.status = learned().Echo(nightly_row, baseline, row);
    }
    if (IsFlagged(row.status)) Check(row);
    return row.status;
  }

 private:
  BranchJudge& learned() {
    if (!learned_) learned_.emplace(snapshot_, baseline_.Comparison());
    return *learned_;
  }

  Row BandedRow(const Sample& own, const BaselineValue& baseline) const {
    const SeriesInfo& series = snapshot_.catalog()[own.series];
    const bool pooled = baseline_.against() == Against::kPool;
    Row row = baseline.value ? CompareValues(own.series, series, *baseline.value, own.value)
                             : Row{.series = own.series, .post = own.value};
    if (pooled) row.pool_size = baseline.runs;
    if (!row.compared) row.notes.Add(pooled ? Note::kSmallPool : Note::kNoBaseline);
    if (series.MutedAt(run_.time)) MuteRow(row);
    if (stale_) {
      row.notes.Add(Note::kStaleHead);
      row.status = Status::kNoData;
      row.improved = false;
    }
    return row;
  }

  // The nightlies are the further runs that an unconfirmed watch waits for.
  void WithdrawIfNotBorneOut(Row& row) const {
    if (row.status != Status::kWatch || row.confirmation != Confirmation::kUnconfirmed) return;
    if (!pull_.Mapped() || !NightliesJudge(snapshot_, row.series, pull_.place())) return;
    row.status = Status::kClean;
    row.confirmation.reset();
    row.notes.Add(Note::kNotInNightlies);
  }

  void Check(Row& row) {
    if (const auto witness = WitnessOf(snapshot_.catalog(), row.series)) {
      row.witness_pre = baseline_.Beside(row.series, *witness);
      row.witness_post = run_.Value(*witness);
    }
    CheckRow(snapshot_, row);
  }

  const Snapshot& snapshot_;
  const PlacedPull& pull_;
  const PrRun& run_;
  bool stale_;
  OwnBaseline baseline_;
  std::optional<BranchJudge> learned_;
  std::set<SeriesId> base_moved_;
};

}  // namespace

Isolated CompareIsolated(SuiteRecord& record, const PlacedPull& pull, std::span<const Row> nightly_flagged,
                         Detail detail) {
  const Snapshot& snapshot = record.snapshot();
  Isolated isolated;
  FindOwnRun(snapshot, pull, isolated);
  if (isolated.own_run == nullptr) return isolated;
  const Catalog& catalog = snapshot.catalog();
  OwnRunJudge judge(snapshot, pull, isolated);
  isolated.against = judge.baseline().against();
  isolated.baseline_commit = judge.baseline().Commit();
  isolated.baseline_guessed = judge.baseline().guessed();
  std::map<SeriesId, const Row*> nightly_rows;
  for (const Row& row : nightly_flagged) nightly_rows[row.series] = &row;

  bool counter_fired = false;
  for (const Sample& own : isolated.own_run->values) {
    const SeriesInfo& series = catalog[own.series];
    counter_fired = counter_fired || (series.counter != nullptr && own.value != 0);
    const auto found = nightly_rows.find(own.series);
    const Row* nightly_row = found == nightly_rows.end() ? nullptr : found->second;
    if (detail == Detail::kFull && (series.band || (series.counter == nullptr && series.Quoted()))) {
      isolated.rows.push_back(judge.RowOf(record, own, nightly_row));
    }
    if (!series.band) continue;
    const Status status =
        detail == Detail::kFull ? isolated.rows.back().status : judge.StatusOf(record, series, own, nightly_row);
    isolated.judged += IsJudged(status) ? 1 : 0;
    isolated.worst = std::max(isolated.worst, status);
    if (IsFlagged(status)) isolated.flagged.push_back(judge.RowOf(record, own, nightly_row));
  }
  const auto by_name = [&](const Row& a, const Row& b) { return catalog.Before(a.series, b.series); };
  std::ranges::sort(isolated.rows, by_name);
  std::ranges::sort(isolated.flagged, by_name);
  SortWorstFirst(isolated.flagged, catalog);
  isolated.base_moved.assign(judge.base_moved().begin(), judge.base_moved().end());
  std::ranges::sort(isolated.base_moved, [&](SeriesId a, SeriesId b) { return catalog.Before(a, b); });
  const std::optional<Place> place = pull.IsOpen() ? snapshot.line().End() : pull.location.place;
  if (counter_fired && !isolated.stale) isolated.failures = FailuresOfOwnRun(snapshot, *isolated.own_run, place);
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
    if (value && snapshot.catalog()[id].band) statuses[i] = judge.EchoOf({id, *value}, rows[i]);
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
