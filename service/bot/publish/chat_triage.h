#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "analysis/review/decisions.h"
#include "bot/facts/repo_snapshot.h"
#include "bot/publish/chat_line.h"
#include "bot/publish/publisher.h"

// What a chat command asks for, given where it was said and by whom. Nothing here stores or posts.
namespace nightjar {

// The PR or the issue that a command is on, at one moment.
struct ChatThread {
  ChatThread(std::shared_ptr<const RepoSnapshot> of_facts, const ChatCommand& command,
             std::optional<IssueSubject> of_issue);

  const Snapshot& snapshot() const { return *branches.front().snapshot; }
  // The PRs whose authors have a say here.
  std::vector<PrNumber> PullsWithSay() const;

  std::shared_ptr<const RepoSnapshot> facts;
  std::optional<PrNumber> pr;  // On a PR, merged or not.
  bool assessed = false;       // That PR has a verdict.
  bool merged = false;
  std::optional<IssueSubject> issue;                           // On one of the service's issues.
  std::vector<BranchView> branches;                            // Its own comes first.
  std::vector<std::shared_ptr<const Regression>> regressions;  // They are of that branch, and the leading one is first.
};

struct Speaker {
  std::string login;
  bool writer = false;
  // Those of PullsWithSay that they opened. It may ask the forge.
  std::function<std::vector<PrNumber>()> own_pulls;
};

struct ChatRequest {
  TriageChange change;
  std::string why;
  CommandReceipt receipt;              // So far without its command and its deed.
  std::vector<std::string> scenarios;  // For "run". Empty for the whole suite.
};

// For any line but "help". Throws InputError, which is most often an Objection.
ChatRequest InterpretChatLine(const ChatLine& line, const ChatThread& thread, const Speaker& speaker, Time now);

}  // namespace nightjar
