#include "analysis/assess/verdicts.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "base/markdown.h"
#include "base/stages.h"

namespace nightjar {
namespace {

Verdict Decide(const PullVerdict& result, bool unfetched) {
  const Adjacent& adjacent = *result.adjacent;
  if (!result.failures.empty()) return Verdict::kFailure;
  if (!result.pull->Mapped()) return unfetched ? Verdict::kPending : Verdict::kUnmapped;
  const Status worst = std::max(adjacent.worst, result.isolated.worst);
  if (IsFlagged(worst)) return worst == Status::kRegression ? Verdict::kRegression : Verdict::kWatch;
  if (!adjacent.contained) return Verdict::kPending;
  if (adjacent.missing > 0) return Verdict::kIncomplete;
  if (adjacent.judged == 0) return adjacent.awaited_kinds.empty() ? Verdict::kIncomplete : Verdict::kPending;
  return Verdict::kClean;
}

Attribution Attribute(const Catalog& catalog, const PullVerdict& result) {
  if (!IsFlagged(result.adjacent->worst)) return Attribution::kLikely;
  bool alone = true;
  bool own_run_flagged = false;
  bool own_run_clean = true;
  for (const Row& row : result.adjacent->rows) {
    if (!IsFlagged(row.status)) continue;
    const Window& window = *result.adjacent->WindowOf(row, catalog);
    alone = alone && window.pulls.size() == 1 && window.other_commits == 0;
    const Row* own = result.isolated.Find(row.series, catalog);
    own_run_flagged = own_run_flagged || (own != nullptr && IsFlagged(own->status));
    own_run_clean = own_run_clean && own != nullptr && own->status == Status::kClean;
  }
  return alone             ? Attribution::kSole
         : own_run_flagged ? Attribution::kLikely
         : own_run_clean   ? Attribution::kUnlikely
                           : Attribution::kJoint;
}

void AddOwnWarnings(const Project& project, PullVerdict& result) {
  const PlacedPull& pull = *result.pull;
  if (result.verdict == Verdict::kUnmapped && pull.merge_commit.empty()) {
    result.warnings.emplace_back("No merge commit is known for this PR. Give its `mergeCommit` in the list of PRs.");
  } else if (result.verdict == Verdict::kUnmapped) {
    result.warnings.push_back(
        pull.location.state == CommitLocation::State::kAmbiguous
            ? fmt::format("The prefix {} fits several commits; give more digits.", Code(pull.merge_commit))
            : fmt::format("The merge commit {} is not on {}. Fetch the branch; if it is still absent, it was "
                          "force-pushed away.",
                          Code(ShortCommit(pull.merge_commit)), Code(project.branch())));
  }
  if (result.isolated.stale) {
    result.warnings.push_back(
        fmt::format("The branch was last measured at {}, not at its head {}, so that run is not judged.",
                    Code(ShortCommit(result.isolated.head->commit)), Code(ShortCommit(pull.head_commit))));
  }
}

}  // namespace

std::vector<int> Without(const std::vector<int>& numbers, int own) {
  std::vector<int> others = numbers;
  std::erase(others, own);
  return others;
}

void Verdicts::ForgetFrom(int place) {
  const int gap = project_.timeline().CountBefore(place);
  summaries_.erase(summaries_.lower_bound(gap), summaries_.end());
  likely_.erase(likely_.lower_bound(gap), likely_.end());
  // These also list series that only appear much later.
  recent_full_.clear();
}

std::shared_ptr<const Adjacent> Verdicts::ForGap(int gap, Detail detail) {
  constexpr size_t kKeptInFull = 4;
  auto& kept = detail == Detail::kFull ? recent_full_ : summaries_;
  if (const auto found = kept.find(gap); found != kept.end()) return found->second;
  if (detail == Detail::kFull && kept.size() == kKeptInFull) {
    kept.erase(gap - kept.begin()->first > kept.rbegin()->first - gap ? kept.begin() : std::prev(kept.end()));
  }
  return kept[gap] = std::make_shared<const Adjacent>(CompareAdjacent(project_, gap, detail));
}

PullVerdict Verdicts::For(const PlacedPull& pull, Detail detail) {
  const StageTimer timer(Stage::kCompare);
  static const auto kNoNightly = std::make_shared<const Adjacent>();
  PullVerdict result{.pull = &pull};
  const int gap = project_.timeline().CountBefore(pull.location.place);
  result.adjacent = pull.Mapped() ? ForGap(gap, detail) : kNoNightly;
  if (IsFlagged(result.adjacent->worst)) {
    if (!likely_.contains(gap)) likely_[gap] = LikelyAmong(result.adjacent->pulls, result.adjacent->rows);
    result.likely = likely_[gap];
  }
  result.isolated = CompareIsolated(project_, pull, detail);
  result.co_merged = Without(result.adjacent->pulls, pull.number);
  result.failures = result.adjacent->failures;
  result.failures.insert(result.failures.end(), result.isolated.failures.begin(), result.isolated.failures.end());
  result.verdict = Decide(result, unfetched_.contains(pull.number));
  result.final = result.adjacent->contained && result.adjacent->awaited_kinds.empty();
  if (result.verdict == Verdict::kWatch || result.verdict == Verdict::kRegression) {
    result.attribution = Attribute(project_.catalog(), result);
  }
  result.warnings = result.adjacent->warnings;
  AddOwnWarnings(project_, result);
  return result;
}

PullVerdict Verdicts::For(int number, Detail detail) {
  const PlacedPull* pull = project_.pulls().Find(number);
  if (pull == nullptr || !project_.Concerns(*pull)) {
    throw NotFoundError(fmt::format("no PR {} is known to be merged into {}", number, project_.branch()));
  }
  return For(*pull, detail);
}

std::vector<int> Verdicts::LikelyAmong(const std::vector<int>& numbers, const std::vector<Row>& rows) const {
  std::vector<int> likely;
  for (const int number : numbers) {
    const PlacedPull& pull = *project_.pulls().Find(number);
    const Isolated own = CompareIsolated(project_, pull, Detail::kSummary);
    const auto flagged_too = [&](const Row& row) {
      if (!IsFlagged(row.status) || pull.location.place <= row.pre_place || pull.location.place > row.post_place) {
        return false;
      }
      const Row* same = own.Find(row.series, project_.catalog());
      return same != nullptr && IsFlagged(same->status);
    };
    if (IsFlagged(own.worst) && std::any_of(rows.begin(), rows.end(), flagged_too)) likely.push_back(number);
  }
  return likely;
}

}  // namespace nightjar
