#include "analysis/regress/recovery.h"

#include <algorithm>
#include <map>
#include <set>
#include <vector>

#include "analysis/compare/noise.h"
#include "analysis/judge/bands.h"
#include "analysis/judge/learned_judge.h"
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
        series_(snapshot.catalog()[row.series]),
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
    bool needs_stay = false;
    std::vector<StepLevels> reverted_earlier;
    double value = ValueAt(post_);
    for (size_t point = post_ + 1; point < end_; ++point) {
      const double value_before = value;
      AddEarlierStepsRevertedAt(point, reverted_earlier);
      // What those reverts took off is no sign that this step has gone.
      value = ValueAt(point);
      for (const StepLevels& earlier : reverted_earlier) value = earlier.AddedTo(value);
      if (IsEndedByRevert(point, value, value_before)) return ComebackAt(point);
      const bool halfway = step_.IsHalfwayBack(value);
      const auto is_back = [&] {
        if (!reverted_earlier.empty()) return halfway && IsNearBefore(value);
        return (halfway || ask_always) && IsBackAt(snapshot_, row_, PlaceAt(point));
      };
      if (!back && is_back()) {
        back = point;
        needs_stay = needs_stay || LooksDead(value);
      } else if (back && !halfway && !is_back()) {
        if (IsNewStep(*back, point)) return ComebackAt(FirstOfStay(*back));
        back.reset();
        // Once a good night has misled, only a whole stay counts. Else a regression would end and return with the
        // noise.
        needs_stay = true;
      }
      if (back && point + 1 - *back >= kNightliesToStayBack) return ComebackAt(FirstOfStay(*back));
    }
    return back && !needs_stay ? std::optional(ComebackAt(FirstOfStay(*back))) : std::nullopt;
  }

  Comeback ComebackAt(size_t point) const { return {PlaceAt(point - 1), PlaceAt(point), RevertedAt(point)}; }

  std::optional<Place> RevertedAt(size_t point) const {
    return RevertThatUndoes(snapshot_, row_.series, *row_.pre_place, post_, step_, point);
  }

  // A run that measured nothing often reports zero.
  bool LooksDead(double value) const { return value <= 0 && step_.before > 0 && !series_.band->in_points; }

  // The bands know no noise, and pre may have been a good night, so they let a watch pass.
  bool IsNearBefore(double value) const {
    const Row rest = CompareValues(row_.series, series_, step_.before, value);
    if (!row_.level) return rest.band != Status::kRegression;
    return Worsening(rest, series_).value_or(0) <= ToleratedRestPct(row_, series_);
  }

  // True if a revert at `point` brings the series back, or takes the whole step off what has come on top of it.
  bool IsEndedByRevert(size_t point, double value, double value_before) const {
    if (!RevertedAt(point) || LooksDead(value)) return false;
    const auto is_back = [&](double level) { return step_.IsHalfwayBack(level) && IsNearBefore(level); };
    return is_back(value) || is_back(StepLevels{value_before, value}.AddedTo(step_.after));
  }

  // True if the series, back since `back`, slips at `point` by a regression of its own. The bands also see one in the
  // night after a lucky one.
  bool IsNewStep(size_t back, size_t point) const {
    const bool lucky_night = !row_.level && point == back + 1 && back - post_ >= kNightliesToStayBack;
    return !lucky_night && RegressedRowAt(PlaceAt(point));
  }

  // Noise can hide a comeback for a night or two. It belongs where the series moved.
  size_t FirstOfStay(size_t point) const {
    while (point - 1 > post_ && step_.IsHalfwayBack(ValueAt(point - 1)) &&
           !CompareValues(row_.series, series_, ValueAt(point - 1), ValueAt(point)).improved) {
      --point;
    }
    return point;
  }

  // The series' row in the window that holds `place`, if that is a regression.
  std::optional<Row> RegressedRowAt(Place place) const {
    const auto adjacent = read_gap_(snapshot_.timeline().IndexFrom(place));
    const auto found = std::ranges::find(adjacent->flagged, row_.series, &Row::series);
    if (found == adjacent->flagged.end() || found->status != Status::kRegression) return std::nullopt;
    return *found;
  }

  void AddEarlierStepsRevertedAt(size_t point, std::vector<StepLevels>& steps) const {
    std::optional<Place> last_post;
    for (const Place reverted : snapshot_.RevertedBetween(PlaceAt(point - 1), PlaceAt(point))) {
      const auto earlier = reverted <= row_.pre_place && reverted > last_post ? RegressedRowAt(reverted) : std::nullopt;
      if (!earlier || !LevelsOf(*earlier).IsUndoneBy(ValueAt(point - 1), ValueAt(point))) continue;
      steps.push_back(LevelsOf(*earlier));
      last_post = earlier->post_place;
    }
  }

  const Snapshot& snapshot_;
  const GapReader& read_gap_;
  const Row& row_;
  const SeriesInfo& series_;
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

bool Overlap(const Comeback& a, const Comeback& b) { return a.pre < b.post && b.pre < a.post; }

// Twins narrow the window of a fix, as they do that of a step.
Comeback OverlapWithLatest(const std::vector<Comeback>& comebacks) {
  Comeback overlap = *std::ranges::max_element(comebacks, {}, &Comeback::post);
  for (const Comeback& one : comebacks) {
    if (Overlap(overlap, one)) overlap = {std::max(overlap.pre, one.pre), std::min(overlap.post, one.post)};
  }
  return overlap;
}

}  // namespace

std::optional<Comeback> FindComeback(const Snapshot& snapshot, const GapReader& read_gap, const Row& row, Place last) {
  return ComebackSearch(snapshot, read_gap, row, last).Find();
}

Recovery CreditRecovery(const Snapshot& snapshot, std::span<const Comeback> comebacks) {
  const Comeback& latest = *std::ranges::max_element(comebacks, {}, &Comeback::post);
  Recovery recovery{latest.pre, latest.post};
  std::map<Place, Revert> reverts;
  std::vector<Comeback> by_fix;
  for (const Comeback& one : comebacks) {
    const auto is_by_revert = [&](const Comeback& other) { return other.reverted && Overlap(one, other); };
    if (std::ranges::none_of(comebacks, is_by_revert)) by_fix.push_back(one);
    if (const auto revert = one.reverted ? RevertAt(snapshot, *one.reverted) : std::nullopt) {
      reverts[revert->place] = *revert;
    }
  }
  std::set<PrNumber> credited;
  for (const auto& [place, revert] : reverts) {
    if (revert.by) credited.insert(*revert.by);
    recovery.other_commits += revert.by ? 0 : 1;
    if (by_fix.empty()) recovery.revert = revert;
  }
  if (!by_fix.empty()) {
    const Comeback window = OverlapWithLatest(by_fix);
    for (const PlacedPull* pull : snapshot.pulls().Between(window.pre, window.post)) {
      if (!snapshot.IsInert(snapshot.PathsOf(*pull))) credited.insert(pull->number);
    }
    recovery.other_commits += snapshot.pulls().LandedBetween(window.pre, window.post).other_commits;
  }
  recovery.fixed_by.assign(credited.begin(), credited.end());
  return recovery;
}

}  // namespace nightjar
