#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "bot/publish/plan.h"

namespace nightjar {

// The calls that differ between a comment and an issue, for one wanted post. The Outbox treats both alike.
// Throws ForgeError.
class Channel {
 public:
  virtual ~Channel() = default;

  // For the log: "comment" or "issue".
  virtual std::string_view noun() const = 0;
  // Those that have the post's marker and our author, oldest first.
  virtual std::vector<OwnComment> ListOwn() = 0;
  virtual int64_t Create() = 0;
  // False if it is gone.
  virtual bool Edit(int64_t id) = 0;
  virtual void Discard(int64_t duplicate, int64_t original) = 0;
};

// `wanted` must outlive it.
std::unique_ptr<Channel> ChannelFor(Forge& forge, const WantedComment& wanted);
std::unique_ptr<Channel> ChannelFor(Forge& forge, const WantedIssue& wanted);

// Opens or closes the issue, unless it is that way already or is not ours to change any more.
void MoveIssueTo(Forge& forge, int number, IssueState state);

}  // namespace nightjar
