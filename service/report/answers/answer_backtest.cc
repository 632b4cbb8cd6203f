#include <fmt/format.h>

#include <limits>

#include "analysis/tuning/backtest.h"
#include "analysis/tuning/hindsight.h"
#include "base/text.h"
#include "report/answers/json.h"
#include "report/answers/questions.h"
#include "report/answers/tsv.h"
#include "report/present/presenter.h"
#include "report/present/quantities.h"

namespace nightjar {
namespace {

// Figures in percent, under their names in every format.
using Rates = std::vector<std::pair<std::string, std::optional<double>>>;

Rates RatesOf(const BacktestScore& score) {
  Rates rates = {{"alarms_pct", score.alarms.Pct()},
                 {"false_alarms_pct", score.false_alarms.Pct()},
                 {"false_flags_pct", score.false_flags.Pct()}};
  for (const auto& [name, shares] : {std::pair("caught", score.caught), std::pair("noticed", score.noticed)}) {
    for (size_t i = 0; i < kPlantedPcts.size(); ++i) {
      rates.emplace_back(fmt::format("{}_{}_pct", name, kPlantedPcts[i]), shares[i].Pct());
    }
  }
  return rates;
}

Rates RatesOf(const BacktestEnds& ends) {
  return {{"ever_false_pct", ends.false_alarms.Pct()},
          {"ended_regression_pct", ends.regressions.Pct()},
          {"ended_false_pct", ends.false_regressions.Pct()},
          {"ended_watch_pct", ends.watches.Pct()},
          {"clear_steps_found_pct", ends.clear_steps.Pct()}};
}

void SetRates(View& view, const Rates& rates) {
  for (const auto& [name, pct] : rates) view.Set(name, pct ? fmt::format("{:.1f}", *pct) : "–");
}

void WriteBacktestJson(AnswerContext& context, const Backtest& backtest, uint32_t seed) {
  ReportJson json(context.out, context.snapshot());
  json.BeginObject().Field("nights", backtest.nights).Field("series", backtest.series).Field("seed", seed);
  json.CommitField("first_commit", backtest.first_place);
  json.CommitField("last_commit", backtest.last_place);
  for (const auto& [name, pct] : RatesOf(backtest.ends)) json.Field(name, pct);
  json.Field("clear_steps", backtest.ends.clear_steps.of);
  json.Array("judges", backtest.scores, [&](const BacktestScore& score) {
    json.BeginObject().Field("judge", Name(score.judge)).Field("nightlies", score.nightlies);
    for (const auto& [name, pct] : RatesOf(score)) json.Field(name, pct);
    json.EndObject();
  });
  json.RulesField();
  json.EndObject();
}

void WriteBacktestTsv(std::string& out, const Backtest& backtest) {
  std::string header = "judge nightlies nights";
  for (const auto& rate : RatesOf(BacktestScore())) header += " " + rate.first;
  TsvWriter tsv(out, header);
  for (const BacktestScore& score : backtest.scores) {
    tsv.Text(Name(score.judge)).Number(score.nightlies).Number(backtest.nights);
    for (const auto& rate : RatesOf(score)) tsv.Number(rate.second);
    tsv.EndLine();
  }
}

View BacktestView(const Presenter& show, const Backtest& backtest, uint32_t seed) {
  View view;
  view.Set("nights", Counted(backtest.nights, "night")).Count("series", backtest.series);
  view.Set("first", show.NightlyLink(backtest.first_place)).Set("last", show.NightlyLink(backtest.last_place));
  view.Set("seed", std::to_string(seed)).Count("hindsight_nights", kHindsightNights);
  const Rules& rules = show.snapshot.rules();
  // The names that the template of release 0.1 reads.
  view.Count("quiet_nights", kHindsightNights).Set("quiet_pct", FormatValue(rules.learned.min_change_pct, ""));
  if (rules.judge == JudgeKind::kLearned && rules.learned.HasBudget()) {
    view.Set("budget", FormatValue(rules.learned.false_alarm_pct, "%"));
  }
  SetRates(view, RatesOf(backtest.ends));
  if (backtest.ends.clear_steps.of > 0) view.Set("clear_steps", Counted(backtest.ends.clear_steps.of, "clear step"));
  view.Set("in_use", std::string(Name(rules.judge)));
  show.SetList(view, "judges", backtest.scores, [&](const BacktestScore& score) {
    View item;
    item.Set("judge", std::string(Name(score.judge))).Count("nightlies", score.nightlies);
    SetRates(item, RatesOf(score));
    return item;
  });
  return view;
}

}  // namespace

Outcome AnswerBacktest(AnswerContext& context) {
  BacktestOptions options;
  options.nights = context.query.Integer("nights", 1, 100'000).value_or(options.nights);
  options.seed = context.query.Integer("seed", 0, std::numeric_limits<int>::max()).value_or(options.seed);
  const Backtest backtest = RunBacktest(context.snapshot(), options);
  if (context.format == Format::kJson) {
    WriteBacktestJson(context, backtest, options.seed);
  } else if (context.format == Format::kTsv) {
    WriteBacktestTsv(context.out, backtest);
  } else {
    const Presenter show{context.snapshot(), context.links};
    context.out += context.templates.Render("backtest.md", BacktestView(show, backtest, options.seed));
  }
  return {.warnings = DescribeDataWarnings(context.snapshot())};
}

}  // namespace nightjar
