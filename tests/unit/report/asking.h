#pragma once

#include <map>
#include <string>

#include "report/answers/questions.h"
#include "report/posts/pull_posts.h"
#include "support/world.h"

namespace nightjar {

inline const Templates& BuiltInTemplates() {
  static const Templates templates;
  return templates;
}

// As the service reports: with links, and listening for commands.
inline ReportContext ReportContextOn(Assessor& assessor) {
  return {assessor,
          BuiltInTemplates(),
          {"https://github.com/acme/keeper", "https://nightjar.example/?repo=acme/keeper"},
          true};
}

inline std::string CommentOn(World& world, int pr) {
  return RenderComment(ReportContextOn(world.assessor()), world.Of(pr));
}

inline std::string Ask(Assessor& assessor, Outcome (*answer)(AnswerContext&),
                       std::map<std::string, std::string> query = {}, Format format = Format::kMarkdown) {
  AnswerContext context{ReportContextOn(assessor), {}, format, {std::move(query)}};
  answer(context);
  return context.out;
}

}  // namespace nightjar
