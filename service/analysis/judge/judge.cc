#include "analysis/judge/judge.h"

#include <algorithm>

#include "analysis/judge/learned_judge.h"

namespace nightjar {
namespace {

// Fixed limits: a row's band is its status.
class BandsJudge : public Judge {
 public:
  Reach reach() const override { return {}; }
  void Weigh(SuiteRecord&, std::span<Row* const>) const override {}
  void WeighEnds(const Snapshot&, std::span<Row* const>) const override {}
};

}  // namespace

std::shared_ptr<const Judge> MakeJudge(const Rules& rules) {
  const auto names_learned = [](const SeriesRule& entry) { return entry.judge == JudgeKind::kLearned; };
  if (rules.judge == JudgeKind::kLearned || std::ranges::any_of(rules.series, names_learned)) {
    return std::make_shared<LearnedJudge>(rules.learned);
  }
  return std::make_shared<BandsJudge>();
}

}  // namespace nightjar
