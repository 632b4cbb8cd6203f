#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/assess/assessor.h"
#include "analysis/review/range.h"
#include "model/triage_change.h"

// Turns what a person asks for into decisions, or finds those to withdraw. Chat, the API and the command line share
// this. Who asked, why and when is left for the caller. Each throws ConflictError if the facts forbid the request, and
// NotFoundError if it names nothing. For a `pattern`, see series_patterns.h.
namespace nightjar {

// A regression, and the branch whose snapshot it points into.
struct LocatedRegression {
  BranchView branch;
  std::shared_ptr<const Regression> regression;
};

// On the first branch that has it.
std::optional<LocatedRegression> LocateRegression(std::span<const BranchView> branches, std::string_view id);
LocatedRegression RequireRegression(std::span<const BranchView> branches, std::string_view id);
// Those that have an open row of one of the series, each once.
std::vector<LocatedRegression> OpenRegressionsOf(std::span<const BranchView> branches,
                                                 std::span<const SeriesId> series);

// Every PR of its windows, whether suspect or cleared. Ascending.
std::vector<PrNumber> PullsAround(const Regression& regression);

// `kind` is kAcknowledge or kDismiss.
TriageDecision DecideOnRegression(const LocatedRegression& located, TriageDecision::Kind kind);
// `kind` is kNotMine or kBlame.
TriageDecision DecideOnPull(const Assessment& assessment, TriageDecision::Kind kind);
// The same decision, for the series of one regression, and for those of the earlier one that it replaces.
TriageDecision LimitedTo(const Snapshot& snapshot, const Regression& regression, TriageDecision decision);
// The rows of method B that match and have regressed, at their present size.
TriageDecision AcknowledgeRows(const Snapshot& snapshot, const RangeReport& report, std::string_view pattern);
TriageDecision AcknowledgeRowsOfAnyRange(const Catalog& catalog, std::string_view pattern);
// It reaches back as far as the series' open regressions, and leaves counters out.
TriageDecision MuteSeries(std::span<const BranchView> branches, std::string_view pattern, std::optional<Time> until,
                          Time now);
TriageDecision RetireSeries(const Catalog& catalog, std::string_view pattern);

// The one in force. Null if there is none.
const TriageDecision* FindDecisionOn(const Snapshot& snapshot, TriageDecision::Kind kind, std::string_view subject);
const TriageDecision* FindDecisionOn(const Snapshot& snapshot, TriageDecision::Kind kind, PrNumber pr);

// For kAcknowledge, also the acknowledgements of its PRs that cover any of it. The regression itself may be gone.
TriageChange UndoOnRegression(std::span<const BranchView> branches, std::string_view id, TriageDecision::Kind kind);
TriageChange UndoOnPull(const Snapshot& snapshot, PrNumber pr, TriageDecision::Kind kind);
// These two take the decision that was made in the same words; else all that name no series beyond the pattern's.
TriageChange UndoOnSeries(const Snapshot& snapshot, std::string_view pattern, TriageDecision::Kind kind);
TriageChange UndoOnRows(const Snapshot& snapshot, const RangeBound& from, const RangeBound& to,
                        std::string_view pattern);

}  // namespace nightjar
