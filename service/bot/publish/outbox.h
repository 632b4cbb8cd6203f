#pragma once

#include <functional>
#include <optional>
#include <string>

#include "bot/publish/channels.h"
#include "bot/publish/outlets.h"
#include "bot/publish/refusals.h"

namespace nightjar {

// Carries plans out, and makes each post happen once across crashes and lost replies. docs/development.md draws the
// states of a post. Throws ForgeError and StoreError; every call is safe to repeat. One thread at a time.
class Outbox {
 public:
  Outbox(const WatchedRepo& repo, Outlets& outlets);

  // Tries every part of the plan, even if one fails. Returns when to plan again, if there is something to wait for.
  std::optional<Instant> CarryOut(const Plan& plan, Instant now);

  // Every call that writes goes through these.
  Refusals& refusals() { return refusals_; }

  // Of the rules and templates in force. The rules change only on this thread, and never while a plan is carried out.
  std::string SettingsHash() const;

 private:
  // Creates, adopts or edits the comment or issue. False if a duplicate may still turn up.
  bool Publish(Channel& channel, const WantedComment& wanted, Instant now);
  bool Publish(const WantedComment& wanted, Instant now);
  bool Publish(const WantedIssue& wanted, Instant now);
  bool FollowUp(const WantedComment& wanted, Instant now);
  // For what can be set any number of times, such as a label.
  void Set(const PostKey& key, const PostContent& content, const std::function<void()>& set, Instant now);
  // For what cannot be looked up afterwards, such as a Slack message: after an unclear outcome it is not sent again.
  void SendOnce(const PostKey& key, const std::string& text, const std::function<void()>& send, Instant now);
  void Dispatch(const WantedProbe& wanted, Instant now);

  void RequireLead();
  Instant SureAt(const Post& post) const;
  // Adopts our oldest post with the marker, and discards the others. False if there is none.
  bool Adopt(Channel& channel, const WantedComment& wanted, Post& post);
  void Create(Channel& channel, const WantedComment& wanted, Post& post, Instant now);
  void Deliver(Channel& channel, const WantedComment& wanted, Post& post, Instant now);
  void DeliverUnlessLocked(Channel& channel, const WantedComment& wanted, Post& post, Instant now);

  const WatchedRepo& repo_;
  Outlets& outlets_;
  Forge& forge_;
  PostLog& log_;
  const std::string wording_hash_;
  Refusals refusals_;
};

}  // namespace nightjar
