#include "bot/reconcile/regression_watch.h"

#include <algorithm>
#include <utility>

#include "bot/publish/conclusions.h"
#include "bot/publish/policy.h"

namespace nightjar {

RegressionWatch::Mark RegressionWatch::MarkOf(const Snapshot& snapshot, const Regression& regression) {
  std::set<PrNumber> pulls(regression.landed.pulls.begin(), regression.landed.pulls.end());
  for (const ClearedPull& cleared : regression.cleared) pulls.insert(cleared.pr);
  const std::optional<Recovery>& recovery = regression.recovery;
  if (recovery) pulls.insert(recovery->fixed_by.begin(), recovery->fixed_by.end());
  std::string conclusion = DescribeConclusion(snapshot, regression);
  // A PR's comment tells of its revert, even where that names no culprit.
  for (const PrNumber pr : regression.landed.pulls) conclusion += snapshot.RevertOf(pr) ? 'r' : '-';
  return {
      ContentHash(conclusion), {pulls.begin(), pulls.end()}, recovery ? std::optional(recovery->post) : std::nullopt};
}

void RegressionWatch::StartOver(const std::vector<std::string>& ids) {
  marks_.clear();
  for (const std::string& id : ids) marks_[id] = {};
}

std::optional<Place> RegressionWatch::Widen(const Snapshot& snapshot, std::optional<Place> from) {
  // A revert may be pushed directly, with neither a PR nor a nightly.
  const Place known_end = std::exchange(line_end_, snapshot.line().End());
  if (known_end < line_end_) KeepFirst(from, known_end);
  if (decisions_ == snapshot.decisions()) return from;
  decisions_ = snapshot.decisions();
  for (auto& [id, mark] : marks_) mark.recovered_at.reset();
  return from.value_or(line_end_);
}

void RegressionWatch::Note(const Snapshot& snapshot, const Regression& regression, Changes& changes) {
  const Mark mark = MarkOf(snapshot, regression);
  const Mark before = std::exchange(marks_[regression.id], mark);
  if (before.hash == mark.hash) return;
  if (!regression.own_run) changes.ids[regression.id] = *regression.post;
  changes.pulls.insert(before.pulls.begin(), before.pulls.end());
  changes.pulls.insert(mark.pulls.begin(), mark.pulls.end());
}

RegressionWatch::Changes RegressionWatch::Update(Assessor& assessor, std::optional<Place> from, Time since) {
  const Snapshot& snapshot = assessor.snapshot();
  const Timeline& timeline = snapshot.timeline();
  Changes changes;
  from = Widen(snapshot, from);
  if (!from) return changes;

  NightlyIndex first = timeline.IndexFrom(*from);
  while (first < timeline.End() && timeline.At(first).time < since) ++first;
  std::set<std::string> seen;
  for (const auto& regression : assessor.NightlyRegressionsBetween(first, timeline.End())) {
    Note(snapshot, *regression, changes);
    seen.insert(regression->id);
    // Its nightly may have settled, or its probe have been run again, with the same conclusion.
    changes.ids[regression->id] = *regression->post;
  }

  std::vector<std::string> earlier;
  for (const auto& [id, mark] : marks_) {
    if (!seen.contains(id) && (!mark.recovered_at || mark.recovered_at >= from)) earlier.push_back(id);
  }
  for (const std::string& id : earlier) {
    const auto regression = assessor.FindRegression(id);
    if (regression != nullptr) Note(snapshot, *regression, changes);
    if (regression != nullptr && regression->id == id) continue;
    const Mark gone = std::move(marks_.extract(id).mapped());
    changes.pulls.insert(gone.pulls.begin(), gone.pulls.end());
    changes.ids[id] = Place(0);
  }
  return changes;
}

void RegressionWatch::Include(const Snapshot& snapshot, const Regression& regression) {
  if (!marks_.contains(regression.id)) marks_[regression.id] = MarkOf(snapshot, regression);
}

std::vector<PrNumber> RegressionWatch::PullsOf(const std::string& id) const {
  const auto found = marks_.find(id);
  return found == marks_.end() ? std::vector<PrNumber>() : found->second.pulls;
}

}  // namespace nightjar
