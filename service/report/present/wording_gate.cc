#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/markdown.h"
#include "base/text.h"
#include "report/present/wording.h"

namespace nightjar {
namespace {

constexpr size_t kSeriesInReason = 2;
constexpr size_t kPullsInReason = 6;

std::string ListOfPulls(const std::vector<PrNumber>& numbers) {
  std::vector<std::string> names;
  names.reserve(numbers.size());
  for (const PrNumber number : numbers) names.push_back(fmt::format("#{}", number));
  return ListOfNames(names, kPullsInReason);
}

std::string DescribeOpenRegression(const Catalog& catalog, const Regression& regression) {
  std::vector<SeriesId> ids;
  ids.reserve(regression.rows.size());
  for (const Row& row : regression.rows) ids.push_back(row.series);
  const std::string series = ListOfSeries(catalog, ids, kSeriesInReason);
  const std::string pulls = ListOfPulls(regression.landed.pulls);
  if (regression.own_run) {
    return fmt::format("The branch run of {} regressed on {}, which no nightly has judged.", pulls, series);
  }
  const bool joint = regression.landed.Changes() > 1;
  const int others = regression.landed.other_commits;
  return fmt::format("A regression stands in {}, from {}{}{}{}.", series, pulls,
                     others > 0 ? " and " + Counted(others, "other commit") : "", joint ? " together" : "",
                     joint && !regression.likely.empty() ? "; likely " + ListOfPulls(regression.likely) : "");
}

std::string DescribeFailedCounters(const Catalog& catalog, const GateReason& reason) {
  std::set<std::string> counters;
  for (const SeriesId id : reason.series) counters.insert(catalog[id].metric);
  return fmt::format("A failure counter is non-zero in {} of the range: {}.",
                     Counted(reason.failed_nightlies, "nightly", "nightlies"),
                     ListOfNames({counters.begin(), counters.end()}));
}

std::string DescribeGateReason(const Catalog& catalog, const RangeReport& report, const GateReason& reason) {
  using Kind = GateReason::Kind;
  const auto naming_pulls = [&](std::string_view what) {
    return fmt::format("{}: {}.", what, ListOfPulls(reason.pulls));
  };
  switch (reason.kind) {
    case Kind::kCountersFailed:
      return DescribeFailedCounters(catalog, reason);
    case Kind::kPullsFailed:
      return naming_pulls("PRs with a non-zero failure counter");
    case Kind::kEndsRegressed: {
      const bool accepted = std::ranges::count(report.regressions, TriageState::kAcknowledged, &Regression::state) > 0;
      return fmt::format("From the start of the range to its end, {} regressed.{}",
                         ListOfSeries(catalog, reason.series, kSeriesInReason),
                         accepted ? " No acknowledgement lifts this; to accept it, start the range after it." : "");
    }
    case Kind::kOpenRegression:
      return DescribeOpenRegression(catalog, report.regressions[*reason.regression]);
    case Kind::kNoNightly:
      return "The range has no nightly.";
    case Kind::kPullsNotFinal:
      return naming_pulls("PRs still waiting for a nightly");
    case Kind::kPullsIncomplete:
      return naming_pulls("PRs with incomplete evidence");
    case Kind::kNothingJudged:
      return "Nothing in the range could be judged.";
    case Kind::kSeriesSilent:
      return fmt::format("Over a quarter of the judged series have stopped reporting: {}.",
                         ListOfSeries(catalog, reason.series, kSeriesInReason));
    case Kind::kPullsUnmapped:
      break;
  }
  return naming_pulls("PRs merged, but not on the branch");
}

}  // namespace

std::vector<std::string> DescribeGateReasons(const Snapshot& snapshot, const RangeReport& report) {
  std::vector<std::string> sentences;
  sentences.reserve(report.reasons.size());
  for (const GateReason& reason : report.reasons) {
    sentences.push_back(DescribeGateReason(snapshot.catalog(), report, reason));
  }
  return sentences;
}

}  // namespace nightjar
