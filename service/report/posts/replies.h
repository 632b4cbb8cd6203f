#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "analysis/review/gate_effect.h"
#include "base/error.h"
#include "report/present/report_context.h"

// The replies to chat commands. None of these texts has its marker yet.
namespace nightjar {

// Why a command is not carried out, where that has to do with chat alone. reply-objection.md has a section for each.
class Objection : public InputError {
 public:
  enum class Kind : uint8_t {
    kUnknownCommand,
    kNoReason,
    kAckDisowns,  // Its reason says that the PR is not the cause.
    kNothingToUndo,
    kNoAcknowledgement,
    kNoRegression,
    kSeveralRegressions,
    kRegressionGone,
    kCounterFailed,
    kNoPull,
    kPullElsewhere,  // It is in no window of the thread's regressions.
    kNoOwnPull,
    kNoSeries,
    kBadDate,
    // About "run".
    kNotOpen,
    kNoWorkflow,
    kRunsSpent,
    kRunRefused,
    // About who is asking.
    kAccessUnknown,
    kWritersOnly,
    kBlamed,
    kSaidAlready,
    kOthersWord,
  };

  // `of_command` is as it should be typed, such as "not-mine".
  explicit Objection(Kind of_kind, std::string of_command = "", std::optional<PrNumber> of_pr = std::nullopt,
                     std::vector<std::string> of_ids = {});

  Kind kind;
  std::string command;
  std::vector<std::string> ids;  // Of the regressions to choose from.
  std::optional<PrNumber> pr;
};

std::string ReplyMarker(int64_t id);

// Any message but an Objection's or a PatternError's must be free of users' text.
std::string RenderRefusal(const ReportContext& context, const InputError& error);

// `elsewhere` is for an issue that the service did not open.
std::string RenderHelp(const Templates& templates, bool writer, bool elsewhere);

// One sentence on what a command did.
std::string RenderDeed(const ReportContext& context, const TriageChange& change);

// The deed, then where that leaves the gate. `reopens` is for a command that takes back what kept a regression from
// blocking.
std::string RenderDone(const ReportContext& context, const CommandReceipt& receipt, const GateEffect& effect,
                       bool reopens);

}  // namespace nightjar
