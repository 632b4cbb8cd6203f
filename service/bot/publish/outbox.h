#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>

#include "bot/facts/watched_repo.h"
#include "bot/publish/refusals.h"
#include "store/lease.h"

namespace nightjar {

// A comment that should exist exactly once.
struct WantedComment {
  std::string name;  // In the store, such as "verdict:12".
  int issue = 0;
  std::string marker;  // Its first line.
  std::string body;
  std::string content_hash;           // It is edited when this differs from what was published.
  std::string announced;              // Recorded when it is created.
  std::optional<Time> written_after;  // Spares reading all of a long thread.
  bool only_edit = false;             // It corrects a comment that may exist, and is not worth a new one.
};

// In place of a post's content hash: someone asked for this comment.
inline constexpr std::string_view kRequested = "requested";

// Makes each post happen once, across crashes and lost replies, by recording what is about to be sent.
// Throws ForgeError and StoreError; every call is safe to repeat. One thread at a time.
class Outbox {
 public:
  Outbox(WatchedRepo& repo, ForgeRepo& forge, Lease& lease);

  std::optional<Post> Find(const std::string& name);
  void Save(const std::string& name, const Post& post);

  // Creates, adopts or edits the comment. Returns when to call again, if a duplicate may still turn up.
  std::optional<Instant> Publish(const WantedComment& wanted, Instant now);
  // For what can be set any number of times, such as a label: calls `set` unless `content` was the last to be set.
  void Set(const std::string& name, const std::string& content, const std::function<void()>& set, Instant now);
  // For what cannot be looked up afterwards, such as a Slack message: after an unclear outcome it is not sent again.
  void SendOnce(const std::string& name, const std::string& content, const std::function<void()>& send, Instant now);

  // Every post goes through these.
  Refusals& refusals() { return refusals_; }
  // If any post was given up, has all of them looked at again.
  void RetryGivenUp();

  // Of the rules and templates in force.
  const std::string& SettingsHash() const { return settings_hash_; }

 private:
  void CheckLease();
  Instant SureAt(const Post& post) const;
  // Adopts our oldest comment with the marker, and deletes the others. False if there is none.
  bool Adopt(const WantedComment& wanted, Post& post);
  void Create(const WantedComment& wanted, Post& post, Instant now);
  void Deliver(const WantedComment& wanted, Post& post, Instant now);
  void DeliverUnlessLocked(const WantedComment& wanted, Post& post, Instant now);

  WatchedRepo& repo_;
  ForgeRepo& forge_;
  Lease& lease_;
  const std::string settings_hash_;
  Refusals refusals_;
  std::map<std::string, Post> unsaved_;  // In a dry run, in place of the store.
};

std::string ContentHash(std::string_view content);

}  // namespace nightjar
