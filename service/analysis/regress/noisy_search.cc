#include "analysis/regress/noisy_search.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "analysis/compare/noise.h"
#include "analysis/judge/bands.h"
#include "analysis/regress/acceptance.h"
#include "base/statistics.h"

namespace nightjar {
namespace {

// Nine in ten differences between two normal values lie within this many of their standard deviations.
constexpr double kUsualNoiseInDeviations = 2.33;
// Runs scatter as Student's t, whose heavy tails keep one wild run from deciding alone.
constexpr double kDegreesOfFreedom = 6;
// The probability that a stretch needs to be split further, and to be named as the culprit's.
constexpr double kSureToSplit = 0.8;
constexpr double kSureToEnd = 0.95;
// A value is off a level if it is this many deviations from it, and this share of the step.
constexpr double kOffLevelDeviations = 4;
constexpr double kOffLevelShare = 0.25;
// Nearer than this to its level, a commit would gain nothing from another run.
constexpr double kNearLevelDeviations = 0.5;
// This many runs off both levels are no accident, but a level of their own.
constexpr int kRunsForThirdLevel = 3;
// Up to this many nightlies on each side of the search help to fix its levels.
constexpr size_t kOuterNightlies = 5;
// Repeats are bounded for one commit, and for the search by the halvings that it needs without noise.
constexpr int kMostRunsOfCommit = 5;
constexpr int kMostRepeatsPerHalving = 3;

// One measured commit. Values are logarithms, signed so that higher is worse.
struct Measured {
  Place place;
  std::vector<double> costs;  // One for each run.

  int Runs() const { return static_cast<int>(costs.size()); }
};

struct Levels {
  double good = 0;
  double bad = 0;
};

// Stretch N lies between the points N and N + 1.
class NoisySearch {
 public:
  // Empty if a value has no logarithm.
  static std::optional<NoisySearch> Read(const Snapshot& snapshot, SeriesId id, SearchSpan span, double deviation) {
    NoisySearch search(snapshot, id, deviation);
    const Column& column = snapshot.timeline()[id];
    for (size_t point = span.first; point <= span.last; ++point) {
      Measured& measured = search.points_.emplace_back(Measured{column.places()[point]});
      for (const RunValue& run : RunValues(snapshot, id, measured.place)) {
        if (run.value <= 0) return std::nullopt;
        measured.costs.push_back(search.CostOf(run.value));
      }
      if (measured.costs.empty()) return std::nullopt;
    }
    search.before_ = search.OuterCosts(column, span.first, -1);
    search.after_ = search.OuterCosts(column, span.last, 1);
    return search;
  }

  std::optional<SearchAdvice> Advise(const Row& row) const {
    const size_t last = points_.size() - 1;
    std::optional<size_t> stray;
    for (size_t point = 1; point < last; ++point) {
      if (!IsOffBothLevels(point)) continue;
      if (points_[point].Runs() >= kRunsForThirdLevel) return std::nullopt;
      stray = point;
    }
    const std::vector<double> odds = Probabilities();
    const size_t best = std::ranges::max_element(odds) - odds.begin();
    std::optional<size_t> again = stray ? stray : DoubtfulBound(odds, best);
    if (!again && Suspects(best, best + 1) == 1) again = MisleadingEnd(row, best);
    if (!again || !MayRepeat()) return SearchAdvice{points_[best].place, points_[best + 1].place};
    return SearchAdvice{points_[std::max<size_t>(*again, 1) - 1].place, points_[std::min(*again + 1, last)].place,
                        points_[*again].place, points_[*again].Runs()};
  }

 private:
  NoisySearch(const Snapshot& snapshot, SeriesId id, double deviation)
      : snapshot_(snapshot),
        higher_is_better_(snapshot.catalog()[id].direction == Direction::kHigher),
        deviation_(deviation) {}

  double CostOf(double value) const { return higher_is_better_ ? -std::log(value) : std::log(value); }

  size_t Suspects(size_t from, size_t to) const {
    return SuspectPlaces(snapshot_, points_[from].place, points_[to].place).size();
  }

  // The nightlies beyond an end of the search, for as long as they stay at that end's level.
  std::vector<double> OuterCosts(const Column& column, size_t end, int direction) const {
    const double level = CostOf(column.values()[end]);
    std::vector<double> costs;
    for (auto point = static_cast<ptrdiff_t>(end) + direction;
         point >= 0 && point < std::ssize(column) && costs.size() < kOuterNightlies; point += direction) {
      const double value = column.values()[point];
      if (value <= 0 || std::abs(CostOf(value) - level) > kOffLevelDeviations * deviation_) break;
      costs.push_back(CostOf(value));
    }
    return costs;
  }

  // The medians of the points up to `last_good`, and of those from `first_bad`.
  Levels LevelsOf(size_t last_good, size_t first_bad) const {
    std::vector<double> good = before_;
    std::vector<double> bad = after_;
    for (size_t point = 0; point < points_.size(); ++point) {
      if (point <= last_good) std::ranges::copy(points_[point].costs, std::back_inserter(good));
      if (point >= first_bad) std::ranges::copy(points_[point].costs, std::back_inserter(bad));
    }
    return {MedianInPlace(good), MedianInPlace(bad)};
  }

  bool IsOffBothLevels(size_t point) const {
    const Levels ends = LevelsOf(0, points_.size() - 1);
    const double cost = Median(points_[point].costs);
    const double distance = std::min(std::abs(cost - ends.good), std::abs(cost - ends.bad));
    return distance > std::max(kOffLevelDeviations * deviation_, kOffLevelShare * (ends.bad - ends.good));
  }

  double LogLikelihood(const std::vector<double>& costs, double level) const {
    double sum = 0;
    for (const double cost : costs) {
      const double score = (cost - level) / deviation_;
      sum -= (kDegreesOfFreedom + 1) / 2 * std::log1p(score * score / kDegreesOfFreedom);
    }
    return sum;
  }

  // For each stretch, that it holds the step. Beforehand, every suspect is as likely as any other.
  std::vector<double> Probabilities() const {
    std::vector<double> odds;
    for (size_t stretch = 0; stretch + 1 < points_.size(); ++stretch) {
      const Levels levels = LevelsOf(stretch, stretch + 1);
      double log_odds = std::log(static_cast<double>(Suspects(stretch, stretch + 1)));
      log_odds += LogLikelihood(before_, levels.good) + LogLikelihood(after_, levels.bad);
      for (size_t point = 0; point < points_.size(); ++point) {
        log_odds += LogLikelihood(points_[point].costs, point <= stretch ? levels.good : levels.bad);
      }
      odds.push_back(log_odds);
    }
    const double highest = std::ranges::max(odds);
    for (double& one : odds) one = std::exp(one - highest);
    const double total = std::accumulate(odds.begin(), odds.end(), 0.0);
    for (double& one : odds) one /= total;
    return odds;
  }

  // The bound of the likeliest stretch that has more probability beyond it, if there is too much on the two sides.
  std::optional<size_t> DoubtfulBound(const std::vector<double>& odds, size_t best) const {
    const double allowed = 1 - (Suspects(best, best + 1) > 1 ? kSureToSplit : kSureToEnd);
    const auto open = [&](size_t point, double beyond) {
      return points_[point].Runs() < kMostRunsOfCommit ? beyond : 0;
    };
    const double earlier = open(best, std::accumulate(odds.begin(), odds.begin() + best, 0.0));
    const double later = open(best + 1, std::accumulate(odds.begin() + best + 1, odds.end(), 0.0));
    if (earlier + later <= allowed) return std::nullopt;
    return earlier > later ? best : best + 1;
  }

  // Verdicts compare neighbouring commits, so noise can still blame an innocent stretch, or spare the culprit's. Then
  // the end of that row which lies further from its level is measured again.
  std::optional<size_t> MisleadingEnd(const Row& row, size_t best) const {
    const size_t pre = std::ranges::find(points_, *row.pre_place, &Measured::place) - points_.begin();
    const bool regressed = row.status == Status::kRegression;
    if (pre == best && regressed) return std::nullopt;
    // A watch on an innocent stretch is worth a run only to outvote a wild one.
    const bool mild = pre != best && !regressed;
    const int most_runs = mild ? kRunsForThirdLevel : kMostRunsOfCommit;
    const Levels levels = LevelsOf(best, best + 1);
    std::optional<size_t> furthest;
    double furthest_off = deviation_ * (mild ? kOffLevelDeviations : kNearLevelDeviations);
    for (const size_t point : {pre, pre + 1}) {
      const double off = std::abs(Median(points_[point].costs) - (point <= best ? levels.good : levels.bad));
      if (off <= furthest_off || points_[point].Runs() >= most_runs) continue;
      furthest = point;
      furthest_off = off;
    }
    return furthest;
  }

  bool MayRepeat() const {
    int repeats = 0;
    for (size_t point = 1; point + 1 < points_.size(); ++point) repeats += points_[point].Runs() - 1;
    return repeats < kMostRepeatsPerHalving * Halvings(Suspects(0, points_.size() - 1));
  }

  const Snapshot& snapshot_;
  bool higher_is_better_;
  double deviation_;
  std::vector<Measured> points_;
  std::vector<double> before_, after_;
};

// True if the span as a whole is a regression that has neither gone again nor been accepted.
bool IsOpenSearch(const Snapshot& snapshot, const Row& row, SearchSpan span) {
  const Column& column = snapshot.timeline()[row.series];
  const SeriesInfo& series = snapshot.catalog()[row.series];
  Row whole = CompareValues(row.series, series, column.values()[span.first], column.values()[span.last]);
  whole.pre_place = column.places()[span.first];
  whole.post_place = column.places()[span.last];
  whole.baseline = row.baseline ? whole.pre : std::nullopt;
  // The learned judge also finds regressions inside the bands.
  const bool by_bands = series.judge == JudgeKind::kBands;
  const bool regressed =
      row.status == Status::kRegression || !by_bands ? Severity(whole, series) > 0 : whole.band == Status::kRegression;
  const bool recovered = span.last + 1 < column.size() && IsBackAt(snapshot, whole, column.places()[span.last + 1]);
  Row widened = row;
  widened.pre_place = whole.pre_place;
  widened.post_place = whole.post_place;
  return regressed && !recovered && AcceptanceOf(snapshot, widened).State() == TriageState::kOpen;
}

}  // namespace

std::optional<SearchAdvice> WeighProbes(const Snapshot& snapshot, const Row& row, SearchSpan span) {
  // A metric banded in points lives near zero, where ratios say nothing.
  if (snapshot.catalog()[row.series].band->in_points || row.notes.Has(Note::kConfound)) return std::nullopt;
  const Place first_probe = snapshot.timeline()[row.series].places()[span.first + 1];
  const std::optional<double> usual_pct = UsualNoiseBefore(snapshot, row.series, first_probe);
  if (!usual_pct || *usual_pct <= 0 || !IsOpenSearch(snapshot, row, span)) return std::nullopt;
  const double deviation = std::log1p(*usual_pct / 100) / kUsualNoiseInDeviations;
  const std::optional<NoisySearch> search = NoisySearch::Read(snapshot, row.series, span, deviation);
  return search ? search->Advise(row) : std::nullopt;
}

}  // namespace nightjar
