#pragma once

#include <string>
#include <string_view>

#include "report/present/report_context.h"

// In all of these, `assessment` must have Detail::kFull.

namespace nightjar {

// The first line of every verdict comment, whatever the template.
inline constexpr std::string_view kVerdictMarker = "<!-- nightjar:verdict -->";

// What the templates of templates/comment/ see. No list is longer than `most`.
View CommentView(const ReportContext& context, const Assessment& assessment, size_t most);

// `marker`, then the template `name`, within kMaxCommentBytes.
std::string RenderMarked(const ReportContext& context, const Assessment& assessment, const std::string& name,
                         std::string_view marker);

// The parts of a comment that others quote. Each is one line of markdown.
struct CommentWords {
  std::string headline;
  std::string next;
};
CommentWords RenderCommentWords(const ReportContext& context, const Assessment& assessment);

inline std::string RenderComment(const ReportContext& context, const Assessment& assessment) {
  return RenderMarked(context, assessment, assessment.pull->Merged() ? "comment.md" : "open.md", kVerdictMarker);
}

}  // namespace nightjar
