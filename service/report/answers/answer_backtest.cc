#include <fmt/format.h>

#include <limits>

#include "analysis/tuning/backtest.h"
#include "base/text.h"
#include "report/answers/json.h"
#include "report/answers/questions.h"
#include "report/answers/tsv.h"
#include "report/present/presenter.h"

namespace nightjar {
namespace {

// A score's figures, in percent of the nights, under their names in every format.
std::vector<std::pair<std::string, double>> RatesOf(const BacktestScore& score, int nights) {
  const auto pct = [&](int count) { return 100.0 * count / nights; };
  std::vector<std::pair<std::string, double>> rates = {{"alarms_pct", pct(score.alarms)},
                                                       {"false_alarms_pct", pct(score.false_alarms)},
                                                       {"false_flags_pct", pct(score.false_flags)}};
  for (size_t i = 0; i < kPlantedPcts.size(); ++i) {
    rates.emplace_back(fmt::format("caught_{}_pct", kPlantedPcts[i]), pct(score.caught[i]));
  }
  return rates;
}

void WriteBacktestJson(AnswerContext& context, const Backtest& backtest, uint32_t seed) {
  ReportJson json(context.out, context.snapshot());
  json.BeginObject().Field("nights", backtest.nights).Field("series", backtest.series).Field("seed", seed);
  json.CommitField("first_commit", backtest.first_place);
  json.CommitField("last_commit", backtest.last_place);
  json.Array("judges", backtest.scores, [&](const BacktestScore& score) {
    json.BeginObject().Field("judge", Name(score.judge)).Field("nightlies", score.nightlies);
    for (const auto& [name, pct] : RatesOf(score, backtest.nights)) json.Field(name, pct);
    json.EndObject();
  });
  json.RulesField();
  json.EndObject();
}

void WriteBacktestTsv(std::string& out, const Backtest& backtest) {
  std::string header = "judge nightlies nights";
  for (const auto& rate : RatesOf({}, backtest.nights)) header += " " + rate.first;
  TsvWriter tsv(out, header);
  for (const BacktestScore& score : backtest.scores) {
    tsv.Text(Name(score.judge)).Number(score.nightlies).Number(backtest.nights);
    for (const auto& rate : RatesOf(score, backtest.nights)) tsv.Number(rate.second);
    tsv.EndLine();
  }
}

View BacktestView(const Presenter& show, const Backtest& backtest, uint32_t seed) {
  View view;
  view.Set("nights", Counted(backtest.nights, "night")).Count("series", backtest.series);
  view.Set("first", show.NightlyLink(backtest.first_place)).Set("last", show.NightlyLink(backtest.last_place));
  view.Set("seed", std::to_string(seed)).Count("quiet_nights", kQuietNights).Count("quiet_pct", kQuietPct);
  view.Set("in_use", std::string(Name(show.snapshot.rules().judge)));
  show.SetList(view, "judges", backtest.scores, [&](const BacktestScore& score) {
    View item;
    item.Set("judge", std::string(Name(score.judge))).Count("nightlies", score.nightlies);
    for (const auto& [name, pct] : RatesOf(score, backtest.nights)) item.Set(name, fmt::format("{:.1f}", pct));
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
