#include "analysis/judge/branch_judge.h"

#include <algorithm>
#include <cmath>

#include "analysis/judge/bands.h"
#include "analysis/judge/usual_noise.h"

namespace nightjar {
namespace {

// In standard errors, for a series that the nightlies have picked out.
constexpr double kEchoScore = 2.5;
// A rise is common if one as strong faded on more than this share of the suite's nights.
constexpr double kCommonShare = 0.1;

double LeastChangePct(const SeriesInfo& series, const LearnedRules& rules) {
  return series.min_change_is_edge ? series.band->clean : series.min_change_pct.value_or(rules.min_change_pct);
}

}  // namespace

BranchJudge::BranchJudge(const Snapshot& snapshot, BranchComparison comparison)
    : snapshot_(snapshot),
      rules_(snapshot.rules().learned),
      comparison_(std::move(comparison)),
      thresholds_(comparison_.run->values.size(), rules_) {}

BranchSuite& BranchJudge::SuiteOf(const SeriesInfo& series) {
  return suites_.try_emplace({series.testbed, series.kind}, snapshot_, comparison_, series).first->second;
}

bool BranchJudge::IsPlainlyClean(const SeriesInfo& series, const BaselineValue& baseline, double value) {
  const double from = *baseline.value;
  if (!nightjar::IsPlainlyClean(series, from, value)) return false;
  const double worse = WorseBy(series, from, value);
  if (100 * worse < std::abs(from) * LeastChangePct(series, rules_)) return true;
  const double usual = thresholds_.StandsOut() * baseline.Error();
  if (worse > usual) return false;
  const BranchSuite& suite = SuiteOf(series);
  return worse - std::abs(from) * suite.rise() <= usual * suite.own_share();
}

std::pair<double, size_t> BranchJudge::CautiousValue(const Row& row) {
  if (!readings_) {
    readings_.emplace();
    if (comparison_.run->runs.size() > 1) {
      for (ReducedSeries& one : Reduce(comparison_.run->runs, snapshot_.catalog())) {
        if (!one.readings.empty()) readings_->emplace(one.series, std::move(one.readings));
      }
    }
  }
  const auto found = readings_->find(row.series);
  if (found == readings_->end()) return {*row.post, 1};
  std::vector<Reading> best_first = found->second;
  const SeriesInfo& series = snapshot_.catalog()[row.series];
  std::ranges::sort(best_first, {}, [&](const Reading& one) { return WorseBy(series, 0, one.value); });
  return {best_first[(best_first.size() - 1) / 2].value, best_first.size()};
}

bool BranchJudge::IsOneTick(const BranchGauge& gauge, const Row& row) {
  const SeriesStep& step = gauge.step();
  if (step.time_unit.empty()) return false;
  // The last nightly before, seen as a step of its own.
  SeriesStep last = step;
  --last.post;
  if (!ticks_) {
    std::vector<SeriesStep> steps;
    for (const auto& suite : StepsEndingAt(snapshot_, step.places.back(), {.back = static_cast<int>(kRecentNights)})) {
      steps.insert(steps.end(), suite.begin(), suite.end());
    }
    ticks_.emplace(steps);
  }
  return std::abs(*row.delta_abs) < kLeastTicks * ticks_->Of(last);
}

void BranchJudge::WeighRise(SuiteRecord& record, const BranchGauge& gauge, Row& row) {
  const auto [value, runs] = CautiousValue(row);
  const SeriesInfo& series = snapshot_.catalog()[row.series];
  const double least_pct = LeastChangePct(series, rules_);
  const bool counts = WorseBy(series, *row.pre, value) >= std::abs(*row.pre) * least_pct / 100;
  BranchSuite& suite = SuiteOf(series);
  const double net_score = counts ? gauge.NetScore(value, suite, least_pct) : 0;
  row.status = Status::kClean;
  if (!counts || std::max(net_score, gauge.Score(value)) <= thresholds_.StandsOut()) {
    if (IsFlagged(row.band)) row.notes.Add(Note::kWithinNoise);
    return;
  }
  const bool familiar = runs == 1 && gauge.IsFamiliar(value);
  if (familiar || IsOneTick(gauge, row)) {
    row.notes.Add(familiar ? Note::kFamiliar : Note::kTimerTick);
    // As for a nightly, that is too weak an excuse to pass what the bands call a regression.
    if (row.band != Status::kRegression) return;
    row.status = Status::kWatch;
    row.confirmation = Confirmation::kUnconfirmed;
    return;
  }
  row.status = Status::kWatch;
  row.confirmation = runs > 1 ? Confirmation::kConfirmed : Confirmation::kUnconfirmed;
  if (gauge.IsUnderEdge(value)) {
    row.confirmation.reset();
    return;
  }
  const bool may_be_machine = runs == 1 && suite.rise() > 0 && suite.rise() <= std::log(rules_.machine_max_factor);
  const double score = std::max(net_score, gauge.Score(value, may_be_machine ? suite.rise() : 0));
  const bool significant = score > thresholds_.SignificantAfter(runs);
  if (runs > 1) {
    if (significant) row.status = Status::kRegression;
    return;
  }
  const AlarmBar& bar = record.FirstLookBar(comparison_.noise_before);
  if (score <= thresholds_.StandsOut()) {
    row.notes.Add(Note::kMachineSlow);
  } else if (significant && bar.IsClearedBy(score)) {
    row.status = Status::kRegression;
  } else if (bar.NightsFadedAt(score) > kCommonShare * bar.nights()) {
    row.notes.Add(Note::kCommonInSuite);
  }
}

void BranchJudge::AllowForBase(const BranchGauge& gauge, Row& row) const {
  const std::optional<BaseReadings> base = comparison_.base_of(row.series);
  if (!base) return;
  const SeriesInfo& series = snapshot_.catalog()[row.series];
  const double pre = *row.pre;
  const double inherited = base->Shift(pre);
  const bool half_way = 2 * WorseBy(series, pre, inherited) >= WorseBy(series, pre, *row.post);
  if (!half_way || gauge.Score(inherited) <= kEchoScore) return;
  row.notes.Add(Note::kBaseMoved);
  const double own = base->Reversed().Shift(*row.post);
  const bool counts = gauge.IsYoung()
                          ? IsFlagged(CompareValues(row.series, series, pre, own).status)
                          : 100 * WorseBy(series, pre, own) >= std::abs(pre) * LeastChangePct(series, rules_);
  if (counts && gauge.Score(own) > thresholds_.StandsOut()) return;
  row.status = Status::kClean;
  row.confirmation.reset();
}

void BranchJudge::Weigh(SuiteRecord& record, const BaselineValue& baseline, Row& row) {
  if (row.notes.Has(Note::kBelowMinChange)) return;
  if (!row.improved && IsPlainlyClean(snapshot_.catalog()[row.series], baseline, *row.post)) return;
  const BranchGauge gauge(snapshot_, comparison_, row.series, baseline);
  if (row.improved) {
    // A gain is measured as the loss of the same size.
    const double mirrored = *row.pre > 0 && *row.post > 0 ? *row.pre * *row.pre / *row.post : 2 * *row.pre - *row.post;
    row.improved = gauge.Score(mirrored) > thresholds_.StandsOut();
    if (!row.improved) row.notes.Add(Note::kWithinNoise);
  } else if (!gauge.IsYoung()) {
    if (!IsBelowMinChange(row, snapshot_.catalog()[row.series])) WeighRise(record, gauge, row);
  } else if (IsFlagged(row.status)) {
    // The bands decide. What little is known of the noise can only take a row down by one step.
    row.notes.Add(Note::kShortHistory);
    if (gauge.Score(*row.post) <= thresholds_.StandsOut()) {
      row.status = row.status == Status::kRegression ? Status::kWatch : Status::kClean;
      row.notes.Add(Note::kWithinNoise);
      if (row.status == Status::kWatch) row.confirmation = Confirmation::kUnconfirmed;
    }
  }
  if (IsFlagged(row.status)) AllowForBase(gauge, row);
  if (IsFlagged(row.status)) row.usual_pct = UsualNoisePct(gauge.step().Before(), rules_.min_history, rules_);
}

Status BranchJudge::Echo(const Row& nightly_row, const BaselineValue& baseline, const Row& own_row) {
  const BranchGauge gauge(snapshot_, comparison_, own_row.series, baseline);
  if (gauge.IsYoung() || !nightly_row.delta_pct || !own_row.delta_pct) return own_row.status;
  const SeriesInfo& series = snapshot_.catalog()[own_row.series];
  const bool has_level = nightly_row.level && *nightly_row.baseline != 0;
  const double step_pct = has_level ? *DeltaPct(*nightly_row.baseline, *nightly_row.level) : *nightly_row.delta_pct;
  const double worse_pct = *Worsening(own_row, series);
  const bool half_way = 2 * worse_pct >= std::abs(step_pct);
  const double score = gauge.Score(*own_row.post);
  const bool stands_out = worse_pct >= LeastChangePct(series, rules_) && score > thresholds_.StandsOut();
  if (stands_out || (half_way && score > kEchoScore)) {
    return std::min(nightly_row.status, std::max(own_row.band, Status::kWatch));
  }
  return !half_way && gauge.ScoreBelow(*own_row.post, step_pct) > kEchoScore ? Status::kClean : Status::kNoData;
}

}  // namespace nightjar
