#include "bot/publish/publisher.h"

#include <algorithm>
#include <map>

#include "bot/publish/issue_subjects.h"
#include "bot/publish/workflow_runs.h"
#include "report/posts/replies.h"

namespace nightjar {
namespace {

std::optional<int> FirstIssue(const Posts& posts, PostKind kind) {
  std::optional<int> first;
  for (const auto& [key, post] : posts) {
    if (key.kind != kind || !post.remote_id) continue;
    const int number = static_cast<int>(*post.remote_id);
    first = std::min(number, first.value_or(number));
  }
  return first;
}

}  // namespace

Policy Publisher::PolicyInForce(bool mirror_behind) const {
  const Config& config = repo_.shared.config;
  return {.repo = repo_.config,
          .comment_since = repo_.comment_since,
          .started_at = repo_.started_at,
          .settle_seconds = config.settle_seconds,
          .poll_interval = config.poll_interval,
          .settings_hash = outbox_.SettingsHash(),
          .checks_have_summary = outlets_.forge->ChecksHaveSummary(),
          .short_of_writes = outlets_.forge->IsShortOfWrites(),
          .mirror_behind = mirror_behind};
}

std::shared_ptr<PassMemo> Publisher::MemoOf(const BranchView& branch) {
  std::shared_ptr<PassMemo>& memo = memos_[branch.snapshot->branch()];
  if (memo == nullptr || &memo->assessor().snapshot() != branch.snapshot.get()) {
    memo = std::make_shared<PassMemo>(branch);
  }
  return memo;
}

std::vector<PrNumber> Publisher::TakeReleased(Instant now) {
  std::vector<PrNumber> released;
  for (const auto& [pr, until] : held_until_) {
    if (until <= now) released.push_back(pr);
  }
  for (const PrNumber pr : released) held_until_.erase(pr);
  return released;
}

std::optional<Instant> Publisher::PublishPull(PrNumber pr, bool mirror_behind, Instant now) {
  const auto facts = repo_.facts.Current();
  const BranchView* branch = facts->FindBranchOf(pr);
  if (branch == nullptr) return std::nullopt;
  const std::shared_ptr<PassMemo> memo = MemoOf(*branch);
  Assessor& assessor = memo->assessor();
  const std::shared_ptr<const Assessment> summary = memo->SummaryOf(pr);
  const Assessment& assessment = *summary;
  Posts posts = outlets_.log->Select({.pr = pr});
  if (repo_.config.bisect && assessment.verdict >= Verdict::kWatch) {
    posts.merge(outlets_.log->Select({PostKind::kProbe}));
  }
  ReportContext context = repo_.ReportContextFor(assessor);
  // A comment is rendered several times over.
  std::map<std::string, std::optional<int>> issues;
  context.issue_of = [&](const Regression& regression) {
    const auto [issue, is_new] = issues.try_emplace(regression.id);
    if (is_new) issue->second = IssueOf(regression);
    return issue->second;
  };
  std::map<std::string, std::optional<int>> failure_issues;
  for (const auto& episode : assessment.episodes) failure_issues[episode->id] = IssueOfFailure(assessor, episode->id);
  context.issue_of_failure = [&](const FailureEpisode& episode) { return failure_issues[episode.id]; };
  Policy policy = PolicyInForce(mirror_behind);
  policy.is_complete = [&](const Snapshot&, const Nightly& nightly) { return memo->IsComplete(nightly); };
  const Plan plan = PlanPull(context, assessment, posts, policy, now);
  if (plan.held_until) held_until_[pr] = *plan.held_until;
  return outbox_.CarryOut(plan, now);
}

void Publisher::MeasureHead(const PullRequest& pull, int64_t command, const std::vector<std::string>& scenarios,
                            Instant now) {
  const std::optional<BisectConfig>& bisect = repo_.config.bisect;
  if (!bisect) throw Objection(Objection::Kind::kNoWorkflow);
  // By the command alone, as the PR may have been pushed to since a first try.
  const auto was_sent = [&] {
    return std::ranges::any_of(outlets_.log->Select({PostKind::kProbe, pull.number}), [&](const auto& entry) {
      return entry.first.serial == command && entry.second.posted_at;
    });
  };
  if (was_sent()) return;
  if (CountRunsSpent(outlets_.log->Select({PostKind::kProbe}), now).count >= bisect->runs_per_day) {
    throw Objection(Objection::Kind::kRunsSpent);
  }
  const WantedProbe wanted = WantHeadRun(*bisect, pull, command, scenarios);
  outbox_.CarryOut({.probe = wanted}, now);
  if (was_sent()) return;
  // The command ends here, so nothing is left waiting.
  outbox_.refusals().Drop(Name(wanted.key));
  throw Objection(Objection::Kind::kRunRefused);
}

Posts Publisher::PostsOf(const Regression& regression) {
  Posts posts = outlets_.log->Select({.commit = regression.id});
  for (const std::string& alias : regression.aliases) posts.merge(outlets_.log->Select({.commit = alias}));
  return posts;
}

std::optional<int> Publisher::IssueOf(const Regression& regression) {
  return FirstIssue(PostsOf(regression), PostKind::kRegressionIssue);
}

Posts Publisher::PostsOf(Assessor& assessor, const FailureEpisode& episode) {
  Posts posts = outlets_.log->Select({PostKind::kFailureIssue});
  std::erase_if(posts, [&](const auto& entry) {
    return FindFailureEpisode(assessor.snapshot(), assessor.AllFailureEpisodes(), entry.first.commit) != &episode;
  });
  return posts;
}

std::optional<int> Publisher::IssueOfFailure(Assessor& assessor, const std::string& id) {
  const FailureEpisode* episode = FindFailureEpisode(assessor.snapshot(), assessor.AllFailureEpisodes(), id);
  return episode == nullptr ? std::nullopt : FirstIssue(PostsOf(assessor, *episode), PostKind::kFailureIssue);
}

std::shared_ptr<const Regression> Publisher::PassIssuesOn(Assessor& assessor, const std::string& id) {
  std::shared_ptr<const Regression> heir;
  bool any_left = false;
  for (const auto& [key, post] : outlets_.log->Select({.kind = PostKind::kRegressionIssue, .commit = id})) {
    if (key.branch != assessor.snapshot().branch() || !post.remote_id) continue;
    heir = FindSuccessor(assessor, id, post.evidence_hash.value_or(""));
    any_left = any_left || heir == nullptr;
    if (heir == nullptr) continue;
    // In this order, a crash between the two only has it done again.
    outlets_.log->Save({.kind = key.kind, .branch = key.branch, .commit = heir->id, .serial = *post.remote_id}, post);
    outlets_.log->Save(key, {});
  }
  return any_left ? nullptr : heir;
}

std::optional<Instant> Publisher::PublishRegression(const std::string& branch, const std::string& id,
                                                    bool mirror_behind, Instant now) {
  Assessor assessor(repo_.facts.Current()->Branch(branch));
  const ReportContext context = repo_.ReportContextFor(assessor);
  const Policy policy = PolicyInForce(mirror_behind);
  auto regression = assessor.FindRegression(id);
  if (regression == nullptr) regression = PassIssuesOn(assessor, id);
  if (regression == nullptr) {
    const PostKey key{.kind = PostKind::kRegressionIssue, .branch = branch, .commit = id};
    return outbox_.CarryOut(PlanWithdrawal(context, key, outlets_.log->Select({.commit = id}), policy, now), now);
  }
  if (regression->own_run) return std::nullopt;
  Posts posts = PostsOf(*regression);
  posts.merge(outlets_.log->Select({PostKind::kRegressionAudience}));
  if (const PlacedPull* newest = NewestPullOf(assessor.snapshot(), *regression)) {
    posts.merge(outlets_.log->Select({.pr = newest->number}));
  }
  if (repo_.config.bisect) posts.merge(outlets_.log->Select({PostKind::kProbe}));
  return outbox_.CarryOut(PlanRegression(context, *regression, posts, policy, now), now);
}

std::optional<Instant> Publisher::PublishFailure(const std::string& branch, const std::string& id, bool mirror_behind,
                                                 Instant now) {
  Assessor assessor(repo_.facts.Current()->Branch(branch));
  const Snapshot& snapshot = assessor.snapshot();
  const ReportContext context = repo_.ReportContextFor(assessor);
  const Policy policy = PolicyInForce(mirror_behind);
  const FailureEpisode* episode = FindFailureEpisode(snapshot, assessor.AllFailureEpisodes(), id);
  if (episode == nullptr) {
    const PostKey key{.kind = PostKind::kFailureIssue, .branch = branch, .commit = id};
    return outbox_.CarryOut(PlanWithdrawal(context, key, outlets_.log->Select({.commit = id}), policy, now), now);
  }
  Posts posts = PostsOf(assessor, *episode);
  posts.merge(outlets_.log->Select({PostKind::kRegressionAudience}));
  return outbox_.CarryOut(PlanFailure(context, *episode, posts, policy), now);
}

void Publisher::NoteAudience(const RepoSnapshot& facts, Instant now) {
  Posts posts;
  for (const PostKind kind : {PostKind::kRegressionAudience, PostKind::kRegressionIssue, PostKind::kRegressionTold}) {
    posts.merge(outlets_.log->Select({kind}));
  }
  outbox_.CarryOut(PlanAudience(facts.branches, posts, PolicyInForce(false), now), now);
}

std::optional<Instant> Publisher::PublishSummary(const std::string& branch, const std::string& commit, Instant now) {
  Assessor assessor(repo_.facts.Current()->Branch(branch));
  Posts posts = outlets_.log->Select({.commit = commit});
  for (const PostKind audience : {PostKind::kIssueAudience, PostKind::kSlackAudience}) {
    posts.merge(outlets_.log->Select({audience}));
  }
  return outbox_.CarryOut(PlanSummary(repo_.ReportContextFor(assessor), commit, posts, PolicyInForce(false), now), now);
}

std::optional<Instant> Publisher::PublishReruns(const std::string& branch, Instant now) {
  Assessor assessor(repo_.facts.Current()->Branch(branch));
  const Posts posts = outlets_.log->Select({PostKind::kProbe});
  return outbox_.CarryOut(PlanReruns(assessor, posts, PolicyInForce(false), now), now);
}

std::optional<Time> Publisher::LastRetractedArrival(const Snapshot& snapshot, Time now) const {
  const RepoConfig& config = repo_.config;
  for (const Run& run : repo_.shared.store.RetractedSince(repo_.id, now - config.silence_seconds - 1)) {
    const auto branch = NightlyBranchOf(run, config.branches);
    if (branch && config.branches[*branch] == snapshot.branch()) return run.received_at;
  }
  return std::nullopt;
}

std::optional<Instant> Publisher::PublishSilence(const std::string& branch, bool mirror_behind, Instant now) {
  Assessor assessor(repo_.facts.Current()->Branch(branch));
  const Snapshot& snapshot = assessor.snapshot();
  const Policy policy = PolicyInForce(mirror_behind);
  Posts posts;
  std::optional<Time> retracted_arrival;
  // Every upload leads here, and until a notice is due the plan needs nothing from the store.
  if (const auto due_at = SilentFrom(snapshot, std::nullopt, policy); due_at && *due_at <= SecondsOf(now)) {
    posts = outlets_.log->Select({.commit = snapshot.CommitAt(snapshot.timeline().Nightlies().back().place)});
    retracted_arrival = LastRetractedArrival(snapshot, SecondsOf(now));
  }
  return outbox_.CarryOut(PlanSilence(repo_.ReportContextFor(assessor), retracted_arrival, posts, policy, now), now);
}

void Publisher::RequestComment(PrNumber pr) {
  const PostKey key{PostKind::kVerdict, pr};
  Post post = outlets_.log->Find(key).value_or(Post());
  post.content = {PostContent::State::kRequested};
  outlets_.log->Save(key, post);
}

void Publisher::RequestIssue(const IssueSubject& issue) {
  const PostKind kind = issue.failure ? PostKind::kFailureIssue : PostKind::kRegressionIssue;
  for (auto& [key, post] : outlets_.log->Select({.kind = kind, .commit = issue.id})) {
    post.content = {PostContent::State::kRequested};
    outlets_.log->Save(key, post);
  }
  // No fact has changed that would lead the reconciler to it.
  repo_.facts.MarkAllChanged();
}

std::set<PrNumber> Publisher::Commented() {
  std::set<PrNumber> numbers;
  for (const auto& [key, post] : outlets_.log->Select({PostKind::kVerdict})) {
    if (post.MayExist() || post.Requested()) numbers.insert(*key.pr);
  }
  return numbers;
}

std::vector<Place> Publisher::RetractedSummaries(const Snapshot& snapshot) {
  std::vector<Place> places;
  for (const auto& [key, post] : outlets_.log->Select({PostKind::kSummary})) {
    if (key.branch != snapshot.branch() || !post.MayExist() || post.content.state == PostContent::State::kRetracted) {
      continue;
    }
    const CommitLocation location = snapshot.line().Find(key.commit);
    if (!location.OnLine()) continue;
    const Nightly* nightly = snapshot.timeline().Find(*location.place);
    if (nightly == nullptr || nightly->IsInherited()) places.push_back(*location.place);
  }
  return places;
}

std::vector<std::string> Publisher::IdsWithIssues(PostKind kind, const std::string& branch) {
  std::vector<std::string> ids;
  for (const auto& [key, post] : outlets_.log->Select({kind})) {
    if (key.branch == branch && post.MayExist()) ids.push_back(key.commit);
  }
  return ids;
}

std::optional<IssueSubject> Publisher::SubjectOfIssue(int number) {
  for (const PostKind kind : {PostKind::kRegressionIssue, PostKind::kFailureIssue}) {
    for (const auto& [key, post] : outlets_.log->Select({kind})) {
      if (post.remote_id == number) return IssueSubject{key.branch, key.commit, kind == PostKind::kFailureIssue};
    }
  }
  return std::nullopt;
}

void Publisher::RetryGivenUp() {
  if (outbox_.refusals().Forget()) repo_.facts.MarkAllChanged();
}

}  // namespace nightjar
