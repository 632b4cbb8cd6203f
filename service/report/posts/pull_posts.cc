#include "report/posts/pull_posts.h"

#include <fmt/format.h>

#include "base/markdown.h"
#include "base/text.h"
#include "report/present/presenter.h"

namespace nightjar {

std::string AlertMarker(Verdict verdict, int64_t earlier) {
  return fmt::format("<!-- nightjar:alert {}{} -->", Name(verdict),
                     earlier == 0 ? "" : fmt::format(" {}", earlier + 1));
}

std::string RenderAlert(const ReportContext& context, const Assessment& assessment, int64_t earlier) {
  return RenderMarked(context, assessment, "alert.md", AlertMarker(assessment.verdict, earlier));
}

std::string RenderEndedAlert(const ReportContext& context, const Assessment& assessment, const std::string& marker) {
  const Presenter show{context.snapshot(), context.links};
  if (assessment.zero_again != nullptr) {
    return marker + "\n" + context.templates.Render("alert-zero-again.md", show.OfEnd(*assessment.zero_again));
  }
  if (!assessment.pull->Merged()) {
    const View view = View().Flag("is_acknowledged", assessment.acknowledgement != nullptr);
    return marker + "\n" + context.templates.Render("alert-ended-open.md", view);
  }
  const Regression* leading = context.alarm_withdrawn ? nullptr : assessment.LeadingRegression();
  View view = leading == nullptr ? View() : show.OfRegression(*leading);
  view.Flag("withdrawn", leading == nullptr).Flag("is_cleared", assessment.cleared.has_value());
  return marker + "\n" + context.templates.Render("alert-ended.md", view);
}

std::string RenderHeadline(const ReportContext& context, const Assessment& assessment) {
  constexpr size_t kMaxStatusBytes = 140;
  return Shorten(RenderCommentWords(context, assessment).headline, kMaxStatusBytes);
}

}  // namespace nightjar
