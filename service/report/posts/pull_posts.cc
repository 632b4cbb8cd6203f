#include "report/posts/pull_posts.h"

#include <fmt/format.h>

#include "base/markdown.h"
#include "base/text.h"

namespace nightjar {

std::string AlertMarker(Verdict verdict) { return fmt::format("<!-- nightjar:alert {} -->", Name(verdict)); }

std::string RenderAlert(const ReportContext& context, const Assessment& assessment) {
  return RenderMarked(context, assessment, "alert.md", AlertMarker(assessment.verdict));
}

std::string RenderHeadline(const ReportContext& context, const Assessment& assessment) {
  constexpr size_t kMaxStatusBytes = 140;
  const std::string headline = context.templates.Render("part-headline.md", CommentView(context, assessment, 1));
  return Shorten(Trim(OneLine(headline)), kMaxStatusBytes);
}

}  // namespace nightjar
