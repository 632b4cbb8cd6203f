#include "analysis/assess/gate.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "analysis/compare/caveats.h"
#include "base/markdown.h"
#include "base/text.h"

namespace nightjar {
namespace {

std::string ListOfPulls(const std::vector<int>& numbers) {
  std::vector<std::string> names;
  names.reserve(numbers.size());
  for (const int number : numbers) names.push_back(fmt::format("#{}", number));
  return ListOfNames(names, 6);
}

std::string ListOfRegressed(const Catalog& catalog, const std::vector<Row>& rows) {
  std::vector<std::string> labels;
  for (const Row& row : rows) {
    if (row.status == Status::kRegression) labels.push_back(SeriesLabel(catalog[row.series]));
  }
  return ListOfNames(labels, 2);
}

// Adds "`what`: THE PRS." if there are any.
template <typename Predicate>
void AddPullReason(RangeReport& report, std::string_view what, Predicate wanted) {
  std::vector<int> numbers;
  for (const PullVerdict& result : report.pulls) {
    if (wanted(result)) numbers.push_back(result.pull->number);
  }
  if (!numbers.empty()) report.reasons.push_back(fmt::format("{}: {}.", what, ListOfPulls(numbers)));
}

std::string RegressionReason(const Project& project, const Regression& regression) {
  const std::string series = ListOfRegressed(project.catalog(), regression.rows);
  const std::string pulls = ListOfPulls(regression.landed.pulls);
  if (regression.own_run) {
    return fmt::format("The branch run of {} regressed on {}, which no nightly has judged.", pulls, series);
  }
  const bool joint = regression.landed.pulls.size() > 1 || regression.landed.other_commits > 0;
  const int others = regression.landed.other_commits;
  return fmt::format("A regression stands in {}, from {}{}{}{}.", series, pulls,
                     others > 0 ? " and " + Counted(others, "other commit") : "", joint ? " together" : "",
                     joint && !regression.likely.empty() ? "; likely " + ListOfPulls(regression.likely) : "");
}

void AddBlockers(const Project& project, RangeReport& report) {
  std::set<std::string> counters;
  std::set<std::string_view> commits;
  for (const Failure& failure : report.failures) {
    counters.insert(project.catalog()[failure.series].metric);
    commits.insert(failure.commit);
  }
  if (!counters.empty()) {
    report.reasons.push_back(fmt::format("A failure counter is non-zero in {} of the range: {}.",
                                         Counted(commits.size(), "nightly", "nightlies"),
                                         ListOfNames({counters.begin(), counters.end()})));
  }
  AddPullReason(report, "PRs with a non-zero failure counter",
                [](const auto& result) { return result.verdict == Verdict::kFailure; });
  if (const std::string regressed = ListOfRegressed(project.catalog(), report.rows); !regressed.empty()) {
    const bool accepted = std::ranges::count(report.regressions, TriageState::kAcknowledged, &Regression::state) > 0;
    report.reasons.push_back(
        fmt::format("From the start of the range to its end, {} regressed.{}", regressed,
                    accepted ? " No acknowledgement lifts this; to accept it, start the range after it." : ""));
  }
  for (const Regression& regression : report.regressions) {
    if (regression.state == TriageState::kOpen) report.reasons.push_back(RegressionReason(project, regression));
  }
}

void AddDelays(const Project& project, RangeReport& report) {
  const auto unacknowledged = [&](Verdict verdict) {
    return [&project, verdict](const PullVerdict& result) {
      const Acknowledgement* one = project.FindAcknowledgement(result.pull->number);
      return result.verdict == verdict && (one == nullptr || (one->verdict != verdict && !one->covers_all));
    };
  };
  if (report.nightlies.empty()) report.reasons.emplace_back("The range has no nightly.");
  AddPullReason(report, "PRs still waiting for a nightly",
                [](const PullVerdict& result) { return !result.final && result.verdict != Verdict::kUnmapped; });
  AddPullReason(report, "PRs with incomplete evidence", unacknowledged(Verdict::kIncomplete));
  AddPullReason(report, "PRs merged, but not on the branch", unacknowledged(Verdict::kUnmapped));
}

}  // namespace

void DecideGate(const Project& project, RangeReport& report) {
  AddBlockers(project, report);
  const bool blocked = !report.reasons.empty();
  AddDelays(project, report);
  report.gate = blocked ? Gate::kBlock : report.reasons.empty() ? Gate::kShip : Gate::kWait;
}

}  // namespace nightjar
