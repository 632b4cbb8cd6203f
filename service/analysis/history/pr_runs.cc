#include "analysis/history/pr_runs.h"

#include <algorithm>
#include <tuple>
#include <unordered_set>
#include <utility>

#include "analysis/history/reduction.h"

namespace nightjar {
namespace {

std::optional<int64_t> WeekIfUntrusted(const Run& run) {
  return run.untrusted ? std::optional(WeekNumber(TimeOfPrRun(run).value_or(0))) : std::nullopt;
}

// Numbered runs and full hashes come first, so that the others can join them whatever the order of arrival.
std::vector<PrRun> GroupRuns(std::vector<SharedRun> runs) {
  const auto rank = [](const SharedRun& run) {
    return std::tuple(!run->pr, run->pr, run->branch.empty(), std::string_view(run->branch), -std::ssize(run->commit),
                      std::string_view(run->commit));
  };
  std::stable_sort(runs.begin(), runs.end(), [&](const SharedRun& a, const SharedRun& b) { return rank(a) < rank(b); });
  std::vector<PrRun> groups;
  std::map<PrNumber, std::vector<size_t>> by_number;
  std::map<std::string_view, std::vector<size_t>> by_branch;
  for (const SharedRun& run : runs) {
    const std::vector<size_t>& candidates = run->pr ? by_number[*run->pr] : by_branch[run->branch];
    const auto found = std::ranges::find_if(candidates, [&](size_t index) {
      return SameCommit(groups[index].commit, run->commit) &&
             WeekIfUntrusted(*groups[index].runs.front()) == WeekIfUntrusted(*run);
    });
    if (found != candidates.end()) {
      groups[*found].runs.push_back(run);
      continue;
    }
    if (run->pr) by_number[*run->pr].push_back(groups.size());
    by_branch[run->branch].push_back(groups.size());
    groups.push_back({run->commit, run->branch, run->pr, 0, {run}});
  }
  return groups;
}

// That of the first of its runs.
std::optional<Time> OwnTime(const PrRun& group) {
  std::optional<Time> first;
  for (const SharedRun& run : group.runs) {
    if (const auto time = TimeOfPrRun(*run)) first = std::min(*time, first.value_or(*time));
  }
  return first;
}

std::optional<Time> TimeOf(const PrRun& run, const PrRuns::MergeTime& merge_time) {
  const auto own = OwnTime(run);
  return own ? own : merge_time(run);
}

// Goes through each list once, however many of its runs change. `key_of` is empty for a run that is in none.
template <typename Key, typename KeyOfRun>
void UpdateLists(SharedMap<Key, PrRuns::List>& lists, const PrRuns::List& removed, const PrRuns::List& added,
                 const KeyOfRun& key_of) {
  std::map<Key, std::unordered_set<const PrRun*>> leaving;
  for (const PrRun* run : removed) {
    if (const std::optional<Key> key = key_of(*run)) leaving[*key].insert(run);
  }
  for (const auto& entry : leaving) {
    PrRuns::List& list = lists.Edit(entry.first);
    std::erase_if(list, [&](const PrRun* run) { return entry.second.contains(run); });
    if (list.empty()) lists.Erase(entry.first);
  }
  for (const PrRun* run : added) {
    if (const std::optional<Key> key = key_of(*run)) lists.Edit(*key).push_back(run);
  }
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

// The latest of a PR's untrusted runs in a week. If trusted runs are of that week, it must be of one of their commits.
const PrRun* UntrustedForPool(const PrRuns::List& own, int64_t week) {
  PrRuns::List trusted, untrusted;
  for (const PrRun* run : own) {
    if (WeekNumber(run->time) == week) (run->Untrusted() ? untrusted : trusted).push_back(run);
  }
  const PrRun* latest = nullptr;
  for (const PrRun* run : untrusted) {
    const auto beside = [&](const PrRun* other) { return SameCommit(other->commit, run->commit); };
    if (!trusted.empty() && std::ranges::none_of(trusted, beside)) continue;
    if (latest == nullptr || std::tie(run->time, run->commit) > std::tie(latest->time, latest->commit)) latest = run;
  }
  return latest;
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

void PrRuns::Set(const std::string& key, std::vector<SharedRun> counted, std::vector<LeftOutRun> left_out) {
  if (left_out.empty()) {
    left_out_.Erase(key);
  } else {
    left_out_.Edit(key) = std::move(left_out);
  }
  const CommitRuns* known = commits_.Find(key);
  if (known == nullptr ? counted.empty() : known->runs == counted) return;
  commits_.Edit(key).runs = std::move(counted);
  stale_.insert(key);
}

void PrRuns::Reindex(const List& removed, const List& added, Changes& changes) {
  UpdateLists(by_pr_, removed, added, [](const PrRun& run) { return run.pr; });
  UpdateLists(by_branch_, removed, added,
              [](const PrRun& run) { return run.pr ? std::nullopt : std::optional(run.branch); });
  UpdateLists(by_week_, removed, added, [](const PrRun& run) { return std::optional(WeekNumber(run.time)); });
  std::map<int64_t, std::set<PrNumber>> touched;
  for (const List* runs : {&removed, &added}) {
    for (const PrRun* run : *runs) {
      changes.weeks.insert(WeekNumber(run->time));
      if (run->pr) touched[WeekNumber(run->time)].insert(*run->pr);
    }
  }
  RepoolUntrusted(touched);
}

void PrRuns::RepoolUntrusted(const std::map<int64_t, std::set<PrNumber>>& by_week) {
  for (const auto& entry : by_week) {
    List& pool = by_week_.Edit(entry.first);
    std::erase_if(pool,
                  [&](const PrRun* run) { return run->pr && run->Untrusted() && entry.second.contains(*run->pr); });
    for (const PrNumber number : entry.second) {
      const List* own = by_pr_.Find(number);
      if (const PrRun* run = own == nullptr ? nullptr : UntrustedForPool(*own, entry.first)) pool.push_back(run);
    }
    if (pool.empty()) by_week_.Erase(entry.first);
  }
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
  List removed;
  List added;
  for (const std::string& key : std::exchange(stale_, {})) {
    CommitRuns& commit = commits_.Edit(key);
    for (auto& old : std::exchange(commit.grouped, {})) {
      if (!old->undated) removed.push_back(old.get());
      changes.replaced.push_back(std::move(old));
    }
    timeless_.erase(key);
    for (PrRun& run : GroupRuns(commit.runs)) {
      const std::optional<Time> time = TimeOf(run, merge_time);
      run.time = time.value_or(0);
      run.undated = !time;
      if (!OwnTime(run)) timeless_.insert(key);
      SetValues(run, catalog);
      commit.grouped.push_back(std::make_shared<const PrRun>(std::move(run)));
      if (time) added.push_back(commit.grouped.back().get());
    }
    if (commit.runs.empty()) commits_.Erase(key);
  }
  Reindex(removed, added, changes);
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

PrRuns::List PrRuns::All() const {
  List runs;
  for (const auto& commit : commits_) {
    for (const auto& run : commit.second.grouped) runs.push_back(run.get());
  }
  return runs;
}

RunStanding PrRuns::StandingOf(const Run& run) const {
  if (const auto* left_out = left_out_.Find(KeyOf(run.commit))) {
    const auto found = std::ranges::find(*left_out, run.digest, &LeftOutRun::digest);
    if (found != left_out->end()) return found->standing;
  }
  const auto is_it = [&](const SharedRun& one) { return one->digest == run.digest; };
  for (const PrRun* group : AtCommit(run.commit)) {
    if (std::ranges::none_of(group->runs, is_it)) continue;
    if (group->undated) return RunStanding::kUndated;
    if (!IsPooled(*group)) return RunStanding::kNotPooled;
  }
  return RunStanding::kCounts;
}

bool PrRuns::IsPooled(const PrRun& run) const {
  return !run.undated && (!run.Untrusted() || std::ranges::count(*by_week_.Find(WeekNumber(run.time)), &run) > 0);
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
  const CommitRuns* found = commits_.Find(KeyOf(commit));
  if (found == nullptr) return runs;
  for (const auto& run : found->grouped) {
    if (SameCommit(run->commit, commit)) runs.push_back(run.get());
  }
  return runs;
}

}  // namespace nightjar
