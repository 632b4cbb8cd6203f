#include <fmt/format.h>

#include <set>
#include <span>

#include "base/markdown.h"
#include "base/text.h"
#include "report/present/shortlist.h"
#include "report/present/wording.h"

namespace nightjar {
namespace {

constexpr size_t kSeriesInReason = 2;
constexpr size_t kPullsInReason = 6;

std::string ListOfPulls(const std::vector<PrNumber>& numbers, std::span<const PrNumber> foremost = {}) {
  std::vector<std::string> names;
  names.reserve(numbers.size());
  for (const PrNumber number : Shortlist(numbers, kPullsInReason, foremost)) {
    names.push_back(fmt::format("#{}", number));
  }
  // The rest are only counted.
  names.resize(numbers.size());
  return ListOfNames(names, kPullsInReason);
}

std::string DescribeSuspects(const Snapshot& snapshot, const Regression& regression) {
  if (regression.PointsAtEnvironment()) return "No suspect is left, which points to the environment or a dependency.";
  const std::vector<Place>& commits = regression.suspect_commits;
  std::string list = regression.suspects.empty() ? "" : ListOfPulls(regression.suspects, regression.likely);
  if (!commits.empty()) {
    list += list.empty() ? "" : " and ";
    list += commits.size() == 1 ? "the commit " + Code(ShortCommit(snapshot.CommitAt(commits.front())))
                                : Counted(commits.size(), "commit") + " outside any PR";
  }
  if (regression.suspects.size() + commits.size() == 1) return fmt::format("The suspect is {}.", list);
  return fmt::format("The suspects are {}{}.", list,
                     regression.likely.empty() ? "" : "; likely " + ListOfPulls(regression.likely));
}

std::string DescribeOpenRegression(const Snapshot& snapshot, const Regression& regression) {
  std::vector<SeriesId> ids;
  ids.reserve(regression.rows.size());
  for (const Row& row : regression.rows) ids.push_back(row.series);
  const std::string series = ListOfSeries(snapshot.catalog(), ids, kSeriesInReason);
  if (regression.own_run) {
    return fmt::format("The branch run of {} regressed on {}, which no nightly has judged (id {}).",
                       ListOfPulls(regression.landed.pulls), series, Code(regression.id));
  }
  return fmt::format("A regression stands in {} (id {}). {}", series, Code(regression.id),
                     DescribeSuspects(snapshot, regression));
}

std::string DescribeFailedCounters(const Catalog& catalog, const GateReason& reason) {
  std::set<std::string> counters;
  for (const SeriesId id : reason.series) counters.insert(catalog[id].metric);
  return fmt::format("A failure counter is non-zero in {} of the range: {}.",
                     Counted(reason.failed_nightlies, "nightly", "nightlies"),
                     ListOfNames({counters.begin(), counters.end()}));
}

std::string DescribeGateReason(const Snapshot& snapshot, const RangeReport& report, const GateReason& reason) {
  using Kind = GateReason::Kind;
  const Catalog& catalog = snapshot.catalog();
  const auto naming_pulls = [&](std::string_view what) {
    return fmt::format("{}: {}.", what, ListOfPulls(reason.pulls));
  };
  switch (reason.kind) {
    case Kind::kCountersFailed:
      return DescribeFailedCounters(catalog, reason);
    case Kind::kPullsFailed:
      return naming_pulls("PRs with a non-zero failure counter");
    case Kind::kEndsRegressed:
      return fmt::format("From the start of the range to its end, {} regressed.",
                         ListOfSeries(catalog, reason.series, kSeriesInReason));
    case Kind::kOpenRegression:
      return DescribeOpenRegression(snapshot, report.regressions[*reason.regression]);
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
    sentences.push_back(DescribeGateReason(snapshot, report, reason));
  }
  return sentences;
}

}  // namespace nightjar
