#include <doctest/doctest.h>

#include <nlohmann/json.hpp>

#include "analysis/simulated_history.h"
#include "report/answers/questions.h"

namespace nightjar {
namespace {

std::string AnswerOnHistory(SimulatedHistory& history, Outcome (*answer)(AnswerContext&), Format format,
                            Query query = {}) {
  Assessor assessor(history.Publish());
  const Templates templates;
  AnswerContext context{{assessor, templates, Links{}}, {}, format, std::move(query)};
  answer(context);
  return context.out;
}

}  // namespace

TEST_CASE("calibrate prints rules that load, whatever a metric is called") {
  for (const std::string metric : {"time", "a.b \"c\" \\ = [µs]", "line\nbreak\x7f"}) {
    CAPTURE(metric);
    SimulatedHistory history(2, ReadRules("generic"));
    history.Add({.scenario = "moves", .metric = metric, .direction = Direction::kLower}, {100, 104});
    history.Add({.scenario = "still", .metric = metric + "2", .direction = Direction::kLower}, {100, 100});
    const std::string file = AnswerOnHistory(history, AnswerCalibrate, Format::kMarkdown, {{{"control", "2"}}});
    const Rules rules = ReadRules("proposed.toml", [&](const std::string&) { return std::string(file); });
    REQUIRE(rules.FindMetric(metric) != nullptr);
    CHECK(rules.FindMetric(metric)->band.value().clean == 4);
    CHECK(rules.FindMetric(metric)->band.value().watch == 12);
    CHECK(rules.FindMetric(metric + "2") == nullptr);
  }
}

TEST_CASE("calibrate gives its floors as data") {
  SimulatedHistory history(2);
  history.Add({.scenario = "serve", .metric = "rps"}, {100, 98});
  const Query control{{{"control", "2"}}};
  CHECK(AnswerOnHistory(history, AnswerCalibrate, Format::kTsv, control) ==
        "metric\tbetter\tscale\tfloor\tclean\twatch\tremark\nrps\thigher\tpercent\t2\t2\t6\t\n");
  const auto json = nlohmann::json::parse(AnswerOnHistory(history, AnswerCalibrate, Format::kJson, control));
  CHECK(json["metrics"][0]["watch"] == 6);
  CHECK(json["rules_file"] == AnswerOnHistory(history, AnswerCalibrate, Format::kMarkdown, control));
}

TEST_CASE("a backtest has the same figures in every format") {
  SimulatedHistory history(30);
  history.Add({.scenario = "serve", .metric = "rps"}, std::vector<double>(30, 100));
  const auto json = nlohmann::json::parse(AnswerOnHistory(history, AnswerBacktest, Format::kJson));
  CHECK(json["nights"] == 11);
  CHECK(json["judges"][0]["caught_10_pct"] == 0);
  CHECK(json["judges"][0]["caught_20_pct"] == 100);
  CHECK(AnswerOnHistory(history, AnswerBacktest, Format::kTsv)
            .find("\nbands\t1\t11\t0\t0\t0\t0\t100\t100\t100\t100\t100\n") != std::string::npos);
  CHECK(AnswerOnHistory(history, AnswerBacktest, Format::kMarkdown)
            .find("| bands | 1 | 0.0 | 0.0 | 0.0 | 0.0 | 100.0 |") != std::string::npos);
}

}  // namespace nightjar
