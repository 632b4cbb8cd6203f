#include "analysis/assess/triage.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "analysis/compare/noise.h"
#include "analysis/judge/bands.h"
#include "base/error.h"

namespace nightjar {
namespace {

std::string KeyOf(const Series& series) { return SeriesKey(series.scenario, series.backend, series.metric); }

// A joint regression is one finding, so any of its PRs may acknowledge it.
const Acknowledgement* Covering(const Project& project, const std::vector<int>& pulls, const Row& row) {
  for (const int number : pulls) {
    const Acknowledgement* one = project.FindAcknowledgement(number);
    if (one == nullptr || one->verdict != Verdict::kRegression) continue;
    const std::string key = KeyOf(project.catalog()[row.series]);
    if (one->covers_all || std::count(one->series.begin(), one->series.end(), key) > 0) return one;
  }
  return nullptr;
}

bool JudgedByNightlies(const Project& project, const PlacedPull& pull, SeriesId id) {
  const Timeline& timeline = project.timeline();
  const Column& column = timeline[id];
  const size_t post = column.From(pull.location.place);
  return post > 0 && post < column.places.size() &&
         timeline.CountBefore(column.places[post]) - timeline.CountBefore(column.places[post - 1]) <=
             project.rules().max_gap;
}

// Keeps the rows of the most urgent state.
void AddRegressedRow(const Project& project, Regression& regression, const Row& row, bool recovered) {
  const Acknowledgement* covering = Covering(project, regression.landed.pulls, row);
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

bool HasRecovered(const Project& project, const Row& row, int last) {
  const Column& column = project.timeline()[row.series];
  const size_t end = column.From(last + 1);
  return end > 0 && column.places[end - 1] > row.post_place && IsBackAt(project, row, column.places[end - 1]);
}

std::string_view Name(TriageState state) {
  return state == TriageState::kOpen ? "open" : state == TriageState::kAcknowledged ? "acknowledged" : "recovered";
}

std::vector<Regression> FindRegressions(Verdicts& verdicts, std::span<const PullVerdict> pulls, int last) {
  const Project& project = verdicts.project();
  std::map<std::tuple<int, int, int>, Regression, std::greater<>> found;  // By post, pre, and the PR of an own run.
  std::set<std::pair<SeriesId, int>> seen;
  const Adjacent* previous = nullptr;
  for (const PullVerdict& result : pulls) {
    if (result.verdict < Verdict::kRegression) continue;
    for (const Row& row : std::exchange(previous, result.adjacent.get()) == result.adjacent.get()
                              ? std::span<const Row>()
                              : std::span<const Row>(result.adjacent->rows)) {
      if (row.status != Status::kRegression || !seen.emplace(row.series, row.post_place).second) continue;
      const Window& window = *result.adjacent->WindowOf(row, project.catalog());
      auto& entry = found
                        .try_emplace({window.post, window.pre, 0},
                                     Regression{.pre = window.pre, .post = window.post, .landed = window})
                        .first->second;
      AddRegressedRow(project, entry, row, HasRecovered(project, row, last));
    }
    const PlacedPull& pull = *result.pull;
    for (const Row& row : result.isolated.rows) {
      if (row.status != Status::kRegression || !pull.Mapped() || JudgedByNightlies(project, pull, row.series)) continue;
      const Regression own{.own_run = true, .landed = {{pull.number}}, .likely = {pull.number}};
      AddRegressedRow(project, found.try_emplace({pull.location.place, -1, pull.number}, own).first->second, row,
                      false);
    }
  }
  std::vector<Regression> regressions;
  for (auto& [key, regression] : found) {
    SortWorstFirst(regression.rows, project.catalog());
    if (!regression.own_run) regression.likely = verdicts.LikelyAmong(regression.landed.pulls, regression.rows);
    regressions.push_back(std::move(regression));
  }
  return regressions;
}

std::vector<Regression> RecentRegressions(Verdicts& verdicts, int last, int nightlies) {
  const Project& project = verdicts.project();
  const int before = project.timeline().CountBefore(last + 1) - nightlies - 1;
  std::vector<PullVerdict> regressed;
  for (const PlacedPull* pull :
       project.pulls().Between(before < 0 ? -1 : project.timeline().Nightlies()[before].place, last)) {
    PullVerdict result = verdicts.For(*pull, Detail::kSummary);
    if (result.verdict >= Verdict::kRegression) regressed.push_back(std::move(result));
  }
  return FindRegressions(verdicts, regressed, last);
}

const Acknowledgement* StandingAcknowledgement(const Project& project, const PullVerdict& result) {
  const Acknowledgement* own = project.FindAcknowledgement(result.pull->number);
  if (result.verdict == Verdict::kFailure || result.verdict <= Verdict::kPending) return nullptr;
  if (result.verdict != Verdict::kRegression) {
    return own != nullptr && (own->verdict == result.verdict || own->covers_all) ? own : nullptr;
  }
  const Acknowledgement* standing = nullptr;
  for (const auto* rows : {&result.isolated.rows, &result.adjacent->rows}) {
    for (const Row& row : *rows) {
      if (row.status != Status::kRegression) continue;
      const Window* window = result.adjacent->WindowOf(row, project.catalog());
      const Acknowledgement* one =
          Covering(project, window != nullptr ? window->pulls : std::vector{result.pull->number}, row);
      // The nightlies' word on a series replaces the branch run's.
      if (one == nullptr && (window != nullptr || !JudgedByNightlies(project, *result.pull, row.series))) {
        return nullptr;
      }
      if (one != nullptr) standing = one;
    }
  }
  return standing;
}

Acknowledgement MakeAcknowledgement(const Project& project, const PullVerdict& result, std::string who, std::string why,
                                    Time now) {
  const int number = result.pull->number;
  if (result.verdict == Verdict::kFailure) {
    throw ConflictError(fmt::format(
        "PR {} has a non-zero failure counter, which cannot be acknowledged; if the run was wrong, retract it",
        number));
  }
  if (result.verdict <= Verdict::kPending) {
    throw ConflictError(fmt::format("PR {} is {}, so there is nothing to acknowledge", number, Name(result.verdict)));
  }
  Acknowledgement made{number, std::move(who), std::move(why), now, result.verdict};
  for (const auto* rows : {&result.adjacent->rows, &result.isolated.rows}) {
    for (const Row& row : *rows) {
      if (IsFlagged(row.status)) made.series.push_back(KeyOf(project.catalog()[row.series]));
    }
  }
  return made;
}

}  // namespace nightjar
