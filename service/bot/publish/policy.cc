#include "bot/publish/policy.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <map>

#include "base/crypto.h"
#include "base/text.h"

namespace nightjar {
namespace {

// For a PR whose alarm has ended, though the regression was real.
constexpr std::string_view kResolvedLabel = "resolved";

// The nearest nightly of each kind, on either side, and the next after it, which confirms or withdraws a finding.
// Inherited ones are left out, so that a baseline which comes with an upgrade or with new settings is no news.
std::vector<Place> PlacesOfEvidence(const Snapshot& snapshot, const Schedule& schedule, Place place) {
  // Not the rules' max_gap, as a change of that must not pass for new evidence.
  constexpr int kReach = 14;
  const std::span<const TestbedNightly> all = schedule.All();
  const int first = static_cast<int>(schedule.Before(place).size());
  std::vector<Place> places;
  for (const int step : {-1, 1}) {
    uint32_t kinds_seen = 0, kinds_done = 0;
    for (int index = step < 0 ? first - 1 : first;
         index >= 0 && index < std::ssize(all) && std::abs(index - first) <= kReach; index += step) {
      const TestbedNightly& nightly = all[index];
      if (snapshot.IsInherited(nightly.place)) continue;
      if ((nightly.kinds & ~kinds_done) != 0) places.push_back(nightly.place);
      kinds_done |= step < 0 ? nightly.kinds : nightly.kinds & kinds_seen;
      kinds_seen |= nightly.kinds;
    }
  }
  return places;
}

bool BearsOn(const TriageDecision& decision, const Assessment& assessment) {
  if (decision.kind == TriageDecision::Kind::kMute) return assessment.adjacent->muted > 0;
  if (decision.pr && (decision.pr == assessment.pull->number || assessment.co_merged.Has(*decision.pr))) {
    return true;
  }
  return std::ranges::any_of(assessment.regressions, [&](const auto& one) { return one->decision == &decision; });
}

}  // namespace

std::string ContentHash(std::string_view text) { return Sha256(Trim(text)).substr(0, kContentHashDigits); }

std::string LabelOf(const RepoConfig& repo, const Assessment& assessment, bool alarmed) {
  const Regression* leading = assessment.LeadingRegression();
  const bool ended = leading != nullptr && (leading->state != TriageState::kOpen || assessment.cleared);
  return repo.label_prefix +
         std::string(alarmed && !assessment.alarm && ended ? kResolvedLabel : Name(assessment.Loudness()));
}

std::vector<std::string> VerdictLabels(const RepoConfig& repo) {
  std::vector<std::string> labels;
  for (const Verdict verdict :
       {Verdict::kClean, Verdict::kIncomplete, Verdict::kWatch, Verdict::kRegression, Verdict::kFailure}) {
    labels.push_back(repo.label_prefix + std::string(Name(verdict)));
  }
  return labels;
}

std::vector<std::string> AllLabels(const RepoConfig& repo) {
  std::vector<std::string> labels = VerdictLabels(repo);
  labels.push_back(repo.label_prefix + std::string(kResolvedLabel));
  return labels;
}

CommitCheck::Conclusion ConclusionOf(const Assessment& assessment) {
  using Conclusion = CommitCheck::Conclusion;
  if (assessment.alarm) return Conclusion::kFailure;
  if (assessment.verdict == Verdict::kClean) return Conclusion::kSuccess;
  return assessment.verdict < Verdict::kWatch ? Conclusion::kUnknown : Conclusion::kWarning;
}

std::optional<Time> SilentFrom(const Snapshot& snapshot, std::optional<Time> retracted_arrival, const Policy& policy) {
  // After downtime or a restore, it is the service that missed the nightlies. They get this long to be sent again.
  constexpr Time kSecondsToCatchUp = 3600;
  const Time allowed = policy.repo.silence_seconds;
  const std::vector<Nightly>& nightlies = snapshot.timeline().Nightlies();
  // Imported history never arrived night by night, so it cannot have stopped.
  if (allowed == 0 || nightlies.empty() || nightlies.back().received_at == 0) return std::nullopt;
  if (nightlies.back().IsInherited()) return std::nullopt;
  const Time last_arrival = std::max(nightlies.back().received_at, retracted_arrival.value_or(0));
  return std::max(last_arrival + allowed + 1, policy.started_at + std::min(kSecondsToCatchUp, allowed));
}

Time SettlesAt(const Snapshot& snapshot, const Nightly& nightly, const Policy& policy, Time now) {
  // Arrival is known to the second only, so one more makes sure of the whole quiet time.
  const Time quiet_at = nightly.received_at + policy.settle_seconds + (policy.settle_seconds > 0 ? 1 : 0);
  return quiet_at <= now || policy.is_complete(snapshot, nightly) ? std::min(quiet_at, now) : quiet_at;
}

Time SettlesAt(const Snapshot& snapshot, const Assessment& assessment, const Policy& policy, Time now) {
  if (assessment.verdict == Verdict::kFailure || !assessment.adjacent->Contained()) return 0;
  const Timeline& timeline = snapshot.timeline();
  Time latest = 0;
  for (const auto& [testbed, schedule] : timeline.Schedules()) {
    const std::span<const TestbedNightly> later = schedule.From(assessment.pull->place());
    uint32_t kinds_seen = 0;
    for (const TestbedNightly& part : later.first(std::min<size_t>(later.size(), snapshot.rules().max_gap))) {
      // The first of a kind counts even with no window: what it lacks so far would be called missing.
      if (part.place <= assessment.adjacent->last_place || (part.kinds & ~kinds_seen) != 0) {
        latest = std::max(latest, SettlesAt(snapshot, *timeline.Find(part.place), policy, now));
      }
      kinds_seen |= part.kinds;
    }
  }
  return latest;
}

bool IsAnnounceable(const Assessment& assessment) {
  if (!assessment.pull->Merged()) return assessment.isolated.own_run != nullptr && !assessment.isolated.stale;
  // Most findings that wait will fade, and nobody needs to hear of those.
  if (assessment.verdict >= Verdict::kWatch) return !assessment.AwaitsEvidence();
  return assessment.final && (assessment.verdict == Verdict::kClean || assessment.verdict == Verdict::kIncomplete);
}

bool IsSince(const Assessment& assessment, Time since) {
  if (assessment.pull->Merged()) return assessment.pull->merged_at >= since;
  const PrRun* own = assessment.isolated.own_run;
  // Imported runs never arrived.
  const auto arrived = [&](const SharedRun& run) { return run->received_at > 0 && run->received_at >= since; };
  return own != nullptr && std::ranges::any_of(own->runs, arrived);
}

bool IsNewsBeforeMerge(const Assessment& assessment) {
  if (assessment.next_step != NextStep::kRunAgain) return assessment.verdict >= Verdict::kWatch;
  // On a wide suite most runs have some series that stands out.
  return std::ranges::any_of(assessment.own_lead,
                             [](const Row& row) { return row.band == Status::kRegression && row.notes.Empty(); });
}

bool NeedsAlert(std::optional<Verdict> announced, Verdict now) {
  return announced && now >= Verdict::kRegression && now > *announced;
}

std::string DescribeEvidence(const Snapshot& snapshot, const Assessment& assessment) {
  const PlacedPull& pull = *assessment.pull;
  std::string text = fmt::format("{} {}", pull.Mapped(), snapshot.FindAcknowledgement(pull.number) != nullptr);
  for (const TriageDecision& decision : snapshot.decisions()) {
    if (BearsOn(decision, assessment)) text += fmt::format(" {} {}", decision.subject, decision.at);
  }
  const auto describe = [&](const std::string& commit, std::span<const SharedRun> runs) {
    Time received_at = 0;
    for (const SharedRun& run : runs) received_at = std::max(received_at, run->received_at);
    text += fmt::format(" {} {} {}", commit, CountSamples(runs), received_at);
  };
  std::map<std::string, std::vector<SharedRun>> own;
  for (const PrRun* run : snapshot.pr_runs().OwnedBy(pull)) {
    own[run->commit].insert(own[run->commit].end(), run->runs.begin(), run->runs.end());
  }
  for (const auto& [commit, runs] : own) describe(commit, runs);
  if (!pull.Merged()) text += " open at " + pull.head_commit;
  if (!pull.Mapped()) return text;

  for (const auto& [testbed, schedule] : snapshot.timeline().Schedules()) {
    for (const Place place : PlacesOfEvidence(snapshot, schedule, pull.place())) {
      const Nightly& nightly = *snapshot.timeline().Find(place);
      describe(snapshot.CommitAt(place), std::span(nightly.runs).first(nightly.own_runs));
    }
  }
  return text;
}

const PlacedPull* NewestPullOf(const Snapshot& snapshot, const Regression& regression) {
  const auto overlap = snapshot.pulls().Between(regression.pre, *regression.post);
  if (!overlap.empty()) return overlap.back();
  const PlacedPull* newest = nullptr;
  for (const ClearedPull& cleared : regression.cleared) {
    const PlacedPull* pull = snapshot.pulls().Find(cleared.pr);
    if (newest == nullptr || pull->place() > newest->place()) newest = pull;
  }
  return newest;
}

bool TouchesCommentPaths(const Snapshot& snapshot, const PlacedPull& pull) {
  const std::vector<std::string>& wanted = snapshot.rules().comment_paths;
  if (wanted.empty() || !pull.Mapped() || pull.first_place == Place(0)) return true;
  const auto paths = snapshot.PathsChanged(pull.first_place - 1, pull.place());
  return !paths ||
         std::any_of(paths->begin(), paths->end(), [&](const std::string& path) { return MatchesPath(wanted, path); });
}

}  // namespace nightjar
