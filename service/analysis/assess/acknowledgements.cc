#include "analysis/assess/acknowledgements.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "analysis/judge/bands.h"
#include "base/error.h"

namespace nightjar {
namespace {

// A rerun moves a figure a little, and that must not reopen what was accepted. A change is still about the size that
// was accepted while it has grown by at most this share, or by the width of its clean band if that is more.
constexpr double kAcceptedGrowth = 0.25;

bool Accepts(const Acknowledgement& acknowledgement, const Row& row, const SeriesInfo& series) {
  const std::string key = KeyWithTestbed(series);
  const std::optional<double> worse_by = Worsening(row, series);
  return std::ranges::any_of(acknowledgement.changes, [&](const AcceptedChange& accepted) {
    if (accepted.series != key) return false;
    if (!accepted.worse_by) return true;
    return worse_by &&
           *worse_by <= *accepted.worse_by + std::max(*accepted.worse_by * kAcceptedGrowth, series.band->clean);
  });
}

// Each regression that stands needs one. The last is named, so a sharer's goes before the own run's.
const Acknowledgement* CoveringEveryRegression(const Snapshot& snapshot, const Assessment& assessment) {
  const PlacedPull& pull = *assessment.pull;
  const Acknowledgement* standing = nullptr;
  for (const Row& row : assessment.isolated.rows) {
    if (row.status != Status::kRegression) continue;
    if (const Acknowledgement* own = Covering(snapshot, {pull.number}, row)) {
      standing = own;
    } else if (!NightliesJudge(snapshot, row.series, pull.place())) {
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

}  // namespace

const Acknowledgement* Covering(const Snapshot& snapshot, const std::vector<PrNumber>& pulls, const Row& row) {
  for (const PrNumber number : pulls) {
    const Acknowledgement* one = snapshot.FindAcknowledgement(number);
    if (one == nullptr || one->verdict != Verdict::kRegression) continue;
    if (one->covers_all || Accepts(*one, row, snapshot.catalog()[row.series])) return one;
  }
  return nullptr;
}

const Acknowledgement* StandingAcknowledgement(const Snapshot& snapshot, const Assessment& assessment) {
  if (assessment.verdict == Verdict::kFailure || assessment.verdict <= Verdict::kPending) return nullptr;
  if (assessment.verdict == Verdict::kRegression) return CoveringEveryRegression(snapshot, assessment);
  const Acknowledgement* own = snapshot.FindAcknowledgement(assessment.pull->number);
  return own != nullptr && (own->verdict == assessment.verdict || own->covers_all) ? own : nullptr;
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
  std::set<SeriesId> listed;
  for (const auto* rows : {&assessment.adjacent->flagged, &assessment.isolated.rows}) {
    for (const Row& row : *rows) {
      const SeriesInfo& series = snapshot.catalog()[row.series];
      if (row.status != Status::kRegression || !listed.insert(row.series).second) continue;
      made.changes.push_back({KeyWithTestbed(series), Worsening(row, series)});
    }
  }
  return made;
}

}  // namespace nightjar
