#include "analysis/assess/triage.h"

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "analysis/assess/acknowledgements.h"
#include "analysis/compare/noise.h"
#include "analysis/judge/bands.h"

namespace nightjar {
namespace {

// Keeps the rows of the most urgent state.
void AddRegressedRow(const Snapshot& snapshot, Regression& regression, const Row& row, bool recovered) {
  const Acknowledgement* covering = Covering(snapshot, regression.landed.pulls, row);
  const TriageState state = recovered  ? TriageState::kRecovered
                            : covering ? TriageState::kAcknowledged
                                       : TriageState::kOpen;
  if (state < regression.state) return;
  if (state > regression.state) regression.rows.clear();
  regression.state = state;
  regression.acknowledgement = covering;
  regression.rows.push_back(row);
}

}  // namespace

bool HasRecovered(const Snapshot& snapshot, const Row& row, Place last) {
  const Column& column = snapshot.timeline()[row.series];
  const size_t end = column.From(last + 1);
  return end > 0 && column.places()[end - 1] > row.post_place && IsBackAt(snapshot, row, column.places()[end - 1]);
}

std::string_view Name(TriageState state) {
  static constexpr std::array kNames = {"recovered", "dismissed", "acknowledged", "open"};
  return kNames.at(static_cast<size_t>(state));
}

std::vector<Regression> FindRegressions(Assessor& assessor, std::span<const Assessment> pulls,
                                        std::optional<Place> last) {
  const Snapshot& snapshot = assessor.snapshot();
  // By post and pre; for an own run, by its PR's place and number.
  std::map<std::tuple<Place, std::optional<Place>, std::optional<PrNumber>>, Regression, std::greater<>> found;
  std::set<std::pair<SeriesId, Place>> seen;
  const auto add_nightlies = [&](const Adjacent& adjacent) {
    for (const Row& row : adjacent.flagged) {
      if (row.status != Status::kRegression || !seen.emplace(row.series, *row.post_place).second) continue;
      const Window& window = *adjacent.WindowOf(row, snapshot.catalog());
      const auto [entry, is_new] = found.try_emplace({window.post, window.pre, std::nullopt});
      if (is_new) entry->second = {.pre = window.pre, .post = window.post, .landed = window};
      AddRegressedRow(snapshot, entry->second, row, last && HasRecovered(snapshot, row, *last));
    }
  };
  const Adjacent* previous = nullptr;
  for (const Assessment& assessment : pulls) {
    const PlacedPull& pull = *assessment.pull;
    if (assessment.verdict < Verdict::kRegression || !pull.Mapped()) continue;
    if (assessment.adjacent.get() != previous) add_nightlies(*assessment.adjacent);
    previous = assessment.adjacent.get();
    if (!assessment.own_regression_open) continue;
    Regression& own = found[{pull.place(), std::nullopt, pull.number}];
    own = {.own_run = true, .landed = {{pull.number}}, .likely = {pull.number}};
    for (const Row& row : OpenOwnRegressions(snapshot, pull, assessment.isolated)) {
      AddRegressedRow(snapshot, own, row, false);
    }
  }
  std::vector<Regression> regressions;
  for (auto& [key, regression] : found) {
    SortWorstFirst(regression.rows, snapshot.catalog());
    if (!regression.own_run) regression.likely = LikelyAmong(snapshot, regression.landed.pulls, regression.rows);
    regressions.push_back(std::move(regression));
  }
  return regressions;
}

std::vector<Regression> RecentRegressions(Assessor& assessor, Place last, int nightlies) {
  const Snapshot& snapshot = assessor.snapshot();
  const Timeline& timeline = snapshot.timeline();
  const std::optional<Place> after = timeline.PlaceBefore(timeline.IndexFrom(last + 1), nightlies + 1);
  std::vector<Assessment> regressed;
  for (const PlacedPull* pull : snapshot.pulls().Between(after, last)) {
    Assessment assessment = assessor.Assess(*pull, Detail::kSummary);
    if (assessment.verdict >= Verdict::kRegression) regressed.push_back(std::move(assessment));
  }
  return FindRegressions(assessor, regressed, last);
}

}  // namespace nightjar
