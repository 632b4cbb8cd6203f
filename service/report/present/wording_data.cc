#include <fmt/format.h>

#include "analysis/history/data_warnings.h"
#include "base/error.h"
#include "base/markdown.h"
#include "base/text.h"
#include "report/present/wording.h"

namespace nightjar {
namespace {

std::string DescribeDataWarning(const DataWarning& warning, std::string_view branch) {
  using Kind = DataWarning::Kind;
  constexpr size_t kMostNames = 5;
  const std::string names = ListOfNames({warning.names.begin(), warning.names.end()}, kMostNames);
  const std::string commits = Counted(warning.names.size(), "commit");
  const auto left_out = [&](std::string_view why) {
    return fmt::format("Results for {} are left out of the comparisons on {}: {}. {}", commits, Code(branch), names,
                       why);
  };
  switch (warning.kind) {
    case Kind::kUnknownCommits:
      return left_out("The branch does not hold them: fetch it, or check that they are this branch's.");
    case Kind::kAmbiguousCommits:
      return left_out("The prefix fits several commits: send more digits.");
    case Kind::kCommitsOffLine:
      return left_out("They were merged in, and are not on its first-parent line.");
    case Kind::kLostConfounds:
      return fmt::format("The rules' confounds at {} have no effect: {} has no such commit, or several.", names,
                         Code(branch));
    case Kind::kOwnerlessPrRuns:
      return fmt::format(
          "PR runs of {} belong to no merged PR, and count only in pools: {}. Give them a `pr`, or list the PRs with "
          "`headRefName` and `headRefOid`.",
          commits, names);
    case Kind::kUndatedPrRuns:
      return fmt::format(
          "PR runs of {} are left out, as they have no time and no one merged PR gives them its own: {}. Give them a "
          "`time`.",
          commits, names);
    case Kind::kUnconfirmedPrRuns:
      return fmt::format(
          "Runs of {} that the PR token sent are left out, as the forge has not shown the commit as the head of their "
          "PR: {}. `runs?commit=` lists them.",
          commits, names);
    case Kind::kLatePrRuns:
      return fmt::format(
          "Runs of {} that the PR token sent are left out, as they came over {} hours after their PR was merged or "
          "closed: {}.",
          commits, kUploadGraceSeconds / 3600, names);
    case Kind::kPrRunsInOtherUnits:
      return fmt::format(
          "Values in PR runs of {} are left out, as their unit is not that of their series: {}. Give a series whose "
          "unit changes a new name.",
          commits, names);
    case Kind::kUnmatchedSeriesRules:
      return fmt::format("No series matches the rules' `[[series]]` at {}. `nightjar series` lists the names.", names);
    case Kind::kIdleSeriesBands:
      return fmt::format(
          "The band of the rules' `[[series]]` at {} has no effect. Set `better`, and name any info metric, or one "
          "that is banded in points, in `metrics`.",
          names);
    case Kind::kMetricsWithoutDirection:
      return fmt::format(
          "Not judged, as nothing says which way is better: {}. Add a `direction` column, or in a rules file "
          R"(`metrics.NAME.better = "higher"` or `"lower"`; `metrics.NAME.info = true` ends this warning. )"
          "One that must stay zero belongs in `[counters.NAME]`.",
          names);
    case Kind::kMetricsWithoutBand:
      break;
  }
  return fmt::format(
      "Not judged, as the rules give a direction but no band: {}. Set `metrics.NAME.clean` and `watch`; "
      "`metrics.NAME.info = true` ends this warning.",
      names);
}

std::vector<std::string> DescribeEach(const std::vector<DataWarning>& warnings, std::string_view branch) {
  std::vector<std::string> sentences;
  sentences.reserve(warnings.size());
  for (const DataWarning& warning : warnings) sentences.push_back(DescribeDataWarning(warning, branch));
  return sentences;
}

std::string DescribeConflict(const SeriesConflict& conflict, std::string_view other) {
  const std::string name = Quoted(SeriesLabel(conflict.given));
  if (conflict.kind == SeriesConflict::Kind::kDirection) {
    return fmt::format("{} is better when {} here but when {} in {}; set its direction in the rules instead", name,
                       *DirectionName(conflict.given.direction), *DirectionName(conflict.known_direction), other);
  }
  const auto shown = [](const std::string& unit) { return unit.empty() ? "no unit" : "unit " + Quoted(unit); };
  return fmt::format("{} has {} here but {} in {}; give it units of one dimension, or a new name", name,
                     shown(conflict.given.unit), shown(conflict.known_unit), other);
}

}  // namespace

std::string DescribeRun(std::string_view name, std::string_view commit) {
  return fmt::format("run {} of commit {}", Quoted(name), commit);
}

std::vector<std::string> DescribeDataWarnings(const Snapshot& snapshot) {
  return DescribeEach(FindDataWarnings(snapshot), snapshot.branch());
}

std::vector<std::string> DescribeUnjudgedMetrics(const Catalog& catalog) {
  return DescribeEach(FindUnjudgedMetrics(catalog), {});
}

void RefuseConflicts(const Catalog& catalog, std::span<const Series> series, const std::string& source,
                     const FindRunWith& find_run) {
  for (const Series& one : series) {
    const auto conflict = catalog.Conflict(one);
    if (!conflict) continue;
    Catalog alone(catalog.rules());
    alone.Intern(one);
    const auto clashes = [&](const Series& other) {
      const auto found = alone.Conflict(other);
      return found && found->kind == conflict->kind;
    };
    const std::optional<std::string> run = find_run ? find_run(clashes) : std::nullopt;
    throw ConflictError((source.empty() ? "" : source + ": ") +
                        DescribeConflict(*conflict, run.value_or("other results")));
  }
}

}  // namespace nightjar
