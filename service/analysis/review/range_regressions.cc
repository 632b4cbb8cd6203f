#include "analysis/review/range_regressions.h"

#include <algorithm>
#include <map>

#include "analysis/judge/bands.h"
#include "analysis/judge/undone_steps.h"
#include "analysis/regress/acceptance.h"
#include "analysis/regress/recovery.h"

namespace nightjar {
namespace {

// True if anything that may have caused it landed in the range.
bool BelongsTo(const Snapshot& snapshot, const RangeReport& report, const Regression& regression) {
  const auto measured = [&](std::optional<Place> place) {
    return place && std::ranges::binary_search(report.nightlies, *place);
  };
  if (measured(regression.pre) && measured(regression.post)) return true;
  // What shows only after the range's end is not held against its documentation, nor against it if a later PR did it.
  const bool culprit_known =
      regression.named_by == NamedBy::kPerson || (regression.named_by == NamedBy::kRevert && regression.recovery);
  const auto holds_pull = [&](PrNumber number) {
    const ClearedPull* cleared = regression.FindCleared(number);
    const bool inert = !regression.own_run && cleared != nullptr && cleared->why == Cleared::kInertPaths;
    const bool spared = inert || (culprit_known && !std::ranges::binary_search(regression.named, number));
    return (!spared || measured(regression.post)) &&
           HoldsPull(snapshot, report.from, report.to, *snapshot.pulls().Find(number));
  };
  if (std::ranges::any_of(regression.landed.pulls, holds_pull)) return true;
  if (regression.own_run) return false;
  const std::vector<Place> commits = culprit_known && !measured(regression.post)
                                         ? regression.suspect_commits
                                         : snapshot.pulls().OtherCommitsBetween(regression.pre, *regression.post);
  return std::ranges::any_of(commits, [&](Place place) {
    return place != report.from.place && IsWithin(report.from, report.to, place, snapshot.line().At(place).time);
  });
}

// The place of the range's last commit, PR or nightly. Empty if it has none of them.
std::optional<Place> LastPlaceOf(const CommitLine& line, const RangeReport& report) {
  std::optional<Place> last = report.to.time ? std::nullopt : report.to.place;
  if (!report.nightlies.empty()) last = std::max(last, std::optional(report.nightlies.back()));
  for (const Assessment& assessment : report.pulls) last = std::max(last, assessment.pull->location.place);
  if (!report.to.time) return last;
  for (Place next = last ? *last + 1 : Place(0); next < line.End() && line.At(next).time <= report.to.time; ++next) {
    last = next;
  }
  return last;
}

// Newest first.
Regressions RegressionsThrough(Assessor& assessor, const RangeReport& report, Place last) {
  const Timeline& timeline = assessor.snapshot().timeline();
  const NightlyIndex end = timeline.IndexFrom(last) + 1;
  NightlyIndex first = timeline.IndexFrom(report.nightlies.empty() ? last : report.nightlies.front());
  for (const Assessment& assessment : report.pulls) {
    if (assessment.pull->Mapped()) first = std::min(first, timeline.IndexFrom(assessment.pull->place()));
  }
  // To find the regressions of own runs is to assess every PR, so those from long before are left out.
  const NightlyIndex recent = first - std::min(first.value(), kRecentNightlies);
  Regressions all = assessor.RegressionsBetween(recent, end);
  std::ranges::move(assessor.NightlyRegressionsBetween(NightlyIndex(0), recent), std::back_inserter(all));
  // A window that holds the range's end may close several nightlies later.
  Regressions later = assessor.RegressionsAt(end - 1);
  std::erase_if(later, [&](const auto& one) { return timeline.IndexFrom(*one->post) < end; });
  all.insert(all.begin(), later.begin(), later.end());
  return all;
}

// True if B's row would be no regression without those of `steps` that were accepted.
bool IsAccountedFor(Assessor& assessor, const RangeReport& report, const Row& row,
                    const std::vector<const Row*>& steps) {
  const Snapshot& snapshot = assessor.snapshot();
  const SeriesInfo& series = snapshot.catalog()[row.series];
  const auto [first, last] = RangeEnds(snapshot, report.nightlies, row.series);
  // A median shows a step only if most of its nightlies lie on one side of it.
  const Place from = first[first.size() / 2];
  const Place to = last[(last.size() - 1) / 2];
  double without = *row.post;
  for (const Row* step : steps) {
    if (step->post_place <= from || step->post_place > to) continue;
    if (AcceptanceOf(snapshot, *step).State() == TriageState::kOpen) continue;
    if (FindComeback(snapshot, assessor.SummaryReader(), *step, to)) continue;
    without = LevelsOf(*step).TakenFrom(without);
  }
  return without != *row.post && CompareValues(row.series, series, *row.pre, without).status != Status::kRegression;
}

void NoteAcceptedRows(Assessor& assessor, RangeReport& report) {
  std::map<SeriesId, std::vector<const Row*>> steps;
  for (const Regression& regression : report.regressions) {
    if (regression.own_run) continue;
    for (const Row& row : regression.all_rows) steps[row.series].push_back(&row);
  }
  for (Row& row : report.rows) {
    if (row.status != Status::kRegression) continue;
    if (AcceptanceOfRangeRow(assessor.snapshot(), row) != nullptr ||
        IsAccountedFor(assessor, report, row, steps[row.series])) {
      row.notes.Add(Note::kAccepted);
    }
  }
}

}  // namespace

std::vector<Regression> RegressionsIn(Assessor& assessor, const RangeBound& from, const RangeBound& to) {
  const Snapshot& snapshot = assessor.snapshot();
  const Timeline& timeline = snapshot.timeline();
  const RangeReport range{.from = from, .to = to, .nightlies = NightliesIn(snapshot, from, to)};
  // A PR's time need not follow the line, so the search starts well before the first nightly.
  const NightlyIndex first = range.nightlies.empty() ? NightlyIndex(0) : timeline.IndexFrom(range.nightlies.front());
  std::vector<Regression> regressions;
  for (const auto& found :
       assessor.RegressionsBetween(first - std::min(first.value(), kRecentNightlies), timeline.End() + 1)) {
    if (BelongsTo(snapshot, range, *found)) regressions.push_back(*found);
  }
  return regressions;
}

void FindRangeRegressions(Assessor& assessor, RangeReport& report) {
  const std::optional<Place> last = LastPlaceOf(assessor.snapshot().line(), report);
  if (!last) return;
  for (const auto& found : RegressionsThrough(assessor, report, *last)) {
    const bool belongs = BelongsTo(assessor.snapshot(), report, *found);
    if (!belongs && assessor.PlaceOf(*found) > *last) continue;
    Regression at_end = assessor.AsOf(*found, *last);
    if (belongs) {
      report.regressions.push_back(std::move(at_end));
    } else if (at_end.state == TriageState::kOpen) {
      report.inherited.push_back(std::move(at_end));
    }
  }
  NoteAcceptedRows(assessor, report);
}

}  // namespace nightjar
