#include <fmt/format.h>

#include "base/error.h"
#include "base/text.h"
#include "report/answers/json.h"
#include "report/answers/questions.h"

namespace nightjar {

Outcome AnswerRegression(AnswerContext& context) {
  const std::string id = context.query.Text("id");
  const auto regression = context.assessor.FindRegression(id);
  if (regression == nullptr) {
    throw NotFoundError(fmt::format("no regression of {} has the id {}", context.snapshot().branch(), Quoted(id)));
  }
  if (context.format != Format::kJson) return AnswerRegressions(context);
  ReportJson(context.out, context.snapshot()).WriteRegression(*regression);
  return {};
}

}  // namespace nightjar
