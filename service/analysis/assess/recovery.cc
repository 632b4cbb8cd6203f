#include "analysis/assess/recovery.h"

#include <algorithm>

#include "analysis/compare/noise.h"
#include "analysis/judge/bands.h"
#include "analysis/judge/undone_steps.h"

namespace nightjar {
namespace {

// A series that has been back for this many nightlies has recovered for good.
constexpr size_t kNightliesToStayBack = 3;

// Follows one row's series from its post on.
class ComebackSearch {
 public:
  ComebackSearch(const Snapshot& snapshot, const GapReader& read_gap, const Row& row, Place last)
      : snapshot_(snapshot),
        read_gap_(read_gap),
        row_(row),
        column_(snapshot.timeline()[row.series]),
        step_(LevelsOf(row)),
        post_(column_.From(*row.post_place)),
        end_(column_.From(last + 1)) {}

  std::optional<Comeback> Find() const {
    if (end_ <= post_ + 1) return std::nullopt;
    // Asking the judge is costly, so bare values pick the nights to ask about. They miss a comeback on a slower
    // machine, or within a wide band, which the last night shows.
    const auto found = Scan(false);
    return found || !IsBackAt(snapshot_, row_, PlaceAt(end_ - 1)) ? found : Scan(true);
  }

 private:
  Place PlaceAt(size_t point) const { return column_.places()[point]; }
  double ValueAt(size_t point) const { return column_.values()[point]; }

  std::optional<Comeback> Scan(bool ask_always) const {
    std::optional<size_t> back;
    bool relapsed = false;
    // What the reverts of earlier steps have taken off, which is no sign that this one has gone.
    double taken_off = 0;
    for (size_t point = post_ + 1; point < end_; ++point) {
      if (const auto reverted = RevertThatUndoes(snapshot_, row_.series, *row_.pre_place, post_, step_, point)) {
        return Comeback{PlaceAt(point - 1), PlaceAt(point), reverted};
      }
      taken_off += EarlierStepsRevertedAt(point);
      const bool halfway = step_.IsHalfwayBack(ValueAt(point) + taken_off);
      const bool may_be_back = halfway || (ask_always && taken_off == 0);
      if (!back) {
        if (may_be_back && IsBackAt(snapshot_, row_, PlaceAt(point))) back = point;
      } else if (!halfway && !(may_be_back && IsBackAt(snapshot_, row_, PlaceAt(point)))) {
        if (RegressedRowAt(PlaceAt(point))) return ComebackAt(*back);
        back.reset();
        relapsed = true;
      }
      if (back && point + 1 - *back >= kNightliesToStayBack) return ComebackAt(*back);
    }
    // Once a good night has misled, only a whole stay counts. Else a regression would end and return with the noise.
    return back && !relapsed ? std::optional(ComebackAt(*back)) : std::nullopt;
  }

  // Noise can hide a comeback for a night or two. It belongs where the series moved.
  Comeback ComebackAt(size_t point) const {
    const SeriesInfo& series = snapshot_.catalog()[row_.series];
    while (point - 1 > post_ && step_.IsHalfwayBack(ValueAt(point - 1)) &&
           !CompareValues(row_.series, series, ValueAt(point - 1), ValueAt(point)).improved) {
      --point;
    }
    return {PlaceAt(point - 1), PlaceAt(point)};
  }

  // The series' row in the window that holds `place`, if that is a regression.
  std::optional<Row> RegressedRowAt(Place place) const {
    const auto adjacent = read_gap_(snapshot_.timeline().IndexFrom(place));
    const auto found = std::ranges::find(adjacent->flagged, row_.series, &Row::series);
    if (found == adjacent->flagged.end() || found->status != Status::kRegression) return std::nullopt;
    return *found;
  }

  double EarlierStepsRevertedAt(size_t point) const {
    for (const Place reverted : snapshot_.RevertedBetween(PlaceAt(point - 1), PlaceAt(point))) {
      const auto earlier = reverted <= row_.pre_place ? RegressedRowAt(reverted) : std::nullopt;
      if (earlier && LevelsOf(*earlier).IsUndoneBy(ValueAt(point - 1), ValueAt(point))) {
        return ValueAt(point - 1) - ValueAt(point);
      }
    }
    return 0;
  }

  const Snapshot& snapshot_;
  const GapReader& read_gap_;
  const Row& row_;
  const Column& column_;
  const StepLevels step_;
  const size_t post_;  // Indexes into the column.
  const size_t end_;
};

// That of a PR there, else of the commit.
std::optional<Revert> RevertAt(const Snapshot& snapshot, Place place) {
  for (const PlacedPull* pull : snapshot.pulls().Between(place - 1, place)) {
    if (const auto revert = snapshot.RevertOf(pull->number)) return revert;
  }
  return snapshot.RevertOf(place);
}

}  // namespace

std::optional<Comeback> FindComeback(const Snapshot& snapshot, const GapReader& read_gap, const Row& row, Place last) {
  return ComebackSearch(snapshot, read_gap, row, last).Find();
}

Recovery CreditRecovery(const Snapshot& snapshot, std::span<const Comeback> comebacks) {
  const Comeback& latest = *std::ranges::max_element(comebacks, {}, &Comeback::post);
  Recovery recovery{latest.pre, latest.post};
  // Twins narrow the window of a fix, as they do that of a step.
  Place after = latest.pre;
  Place through = latest.post;
  for (const Comeback& one : comebacks) {
    if (std::max(after, one.pre) >= std::min(through, one.post)) continue;
    after = std::max(after, one.pre);
    through = std::min(through, one.post);
    if (one.reverted && !recovery.revert) recovery.revert = RevertAt(snapshot, *one.reverted);
  }
  if (recovery.revert) {
    if (recovery.revert->by) recovery.fixed_by = {*recovery.revert->by};
    recovery.other_commits = recovery.revert->by ? 0 : 1;
    return recovery;
  }
  for (const PlacedPull* pull : snapshot.pulls().Between(after, through)) {
    if (!snapshot.IsInert(snapshot.PathsOf(*pull))) recovery.fixed_by.push_back(pull->number);
  }
  std::ranges::sort(recovery.fixed_by);
  recovery.other_commits = snapshot.pulls().LandedBetween(after, through).other_commits;
  return recovery;
}

}  // namespace nightjar
