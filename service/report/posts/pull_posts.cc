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

std::string ReplyMarker(int64_t id) { return fmt::format("<!-- nightjar:reply {} -->", id); }

std::string RenderReply(const Templates& templates, int64_t id, const std::string& why) {
  return ReplyMarker(id) + "\n" + templates.Render("reply.md", View().Set("why", why));
}

}  // namespace nightjar
