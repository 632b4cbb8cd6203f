#include "analysis/assess/acknowledgements.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "analysis/assess/regressed_steps.h"
#include "analysis/judge/bands.h"
#include "base/error.h"
#include "base/text.h"

namespace nightjar {
namespace {

// A rerun moves a figure a little, and that must not reopen what was accepted. A change is still about the size that
// was accepted while it has grown by at most this share, or by the width of its clean band if that is more.
constexpr double kAcceptedGrowth = 0.25;

bool Accepts(const std::vector<AcceptedChange>& changes, const Row& row, const SeriesInfo& series) {
  const std::string key = KeyWithTestbed(series);
  const std::optional<double> worse_by = Worsening(row, series);
  return std::ranges::any_of(changes, [&](const AcceptedChange& accepted) {
    if (accepted.series != key) return false;
    if (!accepted.worse_by) return true;
    return worse_by &&
           *worse_by <= *accepted.worse_by + std::max(*accepted.worse_by * kAcceptedGrowth, series.band->clean);
  });
}

// The acknowledgement, on any of `pulls`, that accepted this regressed row at about its present size. A joint
// regression is one finding, so any of its PRs may acknowledge it. Null if none did.
const Acknowledgement* Covering(const Snapshot& snapshot, const std::vector<PrNumber>& pulls, const Row& row) {
  for (const PrNumber number : pulls) {
    const Acknowledgement* one = snapshot.FindAcknowledgement(number);
    if (one == nullptr || one->verdict != Verdict::kRegression) continue;
    if (one->covers_all || Accepts(one->changes, row, snapshot.catalog()[row.series])) return one;
  }
  return nullptr;
}

// Noise has no size, and what a night did to one scenario it may have done to its twin.
bool Dismisses(const Rules& rules, const std::vector<AcceptedChange>& changes, const SeriesInfo& series) {
  return std::ranges::any_of(changes, [&](const AcceptedChange& named) {
    const std::vector<std::string_view> parts = Split(named.series, '\0');
    return parts.size() >= 3 &&
           AreTwins(rules, {std::string(parts[0]), std::string(parts[1]), std::string(parts[2])}, series);
  });
}

// A probe narrows a window, so a decision is about any that overlaps the one that it was made on.
bool Overlaps(const Snapshot& snapshot, const TriageDecision& decision, const Row& row) {
  const std::optional<Place> pre = snapshot.line().Find(decision.pre_commit).place;
  const std::optional<Place> post = snapshot.line().Find(decision.post_commit).place;
  return pre && post && pre < row.post_place && row.pre_place < post;
}

template <typename Predicate>
Acceptance FindAcceptance(const Snapshot& snapshot, const std::vector<PrNumber>& pulls, const Row& row,
                          Predicate is_meant) {
  using Kind = TriageDecision::Kind;
  if (const Acknowledgement* on_pull = Covering(snapshot, pulls, row)) return {on_pull};
  const SeriesInfo& series = snapshot.catalog()[row.series];
  Acceptance found;
  for (const TriageDecision& one : snapshot.decisions()) {
    if (one.kind == Kind::kAcknowledge && is_meant(one) && Accepts(one.changes, row, series)) return {.decision = &one};
    if (one.kind == Kind::kDismiss && is_meant(one) && Dismisses(snapshot.rules(), one.changes, series)) {
      found.decision = &one;
    }
  }
  return found;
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

TriageState Acceptance::State() const {
  if (decision != nullptr && decision->kind == TriageDecision::Kind::kDismiss) return TriageState::kDismissed;
  return decision != nullptr || acknowledgement != nullptr ? TriageState::kAcknowledged : TriageState::kOpen;
}

Acceptance AcceptanceOf(const Snapshot& snapshot, const Row& row) {
  const std::vector<PrNumber> pulls = snapshot.pulls().LandedBetween(row.pre_place, *row.post_place).pulls;
  return FindAcceptance(snapshot, pulls, row, [&](const TriageDecision& one) { return Overlaps(snapshot, one, row); });
}

Acceptance AcceptanceOfOwnRun(const Snapshot& snapshot, PrNumber pr, const Row& row) {
  return FindAcceptance(snapshot, {pr}, row, [&](const TriageDecision& one) { return one.pr == pr; });
}

const TriageDecision* AcceptanceOfRangeRow(const Snapshot& snapshot, const Row& row) {
  for (const TriageDecision& one : snapshot.decisions()) {
    if (one.kind != TriageDecision::Kind::kAcknowledgeRow) continue;
    const bool meant = one.pre_commit.empty() || Overlaps(snapshot, one, row);
    if (meant && Accepts(one.changes, row, snapshot.catalog()[row.series])) return &one;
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
