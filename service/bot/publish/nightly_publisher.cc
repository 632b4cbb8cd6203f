#include "bot/publish/nightly_publisher.h"

#include <fmt/format.h>

#include <chrono>
#include <thread>

#include "analysis/compare/counters.h"
#include "bot/publish/policy.h"
#include "forge/slack.h"
#include "report/present/summary_post.h"

namespace nightjar {
namespace {

// In place of a summary's content hash.
constexpr const char* kRetracted = "retracted";

std::string SummaryPostName(const Project& project, const std::string& commit) {
  return fmt::format("summary:{}:{}", project.branch(), commit);
}

}  // namespace

std::vector<int> NightlyPublisher::Retracted(const Project& project) const {
  std::vector<int> places;
  for (const auto& [commit, post] : repo_.shared.store.PostsUnder(repo_.id, SummaryPostName(project, ""))) {
    const CommitLocation location = project.line().Find(commit);
    const bool shown = post.MayExist() && post.content_hash != kRetracted;
    if (shown && location.OnLine() && project.timeline().Find(location.place) == nullptr) {
      places.push_back(location.place);
    }
  }
  return places;
}

bool NightlyPublisher::IsNewsTo(const std::string& audience, const Nightly& nightly, Time now) {
  const std::string name = "audience:" + audience;
  std::optional<Post> joined = outbox_.Find(name);
  if (!joined) outbox_.Save(name, joined.emplace(Post{.posted_at = now}));
  return nightly.received_at >= joined->posted_at - kSecondsPerDay;
}

std::optional<NightlyPublisher::Draft> NightlyPublisher::DraftSummary(TrackedBranch& branch, const std::string& commit,
                                                                      Time now) {
  const Project& project = *branch.project;
  const CommitLocation location = project.line().Find(commit);
  if (!location.OnLine()) return std::nullopt;
  const ReportContext context = repo_.ReportContextFor(branch);
  Draft draft{.comment = {.name = SummaryPostName(project, commit), .marker = SummaryMarker(context, commit)}};
  const std::optional<Post> post = outbox_.Find(draft.comment.name);
  const Nightly* nightly = project.timeline().Find(location.place);
  if (nightly == nullptr) {
    if (!post) return std::nullopt;
    draft.comment.body = RenderRetractedSummary(context, commit);
    draft.comment.content_hash = kRetracted;
    draft.comment.only_edit = true;
    return draft;
  }
  const bool failed = !FailuresBetween(project, nightly->place, nightly->place).empty();
  // A commit measured after the fact is part of a search, and no night's news.
  const int index = project.timeline().CountBefore(nightly->place);
  if (project.timeline().IsProbe(index) && !failed && !post) return std::nullopt;
  const Time settles_at = SettlesAt(project, *nightly, repo_.shared.config.settle_seconds, now);
  if (settles_at > now && !failed) return Draft{settles_at};

  // A summary is a record of that night. It is rewritten when its own samples or PRs change, not as later nights come.
  int previous = index - 1;
  while (previous >= 0 && project.timeline().IsProbe(previous)) --previous;
  const int after = previous < 0 ? nightly->place : project.timeline().Nightlies()[previous].place;
  draft.comment.content_hash = fmt::format("{} {} {} {}", CountSamples(nightly->runs), nightly->received_at,
                                           after < nightly->place ? project.CommitAt(after).substr(0, 8) : "",
                                           project.pulls().Between(after, nightly->place).size());
  draft.comment.written_after = std::min(nightly->time, project.line().At(nightly->place).time) - kSecondsPerDay;
  // Slack cannot edit, so a failure counter that comes after the summary gets a message of its own.
  draft.slack_name = fmt::format("slack:{}:{}", project.branch(), commit);
  const auto sent = [&](const std::string& name) { return outbox_.Find(name).value_or(Post()).posted_at != 0; };
  if (failed || sent(draft.slack_name + ":failure")) draft.slack_name += ":failure";
  const bool to_issue = repo_.config.summary_issue && IsNewsTo("issue", *nightly, now) &&
                        (!post || post->content_hash != draft.comment.content_hash || post->unsure);
  const bool to_slack =
      !repo_.config.slack_webhook.empty() && IsNewsTo("slack", *nightly, now) && !sent(draft.slack_name);
  if (!to_issue && !to_slack) return std::nullopt;

  const NightlySummary summary = SummariseNightly(*branch.verdicts, *nightly, Detail::kFull);
  if (to_issue) draft.comment.body = RenderSummary(context, summary, Medium::kMarkdown);
  draft.comment.announced = Name(summary.verdict);
  if (to_slack) draft.slack_text = RenderSummary(context, summary, Medium::kSlack);
  return draft;
}

std::optional<NightlyPublisher::Draft> NightlyPublisher::DraftSilence(RepoFacts& facts, const std::string& branch_name,
                                                                      Time now) const {
  TrackedBranch& branch = facts.Branch(branch_name);
  const Project& project = *branch.project;
  if (repo_.config.silence_seconds == 0 || project.timeline().Nightlies().empty()) return std::nullopt;
  const Nightly& last = project.timeline().Nightlies().back();
  // Imported history never arrived night by night, so it cannot have stopped.
  if (last.received_at == 0) return std::nullopt;
  const Time patience = repo_.config.silence_seconds + 1;
  if (last.received_at + patience > now) return Draft{last.received_at + patience};
  // A nightly that was retracted has still arrived.
  for (const Run& run : repo_.shared.store.RetractedSince(repo_.id, now - patience)) {
    if (!IsPrRun(repo_.config, run) && &facts.Branch(run.branch) == &branch) return Draft{run.received_at + patience};
  }
  const std::string& commit = project.CommitAt(last.place);
  const ReportContext context = repo_.ReportContextFor(branch);
  const std::string name = fmt::format("silence:{}:{}", project.branch(), commit);
  return Draft{0,
               {.name = name,
                .marker = SilenceMarker(context, commit),
                .body = RenderSilence(context, last, Medium::kMarkdown),
                .content_hash = "once"},
               "slack-" + name,
               RenderSilence(context, last, Medium::kSlack)};
}

std::optional<Instant> NightlyPublisher::Send(std::optional<Draft> draft, Instant now) {
  if (!draft) return std::nullopt;
  if (draft->due_at != 0) return InstantOf(draft->due_at);
  const auto to_slack = [&] {
    // Slack takes one message a second.
    std::this_thread::sleep_until(next_slack_);
    next_slack_ = std::chrono::steady_clock::now() + std::chrono::seconds(1);
    // The forge's own CA would not vouch for Slack.
    NetworkOptions network = repo_.shared.config.forge.network;
    if (ParseUrl(repo_.config.slack_webhook).host.ends_with("slack.com")) network.ca_file.clear();
    PostToSlack(repo_.config.slack_webhook, draft->slack_text, network);
  };
  draft->comment.issue = repo_.config.summary_issue.value_or(0);
  std::optional<Instant> again;
  const auto send = [&] {
    if (repo_.config.slack_webhook.empty() || draft->slack_text.empty()) return;
    outbox_.SendOnce(draft->slack_name, draft->slack_text, to_slack, now);
  };
  const auto comment = [&] {
    if (repo_.config.summary_issue && !draft->comment.body.empty()) again = outbox_.Publish(draft->comment, now);
  };
  TryEach({send, comment});
  return again;
}

std::optional<Instant> NightlyPublisher::PublishSummary(const std::string& branch, const std::string& commit,
                                                        Instant now) {
  return Send(
      repo_.facts.With([&](RepoFacts& facts) { return DraftSummary(facts.Branch(branch), commit, SecondsOf(now)); }),
      now);
}

std::optional<Instant> NightlyPublisher::PublishSilence(const std::string& branch, Instant now) {
  return Send(repo_.facts.With([&](RepoFacts& facts) { return DraftSilence(facts, branch, SecondsOf(now)); }), now);
}

}  // namespace nightjar
