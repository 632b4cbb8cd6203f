#include "analysis/history/pr_runs.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "analysis/history/reduction.h"

namespace nightjar {
namespace {

constexpr size_t kGroupingDigits = 7;

// Numbered runs and full hashes come first, so that the others can join them whatever the order of arrival.
std::deque<PrRun> GroupRuns(std::vector<const Run*> runs) {
  const auto rank = [](const Run* run) {
    return std::tuple(!run->pr, run->pr, run->branch.empty(), std::string_view(run->branch), -std::ssize(run->commit),
                      std::string_view(run->commit));
  };
  std::stable_sort(runs.begin(), runs.end(), [&](const Run* a, const Run* b) { return rank(a) < rank(b); });
  std::deque<PrRun> groups;
  for (const Run* run : runs) {
    auto group = std::find_if(groups.begin(), groups.end(), [&](const PrRun& other) {
      return SameCommit(other.commit, run->commit) && (run->pr ? run->pr == other.pr : run->branch == other.branch);
    });
    if (group == groups.end()) group = groups.insert(group, PrRun{run->commit, run->branch, run->pr});
    group->runs.push_back(run);
  }
  return groups;
}

// When the first of its runs ran or, lacking that, arrived. Files on the command line and imports never arrived.
std::optional<Time> OwnTime(const PrRun& group) {
  std::optional<Time> first;
  for (const Run* run : group.runs) {
    if (!run->time && run->received_at == 0) continue;
    const Time time = run->time.value_or(run->received_at);
    first = std::min(time, first.value_or(time));
  }
  return first;
}

// A branch's name may have served several PRs. Then only the head commit tells whose run it is.
std::optional<Time> MergeTime(const PrRun& run, PullIndex& pulls) {
  if (run.pr) {
    const PlacedPull* pull = pulls.Find(*run.pr);
    return pull == nullptr ? std::nullopt : std::optional(pull->merged_at);
  }
  std::set<Time> of_branch, at_head;
  for (const PlacedPull* pull : pulls.WithHead(run.branch, run.commit)) {
    if (run.BelongsTo(*pull)) (SameCommit(run.commit, pull->head_commit) ? at_head : of_branch).insert(pull->merged_at);
  }
  if (!at_head.empty()) return *at_head.begin();
  return of_branch.size() == 1 ? std::optional(*of_branch.begin()) : std::nullopt;
}

std::optional<Time> TimeOf(const PrRun& run, PullIndex& pulls) {
  const auto own = OwnTime(run);
  return own ? own : MergeTime(run, pulls);
}

void SetValues(PrRun& run, const Catalog& catalog) {
  run.values = Reduce(run.runs, catalog);
  std::sort(run.values.begin(), run.values.end(), [](const Sample& a, const Sample& b) { return a.series < b.series; });
}

}  // namespace

PrRun JoinRuns(const std::vector<const PrRun*>& parts, const Catalog& catalog) {
  PrRun joined{.time = parts.front()->time};
  for (const PrRun* part : parts) {
    // Of prefixes of one hash, the greatest is the longest.
    joined.commit = std::max(joined.commit, part->commit);
    joined.branch = std::max(joined.branch, part->branch);
    joined.pr = std::max(joined.pr, part->pr);
    joined.time = std::min(joined.time, part->time);
    joined.runs.insert(joined.runs.end(), part->runs.begin(), part->runs.end());
  }
  SetValues(joined, catalog);
  return joined;
}

std::optional<double> PrRun::Value(SeriesId id) const {
  const auto found = std::partition_point(values.begin(), values.end(), [&](const Sample& s) { return s.series < id; });
  return found != values.end() && found->series == id ? std::optional(found->value) : std::nullopt;
}

bool PrRun::BelongsTo(const PullRequest& pull) const {
  if (pr) return *pr == pull.number;
  return branch.empty() ? SameCommit(commit, pull.head_commit) : branch == pull.head_branch;
}

void PrRuns::Add(const Run* run) {
  const std::string key = run->commit.substr(0, kGroupingDigits);
  commits_[key].runs.push_back(run);
  stale_.insert(key);
}

void PrRuns::Index(const PrRun& run, bool present, std::set<int64_t>& weeks) {
  if (run.undated) return;
  weeks.insert(WeekNumber(run.time));
  for (auto* list : {run.pr ? &by_pr_[*run.pr] : &by_branch_[run.branch], &by_week_[WeekNumber(run.time)]}) {
    if (present) {
      list->push_back(&run);
    } else {
      std::erase(*list, &run);
    }
  }
}

void PrRuns::FindRedated(PullIndex& pulls) {
  const auto is_redated = [&](const PrRun& run) {
    return TimeOf(run, pulls) != (run.undated ? std::nullopt : std::optional(run.time));
  };
  for (const std::string& key : timeless_) {
    if (std::ranges::any_of(commits_[key].grouped, is_redated)) stale_.insert(key);
  }
}

std::set<int64_t> PrRuns::Refresh(const Catalog& catalog, PullIndex& pulls) {
  if (std::exchange(pulls_changed_, false)) FindRedated(pulls);
  std::set<int64_t> weeks;
  for (const std::string& key : stale_) {
    CommitRuns& commit = commits_[key];
    for (const PrRun& old : commit.grouped) Index(old, false, weeks);
    commit.grouped = GroupRuns(commit.runs);
    for (PrRun& run : commit.grouped) {
      const std::optional<Time> time = TimeOf(run, pulls);
      run.time = time.value_or(0);
      run.undated = !time;
      if (!OwnTime(run)) timeless_.insert(key);
      SetValues(run, catalog);
      Index(run, true, weeks);
    }
  }
  stale_.clear();
  return weeks;
}

std::vector<const PrRun*> PrRuns::OwnedBy(const PullRequest& pull) const {
  std::vector<const PrRun*> own;
  if (const auto found = by_pr_.find(pull.number); found != by_pr_.end()) own = found->second;
  if (const auto found = by_branch_.find(pull.head_branch); !pull.head_branch.empty() && found != by_branch_.end()) {
    own.insert(own.end(), found->second.begin(), found->second.end());
  }
  if (by_branch_.contains("")) {
    for (const PrRun* run : AtCommit(pull.head_commit)) {
      if (!run->pr && run->branch.empty()) own.push_back(run);
    }
  }
  return own;
}

std::vector<const PrRun*> PrRuns::Undated() const {
  std::vector<const PrRun*> runs;
  for (const std::string& key : timeless_) {
    for (const PrRun& run : commits_.at(key).grouped) {
      if (run.undated) runs.push_back(&run);
    }
  }
  return runs;
}

std::vector<const PrRun*> PrRuns::InWeeks(int64_t first, int64_t last) const {
  std::vector<const PrRun*> runs;
  for (auto week = by_week_.lower_bound(first); week != by_week_.end() && week->first <= last; ++week) {
    runs.insert(runs.end(), week->second.begin(), week->second.end());
  }
  return runs;
}

std::vector<const PrRun*> PrRuns::AtCommit(std::string_view commit) const {
  std::vector<const PrRun*> runs;
  const auto found = commits_.find(commit.substr(0, kGroupingDigits));
  if (found == commits_.end()) return runs;
  for (const PrRun& run : found->second.grouped) {
    if (SameCommit(run.commit, commit)) runs.push_back(&run);
  }
  return runs;
}

}  // namespace nightjar
