#include "analysis/review/decisions.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <set>

#include "analysis/judge/bands.h"
#include "analysis/regress/acceptance.h"
#include "analysis/review/series_patterns.h"
#include "base/error.h"
#include "base/text.h"

namespace nightjar {
namespace {

using DecisionKind = TriageDecision::Kind;

std::string SubjectOfPull(PrNumber pr) { return fmt::format("PR {}", pr); }

std::string SubjectOfRows(const Snapshot& snapshot, const RangeBound& from, const RangeBound& to,
                          std::string_view pattern) {
  constexpr size_t kMaxLabelBytes = 250;
  return fmt::format("{} in {}..{} of {}", pattern, Shorten(from.label, kMaxLabelBytes),
                     Shorten(to.label, kMaxLabelBytes), snapshot.branch());
}

AcceptedChange ChangeOfRow(const Catalog& catalog, const Row& row) {
  return {KeyWithTestbed(catalog[row.series]), Worsening(row, catalog[row.series])};
}

TriageDecision NamingSeries(const Catalog& catalog, DecisionKind kind, std::string_view pattern,
                            const std::vector<SeriesId>& series) {
  TriageDecision decision{kind, std::string(pattern)};
  decision.changes.reserve(series.size());
  for (const SeriesId id : series) decision.changes.push_back({KeyWithTestbed(catalog[id])});
  return decision;
}

// What makes a whole night slow also moves other series a little, and a rerun may tip those over.
std::vector<Row> WatchRowsBeside(const LocatedRegression& located) {
  Assessor assessor(located.branch);
  std::set<std::pair<Place, Place>> windows;
  for (const Row& row : located.regression->all_rows) windows.emplace(*row.pre_place, *row.post_place);
  std::vector<Row> rows;
  for (const auto& [pre, post] : windows) {
    const auto adjacent = assessor.ForGap(assessor.snapshot().timeline().IndexFrom(post), Detail::kSummary);
    for (const Row& row : adjacent->flagged) {
      if (row.status == Status::kWatch && row.pre_place == pre && row.post_place == post) rows.push_back(row);
    }
  }
  return rows;
}

// The time of the run that a mute has to reach, for this row to be judged no more.
Time MeasuredAt(const LocatedRegression& located, const Row& row) {
  const Snapshot& snapshot = *located.branch.snapshot;
  const Regression& regression = *located.regression;
  if (regression.own_run) {
    return Assessor(located.branch).Assess(regression.landed.pulls.at(0), Detail::kSummary).isolated.own_run->time;
  }
  // After a bisection, post is a probe that ran later than the nightly which first showed the step.
  return std::min(snapshot.timeline().Find(*row.post_place)->time,
                  snapshot.timeline().Find(regression.first_shown.value_or(*row.post_place))->time);
}

std::optional<Time> StartOfMute(std::span<const BranchView> branches, const std::vector<SeriesId>& series) {
  std::optional<Time> since;
  for (const BranchView& branch : branches) {
    const std::vector<Nightly>& nightlies = branch.snapshot->timeline().Nightlies();
    if (!nightlies.empty()) since = std::max(since, std::optional(nightlies.back().time));
  }
  const std::set<SeriesId> muted(series.begin(), series.end());
  for (const LocatedRegression& located : OpenRegressionsOf(branches, series)) {
    for (const Row& row : located.regression->rows) {
      if (!muted.contains(row.series)) continue;
      const Time measured = MeasuredAt(located, row);
      since = std::min(measured, since.value_or(measured));
    }
  }
  return since;
}

std::vector<PrNumber> AcknowledgedAround(const Snapshot& snapshot, const Regression& regression) {
  std::set<std::string> keys;
  for (const Row& row : regression.all_rows) keys.insert(KeyWithTestbed(snapshot.catalog()[row.series]));
  const auto is_its = [&](const AcceptedChange& change) { return keys.contains(change.series); };
  std::vector<PrNumber> numbers = PullsAround(regression);
  std::erase_if(numbers, [&](PrNumber pr) {
    const Acknowledgement* one = snapshot.FindAcknowledgement(pr);
    return one == nullptr || std::ranges::none_of(one->changes, is_its);
  });
  return numbers;
}

// A decision keeps the id that the regression had then. Each row points only to the one that counts for it.
std::set<std::string> SubjectsAbout(const LocatedRegression& located) {
  const Snapshot& snapshot = *located.branch.snapshot;
  const Regression& regression = *located.regression;
  std::set<std::string> subjects(regression.aliases.begin(), regression.aliases.end());
  subjects.insert(regression.id);
  for (const Row& row : regression.all_rows) {
    const Acceptance acceptance = regression.own_run ? AcceptanceOfOwnRun(snapshot, regression.landed.pulls.at(0), row)
                                                     : AcceptanceOf(snapshot, row);
    if (acceptance.decision != nullptr) subjects.insert(acceptance.decision->subject);
  }
  return subjects;
}

// Those that are `eligible` and name only series that match. Throws PatternError if there is none.
std::vector<TriageDecision> DecisionsWithin(const Snapshot& snapshot, std::string_view pattern,
                                            const std::function<bool(const TriageDecision&)>& eligible) {
  std::set<std::string> keys;
  for (const SeriesId id : RequireSeries(snapshot.catalog(), pattern)) {
    keys.insert(KeyWithTestbed(snapshot.catalog()[id]));
  }
  const auto matches = [&](const AcceptedChange& change) { return keys.contains(change.series); };
  std::vector<TriageDecision> within;
  std::vector<std::string> wider;
  for (const TriageDecision& decision : snapshot.decisions()) {
    if (!eligible(decision)) continue;
    if (std::ranges::all_of(decision.changes, matches)) {
      within.push_back(decision);
    } else if (std::ranges::any_of(decision.changes, matches)) {
      wider.push_back(decision.subject);
    }
  }
  if (within.empty()) throw PatternError(PatternError::Kind::kNoDecision, pattern, std::move(wider));
  return within;
}

}  // namespace

std::optional<LocatedRegression> LocateRegression(std::span<const BranchView> branches, std::string_view id) {
  for (const BranchView& branch : branches) {
    if (auto regression = Assessor(branch).FindRegression(id)) return LocatedRegression{branch, std::move(regression)};
  }
  return std::nullopt;
}

LocatedRegression RequireRegression(std::span<const BranchView> branches, std::string_view id) {
  auto located = LocateRegression(branches, id);
  if (!located) throw NotFoundError(fmt::format("no regression has the id {}; it may have been withdrawn", Quoted(id)));
  return std::move(*located);
}

std::vector<LocatedRegression> OpenRegressionsOf(std::span<const BranchView> branches,
                                                 std::span<const SeriesId> series) {
  const std::set<SeriesId> wanted(series.begin(), series.end());
  const auto is_wanted = [&](const Row& row) { return wanted.contains(row.series); };
  std::set<std::string> seen;
  std::vector<LocatedRegression> open;
  for (const BranchView& branch : branches) {
    for (const auto& regression : Assessor(branch).AllRegressions()) {
      if (regression->state != TriageState::kOpen || std::ranges::none_of(regression->rows, is_wanted)) continue;
      if (seen.insert(regression->id).second) open.push_back({branch, regression});
    }
  }
  return open;
}

std::vector<PrNumber> PullsAround(const Regression& regression) {
  std::set<PrNumber> numbers(regression.landed.pulls.begin(), regression.landed.pulls.end());
  numbers.insert(regression.suspects.begin(), regression.suspects.end());
  for (const ClearedPull& cleared : regression.cleared) numbers.insert(cleared.pr);
  return {numbers.begin(), numbers.end()};
}

TriageDecision DecideOnRegression(const LocatedRegression& located, DecisionKind kind) {
  const Snapshot& snapshot = *located.branch.snapshot;
  const Regression& regression = *located.regression;
  TriageDecision decision{kind, regression.id};
  std::vector<Row> rows = regression.all_rows;
  if (regression.own_run) {
    decision.pr = regression.landed.pulls.at(0);
  } else {
    decision.pre_commit = snapshot.CommitAt(*regression.pre);
    decision.post_commit = snapshot.CommitAt(*regression.post);
    if (kind == DecisionKind::kDismiss) std::ranges::copy(WatchRowsBeside(located), std::back_inserter(rows));
  }
  decision.changes.reserve(rows.size());
  for (const Row& row : rows) decision.changes.push_back(ChangeOfRow(snapshot.catalog(), row));
  return decision;
}

TriageDecision DecideOnPull(const Assessment& assessment, DecisionKind kind) {
  const PrNumber pr = assessment.pull->number;
  if (assessment.verdict == Verdict::kFailure && assessment.regressions.empty()) {
    throw ConflictError(fmt::format(
        "PR {} has a non-zero failure counter, which nobody's word changes; if the run was wrong, an operator "
        "can retract it",
        pr));
  }
  if (!assessment.pull->Merged()) {
    throw ConflictError(
        fmt::format("PR {} is not merged, so no nightly suspects it; its cost can be acknowledged", pr));
  }
  // Its own run can alarm a PR where the nightlies show only a watch.
  if (assessment.regressions.empty() && !assessment.alarm) {
    throw ConflictError(fmt::format("PR {} is in no regression; its verdict is {}", pr, Name(assessment.verdict)));
  }
  return {.kind = kind, .subject = SubjectOfPull(pr), .pr = pr};
}

TriageDecision LimitedTo(const Snapshot& snapshot, const Regression& regression, TriageDecision decision) {
  if (const TriageDecision* earlier = FindDecisionOn(snapshot, decision.kind, *decision.pr)) {
    if (earlier->changes.empty()) return decision;
    decision.changes = earlier->changes;
  }
  for (const Row& row : regression.all_rows) {
    const AcceptedChange named{KeyWithTestbed(snapshot.catalog()[row.series])};
    if (std::ranges::count(decision.changes, named) == 0) decision.changes.push_back(named);
  }
  return decision;
}

TriageDecision AcknowledgeRows(const Snapshot& snapshot, const RangeReport& report, std::string_view pattern) {
  const std::vector<SeriesId> matched = RequireSeries(snapshot.catalog(), pattern);
  const std::set<SeriesId> wanted(matched.begin(), matched.end());
  TriageDecision decision{DecisionKind::kAcknowledgeRow, SubjectOfRows(snapshot, report.from, report.to, pattern)};
  std::set<Place> ends;
  for (const Row& row : report.rows) {
    if (row.status != Status::kRegression || !wanted.contains(row.series)) continue;
    decision.changes.push_back(ChangeOfRow(snapshot.catalog(), row));
    ends.insert({*row.pre_place, *row.post_place});
  }
  if (ends.empty()) {
    throw ConflictError(
        fmt::format("no series that matches {} regressed from the start of the range to its end", Quoted(pattern)));
  }
  decision.pre_commit = snapshot.CommitAt(*ends.begin());
  decision.post_commit = snapshot.CommitAt(*ends.rbegin());
  return decision;
}

TriageDecision AcknowledgeRowsOfAnyRange(const Catalog& catalog, std::string_view pattern) {
  return NamingSeries(catalog, DecisionKind::kAcknowledgeRow, pattern, RequireSeries(catalog, pattern));
}

TriageDecision MuteSeries(std::span<const BranchView> branches, std::string_view pattern, std::optional<Time> until,
                          Time now) {
  const Snapshot& snapshot = *branches.front().snapshot;
  std::vector<SeriesId> series = RequireSeries(snapshot.catalog(), pattern);
  std::erase_if(series, [&](SeriesId id) { return snapshot.catalog()[id].counter != nullptr; });
  if (series.empty()) throw ConflictError("a failure counter cannot be muted; if a run was wrong, retract it");
  if (until && *until <= now) {
    throw InputError(fmt::format("a mute must end in the future, and {} has passed", FormatTime(*until)));
  }
  TriageDecision mute = NamingSeries(snapshot.catalog(), DecisionKind::kMute, pattern, series);
  mute.since = StartOfMute(branches, series);
  mute.until = until;
  // It replaces one in the same words, and must not bring back what that has put aside.
  if (const TriageDecision* earlier = FindDecisionOn(snapshot, DecisionKind::kMute, pattern)) {
    mute.since = std::min(mute.since, earlier->since);
  }
  return mute;
}

TriageDecision RetireSeries(const Catalog& catalog, std::string_view pattern) {
  return NamingSeries(catalog, DecisionKind::kRetire, pattern, RequireSeries(catalog, pattern));
}

const TriageDecision* FindDecisionOn(const Snapshot& snapshot, DecisionKind kind, std::string_view subject) {
  const auto same = [&](const TriageDecision& one) { return one.kind == kind && one.subject == subject; };
  const auto found = std::ranges::find_if(snapshot.decisions(), same);
  return found == snapshot.decisions().end() ? nullptr : &*found;
}

const TriageDecision* FindDecisionOn(const Snapshot& snapshot, DecisionKind kind, PrNumber pr) {
  return FindDecisionOn(snapshot, kind, SubjectOfPull(pr));
}

TriageChange UndoOnRegression(std::span<const BranchView> branches, std::string_view id, DecisionKind kind) {
  const Snapshot& snapshot = *branches.front().snapshot;
  const TriageDecision* of_id = FindDecisionOn(snapshot, kind, id);
  if (of_id != nullptr && !LocateRegression(branches, id)) return Withdrawing({*of_id});

  const LocatedRegression located = RequireRegression(branches, id);
  const Regression& regression = *located.regression;
  const std::set<std::string> subjects = SubjectsAbout(located);
  TriageChange change = Withdrawing({{kind, regression.id}});
  change.withdrawn.clear();
  std::ranges::copy_if(snapshot.decisions(), std::back_inserter(change.withdrawn),
                       [&](const TriageDecision& one) { return one.kind == kind && subjects.contains(one.subject); });
  if (kind == DecisionKind::kAcknowledge) change.reopened = AcknowledgedAround(snapshot, regression);
  for (const PrNumber pr : change.reopened) change.subject += ", " + SubjectOfPull(pr);
  if (change.withdrawn.empty() && change.reopened.empty()) {
    throw NotFoundError(fmt::format("regression {} has no {} to withdraw", regression.id,
                                    kind == DecisionKind::kDismiss ? "dismissal" : "acknowledgement"));
  }
  return change;
}

TriageChange UndoOnPull(const Snapshot& snapshot, PrNumber pr, DecisionKind kind) {
  const TriageDecision* decision = FindDecisionOn(snapshot, kind, pr);
  if (decision == nullptr) throw NotFoundError(fmt::format("PR {} has no {} to withdraw", pr, Name(kind)));
  return Withdrawing({*decision});
}

TriageChange UndoOnSeries(const Snapshot& snapshot, std::string_view pattern, DecisionKind kind) {
  if (const TriageDecision* same_words = FindDecisionOn(snapshot, kind, pattern)) return Withdrawing({*same_words});
  return Withdrawing(DecisionsWithin(snapshot, pattern, [&](const TriageDecision& one) { return one.kind == kind; }));
}

TriageChange UndoOnRows(const Snapshot& snapshot, const RangeBound& from, const RangeBound& to,
                        std::string_view pattern) {
  const std::string subject = SubjectOfRows(snapshot, from, to, pattern);
  if (const TriageDecision* same_words = FindDecisionOn(snapshot, DecisionKind::kAcknowledgeRow, subject)) {
    return Withdrawing({*same_words});
  }
  const std::vector<Place> nightlies = NightliesIn(snapshot, from, to);
  const auto overlaps = [&](const TriageDecision& one) {
    if (one.kind != DecisionKind::kAcknowledgeRow || nightlies.empty()) return false;
    const std::optional<Place> pre = snapshot.line().Find(one.pre_commit).place;
    const std::optional<Place> post = snapshot.line().Find(one.post_commit).place;
    return pre && post && *pre < nightlies.back() && *post > nightlies.front();
  };
  return Withdrawing(DecisionsWithin(snapshot, pattern, overlaps));
}

}  // namespace nightjar
