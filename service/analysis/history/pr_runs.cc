#include "analysis/history/pr_runs.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "analysis/history/reduction.h"

namespace nightjar {
namespace {

std::string GroupingKey(std::string_view commit) { return std::string(commit.substr(0, kShortestCommitPrefix)); }

// Numbered runs and full hashes come first, so that the others can join them whatever the order of arrival.
std::vector<PrRun> GroupRuns(std::vector<SharedRun> runs) {
  const auto rank = [](const SharedRun& run) {
    return std::tuple(!run->pr, run->pr, run->branch.empty(), std::string_view(run->branch), -std::ssize(run->commit),
                      std::string_view(run->commit));
  };
  std::stable_sort(runs.begin(), runs.end(), [&](const SharedRun& a, const SharedRun& b) { return rank(a) < rank(b); });
  std::vector<PrRun> groups;
  for (const SharedRun& run : runs) {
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
  for (const SharedRun& run : group.runs) {
    if (!run->time && run->received_at == 0) continue;
    const Time time = run->time.value_or(run->received_at);
    first = std::min(time, first.value_or(time));
  }
  return first;
}

std::optional<Time> TimeOf(const PrRun& run, const PrRuns::MergeTime& merge_time) {
  const auto own = OwnTime(run);
  return own ? own : merge_time(run);
}

template <typename Key>
void SetListed(SharedMap<Key, PrRuns::List>& lists, const Key& key, const PrRun& run, bool present) {
  PrRuns::List& list = lists.Edit(key);
  if (present) return list.push_back(&run);
  std::erase(list, &run);
  if (list.empty()) lists.Erase(key);
}

void SetValues(PrRun& run, const Catalog& catalog) {
  const std::vector<ReducedSeries> reduced = Reduce(run.runs, catalog);
  run.values.reserve(reduced.size());
  for (const ReducedSeries& one : reduced) {
    run.values.push_back({one.series, one.value});
    if (catalog[one.series].counter != nullptr) continue;
    for (std::string& name : RivalMachines(run.runs, one.readings)) run.rival_machines.insert(std::move(name));
  }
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

void PrRuns::Add(SharedRun run) {
  const std::string key = GroupingKey(run->commit);
  commits_.Edit(key).runs.push_back(std::move(run));
  stale_.insert(key);
}

void PrRuns::Remove(const std::set<std::string>& digests) {
  const auto withdrawn = [&](const SharedRun& run) { return digests.contains(run->digest); };
  for (const auto& [key, commit] : commits_) {
    if (std::ranges::any_of(commit.runs, withdrawn)) stale_.insert(key);
  }
  for (const std::string& key : stale_) std::erase_if(commits_.Edit(key).runs, withdrawn);
}

void PrRuns::Index(const PrRun& run, bool present, Changes& changes) {
  if (run.undated) return;
  changes.weeks.insert(WeekNumber(run.time));
  SetListed(by_week_, WeekNumber(run.time), run, present);
  if (run.pr) return SetListed(by_pr_, *run.pr, run, present);
  SetListed(by_branch_, run.branch, run, present);
}

void PrRuns::FindRedated(const MergeTime& merge_time) {
  const auto is_redated = [&](const auto& run) {
    return TimeOf(*run, merge_time) != (run->undated ? std::nullopt : std::optional(run->time));
  };
  for (const std::string& key : timeless_) {
    if (std::ranges::any_of(commits_.Find(key)->grouped, is_redated)) stale_.insert(key);
  }
}

PrRuns::Changes PrRuns::Refresh(const Catalog& catalog, const MergeTime& merge_time) {
  if (std::exchange(pulls_changed_, false)) FindRedated(merge_time);
  Changes changes;
  for (const std::string& key : std::exchange(stale_, {})) {
    CommitRuns& commit = commits_.Edit(key);
    for (auto& old : std::exchange(commit.grouped, {})) {
      Index(*old, false, changes);
      changes.replaced.push_back(std::move(old));
    }
    timeless_.erase(key);
    for (PrRun& run : GroupRuns(commit.runs)) {
      const std::optional<Time> time = TimeOf(run, merge_time);
      run.time = time.value_or(0);
      run.undated = !time;
      if (!OwnTime(run)) timeless_.insert(key);
      SetValues(run, catalog);
      Index(*commit.grouped.emplace_back(std::make_shared<const PrRun>(std::move(run))), true, changes);
    }
    if (commit.runs.empty()) commits_.Erase(key);
  }
  return changes;
}

PrRuns::List PrRuns::OwnedBy(const PullRequest& pull) const {
  List own;
  if (const List* numbered = by_pr_.Find(pull.number)) own = *numbered;
  if (const List* named = pull.head_branch.empty() ? nullptr : by_branch_.Find(pull.head_branch)) {
    own.insert(own.end(), named->begin(), named->end());
  }
  if (by_branch_.Find("") != nullptr) {
    for (const PrRun* run : AtCommit(pull.head_commit)) {
      if (!run->pr && run->branch.empty()) own.push_back(run);
    }
  }
  return own;
}

PrRuns::List PrRuns::Undated() const {
  List runs;
  for (const std::string& key : timeless_) {
    for (const auto& run : commits_.Find(key)->grouped) {
      if (run->undated) runs.push_back(run.get());
    }
  }
  return runs;
}

PrRuns::List PrRuns::InWeeks(int64_t first, int64_t last) const {
  List runs;
  for (auto week = by_week_.LowerBound(first); week != by_week_.end() && week->first <= last; ++week) {
    runs.insert(runs.end(), week->second.begin(), week->second.end());
  }
  return runs;
}

PrRuns::List PrRuns::AtCommit(std::string_view commit) const {
  List runs;
  const CommitRuns* found = commits_.Find(GroupingKey(commit));
  if (found == nullptr) return runs;
  for (const auto& run : found->grouped) {
    if (SameCommit(run->commit, commit)) runs.push_back(run.get());
  }
  return runs;
}

}  // namespace nightjar
