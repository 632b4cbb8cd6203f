#include "analysis/review/gate.h"

#include <algorithm>
#include <set>

namespace nightjar {
namespace {

// Adds the reason if any PR is `wanted`.
template <typename Predicate>
void AddPullReason(RangeReport& report, GateReason::Kind kind, Predicate wanted) {
  GateReason reason{kind};
  for (const Assessment& assessment : report.pulls) {
    if (wanted(assessment)) reason.pulls.push_back(assessment.pull->number);
  }
  if (!reason.pulls.empty()) report.reasons.push_back(std::move(reason));
}

void AddOutstandingPulls(RangeReport& report, GateReason::Kind kind, Verdict verdict) {
  AddPullReason(report, kind, [&](const Assessment& assessment) { return assessment.Outstanding() == verdict; });
}

void AddBlockers(RangeReport& report) {
  using Kind = GateReason::Kind;
  GateReason counters{Kind::kCountersFailed};
  std::set<std::string_view> commits;
  for (const Failure& failure : report.failures) {
    counters.series.push_back(failure.series);
    commits.insert(failure.commit);
  }
  counters.failed_nightlies = commits.size();
  if (!counters.series.empty()) report.reasons.push_back(std::move(counters));

  AddOutstandingPulls(report, Kind::kPullsFailed, Verdict::kFailure);

  GateReason ends{Kind::kEndsRegressed};
  for (const Row& row : report.rows) {
    if (row.status == Status::kRegression && !row.notes.Has(Note::kAccepted)) ends.series.push_back(row.series);
  }
  if (!ends.series.empty()) report.reasons.push_back(std::move(ends));

  for (size_t i = 0; i < report.regressions.size(); ++i) {
    if (report.regressions[i].state != TriageState::kOpen) continue;
    report.reasons.push_back({.kind = Kind::kOpenRegression, .regression = i});
  }
}

void AddDelays(RangeReport& report) {
  using Kind = GateReason::Kind;
  if (report.nightlies.empty()) report.reasons.push_back({Kind::kNoNightly});
  AddPullReason(report, Kind::kPullsNotFinal, [](const Assessment& assessment) {
    return !assessment.final && assessment.verdict != Verdict::kUnmapped;
  });
  AddOutstandingPulls(report, Kind::kPullsIncomplete, Verdict::kIncomplete);
  AddOutstandingPulls(report, Kind::kPullsUnmapped, Verdict::kUnmapped);
  if (!report.nightlies.empty() && !report.any_judged) report.reasons.push_back({Kind::kNothingJudged});
  if (!report.mostly_silent) return;
  GateReason& silence = report.reasons.emplace_back(GateReason{Kind::kSeriesSilent});
  silence.series.reserve(report.silent.size());
  for (const SilentSeries& one : report.silent) silence.series.push_back(one.series);
}

Verdict WorstLevel(const RangeReport& report) {
  const auto any_pull_is = [&](Verdict verdict) {
    return std::ranges::count(report.pulls, verdict, &Assessment::Outstanding) > 0;
  };
  if (!report.failures.empty() || any_pull_is(Verdict::kFailure)) return Verdict::kFailure;
  if (report.gate == Gate::kBlock) return Verdict::kRegression;
  const auto stands = [](const Row& row) { return IsFlagged(row.status) && !row.notes.Has(Note::kAccepted); };
  if (any_pull_is(Verdict::kWatch) || std::ranges::any_of(report.rows, stands)) return Verdict::kWatch;
  return report.gate == Gate::kWait ? Verdict::kIncomplete : Verdict::kClean;
}

}  // namespace

void DecideGate(RangeReport& report) {
  AddBlockers(report);
  AddDelays(report);
  for (const GateReason& reason : report.reasons) report.gate = std::max(report.gate, reason.Effect());
  report.worst = WorstLevel(report);
}

}  // namespace nightjar
