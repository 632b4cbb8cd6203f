#include "analysis/assess/assessor.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/checkpoint.h"
#include "base/error.h"
#include "base/stages.h"

namespace nightjar {

std::shared_ptr<const Adjacent> Assessor::ForGap(NightlyIndex gap, Detail detail) {
  LastGap& last = last_[static_cast<size_t>(detail)];
  if (last.adjacent != nullptr && last.gap == gap) return last.adjacent;
  std::shared_ptr<const Adjacent> adjacent = view_.cache->Find(snapshot(), gap, detail);
  if (adjacent == nullptr && detail == Detail::kSummary) adjacent = own_summaries_[gap];
  if (adjacent == nullptr) {
    Checkpoint();
    adjacent = std::make_shared<const Adjacent>(CompareAdjacent(record_, *view_.judge, gap, detail));
    view_.cache->Keep(snapshot(), gap, detail, adjacent);
    if (detail == Detail::kSummary) own_summaries_[gap] = adjacent;
  }
  last = {gap, adjacent};
  return adjacent;
}

GapReader Assessor::SummaryReader() {
  return [this](NightlyIndex gap) { return ForGap(gap, Detail::kSummary); };
}

Assessment Assessor::Assess(const PlacedPull& pull, Detail detail) {
  Checkpoint();
  const StageTimer timer(Stage::kCompare);
  const Timeline& timeline = snapshot().timeline();
  // No nightly contains a PR that has no place.
  const NightlyIndex gap = pull.Mapped() ? timeline.IndexFrom(pull.place()) : timeline.End();
  Assessment assessment{.pull = &pull, .adjacent = ForGap(gap, detail)};
  assessment.isolated = CompareIsolated(record_, pull, assessment.adjacent->flagged, detail);
  if (assessment.adjacent->worst == Status::kRegression) assessment.regressions = RegressionsAt(gap);
  if (auto own = RegressionOfOwnRun(pull, assessment.isolated)) assessment.regressions.push_back(std::move(own));
  if (const std::vector<Failure>& failures = assessment.adjacent->failures; !failures.empty()) {
    for (const auto& episode : AllFailureEpisodes()) {
      const auto held = [&](const Failure& failure) { return episode->Holds(snapshot(), failure); };
      if (std::ranges::any_of(failures, held)) assessment.episodes.push_back(episode);
    }
  }
  Conclude(snapshot(), SummaryReader(), assessment);
  return assessment;
}

Assessment Assessor::Assess(PrNumber number, Detail detail) {
  const PlacedPull* pull = snapshot().pulls().Find(number);
  if (pull == nullptr || !(snapshot().Concerns(*pull) || snapshot().Awaits(*pull))) {
    throw NotFoundError(fmt::format("no PR {} is known to be merged into {}", number, snapshot().branch()));
  }
  return Assess(*pull, detail);
}

const std::optional<NextProbe>& Assessor::ProbeFor(const Assessment& assessment) {
  static const std::optional<NextProbe> kNone;
  const bool flagged = assessment.verdict == Verdict::kRegression || assessment.verdict == Verdict::kWatch;
  if (!flagged || assessment.acknowledgement != nullptr) return kNone;
  if (probed_ != assessment.adjacent) {
    probe_ = SuggestProbe(snapshot(), assessment.adjacent->flagged, assessment.regressions);
    probed_ = assessment.adjacent;
  }
  return probe_;
}

std::optional<NextProbe> Assessor::ProbeFor(const Regression& regression) {
  if (regression.own_run) return std::nullopt;
  return SuggestProbe(snapshot(), regression.rows, RegressionsAt(snapshot().timeline().IndexFrom(*regression.post)));
}

}  // namespace nightjar
