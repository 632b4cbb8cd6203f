#include "bot/publish/policy.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <map>

#include "analysis/assess/nightly_summary.h"

namespace nightjar {

Time SettlesAt(const Project& project, const Nightly& nightly, Time settle_seconds, Time now) {
  // Arrival is known to the second only, so one more makes sure of the whole quiet time.
  const Time quiet_at = nightly.received_at + settle_seconds + (settle_seconds > 0 ? 1 : 0);
  return quiet_at <= now || IsComplete(project, nightly) ? std::min(quiet_at, now) : quiet_at;
}

Time SettlesAt(const Project& project, const PullVerdict& result, Time settle_seconds, Time now) {
  if (result.verdict == Verdict::kFailure || !result.adjacent->contained) return 0;
  const Timeline& timeline = project.timeline();
  const int first = timeline.CountBefore(result.pull->location.place);
  const int end = std::min<int>(std::ssize(timeline.Nightlies()), first + project.rules().max_gap);
  Time latest = 0;
  uint32_t kinds_seen = 0;
  for (int index = first; index < end; ++index) {
    const Nightly& nightly = timeline.Nightlies()[index];
    // The first of a kind counts even with no window: what it lacks so far would be called missing.
    if (nightly.place <= result.adjacent->last_place || (nightly.kinds & ~kinds_seen) != 0) {
      latest = std::max(latest, SettlesAt(project, nightly, settle_seconds, now));
    }
    kinds_seen |= nightly.kinds;
  }
  return latest;
}

bool IsAnnounceable(const PullVerdict& result) {
  if (result.verdict >= Verdict::kWatch) return true;
  return result.final && (result.verdict == Verdict::kClean || result.verdict == Verdict::kIncomplete);
}

bool NeedsAlert(std::optional<Verdict> announced, Verdict now) {
  return announced && now >= Verdict::kRegression && now > *announced;
}

std::string DescribeEvidence(const Project& project, const PlacedPull& pull) {
  // Not the rules' max_gap, as a change of that must not pass for new evidence.
  constexpr int kReach = 14;
  std::string text = fmt::format("{} {}", pull.Mapped(), project.FindAcknowledgement(pull.number) != nullptr);
  const auto describe = [&](const std::string& commit, const std::vector<const Run*>& runs) {
    Time received_at = 0;
    for (const Run* run : runs) received_at = std::max(received_at, run->received_at);
    text += fmt::format(" {} {} {}", commit, CountSamples(runs), received_at);
  };
  std::map<std::string, std::vector<const Run*>> own;
  for (const PrRun* run : project.pr_runs().OwnedBy(pull)) {
    own[run->commit].insert(own[run->commit].end(), run->runs.begin(), run->runs.end());
  }
  for (const auto& [commit, runs] : own) describe(commit, runs);
  if (!pull.Mapped()) return text;

  // The nearest nightly of each kind, on either side, and the next after it, which confirms or withdraws a finding.
  const std::vector<Nightly>& nightlies = project.timeline().Nightlies();
  const int first = project.timeline().CountBefore(pull.location.place);
  for (const int step : {-1, 1}) {
    uint32_t kinds_seen = 0, kinds_done = 0;
    for (int index = step < 0 ? first - 1 : first;
         index >= 0 && index < std::ssize(nightlies) && std::abs(index - first) <= kReach; index += step) {
      const Nightly& nightly = nightlies[index];
      if ((nightly.kinds & ~kinds_done) != 0) describe(project.CommitAt(nightly.place), nightly.runs);
      kinds_done |= step < 0 ? nightly.kinds : nightly.kinds & kinds_seen;
      kinds_seen |= nightly.kinds;
    }
  }
  return text;
}

bool TouchesCommentPaths(const Project& project, const PlacedPull& pull) {
  const std::vector<std::string>& wanted = project.rules().comment_paths;
  if (wanted.empty() || !pull.Mapped()) return true;
  const auto paths = project.PathsChanged(pull.first_place - 1, pull.location.place);
  return !paths ||
         std::any_of(paths->begin(), paths->end(), [&](const std::string& path) { return MatchesPath(wanted, path); });
}

}  // namespace nightjar
