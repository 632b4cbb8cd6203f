#pragma once

// report/answers: the questions that the command line and the REST API both answer. One table describes each question's
// command, route and parameters, and its function writes markdown, JSON or TSV.

#include <string>
#include <vector>

#include "report/answers/query.h"

namespace nightjar {

struct Parameter {
  enum class Form { kText, kRequired, kFlag, kList, kPositional };

  std::string name;  // As in a URL. Its flag has dashes for underscores.
  std::string help;
  Form form = Form::kText;
};

// A question that the command line and the REST API answer alike, from this one description.
struct Question {
  std::string command;
  std::string route;  // Under /api/v1/repos/OWNER/NAME/; empty if it has none of its own.
  std::string help;
  std::vector<Parameter> parameters;
  Outcome (*answer)(AnswerContext&) = nullptr;
  bool can_fail = false;  // It takes --fail-on.
};

const std::vector<Question>& Questions();

Outcome AnswerVerdicts(AnswerContext& context);
// One PR, "pr", as a bare object or comment. With "words", the object also has the comment's headline and next step.
Outcome AnswerPull(AnswerContext& context);
Outcome AnswerPullList(AnswerContext& context);
Outcome AnswerBisect(AnswerContext& context);
Outcome AnswerRange(AnswerContext& context);
Outcome AnswerRegressions(AnswerContext& context);
// One regression, "id", as a bare object or a list of one.
Outcome AnswerRegression(AnswerContext& context);
Outcome AnswerDiff(AnswerContext& context);
Outcome AnswerExplain(AnswerContext& context);
Outcome AnswerNoise(AnswerContext& context);
Outcome AnswerCalibrate(AnswerContext& context);
Outcome AnswerBacktest(AnswerContext& context);
Outcome AnswerSeries(AnswerContext& context);
Outcome AnswerSamples(AnswerContext& context);
Outcome AnswerNightlies(AnswerContext& context);
Outcome AnswerNightly(AnswerContext& context);

// These two are JSON only, and have no command.
Outcome AnswerGrid(AnswerContext& context);
Outcome AnswerTrends(AnswerContext& context);

}  // namespace nightjar
