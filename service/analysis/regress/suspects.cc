#include "analysis/regress/suspects.h"

#include <algorithm>
#include <map>

#include "analysis/compare/isolated.h"
#include "analysis/regress/regressed_steps.h"
#include "base/checkpoint.h"

namespace nightjar {
namespace {

// Past this many commits outside any PR, their diffs are not read, and so clear none of them.
constexpr size_t kMostCommitDiffs = 200;

// The later of "not mine" and "blame" that was said of any of these rows. Null if neither was.
const TriageDecision* LastWordOn(const Snapshot& snapshot, PrNumber pr, std::span<const Row> rows) {
  using Kind = TriageDecision::Kind;
  const TriageDecision* last = nullptr;
  for (const TriageDecision& one : snapshot.decisions()) {
    if (one.pr != pr || (one.kind != Kind::kNotMine && one.kind != Kind::kBlame)) continue;
    const auto is_meant = [&](const Row& row) {
      return std::ranges::count(one.changes, KeyWithTestbed(snapshot.catalog()[row.series]), &AcceptedChange::series) >
             0;
    };
    if (one.changes.empty() || std::ranges::any_of(rows, is_meant)) last = &one;
  }
  return last;
}

// Clears PRs in the order of Cleared, so that the first reason that applies is the one that stays.
class SuspectSearch {
 public:
  SuspectSearch(const Snapshot& snapshot, Regression& regression) : snapshot_(snapshot), regression_(regression) {}

  void Run() {
    ClearByWindowAndDiff();
    NameByPersonOrRevert();
    ClearByBranchRuns();
    NameByBranchRuns();
    FindSuspectCommits();
    for (auto& [pr, cleared] : pulls_) {
      if (!cleared && regression_.named_by && !IsNamed(pr)) cleared = {pr, Cleared::kBlamedOther};
      if (cleared) {
        regression_.cleared.push_back(*cleared);
      } else {
        regression_.suspects.push_back(pr);
      }
    }
  }

 private:
  bool IsLeft(PrNumber pr) const { return !pulls_.at(pr); }
  bool IsNamed(PrNumber pr) const { return std::ranges::binary_search(regression_.named, pr); }
  bool IsInOverlap(PrNumber pr) const { return std::ranges::binary_search(regression_.landed.pulls, pr); }

  template <typename Predicate>
  void Name(NamedBy by, Predicate is_named) {
    for (const auto& entry : pulls_) {
      if (is_named(entry.first)) regression_.named.push_back(entry.first);
    }
    if (!regression_.named.empty()) regression_.named_by = by;
  }

  void ClearByWindowAndDiff() {
    const auto [after, through] = WidestWindow(regression_);
    for (const PlacedPull* pull : snapshot_.pulls().Between(after, through)) {
      Checkpoint();
      std::optional<ClearedPull>& cleared = pulls_[pull->number] =
          ClearedByItself(snapshot_, *pull, regression_.all_rows);
      const bool by_word = cleared && cleared->why == Cleared::kNotMine;
      if (!by_word && !IsInOverlap(pull->number) && !IsBlamed(snapshot_, pull->number, regression_.all_rows)) {
        cleared = {pull->number, Cleared::kOtherWindow};
      }
    }
  }

  bool EndedIt(const std::optional<Revert>& revert) const {
    const std::optional<Recovery>& recovery = regression_.recovery;
    if (!revert || !recovery || !recovery->revert) return false;
    return recovery->revert == revert || (revert->by && std::ranges::binary_search(recovery->fixed_by, *revert->by));
  }

  void NameByPersonOrRevert() {
    Name(NamedBy::kPerson, [&](PrNumber pr) { return IsBlamed(snapshot_, pr, regression_.all_rows); });
    if (regression_.named_by) return;
    Name(NamedBy::kRevert, [&](PrNumber pr) {
      const std::optional<Revert> revert = snapshot_.RevertOf(pr);
      // A revert names its PR until the nightlies show that it did not help.
      return EndedIt(revert) || (IsLeft(pr) && AwaitsRevert(snapshot_, regression_, revert));
    });
    // What its revert has shown outweighs anything that spoke for it.
    for (const PrNumber pr : regression_.named) pulls_[pr].reset();
  }

  // What the branch runs of these PRs say of each regressed row, at their worst.
  std::vector<Status> BranchRunStatuses(const std::vector<PrNumber>& numbers) const {
    std::vector<Status> statuses(regression_.rows.size(), Status::kNoData);
    for (const PrNumber pr : numbers) {
      const std::vector<Status> own = OwnRunStatuses(snapshot_, *snapshot_.pulls().Find(pr), regression_.rows);
      for (size_t i = 0; i < statuses.size(); ++i) statuses[i] = std::max(statuses[i], own[i]);
    }
    return statuses;
  }

  void NameByBranchRuns() {
    std::vector<PrNumber> likely = regression_.likely;
    std::erase_if(likely, [&](PrNumber pr) { return !IsLeft(pr); });
    // A series that all of them are clean on has another culprit.
    if (regression_.named_by || std::ranges::count(BranchRunStatuses(likely), Status::kClean) > 0) return;
    Name(NamedBy::kBranchRun, [&](PrNumber pr) { return std::ranges::binary_search(likely, pr); });
  }

  void ClearByBranchRuns() {
    std::vector<PrNumber> clean;
    size_t left = 0;
    for (const auto& [pr, cleared] : pulls_) {
      if (cleared) continue;
      Checkpoint();
      ++left;
      if (!IsNamed(pr) && std::ranges::max(BranchRunStatuses({pr})) == Status::kClean) clean.push_back(pr);
    }
    // Then the branch runs miss what the nightlies see, and clear nobody.
    if (clean.size() == left) return;
    for (const PrNumber pr : clean) pulls_[pr] = {pr, Cleared::kBranchRun};
  }

  void FindSuspectCommits() {
    std::vector<Place> commits = snapshot_.pulls().OtherCommitsBetween(regression_.pre, *regression_.post);
    const auto reverted = std::ranges::find_if(commits, [&](Place place) {
      const std::optional<Revert> revert = snapshot_.RevertOf(place);
      return EndedIt(revert) || AwaitsRevert(snapshot_, regression_, revert);
    });
    if (reverted != commits.end()) {
      regression_.suspect_commits = {*reverted};
      regression_.named_by = regression_.named_by.value_or(NamedBy::kRevert);
    }
    if (regression_.named_by) return;
    if (commits.size() <= kMostCommitDiffs) {
      std::erase_if(commits, [&](Place place) { return snapshot_.IsInert(snapshot_.PathsChanged(place - 1, place)); });
    }
    regression_.suspect_commits = std::move(commits);
  }

  const Snapshot& snapshot_;
  Regression& regression_;
  std::map<PrNumber, std::optional<ClearedPull>> pulls_;  // Of all its windows.
};

}  // namespace

bool IsBlamed(const Snapshot& snapshot, PrNumber pr, std::span<const Row> rows) {
  const TriageDecision* word = LastWordOn(snapshot, pr, rows);
  return word != nullptr && word->kind == TriageDecision::Kind::kBlame;
}

std::optional<ClearedPull> ClearedByItself(const Snapshot& snapshot, const PlacedPull& pull,
                                           std::span<const Row> rows) {
  if (const TriageDecision* word = LastWordOn(snapshot, pull.number, rows)) {
    if (word->kind == TriageDecision::Kind::kBlame) return std::nullopt;
    return ClearedPull{pull.number, Cleared::kNotMine, word};
  }
  if (snapshot.IsInert(snapshot.PathsOf(pull))) return ClearedPull{pull.number, Cleared::kInertPaths};
  return std::nullopt;
}

bool AwaitsRevert(const Snapshot& snapshot, const Regression& regression, const std::optional<Revert>& revert) {
  if (!revert || regression.recovery || regression.own_run) return false;
  return std::ranges::any_of(
      regression.rows, [&](const Row& row) { return snapshot.timeline()[row.series].places().back() < revert->place; });
}

void FindSuspects(const Snapshot& snapshot, Regression& regression) {
  if (!regression.own_run) {
    regression.likely = LikelyAmong(snapshot, regression.landed.pulls, regression.rows);
    SuspectSearch(snapshot, regression).Run();
  } else if (const auto cleared = ClearedByItself(snapshot, *snapshot.pulls().Find(regression.landed.pulls.front()),
                                                  regression.all_rows)) {
    regression.cleared = {*cleared};
  } else {
    regression.suspects = regression.landed.pulls;
  }
  regression.alarms = regression.state == TriageState::kOpen && !regression.suspects.empty() &&
                      std::ssize(regression.suspects) <= snapshot.rules().max_alarmed;
}

}  // namespace nightjar
