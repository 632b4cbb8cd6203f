#include "bot/publish/chat_commands.h"

#include <fmt/format.h>

#include "base/error.h"
#include "base/log.h"
#include "base/text.h"
#include "report/posts/replies.h"

namespace nightjar {
namespace {

// Any other is a request through the API, whose token has been checked.
bool IsFromComment(const ChatCommand& command) { return command.id > 0; }

}  // namespace

std::vector<PrNumber> ChatCommands::Run(const ChatCommand& command, Instant now) {
  Store& store = repo_.shared.store;
  const ChatLine line = ReadChatLine(command.line);
  CommandProgress progress = store.ProgressOf(repo_.id, command.id);
  if (!progress.receipt && !progress.reply) {
    progress.reply = CarryOut(command, line, SecondsOf(now));
    progress.receipt = store.ProgressOf(repo_.id, command.id).receipt;
  }
  if (IsFromComment(command)) {
    if (progress.receipt && !progress.reply) progress.reply = DescribeDone(command, line, *progress.receipt);
    if (progress.reply) {
      PostReply(command, store.SettleReply(repo_.id, command.id, *progress.reply, SecondsOf(now)), now);
    }
  }
  std::vector<PrNumber> changed;
  if (progress.receipt) {
    const ChatThread thread = ThreadOf(command);
    if (thread.assessed) changed = {*thread.pr};
    if (line.verb == ChatLine::Verb::kRecheck) changed = Recheck(thread);
  }
  store.CloseCommand(repo_.id, command.id);
  return changed;
}

ChatThread ChatCommands::ThreadOf(const ChatCommand& command) {
  return {repo_.facts.Latest(), command,
          command.on_issue ? publisher_.SubjectOfIssue(command.pr->value()) : std::nullopt};
}

bool ChatCommands::AskForge(const std::string& name, const ChatCommand& command, Time now,
                            const std::function<void()>& ask) {
  Refusals& refusals = publisher_.outbox().refusals();
  const std::string call = fmt::format("{}:{}", name, command.id);
  if (TryEach({[&] { refusals.Attempt(call, command.who, now, ask); }})) return true;
  // The command ends here, so nothing is left waiting.
  refusals.Drop(call);
  return false;
}

std::vector<PrNumber> ChatCommands::OwnPulls(const ChatCommand& command, const ChatThread& thread, Time now) {
  std::vector<PrNumber> numbers = thread.PullsWithSay();
  const auto learn_authors = [&] {
    for (const PrNumber pr : numbers) {
      if (!authors_.contains(pr)) authors_.emplace(pr, Lower(publisher_.forge().AuthorOf(pr)));
    }
  };
  if (!AskForge("author", command, now, learn_authors)) return {};
  std::erase_if(numbers, [&](PrNumber pr) { return authors_.at(pr) != Lower(command.who); });
  return numbers;
}

std::optional<Speaker> ChatCommands::Admit(const ChatCommand& command, const ChatThread& thread, Time now) {
  Speaker speaker{command.who, !IsFromComment(command),
                  [this, &command, &thread, now] { return OwnPulls(command, thread, now); }};
  const auto ask = [&] { speaker.writer = publisher_.forge().HasWriteAccess(command.who); };
  const bool known = speaker.writer || AskForge("permission", command, now, ask);
  if (speaker.writer) return speaker;
  if (repo_.shared.store.RepliesSince(repo_.id, command.who, now - kSecondsPerDay) >= kDailyRepliesToAuthor) {
    return std::nullopt;
  }
  if (!known) throw Objection(Objection::Kind::kAccessUnknown);
  if (speaker.own_pulls().empty()) return std::nullopt;
  return speaker;
}

std::optional<std::string> ChatCommands::CarryOut(const ChatCommand& command, const ChatLine& line, Time now) {
  const ChatThread thread = ThreadOf(command);
  Assessor assessor(thread.branches.front());
  const ReportContext context = repo_.ReportContextFor(assessor);
  try {
    const std::optional<Speaker> speaker = Admit(command, thread, now);
    if (!speaker) {
      Log(LogLevel::kInfo, "command ignored",
          {{"repo", repo_.config.name}, {"pr", command.pr->value()}, {"who", command.who}});
      return std::nullopt;
    }
    const bool elsewhere = command.on_issue && !thread.issue;
    if (elsewhere || (line.verb == ChatLine::Verb::kHelp && !line.undo)) {
      return RenderHelp(context.templates, speaker->writer, elsewhere);
    }
    ChatRequest request = InterpretChatLine(line, thread, *speaker, now);
    if (line.verb == ChatLine::Verb::kRun) {
      publisher_.MeasureHead(*thread.snapshot().pulls().Find(*thread.pr), command.id, request.scenarios,
                             InstantOf(now));
    }
    request.receipt.command = command.id;
    request.receipt.deed = RenderDeed(context, request.change);
    if (!repo_.shared.store.Triage(repo_.id, request.change, {command.who, request.why, now}, request.receipt)) {
      throw NotFoundError("that has just been withdrawn");
    }
    return std::nullopt;
  } catch (const InputError& error) {
    return RenderRefusal(context, error);
  }
}

std::string ChatCommands::DescribeDone(const ChatCommand& command, const ChatLine& line,
                                       const CommandReceipt& receipt) {
  using Verb = ChatLine::Verb;
  if (line.verb == Verb::kRecheck || line.verb == Verb::kRun) return receipt.deed + "\n";
  const ChatThread thread = ThreadOf(command);
  Assessor assessor(thread.branches.front());
  const bool lets_pass = line.verb == Verb::kAck || line.verb == Verb::kNoise || line.verb == Verb::kMute;
  return RenderDone(repo_.ReportContextFor(assessor), receipt,
                    FindGateEffect(thread.branches, receipt, thread.merged ? thread.pr : std::nullopt),
                    line.verb == Verb::kReopen || (line.undo && lets_pass));
}

void ChatCommands::PostReply(const ChatCommand& command, const std::string& reply, Instant now) {
  const WantedComment comment{.key = {.kind = PostKind::kReply, .serial = command.id},
                              .issue = command.pr->value(),
                              .marker = ReplyMarker(command.id),
                              .body = ReplyMarker(command.id) + "\n" + reply,
                              .content = {PostContent::State::kFixed}};
  publisher_.outbox().CarryOut({.comment = comment}, now);
}

std::vector<PrNumber> ChatCommands::Recheck(const ChatThread& thread) {
  std::vector<PrNumber> numbers;
  if (thread.pr) {
    numbers.push_back(*thread.pr);
    publisher_.RequestComment(*thread.pr);
  } else if (thread.issue) {
    publisher_.RequestIssue(*thread.issue);
  } else {
    for (const PlacedPull* pull : thread.snapshot().pulls().Merged()) numbers.push_back(pull->number);
    for (const PrNumber commented : publisher_.Commented()) publisher_.RequestComment(commented);
  }
  publisher_.RetryGivenUp();
  return numbers;
}

}  // namespace nightjar
