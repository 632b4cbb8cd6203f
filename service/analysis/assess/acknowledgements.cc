#include "analysis/assess/acknowledgements.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "analysis/judge/bands.h"
#include "analysis/regress/acceptance.h"
#include "base/error.h"

namespace nightjar {
namespace {

// Each regression that stands needs one. The last is named, so a sharer's goes before the own run's.
const Acknowledgement* CoveringEveryRegression(const Snapshot& snapshot, const Assessment& assessment) {
  const PlacedPull& pull = *assessment.pull;
  const Acknowledgement* standing = nullptr;
  for (const Row& row : assessment.isolated.flagged) {
    if (row.status != Status::kRegression) continue;
    if (const Acknowledgement* own = Covering(snapshot, {pull.number}, row)) {
      standing = own;
    } else if (!pull.Mapped() || !NightliesJudge(snapshot, row.series, pull.place())) {
      // Where they do judge it, the nightlies' word replaces the own run's.
      return nullptr;
    }
  }
  for (const Row& row : assessment.adjacent->flagged) {
    if (row.status != Status::kRegression) continue;
    standing = Covering(snapshot, assessment.adjacent->WindowOf(row, snapshot.catalog())->pulls, row);
    if (standing == nullptr) break;
  }
  return standing;
}

// Where the PR is a suspect of one regression and cleared of another, it speaks only for the first.
std::set<SeriesId> SeriesOfOthers(const Assessment& assessment) {
  const auto suspects_it = [&](const auto& one) { return one->Suspects(assessment.pull->number); };
  std::set<SeriesId> series;
  if (std::ranges::none_of(assessment.regressions, suspects_it)) return series;
  for (const auto& regression : assessment.regressions) {
    if (suspects_it(regression)) continue;
    for (const Row& row : regression->all_rows) series.insert(row.series);
  }
  return series;
}

}  // namespace

const Acknowledgement* StandingAcknowledgement(const Snapshot& snapshot, const Assessment& assessment) {
  if (assessment.verdict == Verdict::kFailure || assessment.verdict <= Verdict::kPending) return nullptr;
  if (assessment.verdict == Verdict::kRegression) return CoveringEveryRegression(snapshot, assessment);
  const Acknowledgement* own = snapshot.FindAcknowledgement(assessment.pull->number);
  if (own == nullptr || own->covers_all) return own;
  if (own->changes.empty()) return own->verdict == assessment.verdict ? own : nullptr;
  // What was accepted at some size also covers a watch of the same rows.
  const auto covered = [&](const Row& row) { return Covering(snapshot, {own->pr}, row) != nullptr; };
  return assessment.verdict == Verdict::kWatch && std::ranges::all_of(assessment.LeadingRows(), covered) ? own
                                                                                                         : nullptr;
}

Acknowledgement MakeAcknowledgement(const Snapshot& snapshot, const Assessment& assessment, std::string who,
                                    std::string why, Time now) {
  const PrNumber number = assessment.pull->number;
  if (assessment.verdict == Verdict::kFailure) {
    throw ConflictError(fmt::format(
        "PR {} has a non-zero failure counter, which cannot be acknowledged; if the run was wrong, retract it",
        number));
  }
  if (assessment.verdict <= Verdict::kPending) {
    throw ConflictError(
        fmt::format("PR {} is {}, so there is nothing to acknowledge", number, Name(assessment.verdict)));
  }
  Acknowledgement made{number, std::move(who), std::move(why), now, assessment.verdict};
  // A series has one size. The nightlies' goes first, so that a worse own run does not widen what they may show.
  std::set<SeriesId> listed = SeriesOfOthers(assessment);
  for (const auto* rows : {&assessment.adjacent->flagged, &assessment.isolated.flagged}) {
    for (const Row& row : *rows) {
      const SeriesInfo& series = snapshot.catalog()[row.series];
      // Before the merge, a watch may be a regression that one run could not confirm.
      const bool counts = row.status == Status::kRegression || !assessment.pull->Merged();
      if (!counts || !listed.insert(row.series).second) continue;
      made.changes.push_back({KeyWithTestbed(series), Worsening(row, series)});
    }
  }
  return made;
}

}  // namespace nightjar
