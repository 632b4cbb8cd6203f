#include "bot/publish/chat_commands.h"

#include <fmt/format.h>

#include "analysis/assess/triage.h"
#include "base/error.h"
#include "base/log.h"
#include "base/text.h"

namespace nightjar {
namespace {

std::vector<int> Recheck(WatchedRepo& repo, Outbox& outbox, PullPublisher& publisher, int pr, const AuditStamp& stamp) {
  std::vector<int> numbers;
  repo.facts.WithLatest([&](RepoFacts& facts) {
    if (pr != 0) return numbers.push_back(facts.VerdictOf(pr, Detail::kSummary).pull->number);
    for (const auto& entry : facts.Branch("").project->pulls().All()) numbers.push_back(entry.first);
  });
  for (const int number : numbers) publisher.Refresh(number, pr != 0);
  outbox.RetryGivenUp();
  repo.shared.store.Audit(repo.id, "recheck", pr == 0 ? "every comment" : fmt::format("PR {}", pr), stamp);
  return numbers;
}

std::vector<int> CarryOut(WatchedRepo& repo, Outbox& outbox, PullPublisher& publisher, const ChatCommand& command,
                          Time now) {
  const std::string verb = Lower(command.line.substr(0, command.line.find(' ')));
  const AuditStamp stamp{command.who, std::string(Trim(command.line.substr(verb.size()))), now};
  if (verb == "recheck") return Recheck(repo, outbox, publisher, command.pr, stamp);
  if (verb == "ack" && stamp.why.empty()) throw InputError("say why, as in `/nightjar ack the price of checksums`");
  if (verb == "ack") {
    AcknowledgePull(repo, command.pr, stamp);
  } else if (verb != "reopen") {
    throw InputError("the commands are `/nightjar ack REASON`, `/nightjar reopen` and `/nightjar recheck`");
  } else if (!repo.shared.store.Reopen(repo.id, command.pr, stamp)) {
    throw InputError("this PR has no acknowledgement to withdraw");
  }
  return {command.pr};
}

// Throws InputError if the forge will never say, so that the PR's later commands do not wait behind this one.
bool MayCommand(ForgeRepo& forge, Outbox& outbox, const ChatCommand& command, Time now) {
  bool allowed = false;
  const auto ask = [&] { allowed = forge.HasWriteAccess(command.who); };
  const std::string name = fmt::format("permission:{}", command.id);
  if (TryEach({[&] { outbox.refusals().Attempt(name, command.who, now, ask); }})) return allowed;
  // The reply ends the command, so nothing is left waiting.
  outbox.refusals().Drop(name);
  throw InputError("it may not look up who has write access here, which its operator can mend");
}

}  // namespace

void AcknowledgePull(WatchedRepo& repo, int pr, const AuditStamp& stamp) {
  const Acknowledgement made = repo.facts.WithLatest([&](RepoFacts& facts) {
    const PullVerdict result = facts.VerdictOf(pr, Detail::kSummary);
    return MakeAcknowledgement(*facts.BranchOf(pr)->project, result, stamp.who, stamp.why, stamp.at);
  });
  repo.shared.store.Acknowledge(repo.id, made);
}

std::vector<int> RunChatCommand(WatchedRepo& repo, ForgeRepo& forge, Outbox& outbox, PullPublisher& publisher,
                                const ChatCommand& command, Instant now) {
  const bool from_comment = command.id > 0;
  std::vector<int> changed;
  try {
    if (!from_comment || MayCommand(forge, outbox, command, SecondsOf(now))) {
      changed = CarryOut(repo, outbox, publisher, command, SecondsOf(now));
    } else {
      Log(LogLevel::kInfo, "command ignored", {{"repo", repo.config.name}, {"pr", command.pr}, {"who", command.who}});
    }
  } catch (const InputError& error) {
    const std::string marker = fmt::format("<!-- nightjar:reply {} -->", command.id);
    const std::string body = marker + "\n" + repo.shared.templates.Render("reply.md", View().Set("why", error.what()));
    const WantedComment reply{fmt::format("reply:{}", command.id), command.pr, marker, body, "once"};
    if (from_comment) TryEach({[&] { outbox.Publish(reply, now); }});
  }
  repo.shared.store.CloseCommand(repo.id, command.id);
  return changed;
}

}  // namespace nightjar
