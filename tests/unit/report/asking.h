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

// `kind` is kNotMine or kBlame.
inline void SayOf(World& world, int pr, TriageDecision::Kind kind, const std::string& why) {
  const std::string who = kind == TriageDecision::Kind::kBlame ? "maintainer" : "contributor";
  world.facts().Decide({.kind = kind, .subject = fmt::format("PR {}", pr), .who = who, .why = why, .pr = PrNumber(pr)});
}

// Of the regression that leads the PR's report. `kind` is kAcknowledge or kDismiss.
inline void SayOfRegression(World& world, int pr, TriageDecision::Kind kind, const std::string& why) {
  const Snapshot& snapshot = world.snapshot();
  const Regression regression = *world.Of(pr).LeadingRegression();
  const std::vector<AcceptedChange> changes = MakeAcknowledgement(snapshot, world.Of(pr), "", "", 0).changes;
  world.facts().Decide({.kind = kind,
                        .subject = regression.id,
                        .who = "maintainer",
                        .why = why,
                        .pre_commit = snapshot.CommitAt(*regression.pre),
                        .post_commit = snapshot.CommitAt(*regression.post),
                        .changes = changes});
}

inline std::string Ask(Assessor& assessor, Outcome (*answer)(AnswerContext&),
                       std::map<std::string, std::string> query = {}, Format format = Format::kMarkdown) {
  AnswerContext context{ReportContextOn(assessor), {}, format, {std::move(query)}};
  answer(context);
  return context.out;
}

}  // namespace nightjar
