#include "bot/publish/outbox.h"

#include <fmt/format.h>

#include "base/crypto.h"
#include "base/embedded.h"
#include "base/log.h"
#include "base/metrics.h"
#include "base/text.h"
#include "bot/publish/conclusions.h"

namespace nightjar {
namespace {

// Until a write has succeeded, the forge may hold either the old content or the new. A request stays open.
void ForgetContent(Post& post) {
  if (!post.Requested()) post.content = {};
}

void PutLabel(Forge& forge, const WantedLabel& wanted) {
  try {
    forge.SetLabel(wanted.pr, wanted.label, wanted.instead_of);
  } catch (const ForgeError& error) {
    if (!error.IsPermanent() || wanted.fallback == wanted.label) throw;
    forge.SetLabel(wanted.pr, wanted.fallback, wanted.instead_of);
  }
}

}  // namespace

Outbox::Outbox(const WatchedRepo& repo, Outlets& outlets)
    : repo_(repo),
      outlets_(outlets),
      forge_(*outlets.forge),
      log_(*outlets.log),
      // A new release or address changes the text as much as new rules do.
      wording_hash_(fmt::format("{}-{}", repo.shared.templates.Hash(),
                                ContentHash(fmt::format("{} {} {} {}", Version(), kConclusionFormat,
                                                        repo.shared.config.public_url, Name(repo.config.comment_on)))
                                    .substr(0, 6))),
      // By then a poll has shown whether the whole repository is out of reach.
      refusals_(std::chrono::ceil<std::chrono::seconds>(2 * repo.shared.config.poll_interval)) {}

std::string Outbox::SettingsHash() const {
  return fmt::format("{}-{}", repo_.facts.Current()->rules().hash, wording_hash_);
}

std::optional<Instant> Outbox::CarryOut(const Plan& plan, Instant now) {
  for (const auto& [key, post] : plan.records) log_.Save(key, post);
  bool sure = true;
  const auto slack = [&] {
    if (plan.slack) {
      SendOnce(
          plan.slack->key, plan.slack->text, [&] { outlets_.slack(*plan.slack); }, now);
    }
  };
  const auto issues = [&] {
    for (const WantedIssue& wanted : plan.issues) sure = Publish(wanted, now) && sure;
  };
  const auto comments = [&] {
    if (plan.comment) sure = Publish(*plan.comment, now) && sure;
    if (plan.follow_up) sure = FollowUp(*plan.follow_up, now) && sure;
    for (const WantedComment& wanted : plan.corrections) sure = Publish(wanted, now) && sure;
  };
  const auto label = [&] {
    if (!plan.label) return;
    const WantedLabel& wanted = *plan.label;
    Set(
        {PostKind::kLabel, wanted.pr}, wanted.content, [&] { PutLabel(forge_, wanted); }, now);
  };
  const auto check = [&] {
    if (!plan.check) return;
    const WantedCheck& wanted = *plan.check;
    Set(
        wanted.key, wanted.content, [&] { forge_.PublishCheck(wanted.check); }, now);
  };
  const auto probe = [&] {
    if (plan.probe) Dispatch(*plan.probe, now);
  };
  const auto reruns = [&] {
    for (const WantedProbe& wanted : plan.reruns) Dispatch(wanted, now);
  };
  const bool all_done = TryEach({slack, issues, comments, label, check, probe, reruns});

  if (auto post = all_done && plan.evidence ? log_.Find(plan.evidence->first) : std::nullopt) {
    post->evidence_hash = plan.evidence->second;
    log_.Save(plan.evidence->first, *post);
  }
  if (sure) return plan.again;
  const Instant look_again =
      now + std::min(repo_.shared.config.poll_interval, repo_.shared.config.forge.network.timeout);
  return std::min(look_again, plan.again.value_or(look_again));
}

void Outbox::RequireLead() {
  if (!log_.StillLeads()) throw StoreError("another replica may be publishing now");
}

// A request that timed out can take effect for a while yet, so the thread is read until that is over.
Instant Outbox::SureAt(const Post& post) const {
  return InstantOf(post.posted_at.value_or(0) + 1) + 2 * repo_.shared.config.forge.network.timeout;
}

bool Outbox::Adopt(Channel& channel, const WantedComment& wanted, Post& post) {
  const std::vector<OwnComment> own = channel.ListOwn();
  if (own.empty()) return false;
  for (size_t i = 1; i < own.size(); ++i) {
    RequireLead();
    channel.Discard(own[i].id, own.front().id);
    Log(LogLevel::kWarning, "duplicate deleted", {{"repo", repo_.config.name}, {"post", Name(wanted.key)}});
  }
  if (own.front().id != post.remote_id) {
    post.content = Trim(own.front().body) == Trim(wanted.body) ? wanted.content : PostContent();
  }
  post.remote_id = own.front().id;
  return true;
}

void Outbox::Create(Channel& channel, const WantedComment& wanted, Post& post, Instant now) {
  // An earlier request that had no clear outcome may yet take effect, whatever this one does.
  const bool earlier_unsure = post.unsure;
  post = {.content = post.content,
          .settings_hash = SettingsHash(),
          .announced = wanted.verdict,
          .unsure = true,
          .posted_at = SecondsOf(now),
          .evidence_hash = post.evidence_hash};
  ForgetContent(post);
  log_.Save(wanted.key, post);
  RequireLead();
  try {
    post.remote_id = channel.Create();
  } catch (const ForgeError& error) {
    post.unsure = earlier_unsure || error.kind == ForgeError::Kind::kUnsure;
    log_.Save(wanted.key, post);
    throw;
  }
  post.content = wanted.content;
  post.unsure = earlier_unsure;
  Log(LogLevel::kInfo, fmt::format("{} created", channel.noun()),
      {{"repo", repo_.config.name},
       {"post", Name(wanted.key)},
       {"verdict", std::string(wanted.verdict ? Name(*wanted.verdict) : "")}});
}

void Outbox::Deliver(Channel& channel, const WantedComment& wanted, Post& post, Instant now) {
  // The second round is for a post that someone has deleted.
  for (int round = 0; round < 2; ++round) {
    if (!post.remote_id && !Adopt(channel, wanted, post)) {
      if (!wanted.only_edit) return Create(channel, wanted, post, now);
      post.unsure = post.unsure && now < SureAt(post);
      return ForgetContent(post);
    }
    if (!post.announced) post.announced = wanted.verdict;
    if (post.content == wanted.content) return;
    ForgetContent(post);
    log_.Save(wanted.key, post);
    RequireLead();
    if (channel.Edit(*post.remote_id)) {
      post.content = wanted.content;
      post.posted_at = SecondsOf(now);
      return Log(LogLevel::kInfo, fmt::format("{} edited", channel.noun()),
                 {{"repo", repo_.config.name}, {"post", Name(wanted.key)}});
    }
    post.remote_id.reset();
  }
  throw ForgeError(ForgeError::Kind::kRefused,
                   fmt::format("the forge lists our {} but will not edit it", channel.noun()), {}, 404);
}

void Outbox::DeliverUnlessLocked(Channel& channel, const WantedComment& wanted, Post& post, Instant now) {
  try {
    if (post.unsure && post.remote_id) {
      Adopt(channel, wanted, post);
      post.unsure = now < SureAt(post);
    }
    Deliver(channel, wanted, post, now);
  } catch (const ForgeError& error) {
    if (error.kind != ForgeError::Kind::kLocked) throw;
    // Noted as done, so that only other content brings another try.
    Log(LogLevel::kWarning, "thread locked", {{"repo", repo_.config.name}, {"post", Name(wanted.key)}});
    post.content = wanted.content;
    post.unsure = false;
  }
}

bool Outbox::Publish(Channel& channel, const WantedComment& wanted, Instant now) {
  Post post = log_.Find(wanted.key).value_or(Post());
  if (!post.Shows(wanted.content)) {
    refusals_.Attempt(Name(wanted.key), wanted.content.fingerprint, SecondsOf(now),
                      [&] { DeliverUnlessLocked(channel, wanted, post, now); });
    post.settings_hash = SettingsHash();
    if (wanted.news_since) ProcessMetrics().CountComment(SecondsOf(now) - *wanted.news_since);
  } else if (post.announced <= wanted.verdict) {
    return true;
  }
  // Once bad news has been taken back, the next is news again.
  post.announced = std::min(post.announced, wanted.verdict);
  log_.Save(wanted.key, post);
  return !post.unsure;
}

bool Outbox::Publish(const WantedComment& wanted, Instant now) {
  return Publish(*ChannelFor(forge_, wanted), wanted, now);
}

bool Outbox::Publish(const WantedIssue& wanted, Instant now) {
  const bool sure = Publish(*ChannelFor(forge_, wanted), wanted.text, now);
  const std::optional<int64_t> number = log_.Find(wanted.text.key).value_or(Post()).remote_id;
  if (!number) return sure;
  // The forge is looked at only when the service has changed its mind, so a person who closes or reopens it prevails.
  const PostKey key{.kind = PostKind::kIssueState, .serial = *number};
  const PostContent open = ContentOf("open");
  const PostContent state = wanted.state == IssueState::kOpen ? open : ContentOf("closed");
  if (!log_.Find(key).value_or(Post{.content = open}).Shows(state)) {
    Set(
        key, state, [&] { MoveIssueTo(forge_, static_cast<int>(*number), wanted.state); }, now);
  }
  return sure;
}

bool Outbox::FollowUp(const WantedComment& wanted, Instant now) {
  const PostKey first_key{PostKind::kVerdict, wanted.key.pr};
  Post first = log_.Find(first_key).value_or(Post());
  // A comment that had to be created anew has notified everyone itself.
  if (!NeedsAlert(first.announced, *wanted.verdict) && !log_.Find(wanted.key).value_or(Post()).unsure) return true;
  const bool sure = Publish(wanted, now);
  first.announced = wanted.verdict;
  log_.Save(first_key, first);
  return sure;
}

void Outbox::Set(const PostKey& key, const PostContent& content, const std::function<void()>& set, Instant now) {
  // Until it has succeeded, the forge may hold either the old content or the new.
  log_.Save(key, {.settings_hash = SettingsHash()});
  RequireLead();
  refusals_.Attempt(Name(key), content.fingerprint, SecondsOf(now), set);
  log_.Save(key, {.content = content, .settings_hash = SettingsHash(), .posted_at = SecondsOf(now)});
}

void Outbox::Dispatch(const WantedProbe& wanted, Instant now) {
  SendOnce(
      wanted.key, wanted.inputs.at("scenarios"),
      [&] { forge_.DispatchWorkflow(wanted.workflow, wanted.ref, wanted.inputs); }, now);
}

void Outbox::SendOnce(const PostKey& key, const std::string& text, const std::function<void()>& send, Instant now) {
  RequireLead();
  log_.Save(key, {.content = ContentOf(text), .posted_at = SecondsOf(now)});
  try {
    refusals_.Attempt(Name(key), ContentHash(text), SecondsOf(now), send);
    Log(LogLevel::kInfo, "sent", {{"repo", repo_.config.name}, {"post", Name(key)}});
  } catch (const ForgeError& error) {
    if (error.kind != ForgeError::Kind::kUnsure) {
      log_.Save(key, {});
      throw;
    }
    Log(LogLevel::kError, "perhaps not sent",
        {{"repo", repo_.config.name}, {"post", Name(key)}, {"error", error.what()}});
  }
}

}  // namespace nightjar
