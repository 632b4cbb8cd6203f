#include "analysis/judge/judge.h"

#include <algorithm>
#include <vector>

#include "analysis/judge/learned_judge.h"

namespace nightjar {
namespace {

// Fixed limits: a row's band is its status.
class BandsJudge : public Judge {
 public:
  Reach reach() const override { return {}; }
  void Weigh(const Timeline&, const Catalog&, std::span<Row* const>) const override {}
};

void ApplyFinding(const std::optional<LearnedFinding>& finding, Row& row) {
  if (!finding) return row.notes.Add(Note::kShortHistory);
  row.status = finding->StatusGiven(row.band);
  row.improved = finding->improved;
  row.confirmation = finding->confirmation;
  if (row.Moved() || row.confirmation) row.baseline = finding->baseline;
  if (finding->machine_slow) row.notes.Add(Note::kMachineSlow);
  if (finding->familiar && IsFlagged(row.status)) row.notes.Add(Note::kFamiliar);
  if (finding->rebound) row.notes.Add(Note::kRebound);
}

// Holds each step against the noise of its own series. learned_judge.h has the statistics.
class LearnedJudge : public Judge {
 public:
  explicit LearnedJudge(const LearnedRules& rules) : rules_(rules) {}

  Reach reach() const override { return {.back = rules_.history, .ahead = rules_.follow_up}; }

  void Weigh(const Timeline& timeline, const Catalog& catalog, std::span<Row* const> rows) const override {
    std::vector<Row*> judged;
    std::vector<SeriesStep> steps;
    judged.reserve(rows.size());
    steps.reserve(rows.size());
    for (Row* row : rows) {
      const SeriesInfo& series = catalog[row->series];
      // A metric banded in points lives near zero, where ratios say nothing.
      if (series.band->in_points) continue;
      judged.push_back(row);
      steps.push_back(StepWithin(timeline[row->series], *row->post_place, series.direction, reach()));
    }
    const auto findings = JudgeSteps(steps, rules_);
    for (size_t i = 0; i < judged.size(); ++i) ApplyFinding(findings[i], *judged[i]);
  }

 private:
  LearnedRules rules_;
};

}  // namespace

SeriesStep StepWithin(const Column& column, Place post, Direction better, Reach reach) {
  const size_t index = column.From(post);
  const size_t first = index - std::min<size_t>(index, reach.back);
  const size_t count = std::min(column.size(), index + 1 + reach.ahead) - first;
  return {{column.values().begin() + first, count},
          {column.places().begin() + first, count},
          index - first,
          better == Direction::kHigher ? Direction::kHigher : Direction::kLower};
}

std::shared_ptr<const Judge> MakeJudge(const Rules& rules) {
  if (rules.judge == JudgeKind::kLearned) return std::make_shared<LearnedJudge>(rules.learned);
  return std::make_shared<BandsJudge>();
}

}  // namespace nightjar
