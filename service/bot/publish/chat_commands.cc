#include "bot/publish/chat_commands.h"

#include <fmt/format.h>

#include "analysis/assess/acknowledgements.h"
#include "analysis/assess/triage.h"
#include "base/error.h"
#include "base/log.h"
#include "base/text.h"
#include "report/posts/pull_posts.h"

namespace nightjar {
namespace {

// With no `pr`, every comment that there is.
std::vector<PrNumber> Recheck(WatchedRepo& repo, Publisher& publisher, std::optional<PrNumber> pr,
                              const AuditStamp& stamp) {
  const auto facts = repo.facts.Latest();
  std::vector<PrNumber> numbers;
  if (pr) {
    facts->BranchOf(*pr);
    numbers.push_back(*pr);
    publisher.RequestComment(*pr);
  } else {
    for (const PlacedPull* pull : facts->Branch("").snapshot->pulls().Merged()) numbers.push_back(pull->number);
    for (const PrNumber commented : publisher.Commented()) publisher.RequestComment(commented);
  }
  publisher.RetryGivenUp();
  repo.shared.store.Audit(repo.id, "recheck", pr ? fmt::format("PR {}", *pr) : "every comment", stamp);
  return numbers;
}

std::vector<PrNumber> CarryOut(WatchedRepo& repo, Publisher& publisher, const ChatCommand& command, Time now) {
  const std::string verb = Lower(command.line.substr(0, command.line.find(' ')));
  const AuditStamp stamp{command.who, std::string(Trim(command.line.substr(verb.size()))), now};
  if (verb == "recheck") return Recheck(repo, publisher, command.pr, stamp);
  if (verb == "ack" && stamp.why.empty()) throw InputError("say why, as in `/nightjar ack the price of checksums`");
  if (verb == "ack") {
    AcknowledgePull(repo, command.pr.value(), stamp);
  } else if (verb != "reopen") {
    throw InputError("the commands are `/nightjar ack REASON`, `/nightjar reopen` and `/nightjar recheck`");
  } else if (!repo.shared.store.Reopen(repo.id, command.pr.value(), stamp)) {
    throw InputError("this PR has no acknowledgement to withdraw");
  }
  return {command.pr.value()};
}

// Throws InputError if the forge will never say, so that the PR's later commands do not wait behind this one.
bool MayCommand(Forge& forge, Outbox& outbox, const ChatCommand& command, Time now) {
  bool allowed = false;
  const auto ask = [&] { allowed = forge.HasWriteAccess(command.who); };
  const std::string name = fmt::format("permission:{}", command.id);
  if (TryEach({[&] { outbox.refusals().Attempt(name, command.who, now, ask); }})) return allowed;
  // The reply ends the command, so nothing is left waiting.
  outbox.refusals().Drop(name);
  throw InputError("it may not look up who has write access here, which its operator can mend");
}

void Reply(const WatchedRepo& repo, Publisher& publisher, const ChatCommand& command, const std::string& why,
           Instant now) {
  const WantedComment reply{.key = {.kind = PostKind::kReply, .serial = command.id},
                            .issue = command.pr->value(),
                            .marker = ReplyMarker(command.id),
                            .body = RenderReply(repo.shared.templates, command.id, why),
                            .content = {PostContent::State::kFixed}};
  publisher.outbox().CarryOut({.comment = reply}, now);
}

}  // namespace

void AcknowledgePull(WatchedRepo& repo, PrNumber pr, const AuditStamp& stamp) {
  Assessor assessor(repo.facts.Latest()->BranchOf(pr));
  const Assessment assessment = assessor.Assess(pr, Detail::kSummary);
  repo.shared.store.Acknowledge(repo.id,
                                MakeAcknowledgement(assessor.snapshot(), assessment, stamp.who, stamp.why, stamp.at));
}

std::vector<PrNumber> RunChatCommand(WatchedRepo& repo, Publisher& publisher, const ChatCommand& command, Instant now) {
  const bool from_comment = command.id > 0;
  std::vector<PrNumber> changed;
  try {
    if (!from_comment || MayCommand(publisher.forge(), publisher.outbox(), command, SecondsOf(now))) {
      changed = CarryOut(repo, publisher, command, SecondsOf(now));
    } else {
      Log(LogLevel::kInfo, "command ignored",
          {{"repo", repo.config.name}, {"pr", command.pr->value()}, {"who", command.who}});
    }
  } catch (const InputError& error) {
    if (from_comment) Reply(repo, publisher, command, error.what(), now);
  }
  repo.shared.store.CloseCommand(repo.id, command.id);
  return changed;
}

}  // namespace nightjar
