#include "ci/job_summary.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "analysis/judge/suite_record.h"
#include "analysis/review/nightly_summary.h"
#include "base/markdown.h"
#include "report/present/comment.h"
#include "report/present/presenter.h"
#include "report/present/summary.h"
#include "report/present/wording.h"

namespace nightjar {
namespace {

// A step's summary may have 1 MiB, and each part is as long as a comment at most.
constexpr size_t kMostPullsInSummary = 5;

// The learned judge may call a step a regression only some nights after it, and no job would ever fail for that one.
bool HasLateRegression(const Snapshot& snapshot, const NightlySummary& summary) {
  const Timeline& timeline = snapshot.timeline();
  const NightlyIndex tonight = timeline.IndexFrom(summary.nightly->place);
  return std::ranges::any_of(summary.open, [&](const Regression& open) {
    return open.post && IsLearned(snapshot.catalog()[open.rows.front().series]) &&
           timeline.IndexFrom(*open.post) + snapshot.rules().learned.follow_up >= tonight;
  });
}

void SummariseBranch(WatchedRepo& repo, const BranchView& branch, const std::set<std::string>& commits,
                     JobOutcome& outcome) {
  Assessor assessor(branch);
  const Snapshot& snapshot = assessor.snapshot();
  std::optional<Place> latest;
  for (const std::string& commit : commits) {
    const CommitLocation location = snapshot.line().Find(commit);
    if (location.OnLine() && snapshot.timeline().Find(*location.place) != nullptr) {
      latest = std::max(latest, location.place);
    }
  }
  if (!latest) {
    outcome.worst = std::max(outcome.worst, Verdict::kUnmapped);
    outcome.warnings.push_back(
        fmt::format("{} is not on the first-parent line of {}, so its results are kept but not judged.",
                    Code(ShortCommit(*commits.begin())), Code(snapshot.branch())));
    return;
  }
  const NightlySummary summary = SummariseNightly(assessor, *snapshot.timeline().Find(*latest), Detail::kFull);
  outcome.summary += RenderSummary(repo.ReportContextFor(assessor), summary, Medium::kMarkdown) + "\n";
  const auto is_open = [](const Regression& one) { return one.state == TriageState::kOpen; };
  const bool accepted =
      summary.verdict == Verdict::kRegression && !summary.found.empty() && std::ranges::none_of(summary.found, is_open);
  if (!accepted) outcome.worst = std::max(outcome.worst, summary.verdict);
  if (HasLateRegression(snapshot, summary)) outcome.worst = std::max(outcome.worst, Verdict::kRegression);
}

void SummarisePull(WatchedRepo& repo, const RepoSnapshot& facts, PrNumber pr, JobOutcome& outcome) {
  const BranchView* branch = facts.FindBranchOf(pr);
  if (branch == nullptr) {
    outcome.worst = std::max(outcome.worst, Verdict::kPending);
    outcome.warnings.push_back(fmt::format(
        "The run of PR {} is kept but not judged: that is not known as an open or merged PR of a tracked branch.", pr));
    return;
  }
  Assessor assessor(*branch);
  const Assessment assessment = assessor.Assess(pr, Detail::kFull);
  outcome.worst = std::max(outcome.worst, assessment.Outstanding());
  outcome.summary += RenderComment(repo.ReportContextFor(assessor), assessment) + "\n";
}

}  // namespace

void SummariseJob(WatchedRepo& repo, const std::vector<Results>& results, JobOutcome& outcome) {
  const auto facts = repo.facts.Latest();
  std::map<size_t, std::set<std::string>> commits_by_branch;
  std::set<PrNumber> pulls;
  std::set<std::string> other_branches;
  for (const Results& file : results) {
    for (const Run& run : file.runs) {
      if (const auto branch = NightlyBranchOf(run, repo.config.branches)) {
        commits_by_branch[*branch].insert(run.commit);
      } else if (run.pr) {
        pulls.insert(*run.pr);
      } else {
        other_branches.insert(run.branch);
      }
    }
  }
  for (const PlacedPull* pull : facts->branches.front().snapshot->pulls().Open()) {
    if (other_branches.erase(pull->head_branch) > 0) pulls.insert(pull->number);
  }
  for (const std::string& branch : other_branches) {
    outcome.warnings.push_back(
        fmt::format("{} is not tracked and has no open PR, so its results are kept as a PR's run. Nightlies are of {}; "
                    "--track names others.",
                    Code(branch), ListOfNames(repo.config.branches)));
  }
  for (const auto& [branch, commits] : commits_by_branch) {
    SummariseBranch(repo, facts->branches[branch], commits, outcome);
  }
  size_t shown = 0;
  // The newest first, as a history that is brought along may have the runs of many.
  for (auto pr = pulls.rbegin(); pr != pulls.rend() && shown < kMostPullsInSummary; ++pr, ++shown) {
    SummarisePull(repo, *facts, *pr, outcome);
  }
}

}  // namespace nightjar
