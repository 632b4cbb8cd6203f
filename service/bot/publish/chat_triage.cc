#include "bot/publish/chat_triage.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "analysis/assess/acknowledgements.h"
#include "analysis/review/series_patterns.h"
#include "base/text.h"
#include "report/posts/replies.h"

namespace nightjar {
namespace {

// One command being worked out. `why_` starts as all that follows the verb, and loses each argument that is read.
class Interpreter {
 public:
  Interpreter(const ChatLine& line, const ChatThread& thread, const Speaker& speaker, Time now)
      : line_(line), thread_(thread), speaker_(speaker), now_(now), why_(line.rest) {}

  ChatRequest Run() {
    TriageChange change = Change();
    const bool decides = change.acknowledged || !change.decided.empty();
    if (decides && why_.empty()) Object(Why::kNoReason);
    return {std::move(change), why_, receipt_, scenarios_};
  }

 private:
  using Verb = ChatLine::Verb;
  using Kind = TriageDecision::Kind;
  using Why = Objection::Kind;

  [[noreturn]] void Object(Why why, std::optional<PrNumber> pr = std::nullopt) const {
    throw Objection(why, line_.Command(), pr);
  }

  TriageChange Change() {
    if (line_.undo && line_.verb < Verb::kAck) Object(Why::kNothingToUndo);
    if (line_.verb == Verb::kUnknown) Object(Why::kUnknownCommand);
    if (!speaker_.writer && line_.verb != Verb::kNotMine) Object(Why::kWritersOnly);
    if (line_.verb == Verb::kMute) return OnSeries(Kind::kMute);
    if (line_.verb == Verb::kRetire) return OnSeries(Kind::kRetire);
    if (line_.verb == Verb::kRun) return RunHead();
    if (thread_.pr) thread_.facts->BranchOf(*thread_.pr);
    if (line_.verb == Verb::kRecheck) return Recheck();

    if (thread_.issue && thread_.issue->failure) Object(Why::kCounterFailed);
    if (thread_.issue && thread_.regressions.empty()) Object(Why::kRegressionGone);
    ReportOnThread();
    if (line_.verb == Verb::kNotMine) return NotMine();
    if (line_.verb == Verb::kBlame) return line_.undo ? UndoBlame() : Blame();
    if (line_.verb == Verb::kNoise) return Noise();
    return line_.undo || line_.verb == Verb::kReopen ? UndoAck() : Ack();
  }

  // One that has recovered is worth a word only if there is no other.
  void ReportOnThread() {
    for (const auto& regression : thread_.regressions) {
      if (regression->state != TriageState::kRecovered) receipt_.regressions.push_back(regression->id);
    }
    if (receipt_.regressions.empty() && !thread_.regressions.empty()) {
      receipt_.regressions = {thread_.regressions.front()->id};
    }
  }

  Assessment AssessHere(PrNumber pr) const { return Assessor(thread_.branches.front()).Assess(pr, Detail::kSummary); }

  // Null if the thread has none in that state.
  std::shared_ptr<const Regression> FirstIn(TriageState state) const {
    const auto found = std::ranges::find(thread_.regressions, state, &Regression::state);
    return found == thread_.regressions.end() ? nullptr : *found;
  }

  std::vector<PrNumber> PullsOfRegressions() const {
    std::vector<PrNumber> numbers;
    for (const auto& regression : thread_.regressions) {
      std::ranges::copy(PullsAround(*regression), std::back_inserter(numbers));
    }
    std::ranges::sort(numbers);
    numbers.erase(std::unique(numbers.begin(), numbers.end()), numbers.end());
    return numbers;
  }

  // A mistyped number must not clear or blame a PR of some other regression.
  void RequireInWindow(PrNumber pr) const {
    if (pr == thread_.pr) return;
    if (thread_.regressions.empty()) Object(Why::kNoRegression);
    if (std::ranges::count(PullsOfRegressions(), pr) == 0) Object(Why::kPullElsewhere, pr);
  }

  TriageChange Recheck() const {
    if (thread_.issue) {
      return {"recheck", fmt::format("{} {}", thread_.issue->failure ? "failure" : "regression", thread_.issue->id)};
    }
    return {"recheck", thread_.pr ? fmt::format("PR {}", *thread_.pr) : "every comment"};
  }

  TriageChange RunHead() {
    if (!thread_.assessed || thread_.merged) Object(Why::kNotOpen);
    const Catalog& catalog = thread_.snapshot().catalog();
    std::set<std::string> names;
    for (std::string rest = why_; !rest.empty();) {
      const std::string pattern = TakeSeries(rest, catalog, [](std::string_view) { return false; });
      for (const SeriesId id : RequireSeries(catalog, pattern)) names.insert(catalog[id].scenario);
    }
    scenarios_.assign(names.begin(), names.end());
    const std::string& head = thread_.snapshot().pulls().Find(*thread_.pr)->head_commit;
    return {"run", fmt::format("PR {} at {}", *thread_.pr, ShortCommit(head))};
  }

  TriageChange Ack() const {
    if (why_.empty()) Object(Why::kNoReason);
    if (DisownsRegression(why_)) Object(Why::kAckDisowns);
    if (thread_.pr) {
      return Acknowledging(
          MakeAcknowledgement(thread_.snapshot(), AssessHere(*thread_.pr), speaker_.login, why_, now_));
    }
    return Deciding({DecideOnRegression({thread_.branches.front(), thread_.regressions.front()}, Kind::kAcknowledge)});
  }

  TriageChange UndoAck() const {
    if (!thread_.pr) return UndoOnRegression(thread_.branches, thread_.regressions.front()->id, Kind::kAcknowledge);
    if (thread_.snapshot().FindAcknowledgement(*thread_.pr) != nullptr) return Reopening(*thread_.pr);
    const auto acknowledged = FirstIn(TriageState::kAcknowledged);
    if (acknowledged == nullptr || line_.verb == Verb::kReopen) Object(Why::kNoAcknowledgement);
    return UndoOnRegression(thread_.branches, acknowledged->id, Kind::kAcknowledge);
  }

  // A PR may be in several regressions. An id picks one; else it is the only one that the command can change.
  std::shared_ptr<const Regression> TakeRegression(TriageState wanted) {
    std::string rest = why_;
    const auto named = std::ranges::find(thread_.regressions, TakeWord(rest), &Regression::id);
    if (named == thread_.regressions.end()) {
      std::vector<std::string> ids;
      for (const auto& regression : thread_.regressions) {
        if (regression->state == wanted) ids.push_back(regression->id);
      }
      if (ids.size() > 1) throw Objection(Why::kSeveralRegressions, line_.Command(), std::nullopt, std::move(ids));
      return FirstIn(wanted);
    }
    why_ = std::move(rest);
    return *named;
  }

  TriageChange Noise() {
    if (thread_.regressions.empty()) {
      Object(AssessHere(*thread_.pr).verdict == Verdict::kFailure ? Why::kCounterFailed : Why::kNoRegression);
    }
    auto regression = TakeRegression(line_.undo ? TriageState::kDismissed : TriageState::kOpen);
    if (regression == nullptr) regression = thread_.regressions.front();
    if (!line_.undo && DisownsRegression(why_)) Object(Why::kAckDisowns);
    receipt_.regressions = {regression->id};
    if (line_.undo) return UndoOnRegression(thread_.branches, regression->id, Kind::kDismiss);
    return Deciding({DecideOnRegression({thread_.branches.front(), regression}, Kind::kDismiss)});
  }

  // On a PR it is that one, and a number is part of the reason, as in "not-mine #7 changed the codec".
  std::vector<PrNumber> TakeDisownedPulls() {
    if (thread_.pr) {
      if (std::string rest = why_; TakePull(rest, true) == thread_.pr) why_ = std::move(rest);
      return {*thread_.pr};
    }
    if (const auto named = TakePull(why_, true)) {
      if (!speaker_.writer && std::ranges::count(speaker_.own_pulls(), *named) == 0) Object(Why::kWritersOnly);
      RequireInWindow(*named);
      return {*named};
    }
    const std::vector<PrNumber> own = speaker_.own_pulls();
    if (own.empty()) Object(Why::kNoOwnPull);
    const std::vector<PrNumber>& suspects = thread_.regressions.front()->suspects;
    std::vector<PrNumber> changed = own;
    std::erase_if(changed, [&](PrNumber pr) { return (std::ranges::count(suspects, pr) > 0) == line_.undo; });
    return changed.empty() ? own : changed;
  }

  // An author's word never outweighs that of someone with write access.
  void RequireAuthorsSay(PrNumber pr) const {
    const TriageDecision* said = FindDecisionOn(thread_.snapshot(), Kind::kNotMine, pr);
    const TriageDecision* blame = FindDecisionOn(thread_.snapshot(), Kind::kBlame, pr);
    const auto suspects_it = [&](const auto& regression) { return regression->Suspects(pr); };
    if (line_.undo) {
      if (said != nullptr && Lower(said->who) != Lower(speaker_.login)) Object(Why::kOthersWord, pr);
    } else if (blame != nullptr && (said == nullptr || said->order < blame->order)) {
      Object(Why::kBlamed, pr);
    } else if (said != nullptr && std::ranges::none_of(thread_.regressions, suspects_it)) {
      Object(Why::kSaidAlready, pr);
    }
  }

  // What is said on an issue is about that regression alone.
  TriageDecision DecideHere(PrNumber pr, Kind kind) const {
    TriageDecision decision = DecideOnPull(AssessHere(pr), kind);
    if (!thread_.issue) return decision;
    return LimitedTo(thread_.snapshot(), *thread_.regressions.front(), std::move(decision));
  }

  TriageChange NotMine() {
    std::vector<TriageDecision> decisions;
    for (const PrNumber pr : TakeDisownedPulls()) {
      if (!speaker_.writer) RequireAuthorsSay(pr);
      decisions.push_back(line_.undo ? UndoOnPull(thread_.snapshot(), pr, Kind::kNotMine).withdrawn.front()
                                     : DecideHere(pr, Kind::kNotMine));
    }
    return line_.undo ? Withdrawing(std::move(decisions)) : Deciding(std::move(decisions));
  }

  TriageChange Blame() {
    const auto pr = TakePull(why_, false);
    if (!pr) Object(Why::kNoPull);
    RequireInWindow(*pr);
    return Deciding({DecideHere(*pr, Kind::kBlame)});
  }

  TriageChange UndoBlame() {
    if (const auto pr = TakePull(why_, false)) return UndoOnPull(thread_.snapshot(), *pr, Kind::kBlame);
    std::vector<PrNumber> blamed = PullsOfRegressions();
    std::erase_if(blamed, [&](PrNumber pr) { return FindDecisionOn(thread_.snapshot(), Kind::kBlame, pr) == nullptr; });
    if (blamed.size() != 1) Object(Why::kNoPull);
    return UndoOnPull(thread_.snapshot(), blamed.front(), Kind::kBlame);
  }

  TriageChange OnSeries(Kind kind) {
    const Snapshot& snapshot = thread_.snapshot();
    const auto decided = [&](std::string_view pattern) { return FindDecisionOn(snapshot, kind, pattern) != nullptr; };
    const std::string pattern = TakeSeries(why_, snapshot.catalog(), decided);
    if (pattern.empty()) Object(Why::kNoSeries);
    receipt_.series = pattern;
    if (line_.undo) return UndoOnSeries(snapshot, pattern, kind);
    if (kind == Kind::kRetire) return Deciding({RetireSeries(snapshot.catalog(), pattern)});
    // Afterwards these may be gone, and could not be counted.
    for (const LocatedRegression& open :
         OpenRegressionsOf(thread_.branches, RequireSeries(snapshot.catalog(), pattern))) {
      receipt_.regressions.push_back(open.regression->id);
    }
    return Deciding({MuteSeries(thread_.branches, pattern, TakeUntil(why_), now_)});
  }

  const ChatLine& line_;
  const ChatThread& thread_;
  const Speaker& speaker_;
  const Time now_;
  std::string why_;
  CommandReceipt receipt_;
  std::vector<std::string> scenarios_;
};

}  // namespace

ChatThread::ChatThread(std::shared_ptr<const RepoSnapshot> of_facts, const ChatCommand& command,
                       std::optional<IssueSubject> of_issue)
    : facts(std::move(of_facts)),
      pr(command.on_issue ? std::nullopt : command.pr),
      issue(std::move(of_issue)),
      branches(facts->branches) {
  const BranchView* of_pull = pr ? facts->FindBranchOf(*pr) : nullptr;
  assessed = of_pull != nullptr;
  merged = assessed && of_pull->snapshot->pulls().Find(*pr)->Merged();
  const std::string own = assessed ? of_pull->snapshot->branch() : issue ? issue->branch : "";
  std::stable_partition(branches.begin(), branches.end(),
                        [&](const BranchView& branch) { return branch.snapshot->branch() == own; });
  Assessor assessor(branches.front());
  if (merged) regressions = assessor.Assess(*pr, Detail::kSummary).regressions;
  if (!issue || issue->failure) return;
  if (auto regression = assessor.FindRegression(issue->id)) regressions = {std::move(regression)};
}

std::vector<PrNumber> ChatThread::PullsWithSay() const {
  // Anyone can open a PR, so only a merged one gives its author a say.
  if (merged) return {*pr};
  if (regressions.empty()) return {};
  std::vector<PrNumber> numbers = regressions.front()->suspects;
  for (const ClearedPull& cleared : regressions.front()->cleared) {
    if (cleared.why == Cleared::kNotMine) numbers.push_back(cleared.pr);
  }
  std::ranges::sort(numbers);
  return numbers;
}

ChatRequest InterpretChatLine(const ChatLine& line, const ChatThread& thread, const Speaker& speaker, Time now) {
  return Interpreter(line, thread, speaker, now).Run();
}

}  // namespace nightjar
