#include "bot/publish/pull_publisher.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "base/metrics.h"
#include "base/stages.h"
#include "bot/publish/policy.h"

namespace nightjar {
namespace {

constexpr const char* kVerdictPosts = "verdict:";

std::string VerdictPostName(int pr) { return kVerdictPosts + std::to_string(pr); }

bool WasCommented(const std::optional<Post>& post) { return post && post->MayExist(); }
bool WasRequested(const std::optional<Post>& post) { return post && post->content_hash == kRequested; }

CommitCheck::Conclusion ConclusionOf(const PullVerdict& result) {
  using Conclusion = CommitCheck::Conclusion;
  if (result.verdict == Verdict::kClean) return Conclusion::kSuccess;
  if (result.verdict < Verdict::kWatch) return Conclusion::kUnknown;
  return result.verdict == Verdict::kWatch || result.attribution == Attribution::kUnlikely ? Conclusion::kWarning
                                                                                           : Conclusion::kFailure;
}

std::string LabelOf(const RepoConfig& config, Verdict verdict) {
  return config.label_prefix + std::string(Name(verdict));
}

std::optional<Instant> Sooner(std::optional<Instant> a, std::optional<Instant> b) {
  return a && b ? std::min(a, b) : a ? a : b;
}

}  // namespace

std::vector<std::string> VerdictLabels(const RepoConfig& config) {
  std::vector<std::string> labels;
  for (const Verdict verdict :
       {Verdict::kClean, Verdict::kIncomplete, Verdict::kWatch, Verdict::kRegression, Verdict::kFailure}) {
    labels.push_back(LabelOf(config, verdict));
  }
  return labels;
}

std::optional<PullPublisher::Draft> PullPublisher::MakeDraft(RepoFacts& facts, int pr, const std::optional<Post>& post,
                                                             Time now) const {
  const StageTimer timer(Stage::kRender);
  TrackedBranch* branch = facts.BranchOf(pr);
  if (branch == nullptr || facts.Unfetched().contains(pr)) return std::nullopt;
  const Project& project = *branch->project;
  const PullVerdict summary = branch->verdicts->For(pr, Detail::kSummary);
  const bool exists = WasCommented(post) || WasRequested(post);
  Draft draft{summary.verdict, SettlesAt(project, summary, repo_.shared.config.settle_seconds, now)};
  draft.announceable = IsAnnounceable(summary) && (exists || summary.pull->merged_at >= repo_.comment_since);
  if (!post && !draft.announceable) return std::nullopt;
  if (draft.settles_at > now) return draft;
  if (!exists && !TouchesCommentPaths(project, *summary.pull)) return std::nullopt;

  const ReportContext context = repo_.ReportContextFor(*branch);
  const PullVerdict result = branch->verdicts->For(pr, Detail::kFull);
  draft.body = RenderComment(context, result);
  draft.evidence_hash = ContentHash(DescribeEvidence(project, *result.pull));
  if (const Nightly* nightly = project.timeline().Find(result.adjacent->last_place)) {
    draft.nightly_received_at = nightly->received_at;
  }
  if (result.verdict >= Verdict::kRegression && exists) draft.alert = RenderAlert(context, result);
  if (repo_.config.check && result.pull->Mapped()) {
    draft.check = {result.pull->location.commit->id,
                   pr,
                   ConclusionOf(result),
                   RenderHeadline(context, result),
                   draft.body.substr(kVerdictMarker.size()),
                   context.links.Page(fmt::format("page=pull&pr={}", pr))};
  }
  const bool sought =
      repo_.config.bisect && result.verdict == Verdict::kRegression && project.FindAcknowledgement(pr) == nullptr;
  if (const auto probe = sought ? SuggestProbe(project, *result.adjacent) : std::nullopt) {
    draft.probe_commit = project.CommitAt(probe->place);
    draft.probe_scenarios = fmt::format("{}", fmt::join(probe->scenarios, "\n"));
    draft.branch = project.branch();
  }
  return draft;
}

std::optional<Instant> PullPublisher::Publish(int pr, bool hold_edits, Instant now) {
  const std::string name = VerdictPostName(pr);
  const std::optional<Post> post = outbox_.Find(name);
  const auto draft = repo_.facts.With([&](RepoFacts& facts) { return MakeDraft(facts, pr, post, SecondsOf(now)); });
  if (!draft) return std::nullopt;
  if (draft->body.empty()) return InstantOf(draft->settles_at);
  const bool worse = NeedsAlert(post ? ParseVerdict(post->announced) : std::nullopt, draft->verdict);
  if (hold_edits && WasCommented(post) && !worse) return now + repo_.shared.config.poll_interval;

  // Under new rules or templates, what the PR would get now becomes the mark that later changes are seen against.
  const std::string hash = ContentHash(draft->body);
  const bool settled = post && !post->unsure && !post->content_hash.empty() && !WasRequested(post);
  const bool new_failure = draft->verdict == Verdict::kFailure && (worse || !WasCommented(post));
  if (settled && post->settings_hash != outbox_.SettingsHash() && !new_failure &&
      post->evidence_hash == draft->evidence_hash) {
    Post kept = *post;
    kept.content_hash = hash;
    kept.settings_hash = outbox_.SettingsHash();
    outbox_.Save(name, kept);
    return std::nullopt;
  }

  std::optional<Instant> again, probe_again;
  const auto comment = [&] {
    const bool earned = WasRequested(post) || (draft->announceable && draft->verdict >= repo_.config.comment_on);
    if (earned || WasCommented(post)) {
      again = PublishComments(pr, *draft, post, earned, now);
      if (!WasCommented(post) && !WasRequested(post) && draft->nightly_received_at) {
        ProcessMetrics().CountComment(Now() - *draft->nightly_received_at);
      }
    } else if (!post || post->content_hash != hash) {
      outbox_.Save(name, {.content_hash = hash, .settings_hash = outbox_.SettingsHash(), .posted_at = SecondsOf(now)});
    }
  };
  const bool all_done =
      TryEach({comment, [&] { PublishLabel(pr, *draft, now); }, [&] { PublishCheck(pr, *draft, now); },
               [&] { probe_again = DispatchProbe(*draft, now); }});
  // Last, so that whatever is still owed outlives a change of rules.
  if (auto done = outbox_.Find(name); all_done && done && done->evidence_hash != draft->evidence_hash) {
    done->evidence_hash = draft->evidence_hash;
    outbox_.Save(name, *done);
  }
  return Sooner(again, probe_again);
}

std::optional<Instant> PullPublisher::PublishComments(int pr, const Draft& draft, const std::optional<Post>& before,
                                                      bool earned, Instant now) {
  const std::string name = VerdictPostName(pr);
  const std::string verdict(Name(draft.verdict));
  const std::string hash = ContentHash(draft.body);
  const std::string alert_name = fmt::format("alert:{}:{}", pr, verdict);
  // The follow-up is marked as owed before the edit, so that a crash between the two cannot lose it.
  const bool changed = before && (before->content_hash != hash || before->unsure);
  if (changed && WasCommented(before) && NeedsAlert(ParseVerdict(before->announced), draft.verdict) &&
      !outbox_.Find(alert_name)) {
    outbox_.Save(alert_name, {});
  }
  const auto again =
      outbox_.Publish({name, pr, std::string(kVerdictMarker), draft.body, hash, verdict, {}, !earned}, now);
  Post post = outbox_.Find(name).value_or(Post());
  // Once bad news has been taken back, the next is news again.
  if (ParseVerdict(post.announced) > draft.verdict) {
    post.announced = verdict;
    outbox_.Save(name, post);
  }
  const std::optional<Post> alert = draft.alert.empty() ? std::nullopt : outbox_.Find(alert_name);
  if (!alert) return again;

  // A comment that had to be created anew has notified everyone itself.
  if (!NeedsAlert(ParseVerdict(post.announced), draft.verdict) && !alert->unsure) return again;
  const auto alert_again =
      outbox_.Publish({alert_name, pr, AlertMarker(draft.verdict), draft.alert, "once", verdict}, now);
  post.announced = verdict;
  outbox_.Save(name, post);
  return Sooner(again, alert_again);
}

void PullPublisher::PublishLabel(int pr, const Draft& draft, Instant now) {
  const std::string name = fmt::format("label:{}", pr);
  if (!repo_.config.label || (!draft.announceable && !outbox_.Find(name))) return;
  const std::string label = draft.announceable ? LabelOf(repo_.config, draft.verdict) : "";
  const auto set = [&] { forge_.SetLabel(pr, label, VerdictLabels(repo_.config)); };
  outbox_.Set(name, label, set, now);
}

void PullPublisher::PublishCheck(int pr, const Draft& draft, Instant now) {
  const std::string name = fmt::format("check:{}", pr);
  if (draft.check.commit.empty() || (!draft.announceable && !outbox_.Find(name))) return;
  // A commit status has no summary, and a forge keeps only so many of them.
  const std::string content = draft.check.title + (repo_.shared.config.forge.IsApp() ? draft.check.summary : "");
  const auto set = [&] { forge_.PublishCheck(draft.check); };
  outbox_.Set(name, content, set, now);
}

std::optional<Instant> PullPublisher::DispatchProbe(const Draft& draft, Instant now) {
  if (draft.probe_commit.empty() || !repo_.config.bisect) return std::nullopt;
  const BisectConfig& bisect = *repo_.config.bisect;
  const std::string name = "bisect:" + draft.probe_commit;
  if (const auto post = outbox_.Find(name); post && post->posted_at != 0) return std::nullopt;
  const auto today = [&](const auto& sent) { return sent.second.posted_at >= SecondsOf(now) - kSecondsPerDay; };
  if (std::ranges::count_if(repo_.shared.store.PostsUnder(repo_.id, "bisect:"), today) >= bisect.runs_per_day) {
    return now + repo_.shared.config.poll_interval;
  }
  const std::map<std::string, std::string> inputs = {
      {"commit", draft.probe_commit}, {"scenarios", draft.probe_scenarios}, {"branch", draft.branch}};
  outbox_.SendOnce(
      name, draft.probe_scenarios,
      [&] { forge_.DispatchWorkflow(bisect.workflow, bisect.ref.empty() ? draft.branch : bisect.ref, inputs); }, now);
  return std::nullopt;
}

std::set<int> PullPublisher::Commented() const {
  std::set<int> numbers;
  for (const auto& [number, post] : repo_.shared.store.PostsUnder(repo_.id, kVerdictPosts)) {
    if (WasCommented(post) || WasRequested(post)) numbers.insert(std::stoi(number));
  }
  return numbers;
}

void PullPublisher::Refresh(int pr, bool create) {
  const std::optional<Post> known = outbox_.Find(VerdictPostName(pr));
  if (!create && !WasCommented(known)) return;
  Post post = known.value_or(Post());
  post.content_hash = kRequested;
  outbox_.Save(VerdictPostName(pr), post);
}

}  // namespace nightjar
