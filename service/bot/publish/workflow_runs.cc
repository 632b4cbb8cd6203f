#include "bot/publish/workflow_runs.h"

#include <algorithm>
#include <set>

#include "base/crypto.h"

namespace nightjar {
namespace {

std::string ScenarioLines(const std::vector<std::string>& scenarios) {
  // GitHub refuses inputs of over 65,535 characters in all.
  constexpr size_t kMostScenarioBytes = 60'000;
  std::string lines;
  for (const std::string& scenario : scenarios) {
    if (!lines.empty() && lines.size() + scenario.size() >= kMostScenarioBytes) break;
    lines += (lines.empty() ? "" : "\n") + scenario;
  }
  return lines;
}

}  // namespace

PostKey ProbeKey(const Snapshot& snapshot, const NextProbe& probe) {
  return {.kind = PostKind::kProbe, .commit = snapshot.CommitAt(probe.place), .serial = probe.runs_so_far};
}

PostKey RerunKey(const Snapshot& snapshot, const WindowRerun& rerun, Place end) {
  constexpr size_t kDigits = 12;
  constexpr int kHexadecimal = 16;
  const std::string window = Sha256(snapshot.CommitAt(rerun.pre) + snapshot.CommitAt(rerun.post));
  return {.kind = PostKind::kProbe,
          .branch = snapshot.branch(),
          .commit = snapshot.CommitAt(end),
          .serial = std::stoll(window.substr(0, kDigits), nullptr, kHexadecimal)};
}

WantedProbe WantRun(const BisectConfig& bisect, const Snapshot& snapshot, const PostKey& key,
                    const std::vector<std::string>& scenarios) {
  const std::string& branch = snapshot.BranchMeasuring(*snapshot.line().Find(key.commit).place);
  // GitHub refuses an input that the workflow does not declare, so there can be no others.
  return {key,
          bisect.workflow,
          bisect.ref.empty() ? branch : bisect.ref,
          {{"commit", key.commit}, {"scenarios", ScenarioLines(scenarios)}, {"branch", branch}}};
}

WantedProbe WantHeadRun(const BisectConfig& bisect, const PullRequest& pull, int64_t command,
                        const std::vector<std::string>& scenarios) {
  // The workflow is the base's, never the PR's own. A fork's branch may share a tracked one's name, so `pr` is sent.
  return {{.kind = PostKind::kProbe, .pr = pull.number, .commit = pull.head_commit, .serial = command},
          bisect.workflow,
          bisect.ref.empty() ? pull.base : bisect.ref,
          {{"commit", pull.head_commit},
           {"scenarios", ScenarioLines(scenarios)},
           {"branch", pull.base},
           {"pr", std::to_string(pull.number.value())}}};
}

bool WasRunAskedFor(const Posts& posts, const PullRequest& pull) {
  return std::ranges::any_of(posts, [&](const auto& entry) {
    const PostKey& key = entry.first;
    return key.kind == PostKind::kProbe && key.pr == pull.number && key.commit == pull.head_commit &&
           entry.second.posted_at;
  });
}

RunsSpent CountRunsSpent(const Posts& posts, Instant now) {
  RunsSpent spent;
  std::set<std::pair<std::string, int64_t>> reruns;
  for (const auto& [key, post] : posts) {
    if (key.kind != PostKind::kProbe || !post.posted_at) continue;
    const Instant falls_at = InstantOf(*post.posted_at + kSecondsPerDay + 1);
    if (falls_at <= now) continue;
    spent.falls_at = std::min(falls_at, spent.falls_at.value_or(falls_at));
    if (key.branch.empty()) {
      ++spent.count;
    } else if (reruns.emplace(key.branch, key.serial).second) {
      spent.count += kRunsOfRerun;
    }
  }
  return spent;
}

void PlanProbe(const Snapshot& snapshot, const std::optional<NextProbe>& probe, const Posts& posts,
               const BisectConfig& bisect, Instant now, Plan& plan) {
  if (!probe) return;
  const PostKey key = ProbeKey(snapshot, *probe);
  if (WasSent(posts, key)) return;
  const RunsSpent spent = CountRunsSpent(posts, now);
  if (spent.count >= bisect.runs_per_day) {
    plan.again = spent.falls_at;
  } else {
    plan.probe = WantRun(bisect, snapshot, key, probe->scenarios);
  }
}

}  // namespace nightjar
