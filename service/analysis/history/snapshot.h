#pragma once

// analysis/history: the facts, indexed for reading. A Snapshot is one branch at one moment, and never changes. One
// History takes in new facts and publishes the next snapshots, which share with the last whatever did not change (path
// copying, as in a persistent data structure). A reader keeps the snapshot that it took, and needs no lock. Nothing
// here judges anything, and the order in which facts arrive never shows.

#include <map>
#include <memory>
#include <set>
#include <string>

#include "analysis/history/catalog.h"
#include "analysis/history/pr_runs.h"
#include "analysis/history/pull_index.h"
#include "analysis/history/reverts.h"
#include "analysis/history/timeline.h"
#include "analysis/history/week_pool.h"
#include "base/copy_on_write.h"
#include "model/acknowledgement.h"
#include "model/triage_decision.h"

namespace nightjar {

// What all the tracked branches of a repository have in common.
struct CommonFacts {
  CommonFacts(std::shared_ptr<const Rules> of_rules, std::vector<std::string> of_branches, CloneLookups of_clone)
      : rules(std::move(of_rules)),
        branches(std::move(of_branches)),
        clone(std::move(of_clone)),
        catalog(Catalog(*rules)) {}

  std::shared_ptr<const Rules> rules;
  CopyOnWrite<std::vector<std::string>> branches;
  CloneLookups clone;
  bool assesses_open_pulls = true;
  CopyOnWrite<Catalog> catalog;
  CopyOnWrite<PrRuns> pr_runs;
  CopyOnWrite<WeekPools> pools;
  CopyOnWrite<std::map<PrNumber, Acknowledgement>> acknowledgements;
  CopyOnWrite<std::vector<TriageDecision>> decisions;
  CopyOnWrite<std::set<PrNumber>> unfetched;
};

// What is one tracked branch's own.
struct BranchFacts {
  std::string name;
  CopyOnWrite<Timeline> timeline;
  CopyOnWrite<CommitLine> line;
  CopyOnWrite<PullIndex> pulls;
  CopyOnWrite<RevertIndex> reverts;
};

// Any number of threads may read one. Whatever it returns lives as long as it does.
class Snapshot {
 public:
  Snapshot(int64_t version, CommonFacts common, BranchFacts branch)
      : version_(version), common_(std::move(common)), branch_(std::move(branch)) {}

  // The same facts, with every series under one judge.
  Snapshot JudgedBy(JudgeKind judge) const {
    Catalog changed = catalog();
    changed.SetJudge(judge);
    CommonFacts common = common_;
    common.catalog = CopyOnWrite(std::move(changed));
    return {version_, std::move(common), branch_};
  }

  // Rises with each snapshot of a history.
  int64_t version() const { return version_; }
  const Rules& rules() const { return *common_.rules; }
  const std::string& branch() const { return branch_.name; }
  const CommitLine& line() const { return *branch_.line; }
  const Catalog& catalog() const { return *common_.catalog; }
  const Timeline& timeline() const { return *branch_.timeline; }
  const PullIndex& pulls() const { return *branch_.pulls; }
  const PrRuns& pr_runs() const { return *common_.pr_runs; }
  // Of the week of one of those runs.
  const WeekPool& PoolOfWeek(int64_t week) const { return common_.pools->At(week, pr_runs(), catalog()); }

  const std::string& CommitAt(Place place) const { return line().At(place).id; }

  // True if there is a nightly at `place`, and all its runs are other branches'.
  bool IsInherited(Place place) const {
    const Nightly* nightly = timeline().Find(place);
    return nightly != nullptr && nightly->IsInherited();
  }
  // The branch to which another run of the commit at `place` belongs: this one, unless the nightly there is inherited.
  const std::string& BranchMeasuring(Place place) const;

  // The nightlies of a series' testbed.
  const Schedule& ScheduleOf(SeriesId id) const { return timeline().ScheduleOf(catalog()[id].testbed); }

  // True if the series is not judged in the nightly at `place`, which must exist.
  bool IsMuted(SeriesId id, Place place) const {
    if (!catalog()[id].mute) return false;
    const TestbedNightly* own = ScheduleOf(id).Find(place);
    return catalog()[id].MutedAt(own != nullptr ? own->time : timeline().Find(place)->time);
  }

  // The one that was made on this PR, whether or not it still covers anything.
  const Acknowledgement* FindAcknowledgement(PrNumber pr) const {
    const auto found = common_.acknowledgements->find(pr);
    return found == common_.acknowledgements->end() ? nullptr : &found->second;
  }

  const std::map<PrNumber, Acknowledgement>& acknowledgements() const { return *common_.acknowledgements; }

  // Those in force, oldest first.
  const std::vector<TriageDecision>& decisions() const { return *common_.decisions; }

  // True if the PR's merge commit may only be missing because no fetch has succeeded since the merge.
  bool IsUnfetched(PrNumber pr) const { return common_.unfetched->contains(pr); }

  // A detached HEAD may be any branch.
  bool IsTargetOf(const PlacedPull& pull) const {
    return pull.base.empty() || pull.base == branch() || branch() == "HEAD";
  }
  // False for an open PR, and for one that never reached this branch and was not aimed at it.
  bool Concerns(const PlacedPull& pull) const { return pull.Mapped() || (pull.Merged() && IsTargetOf(pull)); }
  // True for a PR that is open against this branch, if such are assessed at all.
  bool Awaits(const PlacedPull& pull) const { return common_.assesses_open_pulls && pull.IsOpen() && IsTargetOf(pull); }

  // The paths that differ between two places. Null where git cannot tell.
  PathList PathsChanged(Place from, Place to) const {
    return common_.clone.changed_paths ? common_.clone.changed_paths(CommitAt(from), CommitAt(to)) : nullptr;
  }
  // The last place that a commit off the line contains, such as a PR's merge base. Empty where git cannot tell.
  std::optional<Place> LastContainedBy(const std::string& commit) const {
    return common_.clone.last_contained ? common_.clone.last_contained(commit, line()) : std::nullopt;
  }
  // The PR's own diff. Null where git cannot tell, or where it is not known which commits are the PR's.
  PathList PathsOf(const PlacedPull& pull) const;
  // True if a diff is known, and cannot have moved a benchmark. See Rules::AreInert.
  bool IsInert(const PathList& paths) const { return paths && rules().AreInert(*paths); }

  // The first later change on this branch that reverts a PR.
  std::optional<Revert> RevertOf(PrNumber number) const {
    const PlacedPull* pull = pulls().Find(number);
    return pull != nullptr && pull->Mapped() ? branch_.reverts->RevertOf({pull->place(), number}) : std::nullopt;
  }
  // The same for a commit outside any PR.
  std::optional<Revert> RevertOf(Place place) const { return branch_.reverts->RevertOf({place}); }
  // The places of the changes that something after one place, through another, reverts. Ascending.
  std::vector<Place> RevertedBetween(Place after, Place through) const {
    return branch_.reverts->RevertedBetween(after, through);
  }
  // The places of the reverted changes that something in that stretch lands again. Ascending.
  std::vector<Place> RelandedBetween(Place after, Place through) const {
    return branch_.reverts->RelandedBetween(after, through);
  }

 private:
  int64_t version_;
  CommonFacts common_;
  BranchFacts branch_;
};

}  // namespace nightjar
