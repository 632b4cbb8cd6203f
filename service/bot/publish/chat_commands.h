#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "bot/publish/chat_triage.h"
#include "bot/publish/publisher.h"

namespace nightjar {

// Carries out people's commands, and answers them. A command takes four steps: its change is stored with a receipt, its
// reply is stored, the reply is posted, and the command is closed. A retry goes on from the last that was taken, so
// nothing is done twice or said in other words. One thread at a time.
class ChatCommands {
 public:
  // Someone without write access gets so many replies a day. Their further commands are ignored.
  static constexpr int kDailyRepliesToAuthor = 10;

  ChatCommands(WatchedRepo& repo, Publisher& publisher) : repo_(repo), publisher_(publisher) {}

  // Returns the PRs to publish again. Throws ForgeError and StoreError, and is then safe to repeat.
  std::vector<PrNumber> Run(const ChatCommand& command, Instant now);

 private:
  // On the latest facts.
  ChatThread ThreadOf(const ChatCommand& command);

  // False if the forge will never answer, so that the thread's later commands need not wait behind this one.
  bool AskForge(const std::string& name, const ChatCommand& command, Time now, const std::function<void()>& ask);
  std::vector<PrNumber> OwnPulls(const ChatCommand& command, const ChatThread& thread, Time now);
  // Empty for someone who gets no answer. Throws Objection.
  std::optional<Speaker> Admit(const ChatCommand& command, const ChatThread& thread, Time now);

  // Returns the reply of a command that changes nothing, if it gets one.
  std::optional<std::string> CarryOut(const ChatCommand& command, const ChatLine& line, Time now);
  std::string DescribeDone(const ChatCommand& command, const ChatLine& line, const CommandReceipt& receipt);
  void PostReply(const ChatCommand& command, const std::string& reply, Instant now);
  std::vector<PrNumber> Recheck(const ChatThread& thread);

  WatchedRepo& repo_;
  Publisher& publisher_;
  // In lower case. Kept, so that strangers' comments on an issue with many suspects cannot use up the forge's quota.
  std::map<PrNumber, std::string> authors_;
};

}  // namespace nightjar
