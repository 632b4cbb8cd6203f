// How an Assessor finds regressions: by gap, by stretch, by id and by their fix.

#include <algorithm>
#include <limits>
#include <map>

#include "analysis/assess/assessor.h"
#include "base/checkpoint.h"
#include "base/text.h"

namespace nightjar {

Regressions Assessor::RegressionsAt(NightlyIndex gap) {
  if (const auto kept = view_.regressions->Find(gap)) return *kept;
  const Timeline& timeline = snapshot().timeline();
  if (gap >= timeline.End() || ForGap(gap, Detail::kSummary)->worst != Status::kRegression) return {};
  const GapReader read_gap = SummaryReader();
  std::map<NightlyIndex, Regressions> by_gap;
  for (const Regression& step : FindStepsAround(snapshot(), read_gap, gap)) {
    const auto followed =
        std::make_shared<const Regression>(FollowRegression(snapshot(), read_gap, step, *snapshot().line().Tip()));
    const auto [after, through] = WidestWindow(step);
    for (NightlyIndex held = timeline.IndexFrom(after + 1); held <= timeline.IndexFrom(through); ++held) {
      by_gap[held].push_back(followed);
    }
  }
  for (const auto& [held, regressions] : by_gap) view_.regressions->Keep(held, regressions);
  return by_gap[gap];
}

std::shared_ptr<const Regression> Assessor::RegressionOfOwnRun(const PlacedPull& pull, const Isolated& isolated) {
  if (isolated.worst != Status::kRegression || !pull.Mapped()) return nullptr;
  std::vector<Row> rows = OpenOwnRegressions(snapshot(), pull, isolated);
  if (rows.empty()) return nullptr;
  return std::make_shared<const Regression>(FollowRegression(
      snapshot(), SummaryReader(), StepOfOwnRun(pull.number, std::move(rows)), *snapshot().line().Tip()));
}

std::shared_ptr<const Regression> Assessor::RegressionOfOwnRun(const PlacedPull& pull) {
  // Only series that the nightlies do not judge count here, so their rows are not needed.
  return RegressionOfOwnRun(pull, CompareIsolated(record_, pull, {}, Detail::kSummary));
}

Regressions Assessor::NightlyRegressionsBetween(NightlyIndex first, NightlyIndex end) {
  const Timeline& timeline = snapshot().timeline();
  Regressions found;
  for (NightlyIndex gap = first; gap < std::min(end, timeline.End()); ++gap) {
    for (auto& regression : RegressionsAt(gap)) {
      if (regression->post == timeline.At(gap).place) found.push_back(std::move(regression));
    }
  }
  std::ranges::stable_sort(found, std::greater(), [](const auto& one) { return std::pair(one->post, one->pre); });
  return found;
}

Regressions Assessor::RegressionsBetween(NightlyIndex first, NightlyIndex end) {
  const Timeline& timeline = snapshot().timeline();
  if (first >= end || first > timeline.End()) return {};
  Regressions found = NightlyRegressionsBetween(first, end);
  const Place through = end > timeline.End() ? snapshot().line().End() : timeline.At(end - 1).place;
  const auto pulls = snapshot().pulls().Between(timeline.PlaceBefore(first), through);
  for (auto pull = pulls.rbegin(); pull != pulls.rend(); ++pull) {
    Checkpoint();
    if (auto own = RegressionOfOwnRun(**pull)) found.push_back(std::move(own));
  }
  std::ranges::stable_sort(found, std::greater(), [&](const auto& one) { return PlaceOf(*one); });
  return found;
}

Regressions Assessor::AllRegressions() { return RegressionsBetween(NightlyIndex(0), snapshot().timeline().End() + 1); }

Place Assessor::PlaceOf(const Regression& regression) const {
  return regression.own_run ? snapshot().pulls().Find(regression.landed.pulls.front())->place() : *regression.post;
}

Regression Assessor::AsOf(const Regression& regression, Place last) {
  const bool sees_all = !regression.own_run && snapshot().timeline().IndexFrom(last + 1) == snapshot().timeline().End();
  return sees_all ? regression : FollowRegression(snapshot(), SummaryReader(), regression, last);
}

std::shared_ptr<const Regression> Assessor::FindRegression(std::string_view id) {
  if (id.starts_with(kOwnRunIdPrefix)) {
    const auto number = ParseInteger(id.substr(kOwnRunIdPrefix.size()));
    if (!number || *number < 1 || *number > std::numeric_limits<int>::max()) return nullptr;
    const PlacedPull* pull = snapshot().pulls().Find(PrNumber(static_cast<int>(*number)));
    return pull == nullptr ? nullptr : RegressionOfOwnRun(*pull);
  }
  const std::string_view commit = id.substr(0, id.find('-'));
  if (!IsCommitPrefix(commit)) return nullptr;
  // The nightly is sought by name, since a prefix that is short enough for an id need not be unique on the line.
  const Timeline& timeline = snapshot().timeline();
  for (NightlyIndex post(0); post < timeline.End(); ++post) {
    if (!snapshot().CommitAt(timeline.At(post).place).starts_with(commit)) continue;
    // Probes may have moved its window to any gap since the scheduled nightly before.
    for (NightlyIndex gap = post - std::min(post.value(), kRecentNightlies); gap <= post; ++gap) {
      for (auto& regression : RegressionsAt(gap)) {
        if (regression->id == id || std::ranges::count(regression->aliases, id) > 0) return std::move(regression);
      }
    }
  }
  return nullptr;
}

Regressions Assessor::FixesOf(const PlacedPull& pull) {
  if (!pull.Mapped()) return {};
  const Timeline& timeline = snapshot().timeline();
  const NightlyIndex gap = timeline.IndexFrom(pull.place());
  Regressions found;
  const auto add = [&](const std::shared_ptr<const Regression>& one) {
    if (one == nullptr || !one->recovery || !std::ranges::binary_search(one->recovery->fixed_by, pull.number)) return;
    if (std::ranges::none_of(found, [&](const auto& known) { return known->id == one->id; })) found.push_back(one);
  };
  std::ranges::for_each(NightlyRegressionsBetween(gap - std::min(gap.value(), kRecentNightlies), gap), add);
  // A revert says what it undoes, however long ago that was.
  for (const Place reverted : snapshot().RevertedBetween(pull.first_place - 1, pull.place())) {
    std::ranges::for_each(RegressionsAt(timeline.IndexFrom(reverted)), add);
    for (const PlacedPull* one : snapshot().pulls().Between(reverted - 1, reverted)) add(RegressionOfOwnRun(*one));
  }
  return found;
}

}  // namespace nightjar
