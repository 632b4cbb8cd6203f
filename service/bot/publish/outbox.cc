#include "bot/publish/outbox.h"

#include <fmt/format.h>

#include "base/crypto.h"
#include "base/embedded.h"
#include "base/log.h"
#include "base/text.h"

namespace nightjar {
namespace {

// Until a write has succeeded, the forge may hold either the old content or the new. A request stays open.
void ForgetContent(Post& post) {
  if (post.content_hash != kRequested) post.content_hash.clear();
}

}  // namespace

std::string ContentHash(std::string_view content) { return Sha256(Trim(content)).substr(0, 24); }

Outbox::Outbox(WatchedRepo& repo, ForgeRepo& forge, Lease& lease)
    : repo_(repo),
      forge_(forge),
      lease_(lease),
      // A new release or address changes the text as much as new rules do.
      settings_hash_(fmt::format(
          "{}-{}-{}", repo.config.rules.hash, repo.shared.templates.Hash(),
          ContentHash(fmt::format("{} {} {}", Version(), repo.shared.config.public_url, Name(repo.config.comment_on)))
              .substr(0, 6))),
      // By then a poll has shown whether the whole repository is out of reach.
      refusals_(std::chrono::ceil<std::chrono::seconds>(2 * repo.shared.config.poll_interval)) {}

std::optional<Post> Outbox::Find(const std::string& name) {
  const auto found = unsaved_.find(name);
  return found != unsaved_.end() ? found->second : repo_.shared.store.FindPost(repo_.id, name);
}

void Outbox::Save(const std::string& name, const Post& post) {
  if (repo_.shared.dry_run) {
    unsaved_[name] = post;
  } else {
    repo_.shared.store.SavePost(repo_.id, name, post);
  }
}

void Outbox::RetryGivenUp() {
  if (refusals_.Forget()) repo_.facts.With([](RepoFacts& facts) { facts.MarkAllChanged(); });
}

void Outbox::CheckLease() {
  if (!lease_.Held()) throw StoreError("another replica may be publishing now");
}

// A request that timed out can take effect for a while yet, so the thread is read until that is over.
Instant Outbox::SureAt(const Post& post) const {
  return InstantOf(post.posted_at + 1) + 2 * repo_.shared.config.forge.network.timeout;
}

bool Outbox::Adopt(const WantedComment& wanted, Post& post) {
  const std::vector<OwnComment> own = forge_.OwnComments(wanted.issue, wanted.marker, wanted.written_after);
  if (own.empty()) return false;
  for (size_t i = 1; i < own.size(); ++i) {
    CheckLease();
    forge_.DeleteComment(own[i].id);
    Log(LogLevel::kWarning, "duplicate deleted", {{"repo", repo_.config.name}, {"post", wanted.name}});
  }
  if (own.front().id != post.remote_id) {
    post.content_hash = Trim(own.front().body) == Trim(wanted.body) ? wanted.content_hash : "";
  }
  post.remote_id = own.front().id;
  return true;
}

void Outbox::Create(const WantedComment& wanted, Post& post, Instant now) {
  // An earlier request that had no clear outcome may yet take effect, whatever this one does.
  const bool earlier_unsure = post.unsure;
  post = {0, post.content_hash, settings_hash_, wanted.announced, true, SecondsOf(now)};
  ForgetContent(post);
  Save(wanted.name, post);
  CheckLease();
  try {
    post.remote_id = forge_.CreateComment(wanted.issue, wanted.body);
  } catch (const ForgeError& error) {
    post.unsure = earlier_unsure || error.kind == ForgeError::Kind::kUnsure;
    Save(wanted.name, post);
    throw;
  }
  post.content_hash = wanted.content_hash;
  post.unsure = earlier_unsure;
  Log(LogLevel::kInfo, "comment created",
      {{"repo", repo_.config.name}, {"post", wanted.name}, {"verdict", wanted.announced}});
}

void Outbox::Deliver(const WantedComment& wanted, Post& post, Instant now) {
  // The second round is for a comment that someone has deleted.
  for (int round = 0; round < 2; ++round) {
    if (post.remote_id == 0 && !Adopt(wanted, post)) {
      if (!wanted.only_edit) return Create(wanted, post, now);
      post.unsure = post.unsure && now < SureAt(post);
      return ForgetContent(post);
    }
    if (post.announced.empty()) post.announced = wanted.announced;
    if (post.content_hash == wanted.content_hash) return;
    ForgetContent(post);
    Save(wanted.name, post);
    CheckLease();
    if (IgnoringNotFound([&] { forge_.EditComment(post.remote_id, wanted.body); })) {
      post.content_hash = wanted.content_hash;
      post.posted_at = SecondsOf(now);
      return Log(LogLevel::kInfo, "comment edited", {{"repo", repo_.config.name}, {"post", wanted.name}});
    }
    post.remote_id = 0;
  }
  throw ForgeError(ForgeError::Kind::kRefused, "the forge lists our comment but will not edit it", {}, 404);
}

void Outbox::DeliverUnlessLocked(const WantedComment& wanted, Post& post, Instant now) {
  try {
    if (post.unsure && post.remote_id != 0) {
      Adopt(wanted, post);
      post.unsure = now < SureAt(post);
    }
    Deliver(wanted, post, now);
  } catch (const ForgeError& error) {
    if (error.kind != ForgeError::Kind::kLocked) throw;
    // Noted as done, so that only other content brings another try.
    Log(LogLevel::kWarning, "thread locked", {{"repo", repo_.config.name}, {"post", wanted.name}});
    post.content_hash = wanted.content_hash;
    post.unsure = false;
  }
}

std::optional<Instant> Outbox::Publish(const WantedComment& wanted, Instant now) {
  Post post = Find(wanted.name).value_or(Post());
  if (repo_.shared.dry_run) {
    if (post.content_hash != wanted.content_hash) {
      repo_.shared.dry_run(fmt::format("{} {}#{}", post.remote_id == 0 ? "comment on" : "edit the comment on",
                                       forge_.name(), wanted.issue),
                           wanted.body);
    }
    Save(wanted.name,
         {1, wanted.content_hash, settings_hash_, post.announced.empty() ? wanted.announced : post.announced});
    return std::nullopt;
  }
  if (post.content_hash == wanted.content_hash && !post.unsure) return std::nullopt;
  refusals_.Attempt(wanted.name, wanted.content_hash, SecondsOf(now), [&] { DeliverUnlessLocked(wanted, post, now); });
  post.settings_hash = settings_hash_;
  Save(wanted.name, post);
  if (!post.unsure) return std::nullopt;
  return now + std::min(repo_.shared.config.poll_interval, repo_.shared.config.forge.network.timeout);
}

void Outbox::Set(const std::string& name, const std::string& content, const std::function<void()>& set, Instant now) {
  const std::string hash = ContentHash(content);
  if (const auto post = Find(name); post && post->content_hash == hash) return;
  if (repo_.shared.dry_run) {
    repo_.shared.dry_run(fmt::format("set {} in {}", name, forge_.name()), content);
  } else {
    // Until it has succeeded, the forge may hold either the old content or the new.
    Save(name, {.settings_hash = settings_hash_});
    CheckLease();
    refusals_.Attempt(name, hash, SecondsOf(now), set);
  }
  Save(name, {.content_hash = hash, .settings_hash = settings_hash_, .posted_at = SecondsOf(now)});
}

void Outbox::SendOnce(const std::string& name, const std::string& content, const std::function<void()>& send,
                      Instant now) {
  if (const auto post = Find(name); post && post->posted_at != 0) return;
  if (!repo_.shared.dry_run) CheckLease();
  Save(name, {.content_hash = ContentHash(content), .posted_at = SecondsOf(now)});
  if (repo_.shared.dry_run) return repo_.shared.dry_run(fmt::format("send {} for {}", name, forge_.name()), content);
  try {
    refusals_.Attempt(name, ContentHash(content), SecondsOf(now), send);
    Log(LogLevel::kInfo, "sent", {{"repo", repo_.config.name}, {"post", name}});
  } catch (const ForgeError& error) {
    if (error.kind != ForgeError::Kind::kUnsure) {
      Save(name, {});
      throw;
    }
    Log(LogLevel::kError, "perhaps not sent", {{"repo", repo_.config.name}, {"post", name}, {"error", error.what()}});
  }
}

}  // namespace nightjar
