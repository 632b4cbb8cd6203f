#pragma once

#include <map>
#include <string>

#include "report/answers/questions.h"
#include "report/present/comment.h"
#include "support/world.h"

namespace nightjar {

inline const Templates& BuiltInTemplates() {
  static const Templates templates;
  return templates;
}

// As the service reports: with links, and listening for commands.
inline ReportContext ReportContextOn(Verdicts& verdicts) {
  return {verdicts,
          BuiltInTemplates(),
          {"https://github.com/acme/keeper", "https://nightjar.example/?repo=acme/keeper"},
          true};
}

inline std::string CommentOn(World& world, int pr) {
  return RenderComment(ReportContextOn(world.verdicts()), world.Of(pr));
}

inline std::string Ask(Verdicts& verdicts, Outcome (*answer)(AnswerContext&),
                       std::map<std::string, std::string> query = {}, Format format = Format::kMarkdown) {
  AnswerContext context{ReportContextOn(verdicts), {}, format, {std::move(query)}};
  answer(context);
  return context.out;
}

}  // namespace nightjar
